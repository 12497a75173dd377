"""A command's arguments: as options and operands, and against the patterns of the `outside` pack."""

from __future__ import annotations

from nosayso.guard.effect import fits, fits_any
from nosayso.guard.tables import table
from nosayso.kernel.shell.reach import all_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.shell import Arg, Command

SCRIPT_SUFFIXES = (".cmd", ".bat", ".ps1")
FAMILIES = ("mkfs", "remove-az")
"""`mkfs.ext4`, `Remove-AzVM`."""


class Arguments:
    """Options are asked for as in the packs, several in one text: `has("-f --force")`."""

    def __init__(self, args: Sequence[Arg], valued: str = "") -> None:
        self.options, self.before, after = all_options(args, valued.split())
        self.after = list(after)
        self.operands = self.before + self.after

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[Arg]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]


def name_of(word: str) -> str:
    """The name that the packs know a program by: `python3.12` is `python`, and `prisma@5` is `prisma`."""
    name = word[:200].rpartition("/")[2].rpartition("\\")[2].partition("@")[0].removesuffix(".exe")
    name = name.rpartition(".")[0] if name.endswith(SCRIPT_SUFFIXES) else name
    name = next((family for family in FAMILIES if name.startswith(family)), name)
    stem = name.rstrip("0123456789.")
    return "python" if stem in ("python", "py", "pypy") else stem if stem in ("pip", "php", "ruby") else name


def is_known(word: str) -> bool:
    return " " not in word and f" {name_of(word)} " in table()["known"]


def is_dry_run(command: Command) -> bool:
    dry = table()["dry_runs"].split()
    options = (arg.partition("=") for arg in command.argv[1:] if arg.startswith("-"))
    return any(name in dry and value not in ("none", "false") for name, _, value in options)


def matches(pattern: str, args: Sequence[str]) -> bool:
    words = pattern.split()
    if not ends(args[:200], [word for word in words if word[0] not in "-!"]):
        return False
    return all(_has(args, word.lstrip("!")) != (word[0] == "!") for word in words if word[0] in "-!")


def ends(args: Sequence[str], words: Sequence[str]) -> list[int]:
    """The places in the arguments at which these leading operands may end."""
    places = [0]
    for word in words:
        if word == "**":
            places = list(range(places[0], min(len(args), 64)))
        else:
            found = {at for place in places for at in next_operands(args, place)}
            places = sorted(at + 1 for at in found if fits_any(args[at], word.split("|")))
        if not places:
            break
    return places


def next_operands(args: Sequence[str], start: int) -> list[int]:
    """The places that may hold the next operand, not knowing which options take a value."""
    places = []
    for at in range(start, min(len(args), start + 64)):
        if not args[at].startswith(("-", "+")):
            places.append(at)
            before = args[at - 1] if at > start else ""
            if not before.startswith("-") or "=" in before or before == "--":
                break
    return places


def _has(args: Sequence[str], choices: str) -> bool:
    pairs = list(zip(args, [*args[1:], ""], strict=False))
    return any(_is(arg, following, choice) for choice in choices.split("|") for arg, following in pairs)


def _is(arg: str, following: str, choice: str) -> bool:
    if not choice.startswith("-"):
        return fits(arg, choice)
    name, _, value = choice.partition("=")
    if value:
        given = following if arg == name else arg.removeprefix(name).removeprefix("=")
        return arg.startswith(name) and fits(given.lower(), value.lower())
    bundled = len(name) == 2 and len(arg) < 5 and arg[:1] == "-" and arg[1:].isalpha() and name[1] in arg
    return bundled or arg in (name, f"{name}=true")
