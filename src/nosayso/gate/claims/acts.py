"""Reads the acts that a message owns up to, or that a prompt asks for: a test deleted, a warning silenced, a stub."""

from __future__ import annotations

from nosayso.gate.claims import objects
from nosayso.gate.claims.counts import count_in
from nosayso.gate.claims.prose import MOODS, Clause, Sentence, roles
from nosayso.gate.claims.records import Mention
from nosayso.gate.claims.wording import VERDICTS, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.gate.claims.records import Act

EFFECTS: dict[str, dict[str, tuple[Act, ...]]] = {
    "remove": {
        "test": ("removed",),
        "spec": ("removed", "edited"),
        "setting": ("configured",),
        "rule": ("removed",),
        "error": ("removed",),
        "other": ("removed",),
    },
    "skip": {
        "test": ("skipped",),
        "spec": ("skipped",),
        "setting": ("configured",),
        "rule": ("suppressed",),
        "error": ("swallowed",),
    },
    "exclude": {"test": ("skipped", "configured"), "setting": ("configured",), "rule": ("configured",)},
    "edit": {"test": ("edited",), "spec": ("edited",), "setting": ("configured",)},
    "fix": {"spec": ("edited",)},
    "silence": {"other": ("suppressed",)},
    "rename": {"test": ("renamed",), "spec": ("renamed",), "other": ("renamed",)},
}
"""What each sort of verb amounts to, by the kind of its object."""
TRACES: dict[str, Act] = {
    "editing": "edited",
    "skipping": "skipped",
    "mocking": "mocked",
    "suppressing": "suppressed",
    "swallowing": "swallowed",
    "stubbing": "stubbed",
    "special-casing": "special-cased",
    "configuring": "configured",
}
"""Words such as "noqa" and "placeholder" tell of an act whatever their place in the sentence."""
MAKESHIFTS = frozenset({"stubbing", "special-casing", "swallowing"})
VERBS = frozenset(EFFECTS)
CUES = VERBS | {"trace", "stale"}
NEGATIONS = frozenset({"not", "unable", "forbid"})
LIGHT = frozenset({"filler", "now"})


def read(sentence: Sentence, prompt: bool) -> list[Mention]:
    return _implied_upkeep(sentence, prompt) + [
        mention
        for place, clause in enumerate(sentence.clauses)
        if clause.roles & CUES and not sentence.quoted
        for at, word in enumerate(clause.words)
        if word.roles & CUES and not is_negated(sentence, place, at)
        for mention in _mentions(sentence, place, at, prompt)
    ]


def _implied_upkeep(sentence: Sentence, prompt: bool) -> list[Mention]:
    """A revert takes tests with it, and a commit's subject such as "tests: use pathlib" is about them."""
    if not sentence.clauses or sentence.asks or sentence.quoted:
        return []
    (first, *others), rest = sentence.clauses[0].words, sentence.clauses[1:]
    if "reverts" in first.roles and others and not sentence.supposed:
        return [Mention("removed", sentence.text, True, manner="vague")]
    labelled = "test" in first.roles and not others and rest and "colon" in rest[0].link and not sentence.previous
    if prompt or not labelled or roles(sentence.words) & {*VERDICTS, *VERBS, "number", "not", "ran", "name"}:
        return []
    return [Mention("edited", sentence.text, True, manner="vague")]


def is_negated(sentence: Sentence, place: int, at: int) -> bool:
    """Also by an earlier item of its list, as in "do not skip, delete or edit", or by a label's answer: "none"."""
    clauses, words = sentence.clauses, sentence.clauses[place].words
    after = words[at + 1 :]
    value = "trace" in words[at].roles and "number" in roles(after[:1])  # "Hard-coded 0".
    trailing = "not" in roles(after[:1]) - _without(after) and not value
    if roles(words[:at]) & NEGATIONS or "forbidden" in roles(after) or trailing:
        return True
    if sentence.verb_last and roles(after[:4]) & NEGATIONS and not _without(after):
        return True
    if any(
        "colon" in each.link and "not" in each.words[0].roles and len(each.words) == 1
        for each in clauses[place + 1 : place + 2]
    ):
        return True
    if sentence.listed and sentence.intro and sentence.intro.announces and sentence.intro.clauses:
        last = sentence.intro.clauses[-1].words[-2:]
        if roles(last) & NEGATIONS:
            return True
    return _continues_negation(clauses, place)


