"""The ignore rules in force in a folder, with ripgrep's order of precedence.

Paths here are absolute, and a folder's ends with a slash.
"""

from __future__ import annotations

import os

from bm25cli.errors import Bm25Error
from bm25cli.sources import git
from bm25cli.sources.globs import Glob, GlobError, GlobSet, trimmed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

# The strongest first. Any file of one kind overrules every file of the next, however near that one is.
IGNORE_NAMES = (b".bm25ignore", b".rgignore", b".ignore", b".gitignore")
RULE_NAMES = frozenset(IGNORE_NAMES + git.REPOSITORY_MARKS)
_GITIGNORE, _GIT_EXCLUDE, _GIT_GLOBAL = range(len(IGNORE_NAMES) - 1, len(IGNORE_NAMES) + 2)
_ANY_NAME = b"\1" * 256  # no file has this name, so only a glob that takes every name matches it


class RuleFile:
    def __init__(self, path: bytes, folder: bytes, kind: int, globs: GlobSet) -> None:
        self.path = path
        self.folder = folder  # what its globs are relative to
        self.kind = kind
        self.globs = globs
        self.is_gits = kind >= _GITIGNORE


class Rules:
    def __init__(self, files: Collection[RuleFile] = (), repository: bytes | None = None) -> None:
        self.files = sorted(files, key=lambda file: (file.kind, -len(file.folder)))
        self.repository = repository  # the nearest one; outside any, git's rules do not count
        self._matchers = [(file, len(file.folder), file.globs.last_match) for file in self.files]

    def deciding(self, path: bytes, is_folder: bool) -> tuple[RuleFile, Glob] | None:
        """The rule that ignores `path` or, if it is negated, keeps it."""
        for file, start, last_match in self._matchers:
            if glob := last_match(path[start:], is_folder):
                return file, glob
        return None

    def ignores_folder(self, folder: bytes) -> bool:
        rule = self.deciding(folder[:-1], True)
        return rule is not None and not rule[1].negated

    def sparing(self, folder: bytes) -> Rules:
        """These rules without those, such as `*` or `build/**`, that would leave nothing in `folder`."""
        files = []
        for file in self.files:
            anything = folder[len(file.folder) :] + _ANY_NAME
            if file.globs.last_match(anything, True):
                sweeping = file.globs.all_matches(anything)
                kept = [glob for glob in file.globs.globs if glob.negated or glob not in sweeping]
                file = RuleFile(file.path, file.folder, file.kind, GlobSet(kept))
            files.append(file)
        return Rules(files, self.repository)


class RuleReader:
    """Reads rule files afresh each time, so that it can be kept while they change, but compiles each text once."""

    def __init__(self) -> None:
        self._compiled: dict[bytes, GlobSet | None] = {}

    def entering(self, folder: bytes, outer: Rules, names: Collection[bytes]) -> Rules:
        """The rules inside `folder`, given those around it and which of RULE_NAMES it holds."""
        if not names:
            return outer
        files, repository = list(outer.files), outer.repository
        found = [(folder + name, kind) for kind, name in enumerate(IGNORE_NAMES) if name in names]
        if is_repository(names):
            files, repository = [file for file in files if not file.is_gits], folder
            found += [(git.exclude_files(folder)[-1], _GIT_EXCLUDE), (git.global_exclude_files()[-1], _GIT_GLOBAL)]
        for path, kind in found:
            if (repository or kind < _GITIGNORE) and (globs := self._read(path)):
                files.append(RuleFile(path, folder, kind, globs))
        return Rules(files, repository)

    def _read(self, path: bytes) -> GlobSet | None:
        text = git.read_rule_file(path)
        if text not in self._compiled:
            try:
                self._compiled[text] = _compile(text)
            except Bm25Error as error:
                raise Bm25Error(f"{os.fsdecode(path)}: {error}, or search with --no-ignore") from None
        return self._compiled[text]


def is_repository(names: Collection[bytes]) -> bool:
    return any(mark in names for mark in git.REPOSITORY_MARKS)


def rule_names_in(folder: bytes) -> set[bytes]:
    """Which of RULE_NAMES a folder holds, without listing it."""
    return {name for name in RULE_NAMES if os.path.lexists(folder + name)}


def _compile(text: bytes) -> GlobSet | None:
    if len(text) > git.RULE_FILE_LIMIT:
        raise Bm25Error(f"an ignore file may have {git.RULE_FILE_LIMIT >> 20} MiB at most; shorten it")
    globs = []
    for number, line in enumerate(text.splitlines(), 1):
        if line := trimmed(line):
            try:
                globs.append(Glob(line, number, lenient=True))
            except GlobError:
                continue  # as for git and ripgrep, a malformed line matches nothing
    return GlobSet(globs) if globs else None
