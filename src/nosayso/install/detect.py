"""Finds a project's checks from its files, by the tables in `packs/runners/`. Runs nothing."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from fnmatch import translate
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath

from nosayso.checks.runners import manifest, scripts, table
from nosayso.kernel import packs
from nosayso.kernel.check import Check
from nosayso.kernel.lean import Json

KINDS = ("tests", "lint", "types")
DEEPEST_PROJECT = 3
FILES_READ = 40
"""For one condition, so that a large repository takes no longer than a small one."""


class Folder:
    """A folder of the repository, and the files below it that are in no deeper project of its ecosystem."""

    def __init__(self, root: str, dir: str, files: list[str]) -> None:
        self.root, self.dir, self.files = root, dir, files
        self.path = os.path.join(root, dir)

    def upward(self) -> list[Path]:
        return [Path(self.root, folder) for folder in (Path(self.dir), *Path(self.dir).parents)]

    def read(self, name: str) -> str:
        path = Path(self.path, name)
        readable = path.is_file() and os.access(path, os.R_OK)
        return path.read_text("utf-8-sig", "replace") + "\n" if readable else ""

    def shows(self, conditions: list[str]) -> bool:
        return any(all(map(self._holds, condition.split(" & "))) for condition in conditions)

    def _holds(self, condition: str) -> bool:
        if condition.startswith("@"):
            return self.shows(_table()["conditions"][condition[1:]])
        glob, _, pattern = condition.partition(": ")
        if glob.startswith("**/"):
            named = re.compile(translate(glob[3:])).match
            found = (file for file in self.files if named(file.rpartition("/")[2]))
        else:
            found = (str(path.relative_to(self.path)) for path in sorted(Path(self.path).glob(glob)))
        return any(not pattern or re.search(pattern, self.read(file), re.M) for file in islice(found, FILES_READ))


@cache
def _projects_pack() -> Json:
    return packs.load("projects")


def _table() -> Json:
    return _projects_pack() | table()


def detect(root: str) -> list[Check]:
    """Tests, then lint, then types, with the root's own first."""
    files = list(_files(root))
    found = [check for name in _table()["ecosystem"] for check in _ecosystem_checks(name, root, files)]
    kinds = {check.kind for check in found}
    found += [check for check in _task_checks(Folder(root, "", files)) if check.kind not in kinds]
    return _named(sorted(found, key=lambda check: (KINDS.index(check.kind), check.dir)))


def _files(root: str) -> Iterator[str]:
    foreign = set(_table()["foreign"])
    for folder, folders, names in os.walk(root):
        prefix = "" if folder == root else Path(folder).relative_to(root).as_posix() + "/"
        is_separate = prefix and not {".git", "pyvenv.cfg"}.isdisjoint([*folders, *names])
        folders[:] = [] if is_separate else sorted(f for f in folders if f not in foreign and not f.startswith("."))
        yield from () if is_separate else (prefix + name for name in sorted(names))


def _projects(ecosystem: Json, root: str, files: list[str]) -> list[Folder]:
    """The root and each folder with a manifest, outermost first. One inside a folder of tests is a fixture."""
    is_manifest = re.compile("|".join(map(translate, ecosystem["manifests"]))).match
    places = [file.rpartition("/") for file in files]
    dirs = {dir for dir, _, name in places if dir.count("/") < DEEPEST_PROJECT and is_manifest(name)}
    dirs = {dir for dir in dirs if not re.search(r"(^|/)(tests?|__tests__|e2e)(/|$)", dir)}
    owned: dict[str, list[str]] = {dir: [] for dir in sorted(dirs | {""})}

    @cache
    def owner(dir: str) -> str:
        return dir if dir in owned else owner(dir.rpartition("/")[0])

    for file, (dir, _, _) in zip(files, places, strict=True):
        owned[owner(dir)].append(file[len(owner(dir)) :].lstrip("/"))
    return [
        Folder(root, dir, own) for dir, own in owned.items() if dir in dirs or (not dirs and ecosystem.get("loose"))
    ]


