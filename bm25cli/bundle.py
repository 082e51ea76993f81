"""Imports the package's modules from one file of bytecode, which setup.py puts in a wheel.

A search loads fifty small modules, and looking each one up on disk is a tenth of its time. A checkout has no bundle.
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

_HOME = os.path.dirname(os.path.dirname(__file__))


class _Bundle:
    """The file holds a table's size, the table, and the code. The table has each module's path, start and size."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._code_start = 4 + int.from_bytes(os.read(descriptor, 4))
        self._table: dict[str, tuple[str, int, int]] = marshal.loads(os.read(descriptor, self._code_start - 4))

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name not in self._table:
            return None
        source = f"{_HOME}/{self._table[name][0]}"
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        spec.submodule_search_locations = [source[:-12]] if source.endswith("/__init__.py") else None
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        path, start, size = self._table[module.__name__]
        module.__file__ = f"{_HOME}/{path}"
        exec(marshal.loads(os.pread(self._descriptor, size, self._code_start + start)), vars(module))


def use_bundle() -> None:
    path = f"{_HOME}/bm25cli/modules.{sys.implementation.cache_tag}.bundle"
    if hasattr(os, "pread") and os.path.exists(path):
        descriptor = os.open(path, os.O_RDONLY)
        if descriptor > 2:  # else it would pass for a standard stream that was closed
            sys.meta_path.insert(0, _Bundle(descriptor))
        else:
            os.close(descriptor)
