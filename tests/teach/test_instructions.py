import json

import pytest

from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.teach.branch import generated_with
from support.auditing import found, nosayso
from support.installs import run

SOURCES = ".nosayso/instructions"
STYLE, API = f"{SOURCES}/style.md", f"{SOURCES}/api.md"
FILES = {
    "src/api/app.py": "",
    STYLE: "# Style\n\n- Name things plainly.\n",
    API: '---\npaths: ["src/api/**/*.{py,pyi}"]\n---\nValidate every request body.\n',
}
ROOTS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def sync(repo, *options, **more):
    result = nosayso(repo, "sync", "--json", *options, **more)
    return json.loads(result.stdout) | {"status": result.exit_code}


def faults(repo, *options):
    return [f"{one['path']}:{one['line']} {one['rule']}" for one in sync(repo, *options)["findings"]]


def tree(repo):
    paths = {path.relative_to(repo.path).as_posix(): path for path in repo.path.rglob("*")}
    return {name: path.is_file() and path.read_bytes() for name, path in paths.items() if name.split("/")[0] != ".git"}


def holders(repo, words):
    """The files that agents read, once for each time that they hold the words."""
    texts = {name: data.decode() for name, data in tree(repo).items() if data and not name.startswith(".nosayso")}
    return sorted(name for name, text in texts.items() for _ in range(text.count(words)))


def replace(repo, path, old, new):
    assert old.encode() in (repo / path).read_bytes()
    repo.write({path: (repo / path).read_bytes().replace(old.encode(), new.encode())})


def test_each_agent_gets_its_own_format(repo):
    assert sync(repo.write(FILES), folder="src")["status"] == 0
    assert holders(repo, "Name things plainly.") == list(ROOTS)
    assert len({(repo / name).read_text() for name in ROOTS}) == 1
    openings = {
        ".claude/rules/api.md": '---\npaths:\n  - "src/api/**/*.py"\n  - "src/api/**/*.pyi"\n---\n',
        ".cursor/rules/api.mdc": "---\nglobs: src/api/**/*.py,src/api/**/*.pyi\nalwaysApply: false\n---\n",
        ".github/instructions/api.instructions.md": '---\napplyTo: "src/api/**/*.py,src/api/**/*.pyi"\n---\n',
    }
    assert holders(repo, "Validate every") == [*openings, "src/api/AGENTS.md", "src/api/GEMINI.md"]
    assert all((repo / path).read_text().startswith(opening) for path, opening in openings.items())
    assert "Only for files that match `src/api/**/*.py`, " in (repo / "src/api/AGENTS.md").read_text()
    assert [(row["tokens"], row["lines"]) for row in sync(repo)["sources"]] == [(7, 1), (8, 3)]


@pytest.mark.parametrize(
    ("given", "globs", "nested"),
    [
        ("src/api", "src/api/**", ["src/api/AGENTS.md"]),
        (r"'.\src\api\'", "src/api/**", ["src/api/AGENTS.md"]),
        ("src/api/app.py, src/**", "src/api/app.py,src/**", ["src/AGENTS.md"]),
        ("'*.{ts,tsx}'", "**/*.ts,**/*.tsx", []),
        ("/setup.py", "setup.py", []),
        ("migrations/", "**/migrations/**", []),
        (".nosayso/**", ".nosayso/**", []),
    ],
)
def test_a_pattern_with_no_folder_is_pointed_at_from_the_root(repo, given, globs, nested):
    sync(repo.write(FILES | {API: f"---\npaths: {given}\n---\nValidate it.\n"}))
    assert f"globs: {globs}\n" in (repo / ".cursor/rules/api.mdc").read_text()
    assert [path for path in holders(repo, "Validate it.") if path.endswith("AGENTS.md")] == nested
    assert (API in (repo / "AGENTS.md").read_text()) == (not nested)


def test_check_and_dry_run_change_nothing_and_the_audit_sees_drift(repo):
    before = tree(repo.commit(FILES))
    assert (sync(repo, "--check")["status"], sync(repo, "--dry-run")["status"], tree(repo)) == (1, 0, before)
    sync(repo)
    assert (sync(repo, "--check")["status"], found(repo, "--only", "drift")) == (0, [])
    replace(repo, STYLE, "plainly", "well")
    assert sync(repo, "--check")["changes"] == [{"action": "edit", "path": name} for name in ROOTS]
    assert found(repo, "--only", "drift") == [f"{name}:0 not-synced" for name in ROOTS]


