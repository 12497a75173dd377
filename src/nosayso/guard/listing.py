"""The files behind a word that only running the line would tell: `$(find …)`, the input of `xargs`, `$UNSET/*`."""

from __future__ import annotations

import os
import stat
import time
from itertools import pairwise

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import STATES, fits, names_in, read_text, within
from nosayso.guard.line import is_unset, spec_of
from nosayso.guard.places import folders, is_litter, is_scratch
from nosayso.kernel.shell.command import UNKNOWN, Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

    Test = Callable[[str, str], bool]
    """Takes a file as `find` spells it, and its absolute path."""

MOST_VISITS, MOST_SEARCHED = 10_000, 2000
ORDERING = ("sort", "uniq", "head", "tail", "tr", "tee", "cat", "sed", "awk", "cut")
"""What passes through these is taken to come out whole."""
ACTIONS = ("-delete", "-print", "-print0", "-exec", "-execdir", "-ok", "-okdir")
WITHOUT_VALUE = ("-depth", "-xdev", "-mount", "-follow", "-true", "-ls", "-readable", "-writable", "-daystart", "-quit")
AGES = {"-mtime": 86400, "-atime": 86400, "-ctime": 86400, "-mmin": 60, "-amin": 60, "-cmin": 60}
SIZES = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


def named_by(line: Line, command: Command, arg: Arg) -> list[str]:
    before, _, rest = arg.partition(UNKNOWN)
    name, _, after = rest.partition("⟧")
    if UNKNOWN in after:
        return []
    if sources := [source for source in arg.sources if source.program not in ("cd", "read")]:
        names = listed(line, sources[-1])
    elif name == "input":
        names = (line.input(command) or "").split()
        names = names or [name for source in command.piped_from[-1:] for name in listed(line, source)]
    else:
        names = [""] if not before and after[:1] == "/" and name in arg.variables and is_unset(name, line.text) else []
    words = (before + name + after for name in names)
    is_glob = arg.glob or (names == [""] and "*" in after)
    paths = line.paths(command, [_globbed(word) if is_glob else Arg(word) for word in words if UNKNOWN not in word])
    return [path for path in paths if arg.sources or os.path.lexists(path)]


def _globbed(word: str) -> Arg:
    arg = Arg(word)
    arg.glob = word
    return arg


def listed(line: Line, command: Command) -> list[str]:
    """The names of files that a command prints."""
    name = command.program
    args = Arguments(command.argv[1:], spec_of(command).get("values", ""))
    if name in ("fd", "fdfind"):
        from nosayso.guard.fd import as_find

        return listed(line, as_find(command))
    if name == "find":
        return [spelled for spelled, _ in found(line, command)]
    if name in ("ls", "realpath", "readlink"):
        paths = line.paths(command, args.operands or [Arg(".")])
        if name == "ls" and len(paths) == 1 and os.path.isdir(paths[0]) and not args.has("-d"):
            return [entry for entry in names_in(paths[0]) if entry[0] != "." or args.has("-a -A")]
        return paths
    if "searches" in spec_of(command):
        return _searched(line, command, args)
    if command.piped_from and name in ORDERING:
        return listed(line, command.piped_from[-1])
    return (line.output(command) or "").split()


