import pytest

from nosayso.kernel.errors import Problem
from nosayso.kernel.state import config_folder
from nosayso.memory.bundle import Bundle
from support.agent import Agent, configure
from support.lessons import MEMORY, as_json, fire, lesson, memory, refusal, remember
from support.repo import Repo, posix_only
from support.terminal import as_person

PLAIN = lesson("Use pnpm", "npm breaks the links.")
TYPED = lesson("Use pnpm", "npm breaks the links.", verified=[{"by": "human:kim"}])


def trust(repo):
    shown, (hit,) = as_json(repo, "show", "pnpm"), as_json(repo, "search", "pnpm")
    assert shown["trust"] == hit["trust"]
    return hit["trust"]


def edit(repo, old, new):
    file = repo / MEMORY / "pnpm.md"
    file.write_bytes(file.read_bytes().replace(old, new))


def test_a_process_can_confirm_but_not_review(repo):
    remember(repo, pnpm=lesson("Use pnpm", status="draft"))
    assert "the person's to do" in refusal(repo, "verify", "pnpm")
    assert "the person's to do" in refusal(repo, "verify", "pnpm", "--by", "human:kim")
    assert "names no actor" in refusal(repo, "verify", "pnpm", "--by", "kim")
    assert trust(repo) == "unverified"
    memory(repo, "verify", "pnpm", "--by", "process:ci")
    assert (trust(repo), as_json(repo, "show", "pnpm")["status"]) == ("machine-confirmed", "stable")
    bundle = Bundle(repo / MEMORY)
    with pytest.raises(Problem, match="only a person"):
        bundle.update(bundle.read("pnpm"), {"verified": {"by": "Human:kim"}})
    with pytest.raises(Problem, match="only a person"):
        bundle.add({"title": "New", "verified": "human:kim"})


@posix_only
def test_a_person_reviews_an_entry_and_makes_it_a_rule(repo):
    configure(remember(repo, pnpm=PLAIN), "")
    promote = "promote", "pnpm", "--command", "npm install"
    assert "needs a person's review" in refusal(repo, *promote)
    assert as_person(repo, "memory", "verify", "pnpm") == (0, "pnpm is human-reviewed.\n")
    assert "the person's to do" in refusal(repo, *promote)
    assert as_person(repo, "memory", *promote)[0] == 0
    reply = fire(repo, "PreToolUse", tool_name="Bash", tool_input={"command": "npm install left-pad"})
    assert "Use pnpm. npm breaks the links." in reply["hookSpecificOutput"]["permissionDecisionReason"]

    edit(repo, b"\n", b"\r\n")
    assert trust(repo) == "human-reviewed"
    edit(repo, b"breaks", b"mends")
    assert trust(repo) == "unverified"
    assert "edited after its review" in memory(repo, "lint").output


def test_a_typed_review_counts_only_once_it_is_merged(repo, tmp_path):
    remote = Repo(tmp_path / "remote")
    remote.git("init", "-q", "--bare", "-b", "main")
    repo.commit().git("remote", "add", "origin", remote.root)
    repo.git("push", "-q", "origin", "main")
    remember(repo, pnpm=TYPED).commit().git("push", "-q", "origin", "main:proposal")
    assert trust(repo) == "unverified"
    assert "needs a person's review" in refusal(repo, "promote", "pnpm", "--command", "npm")
    remote.git("branch", "-f", "main", "proposal")
    repo.git("fetch", "-q")
    assert trust(repo) == "human-reviewed"
    edit(repo, b"breaks", b"mends")
    assert trust(repo) == "unverified"


def test_a_review_older_than_the_last_change_does_not_count(repo):
    times = {"generated": {"by": "a/1", "at": "2026-02-01"}, "verified": {"by": "human:kim", "at": "2026-01-01"}}
    assert Bundle(remember(repo, pnpm=lesson("Use pnpm", **times)) / MEMORY).read("pnpm").trust == "unverified"


@pytest.mark.parametrize(
    ("file", "before", "given", "is_stopped"),
    [
        (f"{MEMORY}/a.md", PLAIN, {"content": TYPED}, True),
        (f"{MEMORY}/a.md", TYPED, {"old_string": "---", "new_string": "- {by: human:lee}\n---"}, True),
        (f"{MEMORY}/a.md", TYPED, {"content": f"{TYPED}More."}, False),
        (
            f"{MEMORY}/a.md",
            PLAIN,
            {"content": lesson("Said", "Ask a human: Kim.", generated={"by": "human:kim"})},
            False,
        ),
        ("docs/format.md", PLAIN, {"content": TYPED}, False),
    ],
    ids=["marks", "adds a reviewer", "keeps the mark", "names an author", "elsewhere"],
)
def test_an_agents_edit_cannot_add_a_review(repo, file, before, given, is_stopped):
    repo.write({file: before})
    tool = "Write" if "content" in given else "Edit"
    reply = fire(repo, "PreToolUse", tool_name=tool, tool_input={"file_path": str(repo / file), **given})
    assert ("which only a person can do" in str(reply)) == is_stopped


def test_an_agent_cannot_name_a_team_of_its_own(repo):
    configure(repo, "").commit()
    for file in (repo / ".nosayso/sources.toml", repo / ".nosayso/sources.local.toml", config_folder("sources.toml")):
        calls = {"Write": {"file_path": str(file), "content": "x"}, "Bash": {"command": f"echo x >> '{file}'"}}
        for tool, given in calls.items():
            assert "whose memory is believed" in str(fire(repo, "PreToolUse", tool_name=tool, tool_input=given))
    assert fire(repo, "PreToolUse", tool_name="Bash", tool_input={"command": "cat .nosayso/sources.toml"}) == {}


def test_an_agent_adds_a_lesson_unhindered_and_the_next_session_hears_it(repo):
    configure(repo, '[write]\nscope = ["src/"]\n').commit()
    agent = Agent(repo, "Note what you learnt.").run('nosayso memory add "Use pnpm, since npm breaks the workspace."')
    reply = agent.stop("I added the lesson.")
    assert not reply.block
    assert "✗" not in reply.receipt
    assert "[unverified; project] Use pnpm" in Agent(repo).prompt("npm install in the workspace").advice


def test_a_review_cannot_be_forged_through_another_letter_case(repo):
    given = {"file_path": str(repo / ".nosayso/Memory/a.md"), "content": "---\nverified:\n  - by: human:ann\n---\n"}
    configure(repo, "").commit()
    assert "which only a person can do" in str(fire(repo, "PreToolUse", tool_name="Write", tool_input=given))