@pytest.mark.parametrize("real", ["CLAUDE.md", "AGENTS.md"])
def test_a_persons_bytes_remain_through_edits_an_upgrade_and_removal(repo, real):
    repo.write({"src/api/app.py": "", real: "".join(f"Line {n}\r\n" for n in range(20))})
    if real != "CLAUDE.md":
        (repo / "CLAUDE.md").symlink_to(real)
    before = tree(repo)
    sync(repo.write(FILES))
    replace(repo, "CLAUDE.md", "Line 7", "Seven")
    replace(repo, STYLE, "plainly", "well")
    assert sync(repo)["written"]
    assert "Name things well" in (repo / real).read_text()
    for path in (STYLE, API):
        (repo / path).unlink()
    sync(repo)
    edited = dict.fromkeys(("CLAUDE.md", real), before[real].replace(b"Line 7", b"Seven"))
    assert (repo / "CLAUDE.md").is_symlink() == (real != "CLAUDE.md")
    assert tree(repo) == before | edited | {".nosayso": False, SOURCES: False}


def test_only_the_chosen_agents_get_files(repo):
    sync(repo.write(FILES))
    sync(repo.write({".nosayso/config.toml": '[sync]\nagents = ["Claude"]\n'}))
    assert (holders(repo, "plainly"), holders(repo, "Validate")) == (["CLAUDE.md"], [".claude/rules/api.md"])
    with pytest.raises(Problem, match=r"line 2: there is no agent `claud`. Did you mean `claude`"):
        sync(repo.write({".nosayso/config.toml": '[sync]\nagents = ["claud"]\n'}))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "Read @./AGENTS.md.\n"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "AGENTS.md", "AGENTS.md": "Mine\n"}, ["AGENTS.md", "GEMINI.md"]),
        (
            {".gemini/settings.json": '{"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}'},
            ["AGENTS.md", "CLAUDE.md"],
        ),
    ],
)
def test_an_agent_that_reads_anothers_file_gets_no_second_copy(repo, files, expected):
    sync(repo.write(FILES | files))
    assert holders(repo, "plainly") == expected


def test_a_link_or_an_import_in_a_folder_spares_a_copy(repo):
    repo.write(FILES | {"src/api/AGENTS.md": "Mine\n", "src/api/GEMINI.md": "@./AGENTS.md\n"})
    (repo / "src/api/CLAUDE.md").symlink_to("AGENTS.md")
    sync(repo)
    assert [path for path in holders(repo, "Validate") if not path.startswith((".cursor", ".github"))] == [
        "src/api/AGENTS.md",
        "src/api/CLAUDE.md",
    ]


def test_a_new_claude_md_does_not_hide_a_persons_agents_md(repo):
    sync(repo.write(FILES | {"AGENTS.md": "Mine\n"}))
    assert "\n@AGENTS.md\n" in (repo / "CLAUDE.md").read_text()
    assert holders(repo, "plainly") == ["AGENTS.md", "GEMINI.md"]


def test_claude_is_kept_from_falling_back_on_the_nested_copies(repo):
    sync(repo.write(FILES | {STYLE: ""}))
    assert [name for name in ROOTS if (repo / name).exists()] == ["CLAUDE.md"]


def test_two_branches_that_sync_merge_cleanly(repo):
    sync(repo.write(FILES | {f"{SOURCES}/tests.md": "Test the edges.\n"}))
    repo.commit().git("branch", "other")
    for branch, path, old in (("other", STYLE, "plainly"), ("main", f"{SOURCES}/tests.md", "edges")):
        repo.git("switch", "-q", branch)
        replace(repo, path, old, f"{old} {branch}")
        sync(repo)
        repo.commit()
    repo.git("merge", "other")
    assert sync(repo, "--check")["status"] == 0
    replace(repo, STYLE, "other", "again")
    assert sync(repo)["status"] == 0


def lines(count):
    return "".join(f"- Rule number {number} holds.\n" for number in range(count))


