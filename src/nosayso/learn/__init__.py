"""What the transcripts on this machine teach: where the tokens went, what went wrong, and rules against it."""
