from pathlib import Path

import pytest

from nosayso.kernel import frontmatter
from nosayso.kernel.errors import Problem
from nosayso.memory import merging
from nosayso.memory.bundle import Bundle
from nosayso.memory.crossing import redacted
from nosayso.memory.entry import Entry
from support.repo import Repo
from support.team import declare, lesson, memory, run, team_of

OWN = ".nosayso/memory/"
REVIEWED = [{"by": "human:ann", "at": "2026-01-01T00:00:00Z"}]
LONG = "Run the Postgres migrations before starting the test server, or the login tests fail in 30 seconds"
TOKEN = "ghp_" + "u8Kd2Lq9Zx7Vb4Nm1Rt6Yw3Pc5Hs0JfGaE2i"


def merge(team, plan):
    """As a maintainer would. No file may go."""
    team.git("merge", "--ff-only", plan["proposal"]["branch"])
    assert team.git("diff", "--name-only", "--diff-filter=D", "HEAD^") == ""
    return {entry.id: entry for entry in Bundle(team / OWN).entries()}


def test_one_entry_is_shared_without_its_paths_or_its_review(repo, home):
    team = team_of(repo, {"README.md": "Ours"})
    body = f"See {repo.root}/src/tax.py and {home}/clients/zeta/notes.txt."
    cited = [{"resource": "src/tax.py"}, {"resource": "https://example.com/42"}]
    repo.write({f"{OWN}tax.md": lesson("Round tax last", body, verified=REVIEWED, sources=cited, owner="billing")})
    repo.write({f"{OWN}other.md": lesson("Not chosen")})
    memory(repo, "sync")
    assert memory(repo, "share", "tax", "--dry-run")["proposal"] is None
    plan = memory(repo, "share", "tax")
    assert team.git("branch") == "* main"
    Repo(Path(plan["repository"])).git("push", "-q", "origin", plan["proposal"]["branch"])
    (entry,) = merge(team, plan).values()
    original = Bundle(repo / OWN).read("tax")
    assert (entry.body, entry.trust) == ("See src/tax.py and [path]/notes.txt.", "unverified")
    assert [one["resource"] for one in entry.sources] == [original.urn, "https://example.com/42"]
    assert (entry.origin, entry.text("owner")) == (original.origin, "billing")
    memory(repo, "sync")
    assert "has this already" in run(repo, "memory", "share", f"{OWN}tax.md").output


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"note": TOKEN}, r"x\.md, line 4: this holds a secret"), ({"status": "deprecated"}, "no longer in force")],
)
def test_what_must_not_cross_is_refused(repo, fields, cause):
    team_of(repo, {"a.md": lesson("First")})
    memory(repo.write({f"{OWN}x.md": lesson("Mine", **fields)}), "sync")
    with pytest.raises(Problem, match=cause):
        memory(repo, "share", "x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`/srv/code/shop/src/a.py:3` in /srv/code/shop.", "`src/a.py:3` in .."),
        ("/srv/code/shop-zeta/a.py", "[path]/a.py"),
        ("(/home/ann.lee), /Users/ann/zeta.", "([path]), [path]."),
        ("C:\\Users\\Ann Lee\\zeta\\a.txt and d:/zeta", "[path]/a.txt and [path]"),
        ("file:///home/ann/a.md ~/zeta/a.md \\\\files\\zeta", "[path]/a.md [path]/a.md [path]"),
        ("PATH=/usr/bin:/home/ann/bin", "PATH=/usr/bin:[path]"),
        ("/etc/hosts ~/.npmrc GET /api/users https://example.com/home/a C:\\Windows\\x src/tmp/a a/b", None),
    ],
)
def test_private_paths_are_cut_and_others_stay(text, expected):
    assert redacted({"key": [text]}, ["/srv/code/shop"]) == {"key": [expected or text]}


