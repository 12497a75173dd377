"""Stand-ins for `dataclasses`, `json` and `hashlib`, each of which costs a hook more to import than its whole job.

The private modules used here are the C halves of the public ones. The tests compare the two on every Python.
"""

from __future__ import annotations

import _json
import sys

if sys.version_info >= (3, 12):
    from _sha2 import sha256  # type: ignore[import-not-found, unused-ignore]
else:
    from _sha256 import sha256  # type: ignore[import-not-found, unused-ignore]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, dataclass_transform

    Json = dict[str, Any]
else:
    Json = dict

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(frozen_default=True)
class Record:
    """A frozen dataclass to the type checker; at run time, a class that costs nothing to define.

    Defaults are shared between instances, so they must be immutable.
    """

    def __init__(self, *values: Any, **fields: Any) -> None:
        self.__dict__.update(zip(type(self).__annotations__, values, strict=False), **fields)

    def fields(self) -> Json:
        return {name: getattr(self, name) for name in type(self).__annotations__}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.__dict__ | changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash(tuple(self.fields().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.fields().items())})"


class _Decoding:
    strict = True
    parse_int = int
    parse_float = parse_constant = float

    def __getattr__(self, hook: str) -> None:
        """No hook is set, whichever this version of Python asks for."""


_scan: Any = _json.make_scanner(_Decoding())  # type: ignore[arg-type]
_encode: Any = _json.make_encoder(
    None, lambda record: record.fields(), _json.encode_basestring_ascii, None, ":", ",", False, False, True
)


def from_json(text: str) -> Any:
    """`json.loads`, which is left to word the error when the text is not JSON."""
    text = text.strip()
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except (StopIteration, ValueError, SystemError):
        pass
    import json

    return json.loads(text)


def to_json(value: Any) -> str:
    """Compact, ASCII-only JSON. A record is written as its fields."""
    return "".join(_encode(value, 0))


def digest(data: str | bytes) -> str:
    """The SHA-256 of a short text, in hex."""
    return str(sha256(data.encode(errors="surrogatepass") if isinstance(data, str) else data).hexdigest())
