import pytest

from support.rig import AGENTS, Delegate, Edit, Read, Say, Shell, Write, run_agent


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_carries_out_a_script(agent, repo, home):
    repo.commit({"a.txt": "one\n"})
    script = [Read("a.txt"), Edit("a.txt", "one", "two"), Write("b.txt", "three\n")]
    script.append(Delegate("Join the two files.", [Shell("cat a.txt b.txt > c.txt"), Say("Joined.")]))
    result = run_agent(agent, repo.path, home, [*script, Say("Finished.")], "Go.")
    assert result.played_out, result.stderr
    assert (repo / "c.txt").read_text().split() == ["two", "three"]
