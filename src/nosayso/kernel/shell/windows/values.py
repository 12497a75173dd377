"""The lower half of the PowerShell reader: strings, variables, brackets and calls of methods."""

from __future__ import annotations

from nosayso.kernel.shell.command import unknown
from nosayso.kernel.shell.syntax import Simple
from nosayso.kernel.shell.windows.tree import foreign, posix, script_of, slashed
from nosayso.kernel.shell.words import NAME, Quoted, Scanner, Substitution, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.shell.syntax import Script
    from nosayso.kernel.shell.words import Word

    Value = list[Word]
    """An array, which mostly has one element."""

ENDS = " \t\n;&|,(){}"
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": "\n"}
CONSTANTS = {"null": "", "true": "true", "false": "false"}
SAME = ("fullname", "name", "path", "pspath", "providerpath", "content", "value", "tostring", "trim", "trimend")
"""Members that give the thing itself, as far as a path or a text goes."""


def said(script: Script) -> Value | None:
    """The value of a script that is one plain expression."""
    if len(script) != 1 or len(script[0].pipelines) != 1 or len(script[0].pipelines[0].stages) != 1:
        return None
    node = script[0].pipelines[0].stages[0]
    if isinstance(node, Simple) and node.words[:1] == [["echo"]] and not node.redirects:
        return [word for word in node.words[1:] if isinstance(word, list)]
    return None


def value_of(script: Script) -> Value:
    value = said(script) if script else []
    return [[Substitution("$", script, True)]] if value is None else value


def flat(value: Value) -> Word:
    """An array as one text."""
    word = [part for element in value for part in (Quoted(" "), *element)][1:]
    return [part.replace(index="*") if isinstance(part, Variable) and part.index == "@" else part for part in word]


