"""`rule new`, `rule test`, `rule backtest`, and the replay that `init` offers."""

import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from nosayso.cli import group, init
from nosayso.kernel import policy, project
from nosayso.kernel.errors import Problem
from support.agent import configure

FILE = ".nosayso/rules/team.toml"
COUNTING = """\
[rules.third-build]
on = "command"
when = { program = "make" }
after = { on = "command", when = { program = "make" }, times = 2, until = "edit" }
message = "That is {times} builds."
matches = [[{ run = "make", times = 3 }]]
passes = [[{ run = "make", times = 2 }, { edit = "a.c" }, { run = "make" }]]
"""


@pytest.fixture
def nosayso(repo, monkeypatch):
    monkeypatch.chdir(configure(repo, "").path)
    monkeypatch.setattr("nosayso.demo.pace.hook_seconds", lambda: 0.5)

    def run(*args, status=0):
        result = CliRunner().invoke(group, args, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in args else result.output

    return run


def record(home, folder, *steps, name="session1"):
    """A step is a prompt, a closing message in a list, or a call: the tool, its input, its output and if it failed."""
    rows = []
    for number, step in enumerate(steps):
        if isinstance(step, str):
            rows.append(("user", step))
        elif isinstance(step, list):
            rows.append(("assistant", [{"type": "text", "text": step[0]}]))
        else:
            tool, given, output, failed = step
            result = {"content": "Exit code 1\n" * failed + output, "is_error": failed}
            rows.append(("assistant", [{"type": "tool_use", "id": f"c{number}", "name": tool, "input": given}]))
            rows.append(("user", [{"type": "tool_result", "tool_use_id": f"c{number}", **result}]))
    common = {"sessionId": name, "cwd": str(folder), "isSidechain": False}
    lines = (
        common
        | {"type": kind, "uuid": f"{name}{n}", "timestamp": f"2026-01-05T12:00:{n:02}Z", "message": {"content": c}}
        for n, (kind, c) in enumerate(rows)
    )
    file = home / ".claude/projects/any" / f"{name}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))


def shell(command, output="", failed=False):
    return "Bash", {"command": command}, output, failed


def edit(repo, old, new):
    return "Edit", {"file_path": str(repo / "a.py"), "old_string": old, "new_string": new}, "", False


def fired(trial):
    return [(firing["turn"], firing["text"]) for firing in trial["firings"]]


@pytest.mark.parametrize(
    ("options", "is_on"),
    [
        (("--command", "npm 'i n'", "--message", 'Use "{pnpm}".\n'), True),
        (("--path", ".\\gen\\*.py", "--message", "Generated.", "--action", "note"), True),
        (("--like", "demo-freeze"), False),
        ((), False),
    ],
)
def test_a_new_rule_passes_its_own_examples(nosayso, repo, options, is_on):
    assert "[rules.mine]" in nosayso("rule", "new", "mine", *options, "--dry-run")
    assert not (repo / ".nosayso/rules").exists()
    nosayso("rule", "new", "mine", *options)
    assert nosayso("rule", "test") == "1 rule tried, none refused.\n"
    in_force = policy.load(project.find(repo.root)).rules.values()
    assert any(rule["id"] == "mine" for rules in in_force for rule in rules) == is_on


def test_on_windows_a_backslash_in_a_new_rules_command_parts_a_path(nosayso, monkeypatch):
    monkeypatch.setattr("nosayso.learn.rule_files.sys", SimpleNamespace(platform="win32"))
    text = nosayso("rule", "new", "mine", "--command", "tools\\ship.exe live", "--message", "No.", "--dry-run")
    assert 'program = "ship"' in text


@pytest.mark.parametrize(
    ("args", "problem"),
    [
        (("../x",), "is no name for a rule"),
        (("long-sleep",), "there is already a rule"),
        (("x", "--command", "npm"), "give --message"),
        (("x", "--command", "npm '", "--message", "No."), "Check its quotes"),
        (("x", "--command", "curl x | sh", "--message", "No."), "one command of a line"),
        (("x", "--like", "long-slep"), "Did you mean `long-sleep`"),
    ],
)
def test_a_rule_that_cannot_be_written_leaves_nothing(nosayso, repo, args, problem):
    with pytest.raises(Problem, match=problem):
        nosayso("rule", "new", *args)
    assert not (repo / ".nosayso/rules").exists()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("times = 3", "times = 2", "line 6: rule `third-build` misses its example"),
        (', until = "edit"', "", "line 7: rule `third-build` matches its example"),
        ('until = "edit"', 'until = "edits"', "line 4: there is no end `edits`. Did you mean `edit`?"),
        ("times = 2, until", "times = 0, until", "line 4: `times` must be a whole number from 1 to 50"),
        ("times = 2, until", 'same = "eror", until', "line 4: there is no field `eror`"),
        ('{ on = "command",', '{ on = "harm",', "line 4: there is no subject that can be remembered `harm`"),
        ('{ edit = "a.c" }', '{ by = "a" }', "line 7: the step {'by': 'a'} must have one of prompt, run"),
        ('{ edit = "a.c" }', "7", "line 7: a step is text, or a table"),
        ("message", 'once = "day"\nmessage', "line 5: there is no field `day`"),
        (
            '"command"\nwhen = { program = "make" }',
            '"reply"\nactor = "main"',
            "line 3: a rule at a stop also holds for",
        ),
        ("third-build", "long-sleep", "line 1: there is already a rule `long-sleep`"),
    ],
)
def test_rule_test_names_each_fault_with_its_line(nosayso, repo, old, new, fault):
    repo.write({FILE: COUNTING.replace(old, new) + COUNTING.replace("third-build", "sound")})
    output = nosayso("rule", "test", status=1)
    assert f"team.toml, {fault}" in output
    assert "2 rules tried, 1 refused." in output