def scoped(text, paths="src/api"):
    return f"---\npaths: {paths}\n---\n{text}"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({STYLE: lines(120)}, []),
        ({STYLE: lines(120), f"{SOURCES}/more.md": "One more.\n"}, [f"{STYLE}:0 over-budget"]),
        ({STYLE: lines(121), ".nosayso/config.toml": "[sync]\nalways_lines = 121"}, []),
        ({API: scoped(lines(80))}, []),
        ({API: scoped(lines(81))}, [f"{API}:84 over-budget"]),
        ({API: scoped("Be brief. Name **things**\nplainly!\n")}, [f"{API}:4 stated-twice"]),
        ({STYLE: "- Never force a push.\n- never force a push\n"}, [f"{STYLE}:2 stated-twice"]),
        ({f"{SOURCES}/all.md": scoped("Validate every request body.", "src")}, [f"{API}:4 stated-twice"]),
        ({f"{SOURCES}/web.md": scoped("Validate every request body.", "'*.ts'")}, []),
        ({STYLE: "## A\nRun it like this:\n```\nmake all the things\n```\n" * 2}, []),
        ({STYLE: "## Web\n- Run the linter.\n## Server\n- Run the linter.\n"}, []),
        ({STYLE: "See `src/api/app.py`, `api/app.py`, [it](src/api) and `dist/out.js`.", ".gitignore": "dist"}, []),
        ({STYLE: "Read `docs/style.md`.\n\n[It](gone.md)"}, [f"{STYLE}:{line} dead-reference" for line in (1, 3)]),
        ({STYLE: "@docs/style.md\n\nAsk @maria, and use @types/node."}, [f"{STYLE}:1 dead-reference"]),
        ({STYLE: "Name it as in `path/to/file.py`.\n```\ncat docs/gone.md\n```"}, []),
        ({"AGENTS.md": "x" * 32_400}, ["src/api/AGENTS.md:0 cut-off"]),
    ],
)
def test_faults_in_the_sources_fail(repo, files, expected):
    assert faults(repo.write(FILES | files)) == expected
    assert sync(repo, "--check")["status"] == bool(expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({API: scoped("Validate it.", "src/apj/**")}, f"{API}:0 no-such-folder"),
        ({"GEMINI.md": "Mine\n\nName things plainly.\n"}, "GEMINI.md:3 stated-twice"),
        ({"CLAUDE.md": "Mine\n"}, "CLAUDE.md:0 not-read"),
        ({"AGENTS.override.md": "Mine\n"}, "AGENTS.override.md:0 not-read"),
        ({STYLE: lines(121), ".nosayso/config.toml": '[sync]\nwarn = ["over-budget"]'}, f"{STYLE}:0 over-budget"),
    ],
)
def test_doubts_only_warn(repo, files, expected):
    assert (faults(repo.write(FILES | files), "--dry-run"), sync(repo)["status"]) == ([expected], 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nglobs: src/**\n---\nText", "line 2: there is no field `globs`"),
        ("---\npaths:\n---\nText", "line 2: in `paths`, it names no path"),
        ("---\npaths: **/*.ts\n---\nText", "line 2: .* Put such a value in quotes"),
        ("---\npaths: ['!src/**']\n---\nText", "cannot leave out `src/"),
        ("---\npaths: ../other/**\n---\nText", "not a path from the project's root"),
        (b"One\ncaf\xe9", "line 2: this is not UTF-8"),
        ("<!-- nosayso:end instructions -->", "one of nosayso's marks"),
    ],
)
def test_a_bad_source_changes_nothing(repo, text, cause):
    before = tree(repo.write(FILES | {API: text}))
    with pytest.raises(Problem, match=f"{API}.*{cause}"):
        sync(repo)
    assert tree(repo) == before


def test_sources_as_windows_saves_them_give_the_same_files(repo):
    sync(repo.write(FILES))
    repo.write(
        {path: "\ufeff\r\n" + FILES[path].replace("\n", "\r\n").replace("paths", "Paths") for path in (STYLE, API)}
    )
    assert sync(repo, "--check")["status"] == 0


@pytest.mark.parametrize("copy", ["CLAUDE.md", "src/api/GEMINI.md", ".cursor/rules/api.mdc"])
def test_a_hand_edit_is_refused_and_then_carried_back(repo, copy):
    source, old = (STYLE, "plainly.") if copy == "CLAUDE.md" else (API, "body.")
    sync(repo.write(FILES))
    replace(repo, copy, old, f"{old}\nAnd more.")
    before, refusal = tree(repo), nosayso(repo, "sync")
    assert (refusal.exit_code, "sync --adopt" in refusal.stdout, tree(repo)) == (1, True, before)
    assert sync(repo, "--adopt")["status"] == 0
    assert (repo / source).read_text() == f"{FILES[source]}And more.\n"
    assert holders(repo, "And more.") == holders(repo, old)


@pytest.mark.parametrize("other", [STYLE, "AGENTS.md"])
def test_rival_edits_are_left_to_the_person(repo, other):
    sync(repo.write(FILES))
    replace(repo, "CLAUDE.md", "plainly", "well")
    replace(repo, other, "plainly", "briefly")
    before = tree(repo)
    assert (sync(repo, "--adopt")["status"], tree(repo)) == (1, before)


