"""Adds skills to a library and takes them out. All of it goes into the library's plan, which `settle` completes."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import PurePosixPath
from posixpath import basename

from nosayso.kernel import frontmatter
from nosayso.kernel.errors import Problem
from nosayso.kernel.phrases import tilde
from nosayso.teach.conflict import Conflict
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place
from nosayso.teach.record import seal
from nosayso.teach.skills import origins
from nosayso.teach.skills.library import OWNER, Library, is_name, with_needs
from nosayso.teach.skills.origins import BUNDLED, Origin
from nosayso.teach.skills.skill import MAIN, File, Skill, plain_name
from nosayso.teach.skills.stores import BUNDLE, Store

_BODY = """
# {title}

1. The first step, with the exact command to run.
2. What to do when it fails.

Done when: what can be seen once the job is finished.
"""


def bundle() -> Store:
    return Store(BUNDLE, BUNDLED)


def bundled() -> dict[str, Skill]:
    store = bundle()
    return {name: store.skill(name, folder) for name, folder in sorted(store.folders().items())}


def new(library: Library, name: str, description: str, bucket: str, domains: Sequence[str]) -> Skill:
    for word in (word for word in (name, *domains) if not is_name(word)):
        raise Problem(f"`{word}` cannot be a name. Use lower-case letters and digits, with hyphens between them.")
    if name in library.skills:
        raise Problem(f"{library.skills[name].file} exists. Edit it, or choose another name.")
    body = _BODY.format(title=name.replace("-", " ").capitalize())
    texts = {
        f"domains/{one}.md": f"# {one}\n\n## When\n\nThe words and files that mark such a task.\n" for one in domains
    }
    if texts:
        body += "\nRead at most one of these, chosen by the user's words, or else by the files here:\n\n"
        body += "".join(f"- [{one}](domains/{one}.md)\n" for one in domains)
    texts[MAIN] = frontmatter.compose({"name": name, "description": description, "metadata": {"bucket": bucket}}, body)
    _put(library, name, {path: File(text.encode()) for path, text in texts.items()})
    return library.skills[name]


def install(library: Library, store: Store, names: Sequence[str]) -> tuple[list[Skill], list[str]]:
    """These skills of the store, with those that they need. Returns what was taken, and why any was left as it is."""
    folders, names = store.folders(), [plain_name(name) for name in names]
    for name in (name for name in names if name not in folders):
        if store.label == BUNDLED and (old := library.origins.get(name)) and old.source != BUNDLED:
            raise Problem(f"`{name}` came from {old}. To update it, name that source too, before the skill.")
        close = get_close_matches(name, folders, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"It has {', '.join(sorted(folders)) or 'none'}."
        raise Problem(f"{store.label} has no skill `{name}`. {hint}")

    def find(name: str) -> Skill | None:
        is_due = name in folders and (name in names or name not in library.skills)
        return store.skill(name, folders[name]) if is_due else None

    taken, kept, unmanaged, source = [], [], library.unmanaged(), _spelled(store, library.place)
    for skill in with_needs(names, find):
        if not is_name(skill.name):
            raise Problem(f"{skill.file}: `{skill.name}` cannot be a skill's name. Give it another `name`.")
        origin = Origin(source, store.commit, folders[skill.name] if store.commit else "", skill.seal)
        if reason := _reason_to_keep(library, skill, origin):
            kept.append(reason)
        else:
            _take(library, skill, origin, [folder for folder in unmanaged if basename(folder) == skill.name])
            taken.append(skill)
    return taken, kept


def all_in(store: Store, may_be_several: bool) -> list[str]:
    folders = store.folders()
    if not folders:
        raise Problem(f"there is no SKILL.md in {store.label}. Give a skill's folder, or one above it.")
    tops = set(map(PurePosixPath, folders.values()))  # A skill within another comes as part of that one.
    names = sorted(name for name, folder in folders.items() if tops.isdisjoint(PurePosixPath(folder).parents))
    if len(names) > 1 and not may_be_several:
        raise Problem(f"{store.label} has {', '.join(names)}. Name those that you want, or add --all.")
    return names


def removable(library: Library) -> list[str]:
    """Those that are as they were installed, and that no other needs."""
    own = [name for name in library.skills if name not in library.origins or library.is_edited(name)]
    return sorted(set(library.origins) - {skill.name for skill in with_needs(own, library.skills.get)})


def remove(library: Library, names: Sequence[str]) -> None:
    for name in names:
        folder = f"{library.folder}/{name}"
        if name not in library.skills and name not in library.origins:
            raise Problem(f"nosayso has installed no skill `{name}` in {library.folder}. See `nosayso skill list`.")
        if name in library.skills and (name not in library.origins or library.is_edited(name)):
            sync = "nosayso sync" + " --user" * (not library.place.project)
            raise Problem(f"{folder} holds somebody's own work. Delete it yourself, and `{sync}` removes its copies.")
        if users := [one.name for one in library.skills.values() if name in one.needs and one.name not in names]:
            raise Problem(f"`{name}` is needed by {', '.join(users)}. Remove them together.")
    for name in dict.fromkeys(names):
        _put(library, name, {})
        del library.origins[name]


def settle(library: Library) -> None:
    """Puts the record and the agents' copies in the plan."""
    there = {name: origin for name, origin in library.origins.items() if name in library.skills}
    library.plan.put(library.place.real(library.record), origins.dump(there, library.engine_only))
    library.plan.want(OWNER, library.wanted())


