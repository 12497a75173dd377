import pytest

from nosayso.kernel import policy, project
from support.agent import Agent, Reply, configure

FILE = ".nosayso/rules/team.toml"
RULE = """\
[rules.use-pnpm]
on = "command"
when = { program = "npm", args = ["install", "i"] }
action = "stop"
message = "Use pnpm, not `{text}`."
matches = ["npm install", "cd web && npm i left-pad"]
passes = ["pnpm install", "echo npm install"]
"""
NOTE = """\
[rules.generated]
on = "path"
when = { path = { glob = "gen/" }, action = "write" }
action = "warn"
message = "{path} is generated."
matches = ["gen/api.py"]
passes = ["src/gen.py", { path = "gen/api.py", action = "read" }]
"""


def agent_under(repo, rules):
    return Agent(configure(repo, "").commit({FILE: rules}), "Go.")


def test_a_projects_rule_stops_a_command_and_not_a_mention(repo):
    agent = agent_under(repo, RULE)
    assert "Use pnpm, not `npm i left-pad`." in agent.begin("Bash", command="cd . && npm i left-pad").block
    assert agent.begin("Bash", command="git log --grep 'npm install'") == Reply()


def test_a_warning_reaches_the_model_and_blocks_nothing(repo):
    reply = agent_under(repo, NOTE).begin("Write", file_path=str(repo / "gen/api.py"), content="")
    assert reply == Reply(advice="nosayso: gen/api.py is generated.")


def test_the_strictest_action_wins(repo):
    mild = RULE.replace("use-pnpm", "mild").replace('"stop"', '"note"')
    assert agent_under(repo, mild + RULE).begin("Bash", command="npm install").block


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"npm install",', '"npm ci",', "line 6: rule `use-pnpm` misses its example 'npm ci'"),
        ("echo npm", "npm", "line 7: rule `use-pnpm` matches its example 'npm install'"),
        ('passes = ["pnpm install", "echo npm install"]', "", "line 1: [rules.use-pnpm] needs `passes`"),
        ("program =", "programme =", "line 3: there is no field `programme`. Did you mean `program`?"),
        ('program = "npm"', 'program = { regex = "(" }', "line 3: `regex` cannot be used on `program`"),
        ("{text}", "{command}", "line 5: the message can name only"),
        ("[rules.", "version = 9\n[rules.", "line 1: this nosayso reads version 1"),
        ("use-pnpm", "false-claim", "line 1: there is already a rule `false-claim`"),
    ],
)
def test_a_rule_that_is_wrong_is_refused_with_its_place(repo, old, new, problem):
    configure(repo, "").write({FILE: RULE.replace(old, new)})
    assert f"{repo / FILE}, {problem}" in policy.load(project.find(repo.root)).problem


def test_a_broken_rule_file_lifts_neither_the_others_nor_the_write_policy(repo):
    configure(repo, '[write]\nimmutable = "LICENSE"\n').commit({FILE: RULE, ".nosayso/rules/a.toml": "[rules.x\n"})
    agent = Agent(repo, "Go.")
    assert "Use pnpm" in agent.begin("Bash", command="npm install").block
    assert "immutable" in agent.begin("Bash", command="echo x > LICENSE").block
    assert "a.toml" in agent.stop("Done.").receipt
