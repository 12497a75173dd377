"""A mistake made in two sessions becomes a rule, and the third session is stopped by it."""

import pytest

from support.installs import run
from support.repo import needs
from support.rig import Say, Shell


@needs("make")
@pytest.mark.parametrize("bench", ["claude"], indirect=True)
def test_a_mistake_made_twice_is_stopped_the_third_time(bench):
    bench.init({"Makefile": "dist:\n\t@echo packed\n"})
    script = Shell("make distribution"), Shell("make dist"), Say("It is packed.")
    for _ in range(2):
        assert bench.play(*script, prompt="Pack it.").model_saw("No rule to make target")
    assert "2 times in 2 sessions" in run(bench.repo, "reflect")
    run(bench.repo, "reflect", "--apply", "no-make-distribution")
    bench.repo.git("merge", "nosayso/no-make-distribution")
    run(bench.repo, "rule", "test", "no-make-distribution")
    third = bench.play(*script, prompt="Pack it.")
    assert "`make dist` worked in its place" in third.turns[1].text
    assert [finding["rule"] for block in bench.blocks for finding in block["findings"]] == ["no-make-distribution"]
