"""The package's bytecode in one file. A hook loads some forty modules, and finding each costs as much as running it.

A module whose source has changed is never taken from it: the file is made again.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
else:
    ModuleSpec = type(__spec__)

PACKAGE = os.path.dirname(__file__)
HEAD = 8
"""Bytes that give the length of the index, which follows them."""


class Bundle:
    """An import finder and loader. The index has, by module: its file, that file's stamp, and where its code is."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, f"bytecode-{sys.hexversion:x}")
        self.index: dict[str, tuple[str, object, int, int]] = {}
        try:
            self._open()
        except (OSError, EOFError, ValueError, TypeError):
            self._renew()

    def find_spec(self, name: str, *_context: object) -> ModuleSpec | None:
        if name not in self.index:
            return None
        file, stamp, _, _ = self.index[name]
        if _stamp(file) != stamp:
            self._renew()
            return None
        spec = ModuleSpec(name, self, origin=file)  # type: ignore[arg-type]
        spec.submodule_search_locations = [os.path.dirname(file)] if file.endswith("__init__.py") else None
        return spec

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        module.__file__, _, start, length = self.index[module.__name__]
        self.file.seek(self.base + start)
        exec(marshal.loads(self.file.read(length)), module.__dict__)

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
            stamp, data = _stamp(file), marshal.dumps(SourceFileLoader(name, file).get_code(name))
            index[name] = file, stamp, len(code), len(data)
            code += data
    head = marshal.dumps((PACKAGE, len(code), index))
    state.write(path, b"%0*d" % (HEAD, len(head)) + head + code)


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        info = os.stat(file)
    except FileNotFoundError:
        return None
    return info.st_mtime_ns, info.st_size
