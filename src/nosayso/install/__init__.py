"""Puts the hooks in the agents' settings, says whether they are active, and takes them out again."""
