"""What memory has for one event: entries that clearly bear on a prompt, or that are about a file being touched."""

from __future__ import annotations

from nosayso.memory.index import Error, Index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session
    from nosayso.memory.registry import Source


def recall(event: Event, session: Session, sources: Sequence[Source]) -> Verdict | None:
    indexes = [Index(source) for source in sources]
    try:
        if event.kind in ("start", "prompt"):
            return _at_prompt(event, session, indexes)
        return _at_file(event, session, indexes)
    except Error:  # It is busy; or damaged, which the next start mends.
        return None
    finally:
        for index in indexes:
            index.close()


def _at_prompt(event: Event, session: Session, indexes: Sequence[Index]) -> Verdict | None:
    from nosayso.memory.sweep import catch_up

    for index in indexes:
        catch_up(index, doubt=event.kind == "start")
    if event.kind == "start":
        return _broken([problem for index in indexes for problem in index.problems()])
    from nosayso.memory.telling import on_prompt

    return on_prompt(event, session, indexes)


def _at_file(event: Event, session: Session, indexes: Sequence[Index]) -> Verdict | None:
    """An entry may be about the file, or about a folder that it is in."""
    paths = [path.split("/") for path in map(session.project.relative, event.paths[:100]) if path]
    places = {"/".join(parts[:depth]) for parts in paths for depth in range(1, len(parts) + 1)}
    cited = [
        place for place in places if any(i.rows("SELECT 1 FROM about WHERE path = ? LIMIT 1", place) for i in indexes)
    ]
    if not cited:
        return None
    from nosayso.memory.telling import on_files

    return on_files(event, session, indexes, cited)


def _broken(problems: Sequence[str]) -> Verdict | None:
    from nosayso.kernel.finding import Verdict

    more = f" `nosayso memory lint` names {len(problems) - 1:,} more." * (len(problems) > 1)
    return Verdict(receipt=f"nosayso ? memory skips {problems[0]}{more}") if problems else None
