"""The shapes that secrets have, and the masking of all that fits one before text is stored."""

from __future__ import annotations

Shape = tuple[str, tuple[str, ...], tuple[str, ...], str]

MASK = "[redacted]"
PRIVATE_KEY, URL, ASSIGNED = "private key", "password in a URL", "secret value"

_NAMES = ("token", "secret", "pass", "pwd", "key", "credentials")
_WORDS = ("token", "secret", "password", "passwd", "passphrase", "_pass", "pwd", "key", "key_base", "credentials")
_WORD = "(?i:" + "|".join(_WORDS) + r")(?<!\b1Password)"
_ENDS = ("=", " =", "  ", ":", " :", '":', "':", '" =', "' =", '"]', "']")
_GETS = r"""["']?\]? {0,30}(?::=|=>|: ?&?(?:str|[sS]tring) ?=|=|:(?!:)) ?"""
_STATES = "failed|expired|missing|required|invalid|denied|error|none|null|true|false"
_VALUE = (
    rf"(?!(?i:{_STATES})[.,;)]?(?!\S))" + r"""(?P<secret>"[^"\n]{4,}"|'[^'\n]{4,}'|[^\s"'&;,|$({\[=][^\s"'&;,|]{3,})"""
)


def _key(kind: str, hints: str, pattern: str) -> Shape:
    return kind, tuple(hints.split()), (), rf"\b(?P<secret>{pattern})"


# A kind, hints, further hints and a pattern, whose group `secret` is the secret. A pattern is compiled only for text
# that holds one of each set of hints, because most text holds none and `re` is slow to import. A shape of no kind is
# too often harmless to accuse anyone of, and is only masked.
SHAPES: tuple[Shape, ...] = (
    (
        PRIVATE_KEY,
        ("private key",),
        ("-----begin",),
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?P<secret>.*?)(?:-----END |\Z)",
    ),
    _key("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]|github_pat)_\w{20,}"),
    _key("GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    _key("Slack token", "xox hooks.slack.", r"xox[a-z]-[\w-]{20,}|hooks\.slack\.com/services/[\w/]{30,}"),
    _key("registry token", "pypi- npm_ hf_ dckr_pat_", r"(?:pypi-|dckr_pat_)[\w-]{20,}|(?:npm|hf)_[^\W_]{16,}"),
    _key("API key", "sk- xai- gsk_", r"(?:sk-|xai-|gsk_)[\w-]{20,}"),
    _key("Stripe key", "k_live_ whsec_", r"(?:[sr]k_live|whsec)_[^\W_]{16,}"),
    _key("AWS key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _key("Google key", "aiza gocspx-", r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}"),
    _key("service token", "dop_v1_ shpat_", r"(?:dop_v1|shpat)_[a-f0-9]{32,}"),
    ("SendGrid key", ("sg.",), (), r"\b(?P<secret>SG\.[\w-]{20,24}\.[\w-]{39,})"),
    _key("", "k_test_", r"[sr]k_test_[^\W_]{16,}"),
    ("", ("eyj",), (), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    (URL, ("://",), ("@",), r"://[^\s/:@]*:(?P<secret>[^\s/]+)@"),
    (
        "bearer token",
        ("bearer ", "authorization"),
        (),
        r"(?i)\b(?:bearer|authorization: *\w+) +(?P<secret>[\w.~+/=-]{8,})",
    ),
    ("", ("curl ",), (), r"""\s(?:-u|--user)[ =]?["']?[^\s:"']+:(?P<secret>[^\s"'$]+)"""),
    ("", ("mysql", "sshpass "), (), r"(?:mysql\w*\b[^\n|;&]{0,200}? -p|sshpass -p ?)" + _VALUE),
    (ASSIGNED, _NAMES, tuple(word + end for word in _WORDS for end in _ENDS), f"(?P<name>{_WORD}){_GETS}{_VALUE}"),
    ("", _NAMES, tuple(f"-{word} " for word in _WORDS), r"(?<!\S)--(?:[a-z]+-){0,3}" + _WORD + " " + _VALUE),
    (
        "",
        ("login", "redis-cli"),
        (" -p", " -a "),
        r"(?:\blogin\b[^\n|;&]{0,200}? -p ?|redis-cli\b[^\n|;&]{0,200}? -a )" + _VALUE,
    ),
    (
        "",
        ("-stdin", "--with-token"),
        ("|",),
        rf"\b(?:echo|printf)(?: -n| '?%s'?)? {_VALUE} *\|[^\n|]{{0,300}}(?:-stdin|--with-token)",
    ),
    ("", ("cookie",), (), r"""(?i)(?:cookie: ?|--cookie[ =]["']?)(?P<secret>[\w.-]+=[^\n"']+)"""),
    ("", (" set ", " add "), _NAMES, rf" (?:set|add) [\w./:@-]{{0,80}}{_WORD} (?!-)" + _VALUE),
    ("", ("password is ",), (), r"(?i)password is " + _VALUE),
)
_HINTS = {hint for shape in SHAPES for hint in shape[1]}


def redact(text: str) -> str:
    for _, _, _, pattern in fitting_shapes(text):
        text = _mask(pattern, text)
    return text


def fitting_shapes(text: str) -> list[Shape]:
    """Those whose hints are in a text."""
    holds = text.lower().__contains__
    if not any(map(holds, _HINTS)):
        return []
    return [shape for shape in SHAPES if any(map(holds, shape[1])) and (not shape[2] or any(map(holds, shape[2])))]


def _mask(pattern: str, text: str) -> str:
    import re

    return re.sub(pattern, lambda m: text[m.start() : m.start("secret")] + MASK + text[m.end("secret") : m.end()], text)
