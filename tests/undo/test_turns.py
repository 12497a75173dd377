"""Which changes an undo takes back, and what it says."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from nosayso.guard.undo import closing
from nosayso.kernel import project, prune
from support.agent import Agent


def texts(repo, *names):
    return [(repo / name).read_text() if (repo / name).exists() else None for name in names]


def test_a_session_through_the_real_hook_and_command_line(desk, repo):
    repo.write({"b.txt": "mine\n"})
    agent = Agent(repo, "Rewrite the notes").write("a.txt", "new\n").run("echo new >> b.txt").write("docs/n.md", "n")
    agent.stop("Here you are.")
    repo.write({"a.txt": "newer\n"})
    turn, dry = desk.undo("--list")[0]["id"], repo.nosayso("undo", "--dry-run")
    assert dry.stdout.startswith(f"Would take back turn {turn}: Rewrite the notes\n  restore   b.txt\n")
    assert texts(repo, "b.txt") == ["mine\nnew\n"]

    done = repo.nosayso("undo", folder="src")
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        [
            f"Took back turn {turn}: Rewrite the notes",
            "  restored  b.txt",
            "  removed   docs/n.md",
            "  left      a.txt: it has been changed since",
            f"To restore what was left too: nosayso undo {turn} --force",
            f"To take this undo back: nosayso undo {desk.undo('--list')[0]['id']}",
        ],
    )
    assert texts(repo, "a.txt", "b.txt", "docs") == ["newer\n", "mine\n", None]
    listing = repo.nosayso("undo", "--list").stdout
    assert "(undone) Rewrite the notes" in listing
    assert turn in listing.split()
    assert f"undo      turn {turn}: Rewrite the notes" in repo.nosayso("log", "person").stdout


def test_the_guard_has_what_a_call_threatens_held(desk, repo):
    repo.write({"data/rows.db": b"\0\1", "b.txt": "mine"})
    before = desk.picture()
    agent = Agent(repo, "Delete the data folder")
    assert agent.begin("Bash", command="git reset --hard").block
    agent.begin("Bash", command="rm -rf data")
    shutil.rmtree(repo / "data")
    agent.end()
    agent.stop("Deleted.")
    assert [row["about"] for row in desk.undo("--list")] == ["Delete the data folder", "rm -rf data"]
    desk.undo()
    assert desk.picture() == before


def test_each_undo_goes_one_turn_further_back_and_passes_over_idle_ones(desk, repo, agent):
    for text in ("1", "2", None):
        with agent.turn():
            repo.write({"a.txt": text} if text else {})
    first = desk.undo()
    assert texts(repo, "a.txt") == ["1"]
    desk.undo(first["undo"])
    assert texts(repo, "a.txt") == ["2"]
    desk.undo()
    desk.undo()
    assert texts(repo, "a.txt") == ["a\n"]
    assert desk.undo()["error"].startswith("there is no turn to undo")


@pytest.mark.parametrize("then", ["nothing", "prompt", "end"])
def test_an_interrupted_turn_is_undone_without_what_the_person_did_next(desk, repo, agent, then):
    agent.prompt("Go")
    agent.write("a.txt", "the agent's").write("b.txt", "the agent's")
    desk.edit({"b.txt": "mine", "new": "mine"})
    if then != "nothing":
        agent.fire({"prompt": "UserPromptSubmit", "end": "SessionEnd"}[then], prompt="Wait")
    assert list(desk.undo()["left"]) == ["b.txt", "new"]
    assert texts(repo, "a.txt", "b.txt", "new") == ["a\n", "mine", "mine"]


def test_a_call_that_never_ended_is_undone(desk, repo, agent):
    agent.prompt("Go")
    agent.threaten("src")
    shutil.rmtree(repo / "src")
    assert desk.undo()["step"]["kind"] == "turn"
    assert texts(repo, "src/c.txt") == ["c\n"]


def test_an_agent_that_was_killed_in_a_call_does_not_own_what_came_later(desk, repo, agent, monkeypatch):
    monkeypatch.setattr(closing, "UNENDED_SECONDS", 0)
    agent.prompt("Go")
    agent.write("a.txt", "1").begin("Bash", command="./work")
    desk.edit({"b.txt": "mine"})
    with desk.agent().turn():
        repo.write({"src/c.txt": "2"})
    assert [desk.undo()["restored"] for _ in range(2)] == [["src/c.txt"], ["a.txt"]]
    assert texts(repo, "b.txt") == ["mine"]


def test_a_turn_goes_on_after_a_stop(desk, repo, agent):
    with agent.turn():
        repo.write({"a.txt": "1"})
    agent.write("b.txt", "2").stop("")
    agent.write("src/c.txt", "3")
    assert desk.undo()["restored"] == ["a.txt", "b.txt", "src/c.txt"]


def test_an_idle_stop_keeps_what_an_earlier_one_found(desk, repo, agent):
    with agent.turn():
        (repo / "a.txt").unlink()
    with agent.calling():
        pass
    agent.stop("")
    desk.edit({"new": "mine"})
    assert desk.undo()["restored"] == ["a.txt"]


def test_the_persons_edit_between_two_turns_outlasts_undoing_both(desk, repo, agent):
    with agent.turn():
        repo.write({"a.txt": "1"})
    desk.edit({"a.txt": "mine"})
    with agent.turn("a.txt"):
        repo.write({"a.txt": "2"})
    desk.undo()
    assert desk.undo()["left"] == {"a.txt": "it has been changed since"}
    assert texts(repo, "a.txt") == ["mine"]


def test_background_work_counts_for_the_turn_that_began_it(desk, repo, agent):
    agent.prompt("Go")
    agent.begin("Bash", command="./work", run_in_background=True)
    agent.end(backgroundTaskId="1")
    repo.write({"a.txt": "1"})
    agent.stop("", background_tasks=[{"id": "1", "type": "workflow", "status": "running"}])
    desk.edit({"b.txt": "2"})
    agent.stop("")
    assert desk.undo()["restored"] == ["a.txt", "b.txt"]


def test_what_others_did_meanwhile_is_left_until_forced(desk, repo, agent):
    agent.prompt("Go")
    agent.write("a.txt", "the agent's")
    desk.edit({"b.txt": "mine"})
    with agent.calling():
        desk.agent().write("src/c.txt", "a neighbour's")
    agent.stop("")
    report = desk.undo("a.txt", "b.txt", "src")
    assert report["left"] == dict.fromkeys(["b.txt", "src/c.txt"], "somebody else changed it meanwhile")
    assert texts(repo, "a.txt", "b.txt", "src/c.txt") == ["a\n", "mine", "a neighbour's"]
    desk.undo(report["step"]["id"], "--force")
    assert repo.git("status", "--porcelain") == ""


def test_a_turn_in_which_only_the_person_wrote_is_not_the_last_turn(desk, repo, agent):
    with agent.turn():
        repo.write({"a.txt": "the agent's"})
    agent.prompt("Why?")
    desk.edit({"b.txt": "mine"})
    agent.stop("Because.")
    desk.undo()
    assert texts(repo, "a.txt", "b.txt") == ["a\n", "mine"]


def test_the_persons_commit_after_an_idle_turn_is_not_that_turns(desk, repo, agent):
    with agent.turn():
        pass
    (repo / "a.txt").unlink()
    repo.commit()
    assert desk.undo("--list") == []


def test_a_folder_stays_for_what_the_person_put_in_it(desk, repo, agent):
    agent.prompt("Go")
    agent.write("new/theirs", "1").stop("")
    desk.edit({"new/mine": "2"})
    desk.undo()
    assert os.listdir(repo / "new") == ["mine"]


def test_one_call_is_undone_alone(desk, repo, agent):
    agent.prompt("Go")
    agent.write("a.txt", "before the call")
    with agent.calling("a.txt"):
        (repo / "a.txt").unlink()
    agent.write("b.txt", "after the call").stop("")
    (call,) = [row["id"] for row in desk.undo("--list") if row["kind"] == "call"]
    desk.undo(call)
    assert texts(repo, "a.txt", "b.txt") == ["before the call", "after the call"]
    desk.undo()
    assert texts(repo, "a.txt", "b.txt") == ["a\n", "b\n"]


def test_one_path_comes_from_the_last_turn_that_changed_it(desk, repo, agent, monkeypatch):
    with agent.turn():
        repo.write({"a.txt": "1", "src/c.txt": "1"})
    with agent.turn():
        repo.write({"b.txt": "2"})
    monkeypatch.chdir(repo / "src")
    desk.undo("c.txt")
    assert texts(repo, "a.txt", "b.txt", "src/c.txt") == ["1", "2", "c\n"]
    assert "changed src/typo" in desk.undo("typo")["error"]
    assert "is outside" in desk.undo("../..")["error"]


def test_a_path_goes_back_turn_by_turn(desk, repo, agent):
    for text in "12":
        with agent.turn():
            repo.write({"a.txt": text, "b.txt": text})
    desk.undo("a.txt")
    desk.undo("a.txt")
    assert texts(repo, "a.txt", "b.txt") == ["a\n", "2"]


def test_the_diff_tells_what_the_turn_did(desk, repo, agent):
    with agent.turn():
        repo.write({"a.txt": "\x1b[2Jz", "new.bin": b"\0"})
        (repo / "b.txt").unlink()
    assert repo.nosayso("undo", "--diff").stdout.splitlines() == [
        *("--- a/a.txt", "+++ b/a.txt", "@@ -1 +1 @@", "-a", "+\\x1b[2Jz", "\\ No newline at end of file"),
        *("--- a/b.txt", "+++ /dev/null", "@@ -1 +0,0 @@", "-b"),
        *("--- /dev/null", "+++ b/new.bin", "The content, which is binary or very long, changed."),
    ]
    assert texts(repo, "b.txt") == [None]


@pytest.mark.parametrize(
    "commands",
    [
        ["commit -qam More"],
        ["reset -q --hard HEAD~"],
        ["branch -D side$(x)"],
        ["branch -f side$(x) HEAD"],
        ["tag -d v1"],
        ["stash drop"],
        ["checkout -qf side$(x)"],
        ["checkout -qf --detach HEAD~"],
        ["commit -qam More", "checkout -q side$(x)"],
        ["checkout -qf side$(x)", "branch -D main"],
    ],
)
def test_refs_are_not_touched_and_the_commands_told_bring_them_back(desk, repo, agent, commands):
    def refs():
        queries = ("for-each-ref", "stash list --format=%H%gs", "status --porcelain --branch")
        return [repo.git(*query.split()) for query in queries]

    repo.git("branch", "side$(x)")
    repo.git("tag", "-a", "v1", "-m", "One")
    repo.commit({"a.txt": "second\n"}).write({"b.txt": "stashed\n"}).git("stash", "push", "-m", "it's mine")
    repo.write({"a.txt": "dirty\n"})
    files, before = desk.picture(), refs()
    with agent.turn("a.txt"):
        for command in commands:
            repo.git(*command.split())
    gits = {name: file for name, file in desk.picture(skip=()).items() if name not in desk.picture()}
    report = desk.undo()
    assert desk.picture(skip=()) == files | gits
    for command in (command for advice in report["git"] for command in advice["commands"]):
        repo.git(*shlex.split(command)[1:])
    assert (desk.picture(), refs()) == (files, before)


def test_the_commands_told_take_back_a_first_commit(repo, desk_at):
    desk = desk_at(repo.write({"a": "1"}))
    with desk.agent().turn():
        repo.commit({"b": "2"})
    for command in desk.undo()["git"][0]["commands"]:
        repo.git(*shlex.split(command)[1:])
    assert repo.git("status", "--porcelain", "--branch") == "## No commits yet on main\n?? a"


def test_a_harmless_call_and_an_idle_stop_load_none_of_it(desk, repo, agent):
    agent.prompt("Go")
    code = "import sys; from nosayso import hook; hook.answer('claude', 'local', sys.stdin.buffer.read()); "
    code += "print([name for name in sys.modules if '.undo.' in name])"
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "1"}
    for event, fields in (("PreToolUse", call), ("PostToolUse", call), ("Stop", {})):
        payload = json.dumps(agent.payload(event, **fields))
        assert subprocess.check_output([sys.executable, "-c", code], input=payload, text=True) == "[]\n"


def test_a_damaged_snapshot_does_not_keep_the_next_from_being_taken(desk, repo, agent):
    with agent.turn():
        repo.write({"a.txt": "1"})
    with agent.calling():
        repo.write({"b.txt": "1"})
    for file in os.scandir(project.find(repo.root).state("snapshots")):
        os.truncate(file, 10)
    with agent.turn():
        repo.write({"a.txt": "2"})
    os.unlink(desk.undo()["error"].partition(" is damaged")[0])
    desk.undo()
    assert texts(repo, "a.txt") == ["1"]


def test_storage_is_bounded_within_a_day_and_the_last_turn_survives(desk, repo, agent, monkeypatch):
    for name, value in {"SNAPSHOT_BYTES": 500_000, "GROWTH_BYTES": 100_000, "UNNAMED_SECONDS": 0}.items():
        monkeypatch.setattr(prune, name, value)
    for number in range(15):
        with agent.turn():
            repo.write({"a.txt": bytes([number]) * 100_000})
    assert sum(copy.stat().st_size for copy in os.scandir(project.find(repo.root).state("objects"))) < 700_000
    desk.undo()
    assert (repo / "a.txt").read_bytes() == bytes([13]) * 100_000
