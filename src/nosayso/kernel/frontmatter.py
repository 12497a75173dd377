"""Markdown with YAML front matter. A document keeps its text, so that changing one field changes no other byte."""

from __future__ import annotations

import errno
import re
from typing import Any, NoReturn

import yaml

from nosayso.kernel import state
from nosayso.kernel.encodings import as_utf8
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record

MOST_DEPTH, MOST_VALUES = 40, 100_000
"""Nesting can overflow a stack, and a few aliases can stand for billions of values."""
_OPENING = re.compile(r"\ufeff?(?:[ \t]*(?:\r\n?|\n))*---[ \t]*(\r\n?|\n)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)")
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]+(?:e[-+][0-9]+)?)?")
_BREAKS, _STAND_INS = "\x85\u2028\u2029", "\ufdd0\ufdd1\ufdd2"
"""To libyaml these end a line, though not to YAML 1.2 or an editor. So it is shown noncharacters in their place."""
_HIDDEN, _SHOWN = str.maketrans(_BREAKS, _STAND_INS), str.maketrans(_STAND_INS, _BREAKS)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class Document(Record):
    file: str
    text: str
    """All of it, with its byte order mark and its own line ends."""
    values: Json
    """The front matter, as JSON could hold it. A date, `no` and `1.10` stay text."""
    body: str
    """With `\\n` for line ends."""
    spans: dict[str, tuple[int, int]]
    """Where in the text each field lies, by its name in lower case."""
    end: int = 0
    """Where the closing `---` begins; 0 if there is no front matter."""

    def get(self, key: str) -> Any:
        """A field, however its name is capitalised."""
        if key in self.values or key not in self.spans:
            return self.values.get(key)
        return next(value for name, value in self.values.items() if name.lower() == key)

    def line(self, key: str) -> int:
        return _line(self.text, self.spans.get(key, (0, 0))[0])

    def fail(self, key: str, cause: str) -> NoReturn:
        raise Problem(f"{self.file}, line {self.line(key)}: {cause}")

    def changed(self, changes: Json) -> Document:
        """The same with these fields set, or removed where the value is None."""
        document = self
        for key, value in changes.items():
            if value != document.get(key):
                document = document._with(key, value)
        return document

    def _with(self, key: str, value: Any) -> Document:
        values = {name: old for name, old in self.values.items() if name.lower() != key.lower()}
        values |= {} if value is None else {key: value}
        if opening := _OPENING.match(self.text):
            start, stop = self.spans.get(key.lower(), (self.end, self.end))
            field = "" if value is None else _dump({key: value}).replace("\n", opening[1])
            try:
                spliced = parse(self.text[:start] + field + self.text[stop:], self.file)
                if spliced.values == values:
                    return spliced
            except Problem:  # The front matter is one `{…}`, or another field is an alias of this one.
                pass
        return parse(compose(values, self.body), self.file)


def read(file: str) -> Document:
    if (data := state.read(file, state.LARGEST_WRITTEN)) is None:
        raise FileNotFoundError(errno.ENOENT, "No such file or directory", file)
    return parse(as_utf8(data, file), file)


def parse(text: str, file: str) -> Document:
    """Text with no front matter is all body."""
    opening = _OPENING.match(text)
    if not opening:
        return Document(file, text, {}, _plain(text.removeprefix("\ufeff")), {})
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise Problem(
            f"{file}, line {_line(text, opening.start(1))}: the front matter never ends. Close it with `---`."
        )
    reader = _Reader(file, text, opening.end(), closing.start())
    return Document(file, text, reader.read(), _plain(text[closing.end() :]), reader.spans, closing.start())


def mapping(text: str, file: str) -> Json:
    """A file that is all YAML, read as front matter is."""
    return _Reader(file, text, 0, len(text)).read()


def compose(values: Json, body: str) -> str:
    return f"---\n{_dump(values)}---\n" + (f"\n{body.strip(chr(10))}\n" if body.strip() else "")


