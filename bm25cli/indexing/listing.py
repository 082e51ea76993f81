"""Brings a draft's list of folders and files up to date."""

from __future__ import annotations

import os
import time
from bisect import bisect_left

from bm25cli.folders import cache_folder
from bm25cli.indexing.freshness import rule_signature, trusted
from bm25cli.sources.signature import MISSING
from bm25cli.store.location import is_index_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.indexing.freshness import Changes
    from bm25cli.sources.walk import Listing
    from bm25cli.store.draft import Draft


class Lister:
    def __init__(self, draft: Draft) -> None:
        from bm25cli.sources.walk import Walker

        self._draft = draft
        self._root = draft.location.root
        self._walker = Walker(self._root, draft.location.options)
        self._started = time.time_ns()
        self._cache = os.path.relpath(os.fsencode(os.path.realpath(cache_folder())), self._root) + b"/"

    def relist(self, changes: Changes) -> tuple[set[bytes], set[bytes]]:
        """Updates the draft's folders and rules, and returns the files that came and those that went."""
        draft = self._draft
        came: set[bytes] = set()
        went: set[bytes] = set()
        folders = sorted(draft.folders)
        for folder in sorted(changes.folders) if not changes.rules else ():
            if folder not in draft.folders:
                continue
            listing = self._walker.walk(folder, recursive=False)
            if any(draft.rule_files.get(path) != rule for path, rule in self._rules_of(listing).items()):
                return self._relist_all()
            self._forget(folder)
            self._note(listing)
            before = set(_children(draft.paths, folder))
            came.update(set(listing.files) - before)
            went.update(before.difference(listing.files))
            for gone in set(_children(folders, folder)).difference(listing.subfolders, [b""]):
                went.update(_below(draft.paths, gone))
                for path in (gone, *_below(folders, gone)):
                    self._forget(path)
            for new in listing.subfolders:
                if new not in draft.folders and not self._is_cache(new):
                    came.update(self._note(self._walker.walk(new)))
        return self._relist_all() if changes.rules else (came, went)

    def _relist_all(self) -> tuple[set[bytes], set[bytes]]:
        draft = self._draft
        draft.folders, draft.hiding_logs, draft.unreadable, draft.left_out = {}, set(), {}, {}
        outside = self._walker.outside_rule_files()
        draft.rule_files = {path: trusted(rule_signature(path), self._started) for path in outside}
        files = set(self._note(self._walker.walk()))
        return files.difference(draft.paths), set(draft.paths) - files

    def _note(self, listing: Listing) -> list[bytes]:
        draft = self._draft
        for folder, signature in listing.folders.items():
            if not self._is_cache(folder):
                draft.folders[folder] = trusted(signature, self._started)
        draft.rule_files.update((path, trusted(rule, self._started)) for path, rule in self._rules_of(listing).items())
        draft.hiding_logs |= listing.hides_logs
        draft.unreadable.update((folder, reason.encode()) for folder, reason in listing.unreadable)
        left_out: dict[bytes, list[bytes]] = {}
        for folder, _, name in (path.rpartition(b"/") for path, _ in listing.left_out):
            left_out.setdefault(folder, []).append(name)
        draft.left_out.update((folder, b"/".join(names)) for folder, names in left_out.items())
        if self._cache.startswith(b"../"):
            return listing.files
        return [path for path in listing.files if not self._is_cache(path)]

    def _rules_of(self, listing: Listing) -> dict[bytes, tuple[int, int, int, int]]:
        """Besides the ignore files: the repositories that make them count, and links whose target may yet appear."""
        rules = dict(listing.rule_files)
        entries = [*listing.left_out, *((folder, "") for folder in (*listing.folders, *listing.subfolders))]
        for path, reason in entries:
            if reason == "broken link":
                rules[path] = MISSING
            elif (path == b".git" or path.endswith(b"/.git")) and not self._draft.location.options.no_ignore:
                rules[path] = rule_signature(os.path.join(self._root, path))
        return rules

    def _forget(self, folder: bytes) -> None:
        self._draft.folders.pop(folder, None)
        self._draft.hiding_logs.discard(folder)
        self._draft.unreadable.pop(folder, None)
        self._draft.left_out.pop(folder, None)

    def _is_cache(self, path: bytes) -> bool:
        """The index must not index itself. Whatever else the cache folder holds is the user's."""
        holder = b"" if self._cache == b"./" else self._cache
        return path.startswith(holder) and is_index_name(os.fsdecode(path[len(holder) :].partition(b"/")[0]))


def _below(paths: list[bytes], folder: bytes) -> list[bytes]:
    return paths[bisect_left(paths, folder + b"/") : bisect_left(paths, folder + b"0")]


def _children(paths: list[bytes], folder: bytes) -> Iterator[bytes]:
    """Those of the sorted `paths` that are directly in `folder`."""
    prefix = folder + b"/" if folder else b""
    at = bisect_left(paths, prefix)
    while at < len(paths) and paths[at].startswith(prefix):
        slash = paths[at].find(b"/", len(prefix))
        if slash < 0:
            yield paths[at]
            at += 1
        else:
            at = bisect_left(paths, paths[at][:slash] + b"0", at)
