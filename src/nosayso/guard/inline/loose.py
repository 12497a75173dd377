"""Reads JavaScript, Perl, Ruby, PHP and awk into Python's tree: their strings, calls, constants and loops.

It never fails. What it does not understand is passed over, so that the calls around it are still found.
"""

from __future__ import annotations

import _ast as ast
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STRING = r"""(?P<string>(?P<q>["'`])(?:\\.?|(?!(?P=q))[^\\])*+(?:(?P=q)|\Z))"""
NAME = r"(?P<name>⟦[^⟧]{0,80}⟧|[$@]?\w[\w$]*)"
SIGN = r"(?P<sign>=>|[=!]==?|=~|[<>]=|::|->|\?\.|\S|\n)"
PATTERN = r"(?:(?<=[(,=~!&|:])|(?<=[(,=~!&|:f] )|^)/(?![/*])(?:\\.|[^/\\\n]){1,300}+/[a-z]*"
SUBSTITUTION = (
    r"(?<![$@\w.])(?:s|tr|y)(?P<d>[/|#!,:])(?:(?:\\.|(?!(?P=d))[^\\]){0,500}+(?P=d)){2}[a-z]*"
    r"|\bs(?:\s?\{[^}]{0,500}+\}){2}"
)
COMMENTS = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
SKIPPED = {"javascript": COMMENTS, "php": COMMENTS + r"|<\?php|#[^\n]*", "perl": SUBSTITUTION + r"|#[^\n]*"}
"""The other languages have only `#`."""
INSERTS = {
    "javascript": r"\$\{([^}]{0,200}+)\}",
    "ruby": r"#\{([^}]{0,200}+)\}",
    "perl": r"(\$\w+(?:\{\w+\})?)",
    "php": r"\{?(\$\w+)\}?",
}
SPELLINGS: tuple[tuple[str, Any], ...] = (
    (r"(?:%w|\bqw)[(\[]([\w ./*-]{0,500})[)\]]", lambda words: f"({words[1].split()})"),
    (r"<([\w./-]{0,200}\*[\w./*-]{0,200})>", r'glob("\1")'),
    (r"\bDir\[([^\]]{0,200})\]", r"Dir.glob(\1)"),
    (r"(?:%x|\bqx)[({]([^)}`]{0,500})[)}]", r"`\1`"),
    (r"""(\bopen\W[\w $]{0,50}, ?)(["'])(>>?) ?(?!["'>])""", r"\1'\3', \2"),
    (r"""\barray_map\(["'](\w+)["'],""", r"\1("),
)
"""Other ways to write a list, a glob, a command, a file's mode and a call for each of a list."""
NOISE = ("const", "let", "var", "my", "our", "await", "async", "new", "return", "else", "try", "do", "or", "and", "end")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
TOPIC = ast.Name("$_", ast.Load())
NOTHING = ast.Name("nothing", ast.Load())


