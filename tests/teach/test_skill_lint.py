"""The lint, beside the standard's own validator; and the bundled skills."""

import json
import random
import re
import shlex
from itertools import pairwise
from pathlib import Path

import click
import pytest

from nosayso.cli import group
from nosayso.kernel.tokens import weight
from nosayso.teach.skills import editing, standard
from nosayso.teach.skills.stores import BUNDLE
from support.auditing import nosayso

SOUND = "---\nname: notes\ndescription: Writes notes.\nlicense: MIT\nmetadata:\n  owner: docs\n---\n# Notes\n"
PIECES = [
    *"-:#'\"[]{}&*!|>%@`, \nAé_?\ufeff\r\u2028",
    *["---", ": ", " #", "\r\n", "\n  ", "\n- a", "x" * 60, "x" * 1012, "\nname: notes\n", "\nversion: 1\n", "\n...\n"],
    *["\ncompatibility: " + "x" * 501, "\ncompatibility:\n", "\nallowed-tools:\n    a: b\n", " >\n  ", "null", "\x07"],
]


def mutated(dice):
    text = SOUND
    for _ in range(dice.randint(1, 2)):
        at = dice.choice([dice.randrange(len(text)), *(gap.end() for gap in re.finditer(r": |\n", text))])
        text = text[:at] + dice.choice(["", *PIECES]) + text[at + dice.choice([0, 0, 1, 5, 14]) :]
    return text


def accepts(folder):
    validator = pytest.importorskip("skills_ref")
    try:
        return not validator.validate(folder)
    except Exception:  # Its command exits 1 then, too.
        return False


def test_the_lint_agrees_with_the_standards_validator(tmp_path):
    dice, verdicts = random.Random(1), set()
    (folder := tmp_path / "notes").mkdir()
    for text in (mutated(dice) for _ in range(400)):
        (folder / "SKILL.md").write_bytes(text.encode())
        verdicts.add(verdict := accepts(folder))
        assert (not standard.faults(text, "notes")) == verdict, text
    assert verdicts == {True, False}


def text(name, bucket, body="", needs=""):
    return f"---\nname: {name}\ndescription: Helps.\nmetadata:\n  bucket: {bucket}\n  needs: {needs}\n---\n{body}\n"


@pytest.mark.parametrize(
    ("main", "more", "expected"),
    [
        (
            text("a", "product", "[x](references/x.md#top), `scripts/ours.py`"),
            {"references/x.md": "[up](../SKILL.md)"},
            [],
        ),
        (text("a", "product", "```\n[x](gone.md)\n```\n[y](https://example.com/y.md)"), {}, []),
        (text("a", "product", "[x](references/x.md)"), {"references/X.md": ""}, ["SKILL.md:8 dead-reference"]),
        (text("a", "product", "Run `scripts/fill.py`."), {}, ["SKILL.md:8 dead-reference"]),
        (text("a", "product"), {"references/x.md": "\n[out](../../../x.md)"}, ["x.md:2 dead-reference"]),
        (text("a", "product", "Use the `absent` skill."), {}, ["SKILL.md:8 dead-reference"]),
        (text("a", "product", "Use the `tool` skill."), {}, []),
        (text("a", "product", "See [it](../lesson/SKILL.md)."), {}, ["SKILL.md:8 bucket"]),
        (text("a", "learned", "Use the `lesson` skill."), {}, []),
        (text("a", "engine", "Use the `tool` skill."), {}, ["SKILL.md:8 bucket"]),
        (text("a", "engine", "Use the `tool` skill.", needs="tool"), {}, []),
        (text("a", "engine", needs="lesson"), {}, ["SKILL.md:4 bucket"]),
        (text("a", "corpus"), {}, ["SKILL.md:4 bucket"]),
        (text("a", "product"), {"domains/go.md": "Go."}, ["SKILL.md:1 domain", "go.md:1 domain"]),
        (
            text("a", "product", "[go](domains/go.md) or [c](domains/c.md)\nRun `go vet`."),
            {"domains/go.md": "## When\n`go test`", "domains/c.md": "## When\nAs in [go](go.md)."},
            ["c.md:2 domain", "SKILL.md:9 domain"],
        ),
    ],
)
def test_references_buckets_and_domains(repo, main, more, expected):
    skills = {
        "a/SKILL.md": main,
        "tool/SKILL.md": text("tool", "product"),
        "lesson/SKILL.md": text("lesson", "learned"),
    }
    skills |= {f"a/{path}": content for path, content in more.items()}
    repo.write({f".nosayso/skills/{path}": content for path, content in skills.items()} | {"scripts/ours.py": ""})
    result = nosayso(repo, "skill", "lint", "--json")
    found = [f"{Path(one['path']).name}:{one['line']} {one['rule']}" for one in json.loads(result.stdout)["findings"]]
    assert (found, result.exit_code) == (expected, int(bool(expected)))


def test_somebody_elses_skill_fails_only_by_the_standard(repo):
    repo.write({"notes/SKILL.md": f"{SOUND}[x](gone.md)", "bytes/SKILL.md": b"\xff", "empty/x": ""})
    cases = (["notes"], ["notes/SKILL.md", "--strict"], ["bytes"], ["empty"])
    assert [nosayso(repo, "skill", "lint", *words).exit_code for words in cases] == [0, 1, 1, 1]


def test_the_bundle_is_valid_small_and_documented(repo):
    skills, manual = editing.bundled(), (Path(__file__).parents[2] / "docs/skills.md").read_text("utf-8")
    assert nosayso(repo, "skill", "lint", "--strict", BUNDLE).exit_code == 0
    assert [name for name in skills if not accepts(Path(BUNDLE, name))] == []
    assert [name for name, one in skills.items() if f"| `{name}` | {one.bucket} |" not in manual] == []
    assert 0 < weight("\n".join(f"{name}: {one.description}" for name, one in skills.items())) < 1500
    for one in skills.values():
        assert [path for path in one.files if not (path.endswith(".md") and path in f"SKILL.md {one.text}")] == []


def unknown_words(line):
    command, words = group, shlex.split(line)[1:]
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        if words[0] not in command.list_commands(click.Context(command)):
            return words[:1]
        command = command.get_command(click.Context(command), words.pop(0))
    options = {name: one for one in command.params for name in (*one.opts, *one.secondary_opts)} | {"--help": None}
    unknown = [word for word in words if word.startswith("-") and word not in options]
    for option, value in pairwise(words):
        choices = getattr(getattr(options.get(option), "type", None), "choices", [value])
        unknown += [value] * (value not in choices)
    return unknown


def test_every_command_and_option_that_a_bundled_skill_names_exists():
    assert [unknown_words(f"nosayso flow {rest}") for rest in ("go", "next --x", "start --size xl")] == [
        ["go"],
        ["--x"],
        ["xl"],
    ]
    for one in editing.bundled().values():
        prose = "\n".join(file.data.decode() for file in one.files.values())
        lines = [a or b for a, b in re.findall(r"(?m)`(nosayso\s[^`]+)`|^ *(nosayso [a-z].*[^.\n])$", prose)]
        assert lines, one.name
        assert {line: words for line in lines if (words := unknown_words(line))} == {}
        for option in re.findall(r"`(--[\w-]+[^`]*)`", prose):  # One that stands alone belongs to a command nearby.
            is_ours = any(not unknown_words(f"{line} {option}") for line in lines)
            assert is_ours or option in ("--admin", "--locked", "--release"), (one.name, option)