def _ecosystem_checks(name: str, root: str, files: list[str]) -> Iterator[Check]:
    ecosystem = _table()["ecosystem"][name]
    projects = _projects(ecosystem, root, files)
    covered: list[tuple[str, str]] = []
    for folder in projects:
        for kind in KINDS:
            if any(kind == done and PurePosixPath(folder.dir).is_relative_to(dir) for done, dir in covered):
                continue
            run, text = _js_command(folder, kind, projects) if name == "js" else _command(ecosystem, folder, kind)
            if not run:
                continue
            check = _check(name, kind, run, text, folder)
            yield _js_details(check, text, folder, projects) if name == "js" else check
            if folder.shows(["@workspace"]) if name == "js" else not folder.shows(ecosystem.get("separate", [])):
                covered.append((kind, folder.dir))


def _check(name: str, kind: str, run: str, text: str, folder: Folder) -> Check:
    """`text` is what `run` does, with its scripts spelled out."""
    services = _table()["services"]
    evidence = islice(filter(re.compile(services["files"]).search, folder.files), FILES_READ)
    signs = (re.search(services["signs"], folder.read(file)) for file in evidence)
    needs_service = re.search(services["commands"], text) or (
        kind == "tests" and (any(signs) or (folder.shows(services["when"]) and not folder.shows(services["unless"])))
    )
    return Check(name, run, dir=folder.dir).replace(kind=kind, by="agent" if needs_service else "nosayso")


def _rule(ecosystem: Json, folder: Folder, kind: str) -> Json:
    rules = (rule for rule in ecosystem["checks"] if rule["kind"] == kind)
    return next((rule for rule in rules if folder.shows(rule["when"]) and not folder.shows(rule.get("unless", []))), {})


def _by_lock_file(folder: Folder, choices: dict[str, str]) -> str:
    return next((choices[name] for up in folder.upward() for name in choices if (up / name).exists()), "")


def _command(ecosystem: Json, folder: Folder, kind: str) -> tuple[str, str]:
    run = _rule(ecosystem, folder, kind).get("run", "")
    launcher = _by_lock_file(folder, ecosystem.get("launchers", {}))
    if launcher and not shutil.which(launcher.split()[0]):  # A lock file does not mean that this person uses its tool.
        launcher = ""
    if run and launcher == "uv run ":
        launcher += _uv_option(folder, run.removeprefix("python -m ").split()[0])
    return run and launcher + run, run


def _uv_option(folder: Folder, tool: str) -> str:
    """uv installs only the default groups, unless it is told which other one has the tool."""
    import tomllib

    try:
        project = tomllib.loads(folder.read("pyproject.toml"))
    except tomllib.TOMLDecodeError:
        return ""
    defaults = project.get("tool", {}).get("uv", {}).get("default-groups", ["dev"])
    lists = {
        "group": project.get("dependency-groups", {}),
        "extra": project.get("project", {}).get("optional-dependencies", {}),
    }
    homes = [
        (sort, name) for sort in lists for name, needs in lists[sort].items() if re.search(rf"'{tool}\b", str(needs))
    ]
    is_default = defaults == "all" or any(sort == "group" and name in defaults for sort, name in homes)
    return "--{} {} ".format(*homes[0]) if homes and not is_default else ""


def _manager(folder: Folder) -> str:
    js = _table()["ecosystem"]["js"]
    declared = (str(manifest(str(up)).get("packageManager")).partition("@")[0] for up in folder.upward())
    return next((name for name in declared if name in js["exec"]), "") or _by_lock_file(folder, js["managers"]) or "npm"


