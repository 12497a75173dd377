"""A folder of entries. Each is a file of its own and no file lists them, so two branches that add some always merge."""

from __future__ import annotations

import glob
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nosayso import __version__
from nosayso.kernel import frontmatter, secrets
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import write_whole
from nosayso.kernel.frontmatter import Document
from nosayso.kernel.lean import Json, digest
from nosayso.memory.entry import Entry, is_human, moment, timestamp
from nosayso.memory.files import entry_files

TOOL = f"nosayso/{__version__}"
MOST_BYTES = 1 << 20
ROOT_INDEX = '---\nokf_version: "0.2"\n---\n\n# Memory\n'
"""Never changes, so that two branches which both begin a bundle agree on it."""


class Bundle:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = os.path.realpath(folder)

    def ids(self) -> list[str]:
        return sorted(name[:-3] for name, _ in entry_files(self.folder))

    def entries(self, problems: list[str] | None = None) -> Iterator[Entry]:
        """Those that can be read, in order of id. What is wrong with each of the others goes to `problems`."""
        for name in sorted(name for name, _ in entry_files(self.folder)):
            try:
                yield self.load(name)
            except Problem as problem:
                if problems is not None:
                    problems.append(str(problem))

    def read(self, id: str) -> Entry:
        file = self.file(id)
        if not os.path.isfile(file):
            raise Problem(f"there is no entry `{id}` in {self.folder}. Find one with `nosayso memory search`.")
        return self.load(id + file[-3:])

    def load(self, name: str) -> Entry:
        """The entry in one of `entry_files`."""
        file = os.path.join(self.folder, *name.split("/"))
        try:
            if os.path.getsize(file) > MOST_BYTES:
                raise Problem(f"{file}, line 1: this is over 1 MB, too long for an entry. Split it.")
            return _entry(name[:-3], frontmatter.read(file))
        except OSError as error:
            raise Problem(f"{file}: {error.strerror}. Make it readable, or delete it.") from error

    def file(self, id: str) -> str:
        """Where an entry is or would be, which is never outside the bundle."""
        stem = os.path.join(self.folder, id)
        file = f"{stem}.MD" if os.path.exists(f"{stem}.MD") and not os.path.exists(f"{stem}.md") else f"{stem}.md"
        if "\0" in id or not os.path.realpath(file).startswith(os.path.join(self.folder, "")):
            raise Problem(f"`{id}` leads out of {self.folder}. An id is a path inside the bundle, without `.md`.")
        return os.path.normpath(file)

    def draw_up(self, fields: Json, body: str = "", by: str = TOOL, folder: str = "") -> Entry:
        """A new entry, not yet saved; or the one in `folder` that says the same already, be it deprecated."""
        fields = {key: value for key, value in fields.items() if value not in (None, "", [])}
        values = {"type": "Lesson", **fields}
        values.setdefault("generated", {"by": by, "at": timestamp(time.time())})
        text = frontmatter.compose(values, body)
        _refuse_secrets(text)
        stem = f"{folder}/".lstrip("/") + _stem(str(values.get("title") or values.get("description") or body))
        # The text holds the time, so the same lesson on two branches is two files and not a conflict.
        id = f"{stem}-{digest(text)[:6]}"
        entry = _entry(id, frontmatter.parse(text, self.file(id)))
        _refuse_reviews(entry, ())
        for file in glob.glob(f"{glob.escape(stem)}-??????.md", root_dir=self.folder):
            with suppress(Problem):
                if (twin := self.read(file[:-3].replace(os.sep, "/"))).urn == entry.urn:
                    return twin
        return entry

    def add(self, fields: Json, body: str = "", by: str = TOOL, folder: str = "") -> Entry:
        """Safe to repeat. `fields` are front matter, such as `title`, `description`, `tags`, `status`, `sources`."""
        return self.save(self.draw_up(fields, body, by, folder))

    def update(self, entry: Entry, changes: Json) -> Entry:
        """Sets fields, or removes those given as None. Every other byte stays."""
        after = changed(entry, changes)
        _refuse_reviews(after, entry.verified)
        return self.save(after)

    def deprecate(self, entry: Entry, reason: str = "", successor: str = "") -> Entry:
        return self.update(entry, deprecation(reason, successor))

    def save(self, entry: Entry) -> Entry:
        """Writes an entry as it is, whole or not at all. It may come from another bundle."""
        file, data = self.file(entry.id), entry.document.text.encode(errors="replace")
        is_new = not os.path.isdir(self.folder)
        os.makedirs(os.path.dirname(file), exist_ok=True)
        if is_new:
            write_whole(os.path.join(self.folder, "index.md"), ROOT_INDEX.encode())
        write_whole(file, data)
        return entry.replace(document=entry.document.replace(file=file))


def changed(entry: Entry, changes: Json) -> Entry:
    """The entry with other values in some fields, not yet saved."""
    _refuse_secrets(frontmatter.compose(changes, ""))
    return _entry(entry.id, entry.document.changed(changes))


def deprecation(reason: str = "", successor: str = "") -> Json:
    note = {"at": timestamp(time.time()), "reason": reason, "successor": successor}
    return {"status": "deprecated", "deprecated": {key: value for key, value in note.items() if value}}


def _stem(title: str) -> str:
    """The start of a file's name, in the title's own script. That of a long title ends with a whole word."""
    words = re.findall(r"[^\W_]+", title.lower())
    start = "-".join(words)[:49]
    return (start.rsplit("-", 1)[0] if len(words) > 7 else start) or "entry"


def _entry(id: str, document: Document) -> Entry:
    entry = Entry(id, document)
    if not document.end:
        document.fail("", "there is no front matter. Begin the file with `---`, `type: Lesson` and `---`.")
    if not entry.text("type"):
        document.fail("type", "the front matter has no `type`. Add one, such as `type: Lesson`.")
    if entry.text("stale_after") and moment(document.get("stale_after")) is None:
        document.fail("stale_after", "`stale_after` is not an ISO 8601 time. Write it as 2027-03-31T00:00:00Z.")
    return entry


def _refuse_secrets(text: str) -> None:
    if found := secrets.find(text):
        raise Problem(f"this holds a secret ({found[0].kind}), and memory is shared. Say where it is kept instead.")


def _refuse_reviews(entry: Entry, before: Sequence[Json]) -> None:
    if any(is_human(review["by"]) and review not in before for review in entry.verified):
        raise Problem("only a person can mark an entry as reviewed, with `nosayso memory verify`.")
