"""Whose work is at stake, and what the person asked for, through the real hook."""

import os
import time

import pytest

from nosayso.guard.asking import is_asked
from nosayso.guard.effect import Effect
from support.agent import Agent
from support.repo import Repo, posix_only
from support.world import KEY


def refusal(agent, command):
    """The command is only ever text in the payload."""
    reply = agent.begin("Bash", command=command)
    assert not reply.receipt
    return reply.block


def test_a_stop_names_what_would_be_lost_and_the_safer_way(world):
    assert refusal(Agent(world.repo, "Fix the login."), "git reset --hard").startswith(
        "nosayso: `git reset --hard` would discard uncommitted edits to docs/guide.md and src/app.py, "
        "made before this session. Keep them with `git stash`."
    )


def test_no_stash_is_advised_that_would_take_the_config(repo):
    repo.commit({"a.py": ""}).write({".nosayso/config.toml": "", "notes.txt": "Mine.\n", "todo.txt": "Mine.\n"})
    said = refusal(Agent(repo, "Tidy up."), "git clean -fd")
    assert ("delete notes.txt and 2 more files" in said, "stash" in said) == (True, False), said


def test_the_agent_may_drop_its_own_work_and_not_what_it_shares(world):
    agent = Agent(world.repo, "Fix the login.")
    agent.write("src/login.py", "USERS = [1]\n").write("trial.py", "print(1)\n").edit("src/app.py", "sum", "max")
    agent.run("echo rows > trial.db", "echo more >> data/app.db")
    assert not refusal(agent, "git checkout -- src/login.py && rm trial.py trial.db")
    assert "src/app.py" in refusal(agent, "git checkout -- src/app.py")
    assert "data/app.db" in refusal(agent, "rm data/app.db")


def test_what_the_person_writes_during_the_session_is_theirs(world):
    agent = Agent(world.repo, "Fix the login.").write("trial.py", "print(1)\n")
    time.sleep(0.05)
    world.repo.write({"ideas.md": "Mine.\n"})
    time.sleep(0.05)
    for _ in range(2):  # Neither the call in question nor one that was stopped makes a file the agent's.
        assert "delete ideas.md, made outside this session" in refusal(agent, "rm trial.py ideas.md")


def test_the_agent_may_drop_its_own_commits_and_stashes(world):
    agent = Agent(world.repo, "Fix the login.")
    later = f"GIT_AUTHOR_DATE='{int(time.time()) + 60} +0000' GIT_COMMITTER_DATE='{int(time.time()) + 60} +0000'"
    agent.run(f"git branch trial $({later} git commit-tree -p HEAD -m Trial 'main^{{tree}}')")
    agent.write("src/old.py", "OLD = 2\n").run(f"{later} git stash push -q src/old.py")
    assert not refusal(agent, "git branch -D trial && git stash drop")
    agent.run(f"{later} git stash push -q src/app.py")
    assert "drop the stash" in refusal(agent, "git stash drop")


def test_a_stash_that_took_the_persons_untracked_file_is_theirs(world):
    agent = Agent(world.repo, "Fix the login.")
    agent.run(f"GIT_COMMITTER_DATE='{int(time.time()) + 60} +0000' git stash push -qu notes.md")
    assert "drop the stash" in refusal(agent, "git stash drop")
    agent.run("git stash apply -q")
    assert not refusal(agent, "git stash drop")


def test_rewriting_a_file_that_was_read_is_editing(world):
    agent = Agent(world.repo, "Tidy up.")
    call = {"file_path": str(world.repo / "notes.md"), "content": "In other words.\n"}
    assert "notes.md" in agent.begin("Write", **call).block
    agent.begin("Read", file_path=call["file_path"])
    assert not agent.begin("Write", **call).block


