"""Works out the values in a script's tree, as far as constants, loops and its own functions tell them."""

from __future__ import annotations

import _ast as ast  # `ast` itself imports `enum`, `collections` and `contextlib`.
import warnings

from nosayso.guard.inline.calls import Calls
from nosayso.guard.inline.values import (
    ENVIRONMENT,
    FOUND,
    Function,
    Handle,
    Name,
    blurred,
    concatenated,
    formatted,
    items_of,
    path_of,
    text_of,
    texts_of,
)
from nosayso.kernel.shell.command import Arg, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from nosayso.guard.inline.values import Value
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Command


def follow(
    code: str, arguments: Sequence[Arg], language: Json, command: Command, variables: Mapping[str, str]
) -> list[Command]:
    """A script that does not parse does nothing. Of one that is too large to follow, the start is told."""
    script = Script(language, Calls(command, variables))
    script.names[language["arguments"][0]] = [*map(Arg, language["arguments"][1:]), *arguments]
    if language["fields"]:
        script.names |= dict.fromkeys(language["fields"], command.input)
        script.calls.place = script.calls.place.reading(command.piped_from)
    try:
        script.all(_parsed(code, language["name"]))
    except (SyntaxError, ValueError, RecursionError, MemoryError, Unreadable):
        pass
    return script.calls.walk.found


def _parsed(code: str, language: str) -> Sequence[ast.AST]:
    if language != "python":
        from nosayso.guard.inline.loose import Reader

        return Reader(code, language).sequence("")
    with warnings.catch_warnings(action="ignore"):
        try:
            module: Any = compile(code.strip(), "", "exec", ast.PyCF_ONLY_AST)
        except SyntaxError:  # What the shell left unknown may stand outside a string.
            module = compile(code.replace("⟦", "_").replace("⟧", "_").strip(), "", "exec", ast.PyCF_ONLY_AST)
    return [module]


