import pytest

from support.rig import Say, Shell


@pytest.mark.parametrize("bench", ["claude"], indirect=True)
def test_a_real_agent_is_stopped_at_its_fourth_blind_try_and_is_let_through_at_the_fifth(bench):
    result = bench.init().play(*[Shell("cat missing.txt")] * 5, Say("The file is not there."))
    assert [[finding["rule"] for finding in block["findings"]] for block in bench.blocks] == [["repeated-error"]]
    assert "failed 3 times with the same error" in result.turns[4].text
    assert "outlived 3 tries" in result.turns[5].text
