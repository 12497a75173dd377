"""The report as tables with small charts."""

from __future__ import annotations

from collections.abc import Sequence

from nosayso.harnesses import prices
from nosayso.kernel.finding import plural
from nosayso.kernel.phrases import tilde
from nosayso.kernel.render.columns import bar, columns
from nosayso.learn.usage.report import Burden, Report, Session, Spent

VIEWS = ("day", "project", "session", "model", "agent", "tool", "waste")
GLANCE = {"day": 10}
"""Rows of each view in the overview, if not five."""
FAULTS = {"damaged": "damaged", "unknown": "of an unknown type", "oversized": "too long", "torn": "cut short"}
REMEDIES = {
    "cache miss": "The cache lapses in a pause. After a long one, start a new session: it is told of unfinished work.",
    "huge output": "Put the quiet form of each noisy command in your instructions, such as `pytest -q`.",
    "re-read": "`nosayso rule backtest rereading` shows what a rule against rereading would have said.",
    "image": "Each request pays for an image again. Crop it, or have a subagent look at it.",
    "retry": "`nosayso reflect` finds the commands that keep failing, and proposes rules.",
}


def text(report: Report, views: Sequence[str] = (), limit: int | None = None) -> str:
    """Without `views`, a glance at each."""
    parts = [_summary(report.totals)] if report.days else [_nothing(report)]
    for view in views or [view for view in VIEWS if view != "agent" or len(report.agents) > 1]:
        rows = report.waste if view == "waste" else getattr(report, f"{view}s")
        most = limit or (len(rows) if views else GLANCE.get(view, 5))
        if shown := rows[-most:] if view == "day" else rows[:most]:
            more = f"and {len(rows) - most:,} more: nosayso usage --by {view}" if len(rows) > most else ""
            parts.append(f"{_table(view, shown)}\n{more}".rstrip())
    return "\n\n".join(filter(None, [*parts, "\n".join(notes(report))]))


def _summary(totals: Spent) -> str:
    cost = "no known price" if totals.cost is None else f"{dollars(totals)} at list prices"
    counts = ", ".join(
        f"{short(getattr(totals, key))} {key.replace('_', ' ')}"
        for key in ("input", "output", "cache_write", "cache_read")
    )
    return (
        f"{plural(totals.sessions, 'session')} · {plural(totals.requests, 'request')} · {cost}"
        f" · cache hit rate {rate(totals)}\n{short(totals.tokens)} tokens: {counts}"
    )


def _nothing(report: Report) -> str:
    if report.transcripts:
        return f"No tokens are on record in the {plural(report.transcripts, 'transcript')} found."
    return "No transcripts found. --from names a folder of them; --since and --here leave some out."


def _table(view: str, rows: Sequence[Spent | Burden]) -> str:
    """The chart is of cost, or of tokens where some have no price."""
    sizes = [row.tokens if any(row.unpriced for row in rows) else row.cost or 0 for row in rows]
    cells = [_cells(view, row) | {"cost": dollars(row)} for row in rows]
    charted = [[*row.values(), bar(size / (max(sizes) or 1), 10)] for row, size in zip(cells, sizes, strict=True)]
    table = columns(charted, [*cells[0], ""])
    if view == "waste" and isinstance(worst := max(rows, key=_largest), Burden) and worst.largest:
        table += f"\nThe largest is {short(worst.largest)} tokens from {worst.largest_tool}: {tilde(worst.largest_at)}"
    if view == "waste":
        table += f"\n{REMEDIES[rows[sizes.index(max(sizes))].name]}"
    return table


def _largest(row: Spent | Burden) -> int:
    return row.largest if isinstance(row, Burden) else 0


def _cells(view: str, row: Spent | Burden) -> dict[str, str]:
    if isinstance(row, Burden):
        calls = (
            {"calls": f"{row.calls:,}", "failed": f"{row.failed:,}"} if view == "tool" else {"times": f"{row.calls:,}"}
        )
        return {view: _end(row.name), **calls, "added": short(row.added), "read again": short(row.carried)}
    if isinstance(row, Session):
        about = {"agent": row.agent, "day": row.day, "project": _end(tilde(row.project), 24)}
        return {view: row.name[:13], **about, "tokens": short(row.tokens), "hit": rate(row)}
    counts = {"input": row.input, "output": row.output, "cache write": row.cache_write, "cache read": row.cache_read}
    return {view: _end(tilde(row.name)), **{key: short(count) for key, count in counts.items()}, "hit": rate(row)}


def notes(report: Report) -> list[str]:
    found = []
    if unpriced := [model.name for model in report.models if model.unpriced]:
        names = _end(", ".join(unpriced), 200)
        found.append(
            f"Unpriced: {short(report.totals.unpriced)} tokens of {names}. Give prices in {tilde(prices.own_file())}."
        )
    if faults := [f"{count:,} {FAULTS[fault]}" for fault, count in report.skipped.items() if count]:
        found.append(f"Skipped {plural(sum(report.skipped.values()), 'row')}: {', '.join(faults)}.")
        found.append(f"The file with the most is {tilde(report.most_skipped_in)}")
    return found


def dollars(row: Spent | Burden) -> str:
    if row.cost is None:
        return "-"
    return ("<$0.01" if 0 < row.cost < 0.005 else f"${row.cost:,.2f}") + "+" * bool(row.unpriced)


def rate(row: Spent) -> str:
    return "-" if row.cache_hit_rate is None else f"{row.cache_hit_rate:.0%}"


def short(count: int) -> str:
    for unit, size in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if count >= size * 0.99995:
            return f"{count / size:.1f}{unit}"
    return str(count)


def _end(name: str, width: int = 32) -> str:
    return name if len(name) <= width else f"…{name[1 - width :]}"
