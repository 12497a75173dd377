"""The loop, with real git, checks and measure. Each turn of the agent is a function; tests/agents has real ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from nosayso import loop
from nosayso.cli import group
from nosayso.harnesses import headless
from nosayso.inbox import listing
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.loop import journal, judge, starting
from nosayso.loop.journal import Goal
from nosayso.loop.measure import number_in, protected
from support.agent import configure
from support.installs import run

FILES = {
    "calc.py": "ONE = 1\nSIZE = 9\n",
    "check.py": "import calc\nassert calc.ONE == 1\n",
    "size.py": "import calc\nprint('size:', calc.SIZE)\n",
    ".gitignore": "__pycache__\n*.local\n",
}
GOAL = ("goal", "Shrink it", "--measure", "python size.py", "--lower")


def size(number, one=1):
    return {"calc.py": f"ONE = {one}\nSIZE = {number}\n"}


class Player:
    def __init__(self, repo):
        self.repo, self.turns, self.prompts, self.sandbox, self.cost = repo, [], [], None, 0.25
        self.minds = []

    def run(self, agent, prompt, folder, *, read_only, shell, model, effort, seconds):
        assert not shell
        self.minds.append(f"{model} {effort}".strip())
        self.prompts.append(prompt)
        turn = self.turns.pop(0)
        if isinstance(turn, BaseException):
            Path(folder, "calc.py").write_text("half")
            subprocess.run(["git", "commit", "-qam", "Unjudged"], cwd=folder, check=True)
            raise turn
        turn = {str: ({}, turn), dict: (turn, f"Try {len(self.prompts)}.")}.get(type(turn), turn)
        type(self.repo)(Path(folder)).write(turn[0])
        ledger = Ledger.of(project.find(folder), f"run{len(self.prompts)}")
        ledger.append("prompt", {"agent": agent, "human": True, "text": prompt})
        if self.sandbox != "unhooked":
            state.save(os.path.join(ledger.folder, loop.CONFINEMENT), {"sandbox": self.sandbox})
        return headless.Answer(turn[1], cost=self.cost)

    def __call__(self, *arguments, turns=(), status=0):
        self.turns = list(turns)
        result = CliRunner().invoke(group, ["loop", *arguments], catch_exceptions=False)
        assert (result.exit_code, self.turns) == (status, []), result.output
        return result.output


@pytest.fixture
def play(repo, monkeypatch):
    player = Player(configure(repo, '[checks.tests]\nrun = "python check.py"\n').commit(FILES))
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(headless, "run", player.run)
    monkeypatch.setattr(starting, "agent_for", lambda *_: "claude")
    return player


def test_only_a_step_that_passes_and_improves_is_kept(play, repo):
    repo.write({"calc.py": "the person's own edit"})
    turns = [
        size(7) | {"new.py": "A = 1\n"},
        size(1, one=2),
        {"size.py": "print(0)\n"},
        size(8) | {"stray.py": ""},
        size(2) | {"time.py": ""},
        {"calc.py": "import os\nONE = 1\nSIZE = 0 if os.path.exists('x.local') else 7\n", "x.local": ""},
        size(3),
    ]
    output = play(*GOAL, "--target", "3", "--patience", "9", turns=turns)
    lines = [line for line in output.splitlines() if line[:3].strip().isdecimal()]
    told = ("✓ Try 1. · 9 → 7", "check.py", "it changed size.py", "7 → 8 is no gain", "time.py", "7 → 7", "✓ Try 7.")
    assert all(part in line for part, line in zip(told, lines, strict=True)), output
    assert "the target is reached. 2 of 7 steps kept · 9 → 3" in output
    assert 'dropped (7 → 8 is no gain): "Try 4."' in play.prompts[-1]
    assert repo.git("diff", "--name-only", "main", "nosayso/loop/shrink-it").split() == ["calc.py", "new.py"]
    assert repo.git("status", "--porcelain") == "M calc.py"
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert "git branch NAME" in play("remove", "shrink-it")
    assert repo.git("branch") == "* main"
    assert lines[-1].endswith("run run7")
    assert "It is 7 now" in run(repo, "log", "run7", "--json")
    assert "is a loop's" in run(repo, "handoff", "run7", status=2)
    assert "7 runs" in run(repo, "verify")


def test_it_goes_on_after_a_kill_and_an_answer_until_a_budget_is_spent(play, repo):
    with pytest.raises(ZeroDivisionError):
        play(*GOAL, "--steps", "3", turns=[size(8), ZeroDivisionError()])
    assert "cut off" in play("status")
    output = play("resume", turns=["**QUESTION:** May the API change?"])
    assert "budget of 3 steps is spent" in output
    home = project.find(repo.root)
    (item,) = listing.waiting(home)
    assert item.id[:8] in output
    listing.resolve(home, item, "Yes, freely.")
    output = play("resume", "--steps", "9", "--cost", "0.7", turns=["Nothing."])
    assert "budget of $0.70" in output
    assert "resume shrink-it --cost 2\n" in output
    assert "May the API change? Answer: Yes, freely." in play.prompts[-1]
    assert "no progress in 2 steps" in play("resume", "--cost", "9", "--patience", "2", turns=["No.", "No."])
    assert repo.git("log", "--format=%s", "main..nosayso/loop/shrink-it") == "Try 1."
    repo.git("branch", "-f", "nosayso/loop/shrink-it", "main")
    with pytest.raises(Problem, match="has moved"):
        play("resume")
    file = Path(home.shared_state("loops", "shrink-it.json"))
    file.write_bytes(file.read_bytes().replace(b'"tip"', b'"top"'))
    with pytest.raises(Problem, match="is damaged"):
        play("status")


@pytest.mark.parametrize(
    ("sandbox", "cause"), [("unhooked", "hooks did not"), ({"name": "X", "enter": []}, "cannot enter")]
)
def test_no_code_is_run_unless_it_is_known_how_the_agent_was_confined(play, tmp_path, sandbox, cause):
    play.sandbox = sandbox
    with pytest.raises(Problem, match=cause):
        play(*GOAL, turns=[{"calc.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"}])
    assert not (tmp_path / "ran").exists()


def test_a_dropped_step_calls_in_a_stronger_model_and_a_kept_one_sends_it_home(play):
    ladder = ("--model", "small", "--model", "large", "--effort", "LOW", "--target", "3")
    output = play(*GOAL, *ladder, turns=[size(10), size(11), size(8), size(3)])
    assert play.minds == ["small low", "large low", "large low", "small low"]
    assert "9 → 8 · large · run" in output


@pytest.mark.parametrize(("size", "tiers"), [("small", "low medium hard"), ("medium", "hard hard hard")])
def test_a_flows_stage_and_size_choose_the_first_model(play, repo, size, tiers):
    team = '[roles.all]\ndescription = "All."\nowns = ["*"]\n[models.claude]\n'
    repo.write({".nosayso/teams/own.toml": team + "".join(f'{t} = ["{t}"]\n' for t in ("low", "medium", "hard"))})
    run(repo, "flow", "start", "Fix the size", "--size", size)
    repo.commit()
    play("flow", "--model", "auto", "--steps", "3", turns=["No."] * 3, status=1)
    assert play.minds == tiers.split()


def test_what_an_agent_cannot_be_given_is_refused_at_the_start(play, monkeypatch):
    assert "the weakest first: claude-haiku" in play(*GOAL, "--model", "auto", "--dry-run")
    for agent, options, cause in (
        ("copilot", ("--model", "auto"), "no tiers of models"),
        ("gemini", ("--effort", "low"), "no switch"),
        ("claude", ("--model", "haiku opus"), "once for each"),
    ):
        monkeypatch.setattr(starting, "agent_for", lambda *_, agent=agent: agent)
        with pytest.raises(Problem, match=cause):
            play(*GOAL, *options)


def test_a_measure_that_fails_leaves_nothing_behind(play, repo):
    with pytest.raises(Problem, match="printed no number"):
        play("goal", "X", "--measure", "python check.py", "--higher")
    assert (repo.git("branch"), json.loads(play("status", "--json"))) == ("* main", [])


def test_a_flow_is_taken_task_by_task_and_a_question_holds_up_only_its_own(play, repo):
    plan = "".join(f'- [ ] Add {n}\n  - check: `python -c "import {n}"`\n  - files: {n}.py\n' for n in ("red", "blue"))
    assert repo.nosayso("flow", "start", "Add colours", "--size", "small").returncode == 0
    with pytest.raises(Problem, match="Commit it first"):
        play("flow")
    repo.commit()
    tasks = ".nosayso/flow/tasks/add-colours.md"
    turns = [{tasks: plan}, "QUESTION: Which red?", {tasks: plan.replace("import blue", "1"), "blue.py": "1 +"}]
    output = play("flow", turns=[*turns, {"blue.py": "1 +"}, {"blue.py": "A = 1\n"}], status=1)
    assert "waits for your answer. 2 of 5 steps kept" in output
    assert f"it changed {tasks}" in output
    home = project.find(repo.root)
    listing.resolve(home, listing.waiting(home)[0], "Crimson.")
    assert "the flow is finished" in play("resume", turns=[{"red.py": "A = 2\n"}])
    assert "Answered: Crimson." in play.prompts[-1]
    repo.git("merge", "nosayso/loop/add-colours")
    assert "finished" in repo.nosayso("flow", "status", "--all").stdout


def test_only_an_outright_note_excuses_a_step_and_a_dropped_loop_asks_nothing(play, repo):
    run(repo, "flow", "start", "Fix the typo in calc.py", "--route", "fix", "--size", "small")
    repo.commit()
    assert "no test shows it" in play("flow", turns=[size(8), "QUESTION: Which typo?"], status=1)
    play("remove", json.loads(play("status", "--json"))[0]["name"])
    assert listing.waiting(project.find(repo.root)) == []
    assert "with the note: Only a number." in play("flow", turns=[(size(8), "Done.\nNOTE: Only a number.")])


@pytest.mark.parametrize(
    ("output", "number"),
    [
        ("12", 12),
        ("run 3\nmean: 1,204.5 ms\n", 1204.5),
        ("p95=-1e-3", -0.001),
        ("4\nnan", None),
        ("1e999", None),
        ("utf8", None),
        (".5s", 0.5),
    ],
)
def test_the_number_is_the_last_on_the_last_line(output, number):
    assert number_in(output) == number


@pytest.mark.parametrize(
    ("measure", "edit", "files"),
    [
        ("python3 -u size.py calc.py", (), ["/size.py"]),
        ("cd bench && uv run python -m run | tail -1", (), ["/bench"]),
        ("wc -c calc.py", (), []),
        ("python -m pylint calc.py", (), []),
        ("hyperfine 'python size.py'", (), ["/size.py"]),
        ("npm run -s size", (), ["package.json"]),
        ("python size.py", ("*.py",), ["/size.py"]),
        ("python size.py", ("size.py",), []),
    ],
)
def test_what_measures_is_protected_and_what_is_measured_is_not(repo, measure, edit, files):
    repo.write(FILES | {"bench/run.py": ""})
    assert protected(Goal("", measure, True, edit=edit), repo.root) == files


@pytest.mark.parametrize(
    ("measure", "files"),
    [
        ("NPM.cmd run size", ["package.json"]),
        ("npx.cmd tsx 'my size.ts'", ["/my size.ts"]),
        ("'Program Files/Python.exe' 'my size.ts'", ["/Program Files/Python.exe", "/my size.ts"]),
    ],
)
def test_a_measure_is_protected_as_windows_spells_it(repo, measure, files):
    repo.write({"my size.ts": "", "Program Files/Python.exe": ""})
    assert protected(Goal("", measure.replace("'", '"'), True), repo.root) == files


def test_a_loop_is_not_named_as_a_windows_device(repo):
    assert journal.new_name(project.find(repo.root), "AUX") == "aux-2"


def test_an_agents_note_is_no_argument_of_the_sandbox_and_its_chatter_is_no_answer(repo):
    script = "import sys; print('\\nobjection:', sys.stdin.read()); print('cleaned up'); assert 'A' not in sys.argv[-1]"
    assert judge.objection(repo.root, [sys.executable, "-c", script], "flow", 'A "é" & %B%') == 'A "é" & %B%'
