"""Gates on what a document says. Each yields what is missing, as a sentence. None can tell whether it is wise."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from nosayso.flow.routes import Stage
from nosayso.kernel import state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.project import Project
from nosayso.spec.page import LIST_ITEM, Page
from nosayso.work.flows import FOLDER

LEAST_WORDS, SHORTEST_SENTENCE, LONGEST_DENIAL = 5, 3, 25
LARGEST_SOURCE = 20 << 20
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\d_]+")
_PLACEHOLDER = re.compile(
    r"(?m)^[ \t>*+-]*+(?:TODO\b|FIXME\b|<[^<>\n/=]+>[ \t]*$|\.\.\.[ \t]*$|…[ \t]*$)|\bTBD\b|\{\{[^{}\n]*\}\}"
    r"|(?i:lorem ipsum|\bto be (?:written|filled in|determined)\b|\b(?:text|content|description) goes here)"
)
_DENIAL = re.compile(
    r"""(?ix)\W* (?:there\ (?:is|was|are|were)\ )? (?:
      (?:none|nothing|n/?a|not\ applicable|unknown) \b (?!\ +\w)
    | (?:none|nothing)\ (?:is\ |was\ )? (?:needed|required|found|went\ wrong|to\ (?:do|report|change|correct|learn))
    | no\ (?:real\ |major\ )? (?:(?:root\ )?cause|delta|deviation|departure|(?:corrective\ )?action|problem|issue)s?\b
      (?:\ (?:is|was|are|were))? (?:\ (?:needed|required|found|identified|from|because|since|as)\b|(?!\ \w))
    | [^.]{0,80} \bwent\ (?:exactly\ )? (?:well|fine|great|smoothly|as\ planned|(?:according\ )?to\ (?:the\ )?plan)
      (?:,?\ (?:with\ no|without|and\ no\w*)\ [^.]*)? \W*$
    )"""
)
_BUT = re.compile(r"(?i)\b(?:but|except|however|though|although|apart|other than|until)\b")
_CODE = re.compile(r"`([^`\n]+)`")
_PLACE = re.compile(r"(?P<path>[\w./\\@+-]+)(?::(?P<line>\d{1,9})(?:[-:]\d+)?|::[\w:.]+)?")
_CITATION = re.compile(r"\[(S\d+(?:[,; ]+S\d+)*)\]")
_SOURCE = re.compile(r"(?s)\W*(S\d+)\](?P<place>[^\"“]*)(?:[\"“](?P<quote>.+)[\"”])?")


def page_of(text: str) -> Page:
    """Without its comments, which no reader sees."""
    return Page(re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text))


def section(page: Page, title: str) -> range | None:
    """Numbers, emphasis and letter case in a heading do not matter."""
    found = (heading for heading in page.headings.values() if words(heading.title) == words(title))
    return next((range(heading.at + 1, heading.stop) for heading in found), None)


def body(page: Page, title: str) -> str:
    lines = section(page, title)
    return page.text(lines.start, lines.stop).strip() if lines else ""


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def blocks(page: Page, lines: range) -> list[tuple[int, str]]:
    """Each paragraph and each outermost list item, with the number of its first line."""
    found: list[tuple[int, list[str]]] = []
    for at, line in page.prose(lines):
        if at in page.headings:
            continue
        is_new = LIST_ITEM.match(line) or not page.lines[at - 1].strip() or at - 1 in page.headings
        if not found or (is_new and not line.startswith(("  ", "\t"))):
            found.append((at + 1, []))
        found[-1][1].append(line.strip())
    return [(number, " ".join(block)) for number, block in found]


def placeholder(text: str) -> str:
    found = _PLACEHOLDER.search(_CODE.sub("code", text))
    return one_line(found[0], 40) if found else ""


def sections(page: Page, stage: Stage) -> Iterator[str]:
    said: dict[tuple[str, ...], str] = {}
    for title, hint in stage.sections.items():
        if (lines := section(page, title)) is None:
            yield f"`## {title}` is missing: {hint}."
            continue
        own = words("\n".join(page.lines[at] for at in lines if at not in page.headings))
        if left := placeholder("\n".join(line for _, line in page.prose(lines))):
            yield f"`## {title}` still has the placeholder `{left}`."
        elif stage.remember and _denies(body(page, title)):
            yield f"`## {title}` only says there is none. It should give {hint}."
        elif len(set(own)) < LEAST_WORDS or len(set(own) - set(words(f"{title} {hint}"))) < 2:
            yield f"`## {title}` says too little. It should give {hint}."
        elif (twin := said.setdefault(tuple(own), title)) != title:
            yield f"`## {title}` only repeats `## {twin}`."
        elif (count := _items(page, lines)) < stage.items.get(title, 0):
            yield f"`## {title}` needs a list of {stage.items[title]} different items or more, and has {count}."


def _items(page: Page, lines: range) -> int:
    """How many different things a section sets out: in a list, under headings of their own, or in a table's rows."""
    listed = {text.split(None, 1)[1].lower() for _, text in blocks(page, lines) if LIST_ITEM.match(text)}
    parts = (page.text(heading.at + 1, heading.stop) for heading in page.headings.values() if heading.at in lines)
    headed = {part.strip().lower() for part in parts if words(part)}
    rows = {line.strip().lower() for _, line in page.prose(lines) if line.startswith("|") and words(line)}
    return max(len(listed), len(headed), len(rows) - 1)


