"""The limits on what is kept. Records are made by the product, and then aged, multiplied or made sparsely large."""

import json
import os
import time
from pathlib import Path

from nosayso.inbox import store
from nosayso.kernel import prune, state, waiver
from nosayso.kernel.ledger import Ledger
from support import transcripts
from support.faults.limits import calls, stops
from support.faults.limits.doing import DAY, Limit, age, command, doing, here, hook, judged, prompt, repo, turn
from support.faults.site import shift_clock, sparse

KEPT, GONE = "it is kept", "it is gone"
MINUTE = 60


def tell(is_there):
    print(KEPT if is_there else GONE)


def next_day():
    """A new session prunes."""
    age(here().state("pruned"), DAY + MINUTE)
    hook("SessionStart", "later", source="startup")


def a_turn():
    turn(lambda: repo().write({"cart.py": "TOTAL = 1\n"}))
    return Ledger.of(here(), "run")


def text(size):
    hook("UserPromptSubmit", prompt=(said := f"Go{'o' * (size - 7)} now."))
    [kept] = [record["text"] for record in Ledger.of(here(), "run").records() if record["kind"] == "prompt"]
    tell(kept == said)
    assert (kept[:2], kept[-4:], len(kept) < 8100) == ("Go", "now.", True)


def run(seconds, size=0):
    ledger = a_turn()
    sparse(ledger.file, size or ledger.size())
    age(ledger.folder, seconds)
    next_day()
    tell(os.path.exists(ledger.file))