class Values(Scanner):
    def statement(self) -> Script:
        raise NotImplementedError

    def skip(self, newlines: bool = False) -> str:
        """Passes blanks and comments, and gives the next character."""
        while True:
            self.budget.spend()
            ahead = self.text[self.at : self.at + 64]
            blanks = len(ahead) - len(ahead.lstrip(" \t\n" if newlines else " \t"))
            self.at += blanks
            if self.take("<#"):
                self.until("#>")
            elif self.text.startswith("#", self.at):
                self.at = self.find("\n")
            elif not self.take("`\n") and blanks < 64:
                return self.text[self.at : self.at + 1]

    def until(self, end: str) -> str:
        start, found = self.at, self.text.find(end, self.at)
        if found < 0:
            self.fail(f"{end.strip()} is missing")
        self.at = found + len(end)
        return self.text[start:found]

    def identifier(self, more: str = "") -> str:
        ahead = self.text[self.at : self.at + 256]
        name = ahead[: len(ahead) - len(ahead.lstrip(NAME + more))]
        self.at += len(name)
        return name.lower()

    def argument(self) -> Value:
        """One argument of a command: `a`, `$b\\c`, `(d)` or `e, f`."""
        value = self.element()
        while self.skip() == ",":
            self.at += 1
            self.skip(True)
            value += self.element()
        return value

    def element(self) -> Value:
        is_table = self.text.startswith("@{", self.at) and not self.text[self.at + 2 : self.find("}")][:20].isalnum()
        if is_table or self.text.startswith(("(", "{", "@(", "@'", '@"'), self.at):
            return self.primary()
        if self.text.startswith("@", self.at) and (name := self.text[self.at + 1 : self.find(ENDS)]).isidentifier():
            self.at += len(name) + 1
            return [[Quoted(unknown(name))]]
        start, pieces = self.at, list["Value"]()
        while (char := self.text[self.at : self.at + 1]) not in ENDS:
            self.budget.spend()
            if char in "$'\"" and not pieces:
                pieces.append(self.primary())
            elif char in "$'\"`":
                pieces.append(self.atom())
            else:
                pieces.append([[Quoted(self.bare())]])
        if self.at == start:
            self.fail(f"{char!r} is out of place" if char else "it ends too soon")
        if len(pieces) == 1 and self.text[start] == "$":
            return pieces[0]
        return [slashed([part for one in pieces for part in flat(one)])]

    def bare(self) -> str:
        """git's `stash@{0}` and `@{u}` are read as whoever wrote them meant them."""
        start, self.at = self.at, self.find(ENDS + "$'\"`")
        if self.text.startswith("@{", self.at - 1):
            self.until("}")
        return self.text[start : self.at]

    def primary(self) -> Value:
        """An atom, with the members and indexes after it."""
        value = self.atom()
        while self.text.startswith((".", "["), self.at):
            self.budget.spend(1 + len(value))
            start, self.at = self.at, self.at + 1
            if self.text[start] == "[":
                self.bracket()
                value = [[*flat(value), Quoted(unknown("element"))]]
            elif name := self.identifier():
                value = self.member(value, name)
            else:
                self.at = start
                break
        return value

    def member(self, value: Value, name: str) -> Value:
        arguments = self.call() if self.take("(") else None
        if name in SAME:
            return value
        if arguments is not None:
            return self.invoked("." + name, [value, *arguments])
        kept = [part for part in flat(value) if name not in ("length", "count") or isinstance(part, Substitution)]
        return [[*kept, Quoted(unknown(name))]]

    def invoked(self, name: str, arguments: list[Value]) -> Value:
        return value_of(script_of(foreign("powershell", [[[Quoted(name)]], *arguments])))

    def call(self) -> list[Value]:
        return [[word] for word in value_of(self.block(")"))]

    def bracket(self) -> str:
        start, depth = self.at, 1
        while depth:
            self.budget.spend()
            self.at = self.find("[]")
            depth += 1 if self.take("[") else -1
            self.expect("" if self.text.startswith("[", self.at - 1) else "]")
        return self.text[start : self.at - 1]

    def atom(self) -> Value:
        if self.take("(") or self.take("$(") or self.take("@("):
            return value_of(self.block(")"))
        if self.take("{"):
            return [[Substitution("$", self.block("}"), True), Quoted(unknown("block"))]]
        if self.take("@{"):
            return [self.table()]
        if self.take("["):
            return self.typed(self.bracket().lower().removeprefix("system."))
        if self.take("$"):
            return [[self.variable("@")]]
        return [self.string()]

    def typed(self, name: str) -> Value:
        """`[type]::member`, or a cast."""
        if not self.take("::"):
            value: Value = self.primary() if self.skip() in tuple("$('\"@[") else [[Quoted(unknown("type"))]]
            return value_of(script_of(posix("test", *value))) if name in ("bool", "void") else value
        member = self.identifier()
        return self.invoked(f"[{name}]::{member}", self.call()) if self.take("(") else [[Quoted(unknown(member))]]

    def table(self) -> Word:
        word: Word = [Quoted(unknown("table"))]
        while self.skip(True) and not self.text.startswith("}", self.at):
            if not self.take(";"):
                self.until("=")
                word += [Quoted(" "), *flat(value_of(self.statement()))]
        self.expect("}")
        return word

    def variable(self, index: str) -> Quoted | Variable:
        """The environment's variables are in upper case and PowerShell's own in lower case, which keeps them apart."""
        name = self.until("}").lower() if self.take("{") else self.identifier()
        if name in ("env", "global", "script", "local", "using") and self.take(":"):
            name += ":" + self.identifier()
        drive, _, name = name.rpartition(":")
        if not name or name in CONSTANTS:
            return Quoted(CONSTANTS.get(name, unknown("status") if self.take("?") else "$"))
        name = name.upper() if drive == "env" or name in ("home", "pwd") else "_" if name == "psitem" else name
        return Variable(name, True, index)

    def string(self) -> Word:
        if self.take("@'"):
            return [Quoted(self.until("\n'@").partition("\n")[2])]
        if self.take('@"'):
            return self.inner(self.until('\n"@').partition("\n")[2]).interpolated("") or [Quoted("")]
        if self.take("`"):
            self.at += 1
            return [Quoted(self.text[self.at - 1 : self.at].strip("\n"))]
        quote, word = self.text[self.at], list["str | Quoted | Variable | Substitution"]()
        while self.take(quote):  # A doubled quote stands for itself.
            self.budget.spend()
            word.append(Quoted(quote if word else ""))
            word += [Quoted(self.until("'"))] if quote == "'" else self.interpolated('"')
        return slashed(word)

    def interpolated(self, end: str) -> Word:
        word: Word = []
        while True:
            self.budget.spend()
            start, self.at = self.at, self.find(end + "$`")
            word.append(Quoted(self.text[start : self.at]))
            if self.take("$("):
                word += flat(value_of(self.block(")")))
            elif self.take("$"):
                word.append(self.variable("*"))
            elif self.take("`"):
                char, self.at = self.text[self.at : self.at + 1], min(self.at + 1, len(self.text))
                word.append(Quoted(ESCAPES.get(char, char)))
            else:
                self.expect(end)
                return word
