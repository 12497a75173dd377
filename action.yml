name: nosayso
description: Judges a pull request, and the claims in its text, as nosayso judges a coding agent's "done".
branding:
  icon: check-circle
  color: gray-dark

inputs:
  base:
    description: The branch or commit to judge against. Its policy is the one that counts.
    default: >-
      ${{ github.base_ref && format('origin/{0}', github.base_ref)
      || github.event.merge_group.base_sha
      || !github.event.created && !github.event.forced && github.event.before
      || format('origin/{0}', github.event.repository.default_branch) }}
  message:
    description: The text whose claims are held against the facts.
    default: |-
      ${{ github.event.pull_request.title || github.event.head_commit.message }}

      ${{ github.event.pull_request.body }}
  run:
    description: With "false", none of the project's code is run, and it needs no config.
    default: "true"
  deep:
    description: With "true", each changed hunk is put back in turn, to name those that no test notices.
    default: "false"
  working-directory:
    description: The project's folder, in a repository that has several.
    default: .

outputs:
  sarif:
    description: The path of the findings as SARIF. Empty if the change could not be judged.
    value: ${{ steps.check.outputs.sarif }}
  json:
    description: The path of the whole result as JSON. Empty if the change could not be judged.
    value: ${{ steps.check.outputs.json }}

runs:
  using: composite
  steps:
    # Nothing here changes PATH, so the project's checks find the project's own Python.
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false

    # With -I, Python imports nothing from the pull request's files.
    - id: install
      name: Install nosayso
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        python="$RUNNER_TEMP/nosayso/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$RUNNER_TEMP/nosayso/Scripts/python.exe"; fi
        "$PYTHON" -I -m venv "$RUNNER_TEMP/nosayso"
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >>"$GITHUB_OUTPUT"

    - id: fetch
      name: Fetch the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin "$(git rev-parse HEAD)"
        fi
        if ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" >/dev/null; then
          name="${BASE#origin/}"
          git fetch --quiet --no-tags --no-recurse-submodules origin "+$name:refs/remotes/origin/$name"
          BASE="origin/$name"
        fi
        echo "base=$BASE" >>"$GITHUB_OUTPUT"

    - id: check
      name: Judge the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NOSAYSO_PYTHON: ${{ steps.install.outputs.python }}
        NOSAYSO_BASE: ${{ steps.fetch.outputs.base }}
        NOSAYSO_MESSAGE: ${{ inputs.message }}
        NOSAYSO_RUN: ${{ inputs.run }}
        NOSAYSO_DEEP: ${{ inputs.deep }}
      run: |
        out="$RUNNER_TEMP/nosayso-$RANDOM$RANDOM"
        mkdir "$out"
        printf '%s' "$NOSAYSO_MESSAGE" >"$out/message"
        unset NOSAYSO_MESSAGE
        options=(--base "$NOSAYSO_BASE" --message-file "$out/message" --output "markdown=$GITHUB_STEP_SUMMARY")
        options+=(--output "sarif=$out/nosayso.sarif" --output "json=$out/nosayso.json")
        shopt -s nocasematch
        if [[ ! "$NOSAYSO_RUN $NOSAYSO_DEEP" =~ ^(true|false)\ (true|false)$ ]]; then
          echo "nosayso: the inputs run and deep must each be true or false." >&2
          exit 2
        fi
        if [[ "$NOSAYSO_RUN" == false ]]; then options+=(--no-run); fi
        if [[ "$NOSAYSO_DEEP" == true ]]; then options+=(--deep); fi
        status=0
        "$NOSAYSO_PYTHON" -I -X utf8 -m nosayso check "${options[@]}" || status=$?
        if [ -f "$out/nosayso.json" ]; then
          printf 'sarif=%s\njson=%s\n' "$out/nosayso.sarif" "$out/nosayso.json" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
