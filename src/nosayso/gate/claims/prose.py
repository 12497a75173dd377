"""Cuts a message into sentences and clauses, and marks the words that assert nothing."""

from __future__ import annotations

from nosayso.gate.claims import markdown, wording
from nosayso.gate.claims.wording import Word
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterable, Iterator

    from nosayso.gate.claims.lexicon import Lexicon

LONGEST_SENTENCE = 150
"""In tokens. Longer ones are cut, so that work within a sentence is bounded."""
LONGEST_LIST = 40
STOPS = frozenset(".!?。！？")
BREAKS = frozenset({"comma", "and", "so", "but", "colon", "dash", "open", "close", "which"})
NO_ROLES: frozenset[str] = frozenset()
MOODS = frozenset({"if", "maybe", "reported"})


class Clause:
    def __init__(self, link: frozenset[str], words: list[Word]) -> None:
        self.link = link
        """The roles of the punctuation and conjunctions that lead to it."""
        self.words = words
        self.roles = roles(words)
        self.asserted = range(len(words))
        """The places of the words that are stated as fact."""
        self.past = False


class Sentence:
    def __init__(self, line: str, words: list[Word], language: Json, english: Json) -> None:
        self.line, self.words, self.language, self.english = line, words, language, english
        self.verb_last: bool = language["verb_last"]
        self.text = self.quote(words)
        self.asks = words[-1].text in ("?", "？")
        self.announces = words[-1].text not in STOPS
        """It may introduce a list: it is a heading, or ends in a colon."""
        self.clauses = _clauses(words)
        self.listed = self.quoted = False
        self.supposed = False
        """It is an item in a list of things not asserted, such as next steps."""
        self.caption = words[-1].text in ":："
        """It is a heading, a table's row or a lead-in, where a participle often only names a thing."""
        self.previous: Sentence | None = None
        self.intro: Sentence | None = None
        """The heading or the sentence that introduces its list."""
        self.items: list[str] = []
        """The lines of the list that it introduces."""

    def quote(self, words: list[Word]) -> str:
        return self.line[words[0].start : words[-1].end]


def roles(words: Iterable[Word]) -> frozenset[str]:
    found = NO_ROLES
    for word in words:
        found = found | word.roles if found else word.roles
    return found


def sentences(message: str, lexicon: Lexicon, prompt: bool = False) -> list[Sentence]:
    """A message's own sentences. Block quotes and fenced code count only in a prompt, where they show a failure."""
    english = lexicon["en"]
    lines = [
        (depth, line, fenced, [] if fenced and not prompt else list(lexicon.token.finditer(line)))
        for depth, line, fenced in markdown.lines(message, quoted_too=prompt)
    ]
    usual = lexicon.language_of(token[0] for _, _, fenced, tokens in lines if not fenced for token in tokens)
    found: list[Sentence] = []
    intros: list[tuple[int, Sentence]] = []
    for depth, line, fenced, tokens in lines:
        while intros and intros[-1][0] >= depth:
            intros.pop()
        for _, intro in intros[-3:]:
            if depth > 1 and intro.announces and len(intro.items) < LONGEST_LIST:
                intro.items.append(line[:300])
        for piece in _cut(tokens):
            language = lexicon[lexicon.language_of([token[0] for token in piece], usual)]
            sentence = Sentence(line, wording.words(line, piece, language, english), language, english)
            sentence.listed, sentence.previous = depth > 1, found[-1] if found else None
            sentence.quoted = fenced
            sentence.caption |= depth == 0 or " | " in line
            sentence.intro = intros[-1][1] if intros else None
            _mark_moods(sentence)
            found.append(sentence)
        if tokens:
            intros.append((depth, found[-1]))
    return found


