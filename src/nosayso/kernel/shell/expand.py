"""From words to arguments: braces, `~`, variables, substitutions, splitting and globs, in the shell's order."""

from __future__ import annotations

import posixpath

from nosayso.kernel.shell.command import PIPE, Arg, Command, Redirect, derived, glued, unknown
from nosayso.kernel.shell.words import Budget, Quoted, Substitution, Variable, unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from nosayso.kernel.shell.scope import Scope, Value
    from nosayso.kernel.shell.syntax import Assignment, Redirection
    from nosayso.kernel.shell.words import Word

    Piece = tuple[Arg, bool] | None
    """Some text and whether it was quoted, or the gap between two arguments."""

PLAIN = frozenset("{~*?[(").isdisjoint


class Expander:
    def __init__(self, scope: Scope, budget: Budget, run: Callable[[Substitution], tuple[Command, ...]]) -> None:
        self.scope, self.budget, self.run = scope, budget, run

    def argv(self, words: Sequence[Word | Assignment]) -> list[Arg]:
        """An assignment among the words is that of `export` or `local`, and takes effect at once."""
        argv: list[Arg] = []
        for word in words:
            if isinstance(word, list):
                argv += self.arguments(word)
            else:
                value = self.value(word)
                self.scope.assign(word.name, value)
                argv.append(derived(f"{word.name}={' '.join(value)}", *value))
        return argv

    def value(self, assignment: Assignment) -> Value:
        new = tuple(self.argv(assignment.words)) if assignment.array else (self.text(assignment.words[0]),)
        if assignment.operator == "=":
            return new
        old = self.scope.get(assignment.name)
        if old is None or assignment.operator == "[":
            return (derived(unknown(assignment.name), *new),)
        self.budget.spend(len(old) // 20, len(old[0]) if old else 0)
        return old + new if assignment.array else (glued(old[:1] + new, ""), *old[1:])

    def redirects(self, written: Redirection) -> list[Redirect]:
        """bash gives `{name}>file` a descriptor from 10 up."""
        number, operator, word = written
        fd = int(number) if number.isdecimal() else 10 if number else int(operator[0] != "<")
        if operator.startswith("<<"):
            return [Redirect(operator.rstrip("-"), fd, self.text([*word, "\n"] if operator == "<<<" else word))]
        target = glued(self.arguments(word))
        if operator[0] == "&" or (operator == ">&" and not number and target.strip("0123456789-")):
            return [Redirect(operator.strip("&"), 1, target), Redirect(">&", 2, Arg("1"))]
        return [Redirect(operator, fd, target)]

    def arguments(self, word: Word) -> list[Arg]:
        if len(word) == 1 and isinstance(word[0], str) and len(word[0]) < 200 and PLAIN(word[0]):
            self.budget.spend()
            return [Arg(word[0])]
        fields: list[list[tuple[Arg, bool]]] = []
        variants = [word]
        if any(isinstance(part, str) and "{" in part for part in word):
            from nosayso.kernel.shell.braces import braces

            variants = braces(word, self.budget)
        for variant in variants:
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
            return self.default(part, split)
        operand = self.text(part.operand) if part.operand else Arg()
        if operator == "((" and ("=" in operand or "++" in operand or "--" in operand):
            self.budget.spend(0, len(operand) * len(self.scope.values))
            self.scope.values |= {key: (unknown(key),) for key in self.scope.values if key in operand}
        if value is None or (test == "+" and any(element.unknown for element in value)):
            value = (derived(unknown(name or "number"), operand),)
        elif test == "+":
            value = () if empty else (operand,)
        elif test not in ("-", "=", "?") and (operator or operand):
            value = tuple(trimmed(element, operator, operand) for element in value)
        value = tuple(named(element, name) for element in value) if name and test != "+" else value
        if part.quoted and "@" not in (part.name, part.index) and len(value) != 1:
            value = (glued(value),)
        return self.split(value, part.quoted or not split)

    def default(self, part: Variable, split: bool) -> list[Piece]:
        """A variable that nothing is known of is taken to be unset."""
        pieces = [piece and (named(piece[0], part.name), piece[1]) for piece in self.pieces(part.operand or [], split)]
        if part.operator.endswith("="):
            self.scope.assign(part.name, (joined([piece for piece in pieces if piece], False),))
        if split and not part.quoted:
            pieces = [field for piece in pieces for field in (self.split(piece[:1], piece[1]) if piece else [None])]
        return pieces or [(Arg(), part.quoted)]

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
        text = printed(sources, self.scope) if part.sign == "$" else Arg(PIPE)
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
