"""Every store, as a numbered write and a check that the writes which were acknowledged are all there.

A write is acknowledged if it returns. One that was not may be there or not, but never by half.
"""

import json
import os
import time
from pathlib import Path

from nosayso import shelf
from nosayso.audit import totals
from nosayso.flow.run import Run
from nosayso.gate import pause
from nosayso.guard.undo import steps
from nosayso.handoff import record
from nosayso.inbox import listing, store
from nosayso.kernel import policy, waiver
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.log.index import Index
from support import transcripts
from support.faults.site import fire, nosayso
from support.openspec import PURPOSE, block

CONFIG = '[checks.tests]\nrun = "git grep -q -L --untracked BROKEN -- cart.py"\n'
FILES = {".nosayso/config.toml": CONFIG, "cart.py": "TOTAL = 0\n"}


def mark(n):
    return f"item{n:04}x"


def call(session, tool, given, carry_out=lambda: None):
    fields = {"tool_name": tool, "tool_input": given, "tool_use_id": os.urandom(8).hex()}
    reply = fire(session, "PreToolUse", **fields)
    if "permissionDecision" not in reply:
        carry_out()
        fire(session, "PostToolUse", **fields, tool_response={"stdout": ""})
    return reply


def put(name, text):
    """The harness's own writes are whole, so that any half-written file is the product's."""
    (file := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    (draft := Path(f"../draft{os.getpid()}")).write_text(text)
    draft.replace(file)


def turn(session, prompt, files, message="I changed it."):
    fire(session, "UserPromptSubmit", prompt=prompt)
    for name, text in files.items():
        old = Path(name).read_text() if os.path.exists(name) else ""
        given = {"file_path": os.path.abspath(name), "old_string": old, "new_string": text}
        reply = call(session, "Edit", given, lambda name=name, text=text: put(name, text))
        assert "permissionDecision" not in reply, reply
    return fire(session, "Stop", last_assistant_message=message)


def passing_turn(*given):
    reply = turn(*given)
    assert '"block"' not in reply, reply
    if "unchecked" in reply:
        raise Problem(reply)


class Store:
    files = FILES
    in_project = False
    """It lies in the project, so it must work where the home is read-only."""

    expires = False
    is_shared = True
    """Several processes may write to it at once, and each write stands."""

    def __init__(self, site):
        self.site, self.project = site, site.project

    def create(self):
        self.site.repo.git("init", "-q", "-b", "main")
        self.site.repo.commit(self.files)
        self.project.trust(policy.load(self.project).checks)
        self.prepare()

    def prepare(self):
        pass

    def stage(self, n):
        """What somebody else does before the write."""

    def check(self, done):
        text = self.read()
        assert not (lost := [n for n in done if mark(n) not in text]), f"lost {lost}"


class Ledgers(Store):
    """With their heads, and the Workbench's index, which is only ever in memory."""

    def write(self, n):
        for _ in range(3):
            Ledger.of(self.project, f"run{n // 4}").append("prompt", {"text": mark(n) + " word" * (n * 97 % 1500)})

    def read(self):
        ledgers = Ledger.all_of(self.project)
        assert not (faults := [fault for ledger in ledgers for fault in ledger.verify()]), faults
        assert len(Index(self.project).runs()) == len(ledgers)
        return " ".join(record["text"][:9] for ledger in ledgers for record in ledger.records())


class Trust(Store):
    def write(self, n):
        self.project.trust([Check("tests", mark(n))])

    def check(self, done):
        assert all(self.project.trusts(Check("tests", mark(n))) for n in done)


class Turns(Store):
    """The gate's state, and undo's snapshots."""

    is_shared = False

    def write(self, n):
        passing_turn(f"run{n // 8}", mark(n), {"cart.py": f"TOTAL = {n + 1}\n"})

    def read(self):
        assert not [fault for ledger in Ledger.all_of(self.project) for fault in ledger.verify()]
        snapshots = Path(self.project.state("snapshots"))
        nosayso("undo", "--list")
        return " ".join(file.read_text() for file in snapshots.iterdir() if file.suffix in (".step", ".open"))


class Restore(Store):
    is_shared = False
    OLD, NEW = ({f"docs/{n}.txt": f"{word}\n" * 2000 for n in range(3)} for word in ("old", "new"))
    files = FILES | OLD

    def prepare(self):
        passing_turn("run", "Renew the docs.", self.NEW)

    def write(self, n):
        nosayso("undo", steps.latest_first(steps.saved(self.project))[0].id)

    def check(self, done):
        assert all(Path(name).read_text() in (self.OLD[name], self.NEW[name]) for name in self.OLD)


class Waivers(Store):
    expires = True

    def write(self, n):
        """The command is only text in a payload."""
        assert "permissionDecision" in call("run", "Bash", {"command": f"dropdb {mark(n)}"})
        if not (blocks := [block for block in waiver.recent() if mark(n) in block.command]):
            raise Problem("the stop was not recorded")
        nosayso("allow", blocks[0].id)

    def check(self, done):
        assert sum(name.endswith(".allowed") for name in os.listdir(waiver.state.folder("blocks"))) >= len(done)
        waiver.recent()


class Pauses(Store):
    is_shared = False
    expires = True

    def write(self, n):
        nosayso("pause", "1h", "--reason", mark(n))

    def check(self, done):
        assert pause.reason(self.project).partition("(")[2] >= mark(done[-1])


class Caches(Store):
    """The policy's, the packs' and the import graph's."""

    is_shared = False
    in_project = True

    def stage(self, n):
        self.site.repo.write({".nosayso/config.toml": CONFIG.replace("tests", mark(n)), "cart.py": f"TOTAL = {n}\n"})

    def write(self, n):
        assert [check.name for check in policy.load(self.project).checks] == [mark(n)]
        nosayso("graph")

    def check(self, done):
        assert policy.load(self.project).checks[0].name in Path(self.project.config).read_text()


class Installs(Store):
    """The record, the launcher and the agents' settings."""

    is_shared = False
    OWN = '{\n  "model": "mine"\n}\n'
    FILE = ".claude/settings.local.json"

    def prepare(self):
        put(self.FILE, self.OWN)

    def write(self, n):
        nosayso("init", "--agent", "claude")
        assert "hooks" in Path(self.FILE).read_text()
        nosayso("uninstall")
        assert Path(self.FILE).read_text() == self.OWN

    def check(self, done):
        assert json.loads(Path(self.FILE).read_text())["model"] == "mine"


class Flows(Store):
    is_shared = False
    in_project = True

    def write(self, n):
        if Run.active(self.project):
            nosayso("flow", "cancel", "not needed")
        nosayso("flow", "start", f"Add {mark(n)} to the cart", "--name", mark(n))

    def read(self):
        return nosayso("flow", "status", "--all", "--json")


class Board(Store):
    in_project = True

    def prepare(self):
        nosayso("team", "new", "Ship the cart", "--role", "builder=cart.py", "--target", "claude", "-y")

    def write(self, n):
        nosayso("team", "task", "add", mark(n), "--owner", "builder")

    def read(self):
        return nosayso("team", "task", "list", "--all")


class Specs(Store):
    in_project = True
    NAMES = ("cart", "pay")
    SPEC = f"# Spec\n\n## Purpose\n{PURPOSE}\n\n## Requirements\n\n{block('Add', 'One')}"
    files = FILES | dict.fromkeys((f"openspec/specs/{name}/spec.md" for name in NAMES), SPEC)

    def stage(self, n):
        delta = f"## ADDED Requirements\n{block(mark(n), 'One')}"
        self.site.repo.write({f"openspec/changes/{mark(n)}/specs/{name}/spec.md": delta for name in self.NAMES})

    def write(self, n):
        nosayso("spec", "archive", mark(n))

    def read(self):
        nosayso("spec", "list", "--specs")
        cart, pay = (Path(f"openspec/specs/{name}/spec.md").read_text() for name in self.NAMES)
        archived = os.listdir("openspec/changes/archive")
        assert cart == pay
        assert cart.count("Requirement: item") == len(archived)
        return cart


class Memory(Store):
    """The entries, and their index."""

    in_project = True

    def write(self, n):
        nosayso("memory", "add", f"The warehouse calls this part {mark(n)}.", "--title", mark(n))

    def read(self):
        return nosayso("memory", "search", "warehouse", "-n", 1000, "--json")


class Progress(Store):
    in_project = True

    def write(self, n):
        nosayso("memory", "record", "complete", "--task", mark(n))

    def read(self):
        return nosayso("memory", "log", "--all", "--json")


class Transcripts(Store):
    def stage(self, n):
        transcripts.Claude(mark(n), f"/{mark(n)}", time.time()).user("Go.").say("Done.").save(self.site.home)

    def write(self, n):
        self.check([n])

    def read(self):
        return nosayso("usage", "--by", "project", "--all", "-n", 1000, "--json")


class Audits(Store):
    def write(self, n):
        record = {"time": time.time(), "commit": mark(n), "outcome": "passed", "dimensions": {}}
        totals.note(self.project, {"record": record, "last": {}})
        if mark(n) not in self.read():
            raise Problem("it is left out of the history, and the audit goes on")

    def read(self):
        return str(totals.history(self.project))


class Inbox(Store):
    def write(self, n):
        store.alert(self.project, "test", mark(n), mark(n))
        if n % 3:
            nosayso("inbox", "resolve", store.new_item("test", mark(n), "").id)

    def read(self):
        return str(listing.waiting(self.project) + listing.resolved(self.project))


class Handoffs(Store):
    is_shared = False

    def prepare(self):
        turn("run", "Change the total.", {"cart.py": "TOTAL = 1\n"})

    def write(self, n):
        nosayso("handoff", "--note", mark(n))
        nosayso("handoff", "--write")

    def check(self, done):
        for text in (nosayso("handoff"), Path(record.FILE).read_text()):
            assert text[text.index("item0") :] >= mark(done[-1]), text


class Sync(Store):
    """Its manifest, and the files that it shares with the person."""

    is_shared = False
    in_project = True
    OWN = "# Shop\n\nThe person wrote this.\n"
    files = FILES | {"AGENTS.md": OWN}

    def stage(self, n):
        scoped = f"---\npaths: [cart.py]\n---\nMind {mark(n)}.\n"
        self.site.repo.write(
            {".nosayso/instructions/all.md": f"Mind {mark(n)}.\n", ".nosayso/instructions/cart.md": scoped}
        )

    def write(self, n):
        nosayso("sync")
        nosayso("sync", "--check")

    def check(self, done):
        text = Path("AGENTS.md").read_text()
        assert self.OWN in text
        assert text[text.index("item0") :] >= mark(done[-1])


class Fleet(Store):
    def stage(self, n):
        (self.site.repo.path.parent / mark(n) / ".git").mkdir(parents=True)

    def write(self, n):
        nosayso("fleet", "add", f"../{mark(n)}")

    def read(self):
        return nosayso("fleet", "list", "--json")


class Exports(Store):
    """A record may be sent twice, and must be sent."""

    def stage(self, n):
        self.site.run(lambda: Ledger.of(self.project, mark(n)).append("prompt", {"text": "Go.", "agent": "claude"}))

    def write(self, n):
        nosayso("export", "--new")

    def check(self, done):
        sent = self.site.heard + nosayso("export", "--new")
        assert all(ledger.name in sent for ledger in Ledger.all_of(self.project))


class Archives(Store):
    """`archive`, `reset` and the way back."""

    is_shared = False
    files = FILES | {".nosayso/instructions/all.md": "Mind the cart.\n", ".nosayso/progress/note.txt": "Kept.\n"}

    def write(self, n):
        self.check([])
        nosayso("reset" if n % 4 == 3 else "archive")
        nosayso("archive", "--restore", "last")

    def check(self, done):
        for box in shelf.boxes(self.project):
            nosayso("archive", "--restore", box.id)
        assert all(Path(name).read_text() == text for name, text in self.files.items())


STORES = {kind.__name__.lower(): kind for kind in Store.__subclasses__()}
