"""The shell lines that `make` or `just` would run for a target, taking every prerequisite to be out of date."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.scripts import in_subshells, nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")
LONGEST_VALUE = 10_000
MOST_TARGETS, MOST_INCLUDED = 200, 20


def recipes_of(line: Line, command: Command, program: str) -> tuple[str, str | None]:
    """The lines, and the folder that they run in."""
    args = Arguments(command.argv[1:], "-C -f -I -d --directory --file --justfile --working-directory")
    folder = line.path(command, [".", *args.values("-C --directory")][-1])
    if not folder or args.has("-n -q -l --just-print --list --show --summary"):
        return "", None
    named = [os.path.join(folder, name) for name in args.values("-f --file --justfile") or MAKEFILES]
    if program == "just" and not args.has("-f --justfile"):
        named = [nearest(folder, JUSTFILES)]
        folder = os.path.dirname(named[0])
    book = _Book(program == "just", folder)
    book.read(line, next(filter(None, map(line.content, named)), ""))
    book.values |= {name: value for name, sign, value in (word.partition("=") for word in args.operands) if sign}
    targets = [str(word) for word in args.operands if "=" not in word and not word.isdecimal()]
    return in_subshells(book.lines(line, targets or list(book.needs)[:1])), folder


class _Book:
    def __init__(self, is_just: bool, folder: str) -> None:
        self.is_just, self.folder, self.included = is_just, folder, list[str]()
        here = folder.replace(os.sep, "/")  # The shell would take a backslash away.
        self.values = {"MAKE": "make", "RM": "rm -f", "CURDIR": here, "PWD": here, "HOME": "$$HOME"}
        self.needs: dict[str, list[str]] = {}
        self.recipes: dict[str, list[str]] = {}

    def read(self, line: Line, text: str) -> None:
        current: list[str] = []
        for row in text.replace("\\\n", " ").splitlines():
            if row.startswith("\t") or (self.is_just and row.startswith(" ")):
                for target in current:
                    self.recipes.setdefault(target, []).append(row.strip())
            elif row.startswith(("include ", "-include ")):
                self.include(line, os.path.join(self.folder, self.filled(row.split(None, 1)[-1].strip())))
            elif (row := row.partition("#")[0].strip()) and ("=" in row or ":" in row):
                current = self.statement(row)

    def include(self, line: Line, file: str) -> None:
        if file not in self.included and (text := line.content(file)):
            self.included.append(file)
            if file in line.first(self.included, MOST_INCLUDED, "included makefiles"):
                self.read(line, text)

    def statement(self, row: str) -> list[str]:
        """Takes in an assignment or the head of a rule, and gives the targets whose recipe follows."""
        name, sign, value = row.partition("=")
        if sign and ":" not in name.rstrip(":") and (name.endswith(":") or not self.is_just):
            key, value = "".join(name.rstrip(":?+! ").split()[-1:]), value.strip().strip("\"'" if self.is_just else "")
            self.values[key] = f"{self.values.get(key, '')} {value}" if name.endswith("+") else value
            return []
        head, _, rest = row.partition(":")
        needs, _, inline = rest.lstrip(":").partition(";")
        targets = head.lstrip("@").split()[:1] if self.is_just else self.filled(head).split()
        targets = [target for target in targets if not target.startswith(".")]
        for target in targets:
            self.needs.setdefault(target, []).extend(needs.split())
            self.recipes.setdefault(target, []).extend([inline.strip()] if inline else [])
        return targets

    def lines(self, line: Line, targets: list[str]) -> list[str]:
        order = list(dict.fromkeys(targets))
        for target in order:
            needs = self.filled(" ".join(self.needs.get(target, ()))).split()
            fresh = [need for need in dict.fromkeys(needs) if need in self.needs and need not in order]
            order[:] = line.first(order + fresh, MOST_TARGETS, "targets")
        rows = [(target, row) for target in reversed(order) for row in self.recipes.get(target, ())]
        return [self.filled(row.replace("$@", target)).lstrip("@-+ ").replace("$$", "$") for target, row in rows]

    def filled(self, text: str) -> str:
        """What is left unfilled reaches the shell reader as a command's output, and so as unknown."""
        forms = ("{{%s}}", "{{ %s }}") if self.is_just else ("$(%s)", "${%s}")
        for _ in range(4):
            if len(text) > LONGEST_VALUE or not ("$" in text or "{{" in text):
                break
            for name, value in self.values.items():
                for form in forms if name in text and len(text) < LONGEST_VALUE else ():
                    text = text.replace(form % name, value[:LONGEST_VALUE], 20)
        return text
