"""The package's bytecode in one file. A hook loads some forty modules, and importlib takes longer than they do.

A module whose source has changed is never taken from it: the file is made again.
"""

import builtins
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PACKAGE = os.path.dirname(__file__)
HEAD = 8
"""Bytes that give the length of the index, which follows them."""


class _Future:
    """The compiler has done all that `from __future__ import annotations` asks. Only the name is left to bind."""

    annotations = None


class Bundle:
    """The index has, by module: the end of its file's name, that file's stamp, and where its code is."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, f"bytecode-{sys.hexversion:x}")
        self.index: dict[str, tuple[str, int, int, int]] = {}
        try:
            self._open()
        except (OSError, EOFError, ValueError, TypeError):
            self._renew()

    def serve_imports(self) -> None:
        """An import of a package still ends in the usual way, and finds the modules there already."""
        usual, modules = builtins.__import__, sys.modules

        def importing(
            name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
        ) -> "Any":
            if name in self.index and not level:
                if name not in modules:
                    self._load(name)
                if fromlist and name in modules and "__path__" not in modules[name].__dict__:
                    return modules[name]
                for part in fromlist or ():
                    if (wanted := f"{name}.{part}") in self.index and wanted not in modules:
                        self._load(wanted)
            elif name == "__future__" and fromlist == ("annotations",):
                return _Future
            return usual(name, globals, locals, fromlist, level)

        builtins.__import__ = importing

    def _load(self, name: str) -> None:
        parent, _, child = name.rpartition(".")
        if parent not in sys.modules:
            __import__(parent)
        if name in sys.modules or name not in self.index:
            return
        ending, stamp, start, length = self.index[name]
        place = PACKAGE + name.removeprefix("nosayso").replace(".", os.sep)
        if _stamp(place + ending) != stamp:
            self._renew()
            return
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = place + ending
        if ending != ".py":
            module.__path__ = [place]
        self.file.seek(self.base + start)
        try:
            exec(marshal.loads(self.file.read(length)), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
        setattr(sys.modules[parent], child, module)

    def _open(self) -> None:
        self.file = open(self.path, "rb", buffering=0)  # noqa: SIM115
        length = int(self.file.read(HEAD))
        package, size, index = marshal.loads(self.file.read(length))
        self.base = HEAD + length
        if package != PACKAGE or os.fstat(self.file.fileno()).st_size != self.base + size:
            raise ValueError("it is another copy's, or was cut short")
        self.index = index

    def _renew(self) -> None:
        """For the next hook. This one goes on with ordinary imports."""
        self.index = {}
        if hasattr(self, "file"):
            self.file.close()  # Windows replaces no file that is open.
        try:
            if os.access(os.path.dirname(self.path), os.W_OK):
                write(self.path)
        except (OSError, SyntaxError):  # Only speed is lost.
            pass


def write(path: str) -> None:
    from importlib.machinery import SourceFileLoader

    from nosayso.kernel import state

    index, code = {}, bytearray()
    for folder, _, names in os.walk(PACKAGE):
        for file in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            name = f"nosayso{file[len(PACKAGE) : -3]}".replace(os.sep, ".").removesuffix(".__init__")
            ending = f"{os.sep}__init__.py" if file.endswith("__init__.py") else ".py"
            stamp, data = _stamp(file), marshal.dumps(SourceFileLoader(name, file).get_code(name))
            index[name] = ending, stamp, len(code), len(data)
            code += data
    head = marshal.dumps((PACKAGE, len(code), index))
    state.write(path, b"%0*d" % (HEAD, len(head)) + head + code)


def _stamp(file: str) -> int:
    try:
        info = os.stat(file)
    except FileNotFoundError:
        return 0
    return hash((info.st_mtime_ns, info.st_size))
