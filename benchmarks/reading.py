"""The slowest answer, in CPU seconds, that each reader gives to 10 MB of awkward text.

python dev.py python benchmarks/reading.py
"""

import contextlib
import time
from functools import partial

from nosayso.kernel import secrets, shell

SIZE = 10_000_000
LINES = ["a ", "a;", "a|", "a,", "(", "$(", "{", "{a,b}", '"$a"', "x=$x$x.;", "%a", "\n", "eval ", "iex ", "a"]
TEXTS = ["key = value\n", "token = 'a1b2c3d4e5f6g7'\n", "://a:b@", "sk-", "bearer a1b2c3d4e5f6g7h8 ", "a"]


def seconds(read, unit):
    text = unit * (SIZE // len(unit))
    began = time.process_time()
    with contextlib.suppress(shell.Unreadable):
        read(text)
    return time.process_time() - began


def main():
    readers = {name: (partial(shell.commands, dialect=name), LINES) for name in ("posix", "powershell", "cmd")}
    for name, (read, units) in (readers | {"secrets": (secrets.find, TEXTS)}).items():
        taken, unit = max((seconds(read, unit), unit) for unit in units)
        print(f"{name:<11} {taken:.2f} s  on {unit!r}")


if __name__ == "__main__":
    main()
