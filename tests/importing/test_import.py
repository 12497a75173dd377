import fnmatch
import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.flow import store
from nosayso.importing.globs import from_fnmatch
from nosayso.kernel import project
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.memory.bundle import Bundle
from support.agent import Agent, configure
from support.installs import contents, run

PHASES = ".kbd-orchestrator/phases"
EVENT = {"schemaVersion": 1, "eventId": "kpm-00000001", "observedAt": "2026-09-24T09:43:32Z", "boundary": "task"}
EVENT |= {"status": "complete", "phaseId": "cart", "changeId": "add", "taskId": "1.1", "verification": []}
CHANGES = [
    {"id": "add", "title": "Add items", "status": "DONE"},
    {"id": "tax", "status": "BLOCKED", "blockers": ["rates"]},
]
THEIRS = {
    ".kbd-orchestrator/current-waypoint.json": '{"active_phase": "cart", "exact_next_command": "/kbd-execute tax"}',
    f"{PHASES}/cart/progress.json": json.dumps({"changes": [*CHANGES, {"id": "fax", "status": "SKIPPED"}]}),
    f"{PHASES}/cart/children/ui/progress.json": '{"completed_changes": ["a"], "active_change": "b"}',
    f"{PHASES}/next/assessment.md": "# Gaps\n",
    f"{PHASES}/old/progress.json": '{"changes": {"one": {"status": "DONE"}}}',
    f"{PHASES}/old/reflection.md": "## Goal\n- Met\n## 5. Lessons Captured\n1. **Pin the clock.** It drifts.\n",
    ".prometheus/progress-memory-receipts/a.json": json.dumps({"event": EVENT}),
    ".prometheus/gotchas.md": "# Gotchas\n## db\n- **2026-09-20 · Writes are slow.** Wait.\n- (superseded) Use v1.\n",
    ".prometheus/decisions.md": "## 2026-09-21 — Use SQLite\n- no server\n- one file\n",
    ".prometheus/knowledge/wiki/a.md": "---\ntype: Note\ntitle: Retry\nverified: [{by: 'human:x'}]\n---\nTwice.\n",
    ".agent-os/tasks.yaml": """\
tasks:
  - {id: T001, title: Set up, status: completed}
  - id: T002
    title: Docs: write them
    status: ready
    outputs: [docs/*.md]
    acceptance:
      - check: python evil.py
""",
    ".agent-os/decisions.yaml": "decisions:\n  - {id: D1, decision: Keep it public, rationale: Others use it.}\n",
    ".agent-os/specs/SPEC-1/spec.md": "# Public docs\n\nStatus: active\n",
    ".agent-os/specs/SPEC-1/non-goals.md": "# Non-Goals\n\n- A search box\n",
    ".agent-os/runs/RUN-1/run.yaml": "run_id: RUN-1\ntask_id: T001\nstatus: completed\n",
    ".agent-os/runs/RUN-1/eval.md": "Status: passed\n",
    ".agent-os/write-policy.yaml": """\
write_policy:
  immutable:
    - data/*.csv  # Raw.
  controlled:
    - *.py
  forbidden_without_human_gate: ["**/.env", reports/final/**]
""",
}


@pytest.fixture
def repo(repo):
    return configure(repo, '# Mine.\n[write]\nimmutable = ["vendor/"]\n').commit(THEIRS)


def imported(repo, *options, status=0):
    return json.loads(run(repo, "import", "--json", *options, status=status))


