"""Brace expansion, which comes before all others and looks only at the text."""

from __future__ import annotations

from nosayso.kernel.shell.command import unknown
from nosayso.kernel.shell.words import NAME, Budget, Quoted, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.shell.words import Word

LONGEST_RANGE = 200


def braces(word: Word, budget: Budget) -> list[Word]:
    """The words that `a{b,c}` and `{1..3}` stand for."""
    atoms: Word = []
    for part in word:
        if isinstance(part, str):
            budget.spend(sum(map(part.count, "{,}")), len(part))
            atoms += filter(None, part.replace("{", "\0{\0").replace(",", "\0,\0").replace("}", "\0}\0").split("\0"))
        else:
            atoms.append(part)
    return [renamed(variant) for variant in alternatives(atoms, budget)]


def renamed(word: Word) -> Word:
    """`$a{x,y}` is `$ax $ay`, since variables are only looked at afterwards."""
    for at, (part, after) in enumerate(zip(word, word[1:], strict=False)):  # noqa: RUF007
        bare = isinstance(part, Variable) and part.operand is None and not part.quoted and part.name.isidentifier()
        if bare and isinstance(after, str) and after[0] in NAME:
            return [*word[:at], Quoted(unknown("variable")), *word[at + 2 :]]
    return word


def alternatives(atoms: Word, budget: Budget) -> list[Word]:
    budget.spend(len(atoms))
    opened: list[list[int]] = []
    found: list[tuple[list[int], list[Word]]] = []
    for index, atom in enumerate(atoms):
        if atom == "{":
            opened.append([index])
        elif atom == "," and opened:
            opened[-1].append(index)
        elif atom == "}" and opened:
            cuts = [*opened.pop(), index]
            budget.spend(0, (index - cuts[0]) * 20)
            options = [atoms[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            if options := options if len(options) > 1 else sequence(options[0], budget):
                found.append((cuts, options))
    if not found:
        return [atoms]
    cuts, options = min(found, key=lambda brace: brace[0][0])
    before, after = atoms[: cuts[0]], atoms[cuts[-1] + 1 :]
    return [word for option in options for word in alternatives(before + option + after, budget)]


def sequence(inside: Word, budget: Budget) -> list[Word]:
    """The values of `first..last` or `first..last..step`, or none if it is neither."""
    bounds = inside[0].split("..") if len(inside) == 1 and isinstance(inside[0], str) and len(inside[0]) < 40 else []
    letters = all(len(bound) == 1 and bound.isalpha() for bound in bounds[:2])
    numbers = bounds[2:] if letters else bounds
    if len(bounds) not in (2, 3) or not all(number.removeprefix("-").isdecimal() for number in numbers):
        return []
    first, last = map(ord, bounds[:2]) if letters else map(int, bounds[:2])
    step = (abs(int(bounds[2])) or 1) if len(bounds) == 3 else 1
    if abs(last - first) // step > LONGEST_RANGE:
        return [[Quoted(unknown("number"))]]
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    budget.spend(len(values))
    width = max(map(len, bounds[:2])) if any(len(bound) > 1 and bound[0] == "0" for bound in bounds[:2]) else 0
    return [[chr(value) if letters else str(value).zfill(width)] for value in values]
