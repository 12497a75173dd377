import os
from unicodedata import normalize

import pytest

from nosayso.kernel.errors import Problem
from nosayso.memory.bundle import Bundle
from support.lessons import MEMORY, as_json, found, lesson, memory, refusal, remember
from support.repo import posix_only

FOREIGN = """\
---
type: Metric
title: Churn   # Finance's word.
x-owner: { team: growth }
generated: { by: agent/1.0, at: 2026-06-30T14:00:00Z }
verified: { by: human:kim, at: '2026-07-01T09:00:00+02:00' }
status: stable
sources:
  - { id: code, resource: /src/churn.py#L10-L20 }
  - { resource: https://example.com/a }
  - { resource: ../../etc/passwd }
  - { resource: a talk with finance }
---
Lost customers.[^code]
"""
TOKEN = "ghp_" + "Zk3v9Qw1Lp7Xc5Tb2Ny8Rm4Hd6Js0Ga3UeVf"


def test_a_readme_is_no_error_and_punctuation_makes_no_new_lesson(repo):
    memory(repo.write({f"{MEMORY}/README.md": "# Ours"}), "add", "Use uv, never pip. It breaks the lock.")
    assert "says that already" in memory(repo, "add", "use uv, never pip.  It breaks the lock").output
    assert "0 errors, 1 warning" in memory(repo, "lint").output


def test_another_tools_entry_survives_a_write_and_a_change(repo):
    text = "\ufeff" + FOREIGN.replace("\n", "\r\n")
    bundle = Bundle(remember(repo, "kb/metrics", churn=text) / "kb")
    entry = bundle.save(bundle.read("metrics/churn"))
    assert (repo / "kb/metrics/churn.md").read_bytes() == text.encode()
    assert (entry.trust, entry.about) == ("human-reviewed", {"src/churn.py": ""})
    bundle.update(entry, {"status": "draft"})
    assert (repo / "kb/metrics/churn.md").read_bytes() == text.replace("stable", "draft").encode()


def test_an_entry_is_the_same_however_it_was_typed(repo):
    texts = {"a": lesson("Café", "Résumé one", status="deprecated")}
    texts["b"] = (
        normalize("NFD", texts["a"]).replace(" one", "\xa0one  ").replace("status: deprecated", "Status: DEPRECATED.")
    )
    read = {(one.title, one.status, one.seal, one.urn) for one in Bundle(remember(repo, **texts) / MEMORY).entries()}
    assert len(read) == 1


def test_the_first_version_of_the_format_is_read(repo):
    old = lesson(
        "Old",
        "Text.\n\n# Citations\n\n[1] [Spec](https://example.com/s)\n- https://example.com/t",
        timestamp="1970-01-02",
    )
    entry = Bundle(remember(repo, old=old) / MEMORY).read("old")
    assert entry.written == 86_400
    assert entry.sources == [{"resource": "https://example.com/s"}, {"resource": "https://example.com/t"}]


def test_a_broken_entry_is_named_and_the_rest_load(repo):
    remember(
        repo,
        good=lesson("Quokka"),
        bad="---\ntype: a: b\n---\n",
        bare="Quokka",
        index="# Quokka",
        log="Quokka",
        README="Quokka",
    )
    remember(repo, untyped="---\ntitle: Quokka\n---\n", dated=lesson("Quokka", stale_after="01/02/2027"))
    result = memory(repo, "search", "quokka")
    assert found(repo, "quokka") == ["good"]
    places = [line.split(": ")[1].rpartition(os.sep)[2] for line in result.stderr.splitlines()]
    assert places == ["bad.md, line 2", "bare.md, line 1", "dated.md, line 4", "untyped.md, line 1"]


@posix_only
def test_no_id_or_link_leads_out_of_the_bundle(repo):
    remember(repo, "outside", private=lesson("Quokka")).write({f"{MEMORY}/index.md": ""})
    (repo / MEMORY / "file.md").symlink_to(repo / "outside/private.md")
    (repo / MEMORY / "folder").symlink_to(repo / "outside")
    os.mkfifo(repo / MEMORY / "pipe.md")
    bundle = Bundle(repo / MEMORY)
    assert bundle.ids() == found(repo, "quokka") == []
    for id in ("file", "folder/private", "../../outside/private", str(repo / "outside/private")):
        with pytest.raises(Problem, match="leads out"):
            bundle.read(id)
    with pytest.raises(Problem, match="leads out"):
        bundle.add({"title": "New"}, folder="folder")


