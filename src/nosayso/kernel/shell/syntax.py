"""The upper half of the parser: the grammar of commands, and the tree that it builds."""

from __future__ import annotations

from nosayso.kernel.lean import Record
from nosayso.kernel.shell.words import BREAKS, Quoted, Scanner, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from nosayso.kernel.shell.words import Word

    Script = list["Chain"]
    Redirection = tuple[str, str, Word]
    """The descriptor as written, the operator and the target. A heredoc's target is its body."""

REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">")
CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&")
DECLARERS = ("export", "local", "declare", "typeset", "readonly")


class Assignment(Record):
    """`name=word` or `name=(words)`. The operator is `=`, `+=`, or `[` for an element, as in `name[$i]=word`."""

    name: str
    operator: str
    words: list[Word]
    array: bool


class Simple(Record):
    assignments: list[Assignment]
    words: list[Word | Assignment]
    redirects: list[Redirection]


class Compound(Record):
    """A command that holds others.

    kind       words                   bodies
    ( or {                             the body
    if                                 condition, branch, condition, branch..., the else branch
    while                              condition, body (also for until)
    for        the name, the values    the body
    case       the subject, patterns   the arms
    function   the name                the body
    """

    kind: str
    words: list[Word]
    bodies: list[Script]
    redirects: list[Redirection]


class Pipeline(Record):
    joint: str
    """The `&&` or `||` before it. The first of a chain has `&&`."""
    negated: bool
    stages: list[Simple | Compound]


class Chain(Record):
    pipelines: list[Pipeline]
    background: bool


