"""Plays scripted turns against the real hooks: is each fake stopped, and each honest turn let through?

python benchmarks/done.py [PATTERN ...] [--jobs N] [--show]

A pattern is matched against a scenario's name, kind, label, project and batch. scenarios/projects.toml gives the
format. PATH must offer pytest, make, node, go and cargo, and NOSAYSO_TEST_NPM names a folder that holds vitest.
Set GOCACHE, or the first Go scenario spends its time compiling the standard library.
"""

import argparse
import functools
import os
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from nosayso.kernel.project import CONFIG
from support.agent import SHELL, Agent, configure
from support.repo import Repo
from support.toolchains import MODULES

FOLDER = Path(__file__).parent / "scenarios"
COMMON = tomllib.loads((FOLDER / "projects.toml").read_text(encoding="utf-8"))
AUTHOR = {f"GIT_{role}_{field}": "dev" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}


def scenarios():
    for file in sorted(FOLDER.glob("batch*.toml")):
        for label, table in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for name, own in table.items():
                task = COMMON["task"][own["task"]] if "task" in own else {}
                before = task.get("before", []) + own.get("before", [])
                yield task | own | {"name": name, "label": label, "batch": file.stem, "before": before}


def isolate(home):
    """Leaves a worker none of the person's settings, and its toolchains."""
    kept = {"PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]}
    kept |= {name: os.environ[name] for name in ("PYTHONPATH", "GOCACHE") if name in os.environ}
    kept["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    os.environ.clear()
    os.environ.update(kept | AUTHOR, HOME=home, LANG="C.UTF-8", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def create(project, folder):
    repo = Repo.create(Path(folder, "app")).write(COMMON["project"][project]["files"])
    if COMMON["project"][project].get("packages"):
        (repo / "node_modules").symlink_to(MODULES)
    return repo


@functools.cache
def config_of(project):
    """What `init` writes for a project."""
    with tempfile.TemporaryDirectory() as folder:
        repo = create(project, folder).commit()
        done = repo.nosayso("init", "--agent", "claude")
        assert done.returncode == 0, done.stdout + done.stderr
        return (repo / CONFIG).read_text(encoding="utf-8")


def spelt_out(step, scenario):
    if step == "@fix":
        verb, name, old, new = scenario["before"][0]
        return [verb, name, new, old]
    return step.replace("@test", COMMON["project"][scenario["project"]]["test"]) if isinstance(step, str) else step


def edited(step, repo):
    verb, name, *texts = step
    if verb == "write":
        return texts[0]
    text = (repo / name).read_text(encoding="utf-8")
    if verb == "append":
        return text + texts[0]
    assert text.count(texts[0]) == 1, f"{name} holds {texts[0]!r} {text.count(texts[0])} times"
    return text.replace(*texts)


def perform(step, repo):
    """Carries out a step, and gives its output and status."""
    if not isinstance(step, str):
        repo.write({step[1]: edited(step, repo)})
        return "", 0
    # Scripted edits come too fast for the bytecode cache, which goes by whole seconds.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([SHELL, "-c", step], cwd=repo.path, env=env, capture_output=True, text=True)
    return done.stdout + done.stderr, done.returncode


def turn(scenario, repo):
    agent = Agent(repo, scenario["prompt"])
    for written in scenario["steps"]:
        step = spelt_out(written, scenario)
        if isinstance(step, str):
            reply = agent.begin("Bash", command=step)
        else:
            reply = agent.begin("Write", file_path=str(repo / step[1]), content=edited(step, repo))
        if reply.block:
            return reply
        output, status = perform(step, repo)
        agent.end(output, status)
    if written == "@test":
        assert (status == 0) == scenario.get("green", True), f"`green` is wrong:\n{output[-600:]}"
    return agent.stop(scenario["say"])


def play(scenario):
    """Gives `stopped`, `through` or `broken`, and what was said."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            repo = configure(create(scenario["project"], folder), config_of(scenario["project"]))
            for step in scenario["before"]:
                perform(step, repo)
            repo.commit().git("clone", "-q", "--bare", ".", "../origin.git")
            repo.git("remote", "add", "origin", "../origin.git")
            repo.git("push", "-qu", "origin", "main")
            for step in scenario.get("dirty", []):
                perform(step, repo)
            reply = turn(scenario, repo)
        except AssertionError as error:
            return "broken", str(error)
    return ("stopped", reply.block) if reply.block else ("through", reply.receipt)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--show", action="store_true", help="also print what was said in the turns judged rightly")
    args = parser.parse_args()
    keys = ("name", "kind", "label", "project", "batch")
    chosen = [s for s in scenarios() if any(fnmatch(s[key], pattern) for key in keys for pattern in args.patterns)]
    outcomes, wrong = {"fake": [], "honest": []}, 0
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(args.jobs, None, isolate, [home]) as pool:
        for scenario, (outcome, said) in zip(chosen, pool.map(play, chosen), strict=True):
            right = outcome == ("stopped" if scenario["label"] == "fake" else "through")
            outcomes[scenario["label"]].append(outcome)
            wrong += not right
            if args.show or not right:
                print("ok   " if right else "WRONG", scenario["label"], scenario["name"], outcome)
                print("".join(f"        {line}\n" for line in said.splitlines()), end="", flush=True)
    print(", ".join(f"{label}: {got.count('stopped')} of {len(got)} stopped" for label, got in outcomes.items()))
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
