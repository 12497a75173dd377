"""Plants one fault of each of the audit's dimensions in a project."""

import json
from pathlib import PurePosixPath

from nosayso.install import site
from nosayso.kernel import project
from nosayso.kernel.lean import digest
from nosayso.kernel.ledger import Ledger

HERE = "⚑"
"""Marks the line at which a fault is to be found."""
BRANCHES = range(70)
KEY = "ghp_" + "8f3kLm9QzXw2Rt5Yb7Nc1Vd4Hs6Jp0Ag3Ue5"
# For each dimension: the file that the text is added to, the rule, and the text.
PYTHON = {
    "integrity": ("source", "debugger-left", "def pause(x):\n    breakpoint()⚑\n    return x"),
    "completeness": ("source", "stub", "def export_rows(rows):⚑\n    raise NotImplementedError"),
    "dead-code": ("source", "unused-name", "def _forgotten(x):⚑\n    return x + 1"),
    "structure": (
        "source",
        "too-complex",
        "def sort_out(x):⚑\n" + "".join(f"    if x == {n}:\n        x += 2\n" for n in BRANCHES),
    ),
    "errors": (
        "source",
        "error-swallowed",
        "def keep(x):\n    try:\n        x.save()\n    except Exception:⚑\n        pass",
    ),
    "typing": ("source", "line-suppressed", "def count(x: int) -> str:\n    return x  # type: ignore⚑"),
    "security": ("source", "secret-added", f'RELEASE_TOKEN = "{KEY}"⚑'),
    "tests": ("test", "test-checks-nothing", "def test_sorting():⚑\n    sorted([2, 1])"),
    "purity": ("test", "always-true", "def test_truth():\n    assert True⚑"),
    "dependencies": ("source", "unknown-import", "import leftpadx  # noqa: F401⚑"),
}
TYPESCRIPT = {
    "integrity": ("source", "debugger-left", "export function pause(x: number) {\n  debugger⚑\n  return x\n}"),
    "completeness": (
        "source",
        "stub",
        "export function exportRows(rows: string[]) {⚑\n  throw new Error('Not implemented')\n}",
    ),
    "dead-code": ("source", "unused-name", "function forgottenSum(x: number) {⚑\n  return x + 1\n}"),
    "structure": (
        "source",
        "too-complex",
        "export function sortOut(x: number) {⚑\n" + "".join(f"  if (x === {n}) x += 2\n" for n in BRANCHES) + "}",
    ),
    "errors": (
        "source",
        "error-swallowed",
        "export function keep(save: () => void) {\n  try {\n    save()\n  } catch {}⚑\n}",
    ),
    "typing": ("source", "type-erased", "export function count(x: any) {⚑\n  return x.length\n}"),
    "security": ("source", "text-run-as-code", "export function work(x: string) {\n  return eval(x)⚑\n}"),
    "tests": ("test", "test-checks-nothing", "it('sorts', () => {⚑\n  Array.of(2, 1).sort()\n})"),
    "purity": ("test", "test-skipped", "it.skip('adds', () => {⚑\n  expect(Math.abs(-1)).toBe(1)\n})"),
    "dependencies": ("source", "unknown-import", "import 'leftpadx'⚑"),
}
ANY = {
    "instructions": (
        "AGENTS.md",
        "too-many-tokens",
        "# Rules\n\n" + "Be brief.\n" * 1500 + "Be very brief. " * 1500 + HERE,
    ),
    "debt": (".nosayso/debt.toml", "debt-expired", ""),
}
DEBT = (
    '[[debt]]⚑\nrule = "stray-file"\npath = "notes.bak"\nid = "{id}"\nreason = "r"\nowner = "o"\nexpires = 2020-01-01'
)


def plant(root, source, test):
    """Gives the rule, the path and the line of each. It installs hooks, so HOME must be a throwaway one."""
    planted, here = {}, project.find(str(root))
    for dimension, (file, rule, text) in (
        (PYTHON if PurePosixPath(source).suffix == ".py" else TYPESCRIPT) | ANY
    ).items():
        path = {"source": source, "test": test}.get(file, file)
        planted[dimension] = rule, path, _add(root / path, text or _expired_debt(root))
    return planted | {"drift": _drift(root, here)} | _runs(here)


def _add(file, text):
    file.parent.mkdir(exist_ok=True)
    whole = f"{file.read_text('utf-8')}\n\n{text}\n" if file.exists() else f"{text}\n"
    file.write_text(whole.replace(HERE, ""), "utf-8")
    return whole.partition(HERE)[0].count("\n") + 1


def _expired_debt(root):

    (root / "notes.bak").write_text("")
    return DEBT.format(id=digest("stray-file ")[:8])


def _drift(root, here):

    (one,) = site.choose(here, "claude", "shared")
    text, _ = one.text_with_hooks(None)
    one.path.parent.mkdir(exist_ok=True)
    before, _, after = text.partition('"timeout": ')
    one.path.write_text(f'{before}"timeout": 1{after}', "utf-8")
    return "hooks-drifted", one.path.relative_to(root).as_posix(), before.count("\n") + 1


def _runs(here):
    ledger = Ledger.of(here, "planted")
    ledger.append("prompt", {"text": "Fix it.", "human": True})
    for rule, brief in (("new-failure", "1 test fails"), ("false-claim", '"all tests pass" is not true')):
        finding = {"rule": rule, "action": "warn", "outcome": "failed", "message": brief, "brief": brief}
        ledger.append("verdict", {"on": "stop", "outcome": "failed", "findings": [finding]})
    return {"behaviour": ("new-failure", ledger.file, 2), "claims": ("false-claim", ledger.file, 3)}


def missed(planted, output):
    """The dimensions whose fault is not in the output of `audit --json`."""
    found = {(one["dimension"], one["rule"], one["path"], one["line"]) for one in json.loads(output)["findings"]}
    return {dimension: where for dimension, where in planted.items() if (dimension, *where) not in found}
