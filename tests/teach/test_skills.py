import json
import os
import subprocess

import pytest

from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.teach.branch import generated_with
from nosayso.teach.skills import stores
from support.auditing import nosayso
from support.installs import contents
from support.repo import Repo

OURS, FOLDERS = ".nosayso/skills", (".agents/skills", ".claude/skills")
posix = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")


def text(name="notes", body="Write them.\n", more=""):
    return f"---\nname: {name}\ndescription: Writes release notes.\n{more}---\n{body}"


def skill(repo, *words):
    return nosayso(repo, "skill", *map(str, words))


def listed(repo, *options):
    return {one["name"]: one["from"] for one in json.loads(skill(repo, "list", "--json", *options).stdout)["skills"]}


def names(folder):
    return sorted(path.parent.name for path in folder.glob("*/SKILL.md"))


def files(repo):
    return {path: data for path, data in contents(repo.path).items() if ".git" not in str(path)}


@pytest.fixture
def theirs(tmp_path):
    return Repo.create(tmp_path / "theirs").write({"notes/SKILL.md": text(), "notes/references/a.md": "A\n"})


@pytest.mark.parametrize(
    ("agents", "expected"),
    [
        (["claude", "copilot", "opencode", "cursor"], [".claude/skills"]),
        (["copilot", "codex", "gemini"], [".agents/skills"]),
        (["opencode", "claude", "codex"], list(FOLDERS)),
    ],
)
def test_the_fewest_copies_serve_the_agents(repo, agents, expected):
    repo.write({f"{OURS}/notes/SKILL.md": text(), ".nosayso/config.toml": f"[sync]\nagents = {agents}\n"})
    assert nosayso(repo, "sync").exit_code == 0
    assert [folder for folder in FOLDERS if names(repo / folder)] == expected


def test_a_new_skill_passes_the_lint_and_sync_keeps_its_copies_right(repo):
    skill(repo, "new", "notes", "--description", "Notes: a | b <img>.", "--domain", "coding", "--bucket", "learned")
    assert skill(repo, "lint", "--strict").exit_code == 0
    routing = (repo / OURS / "ROUTING.md").read_text()
    assert "| [notes](notes/SKILL.md) | learned | `coding` | `Notes: a \\| b <img>.` |" in routing
    with pytest.raises(Problem, match="exists"):
        skill(repo, "new", "notes", "--description", "Again.")

    (repo / OURS / "notes/domains/coding.md").unlink()
    repo.write({f"{OURS}/notes/SKILL.md": text()})
    assert nosayso(repo, "sync", "--check").exit_code == 1
    nosayso(repo, "sync")
    for folder in FOLDERS:
        assert [path.read_text() for path in (repo / folder / "notes").iterdir()] == [text()]


def test_installing_brings_what_is_needed_and_removing_leaves_nothing(repo):
    skill(repo, "add", "lifecycle", "--dry-run")
    assert files(repo) == {}
    skill(repo, "add", "Lifecycle")
    assert listed(repo) == {"elicit": "the bundle", "lifecycle": "the bundle"}
    assert (nosayso(repo, "sync", "--check").exit_code, skill(repo, "lint").exit_code) == (0, 0)
    with pytest.raises(Problem, match="needed by lifecycle"):
        skill(repo, "remove", "elicit")
    skill(repo, "remove", "--all")
    assert [path.name for path in repo.path.iterdir()] == [".git"]


def test_engine_only_holds_the_rest_back_and_keeps_its_sources(repo):
    repo.write({f"{OURS}/habits/SKILL.md": text("habits", more="metadata:\n  bucket: learned\n")})
    nosayso(repo, "sync")
    skill(repo, "add", "--engine-only")
    given = names(repo / FOLDERS[0])
    assert {"reflect", "draft-pr", "brevity", "split-scope"} <= set(given)
    assert names(repo / OURS) == sorted([*given, "habits"])
    assert nosayso(repo, "sync", "--check").exit_code == 0
    assert "no agent gets it" in skill(repo, "add", "research").stdout
    skill(repo, "add", "--no-engine-only")
    assert names(repo / FOLDERS[0]) == names(repo / OURS)


