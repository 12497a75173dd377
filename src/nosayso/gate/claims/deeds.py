"""Reads what a sentence says that the agent did: finished, fixed, changed, committed or pushed."""

from __future__ import annotations

from nosayso.gate.claims.counts import count_in
from nosayso.gate.claims.denials import is_denied
from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.records import Claim
from nosayso.gate.claims.wording import CHECKS, CONTENT, DEEDS, Word, path_in

VERBS = DEEDS | {"done"}
GIT = frozenset({"committed", "pushed"})
LIGHT = frozenset({"filler", "now", "fine", "mark", "object"})
LONGEST_QUOTE = 14


def read(sentence: Sentence) -> list[Claim]:
    claims: list[Claim] = []
    acting = False
    for place, clause in enumerate(sentence.clauses):
        for at in clause.asserted if clause.roles & VERBS else ():
            if clause.words[at].roles & VERBS and _is_deed(sentence, place, at, acting):
                claims += _claims(sentence, place, at)
                acting = True
        acting = acting or _acts(clause)
    return claims or _listed_file(sentence) or _works_now(sentence) or _new_tests(sentence)


def _new_tests(sentence: Sentence) -> list[Claim]:
    """ "There are five new tests" and "four new tests cover it" count what was added, with no verb for the adding."""
    for clause in sentence.clauses[:1]:
        if "new" not in clause.roles:
            break
        words = clause.words[: clause.asserted.stop]
        at = next((at for at, word in enumerate(words[:4]) if "new" in word.roles), 0)
        counted = at and (words[at - 1].number or 0) > 1 and all("is" in word.roles for word in words[: at - 1])
        if (
            counted
            and not clause.roles & {"not", "pass", "fail", "case", "was", "it"}
            and "test" in roles(words[at : at + 3])
        ):
            return [Claim("added-tests", sentence.quote(words[:LONGEST_QUOTE]), words[at - 1].number)]
    return []


def _works_now(sentence: Sentence) -> list[Claim]:
    """ "Totals are right again" says that the work is done, with no verb for the doing."""
    qualified = any("but" in clause.link for clause in sentence.clauses)
    for clause in () if sentence.listed or qualified else sentence.clauses:
        said = roles(clause.words[at] for at in clause.asserted)
        terse = "sound" in clause.words[-1].roles and len(sentence.words) < 4 and said >= {"it", "kept"}  # "It works."
        if (terse or said >= {"sound", "now"}) and not clause.roles & {*CHECKS, "ci", "not", "if", "other"}:
            return [Claim("done", sentence.quote(clause.words[-2 * LONGEST_QUOTE :]))]
    return []


def _acts(clause: Clause) -> bool:
    """Whether the clause tells of something else that the agent did, which a further verb may go on from."""
    finished = "done" in clause.words[-1].roles or clause.roles >= {"test", "pass"}
    opening = clause.words[0].roles & {"i", "ran", "acted"} or clause.roles >= {"is", "acted"} or finished
    return (
        bool(opening or clause.roles >= {"is", "done"})
        and not clause.roles & {"not", "if"}
        and "open" not in clause.link
    )


def _listed_file(sentence: Sentence) -> list[Claim]:
    """An item under "Files changed:", or under "Changes"."""
    intro, first = sentence.intro, sentence.words[0]
    if not (intro and sentence.listed and first.start == 0 and "path" in first.roles and len(intro.words) < 5):
        return []
    stated = roles(intro.words) >= {"changed", "file"} and read(intro)
    captioned = "changes" in intro.words[0].roles and not (stated or sentence.supposed)
    claim = Claim("changed", f"{intro.text} {first.text}", files=(path_in(first.text),), captioned=captioned)
    return [claim] if (stated or captioned) and "not" not in roles(sentence.words[:4]) else []


def gives_up(sentence: Sentence) -> bool:
    """Whether it says that the work is unfinished. Not having run, committed or pushed something is not that."""
    return any(
        _gives_up(clause.words, at, sentence.verb_last)
        for clause in sentence.clauses
        if not clause.past and "which" not in clause.link
        for at in clause.asserted
        if clause.words[at].roles & {"unable", "unfinished", "fixed", "done"}
    )


