"""Checks a coding agent's "done" against the repository, from the agent's own hooks."""

__version__ = "0.1.0"