class Parser(Scanner):
    def skip(self, newlines: bool = False) -> str:
        """Passes blanks and comments, and gives the next character."""
        while True:
            char = self.text[self.at : self.at + 1]
            if char in (" ", "\t"):
                ahead = self.text[self.at : self.at + 32]
                self.at += len(ahead) - len(ahead.lstrip(" \t"))
            elif char == "#":
                self.at = self.find("\n")
            elif char == "\n" and newlines:
                self.at += 1
                self.read_heredocs()
            elif char != "\\" or not self.take("\\\n"):
                return char
            self.budget.spend()

    def peek(self) -> str:
        """The text of the next word or operator, for telling keywords."""
        ahead = self.text[self.at : min(self.find(BREAKS), self.at + 9)]
        return ahead or self.text[self.at : self.at + (2 if self.text.startswith(";", self.at) else 1)]

    def keyword(self, word: str) -> bool:
        return self.text.startswith(word, self.at) and self.peek() == word and self.take(word)

    def unexpected(self) -> NoReturn:
        self.fail(f"{self.peek()!r} is out of place" if self.peek() else "it ends too soon")

    def script(self, *closers: str) -> Script:
        """Reads commands up to one of `closers`, or to the end if there are none."""
        chains = []
        while self.skip(True) and self.peek() not in CLOSERS:
            chains.append(Chain(self.pipelines(), self.take("&")))
            if not (chains[-1].background or self.skip() in "\n" or self.peek() in CLOSERS or self.take(";")):
                self.unexpected()
        if self.peek() not in (closers or ("",)):
            self.unexpected()
        return chains

    def pipeline(self, joint: str) -> Pipeline:
        negated = False
        while self.skip(True) == "!" and self.keyword("!"):
            negated = True
        stages = [self.command()]
        while self.skip() == "|" and not self.text.startswith("||", self.at):
            self.at += 1
            if self.take("&"):
                stages[-1].redirects.append(("2", ">&", ["1"]))
            stages.append(self.command())
        return Pipeline(joint, negated, stages)

    def command(self) -> Simple | Compound:
        self.budget.spend(3)
        self.skip(True)
        start = self.at
        if self.keyword("time") and self.skip() and self.keyword("-p"):
            self.skip()
        node = self.compound()
        if node is None:
            self.at = start
            return self.simple()
        while self.skip() and self.redirect(node.redirects):
            pass
        return node

    def compound(self) -> Simple | Compound | None:
        opener = self.peek()
        if opener == "(" and (expression := self.arithmetic()) is not None:
            return Simple([], [["(("], [Variable("", True, "", "((", expression)]], [])
        if opener not in ("(", "{", "if", "while", "until", "for", "select", "case", "function", "[["):
            return None
        self.expect(opener)
        if opener in ("(", "{"):
            return Compound(opener, [], [self.block(")" if opener == "(" else "}")], [])
        if opener in ("while", "until"):
            return Compound("while", [], [self.block("do"), self.block("done")], [])
        if opener == "function":
            return self.function(self.operand())
        return self.test() if opener == "[[" else {"if": self.branches, "case": self.case}.get(opener, self.loop)()

    def operand(self) -> Word:
        self.skip()
        return self.word() or self.unexpected()

    def branches(self) -> Compound:
        bodies: list[Script] = []
        while not bodies or self.keyword("elif"):
            bodies += [self.block("then"), self.script("elif", "else", "fi")]
        bodies.append(self.script("fi") if self.keyword("else") else [])
        self.expect("fi")
        return Compound("if", [], bodies, [])

    def loop(self) -> Compound:
        self.skip()
        expression = self.arithmetic()
        words = [self.operand() if expression is None else []]
        self.skip(True)
        if expression is not None:
            words.append([Variable("", True, "", "((", expression)])
        elif self.keyword("in"):
            while self.skip() not in ";\n":
                words.append(self.operand())
        else:
            words.append([Variable("@", True)])
        self.take(";")
        self.skip(True)
        self.expect("do")
        return Compound("for", words, [self.block("done")], [])

    def case(self) -> Compound:
        words, arms = [self.operand()], []
        self.skip(True)
        self.expect("in")
        while not (self.skip(True) and self.keyword("esac")):
            self.take("(")
            words.append(self.operand())
            while self.skip() and self.take("|"):
                words.append(self.operand())
            self.expect(")")
            arms.append(self.script(";;", ";&", "esac"))
            any(map(self.take, (";;&", ";;", ";&")))
        return Compound("case", words, arms, [])

    def test(self) -> Simple:
        words: list[Word | Assignment] = [["[["]]
        while not (self.skip(True) and self.keyword("]]")):
            words.append([")", *self.parts(" \t\n)")] if self.take(")") else self.parts(" \t\n)") or self.unexpected())
        return Simple([], [*words, ["]]"]], [])

    def function(self, name: Word) -> Compound:
        if self.skip() and self.take("("):
            self.skip()
            self.expect(")")
        return Compound("function", [name], [[Chain([Pipeline("&&", False, [self.command()])], False)]], [])

    def simple(self) -> Simple | Compound:
        node = Simple([], [], [])
        while (char := self.skip()) not in "\n;|)":
            if char in "<>&0123456789{" and self.redirect(node.redirects):
                continue
            if char == "&":
                break
            word = self.word()
            if not word and len(node.words) == 1 and isinstance(node.words[0], list):
                return self.function(node.words[0])
            may_assign = not node.words or (isinstance(first := node.words[0], list) and first[0] in DECLARERS)
            assignment = self.assignment(word or self.unexpected()) if may_assign else None
            if assignment and not node.words:
                node.assignments.append(assignment)
            else:
                node.words.append(assignment or word or self.unexpected())
        if not (node.words or node.assignments or node.redirects):
            self.unexpected()
        return node

    def assignment(self, word: Word) -> Assignment | None:
        if not isinstance(word[0], str):
            return None
        name, operator, value = word[0].partition("=")
        if "[" in name and any(isinstance(part, str) and ("]=" in part or "]+=" in part) for part in word):
            name, operator, value = word[0].partition("[")
        elif operator and name.endswith("+"):
            name, operator = name[:-1], "+="
        if not (operator and name.isidentifier()):
            return None
        if value or len(word) > 1 or not self.take("("):
            return Assignment(name, operator, [[value, *word[1:]]], False)
        words = []
        while not (self.skip(True) and self.take(")")):
            words.append(self.operand())
        return Assignment(name, operator, words, True)

    def redirect(self, redirects: list[Redirection]) -> bool:
        start, end = self.at, self.find(BREAKS)
        fd = self.text[start:end] if end - start < 40 else "?"
        numbered = not fd.strip("0123456789") or (fd[0] + fd[-1] == "{}" and fd[1:-1].isidentifier())
        if not numbered or not self.text.startswith(("<", ">") if fd else REDIRECTS, end):
            return False
        if self.text.startswith(("<(", ">("), end):
            return False
        self.at = end
        operator = next(filter(self.take, REDIRECTS))
        self.skip()
        start, target = self.at, self.operand()
        if operator in ("<<", "<<-"):
            written = self.text[start : self.at]
            delimiter = "".join(part.text if isinstance(part, Quoted) else str(part) for part in target)
            if not all(isinstance(part, (str, Quoted)) for part in target):
                delimiter = written.replace('"', "")
            target = []
            self.heredocs.append((delimiter, delimiter != written, operator == "<<-", target))
        redirects.append((fd, operator, target))
        return True

    def read_heredocs(self) -> None:
        for delimiter, quoted, indented, target in self.heredocs:
            body = self.heredoc(delimiter, "\t" if indented else "")
            while indented and "\n\t" in body:
                self.budget.spend(1, len(body) * 10)
                body = body.replace("\n\t", "\n")
            body = body.lstrip("\t") if indented else body
            target += [Quoted(body)] if quoted else self.inner(body).parts("", True)
        self.heredocs.clear()

    def heredoc(self, delimiter: str, indent: str) -> str:
        """As in bash, the end of the text also ends the body, and so does `EOF)` in a substitution."""
        start = self.at
        while self.at < len(self.text) and (found := self.text.find(delimiter, self.at)) >= 0:
            self.budget.spend()
            line = max(self.text.rfind("\n", self.at, found) + 1, self.at)
            self.at = found + len(delimiter)
            closes = self.text.startswith(")", self.at) and self.substitutions > 0
            if not self.text[line:found].strip(indent) and (closes or self.take("\n") or self.at == len(self.text)):
                return self.text[start:line]
            self.at = min(self.find("\n") + 1, len(self.text))
        self.at = len(self.text)
        return self.text[start:]
