"""What was found, for a terminal and as JSON."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Json
from nosayso.learn.history import Past
from nosayso.learn.reflect.lessons import Lesson
from nosayso.learn.reflect.proposals import Proposal

LESSONS, CITED, OF_A_FORM = 7, 2, 3
"""How many the short report shows."""


def as_text(sessions: Sequence[Past], lessons: Sequence[Lesson], offered: Sequence[Proposal], whole: bool) -> str:
    count, skipped = sum(len(each.mistakes) for each in lessons), sum(past.skipped for past in sessions)
    head = f"{plural(count, 'mistake') if count else 'No mistakes found'} in {plural(len(sessions), 'session')}"
    head += ", the costliest first" if len(lessons) > 1 else ""
    head += f" ({plural(skipped, 'row')} could not be read)." if skipped else "."
    shown = lessons if whole else lessons[:LESSONS]
    parts = [head, *("\n".join(_lesson(each, whole)) for each in shown)]
    if rest := sum(len(each.mistakes) for each in lessons[len(shown) :]):
        parts.append(f"And {plural(rest, 'cheaper mistake')}. `--full` shows all, and every turn.")
    if offered:
        parts.append("\n".join(_proposals(offered, whole)))
        parts.append(
            f"Read one:           nosayso reflect --apply {offered[0].id} --dry-run\n"
            f"Put it on a branch: nosayso reflect --apply {offered[0].id}"
        )
    return "\n\n".join(parts)


def as_data(sessions: Sequence[Past], lessons: Sequence[Lesson], offered: Sequence[Proposal]) -> Json:
    remedies = {id(each.lesson): each.id for each in offered}
    return {
        "sessions": len(sessions),
        "skipped_rows": sum(past.skipped for past in sessions),
        "findings": [_finding(each) | {"proposal": remedies.get(id(each))} for each in lessons],
        "proposals": [{key: value for key, value in each.fields().items() if key != "lesson"} for each in offered],
    }


def _finding(lesson: Lesson) -> Json:
    cited = ("agent", "session", "turn", "place", "time", "quote", "tokens")
    return {
        "kind": lesson.kind,
        "title": lesson.title,
        "count": len(lesson.mistakes),
        "sessions": len(lesson.sessions),
        "tokens": lesson.tokens,
        "dollars": round(lesson.dollars, 4),
        "turns": [{key: getattr(each, key) for key in cited} for each in lesson.mistakes],
    }


def _lesson(lesson: Lesson, whole: bool) -> Iterator[str]:
    yield _wrapped(f"{one_line(lesson.title)}  ({lesson.extent}, {_rounded(lesson.tokens)} tokens)", 0)
    for each in lesson.mistakes if whole else lesson.mistakes[:CITED]:
        yield _wrapped(f"{each.citation}: {each.quote}", 2)
        if whole:
            yield f"    {one_line(each.place, 500)}"


def _proposals(offered: Sequence[Proposal], whole: bool) -> Iterator[str]:
    forms = (list(group) for _, group in groupby(offered, lambda each: each.form))
    shown = offered if whole else [each for group in forms for each in group[:OF_A_FORM]]
    yield "Proposals, the strongest first"
    for each in shown:
        yield f"  {each.form} {each.id}"
        yield _wrapped(each.summary, 4)
        if each.backtest:
            yield _wrapped(f"{'It' if each.form == 'rule' else 'Not a rule, as one'} {each.backtest}.", 4)
    if len(offered) > len(shown):
        yield f"  and {len(offered) - len(shown)} more"


def _wrapped(line: str, depth: int) -> str:
    width, indent = shutil.get_terminal_size((160, 0)).columns, " " * depth
    return textwrap.fill(
        line,
        max(width, 60),
        initial_indent=indent,
        subsequent_indent=f"{indent}    ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _rounded(tokens: int) -> str:
    return f"{tokens / 1e6:.1f}M" if tokens >= 1e6 else f"{tokens / 1e3:.0f}k" if tokens >= 1e4 else f"{tokens:,}"
