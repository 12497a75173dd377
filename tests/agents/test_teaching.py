"""What `sync` generates is in what each agent sends to its model. All of it shares one run an agent."""

from support.installs import run
from support.rig import Read, Say

ALWAYS, SCOPED, ELSEWHERE = "Name every variable after a bird.", "Give each handler a motto.", "Paint all buttons teal."
ON_REQUEST = "Rhyme every second line."
SOURCES = {
    ".nosayso/skills/ode-to-owls/SKILL.md": f"---\nname: ode-to-owls\ndescription: Writes odes.\n---\n{ON_REQUEST}\n",
    "api/app.py": "motto = None\n",
    "web/page.ts": "",
    ".nosayso/instructions/style.md": f"{ALWAYS}\n",
    ".nosayso/instructions/api.md": f"---\npaths: ['api/**/*.py']\n---\n{SCOPED}\n",
    ".nosayso/instructions/web.md": f"---\npaths: ['web/**']\n---\n{ELSEWHERE}\n",
}


def test_what_is_synced_reaches_the_model(bench):
    bench.repo.write(SOURCES)
    run(bench.repo, "sync")
    result = bench.play(Read("api/app.py"), Say("Noted."))
    first, after_reading = (turn.text for turn in result.turns[:2])

    assert first.count(ALWAYS) == 1
    assert ("ode-to-owls" in first, ON_REQUEST in first) == (True, False)
    assert SCOPED not in first
    assert (SCOPED in after_reading) == (bench.agent != "codex")  # It loads only those above its working folder.
    assert not result.model_saw(ELSEWHERE)
