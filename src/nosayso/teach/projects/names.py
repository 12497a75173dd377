"""What a project is called."""

from __future__ import annotations

import keyword
import re
import sys
import unicodedata

from nosayso.kernel.errors import Problem
from nosayso.kernel.phrases import is_portable

LONGEST = 64
_CARGO = """abstract alloc as async await become box break build const continue core crate deps do dyn else enum
examples extern false final fn for gen if impl in incremental let loop macro match mod move mut override priv proc_macro
pub ref return self static std struct super test trait true try type typeof unsafe unsized use virtual where while
yield"""
LANGUAGES = {
    "": set(),
    "python": {*keyword.kwlist, *sys.stdlib_module_names, "pip", "python", "src", "test", "tests"},
    "rust": set(_CARGO.split()),
}
"""The names that each language keeps for itself."""


def spellings(given: str, language: str, reserved: list[str]) -> dict[str, str]:
    """A folder called "My Café" gives the name `my-cafe` and the package `my_cafe`."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", given).casefold())
    name = "-".join(re.findall(r"[^\W_]+", plain))
    package = name.replace("-", "_")
    faults = {
        "it needs Latin letters": not (name and name.isascii()),
        f"it is over {LONGEST} characters": len(name) > LONGEST,
        "it must begin with a letter": language and name[:1].isdigit(),
        "Windows keeps it for a device": not is_portable(name),
        f"{language.title()} has a use for it": package in LANGUAGES[language],
        "something that the project needs has that name": package in reserved or name in reserved,
    }
    if fault := next(filter(faults.get, faults), ""):
        raise Problem(f"`{given}` cannot be the project's name: {fault}. Give another with --set name=NAME.")
    return {"name": name, "package": package}