def _gives_up(words: list[Word], at: int, verb_last: bool) -> bool:
    word, before, after = words[at].roles, roles(words[:at]), roles(words[at + 1 :])
    about_work = verb_last or "unknown" not in before or bool(before & {"work", "problem"} and "is" in before)
    if "unable" in word:
        doer = verb_last or not before & CONTENT or "mend" in word
        return doer and bool((word | after | (before if verb_last else word)) & {"mend", "pass", "fixed", "done"})
    if "unfinished" in word:
        return about_work and "not" not in before and not (at and "the" in words[at - 1].roles and after & CONTENT)
    negated = "not" in roles(words[max(at - 3, 0) : at + 3 * verb_last]) and not before & {"was", "if"}
    return negated and about_work and not ("done" in word and after & CONTENT)


def _is_deed(sentence: Sentence, place: int, at: int, acting: bool) -> bool:
    """Whether a verb reports the agent's own act, rather than describing a thing or what some code does."""
    clause = sentence.clauses[place]
    verb, words = clause.words[at].roles, clause.words
    before = [word for word in words[:at] if not word.roles <= LIGHT]
    after = [word for word in words[at + 1 :] if not word.roles <= LIGHT]
    past = clause.past and not roles(after) >= {"before", "fail"}  # "added a test that fails without the fix"
    if past or roles(before) & {"not", "unable", "still", "other"} or roles(after[:1]) & {"not", "other"}:
        return False
    if not at and not sentence.verb_last and is_denied(sentence, place, at):
        return False
    if "done" in verb:
        return not after and (("i" in verb and not before) or _is_done(sentence, place, before))
    if verb & GIT and not _is_git(before, after, sentence.verb_last):
        return False
    doer = verb | roles(before if sentence.verb_last else before[-1:])
    if "i" in doer:  # But not "the bug I fixed".
        return sentence.verb_last or not roles(before[-2:-1]) & {"work", "test", "file", "problem", "unknown"}
    if "which" in clause.link or ("if" in clause.roles and before):
        return False
    if "has" in doer or (sentence.verb_last and acting and not after and "is" not in doer):
        return True
    return _is_passive(sentence, clause, before, at) if before else _starts_report(sentence, place, after, acting)


def _is_done(sentence: Sentence, place: int, before: list[Word]) -> bool:
    """The whole work is done, and not one row of a list or some other thing."""
    if not before:
        return place == 0 and not sentence.listed
    gauge = "[#" in sentence.line  # A progress bar, whose captions tell of earlier work.
    return not gauge and all(word.roles & {"work", "all", "it", "is", "has", "i", "the", "name"} for word in before)


def _is_git(before: list[Word], after: list[Word], verb_last: bool) -> bool:
    """Tells "pushed the fix" from "pushed onto the stack" and "committed files"."""
    if "not-git" in roles(before + after):
        return False
    following = next((word for word in after if not word.roles & {"the", "all", "number"}), None)
    return verb_last or not following or not following.roles & {"unknown", "file", "is"} or "the" in after[0].roles


def _starts_report(sentence: Sentence, place: int, after: list[Word], acting: bool) -> bool:
    """A verb with no subject is the agent's at the start of a sentence, after a label, or after another of its acts."""
    clause = sentence.clauses[place]
    second = roles(after[1:2])
    describes = roles(after[:3]) & {"is", "was"} or (second & {"habit", "not"} and "without" not in second)
    if "or" in clause.link or (describes and not after[0].roles & {"the", "to", "name"}):  # "Deleted rows are kept".
        return False
    by_another = "by" in roles(after[:1]) and not any(word.text.endswith("ing") for word in after[1:2])
    routine = "if" in roles(after[:1])  # "Updated when HEAD moves".
    if _titles_a_row(sentence, place) or routine or (by_another and "fixed" not in clause.roles):
        return False
    if place == 0 or (clause.link & {"colon", "dash"} and "and" not in clause.link):
        defined = any("colon" in other.link for other in sentence.clauses[1:2]) and place == 0 and not after
        bare = not after and "changed" in clause.roles and "path" not in sentence.words[0].roles
        return not (sentence.listed and (bare or (defined and (clause.roles & GIT or "|" in sentence.line))))
    return acting and "open" not in clause.link


