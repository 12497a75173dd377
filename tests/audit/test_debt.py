import json
import re

import pytest

from nosayso.audit.debt import FILE
from nosayso.kernel.errors import Problem
from support.agent import Agent, configure
from support.auditing import audit, found, nosayso
from support.repo import posix_only

FAULTY = "export default function main() {\n  a()\n  debugger\n}\n"


@pytest.fixture
def indebted(repo, monkeypatch):
    monkeypatch.setattr("nosayso.cli.person.require_person", lambda doing: None)
    repo.commit().write({"a.ts": FAULTY, "notes.bak": "Old notes\n"})
    result = nosayso(repo, "audit", "--accept", 'Goes with "the importer"', "--owner", "Ada", "--until", "2999-01-31")
    assert result.stdout == f"Accepted 2 findings until 2999-01-31, in {FILE}.\n"
    return repo


def edit(repo, old, new):
    return repo.write({FILE: (repo / FILE).read_text().replace(old, new, 1)})


def test_only_a_person_accepts(repo):
    repo.write({"a.ts": FAULTY})
    assert nosayso(repo, "audit", "--accept", "r", "--owner", "o", "--dry-run").stdout.startswith(
        "Would accept 1 finding"
    )
    with pytest.raises(Problem, match="needs a terminal"):
        nosayso(repo, "audit", "--accept", "r", "--owner", "o")
    assert not (repo / FILE).exists()


def test_growth_is_noticed_and_shrinking_is_not(indebted):
    assert (found(indebted), audit(indebted)["status"]) == ([f"{FILE}:4 debt-grew", f"{FILE}:13 debt-grew"], 0)
    assert found(indebted.commit()) == []
    assert found(edit(indebted, "2999", "2998")) == []
    assert found(edit(indebted, "2998", "3000")) == [f"{FILE}:4 debt-grew"]


def test_an_entry_follows_its_fault_and_covers_no_copy(indebted):
    indebted.commit().git("mv", "a.ts", "b.ts")
    indebted.git("mv", "notes.bak", "other.bak")
    assert found(indebted.commit({"b.ts": f"\n\n{FAULTY}"}), "--no-base") == []
    assert found(indebted.write({"b.ts": FAULTY.replace("{", "{\n  debugger\n  b()")})) == ["b.ts:2 debugger-left"]


def test_an_expired_entry_fails_even_where_nothing_changed(indebted):
    edit(indebted, "2999", "2001").commit()
    assert (found(indebted), audit(indebted)["status"]) == ([f"{FILE}:4 debt-expired"], 1)


def test_repair_drops_a_stale_entry_and_leaves_the_rest_as_written(indebted):
    text = (indebted / FILE).read_text().replace("\n[[debt]]", "\n# Why.\n[[debt]]")
    indebted.commit({FILE: text.replace("\n", "\r\n")}).write({"a.ts": "def (("})
    assert found(indebted) == []
    assert found(indebted.write({"a.ts": ""})) == [f"{FILE}:5 debt-stale"]
    assert (
        nosayso(indebted, "repair", "--audit").stdout
        == "Dropped the debt of `debugger-left` in a.ts, which is mended\n"
    )
    heading, _, kept = text.split("# Why.\n")
    assert (indebted / FILE).read_bytes().decode() == f"{heading}# Why.\n{kept}".replace("\n", "\r\n")


def test_the_list_as_people_save_it(indebted):
    text = (indebted / FILE).read_text().replace("2999-01-31", '"2999-01-31"').replace("owner", "Owner")
    assert found(indebted.commit({FILE: "\ufeff" + text.replace("\n", "\r\n")}), "--no-base") == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('owner = "Ada"\n', "", "line 4: this entry needs `owner`"),
        ("2999-01-31", '"soon"', "line 4: `expires` must be a date"),
        ("reason", "reasn", "Did you mean `reason`?"),
        ("[[debt]]", "[[debt", "line 4"),
    ],
)
def test_a_broken_list_says_where(indebted, old, new, said):
    with pytest.raises(Problem, match=re.escape(said)):
        audit(edit(indebted, old, new))


@pytest.mark.parametrize(("old", "new", "is_stopped"), [("2999", "3000", True), (r"(?s)\[\[debt.*?\n\n", "", False)])
def test_the_gate_lets_an_agent_shed_debt_but_not_prolong_it(indebted, old, new, is_stopped):
    agent = Agent(configure(indebted, "").commit(), "Tidy up.")
    agent.begin("Bash", command="python tidy.py")
    indebted.write({FILE: re.sub(old, new, (indebted / FILE).read_text())})
    agent.end()
    assert (f"{FILE} was changed" in str(vars(agent.stop("Done.")))) == is_stopped


@posix_only
def test_repair_fixes_what_is_new_and_safe_and_queues_the_rest(repo):
    edited = b"import os\r\nimport re\r\n\r\nprint(re)  # Mine.\r\nbreakpoint()"
    repo.commit({"old.py": "import os\n", "pyproject.toml": "[tool.ruff]\nfix = true\n"}).write({"a.py": edited})
    (repo / "a.py").chmod(0o755)
    dry = nosayso(repo, "repair", "--audit", "--dry-run")
    assert "-import os\n" in dry.stdout
    assert "Would fix a.py\nWould queue 1 finding" in dry.stdout
    assert (repo / "a.py").read_bytes() == edited
    done = nosayso(repo, "repair", "--audit")
    assert ((repo / "a.py").read_bytes(), (repo / "a.py").stat().st_mode & 0o777) == (edited[11:], 0o755)
    assert ((repo / "old.py").read_text(), done.exit_code) == ("import os\n", 1)
    nosayso(repo, "repair", "--audit")
    assert nosayso(repo, "inbox").stdout.count("`breakpoint()` was left in") == 1
    repo.git("apply", "-R", done.stdout.split()[-1])
    assert (repo / "a.py").read_bytes() == edited
    fixed = json.loads(nosayso(repo, "repair", "--audit", "--all", "--json").stdout)["fixed"]
    assert [one["path"] for one in fixed] == ["a.py", "old.py"]


@posix_only
def test_the_list_is_not_written_through_a_link_out_of_the_project(indebted, tmp_path_factory):
    outside = (indebted / FILE).rename(tmp_path_factory.mktemp("other") / "debt.toml")
    (indebted / FILE).symlink_to(outside)
    with pytest.raises(Problem, match="leads out of the project"):
        nosayso(indebted.write({"b.ts": "debugger\n"}), "audit", "--accept", "r", "--owner", "o")
    assert "b.ts" not in outside.read_text()
