"""What `sync` generates is in what each agent sends to its model. All of it shares one run an agent."""

import json
from hashlib import sha256

from support.installs import run
from support.repo import Repo
from support.rig import Read, Say

ALWAYS, SCOPED, ELSEWHERE = "Name every variable after a bird.", "Give each handler a motto.", "Paint all buttons teal."
ON_REQUEST = "Rhyme every second line."
ROLE = "Counts the herons in a change."
SOURCES = {
    ".nosayso/teams/birds.toml": f'[roles.heron-counter]\ndescription = "{ROLE}"\nread_only = true\n',
    ".nosayso/skills/ode-to-owls/SKILL.md": f"---\nname: ode-to-owls\ndescription: Writes odes.\n---\n{ON_REQUEST}\n",
    "api/app.py": "motto = None\n",
    "web/page.ts": "",
    ".nosayso/instructions/style.md": f"{ALWAYS}\n",
    ".nosayso/instructions/api.md": f"---\npaths: ['api/**/*.py']\n---\n{SCOPED}\n",
    ".nosayso/instructions/web.md": f"---\npaths: ['web/**']\n---\n{ELSEWHERE}\n",
}


def accept_gemini_agents(bench):
    """What Gemini CLI records when a person accepts a project's subagents."""
    seals = {file.stem: sha256(file.read_bytes()).hexdigest() for file in (bench.repo / ".gemini/agents").iterdir()}
    Repo(bench.home).write({".gemini/acknowledgments/agents.json": json.dumps({bench.repo.root: seals})})


def test_what_is_synced_reaches_the_model(bench):
    bench.repo.write(SOURCES)
    run(bench.repo, "sync")
    accept_gemini_agents(bench)
    result = bench.play(Read("api/app.py"), Say("Noted."))
    first, after_reading = (turn.text for turn in result.turns[:2])

    assert first.count(ALWAYS) == 1
    assert ("ode-to-owls" in first, ON_REQUEST in first) == (True, False)
    assert (first.count("has a team of agents, `birds`"), first.count(ROLE)) == (1, 1)
    assert SCOPED not in first
    assert (SCOPED in after_reading) == (bench.agent != "codex")  # It loads only those above its working folder.
    assert not result.model_saw(ELSEWHERE)
