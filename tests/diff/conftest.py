import textwrap

import pytest

from nosayso import diff
from nosayso.kernel import packs
from nosayso.kernel.config import read_policy

RULES = read_policy("", [packs.path("rules/vices")])["rules"]


def encoded(text):
    return textwrap.dedent(text).lstrip("\n").encode() if isinstance(text, str) else text


@pytest.fixture(scope="session")
def read():
    """Reads the change from one tree, `{path: text}`, to the same with `edits` made. None removes a file."""

    def read(tree, edits, rules=RULES):
        now = {path: encoded(text) for path, text in (tree | edits).items() if text is not None}
        changes = [diff.FileChange(path, encoded(tree.get(path)), now.get(path)) for path in edits]
        return diff.read(changes, rules, diff.Repository(lambda: list(now), now.get))

    return read


@pytest.fixture(scope="session")
def vices(read):
    return lambda tree, edits: sorted({fact.values["vice"] for fact in read(tree, edits).facts})
