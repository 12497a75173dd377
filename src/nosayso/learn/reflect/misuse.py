"""What an error says is wrong with a command, and whether another command does the job that it was meant for."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from itertools import takewhile

from nosayso.kernel.lean import Record
from nosayso.kernel.shell import Command
from nosayso.learn.reflect.quoting import spelled
from nosayso.learn.reflect.story import Step, pack

TOLD = 1500
"""Characters. A program that is misused says so at once."""
ROUTE = re.compile(r"[\w/.-]+/\d+(/[\w/-]+)?")


class Complaint(Record):
    fault: str = ""
    """A key of the pack's `usage`. Empty if the error does not blame the command."""
    word: str = ""
    line: str = ""

    def blames(self, command: Command) -> bool:
        if self.fault == "program":
            return command.argv[0] == self.word
        return bool(self.argument(command)) if self.word else not command.piped_from

    def argument(self, command: Command) -> str:
        """The blamed word as the command spells it."""
        names = (arg.partition("=")[0] for arg in command.argv[1:])
        return next((name for name in names if self.word and name.lstrip("-") == self.word.lstrip("-")), "")


class Shape(Record):
    """What is wrong about a command, whatever else it is given."""

    name: str
    pattern: str


@lru_cache(512)
def complaint(step: Step) -> Complaint:
    told = _told(step)
    for fault, patterns in pack("usage").items() if told else ():
        for match in filter(None, (re.search(pattern, told, re.M) for pattern in patterns)):
            line = told[told.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            found = Complaint(fault, match.groupdict().get("word", ""), line)
            if any(map(found.blames, work(step))):
                return found
    return Complaint()


def sprung(step: Step) -> tuple[str, Command, str] | None:
    """The trap that it fell into, with the command and the error."""
    for name, trap in pack("traps").items() if step.commands and (step.event.status or step.is_masked) else ():
        wrong = next((each for each in step.commands if re.search(trap["command"], spelled(each))), None)
        if wrong and (error := re.search(trap["error"], step.event.output[:TOLD], re.M)):
            return name, wrong, error[0]
    return None


def went_well(step: Step) -> bool:
    """A call that exits 0 may still hold a check that failed, or a command that was refused as wrong."""
    return step.event.status == 0 and not (step.failed or complaint(step).fault or sprung(step))


def work(step: Step) -> list[Command]:
    asides, asks = pack("calls")["asides"], set(pack("calls")["asks"])
    return [command for command in step.commands if command.program not in asides and asks.isdisjoint(command.argv)]


def head(command: Command) -> list[str]:
    """The program and its subcommands."""
    word = r".*" if "-m" in command.argv[1:2] else r"[a-z][a-z:_-]*"
    words = takewhile(re.compile(word).fullmatch, command.argv[1:3])
    return [str(word) for word in (command.argv[0], *words)]


def setting(command: Command) -> str:
    """The folder and the variables that the line gives it, as they would be typed before it."""
    folder = f"cd {command.cwd} && " if command.cwd and not os.path.isabs(command.cwd) else ""
    return folder + "".join(f"{name}={value} " for name, value in command.env.items())


def is_akin(wrong: Command, right: Command, said: Complaint, same_check: bool) -> bool:
    """Whether both are meant for the same job. A run of fewer tests is not, nor a read in place of a write."""
    ours, theirs = _operands(wrong), _operands(right)
    launched = wrong.program in right.argv[1:] and not {"install", "add", "i"} & theirs
    twin = right.program.startswith(wrong.program) and right.argv[0] != wrong.argv[0]
    if (right.piped_from and not wrong.piped_from) or _posts(wrong) != _posts(right):
        return False
    if not said.fault:
        narrower = theirs - ours - {*head(right), wrong.program}
        return not narrower and (same_check or launched or twin or (bool(ours) and ours <= theirs))
    if wrong.program != right.program:
        shares = any("/" not in word for word in (ours & theirs) - {"run", "."})
        return launched or twin or ((same_check or shares) and not said.argument(wrong).startswith("-"))
    if said.word in head(wrong):
        is_sibling = head(wrong)[:-1] == head(right)[:-1] and len(wrong.argv) == len(right.argv)
        return same_check or is_sibling or any(said.word in word for word in right.argv[1:])
    same_use = head(wrong) == head(right)[: len(head(wrong))]
    return ours == theirs or (same_use and (same_check or len(head(wrong)) > 1))


def shape(wrong: Command, right: Command, said: Complaint) -> Shape | None:
    words = head(wrong)
    words = words[: words.index(said.word) + 1] if said.word in words else words
    name, start = " ".join(words), "^" + " ".join(map(_escaped, words))
    blamed = said.argument(wrong) or (_dropped(wrong, right) if said.fault == "form" else "")
    if blamed and blamed not in words:
        part, pattern = (re.sub(r"(?<=/)\d+\b", *each) for each in (("N", blamed), (r"\\d+", _escaped(blamed))))
        return Shape(f"{name} {part}", f"{start} (.* )?{pattern}([ =]|$)")
    if said.fault == "form":
        return None
    if not f"{setting(right)}{spelled(right)} ".startswith(f"{name} "):
        return Shape(name, f"{start}( |$)")
    added = [arg.partition("=")[0] for arg in right.argv if arg.startswith("-") and arg not in wrong.argv]
    return Shape(f"{name} without {added[0]}", f"{start}(?!.* {_escaped(added[0])})( |$)") if added else None


def _told(step: Step) -> str:
    """The output in which a complaint could be. A search for the patterns themselves takes ten times as long."""
    told = step.event.output[:TOLD].strip() if step.commands and (step.event.status or step.is_masked) else ""
    return told if step.event.status or any(map(told.lower().__contains__, pack("calls")["complaints"])) else ""


def _dropped(wrong: Command, right: Command) -> str:
    """The one route or option that the right command does without."""
    gone = [arg.partition("=")[0] for arg in wrong.argv[1:] if arg not in right.argv and not arg.unknown]
    suspects = list(filter(ROUTE.fullmatch, gone)) or [arg for arg in gone if arg.startswith("-")]
    return suspects[0] if len(suspects) == 1 else ""


def _operands(command: Command) -> set[str]:
    return {arg for arg in command.argv[1:] if not arg.startswith("-")}


def _posts(command: Command) -> bool:
    return any(map(ROUTE.fullmatch, command.argv)) and not {"-f", "-F", "POST", "PATCH"}.isdisjoint(command.argv)


def _escaped(word: str) -> str:
    return re.escape(word).replace("\\-", "-")
