"""A language's pack: the names that it gives to kinds of node, and its patterns, as ast-grep rules."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from ast_grep_py import SgNode, SgRoot

from nosayso.diff import files
from nosayso.kernel import packs
from nosayso.kernel.lean import Json

MOST_COMMENTS = 1000
_RULES = ("not", "inside", "has", "follows", "precedes", "stopBy")
_ASCII = {r"\w": "[[:word:]]", r"\W": "[[:^word:]]", r"\s": "[[:space:]]", r"\S": "[[:^space:]]", r"\b": r"(?-u:\b)"}


class Language:
    def __init__(self, name: str, grammar: str) -> None:
        self.name, self.grammar = name, grammar
        self.pack = packs.load(f"syntax/{name}")
        common, own = files.pack()["rules"], self.pack["rules"]
        self.pack["rules"] = {vice: common.get(vice, {}) | own.get(vice, {}) for vice in common | own}
        self._nodes: dict[str, Any] = {}
        self._vices: dict[str, Any] = {}
        self._words: dict[str, re.Pattern[str]] = {}

    def without_long_comments(self, text: str) -> str:
        """At the same length, with only the end of each run of comments that is too long for the grammar."""

        def blanked(run: re.Match[str]) -> str:
            lines = run[0].split("\n")
            early, late = lines[: -MOST_COMMENTS - 1], lines[-MOST_COMMENTS - 1 :]
            return "\n".join([*(" " * len(line) for line in early), *late])

        runs = self.pack.get("comment_runs")
        return re.sub(runs, blanked, text) if runs and text.count("\n") > MOST_COMMENTS else text

    def parse(self, text: str) -> SgNode:
        """A grammar lags behind its language. The pack's `mends` respell what it cannot read, at the same length."""
        root = SgRoot(text, self.grammar).root()
        mends = [mend for hint, *mend in self.pack.get("mends", ()) if re.search(hint, text)]
        harm = _harm(root) if mends else 0
        for regex, spelling in mends:
            if harm and (mended := re.sub(regex, spelling, text)) != text:
                other = SgRoot(mended, self.grammar).root()
                if (left := _harm(other)) < harm:
                    text, root, harm = mended, other, left
        return root

    def fits(self, node: SgNode, name: str) -> bool:
        return name in self.pack["nodes"] and node.matches(**self.nodes(name))

    def nodes(self, name: str) -> Any:
        if name not in self._nodes:
            self._nodes[name] = self.rule(self.pack["nodes"][name])
        return self._nodes[name]

    def vice(self, name: str) -> Any:
        if name not in self._vices:
            self._vices[name] = self.rule(self.pack["rules"][name]["find"])
        return self._vices[name]

    def rule(self, short: Any) -> Any:
        """Spells out our short forms.

        Text is a pattern. A list is any of its items, and so is a list of kinds. `matches = "call"` is a node of that
        name, `call = "REGEX"` is one whose text matches, and `within` and `holds` are `inside` and `has` at any depth.
        """
        if isinstance(short, list):
            return {"any": [self.rule(item) for item in short]}
        if not isinstance(short, dict):
            frame = self.pack.get("call_frame") if re.fullmatch(r"[\w$]+\.\S*\(.*\)", str(short)) else None
            call = frame and {"context": frame.replace("…", short), "selector": self.pack["nodes"]["call"]["kind"]}
            return {"pattern": call or short}
        rule: Json = {}
        parts = []
        for key, value in short.items():
            if key in ("all", "kind", "matches", "within", "holds") or key in self.pack["nodes"]:
                parts += self._parts(key, value)
            elif key == "any":
                rule |= self.rule(value)
            elif key == "regex":  # ast-grep compiles a regex at each search, and Unicode classes take ten times longer.
                rule[key] = re.sub(r"\\.", lambda escape: _ASCII.get(escape[0], escape[0]), value)
            elif key == "nthChild" and isinstance(value, dict):
                rule[key] = value | {"ofRule": self.rule(value.get("ofRule", {"nthChild": "n"}))}
            else:
                rule[key] = self.rule(value) if key in _RULES and value not in ("end", "neighbor") else value
        if not parts and rule and rule.keys() <= {*_RULES, "field"}:
            rule["pattern"] = "$_"  # ast-grep wants something positive. This is any node but punctuation.
        return rule | {"all": parts} if parts else rule

    def _parts(self, key: str, value: Any) -> list[Json]:
        match key:
            case "all":
                return [self.rule(item) for item in value]
            case "kind":
                return [{"any": [{"kind": kind} for kind in value.split()]}]
            case "matches":
                return [self.nodes(value)]
            case "within" | "holds":
                return [{"inside" if key == "within" else "has": {"stopBy": "end"} | self.rule(value)}]
        return [self.nodes(key), self.rule({"regex": value})]

    def says(self, key: str, text: str) -> bool:
        """Whether a regex of the pack's `[words]` table is found in some text."""
        if key not in self._words:
            self._words[key] = re.compile(self.pack.get("words", {}).get(key, "(?!)"))
        return bool(self._words[key].search(text))


def _harm(root: SgNode) -> int:
    """How many characters the parser could not read."""
    return sum(len(node.text()) for node in root.find_all(kind="ERROR"))


def of(path: str) -> Language | None:
    known = files.pack()["suffixes"].get(path.rpartition(".")[2].lower())
    return _language(*known) if known else None


@cache
def _language(name: str, grammar: str) -> Language:
    return Language(name, grammar)
