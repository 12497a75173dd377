"""The templates, and the words that they share for times and counts."""

from __future__ import annotations

import re
import shlex
import time
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.phrases import span, tilde
from nosayso.kernel.prune import SNAPSHOT_DAYS
from nosayso.workbench import VIEWS

FOLDER = Path(__file__).parent


def render(template: str, values: dict[str, object]) -> bytes:
    """JSON can spell half a character, which UTF-8 cannot."""
    return environment().get_template(f"{template}.html").render(values).encode(errors="replace")


def compile_all() -> None:
    for name in environment().list_templates():
        environment().get_template(name)


@cache
def environment() -> jinja2.Environment:
    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.filters |= {"ago": ago, "clock": clock, "number": "{:,}".format, "one_line": one_line, "plural": plural}
    found.filters |= {"prose": prose, "quote": shlex.quote, "span": span, "tilde": tilde}
    found.globals |= {"views": VIEWS, "snapshot_days": SNAPSHOT_DAYS, "ui": found.get_template("ui.html").module}
    return found


def ago(moment: float) -> str:
    seconds = time.time() - moment
    return "just now" if seconds < 120 else f"{span(seconds)} ago"


def clock(moment: float, shape: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(shape, time.localtime(moment))


def prose(text: str) -> Markup:
    """Text, with what stands between backticks set as code. It is escaped first, and nothing else is markup."""
    return Markup(re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", str(escape(text))))
