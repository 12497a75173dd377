"""What a filter leaves of its input: the lines that a `grep` shows, or only the names of `NAME=value`."""

from __future__ import annotations

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import fits_any
from nosayso.guard.files import role_of
from nosayso.guard.line import spec_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nosayso.guard.effect import Effect
    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Arg, Command

CLASSES = {"[:alpha:]": "a-zA-Z", "[:upper:]": "A-Z", "[:alnum:]": "a-zA-Z0-9", "[:digit:]": "0-9", "[:space:]": r"\s"}
INVERTED = "(?v)"
"""Before a pattern: the lines that do not match it."""
THEN = "\0"
"""Between the patterns of one search after another."""
VALUES = ("=.*", "=.+", r"=.\+", ":.*", r"=\).*", "=).*", "=).+")
"""How a substitution matches all of a value."""
POWERSHELL_MASKS = ("*split*=*)[[]0]*", "*replace=.[*+]*")


def filtered(command: Command, effect: Effect) -> Effect | None:
    """What is left of some output after a filter. None if the values are cut away."""
    spec = spec_of(command)
    args = Arguments(command.argv[1:], spec.get("values", ""))
    script = " ".join(args.values("-e --expression") or args.operands[:1])
    if "searches" not in spec:
        return None if _masks(command.program, script, args) else effect
    if not role_of(spec, args) or (args.has("-o --only-matching") and not _reaches_value(script)):
        return None
    if args.has("-A -B -C"):
        return effect
    return effect.replace(text=THEN.join(filter(None, [effect.text, pattern_of(args)[0]])))


def _masks(program: str, script: str, args: Arguments) -> bool:
    if program == "cut":
        return args.values("-f --fields") == ["1"]
    if program == "jq":
        return script.endswith(("keys", "keys[]", "length")) or script.startswith("has(")
    if program.endswith("awk"):
        return args.has("-F") and "$1" in script and not any(field in script for field in ("$0", "$2", "$NF"))
    return "s" in script and any(value in script for value in VALUES)


def _reaches_value(pattern: str) -> bool:
    return not pattern.startswith("^") or ".*" in pattern or ".+" in pattern or "=" in pattern.replace("[^=", "")[:-1]


def drops_values(line: Line, echo: Command) -> bool:
    """Whether an expression of PowerShell's gives only the size of a text, or the names in it."""
    said = " ".join(echo.argv)
    if "⟦text⟧" in said:
        return fits_any(line.text[:1000].lower().translate(dict.fromkeys(b" '\"")), POWERSHELL_MASKS)
    return "⟦count⟧" in said or "⟦length⟧" in said


def pattern_of(args: Arguments) -> tuple[str, list[Arg]]:
    """The pattern of a search, and the operands that are files."""
    given = args.values("-e --regexp")
    flags = INVERTED * args.has("-v --invert-match") + "(?i)" * args.has("-i --ignore-case")
    return flags + "|".join(given or args.operands[:1]), args.operands[0 if given else 1 :]


def line_test(patterns: str) -> Callable[[str], bool]:
    tests = [(_matcher(one.removeprefix(INVERTED)), one.startswith(INVERTED)) for one in patterns.split(THEN)[:50]]
    return lambda line: all(matches(line) != is_inverted for matches, is_inverted in tests)


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Basic and extended patterns are read alike. One that could take for ever, or is not valid, is plain text."""
    import re
    import warnings

    for spelled, meant in (CLASSES | {r"\|": "|", r"\(": "(", r"\)": ")", r"\<": r"\b", r"\>": r"\b"}).items():
        pattern = pattern.replace(spelled, meant)
    try:
        if len(pattern) < 500 and not re.search(r"\)[*+{]", pattern) and pattern.count("*") + pattern.count("+") < 5:
            with warnings.catch_warnings(action="ignore"):
                search = re.compile(pattern).search
            return lambda line: bool(search(line[:200]))
    except (re.error, OverflowError):
        pass
    return lambda line: pattern in line