def test_a_harvest_is_curated_into_one_branch(tmp_path):
    both = "Pin the base image by digest"
    shop = Repo.create(tmp_path / "shop").commit(
        {
            f"{OWN}a.md": lesson(both, "Tags move.", tags=["docker"], verified=REVIEWED),
            f"{OWN}b.md": lesson("Only here", verified=REVIEWED),
            f"{OWN}c.md": lesson("A draft", status="draft"),
            f"{OWN}d.md": lesson("Kept back", tags=["Private"]),
            f"{OWN}e.md": lesson("Leaks", TOKEN),
            f"{OWN}f.md": lesson("Refused before"),
            f"{OWN}g.md": "---\n[\n---\n",
        }
    )
    blog = Repo.create(tmp_path / "blog").commit({f"{OWN}a.md": lesson(f"{both}!", "The tags move", tags=["ci"])})
    team = Repo.create(tmp_path / "team")
    gone = {"url": str(tmp_path / "gone")}
    declare(team, kind="projects", shop={"url": shop.root}, blog={"url": blog.root}, gone=gone)
    team.commit({f"{OWN}old.md": lesson("Refused before", status="deprecated")})
    harvest = memory(team, "harvest")
    assert (len(harvest["steps"]), len(harvest["skipped"])) == (3, 3)
    plan = memory(team, "curate")
    assert team.git("status", "--porcelain") == ""
    entries = {entry.title: entry for entry in merge(team, plan).values()}
    trust = {both: "machine-confirmed", "Only here": "unverified", "Refused before": "unverified"}
    assert ({title: entry.trust for title, entry in entries.items()}, entries[both].tags) == (trust, ["docker", "ci"])
    assert memory(team, "harvest")["steps"] == memory(team, "curate")["steps"] == []


def test_duplicates_merge_and_a_review_covers_only_what_was_reviewed(repo):
    files = {
        "a": lesson("Retry on 503", "Twice."),
        "b": (untouched := lesson("retry on 503.", "Twice", verified=REVIEWED)),
        "c": lesson("Vacuum after large bulk deletes", "It frees space.", verified=REVIEWED),
        "d": lesson("Vacuum after large bulk deletes", "It frees space.\n\n```\nVACUUM;\n\nANALYZE;\n```"),
    }
    repo.commit({f"{OWN}{id}.md": text for id, text in files.items()})
    entries = merge(repo, memory(repo, "curate"))
    assert [entries[id].document.get("deprecated")["successor"] for id in "ad"] == ["b", "c"]
    assert entries["b"].document.text == untouched
    assert (entries["c"].body, entries["c"].trust) == (entries["d"].body, "unverified")
    assert memory(repo, "curate")["steps"] == []


def test_near_twins_merge_and_only_new_words_are_kept(repo):
    reworded = (
        "Always run Postgres migrations before you launch the test server, otherwise login tests fail in 30 seconds"
    )
    titles = {"a": LONG, "b": reworded, "c": (fuller := LONG.replace("login", "login and checkout"))}
    repo.commit({f"{OWN}{id}.md": lesson(title) for id, title in titles.items()})
    assert run(repo, "memory", "lint").output.count("much the same as a.") == 2
    entries = merge(repo, memory(repo, "curate"))
    assert ([entries[id].deprecation["successor"] for id in "bc"], entries["a"].body) == (["a", "a"], fuller)


@pytest.mark.parametrize(
    "pair",
    [
        ("Use pnpm here", "Do not use pnpm here"),
        ("Use uv, not pip", "Use pip, not uv"),
        ("Retry 3 times", "Retry 5 times"),
        ("Keep n < 3", "Keep n > 3"),
        ("Users", "Users"),
        ("Build the nightly image with the C compiler", "Build the nightly image with the R compiler"),
        *(
            (LONG, LONG.replace(*change))
            for change in (("Run", "Never run"), ("before", "after"), ("Postgres", "MySQL"), ("30", "60"))
        ),
        ("Install the workspace packages with uv, not pip", "Install the workspace packages with pip, not uv"),
    ],
)
def test_look_alikes_stay_apart(pair):
    texts = [lesson(title, f"Table {at}" if title == "Users" else "") for at, title in enumerate(pair)]
    assert len(list(merging.groups(Entry("x", frontmatter.parse(text, "")) for text in texts))) == 2


def test_prune_deprecates_what_has_expired_and_deletes_nothing(repo):
    repo.commit({f"{OWN}{year}.md": lesson("A bug upstream", stale_after=f"{year}-01-01") for year in (2020, 2999)})
    entries = merge(repo, memory(repo, "prune"))
    assert {id: entry.status for id, entry in entries.items()} == {"2020": "deprecated", "2999": "stable"}
    assert run(repo, "memory", "prune").output == "Nothing to prune.\n"


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_a_merge_keeps_a_fenced_block_whole(fence):
    block = f"{fence}sh\nmake clean\n\nmake all\n\nmake check\n{fence}"
    texts = (f"---\ntype: Lesson\n---\n{body}\n" for body in ("make all", f"make all\n\n{block}"))
    keeper, other = (Entry("x", frontmatter.parse(text, "")) for text in texts)
    assert block in merging.merged(keeper, [other]).body