def test_adopting_gives_each_agent_what_it_had_once(repo):
    shared = "## Rules\n\nNever:\n\n- push to main\n- skip a test\n"
    theirs = "<!-- OPENSPEC:START -->\nUse specs.\n<!-- OPENSPEC:END -->\n"
    manual = "---\ndescription: Releasing\nalwaysApply: false\n---\nTag it.\n"
    repo.write(
        {
            "AGENTS.md": f"{theirs}# Agents\n\n{shared}",
            "CLAUDE.md": f"\ufeff# Claude\n\n@AGENTS.md\n\n{shared}- guess an API\n".replace("\n", "\r\n"),
            "GEMINI.md": f"# Gemini\n\n{shared}",
            ".github/copilot-instructions.md": "Read [the app](../src/api/app.py) first.\n",
            ".claude/rules/web.md": "---\npaths: ['**/*.ts']\n---\nKeep types strict.\n",
            ".cursor/rules/web.mdc": "---\ndescription: Web: all\nglobs: **/*.ts,**/*.tsx\n---\nKeep types strict.\n",
            ".cursor/rules/release.mdc": manual,
            "src/AGENTS.md": "# Use tabs\n",
            "src/CLAUDE.md": "# CLAUDE.md\n\n@AGENTS.md\n",
            "src/api/CLAUDE.md": "Validate every request body.\n",
            "src/api/app.py": "",
            "tests/fixtures/AGENTS.md": "A sample.\n",
            "mine/CLAUDE.md": "Private.\n",
            ".gitignore": "mine/\n",
        }
    )
    assert faults(repo, "--adopt") == [".cursor/rules/release.mdc:0 not-adopted"]
    assert {path.name: path.read_text() for path in (repo / SOURCES).iterdir()} == {
        "project.md": f"# Agents\n\n{shared}",
        "project-2.md": "# Claude\n\n## Rules\n\nNever:\n\n- guess an API\n",
        "project-3.md": "Read [the app](src/api/app.py) first.\n",
        "web.md": "---\ndescription: 'Web: all'\npaths:\n- '**/*.ts'\n- '**/*.tsx'\n---\n\nKeep types strict.\n",
        "src.md": "---\npaths:\n- src/**\n---\n\n# Use tabs\n",
        "src-api.md": "---\npaths:\n- src/api/**\n---\n\nValidate every request body.\n",
    }
    assert all(holders(repo, words) == list(ROOTS) for words in ("push to main", "guess an API", "the app"))
    assert (repo / "AGENTS.md").read_text().startswith(theirs)
    assert [len(holders(repo, words)) for words in ("Tag it.", "A sample.", "Private.", "Use specs.")] == [1] * 4
    assert sync(repo, "--adopt")["changes"] == []


def test_a_persons_own_instructions_go_to_the_agents_that_they_have(repo, home):
    for folder in (".claude", ".codex", ".config/nosayso/instructions"):
        (home / folder).mkdir(parents=True)
    (home / ".claude/CLAUDE.md").write_text("Answer briefly.\n")
    assert [one["path"] for one in sync(repo, "--user", "--adopt")["changes"]] == [
        ".claude/CLAUDE.md",
        ".codex/AGENTS.md",
        ".config/nosayso/instructions/personal.md",
    ]
    assert ("Answer briefly." in (home / ".codex/AGENTS.md").read_text(), tree(repo)) == (True, {})


def test_a_branch_gets_the_generated_files_of_its_own_sources(repo):
    sync(repo.write(FILES))
    repo.commit().write({STYLE: "Not committed.\n"})
    before = tree(repo)
    files = generated_with(project.find(repo.root), {f"{SOURCES}/new.md": b"Use uv.\n"})
    assert tree(repo) == before
    assert sync(repo.write(FILES | files | {f"{SOURCES}/new.md": "Use uv.\n"}), "--check")["status"] == 0


def test_uninstall_leaves_the_instructions_working(repo):
    run(repo.write(FILES), "sync")
    before = tree(repo)
    run(repo, "init", "--agent", "claude")
    run(repo, "uninstall", "--purge")
    assert tree(repo) == before


@pytest.mark.parametrize(("policy", "status"), [("", 0), (f'[write]\nimmutable = ["{SOURCES}/"]', 1)])
def test_an_agent_may_edit_the_sources_unless_the_policy_forbids_it(repo, policy, status):
    repo.commit(FILES | {".nosayso/config.toml": policy})
    assert nosayso(repo, "explain", f"echo More >> {STYLE} && nosayso sync").exit_code == status