def test_all_is_taken_over_once_and_no_done_is_believed(repo):
    planned = imported(repo, "--dry-run")["items"]
    assert repo.git("status", "--porcelain") == ""
    assert imported(repo)["items"] == planned
    assert all(line.split()[1].startswith(".nosayso/") for line in repo.git("status", "--porcelain").splitlines())
    before = contents(repo / ".nosayso")
    assert not any(item["new"] for item in imported(repo)["items"])
    assert contents(repo / ".nosayso") == before

    flows = {flow.name: (flow.status, flow.start.get("parent")) for flow in store.load(project.find(repo.root))}
    assert flows == {"ui": ("paused", "cart")} | dict.fromkeys(("cart", "next", "agent-os-tasks"), ("paused", None))
    assert "- [ ] T002: Docs: write them\n" in (repo / ".nosayso/flow/tasks/agent-os-tasks.md").read_text("utf-8")
    assert any(b"A search box" in file.read_bytes() for file in repo.path.glob(".nosayso/memory/imported/*"))
    tasks = (repo / ".nosayso/flow/tasks/cart.md").read_text(encoding="utf-8")
    assert (
        "/kbd-execute tax\n\n- [ ] add: Add items (said to be done: confirm it)\n- [ ] tax\n  - Blocked by: rates\n"
        in tasks
    )
    assert "fax" not in tasks
    entries = {entry.title: (entry.status, entry.trust) for entry in Bundle(repo / ".nosayso/memory").entries()}
    drafts = (
        "Pin the clock",
        "Public docs (SPEC-1)",
        "Phase old is said to be done",
        "Tasks that KnowledgeOS says are done",
        "Run RUN-1 of task T001",
    )
    expected = dict.fromkeys(drafts, "draft") | {"(superseded) Use v1": "deprecated"}
    expected |= dict.fromkeys(("Writes are slow", "Use SQLite", "Retry", "Keep it public"), "stable")
    assert entries == {title: (status, "unverified") for title, status in expected.items()}

    config = (repo / ".nosayso/config.toml").read_text(encoding="utf-8")
    assert config.startswith("# Mine.\n")
    assert tomllib.loads(config)["write"]["consent"] == ["**/.env", "/reports/final"]
    agent = Agent(repo, "Hello")
    assert "immutable" in agent.begin("Write", file_path=str(repo / "data/deep/a.csv"), content="x").block
    assert "has its tasks already" in run(repo, "flow", "resume", "agent-os-tasks")
    assert "it needs a line `- check: COMMAND`" in run(repo, "flow", "next", status=1)


def test_files_as_people_save_them_give_the_same(repo):
    clean = imported(repo, "--dry-run")
    repo.write({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in THEIRS.items()})
    assert imported(repo, "--dry-run") == clean


def test_a_broken_file_is_named_and_the_rest_imported(repo):
    broken = {
        f"{PHASES}/old/progress.json": '{\n"changes": ',
        f"{PHASES}/cart/children/ui/progress.json": "[]",
        ".agent-os/tasks.yaml": "tasks:\n  - id: T1\n   title: a\n",
        ".agent-os/decisions.yaml": "decisions: [3, {decision: 'Use ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p'}]",
        ".prometheus/progress-memory-receipts/b.json": "{}",
    }
    report = imported(repo.write(broken), status=1)
    assert {problem.replace(",", ":").partition(":")[0] for problem in report["problems"]} == set(broken)
    assert any(problem.startswith(".agent-os/tasks.yaml, line 3:") for problem in report["problems"])
    assert {item["kind"] for item in report["items"]} == {"flow", "lesson", "spec", "claim", "event", "limit"}


def segments(*choices):
    return st.lists(st.sampled_from(choices), min_size=1, max_size=3).map("/".join)


@given(
    segments("a", "b.x", "*", "**", "*.x", "a*", "a*x", "*b*"), st.lists(segments("a", "b.x", "ax", "b"), min_size=20)
)
def test_a_pattern_matches_what_theirs_did_and_what_is_under_that(glob, paths):
    def theirs(path):
        return any(
            fnmatch.fnmatchcase(form, one) for form in (path, f"/{path}") for one in (glob, glob.removesuffix("/**"))
        )

    ours = compile_globs(from_fnmatch(glob))
    for path in paths:
        parts = path.split("/")
        assert in_globs(path, ours) == any(theirs("/".join(parts[:n])) for n in range(1, len(parts) + 1)), path


def test_a_name_that_windows_keeps_for_a_device_is_not_given_to_a_flow(repo):
    repo.write({f"{PHASES}/aux_/plan.md": "# Plan\n"})
    assert "aux-2" in [item["name"] for item in imported(repo)["items"]]


def test_a_run_may_have_brackets_in_its_name(repo):
    repo.write({".agent-os/runs/[2]/run.yaml": "status: done\n", ".agent-os/runs/[2]/eval.md": "Status: shaky\n"})
    imported(repo)
    assert any(b"evaluation: shaky" in file.read_bytes() for file in (repo / ".nosayso/memory").rglob("*.md"))
