"""Where the tokens and the money went."""