def test_a_repository_is_pinned_to_a_commit_until_it_is_installed_again(repo, theirs):
    theirs.commit({"broken/SKILL.md": "---\n[", ".claude/skills/notes/SKILL.md": text(body="A stale copy.")})
    first, url = theirs.git("rev-parse", "HEAD"), theirs.path.as_uri()
    (theirs / "notes/references/a.md").unlink()
    theirs.commit({"notes/SKILL.md": text(body="Newer.\n")})
    with pytest.raises(Problem, match="has broken, notes"):
        skill(repo, "add", url)
    with pytest.raises(Problem, match="no commit, tag or branch `v9`"):
        skill(repo, "add", url, "notes", "--ref", "v9")

    skill(repo, "add", url, "notes", "--ref", first[:8])
    assert f'commit = "{first}"' in (repo / OURS / "installed.toml").read_text()
    assert (repo / FOLDERS[0] / "notes/SKILL.md").read_text() == text()
    skill(repo, "add", url, "notes")
    assert [path.read_text() for path in (repo / FOLDERS[0] / "notes").iterdir()] == [text(body="Newer.\n")]


@pytest.mark.parametrize("path", ["SKILL.md", "references/mine.md"])
def test_an_edited_skill_is_neither_replaced_nor_removed(repo, theirs, path):
    skill(repo, "add", theirs / "notes")
    repo.write({f"{OURS}/notes/{path}": text(body="Mine.\n")})
    nosayso(repo, "sync")
    before = files(repo)
    assert skill(repo, "add", theirs / "notes").exit_code == 1
    with pytest.raises(Problem, match="own work"):
        skill(repo, "remove", "notes")
    skill(repo, "remove", "--all")
    assert (files(repo), listed(repo)["notes"].endswith("edited")) == (before, True)


def test_what_a_person_put_in_an_agents_folder_stays(repo, theirs):
    before = files(repo.write({".claude/skills/notes/SKILL.md": text(body="Mine.\n", more="tags: [a]\n")}))
    with pytest.raises(Problem, match="did not write this"):
        skill(repo, "add", theirs / "notes")
    assert files(repo) == before

    skill(repo, "add", ".claude/skills/notes")
    skill(repo, "remove", "--all")
    assert (listed(repo), names(repo / FOLDERS[0])) == ({"notes": "yours"}, ["notes"])


def test_a_skill_within_another_is_installed_once(repo, theirs):
    theirs.write({"notes/inner/SKILL.md": text("inner"), "other/SKILL.md": text("other")})
    skill(repo, "add", theirs.path, "--all")
    assert (names(repo / OURS), names(repo / OURS / "notes")) == (["notes", "other"], ["inner"])


def test_an_edited_copy_is_not_removed(repo, theirs):
    skill(repo, "add", theirs / "notes")
    before = files(repo.write({".claude/skills/notes/SKILL.md": text(body="Mine.\n")}))
    with pytest.raises(Problem, match="was edited"):
        skill(repo, "remove", "notes")
    assert files(repo) == before


def test_an_edit_is_carried_from_a_copy_to_its_source_unless_the_copies_differ(repo):
    nosayso(repo.write({f"{OURS}/notes/skill.md": text(), f"{OURS}/notes/a.txt": "A\n"}), "sync")
    mine = text(body="Mine.\n")
    repo.write({f"{FOLDERS[0]}/notes/SKILL.md": mine, f"{FOLDERS[0]}/notes/a.txt": "B\n"})
    before = files(repo.write({f"{FOLDERS[1]}/notes/a.txt": "C\n"}))
    assert "sync --adopt" in nosayso(repo, "sync").stdout
    assert (nosayso(repo, "sync", "--adopt").exit_code, files(repo)) == (1, before)

    assert nosayso(repo.write({f"{FOLDERS[1]}/notes/a.txt": "B\n"}), "sync", "--adopt").exit_code == 0
    for folder in (OURS, *FOLDERS):
        assert sorted(path.read_text() for path in (repo / folder / "notes").iterdir()) == [mine, "B\n"]


