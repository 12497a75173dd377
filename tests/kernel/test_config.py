import pytest

from nosayso.kernel import packs, policy, project
from support.agent import configure

CONFIG = 'profile = "strict"\n\n[gate]\nbudget = 45\n\n[checks.lint]\nrun = "ruff check"\n\n[rules]\nflaky = "off"\n'


def load(repo, config):
    configure(repo, config, trust=False)
    return policy.load(project.find(repo.root))


def actions(found):
    return {rule["id"]: rule["action"] for rules in found.rules.values() for rule in rules}


def test_the_config_overrides_its_profile(repo):
    found = load(repo, CONFIG)
    assert (found.profile, found.budget, found.rerun, found.problem) == ("strict", 45, True, "")
    assert [(check.name, check.kind, check.run) for check in found.checks] == [("lint", "lint", "ruff check")]
    assert actions(found)["unchecked"] == "stop"
    assert "flaky" not in actions(found)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CONFIG,
        CONFIG.replace("\n", "\r\n"),
        "\n\n" + CONFIG.replace("\n", "  \n\n").rstrip(),
        CONFIG.replace("profile", "Profile").replace("strict", "STRICT").replace("gate", "Gate").replace("off", "Off"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_policy(repo, saved):
    assert load(repo, saved) == load(repo, CONFIG)


@pytest.mark.parametrize(
    ("config", "line", "cause"),
    [
        ('\nprofile = "strict', 2, "Unterminated string"),
        ("\nprofile = strict\n", 2, "Invalid value"),
        ('\n\nprofile = "strikt"', 3, "Did you mean `strict`?"),
        ("[gate]\n# budgit\nbudgit = 3", 3, "Did you mean `budget`?"),
        ('[gate]\nbudget = "30"', 2, "must be a number"),
        ("[gate]\nbudget = 0", 2, "above 0"),
        ("[gate]\nbudget = nan", 2, "above 0"),
        ('[checks.a]\nrun = "x"\n[checks.b]\nkind = "lint"', 3, "needs `run`"),
        ('[checks.a]\nrun = "x"\n[checks.b]\nrun = "y"\ndir = "../up"', 5, "inside the project"),
        ('[checks]\ntests = "pytest"', 2, "headed [checks.tests]"),
        ('[rules]\nflakey = "off"', 2, "Did you mean `flaky`?"),
        ('[checks.a]\nrun = "npm\xa0test"', 2, "no-break space"),
        ('[write]\nimmutable = ["!"]', 2, "not a pattern"),
        ('[checks.a]\nrun = "x"\npaths = ["[z-a]"]', 3, "not a pattern"),
        ("version = 2", 1, "Upgrade nosayso"),
        (b"\n# caf\xe9\n", 2, "not UTF-8"),
    ],
)
def test_a_broken_config_names_file_line_and_cause_and_leaves_the_built_in_rules_on(repo, config, line, cause):
    found = load(repo, config)
    assert str(repo / project.CONFIG) in found.problem
    assert f"line {line}" in found.problem
    assert cause in found.problem
    assert actions(found)["false-claim"] == "stop"


@pytest.mark.parametrize("profile", packs.parse(packs.path("profiles")))
def test_only_observe_blocks_nothing(repo, profile):
    found = load(repo, f'profile = "{profile}"')
    assert not found.problem
    assert ("stop" in actions(found).values()) == (profile != "observe")


def test_an_edit_of_the_same_size_is_not_hidden_by_the_cache(repo):
    assert [load(repo, f"[gate]\nbudget = {budget}").budget for budget in (10, 20, 10)] == [10, 20, 10]


def test_the_nearest_config_sets_the_root(repo):
    configure(repo, "", "apps/web").write({"apps/web/src/a.py": "", "apps/api/b.py": ""})
    assert project.find(str(repo / "apps/web/src")).root == str(repo / "apps/web")
    assert project.find(str(repo / "apps/api")) == project.Project(repo.root, repo.root, configured=False)
