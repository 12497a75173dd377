"""Which lines a `grep` would show."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nosayso.guard.arguments import Arguments
    from nosayso.kernel.shell import Arg, Command

CLASSES = {"[:alpha:]": "a-zA-Z", "[:upper:]": "A-Z", "[:alnum:]": "a-zA-Z0-9", "[:digit:]": "0-9", "[:space:]": r"\s"}


def pattern_of(command: Command, args: Arguments) -> tuple[str, list[Arg]]:
    """Its pattern, and the operands that are files."""
    given = args.values("-e --regexp")
    pattern = "|".join(given or args.operands[:1])
    return ("(?i)" if args.has("-i --ignore-case") else "") + pattern, args.operands[0 if given else 1 :]


def line_test(pattern: str) -> Callable[[str], bool]:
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
