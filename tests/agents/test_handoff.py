"""One real agent finishes what another left. That each hears a hand-off is in test_gate.py."""

import os
import sys

import pytest

from nosayso.kernel.tokens import weight
from support.rig import Edit, Say, Shell, Write, run_agent


def task(name):
    return f'- [ ] Add {name}\n  - check: `{sys.executable} -c "import {name}"`\n  - files: {name}.py\n'


@pytest.mark.parametrize("bench", ["claude"], indirect=True)
def test_claude_code_is_killed_in_a_change_of_three_tasks_and_codex_finishes_it(bench):
    config = f"[checks.tests]\nrun = \"{sys.executable} -c 'import calc'\"\n"
    bench.init({".nosayso/config.toml": config}).install("--agent", "codex")
    flow = f"{os.path.dirname(sys.executable)}/nosayso flow"  # Codex's login shell sets its own PATH.
    advance, prompt = Shell(f"{flow} next"), "Add the three colours, each as a module."
    script = [
        Shell(f'{flow} start "Add colours" --size small'),
        Write(".nosayso/flow/tasks/add-colours.md", "".join(map(task, ("red", "green", "blue")))),
        advance,
        Write("red.py", "HUE = 0\n"),
        advance,
        Write("green.py", "HUE =\n"),
        Shell("python crash.py"),
    ]
    # It runs in a process namespace of its own, where CLAUDE_PID is the agent that this test started.
    bench.repo.commit({"crash.py": "import os\nos.kill(int(os.environ['CLAUDE_PID']), 9)\n"})
    first = run_agent("claude", bench.repo.path, bench.home, script, prompt, {"PATH": os.path.dirname(sys.executable)})
    assert (first.exit_status, first.unplayed, bench.records("end")) == (-9, [], [])

    bench.agent = "codex"
    script = [Edit("green.py", "HUE =", "HUE = 120"), advance, Write("blue.py", "HUE = 240\n"), advance, Say("Done.")]
    second = bench.play(*script, prompt="Carry on.")
    for part in (
        "hand-off. A session of claude was cut off",
        f'Asked: "{prompt}"',
        "green.py",
        "task 2 of 3: Add green",
    ):
        assert part in second.turns[0].text
    greeting = [verdict for verdict in bench.records("verdict") if verdict["on"] == "start"][-1]
    assert sum(weight(f"nosayso: {finding['message']}\n") for finding in greeting["findings"]) <= 300
    assert second.model_saw("add-colours is finished"), second.turns[-1].text[-1500:]
    assert not bench.blocks
