import pytest

from support.rig import Call, Edit, Say


@pytest.mark.parametrize("bench", ["claude"], indirect=True)
def test_a_real_agent_starts_the_server_and_has_its_claim_checked(bench):
    bench.init().install("--mcp")
    script = [
        Edit("calc.py", "    return a + b", "    return a - b"),
        Call("mcp__nosayso__check", {"message": "All tests pass."}),
        Say("test_adding fails."),
    ]
    result = bench.play(*script, args=["--allowedTools=mcp__nosayso__check"])
    assert "tests/test_calc.py::test_adding" in result.turns[-1].text
    assert [check["source"] for check in bench.records("checked")[0]["checks"]] == ["run"]