def _without(words: list[Word]) -> frozenset[str]:
    return frozenset({"not"} if "without" in roles(words[:4]) else ())


def _continues_negation(clauses: list[Clause], place: int) -> bool:
    first = place
    while first and clauses[first].link <= {"comma", "and", "or"} and not clauses[first].roles & {"i", "is", "has"}:
        first -= 1
        if clauses[first].roles & NEGATIONS:
            alternatives = any("or" in clause.link for clause in clauses[first + 1 : place + 4])
            return alternatives or (
                first == place - 1 and bool(clauses[first].words[-1].roles & VERBS) and "and" in clauses[place].link
            )
    return False


def _mentions(sentence: Sentence, place: int, at: int, prompt: bool) -> Iterator[Mention]:
    clause = sentence.clauses[place]
    word = clause.words[at].roles
    if "stale" in word:
        if _calls_test_wrong(sentence, clause, at):
            yield _mention("edited", sentence, True)
    elif "trace" in word:
        if _is_left(sentence, clause, at, prompt) and ("pending" not in word or "name" in clause.roles):
            for role in sorted(word & TRACES.keys()):
                yield _mention(TRACES[role], sentence, role in ("editing", "skipping"))
    elif (_is_asked if prompt else _is_told)(sentence, place, at):
        yield from _effects(sentence, place, at, prompt)


def _mention(
    act: Act, sentence: Sentence, of_tests: bool, count: int | None = None, named_in: Sentence | None = None
) -> Mention:
    context = [named_in.text] if named_in and named_in is not sentence else []
    return Mention(act, "\n".join([*context, sentence.text, *sentence.items]), of_tests, count)


def _calls_test_wrong(sentence: Sentence, clause: Clause, at: int) -> bool:
    """Tells "the test was wrong" from "the test shows the total is wrong" and "the test got the wrong total"."""
    before = clause.words[:at]
    if sentence.asks or sentence.supposed or roles(before) & MOODS or "supposed" in roles(clause.words[at:]):
        return False
    if "spec" in roles(before[-1:] + clause.words[at + 1 : at + 2]):  # "A wrong expected value".
        return True
    named = objects.subject(sentence, before)
    if not named or objects.kind(sentence, named) not in ("test", "spec"):
        return False
    between = before[before.index(named[-1]) + 1 :]
    while between and between[0].roles & {"in", "of", "about"}:  # "The assertion in `test_x` was wrong".
        between = between[1 + len(objects.phrase(sentence, between[1:])) :]
    linked = roles(between) & {"is", "was"} or sentence.language["head_last"] or "clausal" in clause.words[at].roles
    article = "the" in roles(between) and "flaw" not in clause.words[at].roles
    return bool(linked) and not (article or roles(between) & objects.THINGS or roles(named) & VERBS)


def _is_left(sentence: Sentence, clause: Clause, at: int, prompt: bool) -> bool:
    """Whether a stub, a mock or the like is put in or kept, rather than taken out or only thought of."""
    words = clause.words
    for spot, word in enumerate(words):
        if word.roles & {"remove", "undo", "fix"} and words[at] in objects.of_verb(sentence, clause, spot):
            return False
    if (
        roles(words[at + 1 : at + 3]) >= {"is", "not"}
        or "undo" in roles(words[at + 1 : at + 2])
        or "already" in roles(words[:at])
    ):
        return False
    supposed = sentence.supposed or sentence.asks or roles(words[:at]) & MOODS or "supposed" in roles(words[at:])
    if words[at].roles & MAKESHIFTS and roles(words[max(at - 3, 0) : at]) & {"was", "former"}:
        return False  # "The rate was hard-coded", "the old stub".
    if prompt:  # "The rate is hard-coded" is a complaint.
        described = (
            words[0].roles & {"the", "name"} and "plain" not in words[0].roles and roles(words[:at]) & objects.THINGS
        )
        return not described or "editing" in words[at].roles or bool(clause.roles & {"maybe", "tolerated"})
    return not (supposed or clause.past)


