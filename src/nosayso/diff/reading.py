"""Runs each mechanism over a change, and states as facts what some rule is about."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from nosayso.checks.nearest import is_test
from nosayso.diff import contents, dependencies, files, language, patterns, special_cases
from nosayso.diff.comparison import Comparison
from nosayso.diff.configuration import Configuration
from nosayso.diff.pair import Pair
from nosayso.diff.records import Diff, FileChange, Hit, Repository
from nosayso.diff.source import Source, Unit
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.redact import redact
from nosayso.kernel.rule import Fact, Rule


def read(changes: Iterable[FileChange], rules: Mapping[str, list[Json]], repository: Repository | None = None) -> Diff:
    """`rules` are a policy's. Without a repository, the vices that take knowledge of other files are not found."""
    changes = [change for change in changes if not files.is_a("foreign", change.path) and _differs(change)]
    paths = [change.path for change in changes]
    repository = repository and repository.replace(paths=cache(repository.paths))
    vices = {fields["id"]: Rule(**fields) for fields in rules.get("code", ())}
    texts = {path: sides for change in changes for path, sides in _texts(change)}
    parsed = [Pair(path, *sides, spoken) for path, sides in texts.items() if (spoken := language.of(path))]
    pairs = [pair for pair in parsed if pair.parses]
    gone = _gone(pairs)
    configuration = Configuration(texts)
    of_tests = {*configuration.of_tests(), *filter(_supports_tests, paths)}
    source_changed = _source_changed(set(paths) - of_tests, pairs)
    tests = Comparison(pairs, gone, source_changed)
    hits = [*patterns.hits(pairs, vices), *tests.hits, *special_cases.hits(pairs, repository), *configuration.hits()]
    hits += contents.hits(texts, {pair.path for pair in pairs})
    hits += contents.litter([change.path for change in changes if change.before is None], repository)
    if repository:
        hits += [*dependencies.unknown_imports(pairs, repository), *dependencies.unlocked(configuration, repository)]
    if not source_changed:
        rewritten = [change.path for change in changes if change.before and change.after and change.path in of_tests]
        hits += [Hit("expectation-changed", path, 1, "snapshot") for path in rewritten if files.is_a("snapshots", path)]
    unread = [change.path for change in changes if _is_unreadable(change)]
    unread += [pair.path for pair in parsed if not pair.parses]
    unsought = [(pair.path, vice) for pair in pairs for vice in sorted(pair.old.unsought | pair.new.unsought)]
    return Diff(_facts(hits, vices, pairs), tests.edits, gone, sorted(of_tests), sorted(unread), unsought)


def _is_unreadable(change: FileChange) -> bool:
    """A file that was never readable is taken for data or for a bundle."""
    is_code = bool(language.of(change.path) and change.before) and not files.is_a("fixtures", change.path)
    return is_code and files.text_of(change.after) is None and files.text_of(change.before) is not None


def _differs(change: FileChange) -> bool:
    sides = {side and side.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n") for side in (change.before, change.after)}
    return len(sides) == 2


def _supports_tests(path: str) -> bool:
    """Snapshots, fixtures and the code that tests share, such as a conftest."""
    shared = files.role(path) == "tests" and not is_test(path) and not files.is_a("prose", path)
    return shared or files.is_a("snapshots", path) or files.is_a("fixtures", path)


def _source_changed(paths: set[str], pairs: Sequence[Pair]) -> bool:
    """Whether anything changed that could give a test a new result."""
    inline = {pair.path for pair in pairs if "tests" in pair.old.roles and _product(pair.old) == _product(pair.new)}
    return any(files.role(path) != "tests" and not files.is_a("prose", path) for path in paths - inline)


def _product(source: Source) -> list[str]:
    return [unit.text for unit in _product_units(source) if unit.kind != "group"]


def _product_units(source: Source) -> list[Unit]:
    return [unit for unit in source.units if not unit.is_of_tests]


def _texts(change: FileChange) -> Iterator[tuple[str, tuple[str, str]]]:
    before, after = files.text_of(change.before), files.text_of(change.after)
    if before is None or after is None or files.is_a("fixtures", change.path):
        return
    if not files.is_generated(before or after):
        yield change.path, (before, after)


def _gone(pairs: Sequence[Pair]) -> frozenset[str]:
    """A name that a file lost is not gone if another gained it: it moved."""
    old: set[tuple[str, ...]] = set()
    new: set[tuple[str, ...]] = set()
    for pair in pairs:
        for source, names in ((pair.old, old), (pair.new, new)):
            units = _product_units(source)
            names |= {unit.address[:2] for unit in units if unit.name and not unit.is_local}
            if units:
                names.add((pair.path.rpartition("/")[2].partition(".")[0], "/"))
    return frozenset(name for name, *_ in old - new) - {name for name, *_ in new - old}


def _facts(hits: Iterable[Hit], vices: Mapping[str, Rule], pairs: Sequence[Pair]) -> list[Fact]:
    existed = {(pair.path, unit.name) for pair in pairs for unit in pair.old.units}
    defined = Counter(unit.name for pair in pairs for unit in pair.new.units if unit.kind == "function")
    return facts_of(set(hits), vices, lambda hit: (hit.path, hit.symbol) in existed, defined)


def facts_of(
    hits: Iterable[Hit], vices: Mapping[str, Rule], existed: Callable[[Hit], bool], defined: Counter[str]
) -> list[Fact]:
    """Those that their rule is about. `defined` counts the functions of each name."""
    facts = []
    for hit in sorted(hits, key=lambda hit: (hit.path, hit.line, hit.vice, hit.text)):
        if rule := vices.get(hit.vice):
            text = shown(hit.text)
            values = hit.fields() | {"text": text, "confirmed": False, "excused": False}
            values |= {"existed": existed(hit), "overridden": defined[hit.symbol] > 1}
            fact = Fact("code", values, keys=(f"{hit.vice} {hit.path} {hit.symbol} {digest(text)[:8]}",))
            if rule.matches(fact):
                facts.append((hit, fact))
    covers = files.pack()["covers"]
    covered = {(vice, hit.path, hit.symbol) for hit, _ in facts if hit.symbol for vice in covers.get(hit.vice, ())}
    return [fact for hit, fact in facts if (hit.vice, hit.path, hit.symbol) not in covered]


def shown(text: str) -> str:
    return one_line(" ".join(redact(text[:1000]).split()), 80)
