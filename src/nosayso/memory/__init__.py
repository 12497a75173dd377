"""Lessons that reach the next session."""
