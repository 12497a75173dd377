"""A review in the ledger, and its decision in memory."""

from __future__ import annotations

import os
import time
from pathlib import Path

from nosayso.kernel import clock
from nosayso.kernel.lean import digest
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY
from nosayso.memory import registry
from nosayso.memory.bundle import Bundle
from nosayso.memory.entry import timestamp
from nosayso.memory.team import PRIVATE
from nosayso.review.report import Review

FOLDER = "reviews"
MOST_KEPT, MOST_LISTED, DAYS = 200, 50, 90


def write(review: Review, work: str, ledger: Ledger) -> None:
    listed = {"files": review.files[: 4 * MOST_LISTED], "findings": review.findings[:MOST_LISTED]}
    ledger.append("review", review.account() | listed | {"work": work})


def remember(project: Project, review: Review, shared: bool) -> str:
    """The entry's file. Unless `shared`, it is the person's own, and replaces the last one on the same files.

    It is a draft, which no agent is told of: its words are a model's, about text that anybody may have written.
    """
    word, name = "blocked" if review.outcome == "failed" else "passed", os.path.basename(project.root)
    more = f" and {len(review.files) - 1} more" * (len(review.files) > 1)
    fields = {
        "type": "Decision",
        "title": f"Review {word} the {review.kind} of {review.files[0]}{more} in {name}",
        "tags": ["review"] if shared else ["review", PRIVATE],
        "status": "draft",
        "stale_after": "" if shared else timestamp(time.time() + DAYS * DAY),
        "sources": [{"resource": path} for path in review.files[:MOST_LISTED] if shared],
    }
    told = (f"- {' '.join([one.message, *one.details])}" for one in review.findings[:MOST_LISTED] if one.path)
    body = "\n".join([review.receipt.split(" ", 2)[2], "", *told])
    bundle = Bundle(registry.named(project, "project" if shared else "personal").folder)
    entry = bundle.draw_up(fields, body, folder=FOLDER)
    if shared:
        return bundle.save(entry).document.file
    subject = digest("\n".join([project.root, review.kind, *review.files]))[:12]
    file = bundle.save(entry.replace(id=f"{FOLDER}/{review.kind}-{subject}")).document.file
    ours = Path(file).parent.glob(f"{review.kind}-{'?' * 12}.md")
    for old in sorted(ours, key=lambda file: clock.order(os.path.getmtime(file)))[:-MOST_KEPT]:
        if bundle.read(f"{FOLDER}/{old.stem}").status == "draft":
            old.unlink()
    return file