def _dump(values: Json) -> str:
    """PyYAML leaves Unicode's other line breaks bare, and other readers would take them for spaces."""
    text = yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=1 << 20) if values else ""
    return yaml.safe_dump(values, sort_keys=False, width=1 << 20) if re.search(f"[{_BREAKS}]", text) else text


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _line(text: str, at: int) -> int:
    return _plain(text[:at]).count("\n") + 1


class _Reader:
    """Builds values from the parser's events, which is faster than PyYAML's own way, and tells where they are."""

    def __init__(self, file: str, text: str, start: int, stop: int) -> None:
        self.file, self.text, self.start, self.stop = file, text, start, stop
        self.data = text[start:stop].translate(_HIDDEN).encode(errors="surrogatepass")
        self.parser = yaml.CBaseLoader(self.data)
        self.spans: dict[str, tuple[int, int]] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = self.reached = 0

    def read(self) -> Json:
        try:
            self._next()
            values = None if isinstance(self._next(), yaml.StreamEndEvent) else self._value(self._next(), 0)
        except yaml.MarkedYAMLError as error:
            unclosed = error.context_mark and "block" not in (error.context or "block")
            mark: Any = error.context_mark if unclosed else error.problem_mark
            self._fail(mark.index, f"the front matter is not YAML ({error.problem}). Put such a value in quotes.")
        except yaml.reader.ReaderError as error:
            before = self.data[: error.position].decode(errors="replace")
            self._fail(len(before), "the front matter holds a control character. Delete it.")
        if not isinstance(values, dict | None):
            self._fail(0, "the front matter must be lines of `name: value`.")
        return values or {}

    def _next(self) -> Any:
        event: Any = self.parser.get_event()
        if isinstance(event, yaml.ScalarEvent) and not event.value.isascii():
            event.value = event.value.translate(_SHOWN)
        if event.end_mark.index > event.start_mark.index:  # The end of a block lies beyond the comments after it.
            self.reached = event.end_mark.index
        return event

    def _value(self, event: Any, depth: int) -> Any:
        value: Any
        before, self.count = self.count, self.count + 1
        if depth > MOST_DEPTH or self.count > MOST_VALUES:
            self._fail(event.start_mark.index, "the front matter is too deep or too large. Move some into the body.")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else _scalar(event.value)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(depth)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := self._next(), yaml.SequenceEndEvent):
                value.append(self._value(item, depth + 1))
        elif event.anchor in self.anchors:
            value, size = self.anchors[event.anchor]
            self.count += size
        else:
            self._fail(event.start_mark.index, f"there is no anchor `{event.anchor}`. Put such a value in quotes.")
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - before
        return value

    def _mapping(self, depth: int) -> Json:
        values: Json = {}
        while not isinstance(key := self._next(), yaml.MappingEndEvent):
            at = key.start_mark.index
            if not isinstance(key, yaml.ScalarEvent):
                self._fail(at, "a field's name must be text. Put a value that begins with `{` in quotes.")
            if key.value in values:
                self._fail(at, f"`{key.value}` is given twice. Keep one.")
            values[key.value] = self._value(self._next(), depth + 1)
            if not depth:
                rest = re.compile(r"[^\r\n]*(?:\r\n?|\n)").match(self.text, self.start + self.reached - 1, self.stop)
                self.spans[key.value.lower()] = self.start + at, rest.end() if rest else self.stop
        return values.pop("<<") | values if isinstance(values.get("<<"), dict) else values

    def _fail(self, at: int, cause: str) -> NoReturn:
        raise Problem(f"{self.file}, line {_line(self.text, self.start + at)}: {cause}")


def _scalar(text: str) -> Any:
    """A number is one only if it would be written the same again."""
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] else int(text)
        return value if str(value) == text.replace(".0e", "e") else text
    return _WORDS.get(text.lower(), text) if text.isupper() or text[1:] == text[1:].lower() else text