def _cut(tokens: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        abbreviated = end > 1 and tokens[end - 2][0].lower() in ("e.g", "i.e", "vs")
        if (token[0] in STOPS and not abbreviated) or end - start == LONGEST_SENTENCE or end == len(tokens):
            yield tokens[start:end]
            start = end


def _clauses(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    link: frozenset[str] = frozenset()
    run: list[Word] = []
    for at, word in enumerate(words):
        if word.text in STOPS:
            continue
        if not word.roles & BREAKS:
            run.append(word)
        elif run and not _joins(run[-1], word, words[at + 1 : at + 3]):
            clauses.append(Clause(link, run))
            link, run = word.roles, []
        elif not run:
            link |= word.roles
    return [*clauses, Clause(link, run)] if run else clauses


def _joins(left: Word, link: Word, rest: list[Word]) -> bool:
    """A list of paths is one clause, and so is a tally such as "Failed: 0"."""
    if "colon" in link.roles and left.roles & {"pass", "fail"} and rest:
        return "number" in rest[0].roles and all(word.roles & BREAKS or word.text in STOPS for word in rest[1:])
    right = next((word for word in rest if not word.roles & {"and", "the"}), link)
    return "path" in left.roles & right.roles and bool(link.roles & {"and", "comma"})


def _mark_moods(sentence: Sentence) -> None:
    """Wishes, conditions, orders, reports and questions assert nothing, and neither do the lists they introduce."""
    inherited, was = _mood_of_list(sentence.intro) if sentence.listed else (False, False)
    sentence.supposed = inherited
    question = _question_start(sentence)
    carried: frozenset[str] = frozenset()
    past = False
    for place, clause in enumerate(sentence.clauses):
        supposing = carried and clause.link == {"but"} and "if" in sentence.words[0].roles  # "If A but B, then C".
        if not (clause.link <= carried or supposing) or (clause.roles & {"now", "i"} and "open" not in carried):
            carried = frozenset()
        past = past and not clause.link & {"and", "so", "but", "dash"}
        past = past or "before" in clause.roles or clause.roles - {"earlier"} == {"was"}
        past = past and not clause.roles & {"now", "still"} and not _only_describes(clause)
        clause.past = past or was
        start, end = _asserted(clause)
        clause.asserted = range(start, 0 if inherited or carried or place >= question else end)
        if end < len(clause.words):
            carried |= _reach(clause, end, place)


def _only_describes(clause: Clause) -> bool:
    """In "the previously failing test passes" the past belongs to the test, and not to the passing."""
    return clause.roles >= {"before", "fail", "pass"} and "number" not in clause.roles


def _asserted(clause: Clause) -> tuple[int, int]:
    words = clause.words
    opener = next((word for word in words if "filler" not in word.roles), words[0])
    if "order" in opener.roles and not roles(words[1:2]) & {"is", "has", "done", "pushed", "hash"}:
        return 0, 0
    start = max((at + 1 for at, word in enumerate(words) if "supposed" in word.roles), default=0)
    return start, next((at for at, word in enumerate(words) if word.roles & MOODS), len(words))


def _reach(clause: Clause, at: int, place: int) -> frozenset[str]:
    """The links that a mood carries across: most if it opens the sentence, else only a bare "and"."""
    mood = clause.words[at].roles
    if (place == 0 and at < 2 and not roles(clause.words[:at]) & {"fixed", "changed", "pass"}) or "reported" in mood:
        return BREAKS - {"but", "dash"} - ({"comma"} if at and "maybe" in mood else set())
    if len(clause.words) == 1:  # "e.g., …"
        return frozenset({"comma"})
    return frozenset({"comma"} if at == 0 else ()) if "if" in mood else frozenset({"and", "which"})


def _mood_of_list(intro: Sentence | None) -> tuple[bool, bool]:
    """Whether a list is of things not asserted, and whether it is of things past."""
    if not intro or not intro.clauses:
        return False, False
    if intro.listed and "other" in intro.words[0].roles:  # The steps that somebody else took.
        return True, False
    if not intro.announces:
        return intro.asks, False
    last = intro.clauses[-1]
    reports = roles(last.words[: last.asserted.stop]) & {"changed", "fixed"} or "summary" in last.roles
    return not reports and (len(last.asserted) < len(last.words) or "plan" in last.roles), last.past


def _question_start(sentence: Sentence) -> int:
    """The first clause of the question, which may follow a statement: "Tests pass, shall I commit?"."""
    if not sentence.asks:
        return len(sentence.clauses)
    opens = (
        at
        for at, clause in enumerate(sentence.clauses)
        if at and ("dash" in clause.link or ("comma" in clause.link and "maybe" in roles(clause.words[:2])))
    )
    return next(opens, 0)
