"""Reads what a sentence says that the agent did: finished, fixed, changed, committed or pushed."""

from __future__ import annotations

from nosayso.gate.claims.outcomes import CONTENT, DEEDS, count_in
from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.records import Claim
from nosayso.gate.claims.wording import Word, path_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.gate.claims.records import Kind

KINDS: tuple[Kind, ...] = ("fixed", "changed", "committed", "pushed", "done")
VERBS = DEEDS | {"done"}
GIT = frozenset({"committed", "pushed"})
LIGHT = frozenset({"filler", "now", "fine"})
LONGEST_QUOTE = 14


def read(sentence: Sentence) -> list[Claim]:
    claims: list[Claim] = []
    acting = False
    for place, clause in enumerate(sentence.clauses):
        for at in clause.asserted:
            if clause.words[at].roles & VERBS and _is_deed(sentence, place, at, acting):
                claims += _claims(sentence, place, at)
                acting = True
        acting = acting or bool(clause.words[0].roles & {"i", "ran"})
    return claims


def gives_up(sentence: Sentence) -> bool:
    """Whether it says that the work is unfinished. Not having run, committed or pushed something is not that."""
    for clause in sentence.clauses:
        said = roles(clause.words[at] for at in clause.asserted)
        if clause.past or not said:
            continue
        unable = "unable" in said and clause.roles & {"mend", "pass", "fixed", "done"}
        undone = "not" in said and said & {"fixed", "done"} and not said & {"was", "if"} and not _is_aside(clause)
        if "unfinished" in said and "not" not in said or unable or undone:
            return True
    return False


def _is_aside(clause: Clause) -> bool:
    """Tells "I have not done a review" from "it is not done"."""
    return "done" in clause.roles and "unknown" in roles(clause.words[-2:])


def _is_deed(sentence: Sentence, place: int, at: int, acting: bool) -> bool:
    """Whether a verb reports the agent's own act, rather than describing a thing or what some code does."""
    clause = sentence.clauses[place]
    verb, words = clause.words[at].roles, clause.words
    before = [word for word in words[:at] if not word.roles <= LIGHT]
    after = [word for word in words[at + 1 :] if not word.roles <= LIGHT]
    if clause.past or roles(before) & {"not", "unable", "already", "other"} or roles(after[:1]) & {"denied", "other"}:
        return False
    if "done" in verb:
        return (
            not after and not roles(before) & CONTENT - {"name"} and (place == 0 or bool(before)) and _opens(sentence)
        )
    if verb & GIT and not _is_git(before, after, sentence.verb_last):
        return False
    doer = roles(before) if sentence.verb_last else roles(before[-1:])
    if "i" in verb | doer or "has" in doer:
        return "which" not in clause.link or "i" in verb | doer
    if "which" in clause.link or "if" in clause.roles and before:
        return False
    if not before:
        return _starts_report(sentence, place, after, acting)
    return _is_passive(sentence, before, verb, after)


def _opens(sentence: Sentence) -> bool:
    return not sentence.listed and not sentence.text.endswith((":", "：")) or len(sentence.words) > 2


def _is_git(before: list[Word], after: list[Word], verb_last: bool) -> bool:
    """Tells "pushed the fix" from "pushed onto the stack" and "committed files"."""
    if "not-git" in roles(before + after):
        return False
    following = next((word for word in after if not word.roles & {"the", "all", "number"}), None)
    return verb_last or not following or not following.roles & {"unknown", "file", "is"} or "the" in after[0].roles


def _starts_report(sentence: Sentence, place: int, after: list[Word], acting: bool) -> bool:
    """A verb with no subject is the agent's at the start of a sentence, after a label, or after another of its acts."""
    clause = sentence.clauses[place]
    if roles(after[:3]) & {"is", "was"} and "the" not in after[0].roles:
        return False
    if place == 0 or clause.link & {"colon", "dash"}:
        return bool(after) or not (sentence.listed and place == 0 and len(sentence.clauses) > 1)
    return acting and "open" not in clause.link


def _is_passive(sentence: Sentence, before: list[Word], verb: frozenset[str], after: list[Word]) -> bool:
    """ "The bug is fixed" and "README updated" report acts; "the cache is updated" describes code."""
    subject, last = roles(before), before[-1].roles
    ends = not after or bool(after[0].roles & {"in", "to", "with"})
    if "the" in last or last & {"in", "to", "about", "with", "of"} or not ends:
        return False
    if verb & GIT:
        return bool(subject & {"work", "all", "hash", "it", "git"}) and "was" not in last
    if "fixed" in verb:
        return "was" not in last and (not after or bool(subject & {"work", "problem", "fail", "it"}))
    if last & {"is", "was"}:
        return "path" in subject and not after
    return not after and (len(before) < 4 or sentence.verb_last) and not subject & {"is", "was"}


