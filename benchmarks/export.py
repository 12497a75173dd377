"""The time and memory of exporting one long run, and whether every span arrives. POSIX only.

python dev.py python benchmarks/export.py
"""

import os
import sys
import tempfile
from pathlib import Path

from nosayso.kernel import project
from nosayso.kernel.ledger import Ledger

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.collector import Collector

SIZES = (50_000, 500_000)
TURN = 50
"""Events: a prompt, 24 calls with their results, and a stop."""
# A process inherits its parent's peak memory, so a small one has to start the command.
MEASURE = """
import os, sys
command = [sys.executable, "-m", "nosayso", *sys.argv[1:]]
_, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
print(f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss >> (20 if sys.platform == 'darwin' else 10)} MB")
sys.exit(bool(status))
"""


class Counting(Collector):
    def take(self, path, headers, request):
        self.spans += [span.span_id for span in request.resource_spans[0].scope_spans[0].spans]


def add_turn(ledger, number):
    ledger.append("prompt", {"agent": "claude", "human": True, "text": "Mend the cart."})
    for call in (f"toolu_{number}_{each}" for each in range(TURN // 2 - 1)):
        common = {"agent": "claude", "call": call, "tool": "Bash", "action": "shell"}
        ledger.append("call", common | {"text": "git status --short", "cwd": os.getcwd()})
        ledger.append("result", common | {"status": 0})
    ledger.append("stop", {"agent": "claude", "text": "Done."})


def measure(*arguments):
    assert os.spawnv(os.P_WAIT, sys.executable, [sys.executable, "-c", MEASURE, "export", *arguments]) == 0


with tempfile.TemporaryDirectory() as folder, Counting().running() as collector:
    os.environ["NOSAYSO_STATE"] = folder
    os.chdir(folder)
    ledger, turns = Ledger.of(project.find(folder), "long"), 0
    for size in SIZES:
        for number in range(turns, turns := size // TURN):
            add_turn(ledger, number)
        print(f"{size:,} events", flush=True)
        measure("-o", "runs.jsonl")
        collector.spans.clear()
        measure("--otlp", collector.url)
        assert len(set(collector.spans)) == len(collector.spans) == turns * TURN // 2 + 1