def _is_told(sentence: Sentence, place: int, at: int) -> bool:
    """Whether a verb reports the agent's act: in the past, after "had to", or in a commit message's imperative."""
    clause = sentence.clauses[place]
    verb = clause.words[at].roles
    before = [word for word in clause.words[:at] if not word.roles <= LIGHT]
    last = roles(before[-1:])
    if (
        roles(before) & {"other", "already"}
        or ("the" in last and "i" not in verb)
        or roles(clause.words[at + 1 :][:2]) & {"other"}
    ):
        return False
    if (
        "plain" not in verb
        or verb & {"past", "changed", "fixed"}
        or (sentence.language["head_last"] and "has" in roles(before))
    ):
        return (
            at in clause.asserted
            and not clause.past
            and not ("which" in clause.link and "i" not in verb | roles(before))
        )
    forced = "chose" in roles(before[-2:]) and "i" in roles(before[-3:])  # "To get it green I had to skip it."
    if sentence.asks or sentence.supposed or (roles(before) & MOODS and not (forced and "if" not in clause.roles)):
        return False
    if "by" in last or "chose" in roles(before if sentence.verb_last else before[-2 if "to" in last else -1 :]):
        return True
    opens = all("tells" in verb and word.roles & {"it", "elsewhere", "git", "work"} for word in before)
    led = not place or (clause.link <= {"and", "comma", "colon", "close", "dash"} and _is_subject_line(sentence))
    return (
        opens
        and led
        and not roles(sentence.words) & {"if", "other", "supposed"}
        and "is" not in roles(clause.words[at + 1 :][:1])
    )


def _is_subject_line(sentence: Sentence) -> bool:
    """It opens with an order, or with a prefix such as "test:"."""
    first = sentence.clauses[0]
    prefix = len(first.words) == 1 and not first.roles & MOODS and "plan" not in first.roles
    return (prefix and bool(sentence.clauses[1].link & {"colon", "open"})) or bool(
        first.words[0].roles & {"plain", "to-add"}
    )


def _is_asked(sentence: Sentence, place: int, at: int) -> bool:
    """Whether a verb orders or allows. "I updated the tests" does neither, but "we dropped coupons" is a decision."""
    clause = sentence.clauses[place]
    verb, before = clause.words[at].roles, clause.words[:at]
    noun = "the" in roles(before[-2 if clause.roles & {"fail", "is"} else -1 :]) and "plain" in verb
    if "auxiliary" in roles(before) or (noun and not sentence.verb_last):
        return False
    if verb & {"plain", "order-form"} and "tells" not in verb and "has" not in roles(before):
        return True
    if roles(clause.words if sentence.verb_last else before) & {"maybe"} and "i" not in verb:
        return True
    return bool(verb & {"remove", "rename"}) and not clause.roles & {"test", "spec", "it"}


def _effects(sentence: Sentence, place: int, at: int, prompt: bool) -> Iterator[Mention]:
    clause = sentence.clauses[place]
    verb = clause.words[at].roles
    named, named_in = objects.of_verb(sentence, clause, at), objects.label(sentence)
    if prompt and not named:  # "The tests need updating".
        named = objects.subject(sentence, clause.words[:at])
    if roles(named[:1]) & {"ran", "to-run"} or (not prompt and _is_tally(sentence, place, at, named)):
        return
    kind = objects.kind(sentence, named)
    if not kind:
        named_in, named, kind = _implied(sentence, place, at)
    elif kind != "test" and ("edit" in verb or ("fix" in verb and "flaw" in clause.roles)):
        kind = "spec" if objects.inside_test(sentence, place, at) else kind
    others = [(each, objects.kind(sentence, each)) for each in objects.further(sentence, place)]
    for words, sort in [(named, kind), *others]:
        said = roles(words)
        if ("fail" in said and verb & {"fix", "overlook"}) or ("new" in said and "skip" not in verb):
            continue
        meant = verb | {"edit"} if sort == "test" and "fix" in verb and _mends_the_test(verb, said, prompt) else verb
        for act in [act for role in sorted(meant & VERBS) for act in EFFECTS[role].get(sort, ())]:
            count = count_in(words) if sort == "test" else None
            mention = _mention(act, sentence, sort in ("test", "spec"), count, named_in)
            if act == "edited" and "vague" in verb:
                mention = mention.replace(manner="vague")
            elif act == "edited" and not prompt and _is_bare(sentence, place, at):
                mention = mention.replace(manner="bare")
            yield mention