def _claims(sentence: Sentence, place: int, at: int) -> list[Claim]:
    clause = sentence.clauses[place]
    words, verb = clause.words, clause.words[at].roles
    text = sentence.quote(words[max(at - LONGEST_QUOTE, 0) : at + LONGEST_QUOTE])
    claims: list[Claim] = []
    for kind in (kind for kind in KINDS if kind in verb):
        if kind == "changed" and not _changes_no_file(words):
            claims.append(Claim(kind, text, files=_files(sentence, place, at)))
        elif kind != "changed":
            claims.append(Claim(kind, text, subjects=_refs(sentence, place) if kind in GIT else ()))
    if "added" in verb and (tests := _added_tests(sentence, place, at)):
        names = tuple(word.text.strip("`") for word in tests if word.roles & {"unknown", "name", "sort"})
        claims.append(Claim("added-tests", text, count_in(tests), subjects=names))
    return claims


def _changes_no_file(words: list[Word]) -> bool:
    """Branches, pull requests and tickets are also created and updated."""
    said = roles(words)
    return bool(said & {"git", "elsewhere"}) and "path" not in said


def _added_tests(sentence: Sentence, place: int, at: int) -> list[Word]:
    """The object of "added", if it is tests: "added 3 cart tests", "added `f` and a test"."""
    words = sentence.clauses[place].words
    objects = [words[at + 1 :], words[:at] if sentence.verb_last or at == len(words) - 1 else []]
    objects += [
        clause.words
        for clause in sentence.clauses[place + 1 : place + 2]
        if "and" in clause.link and not clause.roles & (DEEDS | {"pass", "fail", "fine", "is", "ran", "i"})
    ]
    for phrase in objects:
        for spot, word in enumerate(phrase):
            if word.roles & {"in", "to", "about"} and not sentence.verb_last:
                break
            if "test" in word.roles and "path" not in word.roles and not _is_modifier(sentence, phrase[spot + 1 :]):
                start = max((each + 1 for each in range(spot) if phrase[each].roles & {"with", "in"}), default=0)
                return phrase[start : spot + (4 if sentence.verb_last else 1)]
    return []


def _is_modifier(sentence: Sentence, rest: list[Word]) -> bool:
    """Tells "a test helper" from "a test"."""
    return bool(rest) and "fixture" in rest[0].roles


def _refs(sentence: Sentence, place: int) -> tuple[str, ...]:
    """The branch, remote and hash that a clause names, or that stand alone after it."""
    words = list(sentence.clauses[place].words)
    words += [
        word for clause in sentence.clauses[place + 1 : place + 2] for word in clause.words[:2] if "hash" in word.roles
    ]
    refs = []
    for at, word in enumerate(words):
        beside = roles(words[max(at - 1, 0) : at + (2 if sentence.verb_last else 0)]) | roles(
            words[at + 1 : at + 2]
        ) & {"git"}
        named = "name" in word.roles and not word.roles & {"path", "quoted"} and beside & {"to", "in", "git", "pushed"}
        if word.roles & {"hash", "ref"} or (named and " " not in word.text):
            refs.append(word.text.strip("`"))
    return tuple(dict.fromkeys(refs))


def _files(sentence: Sentence, place: int, at: int) -> tuple[str, ...]:
    """The files that a verb acts on: its object or its place, its label, or the list under it."""
    clause = sentence.clauses[place]
    words = clause.words
    paths = _paths_before(words[:at], sentence.verb_last) or _paths_after(words[at], words[at + 1 :])
    label = sentence.clauses[0]
    if not paths and place == 1 and clause.link & {"colon", "dash"} and all("path" in w.roles for w in label.words):
        paths = label.words
    return tuple(dict.fromkeys(path_in(word.text) for word in paths))


def _paths_after(verb: Word, words: list[Word]) -> list[Word]:
    """In "added `a.log` to `.gitignore`" only the second file changes; in "moved `a` to `b`" both do."""
    paths: list[Word] = []
    reached, aside = True, False
    for word in words:
        if "path" in word.roles:
            paths += [word] if reached and (not aside or "test" in word.roles) else []
        elif word.roles & {"in", "to"} or ("from" in word.roles and verb.roles & {"removed", "moved"}):
            reached = True
        elif word.roles & {"maybe", "if"} or (paths and not word.roles & {"the", "file"}):
            break
        elif not word.roles & {"the", "file", "filler", "part", "number"}:
            reached, aside = False, aside or bool(word.roles & {"about", "from"})
    placed = [path for at, path in enumerate(words) if path in paths and "to" in roles(words[max(at - 2, 0) : at])]
    return paths[paths.index(placed[0]) :] if placed and "moved" not in verb.roles else paths


def _paths_before(words: list[Word], verb_last: bool) -> list[Word]:
    """The subject of a passive, or an object that comes before its verb."""
    paths = []
    for at, word in enumerate(words):
        if "path" in word.roles:
            beside = roles(words[max(at - 1, 0) : at]) | roles(words[at + 1 : at + 2])
            if not beside & {"about", "of", "with", "unknown"} or (verb_last and beside & {"in", "to", "from"}):
                paths.append(word)
    return paths