def test_add_writes_one_file_once(repo):
    repo.write({"db/schema.sql": "create"})
    arguments = [
        "add",
        "Test on an empty database. Seed data hides faults.",
        "--about",
        "db/schema.sql",
        "--tag",
        "a,b",
    ]
    assert "Would add" in memory(repo, *arguments, "--dry-run").output
    assert not (repo / ".nosayso").exists()
    one, two = (as_json(repo, *arguments, "--expires", "90d") for _ in range(2))
    assert (one["new"], two["new"], two["id"]) == (True, False, one["id"])
    shown = as_json(repo, "show", "empty-database")
    assert (shown["title"], shown["body"]) == ("Test on an empty database", "Seed data hides faults.")
    assert (shown["trust"], shown["fields"]["tags"], shown["expired"]) == ("unverified", ["a", "b"], False)
    assert memory(repo, "lint").output == "1 entry, 0 errors, 0 warnings.\n"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([f"Log in with {TOKEN}"], "holds a secret"),
        (["Log in", "--source", f"https://example.com/?token={TOKEN}"], "holds a secret"),
        ([" "], "is empty"),
        (["A", "--about", "nowhere.py"], "no file or folder"),
        (["A", "--about", ".."], "no file or folder"),
        (["A", "--expires", "2001-01-01"], "cannot expire"),
        (["A", "--bundle", "nowhere"], "no folder"),
    ],
)
def test_add_refuses_and_writes_nothing(repo, arguments, complaint):
    said = refusal(repo, "add", *arguments)
    assert complaint in said
    assert TOKEN not in said
    assert not (repo / ".nosayso").exists()


def test_two_branches_that_add_entries_merge(repo, monkeypatch):
    repo.commit()
    for branch, now in (("left", "2026-01-01T00:00:00Z"), ("right", "2026-01-01T00:00:01Z")):
        monkeypatch.setattr("nosayso.memory.bundle.timestamp", lambda _, now=now: now)
        repo.git("checkout", "-qb", branch, "main")
        memory(repo, "add", f"The {branch} quokka bites.")
        memory(repo, "add", "-", stdin="Every quokka smiles.")
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "left")
    assert len(Bundle(repo / MEMORY).ids()) == 4
    assert len(found(repo, "quokka")) == 3


def test_a_deprecated_entry_stays_on_file(repo):
    remember(repo, old=lesson("Pin quokka 1"), new=lesson("Quokka 2 works"))
    memory(repo, "deprecate", "old", "--reason", "fixed", "--successor", "new")
    assert found(repo, "pin quokka") == ["new"]
    assert "old" in found(repo, "pin quokka", "--all")
    assert "reason fixed; successor new" in memory(repo, "show", "old").output


def test_lint_names_each_fault(repo):
    remember(
        repo,
        broken="---\n",
        copy=lesson("Same"),
        double=lesson("same"),
        expired=lesson("Expired", stale_after="2001-01-01"),
        leak=lesson("Leak", TOKEN),
        links=lesson(
            "Links",
            "[a](/copy.md) [b](gone.md) `[c](code.md)` [d](../../../out.md) [e](https://example.com)\n"
            "~~~\n[f](fenced.md)\n~~~",
        ),
        odd=lesson("Odd", status="retired"),
        stale=lesson("Stale", sources=[{"resource": "gone.py", "fingerprint": "sha256:0"}]),
        typed=lesson("Typed", verified={"by": "human:kim"}),
    )
    findings = as_json(repo, "lint")
    assert [(one["rule"].removeprefix("memory-"), one["action"]) for one in findings] == [
        ("broken", "stop"),
        ("duplicate", "warn"),
        ("expired", "warn"),
        ("secret", "stop"),
        ("link", "warn"),
        ("link", "warn"),
        ("status", "stop"),
        ("stale", "warn"),
        ("review", "warn"),
    ]
    assert memory(repo, "lint").exit_code == 1
    assert (
        TOKEN
        not in memory(repo, "lint").output + memory(repo, "show", "leak").output + memory(repo, "search", "leak").output
    )
