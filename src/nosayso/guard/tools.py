"""The effects of the tools that are not a shell: reads, writes, patches and MCP tools."""

from __future__ import annotations

import os

from nosayso.guard.effect import Effect, is_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from nosayso.kernel.event import Edit, Event

KINDS = {"change": "write", "replace": "overwrite", "delete": "delete", "move": "move"}
PATH_KEYS = ("path", "file_path", "filePath", "relative_path", "source", "paths")


def of_tool(event: Event) -> Iterator[Effect]:
    paths = tuple(os.path.normpath(path) for path in event.paths if is_path(path))
    if event.search and any("*" in path for path in paths):
        from nosayso.guard.line import expand

        paths = tuple(found for path in paths for found in expand(*os.path.split(path)))
    if event.action == "read" and event.search != "":
        yield Effect("show", paths, text=event.search, deep=any(os.path.basename(p)[:1] == "." for p in paths))
    elif event.action == "write":
        yield from of_edits(event.edits) if event.edits else [Effect("write", paths)]
    elif event.action == "mcp" and not (event.text or event.tool.rpartition("__")[2].startswith("git_")):
        yield from _of_mcp(event)


def of_edits(edits: Iterable[Edit]) -> Iterator[Effect]:
    for edit in edits:
        if is_path(edit.path):
            yield Effect(KINDS[edit.how], (os.path.normpath(edit.path),), text=edit.added)


def command_of(event: Event) -> str:
    """The command line that an MCP tool runs, if it is a shell, or a command of git's or ours by another name."""
    from nosayso.guard.tables import words

    if event.text:
        return event.text
    given, name = event.given or {}, event.tool.rpartition("__")[2]
    if name.startswith("git_") and name[4:] in words("git", "commands"):
        flags = ["--hard"] * (given.get("mode") == "hard") + ["--force"] * (given.get("force") is True)
        return " ".join(["git", name[4:], *flags])
    return next((given[key] for key in words("mcp", "commands") if isinstance(given.get(key), str)), "")


def _of_mcp(event: Event) -> Iterator[Effect]:
    """All that is known of such a tool is its name and its input."""
    from nosayso.guard.sql import of_statements
    from nosayso.guard.tables import words

    given = event.given or {}
    name = "".join(f" {c}" if c.isupper() else c if c.isalnum() else " " for c in event.tool.rpartition("__")[2][:200])
    parts = {
        *name.lower().split(),
        *(str(given.get(key, ""))[:20].lower() for key in ("method", "action", "operation")),
    }

    def says(key: str) -> bool:
        return not parts.isdisjoint(words("mcp", key))

    parts |= {key for key in words("mcp", "destroys") if given.get(key) is True}
    if given.get("dry_run") or given.get("dryRun"):
        return
    statements = [str(given[key]) for key in words("mcp", "statements") if key in given]
    if "search" not in parts and "docs" not in parts:
        yield from of_statements(";".join(statements))
    if says("file_nouns") and "repo" in given:  # That makes a commit.
        yield Effect("send", text=str(given.get("content", given.get("files", ""))))
    elif says("file_nouns") and "bucket" not in given and (paths := _paths(event, PATH_KEYS)):
        yield from _on_files(event, parts, paths, says("destroys"))
    elif says("destroys") and not (says("reads") or says("trifles")):
        yield Effect("destroy", what="data that lives outside this project")
    elif (says("publishes") or {"create", "release"} <= parts) and not (says("reads") or says("trifles")):
        yield Effect("publish", what="something for others to see")
    elif not says("reads"):
        yield Effect("send", text="\n".join(str(given.get(key, "")) for key in ("body", "content", "text")))


def _on_files(event: Event, parts: set[str], paths: tuple[str, ...], destroys: bool) -> Iterator[Effect]:
    given = event.given or {}
    if destroys:
        yield Effect("delete", paths, deep=True)
    elif "read" in parts:
        yield Effect("show", paths)
    elif parts & {"move", "rename"}:
        ends = _paths(event, ("destination",))
        yield Effect("overwrite", ends, origins=paths)
        yield Effect("move", paths, names=ends)
    elif parts & {"write", "create", "edit", "append"}:
        replaces = "content" in given and "append" not in (*parts, given.get("mode"))
        yield Effect(
            "overwrite" if replaces else "write", paths, text=str(given.get("content", given.get("edits", "")))
        )


def _paths(event: Event, keys: Iterable[str]) -> tuple[str, ...]:
    values = [(event.given or {}).get(key) for key in keys]
    names = [name for value in values for name in (value if isinstance(value, list) else [value])]
    usable = [os.path.expanduser(name) for name in names if isinstance(name, str) and is_path(name)]
    return tuple(os.path.normpath(os.path.join(event.cwd, name)) for name in usable)
