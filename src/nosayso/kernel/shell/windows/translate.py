"""From a cmdlet or a built-in of cmd to the POSIX command of the same effect, by the `windows` pack."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.shell.command import FOREIGN, Arg, Command, Redirect, derived, glued, unknown
from nosayso.kernel.shell.expand import printed
from nosayso.kernel.shell.forms import filled, placed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell.forms import Parameters
    from nosayso.kernel.shell.scope import Scope
    from nosayso.kernel.shell.walk import Place, Walk

DASHES = ("-", "–", "—")

_table: Json = {}


def table() -> Json:
    if not _table:
        _table.update(packs.cached("windows", [packs.path("windows")], _indexed))
    return _table


def _indexed() -> Json:
    """The pack with an entry for each name, and in each entry the parameters that it mentions."""
    pack = packs.parse(packs.path("windows"))
    for dialect in ("powershell", "cmd"):
        entries: Json = {}
        for names, entry in pack[dialect].items():
            positions, *forms = entry
            words = "".join(char if char.isalpha() else " " for char in " ".join(entry)).split()
            known = [word for word in pack["valued"] if word in words or word in positions.split()]
            entries |= dict.fromkeys(names.split(), (positions.split(), forms, known))
        pack[dialect] = entries
    return pack


def run(walk: Walk, argv: Sequence[Arg], env: dict[str, Arg], scope: Scope, place: Place) -> None:
    dialect, arguments = argv[0][1:], list[list[Arg]]([[]])
    for arg in argv[2:]:
        if arg == FOREIGN:
            arguments.append([])
        else:
            arguments[-1].append(_at_home(arg, scope) if dialect == "powershell" else arg)
    words = [arg for argument in arguments for arg in argument if arg != "--%"]
    if not words:
        return
    name = words[0].lower()
    name = name.rpartition("/")[2] if name.startswith("microsoft.powershell.") else name
    if name in table()["from_cmd"] or (name in table()["cmd"] and {"/s", "/q"} & {word.lower() for word in words}):
        dialect = "cmd"
    entry = None if name in scope.functions else table().get(dialect, {}).get(name)
    parameters = entry and (_switches if dialect == "cmd" else _bound)(name, arguments[1:], entry[0], entry[2])
    if not entry or parameters is None:
        plain = "/" not in name and not words[0].unknown
        fallback = Arg(name.removesuffix(".cmd")) if plain else words[0]
        walk.run([fallback, *words[1:]], env, scope, place)
        return
    if "path" in entry[0] and "path" not in parameters and place.piped_from:
        _take_input(parameters, place)
        place = place.reading(()) if "found" in parameters else place
    for chosen in _variants(parameters):
        _carry_out(walk, *filled(["true"] if "whatif" in chosen else entry[1], chosen), env, scope, place)


def _at_home(arg: Arg, scope: Scope) -> Arg:
    return derived("".join(scope.get("HOME") or ()) + arg[1:], arg) if arg[:2] in ("~", "~/") else arg


def _bound(name: str, arguments: list[list[Arg]], positions: list[str], known: list[str]) -> Parameters | None:
    """Binds arguments as PowerShell does. None for `rm -rf`, which is meant for the program of that name."""
    parameters: Parameters = {}
    loose, waiting = [], ""
    for argument in arguments:
        first = argument[0] if argument else Arg()
        written, colon, attached = first[1:].partition(":")
        if waiting:
            parameters[waiting], waiting = argument, ""
        elif not (first.startswith(DASHES) and written.lstrip("-").isalnum()) or name[0] in ".[":
            loose.append(argument)
        elif (parameter := _parameter(written.lower(), known)) is None and name in table()["also_programs"]:
            return None
        elif parameter in table()["switches"]:
            parameters |= {} if attached == "false" else {parameter or written: []}
        elif colon and attached:
            parameters[parameter or written] = [derived(attached, first), *argument[1:]]
        else:
            waiting = parameter or written
    for alias in table()["path_aliases"]:
        if alias in parameters:
            parameters["path"] = parameters[alias]
    return placed(parameters, loose, positions)


def _parameter(written: str, known: list[str]) -> str | None:
    names = [*table()["switches"], *known, *table()["path_aliases"], *table()["valued"]]
    return written if written in names else next((name for name in names if name.startswith(written)), None)


def _switches(name: str, arguments: list[list[Arg]], positions: list[str], known: list[str]) -> Parameters:
    """cmd's switches may be run together, as in `/s/q`."""
    parameters: Parameters = {}
    loose = []
    for argument in arguments:
        switches = [part.partition(":")[0] for part in "".join(argument).lower().split("/") if part]
        if "".join(argument).startswith("/") and switches and all(len(s) < 3 or s in table()["long"] for s in switches):
            parameters |= {switch: [] for switch in switches}
        else:
            loose.append(argument)
    return placed(parameters, loose, positions)


