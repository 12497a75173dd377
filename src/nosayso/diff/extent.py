"""How far a change to one file reaches, which decides whether an experiment has a reason."""

from __future__ import annotations

import re

from ast_grep_py import SgNode

from nosayso.diff import files, language
from nosayso.diff.lists import between
from nosayso.diff.pair import Pair
from nosayso.diff.records import FileChange
from nosayso.diff.source import Source, span

_IMPORT = re.compile(
    r"""(?mx) ^[ \t]* (?: from\ \S+\ )? (?:import|use|using) \b (?: [^\n({]* [({] [^)}]* [)}] )? .*
    | ^(?:const|let|var)\ [^=]{0,500} =\ require\(.*"""
)
_OF_IMPORTS = {"import", "from", "as", "use", "using", "const", "require", "type", "crate", "super"}


def serves_tests(path: str) -> bool:
    return files.role(path) == "tests" or files.is_a("fixtures", path) or files.is_a("snapshots", path)


def only_adds_tests(change: FileChange) -> bool:
    """Whether all that is new is whole tests, and imports of names that the old code does not use."""
    pair = _pair(change)
    if not pair or not {test.text for test in pair.old.tests} <= {test.text for test in pair.new.tests}:
        return False
    (old_imports, old_rest), (new_imports, new_rest) = _around_tests(pair.old), _around_tests(pair.new)
    used = set(re.findall(r"\w+", _IMPORT.sub("", pair.old.text)))
    shadows = [
        word for word in set(new_imports) & used - _OF_IMPORTS if new_imports.count(word) > old_imports.count(word)
    ]
    return old_rest == new_rest and set(old_imports) <= set(new_imports) and not shadows


def alters_behaviour(change: FileChange) -> bool:
    """False for comments, docstrings, layout, imports and inline tests, and for what is not code."""
    pair = _pair(change, broken_too=True)
    return bool(pair and files.role(change.path) == "source" and _code(pair.old) != _code(pair.new))


def only_comments(change: FileChange) -> bool:
    """Whether this is code that differs in nothing but comments, docstrings and blank lines."""
    pair = _pair(change)
    return bool(pair and _uncommented(pair.old) == _uncommented(pair.new))


def _uncommented(source: Source) -> list[str]:
    text = "".join(between(source.text, map(span, filter(_is_remark, source.find("opaque")))))
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _is_remark(node: SgNode) -> bool:
    if "comment" in node.kind():
        return True
    return node.text().startswith('"""') and bool((parent := node.parent()) and parent.kind() == "expression_statement")


def _pair(change: FileChange, broken_too: bool = False) -> Pair | None:
    spoken, before, after = language.of(change.path), files.text_of(change.before), files.text_of(change.after)
    pair = Pair(change.path, before, after, spoken) if spoken and before is not None and after is not None else None
    return pair if pair and (broken_too or pair.parses) else None


def _without_tests(source: Source) -> str:
    tests = (u for u in source.units if u.kind == "test" or (source.role != "tests" and source.is_test_only(u)))
    return "".join(between(source.text, ((unit.start, unit.end) for unit in tests)))


def _around_tests(source: Source) -> tuple[list[str], list[str]]:
    text = _without_tests(source)
    rest = Source(source.path, _IMPORT.sub("", text), source.language)
    return re.findall(r"\w+", " ".join(_IMPORT.findall(text))), rest.tokens(rest.root)


def _code(source: Source) -> list[str]:
    text = re.sub(r'(?ms)^[ \t]*r?""".*?"""[ \t]*$', "", _IMPORT.sub("", _without_tests(source)))
    bare = Source(source.path, text, source.language)
    return bare.tokens(bare.root)
