"""The upper half of the PowerShell reader: statements, pipelines and expressions."""

from __future__ import annotations

from nosayso.kernel.shell.command import unknown
from nosayso.kernel.shell.syntax import Assignment, Chain, Pipeline, Simple
from nosayso.kernel.shell.windows.tree import compound, exported, foreign, posix, script_of
from nosayso.kernel.shell.windows.values import ENDS, SAME, Values, flat, said, value_of
from nosayso.kernel.shell.words import Quoted, Substitution, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.shell.syntax import Redirection, Script
    from nosayso.kernel.shell.windows.tree import Node
    from nosayso.kernel.shell.windows.values import Value

STOPS = "\n;|)}&"
ATOMS = ("$", "(", "@(", "@{", "@'", '@"', "'", '"', "[", "{")
BLOCKS = dict.fromkeys(("try", "finally", "begin", "process", "end", "do"), "{") | {"catch": "case", "trap": "case"}
"""Keywords that have a block, and whether it runs (`{`) or only may (`case`)."""
RESHAPING = ("-replace", "-creplace", "-ireplace", "-split", "-join", "-f")


class PowerShell(Values):
    def script(self, *closers: str) -> Script:
        chains: Script = []
        while (char := self.skip(True)) and char not in ")}":
            if not self.take(";"):
                chains += self.statement()
        if char and not closers:
            self.fail(f"{char!r} is out of place")
        return chains

    def keyword(self, *words: str, before: str = "") -> str:
        """Takes one of some keywords, if one of the characters `before` follows it."""
        start = self.at
        self.skip(True)
        word = self.identifier("-.")
        if word in words and (not before or self.skip(True) in tuple(before)):
            return word
        self.at = start
        return ""

    def enclosed(self, pair: str) -> Script:
        self.skip(True)
        self.expect(pair[0])
        return self.block(pair[1])

    def statement(self) -> Script:
        if word := self.keyword("if", "foreach", "for", "while", "until", "param", before="("):
            return self.headed(word)
        if word := self.keyword(*BLOCKS, before="{["):
            self.at = self.find("{")
            return script_of(compound(BLOCKS[word], self.enclosed("{}")))
        if self.keyword("switch", before="(-"):
            self.at = self.find("(")
            return self.condition() + script_of(compound("case", self.enclosed("{}")))
        if self.keyword("function", "filter"):
            self.skip()
            name = self.identifier("-:")
            self.at = self.find("({")
            defaults = self.condition() if self.text.startswith("(", self.at) else []
            return script_of(compound("function", defaults + self.enclosed("{}"), words=[[Quoted(name)]]))
        if word := self.keyword("return", "throw"):
            value = self.statement() if self.skip() not in STOPS else []
            return value + script_of(posix("return") if word == "return" else posix("exit", ["1"]))
        return [Chain(self.pipelines(), self.take("&"))]

    def condition(self) -> Script:
        return script_of(posix("test", *value_of(self.enclosed("()"))))

    def headed(self, word: str) -> Script:
        if word == "if":
            bodies = [self.condition(), self.enclosed("{}")]
            while self.keyword("elseif"):
                bodies += [self.condition(), self.enclosed("{}")]
            return script_of(compound("if", *bodies, self.enclosed("{}") if self.keyword("else") else []))
        if word == "foreach":
            self.expect("(")
            self.skip(True)
            self.expect("$")
            name = self.identifier()
            self.keyword("in")
            values = value_of(self.block(")"))
            return script_of(compound("for", self.enclosed("{}"), words=[[Quoted(name)], *values]))
        condition = self.condition()
        if word == "param" or self.skip(True) != "{":  # The `while` of a `do` has no block.
            return condition
        return script_of(compound("while", condition, self.enclosed("{}")))

    def pipeline(self, joint: str) -> Pipeline:
        stages = [self.stage()]
        while self.skip() == "|" and not self.text.startswith("||", self.at):
            self.at += 1
            if filters := self.filters():
                stages += filters
            elif not self.for_each():
                stages.append(self.stage())
            elif (values := said(script_of(stages[0]))) is not None and len(stages) == 1:
                stages = [compound("for", self.blocks(), words=[["_"], *values])]
            else:
                stages.append(compound("while", script_of(posix("read", ["_"])), self.blocks()))
        return Pipeline(joint, False, stages)

    def for_each(self) -> bool:
        """Takes a `ForEach-Object`, in any of its spellings."""
        return bool(self.keyword("foreach-object", "foreach", before="{-") or (self.skip(True) and self.take("%")))

    def filters(self) -> list[Node]:
        """Takes a `Where-Object`, if its condition is understood."""
        start = self.at
        if self.keyword("where-object", "where") or (self.skip(True) and self.take("?")):
            from nosayso.kernel.shell.windows.where import greps

            end = self.find("}") + 1 if self.skip() == "{" else self.find(STOPS)
            if end - self.at < 500 and (found := greps(self.text[self.at : end])):
                self.at = min(end, len(self.text))
                return [posix("grep", [flags], ["-e"], [Quoted(pattern)]) for flags, pattern in found]
        self.at = start
        return []

    def blocks(self) -> Script:
        """The blocks among the arguments of `ForEach-Object`."""
        body: Script = []
        while self.skip() not in STOPS:
            if self.take("{"):
                body += self.block("}")
            elif self.text.startswith("-", self.at):
                self.argument()
            else:  # A member's name, as in `% Name` and `% Delete`.
                name = self.identifier()
                it: Value = [[Variable("_", True)]]
                body += script_of(posix("echo", *(it if name in SAME else self.invoked("." + name, [it]))))
                self.at = self.find(STOPS)
        return body

    def stage(self) -> Node:
        self.budget.spend(3)
        char = self.skip(True)
        called = self.take("&") or (self.text.startswith((". ", ".{"), self.at) and self.take("."))
        node: Node
        if called and self.skip() == "{":
            node = compound("{", self.enclosed("{}"))
            self.arguments(node.redirects)
        elif not called and (char in tuple("$(@'\"[{-!,+") or self.text[self.at : self.find(ENDS + ".")].isdecimal()):
            node = self.expression()
        else:
            redirects: list[Redirection] = []
            node = foreign("powershell", [self.argument(), *self.arguments(redirects)])
            node.redirects.extend(redirects)
        return node

    def arguments(self, redirects: list[Redirection]) -> list[Value]:
        arguments = []
        while self.skip() not in STOPS:
            if not self.redirect(redirects):
                arguments.append(self.argument())
        return arguments

    def redirect(self, redirects: list[Redirection]) -> bool:
        fd = self.text[self.at] if self.text[self.at] in "123456*" else ""
        if not self.take(fd + ">"):
            return False
        operator = ">>" if self.take(">") else ">"
        if self.take("&"):
            redirects.append((fd.strip("*") or "2", ">&", [Quoted(self.identifier())]))
            return True
        self.skip()
        start, target = self.at, flat(self.element())
        target = [Quoted("/dev/null")] if self.text[start : self.at].lower() in ("$null", "nul") else target
        redirects.append(("", "&" + operator, target) if fd == "*" else (fd, operator, target))
        return True

    def expression(self) -> Node:
        """Lists and joined texts are followed. Any other operator gives an unknown value."""
        value: Value = []
        redirects: list[Redirection] = []
        operators: list[str] = []
        while self.skip() not in STOPS:
            if self.redirect(redirects):
                continue
            if self.text.startswith(("=", "+="), self.at):
                return self.assignment(value)
            if not self.text.startswith(ATOMS, self.at) and not self.text[self.at].isalnum():
                operators.append(self.operator())
                continue
            operand: Value = self.primary() if self.text.startswith(ATOMS, self.at) else [[Quoted(self.word_ahead())]]
            joins = value and operators[-1:] == ["+"] and len(operand) == len(value) == 1
            value = [flat(value) + flat(operand)] if joins else value + operand
            self.budget.spend(len(value) // 20 + len(value[0]) // 20 if value else 0)
        others = [operator for operator in operators if operator not in ("+", ",")]
        if others in (["-not"], ["!"]):
            return posix("test", ["!"], *value)
        if others and others[0] not in RESHAPING:
            return posix("test", *value)
        value = [[*flat(value), Quoted(unknown("text"))]] if others else value
        only = value[0][0] if len(value) == len(value[0] if value else ()) == 1 else None
        node = compound("{", only.body) if isinstance(only, Substitution) else posix("echo", *value)
        node.redirects.extend(redirects)
        return node

    def word_ahead(self) -> str:
        start, self.at = self.at, self.at + 1
        self.identifier()
        return self.text[start : self.at]

    def operator(self) -> str:
        start, self.at = self.at, self.at + 1
        if self.text[start] == "-":
            self.identifier()
        operator = self.text[start : self.at].lower()
        if not self.text.startswith(("++", "--"), start - 1):
            self.skip(True)
        return operator

    def assignment(self, target: Value) -> Simple:
        operator = "+=" if self.take("+=") else "=" * self.take("=")
        value = value_of(self.statement())
        variable = target[0][0] if len(target) == len(target[0] if target else ()) == 1 else None
        if not isinstance(variable, Variable):
            return posix(":", *value)
        if variable.name.isupper():
            return exported(variable.name, flat([[variable]] * (operator == "+=")) + flat(value) or [Quoted("")])
        return Simple([Assignment(variable.name, operator, value, True)], [], [])
