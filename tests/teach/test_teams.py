import json
import re
import tomllib

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nosayso.cli.team import forming
from nosayso.kernel import team as manifests
from nosayso.kernel.errors import Problem
from nosayso.teach.teams import start
from nosayso.teach.teams.export import Export, prompt_of
from support.auditing import nosayso

TEAM = ".nosayso/teams/shop.toml"
FILES = {"src/cart.py": "", "src/notes.md": "", "docs/start.md": "", "README.md": "", "tests/test_cart.py": ""}
CODER = '[roles.coder]\ndescription = "Codes."\nowns = ["/src/"]\n'
CRITIC = '[roles.critic]\ndescription = "Reads."\nread_only = true\n'
THEIRS = {
    "outcome": "Sell things",
    "harness": "codex",
    "modelPolicy": {"tier": "medium", "maxOutputPerMillion": 15, "capabilities": ["function_calling"]},
    "roles": [
        {"id": "tech_lead", "description": "Leads.", "prompt": 'One.\n\n"""Two\\', "owns": ["README.md", "src/**"]},
        {"id": "critic", "dependsOn": ["tech_lead"], "native": {"claude": {"color": "red", "hooks": {"Stop": []}}}},
    ],
}


def team(repo, *arguments):
    result = nosayso(repo, "team", *arguments, "--json")
    return json.loads(result.stdout) | {"status": result.exit_code}


def owned(repo):
    return {role["name"]: role["owns"] for role in team(repo, "show")["roles"]}


def test_the_default_is_one_implementer_and_others_are_only_suggested(repo):
    made = team(repo.write(FILES), "new", "Document the new login screen")
    assert (made["team"], made["suggested"]) == ("document-new-login", ["security", "writer"])
    assert owned(repo) == {"implementer": ["*"]}


def test_specialists_get_paths_from_the_repository_and_nothing_is_shared(repo):
    team(repo.write(FILES), "new", "Sell", "--role=writer", "--role=tester", "--role=api=src/api/", "--role=reviewer")
    assert owned(repo) == {
        "implementer": ["*", "!/docs/", "!/*.md", "!/tests/", "!src/api/"],
        "writer": ["/docs/", "/*.md"],
        "tester": ["/tests/"],
        "api": ["src/api/"],
        "reviewer": [],
    }
    assert team(repo, "lint")["findings"] == []
    with pytest.raises(Problem, match="`designer` needs paths of its own"):
        team(repo, "new", "Paint", "--role=designer")


def test_a_terminal_is_asked(repo, monkeypatch):
    monkeypatch.setattr(forming, "_can_ask", lambda: True)
    monkeypatch.chdir(repo.write(FILES).path)
    assert CliRunner().invoke(forming.new, input="Document the cart\nn\n\ndocs/\nlow\n6\n").exit_code == 0
    assert owned(repo) == {"implementer": ["*", "!docs/"], "writer": ["docs/"]}
    assert team(repo, "show")["roles"][0]["models"]["claude"] == "claude-haiku-4-5"


def test_a_dry_run_writes_nothing(repo):
    assert tomllib.loads(team(repo, "new", "Sell", "--dry-run")["manifest"])["outcome"] == "Sell"
    assert not (repo / ".nosayso").exists()
    assert team(repo.write({TEAM: CODER}), "install", "--dry-run")["changes"]
    assert not (repo / ".claude").exists()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('outcome = "x"\n', "a team needs a role"),
        ('[roles.coder]\ndescription = "x"\n', "line 1: `coder` owns no paths"),
        (f"{CODER}read_only = true\n", "line 3: `coder` is read-only"),
        (CODER.replace("/src/", "../x"), "line 3: `../x` is not in the project"),
        (CODER.replace('"/src/"', "1"), "line 3: each of `owns` must be one line of text"),
        (CODER.replace("coder", '"../up"'), "`../up` cannot be a role's name"),
        (CODER + CODER.replace("coder", "Coder"), "two roles `coder`"),
        (f'{CODER}after = ["codr"]\n', "line 4: there is no role `codr`. Did you mean `coder`?"),
        (f'{CODER}tier = "best"\n', "line 4: there is no tier `best`"),
        (f"{CODER}max_input_price = nan\n", "line 4: `max_input_price` must be given in dollars"),
        (f"{CODER}native.claude.hooks = {{}}\n", "line 4: `hooks` must be one word, and its value text"),
        (f'targets = ["clod"]\n{CODER}', "line 1: there is no target `clod`"),
    ],
)
def test_a_bad_manifest_is_told_by_its_line(repo, text, complaint):
    with pytest.raises(Problem, match=re.escape(complaint)):
        team(repo.write({TEAM: text}), "lint")


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ('[roles.b]\ndescription = "x"\nowns = ["*.md"]\n', "6  coder and b own the same file, src/notes.md"),
        ('[roles.b]\ndescription = "x"\nowns = ["src/new/**"]\n', "6  coder and b own the same file, src/new/x"),
        ('[roles.b]\ndescription = "x"\nowns = ["*.md", "!/src/"]\n', ""),
        ('skills = ["odes"]\n', "4  the skill `odes` is not installed. Did you mean `ode`?"),
        ('skills = ["ode"]\n', ""),
        (f'after = ["critic"]\n{CRITIC}after = ["coder"]\n', "4  no role of these can begin: coder after critic after"),
        ("max_output_price = 0.01\n", "1  no model of Claude Code is within the limit of coder"),
        (f'prompt = "{"x" * 30_000}"\n', "4  the prompt has 30,"),
        ('native.claude.name = "other"\n', "4  `name` of Claude Code is made from the role itself"),
    ],
    ids=lambda text: text[:30],
)
def test_faults(repo, more, fault):
    checked = team(repo.write(FILES | {TEAM: CODER + more, ".claude/skills/ode/SKILL.md": ""}), "lint")
    assert checked["status"] == bool(fault)
    assert not fault or checked["findings"][0]["message"].startswith(f"{TEAM}:{fault}")