def listed_by_git(args: Sequence[Arg]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """If these arguments are files that git lists: the states that they may be in, and the pathspecs."""
    source = next((arg.sources[-1] for arg in args if arg.sources and arg.unknown), None)
    while source and source.piped_from and source.program in ORDERING:
        source = source.piped_from[-1]
    if not source or source.program != "git" or {"ls-files", "diff", "status"}.isdisjoint(source.argv[1:2]):
        return (), ()
    options = Arguments(source.argv[2:], "-x --exclude --diff-filter")
    specs = tuple(spec for spec in options.operands if spec != "HEAD") or (".",)
    if options.has("-d --deleted --diff-filter"):
        return (), ()
    if options.has("-i --ignored"):
        return ("ignored",), specs
    if options.has("-o --others"):
        return ("untracked",) if options.has("--exclude-standard") else ("untracked", "ignored"), specs
    return STATES[: 3 if "status" in source.argv else 2], specs


def _searched(line: Line, command: Command, args: Arguments) -> list[str]:
    from nosayso.guard.search import line_test, pattern_of

    pattern, operands = pattern_of(args)
    test = line_test(pattern)
    if command.piped_from and not operands:
        return [name for name in listed(line, command.piped_from[-1]) if test(name)]
    roots = line.paths(command, operands or [Arg(".")])
    files = [path for root in roots for _, path in _walk(line, root, root, 99, set())]
    files = line.first(files, MOST_SEARCHED, "files to search")
    return [path for path in files if any(map(test, read_text(path, 1 << 14).splitlines()))]


def found(line: Line, command: Command) -> list[tuple[str, str]]:
    """What a `find` acts on: each file as it spells it, and its absolute path."""
    args = [arg for arg in command.argv[1:] if arg not in ("-L", "-H", "-P", "-E", "-x")]
    count = next((n for n, arg in enumerate(args) if arg.startswith("-") or arg in ("(", "!")), len(args))
    expression, files = _Expression(line.first(args[count:], 200, "words of a `find`")), []
    for start in args[:count] or [Arg(".")]:
        for root in line.paths(command, [start]):
            cut = line.cut
            for spelled, path in _walk(
                line, root if start.glob else start, root, expression.deepest, expression.pruned
            ):
                depth = path[len(root.rstrip(os.sep)) :].count(os.sep) if path != root else 0
                if depth >= expression.shallowest and expression.acts_on(spelled, path):
                    files.append((spelled, path))
            if line.cut != cut and _is_tidying(line, root, args):
                line.cut = cut
    return files


def _is_tidying(line: Line, root: str, args: Sequence[str]) -> bool:
    """A `find` for litter, or in a temp folder, can lose nothing in the part that was not looked at."""
    names = [name for test, name in pairwise(args) if test == "-name"]
    if names and all(map(is_litter, names)) and {"!", "-not", "-prune"}.isdisjoint(args):
        return True
    is_temp = is_scratch(real := os.path.realpath(root)) or real in folders("temp")
    return is_litter(os.path.basename(root)) or (is_temp and not within(root, line.start or root))


def _walk(line: Line, spelled: str, root: str, deepest: int, pruned: set[str]) -> Iterator[tuple[str, str]]:
    """Breadth first, so that a tree too large to finish is still seen at its top."""
    queue = [(spelled, root, 0)] if os.path.lexists(root) else []
    for spelled, path, depth in queue:
        yield spelled, path
        enters = depth < deepest and os.path.isdir(path) and not os.path.islink(path)
        if enters and path not in pruned and not (depth and is_litter(os.path.basename(path))):
            names = ["HEAD", "index.lock"] if os.path.basename(path) == ".git" else names_in(path)
            room = MOST_VISITS + 1 - len(queue)
            queue += [(f"{spelled.rstrip('/')}/{name}", os.path.join(path, name), depth + 1) for name in names[:room]]
            if len(names) > room:
                line.cut, deepest = f"over {MOST_VISITS:,} entries", 0


class _Expression:
    """The tests of a `find`. One that is not known here holds for every file."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(reversed(words))
        self.shallowest, self.deepest, self.acted = 0, 99, False
        self.pruned: set[str] = set()
        self.has_action = any(word in ACTIONS for word in words)
        self.test = self.either()

    def acts_on(self, spelled: str, path: str) -> bool:
        self.acted = False
        try:
            holds = self.test(spelled, path)
        except OSError:
            return False
        return self.acted if self.has_action else holds

    def either(self) -> Test:
        groups: list[list[Test]] = [[]]
        while self.words and (word := self.words.pop()) != ")":
            if word in ("-o", "-or"):
                groups.append([])
            elif word not in ("-a", "-and"):
                groups[-1].append(self.one(word))
        return lambda spelled, path: any(all(test(spelled, path) for test in group) for group in groups)

    def one(self, word: str) -> Test:
        if word == "(":
            return self.either()
        if word in ("!", "-not") and self.words:
            test = self.one(self.words.pop())
            return lambda spelled, path: not test(spelled, path)
        if word in ACTIONS or word == "-prune":
            while word.startswith(("-exec", "-ok")) and self.words and self.words.pop() not in (";", "+"):
                pass
            return self.prune if word == "-prune" else self.act
        value = "" if word in (*WITHOUT_VALUE, "-empty") or not self.words else self.words.pop()
        if word in ("-maxdepth", "-mindepth") and value.isdecimal():
            setattr(self, "deepest" if word == "-maxdepth" else "shallowest", int(value[:3]))
        return lambda spelled, path: _holds(word, value, spelled, path)

    def act(self, spelled: str, path: str) -> bool:
        self.acted = True
        return True

    def prune(self, spelled: str, path: str) -> bool:
        self.pruned.add(path)
        return True


def _holds(test: str, value: str, spelled: str, path: str) -> bool:
    if test in ("-iname", "-ipath"):
        test, value, spelled = f"-{test[2:]}", value.lower(), spelled.lower()
    if test in ("-name", "-path", "-wholename"):
        return fits(spelled.rpartition("/")[2] if test == "-name" else spelled, value)
    if test in ("-regex", "-iregex"):
        from nosayso.guard.search import line_test

        return line_test(f"^({value})$")(spelled)
    info = os.lstat(path)
    kind = "d" if stat.S_ISDIR(info.st_mode) else "l" if stat.S_ISLNK(info.st_mode) else "f"
    if test == "-type":
        return kind in value
    if test == "-empty":
        return not (names_in(path) if kind == "d" else info.st_size)
    if test in AGES:
        return _compares((time.time() - info.st_mtime) // AGES[test], value)
    return test != "-size" or _compares(-(-info.st_size // SIZES.get(value[-1:], 512)), value.rstrip("ckMG"))


def _compares(number: float, wanted: str) -> bool:
    if not wanted.lstrip("+-").isdecimal():
        return True
    bound = int(wanted.lstrip("+-")[:18])
    return number > bound if wanted[0] == "+" else number < bound if wanted[0] == "-" else number == bound
