"""The lower half of the parser: words, with their quotes, variables and substitutions."""

from __future__ import annotations

from nosayso.kernel.lean import Record
from nosayso.kernel.shell.command import Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn, Self

    from nosayso.kernel.shell.syntax import Pipeline, Script

    Word = list["str | Quoted | Variable | Substitution"]
    """A plain `str` is text outside any quotes."""

BREAKS = " \t\n;&|<>()"
NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
ESCAPES = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


class Quoted(Record):
    text: str


class Variable(Record):
    """`$name`, or `${name[index]<operator>operand}`. Arithmetic is a nameless one."""

    name: str
    quoted: bool
    index: str = ""
    operator: str = ""
    operand: Word | None = None


class Substitution(Record):
    """`$(body)` and backticks, `<(body)` or `>(body)`, told apart by `sign`."""

    sign: str
    body: Script
    quoted: bool


class Budget:
    """Bounds the work spent on one line, however it loops, nests or multiplies its text."""

    left = 50_000

    def spend(self, steps: int = 1, characters: int = 0) -> None:
        self.left -= steps + characters // 2000
        if self.left < 0:
            raise Unreadable("The command is too large to follow. Split it, or put it in a script.")


class Scanner:
    """A place in a text. The readers of POSIX, PowerShell and cmd each add their grammar."""

    def __init__(self, text: str, budget: Budget) -> None:
        budget.spend(1, len(text))
        self.text, self.at, self.budget = text, 0, budget
        self.masks: dict[str, bytes] = {}
        self.substitutions = 0
        self.heredocs: list[tuple[str, bool, bool, Word]] = []
        """Those whose body starts on the next line: the delimiter, if quoted, if indented, and the word to fill."""

    def script(self, *closers: str) -> Script:
        raise NotImplementedError

    def pipeline(self, joint: str) -> Pipeline:
        raise NotImplementedError

    def pipelines(self) -> list[Pipeline]:
        """Those that `&&` and `||` join."""
        pipelines = [self.pipeline("&&")]
        while self.take("&&") or self.take("||"):
            pipelines.append(self.pipeline(self.text[self.at - 2 : self.at]))
        return pipelines

    def block(self, closer: str) -> Script:
        body = self.script(closer)
        self.expect(closer)
        return body

    def inner(self, text: str) -> Self:
        return type(self)(text, self.budget)

    def fail(self, cause: str) -> NoReturn:
        line = self.text.count("\n", 0, self.at) + 1
        raise Unreadable(f"Line {line} of the command: {cause}. Check its quotes and brackets.")

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.at)
        if found:
            self.at += len(token)
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            self.fail(f"{token} is missing")

    def find(self, stops: str) -> int:
        """Where the next of some characters is, or the end. Searching a masked copy is as quick as a regex."""
        mask = self.masks.get(stops)
        if mask is None:
            table = bytes.maketrans(b"\0" + stops.encode(), b"." + bytes(len(stops)))
            mask = self.masks[stops] = self.text.encode("ascii", "replace").translate(table) + b"\0"
        return mask.find(0, self.at)

    def word(self) -> Word:
        """The word that starts here, which is empty at an operator."""
        word = self.parts(BREAKS)
        while True:
            if self.text.startswith(("<(", ">("), self.at):
                self.at += 2
                word.append(self.substitution(self.text[self.at - 2], True))
            elif word and isinstance(word[-1], str) and word[-1][-1] in "?*+@!" and self.take("("):
                word += ["(", *self.bracketed("()"), ")"]
            else:
                return word
            word += self.parts(BREAKS)

    def parts(self, ends: str, quoted: bool = False) -> Word:
        """Reads up to one of `ends`, or to the end of the text."""
        parts: Word = []
        stops = ends + ("\\$`" if quoted else "\\$`'\"")
        while True:
            self.budget.spend()
            start, self.at = self.at, self.find(stops)
            if self.at > start:
                text = self.text[start : self.at]
                parts.append(Quoted(text) if quoted else text)
            char = self.text[self.at : self.at + 1]
            if char in ends:
                return parts
            self.at += 1
            parts += self.special(char, ends, quoted)

    def special(self, char: str, ends: str, quoted: bool) -> Word:
        if char == "$":
            return self.dollar(quoted)
        if char == "`":
            body = self.escaped_text("`", '`$\\"' if quoted and ends else "`$\\")
            return [Substitution("$", self.inner(body).script(), quoted)]
        if char == '"':
            parts = self.parts('"', True)
            self.expect('"')
            return parts or [Quoted("")]
        if char == "'":
            start, self.at = self.at, self.find("'")
            self.expect("'")
            return [Quoted(self.text[start : self.at - 1])]
        escaped = self.text[self.at : self.at + 1]
        if not escaped or (quoted and escaped not in ends + "\\$`\n"):
            return [Quoted("\\")]
        self.at += 1
        return [] if escaped == "\n" else [Quoted(escaped)]

    def escaped_text(self, end: str, unescaped: str = "") -> str:
        """The text up to an unescaped `end`, less the backslash before each of `unescaped`."""
        pieces = []
        while True:
            self.budget.spend()
            start, self.at = self.at, self.find(end + "\\")
            pieces.append(self.text[start : self.at])
            pair = self.text[self.at : self.at + 2]
            if len(pair) < 2 or pair[0] == end:
                self.expect(end)
                return "".join(pieces)
            pieces.append(pair[1] if pair[1] in unescaped else pair)
            self.at += 2

    def dollar(self, quoted: bool) -> Word:
        if (expression := self.arithmetic()) is not None:
            return [Variable("", quoted, "", "((", expression)]
        if self.take("("):
            return [self.substitution("$", quoted)]
        if self.take("{"):
            return [self.braced(quoted)]
        if not quoted and self.take("'"):
            return [Quoted(unescape(self.escaped_text("'")))]
        if not quoted and self.text.startswith('"', self.at):
            return []
        name = self.name(1 if self.text[self.at : self.at + 1].isdigit() else 256)
        return [Variable(name, quoted) if name else Quoted("$")]

    def name(self, longest: int = 256) -> str:
        ahead = self.text[self.at : self.at + longest]
        name = ahead[: len(ahead) - len(ahead.lstrip(NAME))] or (ahead[:1] if ahead[:1] in "@*#?-$!" else "")
        self.at += len(name)
        return name

    def substitution(self, sign: str, quoted: bool) -> Substitution:
        waiting, self.heredocs = self.heredocs, []
        self.substitutions += 1
        body = self.block(")")
        self.substitutions -= 1
        self.heredocs[:0] = waiting
        return Substitution(sign, body, quoted)

    def braced(self, quoted: bool) -> Variable:
        name = self.name()
        if name in ("#", "!"):
            name += self.name()
        start = self.at
        operand = self.bracketed("[]") if self.take("[") else []
        index = self.text[start : self.at][1:-1]
        operators = (":-", ":=", ":+", ":?", "##", "%%", *"-=+?#%/:^,@")
        operator = next((operator for operator in operators if self.take(operator)), "")
        operand = [part for part in operand if not isinstance(part, str)]
        if quoted and operator.lstrip(":") in ("-", "=", "+", "?"):
            operand += self.parts('}"', True)
            while self.take('"'):
                operand += self.special('"', "", False) + self.parts('}"', True)
        else:
            operand += self.parts("}")
        self.expect("}")
        return Variable(name, quoted, index, operator, operand)

    def bracketed(self, pair: str) -> Word:
        """Reads past the bracket that closes the one just read."""
        parts = self.parts(pair)
        while self.take(pair[0]):
            parts += [pair[0], *self.bracketed(pair), pair[1], *self.parts(pair)]
        self.expect(pair[1])
        return parts

    def arithmetic(self) -> Word | None:
        """What is inside `(( ))`. As in bash, `((a) | b)` turns out to be two subshells."""
        start = self.at
        if self.take("(("):
            expression = self.bracketed("()")
            if self.take(")"):
                return expression
        self.at = start
        return None


def unescape(text: str) -> str:
    """Decodes the backslashes of `$'...'` and `printf`."""
    pieces, at = [], 0
    while (slash := text.find("\\", at)) >= 0:
        letter = text[slash + 1 : slash + 2]
        base, width = (16, {"x": 2, "u": 4, "U": 8}[letter]) if letter in ("x", "u", "U") else (8, 3)
        start = slash + 1 + (base == 16)
        ahead = text[start : start + width]
        digits = ahead[: len(ahead) - len(ahead.lstrip("0123456789abcdefABCDEF" if base == 16 else "01234567"))]
        char = chr(min(int(digits, base), 0x10FFFF)) if digits else ESCAPES.get(letter, "\\" + letter)
        pieces += [text[at:slash], char]
        at = start + len(digits) if digits else slash + 2
    return "".join(pieces) + text[at:]
