"""Reads a change as syntax trees: the vices that it added, and what became of each test."""

from nosayso.diff.extent import alters_behaviour, only_adds_tests, only_comments, serves_tests
from nosayso.diff.inline import with_new_tests, with_old_tests
from nosayso.diff.reading import read
from nosayso.diff.records import Diff, FileChange, Repository, TestEdit

__all__ = [
    "Diff",
    "FileChange",
    "Repository",
    "TestEdit",
    "alters_behaviour",
    "only_adds_tests",
    "only_comments",
    "read",
    "serves_tests",
    "with_new_tests",
    "with_old_tests",
]
