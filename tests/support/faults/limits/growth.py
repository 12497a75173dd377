"""What has no limit, at ten times the size."""

from nosayso.kernel.ledger import Ledger
from support import openspec, transcripts
from support.faults import formats
from support.faults.limits.calls import DROP, STOPPED
from support.faults.limits.doing import (
    Limit,
    command,
    configure,
    doing,
    here,
    hook,
    judged,
    many,
    prompt,
    repo,
    stop,
    turn,
)
from support.faults.limits.stops import BLOCKED, SKIPPED, TEST, failing, writes


def repeated(text, count):
    return "".join(text.replace("@", str(at + 500)) for at in range(count))


def edited(name, text, start="", end=""):
    """Each of so many parts of one file is edited, and a test elsewhere is skipped."""

    def job(count):
        old = start + repeated(text, count) + end
        repo().commit({name: old, "test_z.py": TEST})
        writes({name: old.replace("old", "new"), "test_z.py": SKIPPED})

    return job


def removed_tests(count):
    repo().commit({"test_a.py": repeated("def test_@():\n    assert f(@) == 1\n\n", count)})
    writes({"test_a.py": repeated("def test_b@():\n    assert g('@') == 2\n\n", count // 2)})


def long_run(count):
    prompt()
    ledger = Ledger.of(here(), "run")
    for at in range(count):
        ledger.append("call", {"action": "read", "tool": "Read", "paths": [f"/a{at}"], "call": str(at)})
    judged(DROP)
    command("log last")


def runs(count):
    for at in range(count):
        Ledger.of(here(), f"run{at}").append("prompt", {"text": "Go.", "agent": "claude"})
    hook("SessionStart", source="startup")
    command("log -n", count)


def rules(count):
    configure(
        "", {".nosayso/rules/a.toml": repeated(formats.RULE.replace("use-pnpm", "a@").replace('"npm', '"n@'), count)}
    )
    judged("n500 install")


def lessons(count):
    many(".nosayso/memory/{}.md", count, formats.ENTRY.replace("Totals", "Totals of part@"))
    command("memory search part7")


def requirements(count):
    spec = f"# Spec\n\n## Purpose\n{openspec.PURPOSE}\n\n## Requirements\n\n"
    repo().write({"openspec/specs/a/spec.md": spec + repeated(openspec.block("Old @", "One"), count)})
    delta = "## ADDED Requirements\n" + repeated(openspec.block("New @", "One"), count)
    repo().write({"openspec/changes/grow/specs/a/spec.md": delta})
    command("spec archive grow")


def instructions(count):
    many(".nosayso/instructions/{}.md", count, "---\npaths: [a@.py]\n---\nMind part @.\n")
    command("sync")


def imports(count):
    repo().write({f"m{at}.py": f"import m{(at + 1) % count}\n" for at in range(count)})
    command("graph")


def session(count):
    made = transcripts.Claude(cwd=repo().root)
    for at in range(count):
        made.user(f"Mend part {at}.").shell(f"pytest a{at}", "1 failed", 1).say("Done. All tests pass.")
    command("reflect --from", made.save(repo().path.parent / "home"))


def manifests(count):
    many("a{}/requirements.txt", count, "click\n")
    repo().commit()
    writes({"cart.py": "import zebra\n\nTOTAL = zebra.count\n"})


def commits(count):
    hook("SessionStart", source="startup")
    prompt()
    doing(lambda: [repo().commit({"a.txt": str(at)}, f"Step {at}.") for at in range(count)], "git commit")
    stop()
    command("inbox --json")


JOBS = {
    "suppressions": (lambda n: writes({"a.py": repeated("a@ = f(@)  # noqa\n", n)}), 500, "nosayso"),
    "swallowed errors": (
        lambda n: writes(
            {"a.py": repeated("def f@():\n    try:\n        g()\n    except Exception:\n        pass\n", n)}
        ),
        300,
        "nosayso",
    ),
    "changed files": (lambda n: turn(lambda: many("a/{}.txt", n)), 200, "nosayso"),
    "runs": (runs, 200, "run7"),
    "manifests": (manifests, 300, "zebra"),
    "commits of one call": (commits, 50, "Step 0"),
    "Python tests": (edited("test_a.py", "def test_@():\n    assert old(@) == 1\n\n"), 1000, BLOCKED),
    "assertions": (edited("test_a.py", "    assert old(@) == 1\n", "def test_a():\n"), 400, BLOCKED),
    "functions": (edited("a.py", "def f@(a):\n    if a == @:\n        return old(1)\n    return a\n\n"), 1000, BLOCKED),
    "JavaScript tests": (
        edited("a.test.js", "  it('a@', () => { expect(old(@)).toBe(1) })\n", "describe('a', () => {\n", "})\n"),
        1000,
        BLOCKED,
    ),
    "Go tests": (
        edited("a_test.go", "func TestA@(t *testing.T) {\n\tif old(@) != 1 {\n\t\tt.Fail()\n\t}\n}\n", "package a\n"),
        1000,
        BLOCKED,
    ),
    "Rust tests": (
        edited("src/a.rs", "#[test]\nfn a@() { assert_eq!(old(@), 1); }\n", "mod tests {\n", "}\n"),
        1000,
        BLOCKED,
    ),
    "removed tests": (removed_tests, 500, "test_500 removed"),
    "failures": (lambda n: failing(repeated("cart.py:@:1: E@ zebra\n", n)), 2000, BLOCKED),
    "events of a run": (long_run, 1000, STOPPED),
    "rules": (rules, 100, STOPPED),
    "memory entries": (lessons, 500, "Totals of part7"),
    "requirements": (requirements, 300, "rchived"),
    "instructions": (instructions, 50, "Created"),
    "modules": (imports, 300, "cycle"),
    "turns of a transcript": (session, 300, "session"),
}
LIMITS = [Limit("Anything else", "", job, under, size=size, case=case) for case, (job, size, under) in JOBS.items()]
