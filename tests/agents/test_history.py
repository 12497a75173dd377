"""What a real agent writes to disk reads back as what its hooks were told."""

from nosayso.kernel import project
from nosayso.learn import history
from nosayso.learn.usage.report import report
from support.installs import contents
from support.rig import Delegate, Say, Shell, Write

RULE = """\
[rules.hush]
on = "command"
when = { text = { regex = "shout" } }
action = "stop"
message = "Quietly."
matches = ["echo shout"]
passes = ["echo hi"]
"""
COMPARED = {
    "prompt": ("text", "human"),
    "call": ("tool", "action", "text", "paths", "cwd"),
    "result": ("tool", "status"),
    "stop": ("text",),
}


def test_a_transcript_gives_the_events_of_the_hooks(bench):
    bench.init({".nosayso/rules/hush.toml": RULE}, base={"a.txt": ""})
    helper = Delegate("List the files.", [Shell("ls"), Say("One file.")])
    steps = [Shell("echo hi; exit 3"), Write("b.txt", "b\n"), Shell("echo shout"), helper]
    bench.play(*steps, Say("Shall I go on?"), prompt="Look around.")
    stores = [bench.home / ".local" / "share" / "opencode"]
    before = contents(*stores)
    (past,) = history.sessions(project.find(bench.repo.root))
    events = past.events()
    for kind, keys in COMPARED.items():
        live = [[record.get(key) or None for key in keys] for record in bench.records(kind)]
        told = [event for event in events if event.kind == kind and not event.refused]
        if (bench.agent, kind) == ("gemini", "stop"):  # It fires no hook for a subagent's.
            told = [event for event in told if not event.actor]
        read = [
            [list(value) if type(value) is tuple else value for value in map(vars(event).get, keys)] for event in told
        ]
        assert sorted(([value or None for value in values] for values in read), key=str) == sorted(live, key=str)
    assert [(event.text, event.refused) for event in events if event.refused] == [("echo shout", "hook")]
    assert [event.output.strip() for event in events if event.status == 3] == ["hi"]
    assert {event.text for event in events if event.actor} >= {"ls", "One file."}
    assert (past.agent, past.skipped, contents(*stores)) == (bench.agent, 0, before)
    assert report().totals.tokens == events[-1].tokens == 1050 * (8 if bench.agent == "codex" else 7)