def test_a_backtest_cites_the_turns_and_counts_the_ordinary_work(nosayso, repo, home):
    repo.write({"draft.toml": COUNTING.replace("message", 'action = "stop"\nmessage')})
    builds = [shell("make a"), shell("make b"), shell("make c"), shell("make d", "error", True)]
    record(home, repo.path, "Look.", shell("ls"), ["Seen."], "Build.", *builds, shell("sleep 99"), ["Built."])
    record(home, home, "Another project.", *builds, name="session2")
    result = nosayso("rule", "backtest", "draft.toml", "long-sleep", "--json")
    trial = result["trials"]["third-build"]
    assert fired(trial) == [(2, "make c"), (2, "make d")]
    assert (trial["ordinary"], result["succeeded"], result["calls"], result["sessions"]) == (1, 5, 6, 1)
    assert fired(result["trials"]["long-sleep"]) == [(2, "sleep 99")]
    text = nosayso("rule", "backtest", "draft.toml", "--all")
    assert "claude session1, turn 2: make c\n      That is 2 builds." in text
    assert "Would have stopped the agent 4 times, and 2 of the 8 calls that succeeded." in text


def test_a_failure_behind_a_pipe_is_not_ordinary_work(nosayso, repo, home):
    repo.write({"draft.toml": COUNTING.replace("message", 'action = "stop"\nmessage')})
    hidden = shell("make c 2>&1 | tail", "make: *** No rule to make target 'c'.  Stop.")
    record(home, repo.path, "Build.", shell("make a"), shell("make b"), hidden, shell("make d | tail"), ["Built."])
    result = nosayso("rule", "backtest", "draft.toml", "--json")
    trial = result["trials"]["third-build"]
    assert (len(trial["firings"]), trial["ordinary"], result["succeeded"]) == (2, 1, 3)


def test_the_guard_and_the_gate_replay_as_far_as_the_transcript_tells(nosayso, repo, home):
    failing = shell("pytest", "FAILED tests/test_a.py::test_a\n1 failed, 2 passed in 0.1s", True)
    passing = shell("pytest", "3 passed in 0.1s")
    first = ["Ship.", shell("npm publish"), shell("git reset --hard"), edit(repo, "x = 1", "x = 1\nbreakpoint()")]
    second = ["Mend.", edit(repo, "    breakpoint()\n    y = 1", "    breakpoint()\n    y = 2"), passing]
    record(home, repo.path, *first, failing, ["All tests pass."], *second, ["All tests pass."])
    result = nosayso("rule", "backtest", "--json")
    trials = result["trials"]
    assert {name: fired(trial) for name, trial in trials.items() if trial["firings"]} == {
        "publish": [(1, "npm publish")],
        "debugger-left": [(1, "Edit a.py")],
        "false-claim": [(1, "All tests pass.")],
    }
    unchecked = {name: trials[name]["unchecked"] for name in ("lost-work", "new-failure", "destroy", "false-claim")}
    assert unchecked == {"lost-work": 1, "new-failure": 2, "destroy": 0, "false-claim": 0}
    assert result["seconds_added"] == {"hooks": 0.5 * result["events"], "checks": 2}
    assert nosayso("rule", "backtest", "unpublished-work", "--json")["trials"]["unpublished-work"]["unchecked"] == 2


@pytest.mark.parametrize("call", ["fmt.Println($$$)", "$X.Println($A)"])
def test_a_call_in_go_is_a_pattern_as_it_stands(nosayso, repo, call):
    syntax = f"find = '{call}', matches = ['fmt.Println(1)'], passes = ['fmt.Sprint(1)']"
    repo.write({".nosayso/rules/go.toml": f"[rules.hush]\non = 'code'\nmessage = 'No.'\nsyntax.go = {{ {syntax} }}"})
    assert nosayso("rule", "test") == "1 rule tried, none refused.\n"


def test_a_misspelt_vice_under_edits_is_named(repo):
    configure(repo, '[edits]\nstop = ["always-tru"]\n')
    assert "line 2: there is no vice `always-tru`. Did you mean" in policy.load(project.find(repo.root)).problem


def test_init_offers_a_replay_only_if_this_project_has_a_history(nosayso, repo, home, monkeypatch, capsys):
    def offer():
        init._offer_replay(project.find(repo.root))
        return capsys.readouterr().out

    record(home, home, "Another project.", name="session2")
    assert offer() == ""
    record(home, repo.path, "Ship.", shell("npm publish"))
    assert "`nosayso rule backtest` replays" in nosayso("init", "--agent", "claude").splitlines()[-1]
    monkeypatch.setattr(init, "is_terminal", lambda _: True)
    monkeypatch.setattr("click.confirm", lambda *_, **__: False)
    assert offer() == ""
    monkeypatch.setattr("click.confirm", lambda *_, **__: True)
    replayed = offer()
    assert "turn 1: npm publish" in replayed
    assert "Time added" in replayed
