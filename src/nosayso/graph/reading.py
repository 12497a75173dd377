"""All that is learnt from one file, from one parse of it."""

from __future__ import annotations

import marshal
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from nosayso.diff import files, language, outline, whole
from nosayso.diff.outline import Import, Symbol
from nosayso.diff.pair import Pair
from nosayso.diff.records import Hit
from nosayso.diff.source import line_of
from nosayso.graph import mentions
from nosayso.graph.mentions import Mention
from nosayso.kernel.lean import Record
from nosayso.kernel.redact import redact
from nosayso.kernel.rule import Rule


class Contents(NamedTuple):
    imports: Sequence[Import] = ()
    symbols: Sequence[Symbol] = ()
    uses: Mapping[str, int] = {}
    """How often each name stands in the code, other than in comments and strings, or to be imported or defined."""
    quoted: frozenset[str] = frozenset()
    """The words in its strings, docstrings aside. Of a file that is neither code nor a document, all its words."""
    mentions: Sequence[Mention] = ()
    hits: Sequence[Hit] = ()
    """Before any rule has seen them. See `Survey.vices`."""

    def pack(self) -> bytes:
        rows = [list(map(tuple, each)) for each in (self.imports, self.symbols, self.mentions)]
        return marshal.dumps((*rows, dict(self.uses), self.quoted, [hit.fields() for hit in self.hits]))


class Reading(Record):
    path: str
    role: str
    """For code: `source`, `tests` or `example`. Else `document`, `fixture` or `other`."""
    language: str = ""
    """The name of its pack in `packs/syntax`."""
    skipped: str = ""
    """Why it was not judged. Code that is generated or does not parse still has its outline, as far as it was seen."""
    lines: int = 0
    manifest: str = ""
    """The text, if it tells how imports are resolved."""
    unsought: Sequence[str] = ()
    """The vices that were not looked for, because a part of it is too long."""
    packed: bytes = Contents().pack()

    @cached_property
    def contents(self) -> Contents:
        """Unpacking those of all files is slow. `Survey.each` needs only those of the files that have changed."""
        imports, symbols, named, uses, quoted, hits = marshal.loads(self.packed)
        return Contents(
            list(map(Import._make, imports)),
            list(map(Symbol._make, symbols)),
            uses,
            quoted,
            list(map(Mention._make, named)),
            [Hit(**hit) for hit in hits],
        )


def blank(path: str, skipped: str = "") -> Reading:
    """What the path alone tells."""
    spoken = language.of(path)
    if files.is_a("fixtures", path):
        return Reading(path, "fixture", skipped=skipped)
    if spoken:
        return Reading(path, files.role(path), spoken.name, skipped)
    return Reading(path, "document" if mentions.is_document(path) else "other", skipped=skipped)


def read(path: str, data: bytes, rules: Sequence[Rule]) -> Reading:
    text, skipped = files.decode(data)
    if skipped:
        return blank(path, skipped)
    is_generated = files.is_generated(text) and not files.is_a("kept_by_hand", path)
    reading = blank(path, "generated" if is_generated else "").replace(lines=len(text.splitlines()))
    judged, pair, contents = bool(rules) and not reading.skipped, None, Contents()
    if spoken := language.of(path):
        pair = Pair(path, "", text, spoken)
        imports, symbols, uses, quoted = outline.of(pair.new)
        contents = Contents(imports, symbols, uses, _harmless(quoted, text))
        if fault := pair.new.fault:
            reading, pair = reading.replace(skipped=reading.skipped or f"does not parse (line {line_of(fault)})"), None
    elif reading.role == "document":
        contents = Contents(mentions=list(mentions.of(path, text)))
    elif not files.is_a("locks", path):
        contents = Contents(quoted=frozenset(outline.WORD.findall(redact(text))))
        reading = reading.replace(manifest=text if files.is_a("manifests", path) else "")
    if judged:
        contents = contents._replace(hits=whole.hits(path, text, pair, rules))
    return reading.replace(packed=contents.pack(), unsought=sorted(pair.new.unsought) if pair and judged else ())


def _harmless(words: set[str], text: str) -> frozenset[str]:
    """Readings are stored, so the words of a text's secrets are left out."""
    redacted = redact(text)
    return frozenset(words if redacted == text else words.intersection(outline.WORD.findall(redacted)))
