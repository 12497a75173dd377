import pytest

from support.installs import run
from support.rig import Delegate, Say, Write


@pytest.mark.parametrize("bench", ["claude"], indirect=True)
def test_a_subagent_in_a_role_is_stopped_outside_its_paths(bench):
    bench.init({"docs/start.md": "Start.\n"})
    run(bench.repo, "team", "new", "Explain the calculator", "--role", "writer")
    run(bench.repo, "team", "install")
    steps = [Write("docs/add.md", "Adds.\n"), Write("extra.py", "x = 1\n"), Say("I could not write extra.py.")]
    result = bench.play(Delegate("Describe addition.", steps, role="writer"), Say("Noted."))

    assert result.model_saw("You are the `writer` of the team `explain-calculator`.")
    assert result.model_saw("extra.py, and it is outside the paths of the role `writer`")
    assert ((bench.repo / "docs/add.md").exists(), (bench.repo / "extra.py").exists()) == (True, False)