def due(seconds, grown=0):
    age((ledger := a_turn()).folder, 100 * DAY)
    age(here().state("pruned"), seconds)
    sparse(here().state("grown"), grown // prune.BLOCK)
    hook("SessionStart", "later", source="startup")
    tell(os.path.exists(ledger.file))


def snapshot(seconds, size=0):
    """The older of two turns."""
    repo().write({"notes.md": "Mine.\n"})
    turn(lambda: os.unlink("notes.md"))
    [copy] = [file for file in Path(here().state("objects")).iterdir() if file.read_bytes() == b"Mine.\n"]
    hook("UserPromptSubmit", "other", prompt="Go.")
    sparse(copy, size or 6)
    for path in (*Path(here().state("snapshots")).glob("run.*"), *Path(here().state("snapshots")).glob("*.step"), copy):
        age(path, seconds)
    age(Ledger.of(here(), "run").folder, seconds)
    next_day()
    tell(copy.exists())


def scratch_copy(seconds, size=0):
    """Its size is the one on record."""
    stops.writes({"cart.py": "BROKEN = 1\n"})
    note = state.load(file := here().state("copy.json"))
    assert os.path.isdir(here().state("copy"))
    state.save(file, note | {"size": size or note["size"]})
    age(file, seconds)
    next_day()
    tell(os.path.isdir(here().state("copy")))


def built(name):
    def job(seconds):
        a_turn()
        repo().write({(entry := state.folder("builds", "shop", "turbo", "1f.tar.zst")): b"built"})
        age(state.folder("builds", "shop", name), seconds)
        next_day()
        tell(os.path.exists(entry))

    return job


def stopped_call(seconds):
    judged(calls.DROP)
    name = waiver.recent()[0].id
    shift_clock(seconds)
    command("allow", name)


def allowed(seconds):
    stopped_call(0)
    shift_clock(seconds)
    print("Again:")
    judged(calls.DROP)


def pause(seconds):
    command("pause", f"{seconds}s")


def shelf(name, add):
    """All but the last are copies of the first."""

    def job(count):
        add(0)
        [first] = Path(here().shared_state("inbox", name)).iterdir()
        repo().write({first.with_stem(str(at)): first.read_bytes() for at in range(count - 2)})
        age(first, MINUTE)
        store._counts.clear()
        add(1)
        tell(first.exists())

    return job


def a_commit(number):
    prompt()
    doing(lambda: repo().commit({"a.txt": str(number)}), "git commit -am Work")
    hook("Stop", last_assistant_message="I changed it.")


def an_alert(number):
    """A vice that is committed at the second try."""
    repo().commit({f"test_{number}.py": stops.TEST}).write({f"test_{number}.py": stops.SKIPPED}).git("add", "-A")
    for _ in range(2):
        command("git-hook pre-commit")


def a_resolution(number):
    an_alert(number)
    command("inbox resolve", store.read(here(), "alerts")[0]["id"])


def listed(find, key, add, mark):
    """All but the last are copies of the first, of which the oldest is marked."""

    def job(count):
        add()
        document = json.loads((file := find()).read_text("utf-8"))
        document[key] = [mark(document[key][0], at) for at in range(count - 1)]
        file.write_text(json.dumps(document))
        add()
        tell("zebra0." in file.read_text("utf-8"))

    return job


def a_push():
    calls.push(repo().git("rev-parse", "HEAD"))


def a_task():
    if not os.path.exists(".nosayso/teams"):
        command("team new Ship --role builder=cart.py --target claude -y")
    for file in Path(".nosayso/board").glob("*.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"last_id": 10_000}))
    task = json.loads(command("team task add Pay --owner builder --json"))
    command("team task cancel --rev 1 --as builder --note Unwanted", task.get("task", task)["id"])


def indexes(count, seconds=MINUTE):
    def index(name):
        command("usage --all --from", transcripts.Claude(name).user("Go.").say("Done.").save(Path.home()))

    index("first")
    [first] = Path(state.folder("transcripts")).glob("*.db")
    age(first, seconds)
    for at in range(count - 1):
        index(f"s{at}")
    tell(first.exists())


def kept(row, stated, job, margin=0, **more):
    return Limit(row, stated, job, KEPT, GONE, margin, **more)


AUDITS = listed(
    lambda: next(Path(state.folder()).rglob("totals.json")),
    "audits",
    lambda: command("audit --no-base --no-run"),
    lambda one, at: one | {"commit": f"zebra{at}.", "time": time.time()},
)
PUSHES = listed(
    lambda: Path(here().shared_state("pushes.json")), "pushes", a_push, lambda one, at: one | {"ref": f"zebra{at}."}
)
TASKS = listed(
    lambda: next(Path(".nosayso/board").glob("*.json")),
    "tasks",
    a_task,
    lambda one, at: one | {"id": at + 1, "title": f"zebra{at}."},
)
SHELVES = {"commits": a_commit, "alerts": an_alert, "resolved": a_resolution}
LIMITS = [
    kept("Between two prunings", "1 day", due, MINUTE),
    kept("Between two prunings", "100 MB", lambda n: due(0, n), 1 << 20),
    kept("A text in the ledger", "8,000", text),
    kept("Runs of", "90 days", run, MINUTE),
    kept("Runs of", "200 MB", lambda n: run(2 * DAY, n), 1 << 16),
    kept("Runs of", "1 day", lambda n: run(n, 300 << 20), MINUTE),
    kept("Snapshots of", "14 days", snapshot, MINUTE),
    kept("Snapshots of", "1 GB", lambda n: snapshot(DAY, n), 1 << 20),
    kept("Scratch copies", "7 days", scratch_copy, MINUTE),
    kept("Scratch copies", "4 GB", lambda n: scratch_copy(0, n)),
    kept("Builds that checks", "7 days", built(""), MINUTE),
    kept("Builds that checks", "7 days", built("turbo"), MINUTE, case="turbo"),
    Limit("A stopped call", "1 day", stopped_call, "Allowed once", "no call was stopped", MINUTE),
    Limit("A stopped call", "1 hour", allowed, r'Again:(?!.*"deny")', 'Again:.*"deny"', MINUTE),
    Limit("A pause", "1 day", pause, "The gate is paused", "cannot pause"),
    *(kept("The inbox's", "2,000", shelf(name, add), case=name) for name, add in SHELVES.items()),
    kept("Audits; pushes", "400", AUDITS),
    kept("Audits; pushes", "200", PUSHES, case="pushes"),
    kept("Audits; pushes", "200", TASKS, case="tasks"),
    kept("Indexes of", "8", indexes),
    kept("Indexes of", "90 days", lambda n: indexes(2, n), MINUTE),
]
