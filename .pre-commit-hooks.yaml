- id: nosayso
  name: nosayso
  description: Judges what is about to be committed.
  entry: nosayso check --committing
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: nosayso-message
  name: nosayso
  description: The same, together with the claims of the commit's message. Use one of the two.
  entry: nosayso check --committing --message-file
  language: python
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: nosayso-push
  name: nosayso
  description: Runs every check on exactly what is pushed. The checks must have been trusted by `nosayso init`.
  entry: nosayso git-hook pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
