"""`fd` as the `find` of the same effect. The names of build output stand in for what git ignores."""

from __future__ import annotations

from nosayso.guard.arguments import Arguments
from nosayso.guard.tables import words
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.shell import Command

RUNS = ("-x", "-X", "--exec", "--exec-batch")
VALUED = "-e -t -d -E -S --extension --type --max-depth --exclude --size --changed-within --changed-before"


def as_find(command: Command) -> Command:
    end = next((at for at, word in enumerate(command.argv) if word in RUNS), len(command.argv))
    args, run = Arguments(command.argv[1:end], VALUED), command.argv[end + 1 :]
    pattern, *folders = args.operands or [Arg()]
    tests = ["-mindepth", "1"]
    tests += [word for depth in args.values("-d --max-depth") for word in ("-maxdepth", depth)]
    skipped = [*args.values("-E --exclude"), *([] if args.has("-H -u --hidden") else [".?*"])]
    skipped += [] if args.has("-I -u --no-ignore") else words("places", "output_folders")
    tests += [*_any_of("-name", skipped), "-prune", "-o"] if skipped else []
    tests += _any_of("-type", [kind[:1] for kind in args.values("-t --type")])
    tests += _any_of("-name", [f"*.{suffix.lstrip('.')}" for suffix in args.values("-e --extension")])
    if pattern and args.has("-g --glob"):
        tests += ["-name", pattern]
    elif pattern:
        start = pattern[1:] if pattern[0] == "^" else f"[^/]*{pattern}"
        tests += ["-regex", f".*/{start}" + ("" if pattern[-1] == "$" else "[^/]*")]
    action = [Arg("-exec"), *run, *([] if any("{}" in word for word in run) else [Arg("{}")]), Arg(";")]
    argv = (Arg("find"), *folders, *map(Arg, tests), *(action if run else [Arg("-print")]))
    return command.replace(argv=argv)


def _any_of(test: str, values: list[str]) -> list[str]:
    return ["(", *[word for value in values for word in ("-o", test, value)][1:], ")"] if values else []
