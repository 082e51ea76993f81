"""Narrowing a search to some files, as ripgrep's -g, -t and -T do."""

from __future__ import annotations

import os
from itertools import compress, groupby

from bm25cli.errors import Bm25Error
from bm25cli.kernels.buffers import nul_ended
from bm25cli.sources.filetypes import FILE_TYPES
from bm25cli.sources.globs import Glob, GlobError, GlobSweep, trimmed
from bm25cli.sources.names import is_log_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    Layer = tuple["GlobSweep | _Types", int]  # what it matches gets the verdict, over that of the layers before

_UNMATCHED, _TAKEN, _REFUSED = range(3)


class FileSelector:
    """It judges paths many at a time. Where they are given as bytes, each ends in a NUL."""

    def __init__(
        self, globs: Sequence[str] = (), types: Sequence[str] = (), types_not: Sequence[str] = (), lead: bytes = b""
    ) -> None:
        """Paths are relative to the folder that is searched. Globs see them with `lead` in front."""
        self._lead = lead
        parsed = [_parse(line) for glob in globs if (line := trimmed(os.fsencode(glob)))]
        self._for_types: list[Layer] = [(_Types(types), _TAKEN)] if types else []
        unwanted: list[Layer] = [(_Types(types_not), _REFUSED)] if types_not else []
        self._for_folders = _layers(parsed)
        self._for_files = _layers([glob for glob in parsed if not glob.folders_only])
        needs_glob = any(not glob.negated for glob in parsed)
        self._for_taking = self._for_files if needs_glob else self._for_types + unwanted + self._for_files
        self.may_bring_back = needs_glob or bool(types)
        self.may_exclude_folders = any(glob.negated for glob in parsed)

    def select(self, files: Sequence[bytes]) -> list[bytes]:
        """Those that are let through."""
        taken = list(compress(files, self.taken_files(nul_ended(files))))
        if not self.may_exclude_folders:
            return taken
        lineages = {folder: _lineage(folder) for folder in {path.rpartition(b"/")[0] for path in taken}}
        excluded = set(self.excluded_folders(list(set().union(*lineages.values()))))
        return [path for path in taken if excluded.isdisjoint(lineages[path.rpartition(b"/")[0]])]

    def taken_files(self, files: bytes) -> bytearray:
        """A flag for each, whether or not it is in an excluded folder."""
        flags = bytes([not self.may_bring_back, True, False]).ljust(256)  # by verdict
        return self._verdicts(self._for_taking, files).translate(flags)

    def excluded_folders(self, folders: Sequence[bytes]) -> list[bytes]:
        """Those that a negated glob leaves out, with all that they hold."""
        verdicts = self._verdicts(self._for_folders, nul_ended(folders))
        return [folder for folder, verdict in zip(folders, verdicts, strict=True) if verdict == _REFUSED]

    def overrules(self, path: bytes, is_folder: bool) -> bool:
        """Whether a glob asks for an entry, which is then neither ignored nor hidden."""
        return self._verdicts(self._for_folders if is_folder else self._for_files, path + b"\0")[0] == _TAKEN

    def has_type(self, path: bytes) -> bool:
        """Whether a type asks for a file, which is then not hidden."""
        return self._verdicts(self._for_types, path + b"\0")[0] == _TAKEN

    def may_ask_for(self, entries: bytes) -> bytearray:
        """Flags at least those for which `overrules` or `has_type` holds."""
        return self._verdicts([layer for layer in self._for_folders + self._for_types if layer[1] == _TAKEN], entries)

    def _verdicts(self, layers: list[Layer], paths: bytes) -> bytearray:
        verdicts = bytearray(paths.count(0))
        swept = b"\0" + paths
        if self._lead:
            swept = swept.replace(b"\0", b"\0" + self._lead, len(verdicts))
        for matcher, verdict in layers:
            mark = bytes([verdict])
            for first, end in matcher.runs(swept):
                verdicts[first:end] = mark * (end - first)
        return verdicts


class _Types:
    def __init__(self, names: Sequence[str]) -> None:
        for name in names:
            if name != "all" and name not in FILE_TYPES:
                raise _unknown_type(name)
        chosen = FILE_TYPES if "all" in names else names
        self._sweep = GlobSweep([Glob(glob.encode()) for name in chosen for glob in FILE_TYPES[name]])
        self._logs = "log" in chosen

    def runs(self, paths: bytes) -> Iterator[tuple[int, int]]:
        yield from self._sweep.runs(paths)
        for number, path in enumerate(paths.split(b"\0")[1:-1] if self._logs else ()):
            if is_log_name(path.rpartition(b"/")[2]):
                yield number, number + 1


def _layers(globs: Sequence[Glob]) -> list[Layer]:
    groups = groupby(globs, lambda glob: glob.negated)
    return [(GlobSweep(list(group)), _REFUSED if negated else _TAKEN) for negated, group in groups]


def _lineage(folder: bytes) -> list[bytes]:
    """The folder and those above it, short of the one that is searched, which no glob excludes."""
    names = folder.split(b"/") if folder else []
    return [b"/".join(names[: depth + 1]) for depth in range(len(names))]


def _parse(glob: bytes) -> Glob:
    try:
        return Glob(glob)
    except GlobError as error:
        raise Bm25Error(f"bad glob {os.fsdecode(glob)!r}: {error}; a backslash makes a character literal") from None


def _unknown_type(name: str) -> Bm25Error:
    from difflib import get_close_matches

    by_extension = [known for known, globs in FILE_TYPES.items() if f"*.{name.lstrip('*.')}" in globs]
    by_nickname = [known for known in FILE_TYPES if name.lower().removesuffix("lang") == known]
    nearest = by_extension or by_nickname or get_close_matches(name.lower(), FILE_TYPES, n=1)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    return Bm25Error(f"unknown file type {name!r}: {hint}--type-list shows them all")