@pytest.mark.parametrize(
    ("wish", "model"),
    [
        ("", None),
        ('tier = "hard"', "claude-opus-5-6"),
        ("max_output_price = 10", "claude-sonnet-5-5"),
        ('tier = "low"\nmodels.claude.low = ["acme", "gpt-4o"]', "acme"),
        ('tier = "low"\nmax_input_price = 999\nmodels.claude.low = ["acme", "gpt-4o"]', "gpt-4o"),
    ],
)
def test_a_model_is_the_first_within_the_limits_and_an_unpriced_one_never_is(repo, wish, model):
    assert team(repo.write({TEAM: f"{wish}\n{CODER}"}), "show")["roles"][0]["models"].get("claude") == model


def test_a_limit_that_the_whole_team_misses_is_told_once(repo):
    repo.write({TEAM: f'targets = ["claude"]\nmax_output_price = 0.01\n{CODER}{CRITIC}'})
    (message,) = [finding["message"] for finding in team(repo, "lint")["findings"]]
    assert ("limit of coder, critic:" in message, message.count(" costs ")) == (True, 1)


def test_a_role_over_its_limit_is_not_installed(repo):
    repo.write({TEAM: f'{CRITIC}{CODER}max_input_price = 9\nnative.claude.model = "acme"\n'})
    assert "acme has no price" in team(repo, "install")["findings"][0]["message"]
    assert [file.name for file in (repo / ".claude/agents").iterdir()] == ["critic.md"]


def test_install_keeps_own_files_and_sync_takes_the_rest_back(repo):
    own = {".claude/agents/critic.md": "Mine.\n", "AGENTS.md": "Be kind.\n", ".rules": "For Zed.\n"}
    done = team(repo.write(own | {TEAM: CODER + CRITIC}), "install")
    assert (done["status"], [one["path"] for one in done["findings"]]) == (0, [".claude/agents/critic.md"])
    assert "@AGENTS.md" in (repo / "CLAUDE.md").read_text()
    assert all("`shop`" in (repo / name).read_text() for name in ("AGENTS.md", "GEMINI.md", ".rules"))
    assert tomllib.loads((repo / ".codex/agents/critic.toml").read_text())["sandbox_mode"] == "read-only"
    assert nosayso(repo, "sync", "--check").exit_code == 0

    (repo / TEAM).unlink()
    assert nosayso(repo, "sync").exit_code == 0
    left = {file.relative_to(repo.path).as_posix(): file for file in repo.path.rglob("*") if file.is_file()}
    assert {name: file.read_text() for name, file in left.items() if not name.startswith((".git/", ".nosayso/"))} == own


def test_the_active_team_is_kept_and_never_guessed(repo):
    team(repo.write({TEAM: CODER}), "new", "Bake", "--name=bakery")
    assert team(repo, "install")["team"] == "shop"
    assert team(repo, "install", "bakery")["team"] == team(repo, "show")["team"] == "bakery"
    assert [file.name for file in (repo / ".claude/agents").iterdir()] == ["implementer.md"]
    (repo / ".nosayso/teams/active").unlink()
    with pytest.raises(Problem, match=r"several teams, and none is active.* bakery, shop"):
        nosayso(repo, "sync")
    with pytest.raises(Problem, match="names a team that is gone"):
        team(repo.write({".nosayso/teams/active": "old\n"}), "install")


