"""Guidance that is written once, and generated for each agent in its own format."""
