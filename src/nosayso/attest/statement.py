"""A judgement as an in-toto statement of test results, and what can be read back from one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from nosayso import __version__
from nosayso.attest.envelope import WRITE_ANEW
from nosayso.attest.tree_id import tree_id
from nosayso.gate.runs import tree_of
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record, digest
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.tree import Tree, Workspace

TYPE = "https://in-toto.io/Statement/v1"
PREDICATE = "https://in-toto.io/attestation/test-result/v0.1"
RESULTS = ("PASSED", "WARNED", "FAILED")
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}


class Statement(Record):
    """What verifying needs of one."""

    tree: str
    result: str
    commands: dict[str, str]
    """By check, the `command_digest`."""
    folder: str
    """The project's, from the top of the repository."""
    caveats: Sequence[str]


def command_digest(folder: str, run: str) -> str:
    return digest(redact(f"{folder}\n{run}"))


def make(project: Project, tree: Tree, account: Json, when: float, policy: str, passed: Sequence[str] = ()) -> Json:
    """`account` is the gate's, perhaps from a ledger, which leaves out what is empty."""
    checks, workspace = account.get("checks", []), Workspace(project)
    caveats = list(dict.fromkeys(_caveats(account)))
    failed = "failed" in (account["outcome"], *(check["outcome"] for check in checks))
    own = {
        "format": state.FORMAT,
        "version": __version__,
        "time": datetime.fromtimestamp(when, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "project": project.folder,
        "policy": policy,
        **{key: account[key] for key in ("profile", "outcome", "receipt")},
        "caveats": caveats,
        "screenshots": [{"page": shot["page"], "sha256": shot["sha256"]} for shot in account.get("screenshots", ())],
        "checks": [{key: value for key, value in check.items() if key != "failed"} for check in checks],
    }
    predicate = {
        "result": "FAILED" if failed else "WARNED" if caveats or account["outcome"] != "passed" else "PASSED",
        "configuration": [
            {"name": check["name"], "digest": {"sha256": command_digest(check["dir"], check["run"])}}
            | {"annotations": {"run": check["run"], "dir": check["dir"]}}
            for check in account.get("configured", ())
        ],
        **({"passedTests": list(passed)} if passed else {}),
        "failedTests": [name for check in checks for name in check["failed"]],
        "nosayso": own,
    }
    subject = {"name": os.path.basename(workspace.top), "digest": {"gitTree": tree_id(workspace, tree)}}
    return {"_type": TYPE, "subject": [subject], "predicateType": PREDICATE, "predicate": predicate}


def _caveats(account: Json) -> Iterator[str]:
    """All that keeps it from being a whole run of every check, by nosayso, with nothing to remark."""
    results = {check["name"]: check for check in account.get("checks", ())}
    if not account.get("configured"):
        yield "no check is configured"
    for name in (check["name"] for check in account.get("configured", ())):
        if not (check := results.get(name)):
            yield f"{name} was not run"
        elif check["source"] == "agent":
            yield f"{name} is agent-run: nosayso only read the agent's record of it"
        elif check["outcome"] != "passed" or check["left_out"]:
            yield f"{name} {'failed' if check['outcome'] == 'failed' else 'is unchecked, in whole or in part'}"
    yield from (f["brief"] for f in account.get("findings", ()) if f["action"] != "note" or f["outcome"] != "passed")


def of_run(project: Project, ledger: Ledger) -> Json:
    """Of the last stop that was judged. A subagent's is about its own part of the work."""
    if faults := ledger.verify():
        raise Problem(f"{ledger.file} is damaged: {faults[0]}. Run `nosayso check --attest` instead.")
    last = None
    for record in ledger.records():
        last = record if record["kind"] == "judged" and not record.get("actor") else last
    if not last:
        raise Problem(f"no stop of run {ledger.name} has been judged. Run `nosayso check --attest` instead.")
    tree = tree_of(last["tree"], ledger)
    if not tree or tree.fingerprint != last["tree"]:
        raise Problem(f"the tree that run {ledger.name} was judged on is lost. Run `nosayso check --attest` instead.")
    return make(project, tree, last, last["time"], "the one that the work began under")


def _refusal(file: str, cause: str) -> Problem:
    return Problem(f"{file} is not a statement of nosayso's: {cause}. {WRITE_ANEW}")


def _get(value: Any, file: str, kind: type, *keys: str | int) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (KeyError, IndexError, TypeError):
        value = None
    if not isinstance(value, kind):
        raise _refusal(file, f"`{'.'.join(map(str, keys))}` must be {_KINDS[kind]}")
    return value


def read(document: Any, file: str) -> Statement:
    get, refusal = partial(_get, document, file), partial(_refusal, file)
    for key, wanted in (("_type", TYPE), ("predicateType", PREDICATE)):
        if get(str, key) != wanted:
            raise refusal(f"`{key}` must be {wanted}")
    if get(dict, "predicate", "nosayso").get("format") != state.FORMAT:
        raise Problem(f"{file} is not in format {state.FORMAT}, which this nosayso reads. Upgrade nosayso.")
    tree, result = get(str, "subject", 0, "digest", "gitTree"), get(str, "predicate", "result")
    if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", tree):
        raise refusal("`subject.0.digest.gitTree` must be the id of a tree")
    if result not in RESULTS:
        raise refusal(f"`predicate.result` must be one of {', '.join(RESULTS)}")

    def each(*keys: str) -> list[tuple[str | int, ...]]:
        return [(*keys, number) for number in range(len(get(list, *keys)))]

    commands = {get(str, *at, "name"): get(str, *at, "digest", "sha256") for at in each("predicate", "configuration")}
    caveats = [get(str, *at) for at in each("predicate", "nosayso", "caveats")]
    return Statement(tree, result, commands, get(str, "predicate", "nosayso", "project"), caveats)