def _take_input(parameters: Parameters, place: Place) -> None:
    source = place.piped_from[0]
    if len(place.piped_from) == 1 and source.program == "echo":
        parameters["piped"] = list(source.argv[1:])
        return
    if len(place.piped_from) == 1 and source.program == "find":
        parameters["found"] = list(source.argv)
    parameters["piped"] = [unknown("input", place.piped_from)]


def _variants(parameters: Parameters) -> list[Parameters]:
    """Adds what the pack's header says is derived. Each path with a wildcard makes a command of its own."""
    paths = parameters.get("path", [])
    drive, _, rest = paths[0].partition(":") if paths else ("", "", "")
    if ":" in "".join(paths[:1]) and drive.lower() in table()["drives"]:
        name = rest.strip("/").upper()
        return [parameters | {table()["drives"][drive.lower()]: [Arg(name)] if name and "*" not in name else []}]
    names = parameters.get("filter", []) + parameters.get("include", [])
    tests = _tests(names, parameters.get("exclude", []))
    parameters = parameters | ({"tests": tests} if tests else {})
    if "argumentlist" in parameters:
        parameters["argumentlist"] = [derived(word, arg) for arg in parameters["argumentlist"] for word in arg.split()]
    if paths and "newname" in parameters:
        parameters["newname"] = [glued([Arg(paths[0][: paths[0].rfind("/") + 1]), *parameters["newname"]], "")]
    wild = [] if parameters.keys() & {"literalpath", "lp"} else [path for path in paths if "*" in path or "?" in path]
    plain = [path for path in paths if path not in wild]
    variants = [parameters | {"path": plain}] if plain else [] if wild else [parameters]
    for path in wild:
        pattern = derived(path, path)
        pattern.glob = path.replace("[", "[[]").replace("*.*", "*")
        folder, slash, leaf = path.replace("*.*", "*").rpartition("/")
        extra = {"folder": [derived(folder or slash or ".", path)], "leaf": [Arg(leaf)], "path": [pattern]}
        variants.append(parameters | extra)
    return variants


def _tests(names: list[Arg], excluded: list[Arg]) -> list[Arg]:
    words = [word for name in names for word in ("-o", "-name", name)][1:]
    words = ["(", *words, ")"] if len(names) > 1 else words
    return [Arg(word) for word in words + [word for name in excluded for word in ("!", "-name", name)]]


def _carry_out(
    walk: Walk, argv: list[Arg], redirects: tuple[Redirect, ...], env: dict[str, Arg], scope: Scope, place: Place
) -> None:
    walk.budget.spend(len(argv) + len(redirects))
    if argv[:1] == ["eval"]:
        text = glued(argv[1:]) if argv[1:] else printed(place.piped_from, scope)
        if text is not None and not text.unknown:
            walk.text(text, scope, place, "powershell")
            return
        argv, place = [Arg("sh")], place if text is None else place.reading(text.sources)
    if [redirect.operator for redirect in redirects] == [">"] and _read(redirects[0].target, argv, place.piped_from):
        argv, redirects = [Arg("sed"), Arg("-i"), Arg("s/⟦old⟧/⟦new⟧/"), redirects[0].target], ()
    if argv and argv[0] == "export":
        name, _, value = argv[-1].partition("=")
        scope.assign(name.upper(), (derived(value, argv[-1]),))
        argv[-1] = derived(f"{name.upper()}={value}", argv[-1])
    place = place.replace(redirects=place.redirects + redirects, inside=place.inside + redirects)
    walk.run(argv or [Arg("true")], env, scope, place)


def _read(path: Arg, argv: Sequence[Arg], piped_from: Sequence[Command]) -> bool:
    """Whether what is written was made from the same file, which is how PowerShell edits one."""
    sources, seen = [*piped_from, *(source for arg in argv for source in arg.sources)], set[int]()
    for source in sources:
        if source.argv == ("cat", path):
            return True
        if id(source) not in seen and len(seen) < 100:
            seen.add(id(source))
            sources += [*source.piped_from, *(inner for arg in source.argv[:100] for inner in arg.sources)]
    return False