def _js_command(folder: Folder, kind: str, projects: list[Folder]) -> tuple[str, str]:
    js, manager, defined = _table()["ecosystem"]["js"], _manager(folder), scripts(folder.path)
    for name in [name for name in js["scripts"][kind] if name in defined]:
        text = _with_tasks(_script_text(name, defined, set()), projects)
        if len(projects) > 1 and re.search(js["recursive"], text.partition("\n")[0]):
            return "", ""
        if not re.search(_table()["rewrites"], text) and not re.match(_table()["placeholder"], defined[name]):
            return f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}", text
    rule = _rule(js, folder, kind)
    run = rule.get("run", "")
    return f"{js['exec'][manager]} {run}" if run and not rule.get("bare") else run, _with_tasks(run, projects)


def _with_tasks(text: str, projects: list[Folder]) -> str:
    """Adds the packages' scripts that turbo or nx would run."""
    tasks = " ".join(run for form in _table()["ecosystem"]["js"]["affected"] for run in re.findall(form, text)).split()
    defined = [scripts(project.path) for project in projects if tasks and project.dir]
    return "\n".join([text, *(_script_text(task, own, set()) for own in defined for task in tasks if task in own)])


def _script_text(name: str, defined: dict[str, str], seen: set[str]) -> str:
    """A script with all those that it calls, by name or by a pattern such as `lint:*`."""
    seen.add(name)
    calls = re.findall(r"\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently)\b([^&|;]*)", defined[name])
    words = [f"pre{name}", f"post{name}", *re.findall(r"(?:npm:)?([\w:*-]+)", " ".join(calls))]
    called = [other for other in defined if any(re.match(translate(word), other) for word in words)]
    return "\n".join([defined[name], *(_script_text(other, defined, seen) for other in called if other not in seen)])


def _js_details(check: Check, text: str, folder: Folder, projects: list[Folder]) -> Check:
    """Adds turbo's or nx's quicker command, or the folders of the sibling packages that this one depends on."""
    js = _table()["ecosystem"]["js"]
    for pattern, quicker in js["affected"].items():
        if match := re.search(pattern, text):
            return check.replace(affected=f"{js['exec'][_manager(folder)]} {match.expand(quicker)}")
    packages = {str(manifest(project.path).get("name")): project for project in projects if project.dir}
    needed = [folder]
    for project in needed:
        declared = manifest(project.path)
        names = [name for group in ("dependencies", "devDependencies") for name in declared.get(group) or ()]
        needed += [packages[name] for name in dict.fromkeys(names) if name in packages and packages[name] not in needed]
    return check.replace(paths=tuple(f"/{p.dir}/" for p in needed)) if folder.dir and needed[1:] else check


def _task_checks(folder: Folder) -> Iterator[Check]:
    tasks = _table()["tasks"]
    for kind, names in tasks["names"].items():
        recipes = (
            (f"{program} {name}", _recipe(name, folder.read(file), set()))
            for name in names
            for file, program in tasks["files"].items()
        )
        usable = (pair for pair in recipes if pair[1] and not re.search(_table()["rewrites"], pair[1]))
        for run, text in islice(usable, 1):
            yield _check("task", kind, run, text, folder)


def _recipe(name: str, source: str, seen: set[str]) -> str:
    """A recipe's text, with that of those it depends on."""
    seen.add(name)
    match = re.search(_table()["tasks"]["recipe"].replace("NAME", re.escape(name)), source, re.M)
    if not match:
        return ""
    needs = (match["needs"] or " ".join(re.findall(r"depends *=(.*)", match[0]))).partition("#")[0]
    return match[0] + "".join(
        _recipe(need, source, seen) for need in re.findall(r"[\w:.-]+", needs) if need not in seen
    )


def _named(checks: list[Check]) -> list[Check]:
    """Gives each the shortest name that is free. They arrive named for their ecosystem."""
    named: dict[str, Check] = {}
    for check in checks:
        prefixes = [check.dir.rpartition("/")[2], check.dir, f"{check.dir}-{check.name}", f"{check.dir}-{len(named)}"]
        names = (re.sub(r"[^\w]+", "-", f"{prefix}-{check.kind}", flags=re.A).strip("-") for prefix in prefixes)
        name = next(name for name in names if name not in named)
        named[name] = check.replace(name=name)
    return list(named.values())