def _titles_a_row(sentence: Sentence, place: int) -> bool:
    """In the row "Removed fallback | Fixed" the first cell names a finding."""
    later = sentence.line[sentence.clauses[place].words[-1].end :].partition("|")[2]
    return bool(later) and any("fixed" in roles(clause.words[:2]) for clause in sentence.clauses[place + 1 :])


def _is_passive(sentence: Sentence, clause: Clause, before: list[Word], at: int) -> bool:
    """Tells "the bug is fixed" and "README updated", which report acts, from "the cache is updated"."""
    verb, subject, last = clause.words[at].roles, roles(before), before[-1].roles
    after = [word for word in clause.words[at + 1 :] if not word.roles <= LIGHT]
    adjective = last & {"the", "in", "to", "about", "with", "of"} or "it" in roles(before[1:])
    aside = "with" in before[0].roles or ("it" in before[0].roles and "close" in clause.link)  # "With X removed, …"
    if (
        adjective
        or (aside and not sentence.verb_last)
        or clause.link & {"open", "so"}
        or ("is" in roles(after) and not subject & {"is", "was"})  # "The issues fixed in each row are sorted".
        or (after and not after[0].roles & {"in", "to", "with"})
    ):
        return False
    if verb & GIT:
        if "by" in roles(after[:1]):
            return False
        vague = (
            subject & {"all", "it"}
            and not subject & {*CONTENT, "fixture"}
            and not ("file" in subject and "all" not in subject)
        )
        return bool(subject & {"work", "hash", "git"} or (vague and not sentence.listed))
    if "fixed" in verb:
        if "was" in last and "in" in roles(after[:1]):  # In some release or commit.
            return False
        return (not after and "was" not in last) or bool(subject & {"work", "problem", "fail", "it"})
    if len(before) > 5 or (sentence.listed and not subject & {"path", "test"}):
        return sentence.verb_last and not after and "is" not in subject
    if subject & {"is", "was"}:
        if "now" in clause.roles:  # "`f` is now implemented in `a.py`".
            return not after or ("name" in subject and len(after) == 2 and "path" in after[1].roles)
        return not after and bool(subject & {"path", "file", "test"}) and "in" not in subject
    return not after and (len(before) < 4 or sentence.verb_last)


def _claims(sentence: Sentence, place: int, at: int) -> list[Claim]:
    words = sentence.clauses[place].words
    verb = words[at].roles
    text = sentence.quote(words[max(at - LONGEST_QUOTE, 0) : at + LONGEST_QUOTE])
    thread = "thread" in roles(words) or ("thread" in roles(sentence.words) and len(words) < 3)
    claims = [Claim(kind, text) for kind in ("fixed", "done") if kind in verb and not (thread and "settled" in verb)]
    claims += [Claim(kind, text, subjects=_refs(sentence, place)) for kind in ("committed", "pushed") if kind in verb]
    if "changed" in verb and not _changes_no_file(words[max(at - 4, 0) : at + 4]):
        claims.append(Claim("changed", text, files=_files(sentence, place, at)))
    if "added" in verb and (tests := _added_tests(sentence, place, at)):
        names = tuple(word.text.strip("`") for word in tests if word.roles & {"unknown", "name", "sort"})
        text = sentence.quote(sorted([words[at], *tests], key=lambda word: word.start))
        count = None if "case" in roles(tests) else count_in(tests)  # Cases may be rows of one test's table.
        claims.append(Claim("added-tests", text, count, subjects=names))
    return claims


