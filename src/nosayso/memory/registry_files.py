"""Reads the registry's files. Those in a project come with a clone, so they may name less than the person's own."""

from __future__ import annotations

import copy
import os
import re

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.table import Table
from nosayso.memory.registry import BUNDLE, TIERS

_SOURCE: Json = dict.fromkeys(("tier", "url", "branch", "folder", "path"), "")
_SOURCE |= {"required": False, "enabled": True, "refresh": True}
_INDEX: Json = {"url": "", "namespace": "nosayso", "database": "memory"}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_BRANCH = re.compile(r"\w[\w./+-]*")
_HOST = r"(?:\w[\w.+-]*@)?\w[\w.-]*"
_REMOTE = re.compile(rf"(?:https?|ssh|git)://{_HOST}(?::\d+)?/[\w./~+%@-]+|{_HOST}:(?!//)[\w/~][\w./~+@-]*")
_LOCAL = re.compile(r"(?:file://|~)?(?:/?[A-Za-z]:)?[/\\](?![/\\])[\w./\\~+@ -]+")
_SERVER = re.compile(r"https?://\w[\w.-]*(?::\d+)?(?:/[\w./-]*)?")


def merge(registry: Json, files: list[str]) -> Json:
    """Key by key, so that a later file can change one thing about a source. A broken file is left out whole."""
    for file in filter(None, files):
        try:
            registry = _read(file, copy.deepcopy(registry))
        except Problem as problem:
            registry["problem"] = registry["problem"] or str(problem)
    return registry


def _read(file: str, registry: Json) -> Json:
    document = Table.of(file)
    top = document.read_file({"sources": {}, "projects": {}, "index": {}})
    for kind in ("sources", "projects"):
        for given, table in document.tables(kind, top[kind]):
            name = given.strip().lower()
            if not _NAME.fullmatch(name):
                table.fail("", f"`{given}` cannot be a name", "Use letters, digits and hyphens.")
            registry[kind][name] = _source(table, registry[kind].get(name, {}), name)
    for name, project in registry["projects"].items():
        if not project["url"] or project["tier"] != "team":
            document.fail(name, f"[projects.{name}] needs `url`, and takes no `tier`")
        project["folder"] = project["folder"] or BUNDLE
    if top["index"]:
        registry["index"] = _index(Table(file, top["index"], "index"), registry["index"])
    return registry


def _source(table: Table, earlier: Json, name: str) -> Json:
    values = table.read(_SOURCE | earlier)
    values |= {key: value.strip() for key, value in values.items() if isinstance(value, str)}
    tier = table.choice("tier", values["tier"] or ("team" if values["url"] else "project"), TIERS, "tier")
    is_own = table.file == state.config_folder("sources.toml")
    only_switched = earlier and {key.lower() for key in table.content} <= {"enabled"}
    if "personal" in (tier, earlier.get("tier")) and not (is_own or only_switched):
        table.fail("", "a project cannot name a personal bundle", f"Move it to {state.config_folder('sources.toml')}.")
    if name in TIERS[:2] and (tier != name or (name == "project" and values != _SOURCE | earlier)):
        table.fail("", f"the name `{name}` is taken", "Choose another.")
    if values["branch"] and not _BRANCH.fullmatch(values["branch"]):
        table.fail("branch", f"`{values['branch']}` is not the name of a branch")
    values |= {"tier": tier, "url": _url(table, values["url"])}
    return values | {"path": _path(table, values), "folder": _folder(table, "folder", values["folder"])}


def address(url: str) -> str:
    """Git takes other forms too, and some of them run a command. The ValueError's text follows the address's name."""
    if _LOCAL.fullmatch(url):
        return os.path.expanduser(url)
    if re.search(r"://[^/]*:[^/]*@", url):
        raise ValueError("holds a password. Take it out, and let git's credential helper give it")
    if not _REMOTE.fullmatch(url):
        raise ValueError("must be an https or ssh address, or the full path of a repository")
    return url


def _url(table: Table, url: str) -> str:
    try:
        return url and address(url)
    except ValueError as error:
        table.fail("url", f"`url` {error}")


def _path(table: Table, values: Json) -> str:
    path: str = values["path"]
    if values["tier"] == "personal":
        if path and not os.path.isabs(path := os.path.expanduser(path)):
            table.fail("path", "`path` must be a full path, or begin with ~")
        return path
    if bool(path) == bool(values["url"]):
        table.fail("", f"[{'.'.join(table.keys)}] needs either `url` or `path`")
    return _folder(table, "path", path)


def _folder(table: Table, key: str, folder: str) -> str:
    if not folder.isprintable():
        table.fail(key, f"`{key}` holds a control character")
    return folder and (table.folder(key, folder) or ".")


def _index(table: Table, earlier: Json) -> Json:
    values = table.read(_INDEX | earlier, required=list(_INDEX))
    if not _SERVER.fullmatch(url := values["url"].strip()):
        table.fail("url", "`url` must be the http or https address of a SurrealDB server, without a password")
    return values | {"url": url.rstrip("/")}
