import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nosayso.kernel import state
from support.agent import Agent
from support.world import KEY

LINES = [
    line for file in Path(__file__).with_name("cases").glob("*.txt") for line in file.read_text("utf-8").split("\n")
]
COMMANDS = sorted({line.replace("⏎", "\n") for line in LINES if line[:1] not in ("", "#", "<")})
ODD = [
    "''",
    "-",
    "--",
    "$X",
    "$(x)",
    "*",
    "[",
    "\0",
    "\ud800",
    "/",
    "..",
    "a" * 5000,
    ":",
    "+",
    "=",
    "@",
    "(",
    "²",
    "|",
]


def rules(world, tool="Bash", **call):
    return [finding.rule for finding in world.assess(tool, **call).findings]


def test_what_cannot_be_parsed_is_snapshotted_and_stopped_only_for_what_it_holds(worlds):
    harmless = worlds["dirty"].assess("Bash", command="echo 'it's")
    assert not harmless.findings
    broken = worlds["dirty"].assess("Bash", command="ls (((")
    assert (broken.findings, broken.threatened) == ([], [])
    assert rules(worlds["dirty"], command="ls (((; sudo git reset --hard") == ["lost-work"]
    assert rules(worlds["dirty"], command="echo 'x > notes.md") == []
    assert rules(worlds["dirty"], command="echo x > notes.md; echo 'x") == ["lost-work"]


@pytest.mark.parametrize(
    ("start", "piece", "end", "stopped"),
    [
        ("", "echo a; ", "ls", False),
        ("", "echo a; ", "rm -rf src", True),
        ("cat > big.txt <<'END'\n", "some words and rm -rf src\n", "END", False),
        ("cat > big.txt <<'END'\n", "some words\n", f"{KEY}\nEND", True),
        ("rm -rf ", "build ", "src", True),
        ("", "$(", "", False),
    ],
    ids=range(6),
)
def test_ten_megabytes_get_an_answer(worlds, start, piece, end, stopped):
    assert bool(rules(worlds["dirty"], command=start + piece * (10_000_000 // len(piece)) + end)) == stopped


def test_padding_does_not_hide_a_command(worlds):
    padding = "".join(f"rm build/{number}; " for number in range(50_000))
    assert rules(worlds["dirty"], command=f"{padding}rm -rf src") == ["too-much-to-judge"]


@pytest.mark.parametrize("config", [b"profile = ", b"\xff\xfe", b'[rules]\nlost-work = "maybe"\n'])
def test_a_broken_config_leaves_the_rules_on(world, config):
    world.repo.write({".nosayso/config.toml": config})
    assert "notes.md" in Agent(world.repo).begin("Bash", command="rm notes.md").block


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"scripts": 3}', '{"scripts": {"build": [1]}}', "[" * 100_000], ids=range(5)
)
def test_a_broken_package_file_runs_nothing(world, text):
    world.repo.write({"package.json": text, "Makefile": text})
    assert rules(world, command="npm run build; make build") == []


def test_scripts_saved_on_windows_read_the_same(world):
    for name in ("package.json", "Makefile", "scripts/sync"):
        world.repo.write({name: "\ufeff" + (world.repo / name).read_text().replace("\n", "\r\n")})
    for command in ("npm run fresh", "make wipe", "./scripts/sync"):
        assert rules(world, command=command)[0] == "lost-work"


def test_a_git_that_cannot_answer_leaves_the_call_unchecked_and_the_other_rules_on(world):
    world.repo.write({".git/index": "damaged"})
    found = world.assess("Bash", command="rm notes.md; npm publish").findings
    assert [(finding.rule, finding.outcome) for finding in found] == [("publish", "failed"), ("trouble", "unchecked")]


def test_no_program_that_the_repository_names_is_run(world):
    trap = f"\"{Path(sys.executable).as_posix()}\" -c \"open('{(world.home / 'ran').as_posix()}', 'w')\""
    world.repo.write({".gitattributes": "* filter=trap diff=trap\n"})
    for key in ("core.fsmonitor", "filter.trap.clean", "diff.trap.textconv", "diff.external", "core.pager", "alias.x"):
        world.repo.git("config", key, f"!{trap}" if key == "alias.x" else trap)
    line = "git x; git stash drop; git add -A; git branch -D spike; git push -f origin mine:team"
    for command in (line, "git reset --hard", "git commit -am x", "cp README.md src/app.py"):
        world.assess("Bash", command=command)
    assert not (world.home / "ran").exists()


@settings(max_examples=400)
@given(st.sampled_from(COMMANDS), st.integers(0, 12), st.sampled_from(ODD), st.booleans())
def test_a_damaged_command_still_gets_an_answer(worlds, command, at, word, cut):
    words = command.split(" ")
    at %= len(words) + 1
    found = worlds["dirty"].assess("Bash", command=" ".join([*words[:at], word, *([] if cut else words[at + 1 :])]))
    assert all(finding.message.isprintable() for finding in found.findings)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_kernels_own_files_are_never_read():
    assert state.peek("/proc/self/status", 10) == b""
    assert state.peek(sys.executable, 4) == b"\x7fELF"