class Reader:
    def __init__(self, code: str, language: str) -> None:
        for written, plain in SPELLINGS if language != "javascript" else ():
            code = re.sub(written, plain, code)
        pattern = f"(?P<skipped>{SKIPPED.get(language, '#(?-s:.*)')}|{PATTERN})|{STRING}|{NAME}|{SIGN}"
        found = re.finditer(pattern, code, re.DOTALL)
        self.tokens = [token[0] for token in found if token["skipped"] is None and token[0] not in NOISE][::-1]
        self.language = language

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *tokens: str) -> str:
        return self.tokens.pop() if self.tokens and self.peek() in tokens else ""

    def sequence(self, closer: str) -> list[Any]:
        """The statements or the items up to a bracket. Those with a key are gathered in one `Dict` at the end."""
        items, keys, values = [], list["Any"](), []
        while self.tokens and not self.take(closer):
            if self.take(",", ";", "\n", ")", "]", "}"):
                continue
            item = self.statement()
            if self.take(":", "=>"):
                keys.append(ast.Constant(item.id) if isinstance(item, ast.Name) else item)
                values.append(self.expression())
            else:
                items.append(item)
        return items + ([ast.Dict(keys, values)] if keys else [])

    def body(self) -> list[Any]:
        return self.sequence("}") if self.take("{") else [self.statement()]

    def statement(self) -> Any:
        if self.language == "javascript" and self.tokens[-2:-1] != ["("] and self.take("import"):
            self.take("*")
            self.take("as")
            target = self.operand()
            self.take("from")
            return ast.Assign([target], call("require", self.operand()))
        if self.take("for", "foreach"):
            return self.loop()
        if self.language != "ruby" and self.tokens[-2:] == ["(", "if"] and self.take("if"):
            return ast.If(self.operand(), self.body(), [])
        node = self.expression()
        return ast.For(TOPIC, self.expression(), [node], []) if self.language == "perl" and self.take("for") else node

    def loop(self) -> Any:
        """JavaScript's `(a of b)`, Perl's `$a (b)` or PHP's `(b as $a)`."""
        target = self.operand() if self.peek().startswith("$") else TOPIC
        self.take("(")
        if self.tokens[-2:-1] == ["of"]:
            target = self.operand()
            self.take("of")
        if self.language == "php":
            items = self.expression()
            self.take("as")
            return ast.For([*self.sequence(")"), TOPIC][0], items, self.body(), [])
        head = self.sequence(")")
        return ast.For(target, head[0] if len(head) == 1 else ast.List(head, ast.Load()), self.body(), [])

    def expression(self) -> Any:
        node = self.chain()
        while self.language == "awk" and re.match(r'["$\w]', self.peek()):  # It joins texts that stand side by side.
            node = ast.BinOp(node, ast.Add(), self.chain())
        while sign := self.take("+", ".", "=", "==", "===", "!=", "!==", "?", "&", "|", "<", ">", "-", "*", "/", "=~"):
            if sign == "|" and self.take("|"):
                return ast.BoolOp(ast.Or(), [node, self.expression()])
            if sign == "=":
                return ast.Assign([node], self.expression())
            node = ast.BinOp(node, ast.Add() if sign in ("+", ".") else ast.Sub(), self.chain())
        return node

    def chain(self) -> Any:
        """An operand, with the members, indexes and calls after it."""
        node = self.operand()
        while True:
            if self.tokens[-2:] == [".", "\n"]:
                self.take("\n")
            named = isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and node.id[0] not in "$@")
            if self.take("::", "->", "?.", "." * (self.language not in ("perl", "php"))) and self.tokens:
                node = ast.Attribute(node, self.tokens.pop(), ast.Load())
            elif self.take("("):
                node = ast.Call(node, self.sequence(")"), [])
            elif self.take("[") or (getattr(node, "id", "") == "$ENV" and self.take("{")):
                index = self.tokens.pop() if self.peek().isupper() and self.peek().isidentifier() else None
                node = ast.Subscript(node, ast.Constant(index) if index else self.expression(), ast.Load())
                self.take("]", "}")
            elif self.language == "ruby" and self.tokens[-2:] == ["|", "{"]:
                node = self.with_block(node)
            elif self.language in ("perl", "ruby") and named and re.match(r"""["'`$@%\w]""", self.peek()):
                return ast.Call(node, self.bare_arguments(), [])
            elif self.language == "ruby" and isinstance(node, ast.Attribute) and self.peek() not in ("(", "["):
                node = ast.Call(node, [], [])
            else:
                return node

    def bare_arguments(self) -> list[Any]:
        arguments = [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        return arguments

    def with_block(self, node: Any) -> Any:
        del self.tokens[-2:]
        parameters = []
        while self.tokens and not self.take("|"):
            parameters.append(ast.Name(self.tokens.pop(), ast.Load()))
        block = function(parameters, self.sequence("}"))
        return (
            ast.Call(node.func, [*node.args, block], []) if isinstance(node, ast.Call) else ast.Call(node, [block], [])
        )

    def operand(self) -> Any:
        if self.peek() in ("", ",", ";", ")", "]", "}"):
            return NOTHING
        token = self.tokens.pop()
        if token == "function":
            name = "" if self.peek() == "(" or not self.tokens else self.tokens.pop()
            made = function(self.sequence(")") if self.take("(") else [], self.body())
            return ast.Assign([ast.Name(name, ast.Load())], made) if name else made
        if token[0] in "\"'`" and len(token) > 1:
            return self.string(token[0], token[1:-1])
        if token not in CLOSERS and not re.match(NAME, token):
            return self.chain() if token in ("\n", "%") else ast.UnaryOp(ast.Not(), self.chain())
        constant = token in ("true", "false") or token.isdecimal()
        items = (
            self.sequence(CLOSERS[token])
            if token in CLOSERS
            else [ast.Constant(token) if constant else ast.Name(token, ast.Load())]
        )
        if self.language == "javascript" and self.take("=>"):
            return function(items, self.body())
        single = len(items) == 1 and token != "[" and (token != "{" or isinstance(items[0], ast.Dict))
        return items[0] if single else ast.List(items, ast.Load())

    def string(self, quote: str, text: str) -> Any:
        inserts = quote == "`" if self.language == "javascript" else quote != "'"
        parts: list[Any] = []
        for index, piece in enumerate(
            re.split(INSERTS[self.language], text) if inserts and self.language in INSERTS else [text]
        ):
            plain = re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), piece)
            parts.append(Reader(piece, self.language).expression() if index % 2 else ast.Constant(plain))
        node = parts[0] if len(parts) == 1 else ast.JoinedStr(parts)
        return call("`", node) if quote == "`" and self.language != "javascript" else node


def call(name: str, *arguments: Any) -> Any:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def function(parameters: list[Any], body: Any) -> Any:
    names = [ast.arg(getattr(parameter, "id", "")) for parameter in parameters]
    return ast.Lambda(ast.arguments([], names, None, [], [], None, []), body)
