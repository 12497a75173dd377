"""A file for each view. Its `page(visit)` gives the values for the template of the same name."""
