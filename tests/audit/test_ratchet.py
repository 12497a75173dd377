import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.audit import totals
from nosayso.audit.base import usual_base
from nosayso.audit.ratchet import Identity, pair
from nosayso.audit.request import Request
from nosayso.audit.run import audit as run_audit
from nosayso.kernel import policy, project
from nosayso.kernel.git import Git
from support.auditing import audit, found
from support.planting import KEY
from support.repo import Repo

SAVE = "def save(rows):\n    try:\n        rows.write()\n    except Exception:\n        pass\n"
RUN = "def run(text):\n    return eval(text, {'a': 1})\n"
OLD = f"import os\n\n\n{SAVE}\n\n{RUN}"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": f"# Moved.\n\n{OLD}".replace("\n", "\r\n")},
        {"a.py": OLD.replace("eval(text, {'a': 1})", 'eval(\n        text,\n        {"a": 1},\n    )')},
        {"a.py": OLD.replace("def save", "def store")},
        {"a.py": None, "lib/b.py": OLD.replace("import os", "import os  # Kept.")},
        {"a.py": f"import os\n\n\n{RUN}", "b.py": SAVE},
    ],
    ids=["moved", "reformatted", "function renamed", "file renamed and edited", "function moved"],
)
def test_an_old_fault_is_known_again(repo, files):
    repo.commit({"a.py": OLD})
    for name, text in files.items():
        repo.write({name: text}) if text else (repo / name).unlink()
    assert found(repo) == []
    assert len(found(repo, "--all")) == 3


def test_a_copy_is_new_and_is_told_at_its_own_line(repo):
    repo.commit({"a.ts": "a()\ndebugger\nb()\n"})
    assert found(repo.write({"a.ts": "debugger\nc()\na()\ndebugger\nb()\n"})) == ["a.ts:1 debugger-left"]
    assert found(repo.write({"a.ts": "a()\ndebugger\nb()\n", "0.ts": "a()\ndebugger\nb()\n"})) == [
        "0.ts:2 debugger-left"
    ]


def test_another_fault_in_the_place_of_one_is_new(repo):
    repo.commit({"a.py": f"import os\nT = '{KEY}'\n"}).write({"a.py": f"import re\nT = '{KEY.replace('8f', '7e')}'\n"})
    assert found(repo) == ["a.py:1 ruff/F401", "a.py:2 secret-added"]


def test_a_function_that_was_too_complex_may_grow_with_a_warning(repo):
    def branching(count):
        return {"a.ts": "export default function main(x) {\n" + "if (x) x()\n" * count + "}\n"}

    repo.commit(branching(20))
    assert found(repo.write(branching(19))) == []
    result = audit(repo.write(branching(21)))
    assert (result["status"], [one["standing"] for one in result["findings"]]) == (0, ["worse"])


IDENTITIES = st.lists(st.builds(Identity, *[st.sampled_from(["", "a", "b"])] * 5), max_size=8)


@given(IDENTITIES, IDENTITIES)
def test_each_earlier_fault_excuses_one_of_its_kind(these, those):
    pairs = pair(these, those)
    assert len(set(pairs.values())) == len(pairs)
    assert all(these[this].kind == those[that].kind for this, that in pairs.items())
    assert len(pairs) >= (Counter(these) & Counter(those)).total()


def test_the_usual_base(repo, tmp_path, monkeypatch):
    def base(where, unattended=False):
        return usual_base(Git(project.find(where.root)), unattended)

    assert (base(repo), found(repo.write({"a.ts": "debugger"}))) == ("HEAD", ["a.ts:1 debugger-left"])
    assert (base(repo.commit()), base(repo, unattended=True)) == ("HEAD", "HEAD")
    assert base(repo.commit(), unattended=True) == "HEAD~1"
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone").commit({"b.ts": "debugger"})
    assert (base(clone), found(clone)) == ("origin/main", ["b.ts:1 debugger-left"])
    clone.git("switch", "-qc", "feature")
    assert (base(clone.commit({"c.ts": "debugger"})), found(clone)) == ("main", ["c.ts:1 debugger-left"])
    assert found(clone, "--base", "HEAD") == []
    clone.git("switch", "-qc", "release-2")
    assert base(clone) == "HEAD"
    before = clone.git("rev-parse", "HEAD~2")
    (tmp_path / "event").write_text(json.dumps({"before": before}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event"))
    assert base(clone, unattended=True) == before[:12]
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert base(clone, unattended=True) == "origin/main"


def test_a_commit_is_audited_whatever_the_working_tree_holds(repo):
    repo.commit({"a.py": "import os\n"}).commit({"a.py": "import os\nimport re\n"}).write({"a.py": "import sys\n"})
    here = project.find(repo.root)
    report = run_audit(here, policy.load(here), Request("HEAD~1", revision="HEAD"))
    assert [finding.message for finding in report.findings()] == ["a.py:2  `re` imported but unused"]
    assert (repo / "a.py").read_text() == "import sys\n"


def test_a_project_inside_a_repository(repo):
    repo.commit({"web/.nosayso/config.toml": "", "web/a.py": "import os\n", "b.py": ""})
    repo.write({"web/a.py": "import os\nimport re\n", "b.py": "import re\n"})
    assert found(repo, folder="web") == ["a.py:2 ruff/F401"]


def test_the_totals_of_each_commit_are_kept(repo):
    for files in ({"a.ts": "debugger\n"}, {"b.ts": "debugger\n"}):
        repo.commit(files)
        audit(repo), audit(repo), audit(repo, "--only", "typing")
    assert [one["dimensions"]["integrity"]["old"] for one in totals.history(project.find(repo.root))] == [1, 2]


def test_like_faults_of_one_line_stay_old_on_lines_of_their_own(repo):
    repo.commit({"a.ts": "export function f(a: any, b: any) {\n  return a + b\n}\n"})
    assert found(repo.write({"a.ts": "export function f(\n  a: any,\n  b: any,\n) {\n  return a + b\n}\n"})) == []