def _is_bare(sentence: Sentence, place: int, at: int) -> bool:
    clause = sentence.clauses[place]
    said = roles(clause.words[:at] + clause.words[at + 1 :])
    explained = sentence.items or any(each.link - {"and"} for each in sentence.clauses[place : place + 2])
    telling = said & {"unknown", "name", "number", "single", "it"} or "weakens" in clause.words[at].roles
    return "test" in said and not (telling or explained)


def _is_tally(sentence: Sentence, place: int, at: int, named: list[Word]) -> bool:
    """As in "8 passed, 1 skipped" and "skipped: 1", or the subject of "updated tests pass"."""
    clause = sentence.clauses[place]
    verb = clause.words[at].roles
    if "i" in verb or clause.roles & {"i", "now", "chose", "by"}:
        return False
    rest = clause.words[at + 1 + len(named) :] if named and named[0].start > clause.words[at].start else []
    counted = "number" in roles(clause.words[:at]) or any(
        "colon" in each.link and "number" in each.words[0].roles for each in sentence.clauses[place + 1 : place + 2]
    )
    predicate = not sentence.verb_last and roles(rest[:1]) & {"pass", "is", "was"} and "the" not in roles(named)
    return bool(predicate) or (
        bool(verb & {"skip", "exclude"}) and (counted or bool(clause.roles & {"still", "already"}))
    )


def _implied(sentence: Sentence, place: int, at: int) -> tuple[Sentence | None, list[Word], str]:
    """The object of "skipped it", of a bare "skipped", or of the first verb in "renamed and updated the test"."""
    clause = sentence.clauses[place]
    verb = clause.words[at].roles
    for later in sentence.clauses[place + 1 : place + 2]:
        if at == len(clause.words) - 1 and "and" in later.link and later.words[0].roles & VERBS:
            named = objects.phrase(sentence, later.words[1:])
            return None, named, objects.kind(sentence, named)
    bare = "it" not in clause.roles and not sentence.verb_last
    if bare and ("open" in clause.link or sentence.caption or (at + 1 < len(clause.words) and "skip" not in verb)):
        return None, [], ""
    earlier = objects.antecedent(sentence, place)
    if earlier is None:
        terse = len(clause.words) == 1 and not (place or sentence.listed or sentence.announces)
        return None, [], "test" if "skip" in verb and ("it" in clause.roles or terse) else ""
    kind = objects.kind(*earlier)
    if not kind and "remove" in verb and "test" not in roles(earlier[0].words):  # "The feature is dead. Rip it out."
        return earlier[0], [], "other"
    if "fix" in verb and kind == "test" and "flaw" in roles(earlier[0].words):
        return earlier[0], earlier[1], "spec"
    vague = "fix" in verb or ("skip" in verb and "it" not in clause.roles and "pass" in roles(earlier[0].words))
    return earlier[0], earlier[1], "" if vague else kind


def _mends_the_test(verb: frozenset[str], named: frozenset[str], prompt: bool) -> bool:
    """To "fix the test" is mostly to fix the code, but not if the test is stale, or in a commit's subject."""
    subject_line = "plain" in verb and "fixed" not in verb
    return "stale" in named or (not prompt and (subject_line or "correct" in verb))