def carry_back(plan: Plan) -> None:
    """Moves an edit from a copy to its source, if that has not changed too and all the edited copies agree."""
    trial = Plan(plan.place)
    library = Library(trial)
    trial.want(OWNER, library.wanted())
    edits: dict[str, list[Conflict]] = defaultdict(list)
    for conflict in (one for one in trial.conflicts if one.can_carry_back):
        edits[conflict.entry.source].append(conflict)
    for source, copies in edits.items():
        if len({seal(copy.content) for copy in copies}) == 1:
            plan.put(plan.place.real(source), copies[0].content)
            for copy in copies:
                plan.put(copy.entry.path, None)


def powers(skill: Skill) -> Iterator[str]:
    """What a skill can do once an agent uses it, beyond telling the model things."""
    program = re.compile(r"(?i)\.(?:sh|bash|ps1|bat|cmd|py|[cm]?js|ts|rb|exe)$")
    if any(file.executable or program.search(path) for path, file in skill.files.items()):
        yield "has programs"
    if skill.document.get("hooks") or re.search(r"(?m)(?:^|\s)!`|^\s*```!", skill.text):
        yield "runs commands when Claude Code loads it"
    if skill.document.get("allowed-tools"):
        yield "lets tools run unasked"


def _spelled(store: Store, place: Place) -> str:
    """A folder is the same source from wherever it is named. One in the project is so for a teammate too."""
    if store.label == BUNDLED or not os.path.exists(store.label):
        return store.label
    real = os.path.realpath(store.label)
    return tilde(place.relative(real) if place.project else real)


def _reason_to_keep(library: Library, skill: Skill, origin: Origin) -> str:
    """What is there may be replaced if no byte of it is lost, as after a kill, or if it is as it was installed."""
    there, old = library.skills.get(skill.name), library.origins.get(skill.name)
    if not there or _seals(there) <= _seals(skill):
        return ""
    if not old or library.is_edited(skill.name):
        return f"{there.folder} holds somebody's own work, and stays. To replace it, delete that folder first."
    if old.source != origin.source:
        return f"{there.folder} came from {old}, and stays. To replace it, remove it first."
    return ""


def _take(library: Library, skill: Skill, origin: Origin, unmanaged: list[str]) -> None:
    """What was here before gets no origin, and so is never ours to remove."""
    there = library.skills.get(skill.name)
    if skill.name in library.origins or not (unmanaged or (there and there.seal == skill.seal)):
        library.origins[skill.name] = origin
    for file in (library.place.real(f"{folder}/{MAIN}") for folder in unmanaged):
        if library.plan.read(file) == skill.files[skill.main].data:  # It lives on as the source.
            library.plan.put(file, skill.copy()[MAIN].data)
    _put(library, skill.name, skill.files)


def _seals(skill: Skill) -> set[tuple[str, str]]:
    return {(path, seal(file.data)) for path, file in skill.files.items()}


def _put(library: Library, name: str, files: dict[str, File]) -> None:
    folder, old = f"{library.folder}/{name}", library.skills.pop(name, None)
    for path in old.files if old else ():
        library.plan.put(library.place.real(f"{folder}/{path}"), None)
    for path, file in files.items():
        real = library.place.real(f"{folder}/{path}")
        is_inside = real.startswith(f"{library.place.real(folder)}/")
        if not (is_inside and (old or library.plan.read(real) in (None, file.data))):
            raise Problem(f"{folder}/{path} is in the way. Move it, or delete it.")
        library.plan.put(real, *file)
    library.skills |= {name: Skill(name, folder, files)} if files else {}