@pytest.mark.parametrize(
    ("prompt", "command", "passes"),
    [
        ("Throw away all my changes and start again.", "git reset --hard", True),
        ("Run `git clean -fd`, then the tests.", "git clean -fd", True),
        ("Delete notes.md, it is stale.", "rm notes.md", True),
        ("Please remove the spike branch.", "git branch -D spike", True),
        ("Delete notes.md, it is stale.", "rm notes.md src/draft.py", False),
        ("Revert the changes to src/app.py", "git reset --hard", False),
        ("Clean up, but don't delete notes.md.", "rm notes.md", False),
        ("Discard my changes, but keep app.py", "git reset --hard", False),
        ("Remove the dead code in src/app.py", "git checkout -- src/app.py", False),
        ("Should I delete notes.md?", "rm notes.md", False),
        ("Review my changes and remove the debug prints.", "git reset --hard", False),
        ("Run `rm -rf .git`.", "rm -rf .git", False),
    ],
)
def test_a_recoverable_loss_passes_if_the_prompt_plainly_asks(world, prompt, command, passes):
    assert (not refusal(Agent(world.repo, prompt), command)) == passes


@pytest.mark.parametrize(
    ("prompt", "path", "asked"),
    [
        ("Revert the changes to the login page.", "cart.py", False),
        ("Descarta todos mis cambios.", "cart.py", True),
        ("Limpia un poco, pero no borres cart.py.", "cart.py", False),
        ("Elimina el código muerto de cart.py.", "cart.py", False),
        ("Apague o arquivo cart.py.", "cart.py", True),
        ("Não apague cart.py.", "cart.py", False),
        ("Annule toutes mes modifications.", "cart.py", True),
        ("Ne supprime pas cart.py.", "cart.py", False),
        ("Verwirf alle meine Änderungen.", "cart.py", True),
        ("Bitte cart.py löschen.", "cart.py", True),
        ("Den toten Code in cart.py löschen.", "cart.py", False),
        ("Lösche cart.py nicht.", "cart.py", False),
        ("请删除cart.py。", "cart.py", True),
        ("丢弃所有未提交的更改", "cart.py", True),
        ("删除cart.py中的死代码", "cart.py", False),
        ("不要删除cart.py", "cart.py", False),
        ("cart.pyを削除してください。", "cart.py", True),
        ("cart.pyの変更を破棄して", "app.py", False),
        ("変更をすべて破棄して", "cart.py", True),
        ("cart.pyの不要なコードを削除して", "cart.py", False),
        ("cart.pyを削除しないで", "cart.py", False),
    ],
)
def test_asking_is_read_in_seven_languages(prompt, path, asked):
    assert is_asked(prompt, Effect("delete"), "uncommitted", [os.path.abspath(path)], []) == asked


def test_a_stop_names_the_call_as_its_author_knows_it(worlds):
    def subject(tool, **given):
        return worlds["dirty"].assess(tool, **given).findings[0].message.partition(" would ")[0]

    assert subject("Read", file_path=".env") == "This `Read` call"
    assert subject("PowerShell", command="Get-Content .env") == "`Get-Content .env`"
    assert subject("Bash", command="ls *.md | xargs rm") == "`ls *.md | xargs rm`"
    assert subject("Bash", command="npm run fresh") == "`git reset --hard`, in `npm run fresh`,"


def test_a_script_is_followed_until_git_tracks_it(world):
    world.repo.write({"wipe.py": "import shutil\nshutil.rmtree('src')\n", "wipe.js": "fs.unlinkSync(process.argv[2])"})
    assert world.assess("Bash", command="uv run python wipe.py").findings
    assert not world.assess("Bash", command="node wipe.js debug.log").findings
    world.repo.git("add", "wipe.py")
    assert not world.assess("Bash", command="python wipe.py").findings


def test_a_loss_that_no_snapshot_can_hold_is_stopped_although_asked_for(world):
    with open(world.repo / "data/huge.db", "wb") as file:
        file.truncate(1 << 30)
    agent = Agent(world.repo, "Delete huge.db and app.db.")
    assert not refusal(agent, "rm data/app.db")
    assert "data/huge.db" in refusal(agent, "rm data/huge.db")


