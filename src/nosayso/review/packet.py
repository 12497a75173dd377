"""What is sent to a judge. Work that is too large for one request is split, and each part has the intent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nosayso.kernel import packs
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.tokens import weight
from nosayso.review.exhibits import Exhibit
from nosayso.review.judges import Prompt
from nosayso.review.masking import masked

_UNSEEN = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]")
"""What could pass for the end of a line, or hide text from a person and not from a model."""


@dataclass(frozen=True)
class Part:
    prompt: Prompt
    mark: str
    """A hash of the material, which therefore cannot hold it. It is the fence, and an approval must repeat it."""


def parts(
    kind: str,
    intent: str,
    checks: Sequence[str],
    exhibits: Sequence[Exhibit],
    tokens: int,
    background: Sequence[tuple[str, str]] = (),
) -> list[Part]:
    pack = packs.load("review")
    files = [f"{exhibit.path} ({exhibit.status})" for exhibit in exhibits]
    head = [
        section("What was asked for", intent or "Nothing is on record.", tokens // 5),
        *(section(title, text, tokens // 5 // len(background)) for title, text in background),
        section("Checks on this very tree", "\n".join(checks) or "None is on record.", tokens // 10),
        section("All the files under review", "\n".join(files), tokens // 10),
    ]
    bodies = list(_bodies(exhibits, tokens - weight("\n\n".join(head))))
    numbered = (f"# Part {number} of {len(bodies)}" for number in range(1, len(bodies) + 1))
    texts = ("\n\n".join([*head, title, body]) for title, body in zip(numbered, bodies, strict=True))
    return [fenced(pack["prompts"]["review"], pack["kinds"][kind], text, _review_form()) for text in texts]


def fenced(instructions: str, values: Json, material: str, form: Json) -> Part:
    """`form` has the schema of each key of the answer."""
    mark = digest(material)[:12]
    told = f"{instructions}\n\n{packs.load('review')['prompts']['fence']}".format(mark=mark, **values)
    schema = _object({"packet": {"type": "string", "enum": [mark]}, **form})
    return Part(Prompt(told, f"<<<{mark}\n{material}\n{mark}>>>", schema), mark)


def _quoted(text: str) -> str:
    return "\n".join(f"> {_visible(line)}" for line in masked(text.replace("\r\n", "\n")).split("\n"))


def section(title: str, text: str, tokens: int) -> str:
    """The surroundings of the work may be shortened, and then say so. The work itself never is."""
    text = _quoted(text)
    if weight(text) > tokens:
        kept = len(text) * tokens // weight(text) // 2
        text = f"{text[:kept]}\n[{len(text) - 2 * kept:,} characters are left out]\n> {text[-kept:]}"
    return f"# {title}\n{text}"


def _bodies(exhibits: Sequence[Exhibit], room: int) -> Iterator[str]:
    """A file stays in one part if it can."""
    body, used = list[str](), 0
    for piece in (piece for exhibit in exhibits for piece in _pieces(exhibit, room)):
        if body and used + weight(piece) > room:
            yield "\n\n".join(body)
            body, used = [], 0
        body.append(piece)
        used += weight(piece) + 1
    yield from ["\n\n".join(body)] * bool(body)


def _pieces(exhibit: Exhibit, room: int) -> Iterator[str]:
    path = _visible(exhibit.path).replace("\n", "\\n")
    rows, used = [f"## {path} ({exhibit.status})"], weight(path) + 10
    for row in (piece for whole in exhibit.rows for piece in _folded(_visible(whole), room // 2)):
        if rows[1:] and used + weight(row) > room:
            yield "\n".join(rows)
            rows, used = [f"## {path} (continued)"], weight(path) + 10
        rows.append(row)
        used += weight(f"{row}\n")
    yield from ["\n".join(rows)] * bool(exhibit.rows)


def _folded(row: str, width: int) -> list[str]:
    """Each piece of a very long line has its number."""
    gutter, text = row[:8], row[8:]
    return [gutter + text[at : at + width] for at in range(0, len(text), width)] or [row]


def _visible(text: str) -> str:
    return _UNSEEN.sub(lambda match: f"<U+{ord(match[0]):04X}>", text)


def _review_form() -> Json:
    """The verdict comes last, so that a model finds before it decides. A small one would fill a list for ever."""
    text = {"type": "string"}
    place = {
        "severity": text | {"enum": ["CRITICAL", "WARNING", "SUGGESTION"]},
        "file": text,
        "line": {"type": "integer"},
    }
    finding = _object(place | dict.fromkeys(("claim", "evidence", "suggested_fix"), text))
    return {
        "checked": {"type": "array", "items": text, "maxItems": 8},
        "findings": {"type": "array", "items": finding, "maxItems": 30},
        "verdict": text | {"enum": ["PASS", "BLOCK"]},
    }


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
