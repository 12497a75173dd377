"""What a command sends to another machine. A secret in a header, or as a login, is only being used."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect
from nosayso.guard.flow import variables_in
from nosayso.guard.line import spec_of
from nosayso.kernel.shell.command import derived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Arg, Command

LOGINS = ("auth", "token", "login", "session", "localhost", "127.0.0.1")
"""Signs of an address at which to log in."""


def sent(line: Line, command: Command) -> Iterator[Effect]:
    spec = spec_of(command)
    args = Arguments(command.argv[1:], spec.get("values", ""))
    uploads, posts = args.values(spec.get("uploads", "")), _posts(command, args)
    files = [derived(text.partition("@")[2].partition(";")[0], text) for text in uploads if "@" in text[:200]]
    files += [*args.values(spec.get("files", "")), *_uploaded_operands(command, args)]
    files += [redirect.target for redirect in command.redirects if redirect.operator == "<" and "sends" in spec]
    paths = line.paths(command, [derived(os.path.expanduser(f), f) if f[:2] == "~/" else f for f in files if f != "-"])
    is_login = any(sign in word for word in args.operands for sign in LOGINS)
    if not is_login and (names := variables_in(line, uploads + posts)):
        yield Effect("send", names=names)
    if paths or posts:
        yield Effect("send", tuple(paths), text="\n".join(posts) or None)


def carries(command: Command, source: Command, piped: bool) -> bool:
    """Whether it sends away the output of `source`, which it gets by a pipe or in a word."""
    spec = spec_of(command)
    if piped:
        return "sends" in spec or command.argv[1:3] == ("gist", "create")
    args = Arguments(command.argv[1:], spec.get("values", ""))
    words = [*args.values(spec["uploads"]), *args.operands] if "uploads" in spec else _posts(command, args)
    return any(origin is source for word in words for origin in word.sources)


def _posts(command: Command, args: Arguments) -> list[Arg]:
    """A forge's store of secrets is where they belong."""
    return [] if command.argv[1:2] == ("secret",) else args.values(spec_of(command).get("posts", ""))


def _uploaded_operands(command: Command, args: Arguments) -> list[Arg]:
    operands = args.operands
    if command.argv[1:3] == ("gist", "create"):
        return operands[2:]
    copies = [at for at, word in enumerate(operands) if word == "cp" and "://" in operands[-1]]
    return operands[copies[0] + 1 : -1] if copies else []
