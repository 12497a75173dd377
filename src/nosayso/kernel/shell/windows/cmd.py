"""The reader of cmd.exe's command lines."""

from __future__ import annotations

from nosayso.kernel.shell.command import unknown
from nosayso.kernel.shell.syntax import Chain, Pipeline
from nosayso.kernel.shell.windows.tree import compound, exported, foreign, posix, script_of, slashed
from nosayso.kernel.shell.words import Quoted, Scanner, Substitution, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.shell.syntax import Redirection, Script
    from nosayso.kernel.shell.windows.tree import Node
    from nosayso.kernel.shell.words import Word

BREAKS = " \t\n&|<>"


class Cmd(Scanner):
    depth = 0
    """A `)` is an ordinary character outside brackets."""

    def skip(self, blanks: str = " \t") -> str:
        while (char := self.text[self.at : self.at + 1]) and char in blanks:
            self.budget.spend()
            self.at += 1
        return char

    def ahead(self) -> str:
        self.skip()
        return self.text[self.at : min(self.find(BREAKS + "("), self.at + 12)].lower()

    def keyword(self, *words: str) -> str:
        word = self.ahead()
        self.at += len(word) * (word in words)
        return word if word in words else ""

    def ended(self) -> bool:
        return self.skip() in ("\n&|)" if self.depth else "\n&|")

    def script(self, *closers: str) -> Script:
        chains: Script = []
        while (char := self.skip(" \t\n&")) and char not in closers:
            chains += self.line()
        return chains

    def line(self) -> Script:
        """The body of an `if` or a `for` runs to the end of its line."""
        chains: Script = []
        while self.skip(" \t&") not in ("\n)" if self.depth else "\n"):
            chains.append(Chain(self.pipelines(), False))
        return chains

    def pipeline(self, joint: str) -> Pipeline:
        stages = [self.command()]
        while self.skip() == "|" and not self.text.startswith("||", self.at):
            self.at += 1
            stages.append(self.command())
        return Pipeline(joint, False, stages)

    def command(self) -> Node:
        self.budget.spend(3)
        if self.skip(" \t@") == ":" or self.keyword("rem"):
            self.at = self.find("\n")
            return posix(":")
        self.keyword("call")
        if word := self.keyword("if", "for"):
            return self.branch() if word == "if" else self.loop()
        if self.ahead() == "set" and "=" in self.text[self.at : min(self.find("\n&|"), self.at + 200)]:
            return self.assignment()
        redirects: list[Redirection] = []
        body = self.group() if self.take("(") else None
        words = []
        while not self.ended() and (body is None or self.ahead() != "else"):
            if not self.redirect(redirects):
                words.append([self.word()])
        node = foreign("cmd", words) if body is None else compound("{", body)
        node.redirects.extend(redirects)
        return node

    def group(self) -> Script:
        self.depth += 1
        body = self.block(")")
        self.depth -= 1
        return body

    def branch(self) -> Node:
        self.keyword("/i")
        test: list[Word] = [["!"]] if self.keyword("not") else []
        unary, start = self.keyword("exist", "defined", "errorlevel"), self.at
        test += [["-e"]] if unary == "exist" else []
        words = [self.word()]
        if not unary and ("==" not in self.text[start : self.at] or self.text.endswith("==", start, self.at)):
            self.keyword("==", "equ", "neq", "lss", "leq", "gtr", "geq")
            words.append(self.word())
        body = script_of(self.command()) if self.skip() == "(" else self.line()
        return compound(
            "if", script_of(posix("test", *test, *words)), body, self.line() if self.keyword("else") else []
        )

    def loop(self) -> Node:
        flags, root = [], list["Word"]()
        while self.skip() not in "%\n" or self.text[self.at : self.find(BREAKS)].count("%", 2):
            if flag := self.keyword("/d", "/r", "/f", "/l"):
                flags.append(flag)
            else:
                root = [self.word()]
        name = self.text[self.at : self.find(BREAKS)][-1:]
        self.at = self.find("(")
        self.expect("(")
        values = self.members(flags, root or [[Quoted(".")]])
        self.keyword("do")
        return compound("for", self.line(), words=[[Quoted("%" + name)], *values])

    def members(self, flags: list[str], root: list[Word]) -> list[Word]:
        if "/f" in flags and self.skip() in ("'", "`"):
            self.at += 1
            start, self.at = self.at, self.find(self.text[self.at - 1])
            source = self.inner(self.text[start : self.at].replace("^", "")).script()
            self.at = self.find(")")
            self.expect(")")
            return [[Substitution("$", source, True)]]
        self.depth += 1
        values = []
        while self.skip(" \t\n,") not in ")":
            values.append(self.word(","))
        self.expect(")")
        self.depth -= 1
        if "/r" in flags:
            finds = (posix("find", *root, ["-type"], ["d" if "/d" in flags else "f"], ["-name"], one) for one in values)
            return [[Substitution("$", script_of(find), True)] for find in finds]
        if "/f" in flags or "/l" in flags:
            return [[Quoted(unknown("item"))]]
        return [
            [part.text if isinstance(part, Quoted) and "*" in part.text else part for part in one] for one in values
        ]

    def assignment(self) -> Node:
        self.keyword("set")
        computed = self.keyword("/a", "/p")
        quoted = self.skip() == '"' and self.take('"')
        start, self.at = self.at, self.find("=")
        name = self.text[start : self.at]
        self.expect("=")
        value = self.pieces('"\n' if quoted else "\n&|" + ")" * bool(self.depth))
        self.take('"')
        if not quoted and value and isinstance(value[-1], Quoted):
            value[-1] = Quoted(value[-1].text.rstrip())
        return exported(name, [Quoted(unknown(name))] if computed else slashed(value))

    def redirect(self, redirects: list[Redirection]) -> bool:
        fd = self.text[self.at] if self.text[self.at] in "012" else ""
        operator = next((sign for sign in (">>", ">&", ">", "<") if self.take(fd + sign)), "")
        if operator:
            target: Word = [Quoted("/dev/null")] if self.keyword("nul", "nul:") else self.word()
            redirects.append((fd, operator, target))
        return bool(operator)

    def word(self, ends: str = "") -> Word:
        self.skip()
        start, ends = self.at, ends + BREAKS + ")" * bool(self.depth) + '"'
        word = self.pieces(ends)
        while self.take('"'):
            word += self.pieces('"\n')
            self.take('"')
            word += self.pieces(ends)
        if self.at == start:
            self.fail("a word is missing")
        return slashed(word)

    def pieces(self, ends: str) -> Word:
        word: Word = []
        while True:
            self.budget.spend()
            start, self.at = self.at, self.find(ends + ("%" if ends == '"\n' else "%^"))
            word.append(Quoted(self.text[start : self.at]))
            if self.take("%"):
                word.append(self.variable())
            elif self.take("^"):
                word.append(Quoted(self.text[self.at : self.at + 1].strip("\n")))
                self.at = min(self.at + 1, len(self.text))
            else:
                return word

    def variable(self) -> Quoted | Variable:
        """`%NAME%`, or a loop's `%f`, `%%f` or `%~f`."""
        name, closed, _ = self.text[self.at : self.at + 100].partition("%")
        if closed and name.isidentifier() and len(name) > 1:
            self.at += len(name) + 1
            return Variable("PWD" if name.upper() == "CD" else name.upper(), True)
        start = self.at
        self.take("%")
        modified = self.take("~")
        letters = self.name()
        if modified or len(letters) == 1:
            self.take("%" if closed and name == letters else "")
            return Variable(letters.upper() if closed and name == letters else "%" + letters[-1:], True)
        self.at = start
        return Quoted("%")
