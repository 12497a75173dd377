from __future__ import annotations

import time

import click

from nosayso.cli.memory.shared import bundle_option, find_entry, shown
from nosayso.cli.shared import here, json_option, print_json
from nosayso.kernel import render
from nosayso.kernel.redact import redact
from nosayso.memory import trust
from nosayso.memory.cited import changed_since
from nosayso.memory.shared_index import SharedIndex


@click.command()
@click.argument("name", metavar="ID")
@bundle_option
@json_option
def command(name: str, bundle: str | None, as_json: bool) -> None:
    """Print one entry, with its trust. Any part of an id will do, if no other has it."""
    source, entry = find_entry(name, bundle, also=[SharedIndex(here()).last_answers])
    level, expired = trust.of(source, entry), entry.is_expired(time.time())
    changed = changed_since(here(), source, entry.about, entry.confirmed)
    if as_json:
        standing = {"trust": level, "status": entry.status, "expired": expired, "changed": changed}
        place = {"bundle": source.name, "tier": source.tier or None, "file": entry.document.file}
        content = {"fields": entry.document.values, "body": entry.body}
        print_json({"id": entry.id, "title": entry.title} | standing | place | content)
        return
    reviewers = ", ".join(dict.fromkeys(str(review["by"]) for review in entry.reviews))
    if level != entry.trust:
        level += f" (it names {reviewers}, but that review was not given here, nor merged)"
    elif entry.verified:
        level += f" ({reviewers or 'edited since it was verified'})"
    facts = {
        "Trust": level,
        "Status": entry.status + ", expired" * expired,
        "Retired": "; ".join(f"{key} {value}" for key, value in entry.deprecation.items()),
        "Written": " at ".join(str(entry.generated[key]) for key in ("by", "at") if entry.generated.get(key)),
        "Expires": entry.text("stale_after"),
        "Tags": ", ".join(entry.tags),
        "Sources": ", ".join(str(one["resource"]) for one in entry.sources),
        "Changed": changed and f"{', '.join(changed)}, so this is possibly stale",
        "File": shown(entry.document.file),
    }
    table = "\n".join(f"  {label:9}{value}" for label, value in facts.items() if value)
    parts = filter(None, (f"{entry.title}\n{table}", entry.description, entry.body.expandtabs(4)))
    click.echo(render.inert(redact("\n\n".join(parts))))
