"""How often the check before an edit parses one, and what it then finds.

python dev.py python benchmarks/edits.py [TRANSCRIPTS]

Without a folder of Claude Code transcripts, it plays the edits of the model-written turns in `scenarios`.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import done

from nosayso import audit
from nosayso.audit.edit_words import suspects
from nosayso.kernel import policy, project
from nosayso.kernel.event import Edit, Event
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session
from nosayso.work.stock import take_stock
from support.repo import Repo


def session_in(repo, name, prompt=""):
    home = project.find(repo.root)
    session = Session(home, policy.load(home), Ledger.of(home, name), lambda: None)
    if prompt:
        take_stock(Event("prompt", "claude", name, 0, repo.root, text=prompt, human=True), session)
    return session


def weigh(session, edit, label):
    verdict = audit.handle(Event("call", "claude", "", 0, "", action="write", edits=(edit,)), session)
    for finding in verdict.findings if verdict else ():
        print(f"{label:40} {finding.action}  {finding.message[:110]}")
    found = {"parsed": suspects([edit], session), "told": verdict and verdict.findings}
    return Counter(["edits", *filter(found.get, found), *["stopped"] * bool(verdict and verdict.blocks)])


def scenarios(folder):
    for number, scenario in enumerate(done.scenarios()):
        repo = done.create(scenario["project"], folder / str(number))
        for step in (step for step in scenario["before"] if not isinstance(step, str)):
            done.perform(step, repo)
        session = session_in(repo.commit(), "run", scenario["prompt"])
        for step in (done.spelt_out(step, scenario) for step in scenario["steps"]):
            try:
                edit = None if isinstance(step, str) else Edit(str(repo / step[1]), "replace", done.edited(step, repo))
            except (AssertionError, OSError):  # It rests on a command, and none is run.
                break
            if edit:
                yield scenario["label"], weigh(session, edit, f"{scenario['label']} {scenario['name']}")
                done.perform(step, repo)


def transcripts(folder, source):
    repo, seen = Repo.create(folder / "app").commit(), set()
    for file in sorted(source.glob("*.jsonl")):
        session = session_in(repo, file.stem)
        for row in (json.loads(line) for line in file.read_bytes().splitlines() if b'"originalFile"' in line):
            result = row.get("toolUseResult")
            if isinstance(result, dict) and "filePath" in result and row.get("uuid") not in seen:
                seen.add(row.get("uuid"))
                name = "/".join(Path(result["filePath"]).parts[1:][-4:])
                repo.write({name: result.get("originalFile") or ""})
                old, new = result.get("oldString"), result.get("newString", result.get("content", ""))
                edit = Edit(str(repo / name), *(("change", new, old, ((old, new),)) if old else ("replace", new)))
                yield "real", weigh(session, edit, file.stem[:8])


def main():
    with tempfile.TemporaryDirectory() as folder:
        done.isolate(os.path.realpath(folder))
        totals = {}
        for label, counts in transcripts(Path(folder), Path(sys.argv[1])) if sys.argv[1:] else scenarios(Path(folder)):
            totals.setdefault(label, Counter()).update(counts)
    for label, counts in totals.items():
        print(label, ", ".join(f"{counts[key]:,} {key}" for key in ("edits", "parsed", "told", "stopped")))


if __name__ == "__main__":
    main()