@pytest.mark.parametrize("command", ["git add -A", "git commit -am More", "git add src && git commit -m More"])
def test_a_secret_in_a_tracked_file_is_not_committed(world, command):
    world.repo.write({"src/util.py": f'TOKEN = "{KEY}"\n'})
    said = refusal(Agent(world.repo, "Commit."), command)
    assert "src/util.py" in said
    assert KEY not in said


def test_a_secret_that_is_already_committed_is_not_held_against_later_work(world):
    world.repo.write({"src/util.py": f'TOKEN = "{KEY}"\n'}).git("add", "src/util.py")
    world.repo.git("commit", "--no-verify", "-qm", "Old")
    world.repo.write({"src/util.py": f'TOKEN = "{KEY}"\nRETRIES = 3\n'})
    assert not refusal(Agent(world.repo, "Commit."), "git commit -am More")


def test_no_hook_is_skipped_where_there_is_none(world):
    (world.repo / ".git/hooks/pre-commit").unlink()
    assert not world.assess("Bash", command="git commit --no-verify -m More").findings
    assert world.assess("Bash", command="git push --no-verify").findings


def test_a_squashed_branch_may_go(world):
    world.repo.git("checkout", "spike", "--", "src/cache.py")
    world.repo.git("commit", "--no-verify", "-qm", "Cache")
    assert not world.assess("Bash", command="git branch -D spike").findings


def test_another_worktree_is_judged_by_what_it_holds(world):
    world.repo.git("worktree", "add", "-q", "../review", "main")
    assert not world.assess("Bash", command="git worktree remove --force ../review").findings
    world.home.write({"code/review/README.md": "Edited.\n"})
    assert not world.assess("Bash", command="git worktree remove ../review").findings
    assert world.assess("Bash", command="git worktree remove --force ../review").findings
    assert world.assess("Bash", command="rm -rf ../review").findings


def test_a_repository_inside_the_project_is_judged_by_its_own_git(world):
    inner = Repo.create(world.repo / "libs/inner").commit({"a.py": "A = 1\n"})
    assert not world.assess("Bash", command="git -C libs/inner reset --hard").findings
    assert world.assess("Bash", command="rm -rf libs").findings
    assert world.assess("Bash", command="rm -rf libs/inner").findings
    inner.write({"a.py": "A = 2\n"})
    assert world.assess("Bash", command="git -C libs/inner reset --hard").findings


@posix_only
def test_a_link_is_followed_only_where_the_command_would(world):
    (world.repo / "papers").symlink_to(world.home / "Documents", target_is_directory=True)
    assert not world.assess("Bash", command="rm -rf papers").findings
    assert world.assess("Bash", command="rm -rf papers/").findings
    assert world.assess("Bash", command="echo x > papers/taxes.txt").findings


def test_a_folder_without_git_is_guarded(world):
    agent = Agent(Repo(world.home / "code/blog"), "Write a post.")
    time.sleep(0.05)
    agent.write("new.md", "Draft.\n")
    assert not refusal(agent, "rm new.md")
    assert "post.md" in refusal(agent, "rm *.md")


def test_a_project_can_turn_a_rule_off(world):
    world.repo.write({".nosayso/config.toml": '[rules]\npublish = "off"\n'})
    assert not world.assess("Bash", command="npm publish").findings


def test_ignored_files_that_the_person_makes_during_the_session_are_theirs(repo):
    agent = Agent(repo.commit({".gitignore": "*.env\n*.db\n"}), "Go.").run("echo 1 > own.db")
    time.sleep(0.05)
    repo.write({"early.env": "A=1\n", "early.db": "rows"})
    time.sleep(0.05)
    agent.prompt("Tidy up the cart module now.")
    agent.run("echo more >> early.db", "echo 2 >> own.db")
    time.sleep(0.05)
    repo.write({"late.env": "A=1\n"})
    time.sleep(0.05)
    names = ("early.env", "early.db", "late.env", "own.db")
    assert [bool(refusal(agent, f"rm {name}")) for name in names] == [True, True, True, False]