def test_a_folder_is_one_source_however_it_is_named_and_each_outcome_is_told(repo):
    repo.write({"vendor/notes/SKILL.md": text(), "vendor/other/SKILL.md": text("other")})
    skill(repo, "add", "./vendor", "--all")
    repo.write({"vendor/notes/SKILL.md": text(body="Newer.\n"), "vendor/third/SKILL.md": text("third")})
    told = skill(repo, "add", repo / "vendor", "--all").stdout.splitlines()
    assert [line.partition(" from")[0] for line in told[:3]] == [
        "Installed third",
        "Up to date: other",
        "Updated notes",
    ]
    assert listed(repo)["notes"] == "vendor"
    with pytest.raises(Problem, match="came from vendor"):
        skill(repo, "add", "notes")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + text().replace("\n", "\r\n"),
        "\n" + text().replace("name", "Name").replace("description", "DESCRIPTION"),
        text().replace("Writes", "Use when: it writes"),
        text("Other Name", more="allowed-tools: [Read, Grep]\n"),
    ],
)
def test_what_is_read_leniently_is_written_strictly(repo, saved):
    repo.write({f"{OURS}/notes/skill.md": saved})
    nosayso(repo, "sync")
    assert (skill(repo, "lint").exit_code, skill(repo, "lint", ".claude/skills/notes").exit_code) == (1, 0)
    assert (repo / ".claude/skills/notes/SKILL.md").read_text().endswith("Write them.\n")


def test_a_saved_draft_goes_alone_to_the_agents_that_a_person_has(repo, home):
    (home / ".claude").mkdir()
    repo.write({"SKILL.md": text("working-style"), "app.py": ""})
    skill(repo, "add", "--user", "SKILL.md")
    assert [path.name for path in (home / ".claude/skills/working-style").iterdir()] == ["SKILL.md"]
    assert (list(listed(repo, "--user")), listed(repo), (home / ".agents").exists()) == (["working-style"], {}, False)
    assert "in all projects: working-style" in skill(repo, "list").stdout


def test_a_lesson_on_a_branch_reaches_the_copies(repo):
    repo.write({f"{OURS}/notes/SKILL.md": text()})
    nosayso(repo, "sync")
    repo.commit()
    learned = text(body="Learned.\n").encode()
    made = generated_with(project.find(repo.root), {f"{OURS}/notes/SKILL.md": learned})
    assert [made[f"{folder}/notes/SKILL.md"] for folder in FOLDERS] == [learned, learned]


def with_entry(repo, mode, name):
    """Commits a skill with an entry that `git add` would refuse, and returns its address."""

    def stored(kind, data):
        command = ["git", "hash-object", "-w", "--literally", "--stdin", "-t", kind]
        return subprocess.run(command, cwd=repo.path, input=data, capture_output=True, check=True).stdout.decode()

    def entry(mode, name, key):
        return f"{mode} {name}\0".encode() + bytes.fromhex(key)

    blob = stored("blob", text().encode())
    inner = stored("tree", entry("100644", "x", blob)) if mode == "40000" else blob
    tree = stored("tree", entry("100644", "SKILL.md", blob) + entry(mode, name, inner))
    repo.git("update-ref", "HEAD", repo.git("commit-tree", "-m", "Skill", tree.strip()))
    return repo.path.as_uri()


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *[("120000", "link"), ("160000", "module"), ("40000", ".."), ("40000", "GIT~1"), ("40000", "skill.md")],
        *[("100644", name) for name in ("..\\up", "c:x", "NUL.txt", "skill.MD", "a\x1b[2J", "x" * 250)],
    ],
)
def test_a_skill_cannot_write_outside_its_folder(repo, theirs, mode, name):
    with pytest.raises(Problem, match=r"only plain files|not a safe name"):
        skill(repo, "add", with_entry(theirs, mode, name))
    assert files(repo) == {}


