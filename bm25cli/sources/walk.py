"""Listing the files that are searched, and saying why the others are not."""

from __future__ import annotations

import os
import stat

from bm25cli.sources import git
from bm25cli.sources.names import is_log_name
from bm25cli.sources.rules import IGNORE_NAMES, RULE_NAMES, RuleReader, Rules, is_repository, rule_names_in
from bm25cli.sources.signature import MISSING, Signature, signature, signature_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from bm25cli.options import IndexOptions
    from bm25cli.sources.selection import FileSelector

    Lineage = tuple[tuple[int, int], ...]  # the device and inode of each folder on the way here

_DOT = ord(".")
_HIDDEN = "hidden (--hidden searches it)"
_LINK = "symbolic link (--follow searches it)"
_SPECIAL_FILES = {stat.S_IFIFO: "named pipe", stat.S_IFSOCK: "socket", stat.S_IFCHR: "device", stat.S_IFBLK: "device"}


class Listing:
    """Paths are relative to the root. Each signature was taken before its folder or file was read."""

    def __init__(self) -> None:
        self.files: list[bytes] = []
        self.folders: dict[bytes, Signature] = {}  # those that were listed
        self.subfolders: list[bytes] = []  # included but not entered, when the walk is not recursive
        self.rule_files: dict[bytes, Signature] = {}
        self.hides_logs: set[bytes] = set()  # folders where a rule of git's hid a log
        self.unreadable: list[tuple[bytes, str]] = []
        self.left_out: list[tuple[bytes, str]] = []


