"""Narrowing a search to some files, as ripgrep's -g, -t and -T do."""

from __future__ import annotations

import os

from bm25cli.errors import Bm25Error
from bm25cli.sources.filetypes import FILE_TYPES
from bm25cli.sources.globs import Glob, GlobError, GlobSet, trimmed
from bm25cli.sources.names import is_log_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class FileSelector:
    def __init__(
        self, globs: Sequence[str] = (), types: Sequence[str] = (), types_not: Sequence[str] = (), lead: bytes = b""
    ) -> None:
        """Paths are relative to the folder that is searched. Globs see them with `lead` in front."""
        self._lead = lead
        parsed = [_parse(line) for glob in globs if (line := trimmed(os.fsencode(glob)))]
        self._globs = GlobSet(parsed) if parsed else None
        self._needs_glob = any(not glob.negated for glob in parsed)
        self._types = _Types(types) if types else None
        self._types_not = _Types(types_not) if types_not else None
        self.may_bring_back = self._needs_glob or bool(types)
        # Only a negated glob can exclude a folder.
        self._folder_globs = self._globs if any(glob.negated for glob in parsed) else None
        self._excluded_folders = {lead.removesuffix(b"/"): False}  # a PATH is searched whatever its name

    def accepts(self, path: bytes) -> bool:
        """`path` is a file's."""
        path = self._lead + path
        folder, _, name = path.rpartition(b"/")
        if self._folder_globs and self._is_excluded(folder, self._folder_globs):
            return False
        if self._globs:
            if glob := self._globs.last_match(path, False):
                return not glob.negated  # a glob overrules the types
            if self._needs_glob:
                return False
        if self._types_not and self._types_not.include(name):
            return False
        return self._types is None or self._types.include(name)

    def overrules(self, path: bytes, is_folder: bool) -> bool:
        """Whether a glob asks for an entry, which is then neither ignored nor hidden."""
        glob = self._globs.last_match(self._lead + path, is_folder) if self._globs else None
        return glob is not None and not glob.negated

    def has_type(self, path: bytes) -> bool:
        """Whether a type asks for a file, which is then not hidden."""
        return self._types is not None and self._types.include(path.rpartition(b"/")[2])

    def _is_excluded(self, folder: bytes, globs: GlobSet) -> bool:
        unjudged = []
        while (excluded := self._excluded_folders.get(folder)) is None:
            unjudged.append(folder)
            folder = folder.rpartition(b"/")[0]
        for folder in reversed(unjudged):
            if not excluded:
                glob = globs.last_match(folder, True)
                excluded = glob is not None and glob.negated
            self._excluded_folders[folder] = excluded
        return excluded


class _Types:
    def __init__(self, names: Sequence[str]) -> None:
        for name in names:
            if name != "all" and name not in FILE_TYPES:
                raise _unknown_type(name)
        chosen = FILE_TYPES if "all" in names else names
        self._globs = GlobSet([Glob(glob.encode()) for name in chosen for glob in FILE_TYPES[name]])
        self._logs = "log" in chosen

    def include(self, name: bytes) -> bool:
        return self._globs.last_match(name, False) is not None or (self._logs and is_log_name(name))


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
