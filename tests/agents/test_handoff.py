"""Each real agent tells of its session's end, and hears of what another left."""

from support.agent import Agent
from support.rig import Say


def test_an_agent_is_told_of_unfinished_work_and_tells_of_its_own_end(bench):
    earlier = Agent(bench.init().repo, "Add a module for taxes, with tests.").write("tax.py", "RATE = 0.2\n")
    earlier.fire("SessionEnd", reason="other")
    assert bench.play(Say("Hello."), prompt="Say hello.").model_saw("not passed: tax.py")
    ended = [record["agent"] for record in bench.records("end")]
    assert ended == ["claude", bench.agent][: 1 if bench.agent == "opencode" else 2]  # OpenCode has no such event.
