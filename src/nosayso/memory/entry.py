"""One entry of memory: a concept of the Open Knowledge Format, version 0.2 or 0.1."""

from __future__ import annotations

import json
import posixpath
import re
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from nosayso.kernel.frontmatter import Document
from nosayso.kernel.lean import Json, Record, digest
from nosayso.memory.trust import TRUST

STATUSES = ("draft", "stable", "deprecated")
LINEAGE = "urn:nosayso:entry:"
_BOOKKEEPING = ("verified", "status", "generated", "timestamp", "sources", "deprecated")
_CITATIONS = re.compile(r"(?ims)^#+ *Citations *$(.*?)(?=^#|\Z)")
_CITATION = re.compile(r"\]\(([^)\s]+)\)|(https?://[^\s>)\]]+)")


class Entry(Record):
    id: str
    """Its path in the bundle, without `.md`."""
    document: Document

    def text(self, key: str) -> str:
        """A field on one line, whatever YAML took it for."""
        return _text(self.document.get(key))

    @property
    def title(self) -> str:
        return self.text("title") or posixpath.basename(self.id).replace("-", " ").replace("_", " ")

    @property
    def description(self) -> str:
        return self.text("description")

    @property
    def body(self) -> str:
        return normalize("NFC", self.document.body.strip())

    @property
    def tags(self) -> list[str]:
        tags = self.document.get("tags")
        return list(filter(None, map(_text, tags.split(",") if isinstance(tags, str) else _listed(tags))))

    @property
    def status(self) -> str:
        return normalize("NFKC", self.text("status")).lower().rstrip(".") or "stable"

    @property
    def deprecation(self) -> Json:
        """`at`, `reason` and `successor`, as far as they were given."""
        return next(iter(_mappings(self.document.get("deprecated"), "reason")), {})

    @property
    def expires(self) -> float | None:
        return moment(self.document.get("stale_after"))

    def is_expired(self, now: float) -> bool:
        return self.expires is not None and now >= self.expires

    @property
    def generated(self) -> Json:
        """`by` and `at`, as far as they are known. Version 0.1 has only a `timestamp`."""
        stamps = _mappings(self.document.get("generated"), "by")
        return {"at": self.document.get("timestamp")} | (stamps[0] if stamps else {})

    @property
    def written(self) -> float:
        """When it last really changed; 0 if it does not say."""
        return moment(self.generated["at"]) or 0

    @property
    def confirmed(self) -> float:
        """When it was last known to hold."""
        return max([self.written, *(moment(review.get("at")) or 0 for review in self.reviews)])

    @property
    def verified(self) -> list[Json]:
        return [review for review in _mappings(self.document.get("verified"), "by") if review.get("by")]

    @property
    def reviews(self) -> list[Json]:
        """Those of `verified` that are of the entry as it is now. Other tools' have no seal, so their time decides."""
        return [
            review
            for review in self.verified
            if (review["seal"] == self.seal if "seal" in review else (moment(review.get("at")) or 1e18) >= self.written)
        ]

    @property
    def trust(self) -> str:
        """What the file says. `trust.of` knows whether a person really said it."""
        return TRUST[max((1 + is_human(review["by"]) for review in self.reviews), default=0)]

    @property
    def sources(self) -> list[Json]:
        """Version 0.1 has a list of citations in the body."""
        sources = [one for one in _mappings(self.document.get("sources"), "resource") if one.get("resource")]
        cited = None if sources else _CITATIONS.search(self.body)
        return [{"resource": link or url} for link, url in _CITATION.findall(cited[1])] if cited else sources

    @property
    def about(self) -> dict[str, str]:
        """The paths that it cites, each with the fingerprint that the file had then, if that was noted."""
        cited = ({"resource": self.text("resource")}, *self.sources)
        return {path: _text(one.get("fingerprint")) for one in cited if (path := path_of(one["resource"]))}

    @property
    def seal(self) -> str:
        """Changes with anything that a reviewer has agreed to."""
        said = {key.lower(): value for key, value in self.document.values.items() if key.lower() not in _BOOKKEEPING}
        cited = [source["resource"] for source in self.sources]
        content = json.dumps([said, cited, " ".join(self.body.split())], sort_keys=True, ensure_ascii=False)
        return f"sha256:{digest(_text(content))[:32]}"

    @property
    def urn(self) -> str:
        """Names what it teaches, wherever it is kept. A copy that is reworded cites this among its sources."""
        words = f"{self.title} {self.description} {self.body}".casefold().split()
        return LINEAGE + digest(" ".join(word.rstrip(".,;:!") or word for word in words))[:16]

    @property
    def origin(self) -> str:
        """The same for an entry and all its copies."""
        cited = (_text(source["resource"]) for source in self.sources)
        return next((resource for resource in cited if resource.startswith(LINEAGE)), self.urn)


def is_human(actor: object) -> bool:
    return _text(actor).lower().startswith("human:")


def path_of(resource: object) -> str:
    """The file or folder that a resource names, less its line numbers. Empty for a URL, prose or a way out."""
    path = re.sub(r"#.*|:\d+(?:[-:]\d+)?$", "", _text(resource)).replace("\\", "/")
    if not path or ":" in path or (" " in path and "/" not in path and not re.search(r"\.\w+$", path)):
        return ""
    path = posixpath.normpath(path.lstrip("/"))
    return "" if path.split("/")[0] in (".", "..") else path


def moment(value: object) -> float | None:
    """An ISO 8601 time in seconds. One with no offset is in UTC."""
    try:
        time = datetime.fromisoformat(_text(value).upper())
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    except ValueError:
        return None


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _text(value: object) -> str:
    return "" if value is None else " ".join(normalize("NFC", str(value)).split())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _mappings(value: Any, main: str) -> list[Json]:
    """A lone mapping is a list of one, and a bare value is a mapping's main field."""
    items = (item if isinstance(item, dict) else {main: item} for item in _listed(value))
    return [{key.lower(): inner for key, inner in item.items()} for item in items]
