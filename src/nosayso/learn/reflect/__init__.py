"""Finds the mistakes in past sessions, and proposes what would stop them. No model is asked."""