class Script:
    """Each `on_` method gives the value of one kind of node. Both arms of a branch are followed."""

    def __init__(self, language: Json, calls: Calls) -> None:
        self.language, self.calls = language, calls
        self.names: dict[str, Value] = {}
        self.running: list[ast.AST] = []

    def value(self, node: Any) -> Value:
        self.calls.walk.budget.spend(2)
        if handler := getattr(self, "on_" + type(node).__name__, None):
            value: Value = handler(node)
            self.calls.walk.budget.spend(len(value) // 4 if isinstance(value, list) else 0)
            return value
        fields = [getattr(node, field, None) for field in node._fields]
        children = [child for field in fields for child in (field if isinstance(field, list) else [field])]
        return blurred(self.all(child for child in children if isinstance(child, ast.AST)))

    def all(self, nodes: Iterable[ast.AST]) -> list[Value]:
        return [self.value(node) for node in nodes]

    def bind(self, target: ast.AST, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = value
        elif isinstance(target, ast.Dict):  # JavaScript's `{a: b} = require(...)`
            for key, part in zip(target.keys, target.values, strict=True):
                self.bind(part, self.member(value, text_of(self.value(key))))
        elif isinstance(target, ast.Tuple | ast.List):
            for index, part in enumerate(target.elts):
                if isinstance(value, list) and len(value) == len(target.elts):
                    self.bind(part, value[index])
                elif isinstance(value, Name) and isinstance(part, ast.Name):  # JavaScript's `{a, b} = require(...)`
                    self.bind(part, self.member(value, part.id))
                else:
                    self.bind(part, value if index and text_of(value).startswith(ENVIRONMENT) else blurred([value]))

    def named(self, path: str) -> Value:
        path = self.language["aliases"].get(path, path)
        return Arg(ENVIRONMENT) if path == self.language["environment"] else self.names.get(path, Name(path))

    def member(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Name):
            return self.named(f"{self.language['aliases'].get(owner.path, owner.path)}.{name}")
        if owner == ENVIRONMENT and name.isupper():
            return self.calls.do_variable([Arg(name)])
        if isinstance(owner, dict):
            return owner.get(name, blurred([]))
        if name == "parent" and isinstance(owner, Arg) and not owner.unknown and not owner.glob:
            return Arg(owner.rpartition("/")[0] or ".")
        return owner if name in ("text", "content", "stdout") else blurred([owner])

    def on_Constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, bytes):
            return Arg(node.value.decode("latin-1"))
        return Arg(node.value if isinstance(node.value, str) else str(node.value).lower())

    def on_Name(self, node: ast.Name) -> Value:
        return self.names[node.id] if node.id in self.names else self.named(node.id)

    def on_Attribute(self, node: ast.Attribute) -> Value:
        return self.member(self.value(node.value), node.attr)

    def on_Subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.value(node.value), text_of(self.value(node.slice))
        if owner == ENVIRONMENT:
            return self.calls.do_variable([index])
        if isinstance(owner, list) and len(index) < 4 and index.isdecimal() and int(index) < len(owner):
            return owner[int(index)]
        return owner.get(index, blurred([])) if isinstance(owner, dict) else blurred([owner])

    def on_List(self, node: ast.List) -> Value:
        return self.all(node.elts)

    on_Tuple = on_Set = on_List

    def on_Dict(self, node: ast.Dict) -> Value:
        pairs = zip(node.keys, self.all(node.values), strict=True)
        return {text_of(self.value(key)) if key else "": value for key, value in pairs}

    def on_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return concatenated(map(text_of, self.all(node.values)))

    def on_Expr(self, node: ast.Expr) -> Value:
        return self.value(node.value)

    on_FormattedValue = on_Await = on_Starred = on_Expr

    def on_BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(node.op, ast.Add):
            both = isinstance(left, list) and isinstance(right, list)
            return items_of(left) + items_of(right) if both else concatenated([text_of(left), text_of(right)])
        if isinstance(node.op, ast.Div):
            return path_of([text_of(left), text_of(right)])
        return (
            formatted(text_of(left), "%s", texts_of(right)) if isinstance(node.op, ast.Mod) else blurred([left, right])
        )

    def on_Import(self, node: ast.Import) -> Value:
        self.names |= {alias.asname: Name(alias.name) for alias in node.names if alias.asname}
        return []

    def on_ImportFrom(self, node: ast.ImportFrom) -> Value:
        names, prefix = {alias.asname or alias.name: alias.name for alias in node.names}, f"{node.module}."
        if "*" in names:
            names = {one[len(prefix) :]: one[len(prefix) :] for one in self.language["calls"] if one.startswith(prefix)}
        self.names |= {name: self.named(prefix + original) for name, original in names.items()}
        return []

    def on_Assign(self, node: ast.Assign) -> Value:
        value = self.value(node.value)
        for target in node.targets:
            self.bind(target, value)
        return value

    def on_AnnAssign(self, node: ast.AnnAssign) -> Value:
        return self.on_Assign(ast.Assign([node.target], node.value)) if node.value else []

    def on_BoolOp(self, node: ast.BoolOp) -> Value:
        """`a or b` is mostly `a`, with a default."""
        values = self.all(node.values)
        return values[0] if isinstance(node.op, ast.Or) else values[-1]

    def on_DictComp(self, node: ast.DictComp) -> Value:
        return self.on_ListComp(ast.ListComp(node.value, node.generators))

    def on_AugAssign(self, node: ast.AugAssign) -> Value:
        self.bind(node.target, self.on_BinOp(ast.BinOp(node.target, node.op, node.value)))
        return []

    def on_withitem(self, node: ast.withitem) -> Value:
        return self.on_Assign(ast.Assign([node.optional_vars] if node.optional_vars else [], node.context_expr))

    def on_For(self, node: ast.For) -> Value:
        for item in items_of(self.value(node.iter)):
            self.bind(node.target, item)
            self.all(node.body)
        return []

    def on_ListComp(self, node: ast.ListComp) -> Value:
        loop, *inner = node.generators
        results: list[Value] = []
        for item in items_of(self.value(loop.iter)):
            self.bind(loop.target, item)
            for test in loop.ifs:
                self.narrow(test)
            results += items_of(self.on_ListComp(ast.ListComp(node.elt, inner))) if inner else [self.value(node.elt)]
        return results

    on_GeneratorExp = on_SetComp = on_ListComp

    def on_If(self, node: ast.If) -> Value:
        self.narrow(node.test)
        return blurred(self.all(node.body + node.orelse))

    def narrow(self, test: ast.AST) -> None:
        """After a test, what stood for many files or lines stands only for some of them."""
        self.value(test)
        asked = test.func if isinstance(test, ast.Call) else None
        if isinstance(asked, ast.Attribute) and asked.attr in self.language["existence"]:
            return
        for name, value in self.names.items():
            if isinstance(value, Arg) and (value.glob or FOUND in value) and _mentions(test, name):
                self.names[name] = _narrowed(value, test)

    def on_Lambda(self, node: ast.Lambda | ast.FunctionDef) -> Value:
        def run(arguments: Sequence[Value]) -> Value:
            if node in self.running:
                return blurred([])
            self.running.append(node)
            outer = self.names
            self.names = outer | {parameter.arg: blurred([]) for parameter in node.args.args}
            self.names |= {one.arg: value for one, value in zip(node.args.args, arguments, strict=False)}
            self.calls.walk.budget.spend(len(outer) // 10)
            values = self.all(node.body if isinstance(node.body, list) else [node.body])
            self.names = outer
            self.running.pop()
            return values[-1] if values else []

        return Function(run)

    def on_FunctionDef(self, node: ast.FunctionDef) -> Value:
        self.names[node.name] = self.on_Lambda(node)
        return []

    on_AsyncFunctionDef = on_FunctionDef

    def on_Return(self, node: ast.Return) -> Value:
        return self.value(node.value) if node.value else []

    def on_Call(self, node: ast.Call) -> Value:
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else None
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        callee = self.value(node.func) if owner is None else self.member(owner, method)
        arguments = self.all(node.args)
        named = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        if isinstance(callee, Function):
            return callee.run(arguments)
        if isinstance(owner, dict) and method == "items":
            return [[Arg(key), value] for key, value in owner.items()]
        if isinstance(owner, Name) and method == "then":  # JavaScript's `import("fs").then(...)`
            callee, arguments = Name("import"), [Arg(owner.path), *arguments]
        callbacks = [argument for argument in arguments if isinstance(argument, Function)]
        arguments = [argument for argument in arguments if not isinstance(argument, Function)]
        result = self.called(callee, owner, method, arguments, named)
        for callback in callbacks:
            results = [callback.run([item]) for item in ([result] if isinstance(result, Name) else items_of(result))]
            result = results[0] if len(results) == 1 else results
        return result

    def called(
        self, callee: Value, owner: Value | None, method: str, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        """Carries out the pack's entry for a function or a method, or else that for such a method of anything."""
        entries = self.language["calls"]
        kind = owner.kind if isinstance(owner, Handle) else "environment" if owner == ENVIRONMENT else ""
        given = arguments if isinstance(callee, Name) else [[] if owner is None else owner, *arguments]
        if entry := entries.get(callee.path if isinstance(callee, Name) else f"{kind}.{method}"):
            return self.calls.call(entry, given, named)
        path = callee.path if isinstance(callee, Name) else method
        if entry := entries.get(f"*.{'.'.join(path.split('.')[-2:])}") or entries.get(f"*.{method}"):
            return self.calls.call(entry, [text_of(argument) for argument in arguments if argument], named)
        return blurred(given)


def _mentions(node: Any, name: str) -> bool:
    if isinstance(node, list):
        return any(_mentions(child, name) for child in node)
    if isinstance(node, ast.Name):
        return node.id == name
    return isinstance(node, ast.AST) and _mentions([getattr(node, field, None) for field in node._fields], name)


def _narrowed(value: Arg, test: ast.AST) -> Arg:
    """Only `name.endswith("text")` is understood."""
    if isinstance(test, ast.Call) and isinstance(test.func, ast.Attribute) and test.func.attr.lower() == "endswith":
        ending = test.args[0].value if test.args and isinstance(test.args[0], ast.Constant) else None
        if isinstance(ending, str) and value.glob.endswith("*"):
            return concatenated([value, Arg(ending)])
    return blurred([value])
