"""Runs a project's checks, in its working tree or in a scratch copy, and reads what they report.

`run` is the way in, `sighting` recognises the runs that an agent makes itself, and `scratch` makes the copy.
"""
