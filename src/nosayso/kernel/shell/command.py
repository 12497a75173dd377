"""The records that a command line is turned into."""

from __future__ import annotations

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record

DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")
UNKNOWN = "⟦"


class Unreadable(Problem):
    """A command line that is not valid shell, or is too large or too deeply nested to follow."""


class Arg(str):
    """A word after expansion. A part that only running the line would tell is written `⟦name⟧`."""

    glob = ""
    """The pattern in `fnmatch` form, if the shell would replace the word by the files that match it."""
    sources: tuple[Command, ...] = ()
    """The commands whose output is part of it."""
    variables: tuple[str, ...] = ()
    """The variables whose value is part of it."""

    @property
    def unknown(self) -> bool:
        return UNKNOWN in self


def derived(text: str, *origins: Arg) -> Arg:
    """A text that was made from others, and keeps their links."""
    arg = Arg(text)
    arg.sources = tuple({id(source): source for origin in origins for source in origin.sources}.values())
    arg.variables = tuple({name: None for origin in origins for name in origin.variables})
    return arg


def unknown(name: str, sources: tuple[Command, ...] = ()) -> Arg:
    arg = Arg(f"{UNKNOWN}{name}⟧")
    arg.sources = sources
    return arg


class Redirect(Record):
    """`&>file` comes as `>file 2>&1`. The target of `<<` and `<<<` is the text itself."""

    operator: str
    fd: int
    target: Arg

    @property
    def writes(self) -> bool:
        """Whether it may change a file. Devices, descriptors and process substitutions are not files."""
        return self.operator in (">", ">>", ">|", "<>") and self.target not in (*DEVICES, "/dev/fd/63")


class Command(Record):
    """One simple command. `argv` is empty for a bare redirect such as `> file`."""

    argv: tuple[Arg, ...]
    cwd: str | None
    """Empty for the line's own folder, else relative to that or absolute. None if unknown."""
    env: dict[str, Arg]
    """What the line itself puts in the command's environment."""
    wrappers: tuple[str, ...] = ()
    """The programs that it runs through, outermost first: `sudo`, `xargs`, the shell of `bash -c`."""
    redirects: tuple[Redirect, ...] = ()
    """In the order in which they apply, so those of enclosing groups and loops come first."""
    piped_from: tuple[Command, ...] = ()
    """The commands whose output is piped into it. There are several after a group or a loop."""
    captured: bool = False
    """Whether its output goes to a pipe, a substitution or a file instead of being shown."""
    decides: bool = False
    """Whether a zero status of the whole line means that it ran and succeeded."""

    @property
    def program(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    @property
    def stdin(self) -> Arg | None:
        """The text of the heredoc or here-string that it reads."""
        inputs = [redirect for redirect in self.redirects if redirect.fd == 0]
        return inputs[-1].target if inputs and inputs[-1].operator.startswith("<<") else None

    def __hash__(self) -> int:
        return hash(self.argv)


def program_name(path: str) -> str:
    name = path.rpartition("/")[2].rpartition("\\")[2]
    return name[:-4] if name[-4:].lower() == ".exe" else name
