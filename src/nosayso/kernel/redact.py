"""Takes secrets out of text before it is stored."""

from __future__ import annotations

MASK = "[redacted]"

_NAMES = ("token", "secret", "password", "passwd", "pwd", "key", "credentials")
_NAME = "(?i:" + "|".join(_NAMES) + ")"
_VALUE = r"""(?P<secret>"[^"\n]{4,}"|'[^'\n]{4,}'|[^\s"'&;,|$({\[][^\s"'&;,|]{3,})"""

# A pattern is compiled only for text that holds one of its hints, because most text holds none and `re` is slow to
# import. Its group `secret` is what goes.
_SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?P<secret>.*?)(?:-----END |\Z)"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b(?P<secret>(?:gh[pousr]|github_pat)_\w{20,})"),
    (("glpat-", "xox", "pypi-", "sk-"), r"\b(?P<secret>(?:glpat|xox[a-z]|pypi|sk)-[\w-]{20,})"),
    (
        ("k_live_", "k_test_", "whsec_", "npm_", "hf_"),
        r"\b(?P<secret>(?:[sr]k_(?:live|test)|whsec|npm|hf)_[^\W_]{16,})",
    ),
    (("akia", "asia", "aiza"), r"\b(?P<secret>A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,})"),
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    (("@",), r"://[^\s/:@]*:(?P<secret>[^\s/]+)@"),
    (("bearer ", "authorization"), r"(?i)\b(?:bearer|authorization: *\w+) +(?P<secret>[\w.~+/=-]{8,})"),
    (("curl ",), r"""\s(?:-u|--user)[ =]?["']?[^\s:"']+:(?P<secret>[^\s"'$]+)"""),
    (("mysql", "sshpass "), r"(?:mysql\w*\b[^\n|;&]{0,200}? -p|sshpass -p ?)" + _VALUE),
    (tuple(name + end for name in _NAMES for end in ("=", " =", ":", '":')), _NAME + r'"? ?[=:] ?' + _VALUE),
    (tuple(f"-{name} " for name in _NAMES), r"(?<!\S)--(?:[a-z]+-){0,3}" + _NAME + " " + _VALUE),
    (("password is ",), r"(?i)password is " + _VALUE),
)


def redact(text: str) -> str:
    lowered = text.lower()
    for hints, pattern in _SHAPES:
        for hint in hints:
            if hint in lowered:
                text = _mask(pattern, text)
                break
    return text


def _mask(pattern: str, text: str) -> str:
    import re

    return re.sub(pattern, lambda m: text[m.start() : m.start("secret")] + MASK + text[m.end("secret") : m.end()], text)