def test_a_sole_team_of_another_tool_is_adopted(repo):
    done = team(repo.write({".agent-team/shop/team.json": "\ufeff" + json.dumps(THEIRS)}), "install")
    assert done["adopted"] == ["It comes from .agent-team/shop/team.json, without capabilities, native.claude.hooks."]
    lead, critic = manifests.chosen(repo.root).roles.values()
    assert (lead.name, lead.owns, lead.prompt) == ("tech-lead", ["/README.md", "src/**"], 'One.\n\n"""Two\\')
    assert (critic.read_only, critic.after, critic.native) == (True, ["tech-lead"], {"claude": {"color": "red"}})
    assert tomllib.loads((repo / ".codex/agents/critic.toml").read_text())["model"] == "gpt-6.1-terra"


def test_of_several_only_the_one_chosen_there_is_adopted(repo):
    repo.write({f".agent-team/{name}/team.json": json.dumps(THEIRS) for name in ("one", "two")})
    with pytest.raises(Problem, match="several teams"):
        team(repo, "install")
    assert team(repo.write({".agent-team/project-routing.json": '{"activeTeam": "two"}'}), "install")["team"] == "two"
    with pytest.raises(Problem, match=r"team.json: Expected `array`.*roles"):
        team(repo.write({".agent-team/one/team.json": '{"roles": 1}'}), "install", "one")


def test_an_export_says_what_is_lost_and_replaces_nothing(repo):
    repo.write({TEAM: f'tier = "low"\n{CODER}{CRITIC}'})
    assert team(repo, "export", "deepseek", "--output=out")["notes"][:2] == [
        "Only the prompt can state owned paths, being read-only.",
        "No model is chosen, so tiers and price limits do not hold.",
    ]
    repo.write({"out/.dsh/profiles/shop-coder/cordis.patch.yml": "Mine."})
    with pytest.raises(Problem, match="is there already"):
        team(repo, "export", "deepseek", "--output=out")


def parsed(path, text):
    if path.endswith(".md"):
        head, body = text.removeprefix("---\n").split("\n---\n\n", 1)
        return yaml.safe_load(head) | {"body": body.removesuffix("\n")}
    return {"toml": tomllib.loads, "json": json.loads, "yml": yaml.safe_load}[path.rpartition(".")[2]](text)


def leaves(value, at=""):
    if not isinstance(value, dict | list):
        return {at: value}
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, inner in pairs for place, leaf in leaves(inner, f"{at}/{key}").items()}


def exported(text):
    """Every value in every target's files, and the texts that went in."""
    role = {"description": f"D{text}", "prompt": f"P{text}.", "owns": ["*"], "skills": ["ode"]}
    role["native"] = {name: {"color": f"C{text}"} for name in manifests.targets()}
    made, _ = start.manifest("shop", {"outcome": f"O{text}.", "targets": [], "roles": {"coder": role}})
    coder = made.roles["coder"]
    assert (made.outcome, coder.prompt) == (f"O{text}.", f"P{text}.")
    files = {path: one for name in manifests.targets() for path, one in Export(made, name).files().items()}
    texts = [coder.description, prompt_of(made, coder), made.outcome, f"C{text}"]
    return leaves({path: parsed(path, one) for path, one in files.items()}), texts


TRAPS = ["\n---\n", '"""', "'''", "\\", "\r\n", "\x85", "\u2028", "\x00", "\x7f", ": ", " #", "{% x %}", "\ntools: all"]


@settings(max_examples=12)
@given(st.lists(st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8", exclude_characters="{"))).map("".join))
@example("".join(TRAPS) + "😀")
def test_any_text_stays_text_in_every_format(text):
    (plain, simple), (found, texts) = exported(""), exported(text)
    assert sum(value == simple[1] for value in plain.values()) == len(manifests.targets()) == 10
    assert found == {place: texts[simple.index(value)] if value in simple else value for place, value in plain.items()}


def test_a_target_finds_none_of_its_variables_in_a_prompt():
    found, _ = exported("${cwd} {{{input}}}")
    kept = {place.split("/")[1]: value for place, value in found.items() if "You are the" in str(value)}
    assert "${cwd} {{{input}}}" in kept[".claude"]
    assert "${" not in kept[".gemini"] + kept[".kimi-code"]
    assert "{{" not in kept[".dsh"] + kept["bossfang"]
