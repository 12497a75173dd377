"""The records that a command line is turned into."""

from __future__ import annotations

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

DESCRIPTORS = {"/dev/stdout": "1", "/dev/fd/1": "1", "/dev/stderr": "2", "/dev/fd/2": "2", "/dev/tty": "terminal"}
PIPE = "/dev/fd/63"
"""What a process substitution expands to."""
UNKNOWN = "⟦"
FOREIGN = "\0"
"""Before the name of its dialect, this starts a command that is yet to be translated."""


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
    if linked := [origin for origin in origins if origin.sources or origin.variables]:
        arg.sources = tuple({id(source): source for origin in linked for source in origin.sources}.values())[-100:]
        arg.variables = tuple({name: None for origin in linked for name in origin.variables})[-100:]
    return arg


def glued(args: Sequence[Arg], separator: str = " ") -> Arg:
    return args[0] if len(args) == 1 else derived(separator.join(args), *args)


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
        return self.operator in (">", ">>", ">|", "<>") and self.target not in ("/dev/null", PIPE, *DESCRIPTORS)


def destination(redirects: tuple[Redirect, ...]) -> int | None:
    """Which of the original descriptors a command's output ends up in. None for a file."""
    ends: dict[str, int | None] = {"1": 1, "2": 2, "terminal": 2}
    for redirect in redirects:
        source = redirect.target if redirect.operator == ">&" else DESCRIPTORS.get(redirect.target, "")
        ends[str(redirect.fd)] = ends.get(source)
    return ends["1"]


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
    fallbacks: tuple[str | None, ...] = ()
    """Where it runs instead if a `cd` before it fails and the line goes on, as in `cd out; rm *`. Latest first."""

    @property
    def program(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    @property
    def stdin(self) -> Arg | None:
        """The text of the heredoc or here-string that it reads."""
        inputs = [redirect for redirect in self.redirects if redirect.fd == 0]
        return inputs[-1].target if inputs and inputs[-1].operator.startswith("<<") else None

    @property
    def input(self) -> Arg:
        """An unknown text, linked to wherever its standard input comes from."""
        piped = unknown("input", self.piped_from)
        return derived(piped, piped, *(redirect.target for redirect in self.redirects if redirect.fd == 0))

    def __hash__(self) -> int:
        return hash(self.argv)


def is_absolute(path: str) -> bool:
    """Git Bash takes `C:/path` as absolute too."""
    return path.startswith("/") or path[1:3] in (":/", ":\\")


def program_name(path: str) -> str:
    name = path.rpartition("/")[2].rpartition("\\")[2]
    return name[:-4] if name[-4:].lower() == ".exe" else name