def test_a_name_is_no_path_and_a_size_has_a_limit(repo, theirs, monkeypatch):
    theirs.write({"notes/SKILL.md": text("../../Up")})
    skill(repo, "add", theirs / "notes")
    assert names(repo / OURS) == ["up"]
    monkeypatch.setattr(stores, "MOST_BYTES", 70)
    with pytest.raises(Problem, match="too large"):
        skill(repo, "add", theirs.write({"notes/big": "x" * 70}) / "notes")


@pytest.mark.parametrize("url", ["ext::git-remote", "https://me:secret@localhost/x", "./absent"])
def test_only_a_plain_address_is_given_to_git(repo, url):
    with pytest.raises(Problem, match=r"must be an https|holds a password|no folder"):
        skill(repo, "add", url)


@posix
def test_programs_are_told_of_and_hidden_files_are_left_out(repo, theirs):
    theirs.write({"notes/run": "", "notes/.claude-plugin/plugin.json": "{}", "notes/.gitattributes": "* filter=x"})
    (theirs / "notes/run").chmod(0o755)
    theirs.commit()
    assert "notes has programs" in skill(repo, "add", theirs.path.as_uri()).stdout
    assert sorted(os.listdir(repo / FOLDERS[0] / "notes")) == ["SKILL.md", "references", "run"]
    assert os.access(repo / FOLDERS[0] / "notes/run", os.X_OK)


@posix
def test_a_link_in_a_source_is_not_followed(repo, theirs):
    repo.write({f"{OURS}/notes/SKILL.md": text()})
    (repo / OURS / "notes/key").symlink_to(theirs / "notes/references/a.md")
    with pytest.raises(Problem, match="only plain files"):
        nosayso(repo, "sync")


@posix
def test_an_agents_folder_may_be_a_link_to_the_sources(repo):
    repo.write({f"{OURS}/notes/SKILL.md": "\ufeff" + text(), ".claude/x": ""})
    (repo / ".claude/skills").symlink_to(f"../{OURS}")
    assert (nosayso(repo, "sync").exit_code, names(repo / FOLDERS[0])) == (0, ["notes"])


@posix
def test_the_teams_skills_come_through_a_link_to_the_sources_until_one_is_edited(repo):
    teams = {f".nosayso/shared/skills/{name}/SKILL.md": text(name) for name in ("notes", "tags")}
    repo.write(teams | {f"{OURS}/own/SKILL.md": text("own"), ".claude/x": ""})
    (repo / ".claude/skills").symlink_to(f"../{OURS}")
    assert (nosayso(repo, "sync").exit_code, names(repo / ".claude/skills")) == (0, ["notes", "own", "tags"])
    assert listed(repo) == {"notes": "the team's", "own": "yours", "tags": "the team's"}
    assert nosayso(repo, "sync", "--check").exit_code == 0

    repo.write({".nosayso/shared/skills/notes/SKILL.md": text(body="Newer.\n")})
    repo.write({f"{OURS}/tags/SKILL.md": text("tags", "Mine.\n")})
    assert nosayso(repo, "sync").exit_code == 0
    assert "Newer." in (repo / OURS / "notes/SKILL.md").read_text()
    assert "Mine." in (repo / ".agents/skills/tags/SKILL.md").read_text()
    for path in teams:
        (repo / path).unlink()
    assert (nosayso(repo, "sync").exit_code, names(repo / OURS)) == (0, ["own", "tags"])


def test_an_edited_routing_table_is_not_sent_to_a_source(repo):
    nosayso(repo.write({f"{OURS}/notes/SKILL.md": text()}), "sync")
    told = nosayso(repo.write({f"{OURS}/ROUTING.md": "Mine.\n"}), "sync").stdout
    assert "Keep yours elsewhere, then delete the file." in told
    assert "--adopt" not in told
    (repo / OURS / "ROUTING.md").unlink()
    assert nosayso(repo, "sync").exit_code == 0
