"""Which rules an edit could break, going by its words alone. Most edits end here, without a parser."""

from __future__ import annotations

from nosayso.kernel import packs, state
from nosayso.kernel.lean import Json, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.kernel.event import Edit
    from nosayso.kernel.session import Session

LARGEST = 1 << 20


class Suspect(Record):
    edit: Edit
    path: str
    """From the project's root."""
    vices: Sequence[str]


def suspects(edits: Iterable[Edit], session: Session) -> list[Suspect]:
    found, rules = [], session.policy.rules.get("code", [])
    for edit in edits:
        if not 0 < len(edit.added) <= LARGEST:
            continue
        new, table = squeezed(edit.added), _table(rules)
        words = table["words"][table["languages"].get(edit.path.rpartition(".")[2].lower(), "")]
        if present := [(word, vice) for word, vice in words if word in new]:
            old = squeezed(edit.removed if edit.swaps else state.peek(edit.path, LARGEST).decode(errors="replace"))
            vices = {vice for word, vice in present if not word or new.count(word) > old.count(word)}
            if vices and (path := session.project.relative(edit.path)):
                found.append(Suspect(edit, path, sorted(vices)))
    return found


def squeezed(text: str) -> str:
    return "".join(text.split())


def _table(rules: list[Json]) -> Json:
    """Like the patterns that it is made from, it changes only with the packs and with the project's rules."""
    about = [(rule["id"], rule["action"], rule.get("syntax")) for rule in rules]
    sources = [packs.path("edits"), *packs.files_in(f"{packs.FOLDER}/syntax")]
    return packs.cached(f"edit words {about}", sources, lambda: _build(rules))


def _build(rules: list[Json]) -> Json:
    common, narrower = packs.parse(packs.path("syntax/files")), packs.parse(packs.path("edits"))
    languages = {suffix: name for suffix, (name, _) in common["suffixes"].items()}
    words = {}
    for name in {"", *languages.values()}:
        own = packs.parse(packs.path(f"syntax/{name}"))["rules"] if name else {}
        given = narrower["all"] | (narrower["code"] | narrower.get(name, {}) if name else {})
        patterns = {vice: common["rules"].get(vice, {}) | own.get(vice, {}) for vice in common["rules"] | own}
        hints = {rule["id"]: _hints(rule, name, patterns.get(rule["id"], {})) for rule in rules}
        words[name] = [(squeezed(word), vice) for vice in hints for word in given.get(vice, hints[vice])]
    return {"languages": languages, "words": words}


def _hints(rule: Json, language: str, pattern: Json) -> list[str]:
    """A project's own pattern without hints is looked for in every edit."""
    if own := (rule.get("syntax") or {}).get(language):
        return list(own.get("hints") or [""]) if "find" in own else []
    return list(pattern.get("hints", ())) if language and "find" in pattern and rule["action"] != "note" else []