class Walker:
    """Remembers nothing of the tree from one call to the next, so it can be kept while the tree changes."""

    def __init__(self, root: bytes, options: IndexOptions, selector: FileSelector | None = None) -> None:
        """What the `selector` asks for is listed, though it be ignored or hidden. It leaves nothing out."""
        self._selector = selector
        self.root = root
        self.options = options
        self._base = root.replace(os.sep.encode(), b"/").rstrip(b"/") + b"/"
        self._reader = RuleReader()

    def walk(self, folder: bytes = b"", recursive: bool = True) -> Listing:
        listing = Listing()
        pending = [(folder, self._rules_around(folder), self._lineage_of(folder))]
        while pending:
            folder, rules, lineage = pending.pop()
            prefix = folder + b"/" if folder else b""
            try:
                status = os.stat(self._base + prefix)
                listing.folders[folder] = signature(status)
                with os.scandir(self._base + prefix) as scan:
                    entries = {entry.name: entry for entry in scan}
            except (FileNotFoundError, NotADirectoryError):
                listing.folders[folder] = MISSING
                continue
            except OSError as error:
                listing.folders.setdefault(folder, MISSING)
                listing.unreadable.append((folder, error.strerror or str(error)))
                continue
            if not self.options.no_ignore and (names := entries.keys() & RULE_NAMES):
                self._note_rule_files(prefix, names, listing)
                rules = self._reader.entering(self._base + prefix, rules, names)
            if self.options.follow:
                lineage = (*lineage, (status.st_dev, status.st_ino))
            subfolders = self._sort_entries(prefix, entries, rules, lineage, listing)
            if recursive:
                pending += [(subfolder, rules, lineage) for subfolder in subfolders]
            else:
                listing.subfolders = subfolders
        return listing

    def outside_rule_files(self) -> list[bytes]:
        """Absolute paths, existing or not, that lie outside the tree and can change what is listed."""
        if self.options.no_ignore:
            return []
        paths = git.global_exclude_files()
        for folder in _folders_above(self._base):
            paths += [folder + name for name in (*IGNORE_NAMES, b".git")]
            paths.append(folder + b".jj/repo")  # unlike .jj itself, it stays the same from one command to the next
            if is_repository(rule_names_in(folder)):
                paths += git.exclude_files(folder)
        return list(dict.fromkeys(paths))

    def left_out(self, folder: bytes = b"") -> list[tuple[bytes, str]]:
        """Every entry under `folder` that is not searched, with the reason. A folder stands for all that it holds."""
        return sorted(_reasons(self.walk(folder)).items())

    def why_left_out(self, path: bytes) -> str | None:
        """None for a file or folder that is searched."""
        folder = b""
        for name in path.split(b"/") if path else ():
            entry = folder + b"/" + name if folder else name
            listing = self.walk(folder, recursive=False)
            reasons = _reasons(listing)
            for culprit in (folder, entry):
                if culprit in reasons:
                    where = "" if culprit == path else f"in {os.fsdecode(culprit or b'.')}/: "
                    return where + reasons[culprit]
            if entry not in listing.subfolders and (entry != path or entry not in listing.files):
                return "no such file"
            folder = entry
        return None

    def _sort_entries(
        self, prefix: bytes, entries: dict[bytes, os.DirEntry[bytes]], rules: Rules, lineage: Lineage, listing: Listing
    ) -> list[bytes]:
        """Put a folder's entries among the files or those left out, and return the subfolders to enter."""
        subfolders = []
        follow = self.options.follow
        has_rules = bool(rules.files)
        for name, entry in entries.items():
            path = prefix + name
            try:
                is_file = entry.is_file(follow_symlinks=follow)
                is_folder = not is_file and entry.is_dir(follow_symlinks=follow)
                reason = None
                if has_rules or name[0] == _DOT:
                    reason = self._why_ignored(path, name, is_folder, rules, listing)
                    if reason and self._is_asked_for(path, is_folder, reason):
                        reason = None
                if reason is None and not is_file:
                    reason = self._why_not_entered(entry, is_folder, lineage)
            except OSError as error:
                reason = f"cannot be read: {error.strerror}"
            if reason is not None:
                listing.left_out.append((path, reason))
            elif is_file:
                listing.files.append(path)
            else:
                subfolders.append(path)
        return subfolders

    def _why_ignored(self, path: bytes, name: bytes, is_folder: bool, rules: Rules, listing: Listing) -> str | None:
        hidden = name[0] == _DOT and not self.options.hidden
        rule = rules.deciding(self._base + path, is_folder)
        if rule is None:
            return _HIDDEN if hidden else None
        file, glob = rule
        if glob.negated:
            return None
        if file.is_gits and not is_folder and not hidden and is_log_name(name):
            if len(rules.repository or b"") < len(self._base):  # only a part of the repository is searched
                return None
            listing.hides_logs.add(path.rpartition(b"/")[0])
        return f"ignored by {os.fsdecode(file.path.removeprefix(self._base))}:{glob.line} ({os.fsdecode(glob.text)})"

    def _is_asked_for(self, path: bytes, is_folder: bool, reason: str) -> bool:
        if self._selector is None:
            return False
        is_hidden_file = reason is _HIDDEN and not is_folder
        return self._selector.overrules(path, is_folder) or (is_hidden_file and self._selector.has_type(path))

    def _why_not_entered(self, entry: os.DirEntry[bytes], is_folder: bool, lineage: Lineage) -> str | None:
        if not self.options.follow:
            if is_folder:
                return None
            if entry.is_symlink():
                return _LINK
        try:
            status = os.stat(entry.path)
        except FileNotFoundError:
            return "broken link" if entry.is_symlink() else "no such file"
        if is_folder:
            return "link loop" if (status.st_dev, status.st_ino) in lineage else None
        return _SPECIAL_FILES.get(stat.S_IFMT(status.st_mode), "not a regular file")

    def _note_rule_files(self, prefix: bytes, names: Collection[bytes], listing: Listing) -> None:
        folder = self._base + prefix
        paths = [folder + name for name in IGNORE_NAMES if name in names]
        if is_repository(names):
            paths += git.exclude_files(folder)
        for path in paths:
            # A linked worktree's info/exclude may lie outside the tree.
            inside = path.startswith(self._base)
            relative = path[len(self._base) :] if inside else os.path.relpath(path, self._base)
            listing.rule_files[relative] = signature_of(path)

    def _rules_around(self, folder: bytes) -> Rules:
        """The rules that the folders above `folder` lay down, up to the top of the file system."""
        rules = Rules()
        if self.options.no_ignore:
            return rules
        target = self._base + folder + b"/" if folder else self._base
        root_is_ignored = False
        for above in (*_folders_above(target), target):
            if len(above) <= len(self._base):
                root_is_ignored = root_is_ignored or rules.ignores_folder(above)
            if above == self._base and root_is_ignored:
                rules = rules.sparing(above)  # it was asked for by name
            if above != target:
                rules = self._reader.entering(above, rules, rule_names_in(above))
        return rules

    def _lineage_of(self, folder: bytes) -> Lineage:
        if not (self.options.follow and folder):
            return ()
        try:
            statuses = [os.stat(self._base + above) for above in (b"", *_folders_above(folder + b"/"))]
        except OSError:
            return ()  # then `folder` cannot be listed either
        return tuple((status.st_dev, status.st_ino) for status in statuses)


def _folders_above(folder: bytes) -> list[bytes]:
    """From the top down, each ending with a slash as `folder` does."""
    above = []
    end = 0
    while (end := folder.index(b"/", end) + 1) < len(folder):
        above.append(folder[:end])
    return above


def _reasons(listing: Listing) -> dict[bytes, str]:
    return dict(listing.left_out) | {folder: f"cannot be read: {reason}" for folder, reason in listing.unreadable}
