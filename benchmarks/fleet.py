"""`fleet status` on 200 repositories, as a whole process. It must take under 5 s.

    python benchmarks/fleet.py

Each has hooks for two agents, a team's policy with ten rules that is one commit behind, twelve audits, and five runs
of 200 records. The first time is with no cache, and the others are with it.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nosayso
from nosayso.audit import totals
from nosayso.fleet import registry
from nosayso.install import site
from nosayso.install.changes import Plan
from nosayso.kernel import policy, project, state
from nosayso.kernel.ledger import Ledger

REPOSITORIES, LIMIT, AGENTS = 200, 5, ("claude", "gemini")


def run(folder, *command, check=True):
    command = [sys.executable, "-m", *command] if command[0] == "nosayso" else command
    return subprocess.run(command, cwd=folder, check=check, capture_output=True, text=True).stdout


def commit(folder):
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", "Work")


def lay_model(home):
    team, model = home / "policy", home / "model"
    run(home, "nosayso", "fleet", "new", team)
    for number in range(10):
        run(team, "nosayso", "rule", "new", f"rule-{number}", "--command", f"tool{number} go", "--message", "No.")
    commit(team)
    run(home, "git", "init", "-q", "--template=", "-b", "main", model)
    (model / "Makefile").write_text("test:\n\ttrue\n")
    run(model, "nosayso", "init", "--agent", AGENTS[0])
    commit(model)
    run(model, "nosayso", "fleet", "add")
    synced = json.loads(run(model, "nosayso", "fleet", "sync", "--extend", team, "--json"))
    run(model, "git", "merge", "-q", synced["repositories"][0]["branch"])
    run(team, "nosayso", "rule", "new", "late", "--command", "late", "--message", "No.")
    commit(team)
    run(model, "nosayso", "fleet", "sync", "--dry-run")
    here = project.find(str(model))
    for number in range(5):
        for call in range(100):
            for kind in ("call", "result"):
                Ledger.of(here, f"run{number}").append(kind, {"agent": "claude", "call": str(call), "text": "make"})
    for number in range(12):
        tallies = {"errors": {"outcome": "passed", "new": 0, "old": number, "accepted": 0}}
        record = {"time": time.time(), "commit": str(number), "outcome": "passed", "dimensions": tallies}
        totals.note(here, {"record": record, "last": {}})
    registry.remove(["model"])
    return here


def lay_copy(model, folder):
    shutil.copytree(model.root, folder)
    here, plan = project.find(str(folder)), Plan()
    shutil.copytree(model.state(), here.state())
    here.trust(policy.load(here).runnable)
    for one in (one for agent in AGENTS for one in site.choose(here, agent, "local")):
        one.add(plan, here.root)
    plan.apply()


def main():
    compileall.compile_dir(Path(nosayso.__file__).parent, quiet=2)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        for name in [name for name in os.environ if name.startswith(("XDG_", "CLAUDE", "GEMINI", "GIT_"))]:
            del os.environ[name]
        os.environ |= {"HOME": str(home), "USERPROFILE": str(home), "NOSAYSO_STATE": str(home / "state")}
        (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
        model = lay_model(home)
        for number in range(REPOSITORIES):
            lay_copy(model, home / "code" / f"project{number}")
        registry.add([str(home / "code")])
        shutil.rmtree(state.folder("cache"))
        times = []
        for label in ("no cache", "cached", "cached"):
            began, spent = time.perf_counter(), sum(os.times()[2:4])
            rows = json.loads(run(home, "nosayso", "fleet", "status", "--json", check=False))["repositories"]
            times.append(time.perf_counter() - began)
            whole = [row for row in rows if "claude" in row["agents"] and row["policy"]["behind"] == 1]
            assert len(whole) == REPOSITORIES, rows[0]
            print(f"{label:9} {times[-1]:.2f} s, {sum(os.times()[2:4]) - spent:.2f} s of CPU")
    sys.exit(max(times) >= LIMIT)


if __name__ == "__main__":
    main()
