"""A project's policy over its team's, as hooks and CI read it."""

import pytest

from nosayso.fleet import loosening
from nosayso.kernel import base, project
from nosayso.work.limits import Limits
from support.agent import Agent, configure
from support.fleet import CONFIG, POLICY, SHARED, SKILL, copied, nosayso, policy_of, rule

TEAMS_CONFIG = f"{SHARED}/config.toml"


@pytest.fixture
def repo(repo):
    return repo.write(copied(POLICY) | {CONFIG: ""})


def actions(found):
    return {one["id"]: one["action"] for rules in found.rules.values() for one in rules}


def test_the_project_overrides_key_by_key_and_guarded_files_add_up(repo):
    own = '[Gate]\nBudget = 9\n[write]\nimmutable = "db/"\n[checks.lint]\ndir = "src"\n[rules]\nno-npm = "warn"\n'
    found = policy_of(repo.write({CONFIG: own}))
    assert (found.problem, found.profile, found.budget, found.rerun) == ("", "strict", 9, True)
    assert [(check.run, check.dir) for check in found.checks] == [("exit 0", "src")]
    assert actions(found)["no-npm"] == "warn"
    assert [bool(Limits.of(found, None).breach(path)) for path in ("LICENSE", "db/a", "a")] == [True, True, False]


@pytest.mark.parametrize(
    ("file", "text", "profile", "has_rule"),
    [
        (TEAMS_CONFIG, "\n[gate]\nslow = true\n", "release", True),
        (CONFIG, "\n[checks.lint]\nkind = 'lnt'\n", "strict", True),
        (f"{SHARED}/rules/no-npm.toml", '[rules.no-npm]\non = "command"\nwen = 1\n', "release", False),
    ],
)
def test_a_fault_names_its_own_file_and_the_rest_still_holds(repo, file, text, profile, has_rule):
    found = policy_of(repo.write({CONFIG: 'profile = "release"\n[gate]\nbudget = 5\n'}).write({file: text}))
    assert found.problem.startswith(f"{repo / file}, line 3: ")
    assert (found.profile, "no-npm" in actions(found)) == (profile, has_rule)


@pytest.mark.parametrize(
    ("own", "phrases"),
    [
        ({CONFIG: 'profile = "release"\n[rules]\nflaky = "stop"\n[write]\nimmutable = ["db/"]\n'}, []),
        ({".nosayso/rules/mine.toml": rule("no-npm")}, []),
        ({".nosayso/rules/mine.toml": rule("no-npm", "yarn")}, ["rule no-npm is replaced"]),
        ({CONFIG: '[rules]\nno-npm = "off"\n'}, ["rule no-npm is off"]),
        ({CONFIG: '[rules]\nunchecked = "warn"\n'}, ["rule unchecked is warn, not stop"]),
        ({CONFIG: "[gate]\ndeep = false\n"}, ["[gate] deep is false, not true"]),
        ({CONFIG: '[audit]\noff = ["*"]\n'}, ["[audit] off is looser"]),
        ({CONFIG: '[flow]\nsize = "small"\n'}, ['[flow] size is "small", not "medium"']),
        ({CONFIG: '[checks.lint]\nrun = "true"\n'}, ["check lint is changed"]),
        ({CONFIG: '[write]\nfree = ["LICENSE"]\n'}, ["[write] frees files that are immutable"]),
        ({".nosayso/instructions/commits.md": ""}, ["instruction commits is replaced"]),
    ],
)
def test_only_what_asks_less_is_loosening(repo, own, phrases):
    assert loosening.of(project.find(repo.root), policy_of(repo.write(own))) == phrases


def test_a_weaker_profile_is_named_before_all_that_it_weakens(repo):
    found = loosening.of(project.find(repo.root), policy_of(repo.write({CONFIG: 'profile = "standard"'})))
    assert (found[0], "[gate] rerun is false, not true" in found) == ("profile is standard, not strict", True)


def test_a_role_can_be_loosened(repo):
    repo.write({TEAMS_CONFIG: '[roles.docs]\nscope = ["docs/"]\ntier = "isolated"\n'})
    repo.write({CONFIG: '[roles.Docs]\nscope = []\ntier = "trusted"\n'})
    found = loosening.of(project.find(repo.root), policy_of(repo))
    assert found == ["[roles.docs] tier is trusted, not isolated", "[roles.docs] scope is wider"]


def test_ci_judges_by_the_teams_policy_at_the_base(repo):
    repo.commit().write({TEAMS_CONFIG: 'profile = "observe"', f"{SHARED}/rules/no-npm.toml": ""})
    terms = base.terms(repo.root, "HEAD")
    assert (terms.policy.profile, actions(terms.policy)["no-npm"]) == ("strict", "stop")
    assert "differs" in terms.remark


def test_hooks_hold_the_agent_to_the_teams_policy_and_keep_it_from_the_agent(repo):
    repo.write({TEAMS_CONFIG: '[checks.tests]\nrun = "exit 1"\n', "a.py": ""})
    agent = Agent(configure(repo, "").commit(), "Go.")
    assert "Do not use npm." in agent.begin("Bash", command="npm install").block
    assert "the team's policy" in agent.begin("Write", file_path=str(repo / TEAMS_CONFIG), content="").block
    agent.begin("Bash", command="make setup")
    repo.write({TEAMS_CONFIG: 'profile = "observe"', "a.py": "x = 1\n"})
    agent.end()
    block = agent.stop("All tests pass.").block
    assert f"{TEAMS_CONFIG} was changed, which is for the user to do" in block


def test_sync_takes_the_teams_sources_and_carries_no_edit_into_them(repo):
    own = {".nosayso/instructions/style.md": "Ours holds.\n", f"{SHARED}/instructions/style.md": "Theirs holds.\n"}
    repo.write(own | {f"{SHARED}/skills/ship/SKILL.md": SKILL, TEAMS_CONFIG: '[sync]\nagents = ["codex"]\n'})
    nosayso("sync", folder=repo.path)
    text = (repo / "AGENTS.md").read_text()
    assert ("Write short" in text, "Ours holds" in text, "Theirs holds" in text) == (True, True, False)
    assert (repo / ".agents/skills/ship/SKILL.md").read_text() == SKILL
    assert not (repo / "GEMINI.md").exists()
    repo.write({"AGENTS.md": text.replace("short", "long"), ".agents/skills/ship/SKILL.md": f"{SKILL}More.\n"})
    assert nosayso("sync", "--adopt", folder=repo.path, status=1).count("make it in the team's repository") == 2
    assert (repo / f"{SHARED}/skills/ship/SKILL.md").read_text() == SKILL
