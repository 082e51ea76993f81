"""Finds what differs between an index and the files, without reading any of them."""

from __future__ import annotations

import _thread
import os
import time

from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.signatures import SignatureReader, differing
from bm25cli.sources.signature import MISSING, signature_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.sources.signature import Signature
    from bm25cli.store.catalog import Catalog

_BATCH = 2048
_MOST_THREADS = 8


class Changes:
    """Paths relative to the root."""

    def __init__(self) -> None:
        self.files: set[bytes] = set()  # to read again, if they are still listed
        self.folders: set[bytes] = set()  # to list again
        self.named: set[bytes] = set()  # to add, whatever a listing would say
        self.rules = False  # what is ignored may have changed, so everything must be listed again

    def __bool__(self) -> bool:
        return bool(self.files or self.folders or self.named or self.rules)


def find_changes(catalog: Catalog, follow: bool, folder: bytes = b"") -> Changes:
    """The changes at and below `folder`, and those above it that can decide what it holds."""
    changes = Changes()
    above = [folder[:end] for end in range(len(folder)) if end == 0 or folder[end] == 47]
    changes.rules = have_rules_changed(catalog, folder, above)
    rows = [catalog.find_folder(path) for path in (*above, folder)]
    ranges = [range(row, row + 1) for row in rows if row >= 0]
    ranges += [catalog.folders_below(folder), catalog.files_below(folder)]
    _add_changed_rows(changes, catalog, ranges, follow)
    return add_newly_readable(catalog, changes)


def find_changes_at(catalog: Catalog, follow: bool, paths: Collection[bytes]) -> Changes:
    """The changes at and below `paths`, which need not be listed, and in the folders that hold them."""
    from bm25cli.sources.rules import RULE_NAMES

    changes = Changes()
    parts = [path.rpartition(b"/") for path in paths]
    changes.rules = any(name in RULE_NAMES for _, _, name in parts) and have_rules_changed(catalog)
    holders = [catalog.find_folder(folder) for folder in {folder for folder, _, _ in parts}]
    ranges = [range(row, row + 1) for row in holders if row >= 0]
    ranges += [rows for path in paths for rows in rows_at(catalog, path)]
    _add_changed_rows(changes, catalog, ranges, follow)
    return changes


def _add_changed_rows(changes: Changes, catalog: Catalog, ranges: Sequence[range], follow: bool) -> None:
    for row in changed_rows(catalog, ranges, follow):
        (changes.files if row < catalog.files else changes.folders).add(catalog.path(row))


def rows_at(catalog: Catalog, path: bytes) -> list[range]:
    """The row of a file, or those of a folder and of all that is below it."""
    if (row := catalog.find_file(path)) >= 0:
        return [range(row, row + 1)]
    if (row := catalog.find_folder(path)) >= 0:
        return [range(row, row + 1), catalog.folders_below(path), catalog.files_below(path)]
    return []


def add_newly_readable(catalog: Catalog, changes: Changes) -> Changes:
    # Access can come with a new group or a change further up, which leave no mark on the file.
    changes.folders.update(path for path in catalog.unreadable_folders() if _can_read(catalog, path, os.X_OK))
    for file in catalog.troubled():
        if catalog.traits(file).skipped.startswith("cannot be read") and _can_read(catalog, catalog.path(file)):
            changes.files.add(catalog.path(file))
    return changes


def find_changed_files(catalog: Catalog, paths: Sequence[bytes]) -> Changes:
    changes = Changes()
    for path in paths:
        file = catalog.find_file(path)
        if file < 0:
            changes.named.add(path)
        elif catalog.signature(file) != signature_of(os.path.join(catalog.root, path)) or catalog.traits(file).problem:
            changes.files.add(path)
    return changes


def _can_read(catalog: Catalog, path: bytes, also: int = 0) -> bool:
    return os.access(os.path.join(catalog.root, path), os.R_OK | also)


def have_rules_changed(catalog: Catalog, folder: bytes = b"", above: Sequence[bytes] = ()) -> bool:
    for path, known in catalog.rule_files().items():
        holder = (b"/" + path).partition(b"/.git/")[0][1:] if b".git/" in path else path.rpartition(b"/")[0]
        is_elsewhere = folder and not path.startswith((folder + b"/", b"/", b"../")) and holder not in above
        if not is_elsewhere and rule_signature(os.path.join(catalog.root, path)) != known:
            return True
    return False


def rule_signature(path: bytes) -> Signature:
    """A repository's own folder changes all the time, and all that matters is that it is there."""
    found = signature_of(path)
    return (0, 0, 0, 0) if found != MISSING and path.endswith(b"/.git") else found


def trusted(signature: Signature, read_at: int) -> Signature:
    """What to store for something that was read from `read_at` on.

    A write in the same tick of the file system's clock as the one before would leave the signature as it is. Such a
    signature is stored with its ctime negated, so that it differs at the next scan.
    """
    size, modified, changed, inode = signature
    tick = 2_000_000_000 if changed % 10_000_000 == 0 else 20_000_000
    if read_at - tick <= changed <= time.time_ns() + tick:
        return size, modified, -changed, inode
    return signature


def changed_rows(catalog: Catalog, ranges: Sequence[range], follow: bool) -> list[int]:
    changed = []
    for rows in ranges:
        if rows:
            sections = catalog.names.sections
            starts = sections.read("path starts", "I", rows.start, rows.stop + 1)
            sections.read("paths", "B", starts[0], starts[-1])
            place, size = sections.place("paths")
            try:
                found = read_signatures(catalog.root, sections.pages.view[place : place + size], starts, follow)
            except IndexError:
                sections.pages.fail()
            known = catalog.sections.read("signatures", "q", 4 * rows.start, 4 * rows.stop)
            changed += [rows.start + index for index in differing(known, found, 0, len(rows))]
    return changed


def read_signatures(root: bytes, paths: Buffer, starts: Buffer, follow: bool) -> Buffer:
    """Four numbers for each path."""
    count = len(starts) - 1
    found = zeros("q", 4 * count)
    batches = iter(range(0, count, _BATCH))
    failures: list[BaseException] = []

    def work(done: _thread.LockType) -> None:
        try:
            reader = SignatureReader(root, paths, starts, follow, found)
            for first in batches:
                reader.read(first, min(first + _BATCH, count))
        except BaseException as error:
            failures.append(error)
        done.release()

    locks = [_thread.allocate_lock() for _ in range(min(usable_cores(), _MOST_THREADS, count // _BATCH + 1))]
    for lock in locks:
        lock.acquire()
    for lock in locks[1:]:
        _thread.start_new_thread(work, (lock,))
    work(locks[0])
    for lock in locks:
        lock.acquire()
    if failures:
        raise failures[0]
    return found


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
