"""Reads a judge's answer. A block is taken in any form that can be understood, an approval only in the right one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from nosayso.kernel import packs, render
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.lean import Json

RULE = "review"
MOST_TRIES = 200
_KEY = re.compile(r'(?i)"(?:verdict|findings)"\s*:')
_OBJECTION = re.compile(r"\bBLOCK|(?i:\bcritical\b|\bverdict\W+block)")


@dataclass
class Reading:
    findings: list[Finding] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    fault: str = ""
    """Why it is no approval, though nothing in it may block."""
    objects: bool = False
    """The judge may have meant to block. No other answer can then stand in for this one as a pass."""

    @property
    def blocks(self) -> bool:
        return any(finding.action == "stop" for finding in self.findings)


def read(text: str, mark: str, lengths: Mapping[str, int]) -> Reading:
    """`lengths` has the number of lines of each file under review."""
    said = _without_thoughts(text)
    answers = [found for found in objects_in(said) if "verdict" in found or "findings" in found]
    if not answers:
        return Reading(fault="the answer holds no verdict in JSON", objects=bool(_OBJECTION.search(text)))
    reading = Reading()
    for answer in answers:
        _take(answer, lengths, reading)
    if not any(answer.get("packet") == mark for answer in answers):  # It may be a quotation from the material.
        reading.fault = reading.fault or "the answer does not name the packet"
    if not (reading.findings or reading.checked):
        reading.fault = reading.fault or "the answer names neither a finding nor anything that was checked"
    keys = sum(key in answer for answer in answers for key in ("verdict", "findings"))
    if len(_KEY.findall(said)) > keys:
        reading.fault = "the answer holds a second verdict, which cannot be read"
    reading.objects |= bool(reading.fault and _OBJECTION.search(said))
    return reading


def objects_in(text: str) -> Iterator[Json]:
    """Models wrap JSON in prose and in fences. Keys come in lower case."""
    decoder, at = json.JSONDecoder(object_pairs_hook=_keys, strict=False), text.find("{")
    for _ in range(MOST_TRIES):
        if at < 0:
            return
        try:
            found, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            end = at + 1
        else:
            yield found
        at = text.find("{", end)


def _without_thoughts(text: str) -> str:
    return text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text


def _keys(pairs: list[tuple[str, Any]]) -> Json:
    found = {key.lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        raise ValueError("a key is given twice")
    return found


def _take(answer: Json, lengths: Mapping[str, int], reading: Reading) -> None:
    verdict, items = str(answer.get("verdict")).strip().upper(), answer.get("findings")
    if isinstance(checked := answer.get("checked") or answer.get("checked_classes"), list):
        reading.checked += (one_line(render.line(str(kind))) for kind in checked if str(kind).strip())
    if verdict != "PASS":
        reading.fault = f"its verdict is {one_line(verdict, 20)}, with no critical finding in place"
        reading.objects = True
    if not isinstance(items, list):
        reading.fault, reading.objects = "`findings` is not a list", reading.objects or bool(items)
    for item in items if isinstance(items, list) else filter(None, [items]):
        finding = _finding(item, lengths)
        if finding and finding.path:
            reading.findings.append(finding)
        elif finding and finding.action != "stop":
            reading.findings.append(finding.replace(rule="review-unplaced", action="note"))
        else:
            reading.fault = "a critical finding points to no line that exists" if finding else "a finding is ill-formed"
            reading.objects = True
            if finding:
                reading.findings.append(finding.replace(rule="review-unplaced", action="warn", outcome="unchecked"))


def _finding(item: object, lengths: Mapping[str, int]) -> Finding | None:
    """With no `path` if its place does not exist, and None if there is no telling how grave it is."""
    if not isinstance(item, dict):
        return None
    severity, words = str(item.get("severity")).strip().lower(), packs.load("review")["severities"]
    if not (action := next((action for action in words if severity in words[action]), None)):
        return None
    said = (item.get("claim") or item.get("message") or item.get("description"), item.get("evidence"))
    claim, evidence, fix = (render.line(str(text or "")) for text in (*said, item.get("suggested_fix")))
    claim = claim or evidence or "The judge gives no reason."
    details = tuple(f"{label}: {text}" for label, text in (("Evidence", evidence), ("Fix", fix)) if text)
    finding = Finding(RULE, action, claim, one_line(claim, 60), details, "failed" if action == "stop" else "passed")
    named = str(item.get("file") or item.get("path") or "")
    number = re.search(r"-?\d{1,9}", str(item.get("line") or named.rpartition(":")[2] * (":" in named)))
    path, line = _path(re.sub(r":[\d-]+$", "", named), lengths), int(number[0]) if number else 0
    if path and 1 <= line <= lengths[path]:
        return finding.replace(message=f"{path}:{line}  {claim}", keys=(claim,), path=path, line=line)
    return finding.replace(message=f"At no line that exists ({one_line(named, 80) or 'no file'}:{line}): {claim}")


def _path(named: str, lengths: Mapping[str, int]) -> str:
    """A judge may add `b/` or `./` to a path, or leave its folders out."""
    if named in lengths:
        return named
    named = re.sub(r"^(?:[ab.]/)", "", named.strip().replace("\\", "/"))
    fitting = [named] if named in lengths else [path for path in lengths if path.endswith(f"/{named}")]
    return fitting[0] if len(fitting) == 1 else ""
