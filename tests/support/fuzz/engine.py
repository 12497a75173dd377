import random
import re
import signal
import time
import traceback
from contextlib import contextmanager

from nosayso.kernel.errors import Problem

PIECES = (
    *"\"'`\\$(){}[]<>|&;#*?!~=:,.-/@% \t\n\r\0\x1b\x85\u2028\ufeff\ud83d²٣İé😀",
    *("$(", "${", "<<", "\r\n", "```", "---", "**", "//", "/*", "-1", "1e999", "9" * 5000, "null", "[]", "{}", '""'),
)
NESTS = (*zip("([{<\"'`", ")]}>\"'`", strict=True), ("$(", ")"), ('"$(', ')"'), ("${a:-", "}"), ('{"a":', "}"))
SMALL, FACTOR = 4000, 8
"""Characters that are added to an input, and how many times more to see the time grow."""
NOTICEABLE, ENDLESS = 0.3, 5
"""Seconds of CPU time."""


class Endless(BaseException):
    pass


def mutated(text, others, dice):
    for _ in range(dice.choice((1, 1, 2, 3, 6))):
        start, end = _span(text, dice)
        other = dice.choice(others)
        put = dice.choice(("", dice.choice(PIECES), dice.choice(PIECES), other[slice(*_span(other, dice))]))
        text = text[:start] if dice.random() < 0.05 else text[:start] + put + text[dice.choice((start, end)) :]
    return text


def pumped(text, dice):
    """Gives the text of any size: with a part repeated, or nested in itself."""
    start, end = _span(text, dice)
    part = text[start:end] or " "
    opening, closing = dice.choice(((part, ""), (part, ""), (dice.choice(PIECES)[:3], ""), dice.choice(NESTS)))
    closing *= dice.random() < 0.7

    def of_size(size):
        times = size // len(opening + closing) + 1
        return text[:start] + opening * times + part + closing * times + text[end:]

    return of_size


def _span(text, dice):
    """A few characters, a word, a quoted value or a line."""
    form = dice.choice((r"(?s).{1,3}", r"\w+\W?", r"\S+\s?", r'"[^"]*"', r".*\n?"))
    return dice.choice([found.span() for found in re.finditer(form, text) if found[0]] or [(0, 0)])


def seconds(read, text):
    began = time.process_time()
    try:
        with _deadline():
            read(text)
    except (Problem, Endless):
        pass
    return time.process_time() - began


@contextmanager
def _deadline():
    def stop(*_):
        raise Endless

    earlier = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, ENDLESS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


def fuzz(read, samples, mutants, shapes, seed=0, timed=True):
    """Gives one input for each kind of fault that is found."""
    dice, faults = random.Random(seed), {}

    def attempt(text):
        try:
            return seconds(read, text)
        except Exception as error:
            ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "nosayso" in frame.filename]
            where = "" if isinstance(error, RecursionError) or not ours else f"{ours[-1].filename}:{ours[-1].lineno}"
            faults.setdefault(f"{type(error).__name__} {where}", text)
            return 0

    for text in samples:
        attempt(text)
    for _ in range(mutants):
        if attempt(text := mutated(dice.choice(samples), samples, dice)) >= ENDLESS:
            faults.setdefault("endless", text)
    for _ in range(shapes):
        of_size = pumped(dice.choice(samples), dice)
        small = attempt(of_size(SMALL))
        if timed and (large := attempt(of_size(SMALL * FACTOR))) > NOTICEABLE and large > 2.5 * FACTOR * small:
            faults[f"{small:.3f} s, and {large:.2f} s for {FACTOR} times the size"] = of_size(12)
    return faults