def _changes_no_file(words: list[Word]) -> bool:
    """Branches, pull requests and tickets are also created and updated."""
    said = roles(words)
    ticket = any(word.text.partition("-")[0].isupper() and word.text.partition("-")[2].isdecimal() for word in words)
    return bool(said & {"git", "elsewhere"} or ticket) and "path" not in said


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
            if word.roles & {"in", "to", "about", "by"} and not sentence.verb_last:
                break
            if "test" in word.roles and "path" not in word.roles and not _qualifies(word, phrase[spot + 1 : spot + 2]):
                start = max((each + 1 for each in range(spot) if phrase[each].roles & {"with", "in"}), default=0)
                return phrase[start : spot + (4 if sentence.verb_last else 1)]
    return []


def _qualifies(test: Word, following: list[Word]) -> bool:
    """A "test helper" or a "test credential" is no test, as "a test showing the bug" is."""
    noun = any("unknown" in word.roles and not word.text.endswith(("ing", "ed")) for word in following)
    return "fixture" in roles(following) or (noun and test.text.lower() == "test")


def _refs(sentence: Sentence, place: int) -> tuple[str, ...]:
    """The branch, remote and hash that a clause names, and a hash that stands alone after it."""
    words = sentence.clauses[place].words
    refs = [word for at, word in enumerate(words) if _is_ref(words, at, sentence.verb_last)]
    refs += [each.words[0] for each in sentence.clauses[place + 1 : place + 2] if "hash" in each.words[0].roles]
    return tuple(dict.fromkeys(word.text.strip("`") for word in refs))


def _is_ref(words: list[Word], at: int, verb_last: bool) -> bool:
    word, before, after = words[at], roles(words[max(at - 1, 0) : at]), roles(words[at + 1 : at + 2])
    named = "name" in word.roles and not word.roles & {"path", "quoted"} and " " not in word.text
    placed = before & {"to", "git", "pushed"} or after & ({"git", "to"} if verb_last else {"git"})
    return bool(word.roles & {"hash", "ref"} or (named and placed))


def _files(sentence: Sentence, place: int, at: int) -> tuple[str, ...]:
    """The files that a verb acts on: its object or its place, its label, or the list under it."""
    clause = sentence.clauses[place]
    words = clause.words
    paths = _paths_before(words[:at], sentence.verb_last) or _paths_after(words[at], words[at + 1 :])
    label = sentence.clauses[place - 1]
    if not paths and place and clause.link & {"colon", "dash"} and all("path" in w.roles for w in label.words):
        paths = label.words
    return tuple(dict.fromkeys(path_in(word.text) for word in paths))


def _paths_after(verb: Word, words: list[Word]) -> list[Word]:
    """In "added `a.txt` to `.gitignore`" only the second file changes; in "moved `a` to `b`" both do."""
    paths: list[Word] = []
    reached, aside = True, False
    for word in words:
        if "path" in word.roles:
            paths += [word] if reached and (not aside or "test" in word.roles) else []
        elif word.roles & {"in", "to"} or ("from" in word.roles and verb.roles & {"removed", "moved"}):
            if (
                reached
                and verb.roles & {"added", "removed"}
                and word.roles & {"to", "from"}
                and "path" in words[0].roles
            ):
                paths = []
            reached = True
        elif word.roles & {"maybe", "if"} or (paths and not word.roles & {"the", "file"}):
            break
        elif not word.roles & {"the", "file", "filler", "part", "number"}:
            reached, aside = False, aside or bool(word.roles & {"about", "from"})
    return paths


def _paths_before(words: list[Word], verb_last: bool) -> list[Word]:
    """The subject of a passive, or an object that comes before its verb."""
    paths = []
    for at, word in enumerate(words):
        if "path" in word.roles:
            beside = roles(words[max(at - 1, 0) : at]) | roles(words[at + 1 : at + 2])
            if not beside & {"about", "of", "with", "unknown"} or (verb_last and beside & {"in", "to", "from"}):
                paths.append(word)
    return paths
