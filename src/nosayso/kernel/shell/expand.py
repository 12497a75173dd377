"""From words to arguments: braces, `~`, variables, substitutions, splitting and globs, in the shell's order."""

from __future__ import annotations

import posixpath

from nosayso.kernel.shell.command import Arg, Command, derived, unknown
from nosayso.kernel.shell.words import Budget, Quoted, Substitution, Variable, unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from nosayso.kernel.shell.scope import Scope, Value
    from nosayso.kernel.shell.words import Word

    Piece = tuple[Arg, bool] | None
    """Some text and whether it was quoted, or the gap between two arguments."""

PLAIN = frozenset("{~*?[(").isdisjoint
LONGEST_RANGE = 200


class Expander:
    def __init__(self, scope: Scope, budget: Budget, run: Callable[[Substitution], tuple[Command, ...]]) -> None:
        self.scope, self.budget, self.run = scope, budget, run

    def arguments(self, word: Word) -> list[Arg]:
        if len(word) == 1 and isinstance(word[0], str) and len(word[0]) < 200 and PLAIN(word[0]):
            self.budget.spend()
            return [Arg(word[0])]
        fields: list[list[tuple[Arg, bool]]] = []
        for variant in braces(word, self.budget):
            fields.append([])
            for piece in self.pieces(variant, True):
                if piece is None:
                    fields.append([])
                elif piece[0] or piece[1]:
                    fields[-1].append(piece)
        return [joined(field, True) for field in fields if field]

    def text(self, word: Word) -> Arg:
        """A word that is neither split nor globbed, such as the value of an assignment."""
        return joined([piece or (Arg(" "), True) for piece in self.pieces(word, False)], False)

    def pieces(self, word: Word, split: bool) -> list[Piece]:
        pieces: list[Piece] = []
        for part in word:
            start = len(pieces)
            if isinstance(part, str):
                pieces += self.tilde(part, len(word) == 1) if part[:1] == "~" and not pieces else [(Arg(part), False)]
            elif isinstance(part, Quoted):
                pieces.append((Arg(part.text), True))
            elif isinstance(part, Variable):
                pieces += self.variable(part, split)
            else:
                pieces += self.split((self.output(part),), part.quoted or not split)
            added = pieces[start:]
            self.budget.spend(1 + len(added), sum(len(piece[0]) for piece in added if piece))
        return pieces

    def tilde(self, text: str, alone: bool) -> list[Piece]:
        prefix, slash, rest = text.partition("/")
        if not (slash or alone):
            return [(Arg(text), False)]
        folder = self.scope.get({"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}.get(prefix, "~")) or (unknown(prefix),)
        return [(folder[0], True), (Arg(slash + rest), False)]

    def split(self, value: Value, quoted: bool) -> list[Piece]:
        pieces: list[Piece] = []
        separators = (self.scope.values.get("IFS") or (" \t\n",))[0]
        for element in value:
            text: str = element
            for separator in "" if quoted else separators[:8]:
                text = text.replace(separator, "\0")
            if quoted or "\0" not in text:
                pieces += [(element, quoted), None]
                continue
            self.budget.spend(text.count("\0") * 3)
            for field in text.split("\0"):
                pieces += [(derived(field, element), False), None]
        return pieces[:-1]

    def variable(self, part: Variable, split: bool) -> list[Piece]:
        name, operator = "@" if part.name == "*" else part.name, part.operator
        value = self.lookup(name, part.index)
        empty = not value or (operator.startswith(":") and not any(value))
        test = operator.lstrip(":")
        if empty and test in ("-", "="):
            pieces = [piece and (named(piece[0], name), piece[1]) for piece in self.pieces(part.operand or [], split)]
            if test == "=":
                self.scope.assign(name, (joined([piece for piece in pieces if piece], False),))
            if split and not part.quoted:
                pieces = [field for piece in pieces for field in (self.split(piece[:1], piece[1]) if piece else [None])]
            return pieces or [(Arg(), part.quoted)]
        operand = self.text(part.operand) if part.operand else Arg()
        if value is None or (test == "+" and any(element.unknown for element in value)):
            value = (derived(unknown(name or "number"), operand),)
        elif test == "+":
            value = () if empty else (operand,)
        elif test not in ("-", "=", "?") and (operator or operand):
            value = tuple(trimmed(element, operator, operand) for element in value)
        value = tuple(named(element, name) for element in value) if name and test != "+" else value
        if part.quoted and "@" not in (part.name, part.index) and len(value) != 1:
            value = (derived(" ".join(value), *value),)
        return self.split(value, part.quoted or not split)

    def lookup(self, name: str, index: str) -> Value | None:
        value = self.scope.get(name)
        if value is None or name == "@" or index in ("@", "*"):
            return value
        if not index:
            return value[:1]
        certain = index.isdecimal() and len(index) < 6 and not any(element.unknown or element.glob for element in value)
        return value[int(index) : int(index) + 1] if certain else (derived(unknown(name), *value),)

    def output(self, part: Substitution) -> Arg:
        sources = self.run(part)
        text = printed(sources, self.scope) if part.sign == "$" else Arg("/dev/fd/63")
        if text is None:
            return unknown(sources[-1].program[:40].strip("⟦⟧") if sources else "output", sources)
        return derived(text.rstrip("\n"), text, unknown("", sources))


def named(element: Arg, name: str) -> Arg:
    twin = Arg(element)
    twin.glob, twin.sources = element.glob, element.sources
    twin.variables = element.variables if name in element.variables else (*element.variables, name)
    return twin


def trimmed(value: Arg, operator: str, pattern: Arg) -> Arg:
    """`${value%pattern}` and its kin, for a pattern with at most a `*` at its inner end. Others are unknown."""
    front, longest = operator[:1] == "#", len(operator) == 2
    text = pattern.removeprefix("*") if front else pattern.removesuffix("*")
    if operator[:1] not in ("#", "%") or value.unknown or value.glob or pattern.unknown or not text or wild(text):
        return derived(unknown("text"), value, pattern)
    if text == pattern or text not in value:
        return derived(value.removeprefix(text) if front else value.removesuffix(text), value)
    return derived((value.rpartition if front == longest else value.partition)(text)[2 if front else 0], value)


def wild(text: str) -> bool:
    return "*" in text or "?" in text or "(" in text or 0 <= text.find("[") < text.rfind("]")


def joined(field: Sequence[tuple[Arg, bool]], globs: bool) -> Arg:
    """One argument from its pieces. A piece that is a glob already comes from a loop over files."""
    arg = derived("".join([text for text, _ in field]), *[text for text, _ in field])
    bare = "".join([text for text, quoted in field if not quoted]) if globs else ""
    if wild(bare) or any(text.glob for text, _ in field):
        arg.glob = "".join(text.glob or (escaped(text) if quoted or not globs else text) for text, quoted in field)
    return arg


def escaped(text: str) -> str:
    return text[:4096].replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")


def printed(sources: Sequence[Command], scope: Scope) -> Arg | None:
    """The output of some commands, where their text is enough to tell it."""
    sources = [source for source in sources if source.program != "cd"]
    if len(sources) != 1 or not sources[0].argv or any(arg.glob for arg in sources[0].argv):
        return None
    command = sources[0]
    name, *args = command.argv
    text = None
    if name == "cat" and not args:
        return command.stdin
    if name == "pwd" and not args:
        text = scope.absolute(command.cwd)
    elif name == "echo" and not (args and args[0].startswith("-")):
        text = " ".join(args)
    elif name == "printf" and args and len(args[0]) < 4096 and args[0] in ("%s", "%s\\n", "%s\n"):
        text = "".join(unescape(args[0]) % str(arg) for arg in args[1:])
    elif name == "printf" and len(args) == 1 and len(args[0]) < 4096 and "%" not in args[0]:
        text = unescape(args[0])
    elif name in ("dirname", "basename") and len(args) == 1 and not args[0].unknown and args[0].strip("/"):
        text = posixpath.split(args[0].rstrip("/"))[name == "basename"] or "."
    return None if text is None else derived(text, *args)


def braces(word: Word, budget: Budget) -> list[Word]:
    """The words that `a{b,c}` and `{1..3}` stand for."""
    if not any(isinstance(part, str) and "{" in part for part in word):
        return [word]
    atoms: Word = []
    for part in word:
        if isinstance(part, str):
            budget.spend(sum(map(part.count, "{,}")), len(part))
            atoms += filter(None, part.replace("{", "\0{\0").replace(",", "\0,\0").replace("}", "\0}\0").split("\0"))
        else:
            atoms.append(part)
    return alternatives(atoms, budget)


def alternatives(atoms: Word, budget: Budget) -> list[Word]:
    budget.spend(len(atoms))
    opened: list[list[int]] = []
    found: list[tuple[list[int], list[Word]]] = []
    for index, atom in enumerate(atoms):
        if atom == "{":
            opened.append([index])
        elif atom == "," and opened:
            opened[-1].append(index)
        elif atom == "}" and opened:
            cuts = [*opened.pop(), index]
            budget.spend(0, (index - cuts[0]) * 20)
            options = [atoms[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            if options := options if len(options) > 1 else sequence(options[0], budget):
                found.append((cuts, options))
    if not found:
        return [atoms]
    cuts, options = min(found, key=lambda brace: brace[0][0])
    before, after = atoms[: cuts[0]], atoms[cuts[-1] + 1 :]
    return [word for option in options for word in alternatives(before + option + after, budget)]


def sequence(inside: Word, budget: Budget) -> list[Word]:
    """The values of `first..last` or `first..last..step`, or none if it is neither."""
    bounds = inside[0].split("..") if len(inside) == 1 and isinstance(inside[0], str) and len(inside[0]) < 40 else []
    letters = all(len(bound) == 1 and bound.isalpha() for bound in bounds[:2])
    numbers = bounds[2:] if letters else bounds
    if len(bounds) not in (2, 3) or not all(number.removeprefix("-").isdecimal() for number in numbers):
        return []
    first, last = map(ord, bounds[:2]) if letters else map(int, bounds[:2])
    step = (abs(int(bounds[2])) or 1) if len(bounds) == 3 else 1
    if abs(last - first) // step > LONGEST_RANGE:
        return [[Quoted(unknown("number"))]]
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    budget.spend(len(values))
    width = max(map(len, bounds[:2])) if any(len(bound) > 1 and bound[0] == "0" for bound in bounds[:2]) else 0
    return [[Quoted(chr(value) if letters else str(value).zfill(width))] for value in values]
