"""A small seeded share of benchmarks/fuzz.py, and what it has found."""

import json
import re

import pytest
from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from nosayso.install.splice import Document
from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.globs import compile_globs, in_globs
from support.fuzz.engine import fuzz
from support.fuzz.readers import READERS
from support.repo import posix_only


@posix_only
@pytest.mark.filterwarnings("ignore:Possible")
@pytest.mark.parametrize("name", [name for name in READERS if name != "config"])
def test_no_mutant_crashes_a_reader(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    read, samples = READERS[name]
    assert fuzz(read, samples[:12], mutants=30, shapes=1, timed=False) == {}


@posix_only
def test_a_reader_that_crashes_is_caught():
    assert list(fuzz(int, ["12"], mutants=30, shapes=0)) == ["ValueError "]


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000])
def test_toml_that_python_gives_up_on_is_a_problem(tmp_path, value):
    (tmp_path / "a.toml").write_text(f"a = {value}")
    with pytest.raises(Problem, match="nested too deeply, or a number is too long"):
        packs.parse(str(tmp_path / "a.toml"))


def test_toml_that_was_pasted_from_a_page_is_told_so(tmp_path):
    (tmp_path / "a.toml").write_bytes("a =\xa01".encode())
    with pytest.raises(Problem, match=r"line 1.*no-break space"):
        packs.parse(str(tmp_path / "a.toml"))


def test_settings_that_are_nested_too_deeply_are_not_json():
    with pytest.raises(json.JSONDecodeError):
        Document("[" * 100_000)


def test_a_pattern_of_many_stars_ends_and_means_the_same():
    assert not in_globs("a" * 200, compile_globs(["*a" * 30 + "*b"]))
    for pattern in ("*a*b", "*ab*a*", "a*?*.b", "*a*/b*a*", "**/*a*a", "*[ab]*a", r"*\**"):
        plain = GitIgnoreBasicPattern.pattern_to_regex(pattern)[0]
        for path in ("ab", "aab", "aba", "b/aa", "aa.b", "ba/bba", "a/b", "a*", "abab/c", "b"):
            assert in_globs(path, compile_globs([pattern])) == bool(re.search(plain, path)), (pattern, path)