def _denies(text: str) -> bool:
    """Whether it says no more than that there is nothing to say."""
    return bool(_DENIAL.match(text)) and len(words(text)) < LONGEST_DENIAL and not _BUT.search(text)


def is_uneventful(page: Page, stage: Stage) -> bool:
    """Work that went as planned teaches nothing, and a lesson made up for it would only litter memory."""
    texts = [body(page, title) for title in stage.sections if stage.remember]
    return bool(texts) and all(map(_denies, texts)) and len(words(texts[0])) >= SHORTEST_SENTENCE


def paths(page: Page, title: str, project: Project) -> Iterator[str]:
    """`a.b` may be a module and `a/b` a branch, so only what is plainly a file can be missed."""
    text, is_grounded = body(page, title), False
    for place in filter(None, map(_PLACE.fullmatch, dict.fromkeys(_CODE.findall(text)))):
        path = place["path"].replace("\\", "/")
        if (file := _local(project, path)) and place["line"] and int(place["line"]) > (count := _length(file)):
            yield f"`{place[0]}` is cited, and that file has {plural(count, 'line')}."
        elif not file and re.fullmatch(r"[\w.@-]+/.*\.\w+" if not place["line"] else r".*\.[A-Za-z]{1,4}", path):
            yield f"`{path}` is cited under `## {title}`, and does not exist. Paths go from the project's root."
            is_grounded = True  # To say that it names no file would tell the same fault twice.
        is_grounded = is_grounded or bool(file)
    bare = (word.rstrip(".") for word in re.findall(r"[\w./-]+", text) if re.search(r"\w[./]\w", word))
    if text and not (is_grounded or any(_local(project, word) for word in bare)):
        yield f"`## {title}` names no file or folder of this project. Cite what you read, as `path`."


def _local(project: Project, path: str) -> str:
    """The file at a cited path, if it is the project's. Windows would contact the host of `//host/share` to look."""
    file = os.path.join(project.root, path)
    return file if not path.startswith("//") and os.path.exists(file) and project.relative(file) is not None else ""


def _length(file: str) -> int:
    return len(state.peek(file, LARGEST_SOURCE).splitlines())


def sources(page: Page, project: Project) -> tuple[set[str], list[str]]:
    """Their ids, and what is wrong with them. A quotation is held to its file. No address is fetched."""
    ids: set[str] = set()
    quoted: dict[str, str] = {}
    faults = []
    for number, text in blocks(page, section(page, "Sources") or range(len(page.lines))):
        if not LIST_ITEM.match(text):
            continue
        if not (source := _SOURCE.match(text.split(None, 1)[1])):
            faults.append(f'line {number} should read `- [S1] URL or path: "its words"`.')
            continue
        fault = "is recorded twice" if source[1] in ids else _fault_of(source["place"], source["quote"] or "", project)
        if not fault and (twin := quoted.setdefault(source["quote"].lower(), source[1])) != source[1]:
            fault = f"only repeats [{twin}]"
        faults += [f"[{source[1]}] {fault}."] if fault else []
        ids.add(source[1])
    return ids, faults if ids or faults else ["no source is recorded."]


def _fault_of(place: str, quote: str, project: Project) -> str:
    if not words(quote):
        return "needs the words that it rests on, in double quotes"
    if re.search(r"https?://[^\s/]+\.\w", place):
        return ""
    place = place.replace("\\", "/")
    names = [*_CODE.findall(place), *re.findall(r"[\w./-]+", place)]
    file = next((file for name in names if os.path.isfile(file := _local(project, name))), "")
    if not file:
        return "names neither a URL nor a file of this project"
    if (project.relative(file) or "").startswith(f"{FOLDER}/"):
        return "is a flow's own note. Record the source that it rests on"
    text = " ".join(as_text(state.peek(file, LARGEST_SOURCE)).split())
    parts = (" ".join(part.split()) for part in re.split(r"…|\.\.\.", quote))
    return "" if all(part in text for part in parts) else f"quotes words that are not in {project.relative(file)}"


def citations(page: Page, title: str, known: set[str]) -> Iterator[str]:
    for number, text in blocks(page, section(page, title) or range(0)):
        cited = re.findall(r"S\d+", " ".join(_CITATION.findall(text)))
        if unknown := [id for id in cited if id not in known]:
            yield f"line {number} cites [{unknown[0]}], which is not among the sources."
        elif not cited and not text.endswith(":"):
            yield f"line {number} cites no source. Add one as [S1], or drop the claim."
