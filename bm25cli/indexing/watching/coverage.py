"""Makes sure that no change to what an index lists can go unnoticed: by a watch, or else by looking each time."""

import errno
import os
import stat
from collections.abc import Collection

from bm25cli.indexing.freshness import rows_at, rule_signature
from bm25cli.indexing.watching import inotify
from bm25cli.indexing.watching.asking import identity_of
from bm25cli.indexing.watching.hints import NoEventsError, Polling, topmost
from bm25cli.indexing.watching.ledger import EVERYTHING, Ledger
from bm25cli.indexing.watching.mounts import Mounts
from bm25cli.sources.rules import RULE_NAMES
from bm25cli.sources.signature import Signature, signature, signature_of
from bm25cli.store.catalog import Catalog

_UNWATCHED = 0
_FEW_LINKS = 1000
_LIMIT_REACHED = "the system's limit of watches is reached; raise fs.inotify.max_user_watches"


class Coverage(Polling):
    """`cover` runs on the indexing thread; `collect` on the answering one. Values are replaced, never altered."""

    def __init__(self, root: bytes, ledger: Ledger) -> None:
        self._base = os.path.join(root, b"")
        self._ledger = ledger
        try:
            # Files get watches only if that leaves as many again for other programs.
            self._most_watches = inotify.watch_limit() // 2
            self._mounts = Mounts()
            self.queue = inotify.EventQueue()
        except OSError as error:
            raise NoEventsError(error.strerror) from None
        self._watches: dict[bytes, int] = {}
        self._paths: dict[int, tuple[bytes, ...]] = {}  # links can give one inode several
        self._folders: set[bytes] = set()
        self._names_file = b""
        self._watches_files = True
        self._denied: set[bytes] = set()
        self._rules: dict[bytes, Signature] = {}
        # These can change without an event.
        self._linked_files: dict[bytes, Signature] = {}
        self._linked_folders: dict[bytes, tuple[int, int] | None] = {}  # with the root
        self._unwatched_rules: dict[bytes, Signature] = {}

    def collect(self) -> None:
        """Notes the events so far."""
        changed = set()
        for watch, name in self.queue.drain():
            if watch == inotify.OVERFLOW:
                changed.add(EVERYTHING)
            for path in self._paths.get(watch, ()):
                changed.add(path + b"/" + name if path and name else path or name)
        for point in self._mounts.changed_points():
            if (point + b"/").startswith(self._base) or len(self._linked_folders) > 1:
                changed.add(EVERYTHING)
        self._ledger.note(changed)

    def look(self) -> None:
        base = self._base
        changed = [path for path, known in self._linked_files.copy().items() if signature_of(base + path) != known]
        changed += [path for path, known in self._linked_folders.copy().items() if identity_of(base + path) != known]
        if any(rule_signature(path) != known for path, known in self._unwatched_rules.items()):
            changed.append(EVERYTHING)
        self._ledger.note(changed)

    def cover(self, catalog: Catalog, paths: Collection[bytes]) -> set[bytes]:
        """A folder counts as current only once it has been checked with its watch in place, so new ones come back."""
        entries: dict[int, bytes] = {}
        if catalog.manifest.names_file != self._names_file:
            entries = self._follow_listing(catalog)
        for path in paths:
            for rows in rows_at(catalog, path):
                entries.update(zip(rows, catalog.paths(rows.start, rows.stop), strict=True))
        folders = {path for row, path in entries.items() if row >= catalog.files}
        unsure = topmost({path for path in folders if self._cover_folder(path)})
        linked = {path for row, path in entries.items() if row < catalog.files and self._cover_file(path, catalog, row)}
        # A file with no watch of its own has not told of its new name, so only a scan finds its old one.
        is_twin_missing = bool(linked) and not self._watches_files and EVERYTHING not in paths
        self._cover_rules(catalog.rule_files())
        self._names_file = catalog.manifest.names_file
        is_quicker_than_a_scan = len(self._linked_files) <= max(_FEW_LINKS, catalog.files // 4)
        is_all_watched = self._denied <= catalog.unreadable_folders().keys()
        self.is_complete = is_quicker_than_a_scan and is_all_watched and not is_twin_missing
        return {EVERYTHING} if is_twin_missing else unsure | linked

    def _follow_listing(self, catalog: Catalog) -> dict[int, bytes]:
        """Lets go of what is no longer listed, and returns what is new, by row."""
        listed = catalog.paths(0, catalog.rows)
        for path in self._watches.keys() - listed:
            self._forget_links(path)
            self._assign(path, _UNWATCHED)
            del self._watches[path]
        self._folders = set(listed[catalog.files :])
        if self._watches_files and catalog.rows > self._most_watches:
            self._stop_watching_files()
        return {row: path for row, path in enumerate(listed) if path not in self._watches}

    def _cover_folder(self, path: bytes) -> bool:
        """True if its watch is new."""
        whole = self._base + path
        identity = identity_of(whole)
        if identity and (kind := self._mounts.silent.get(identity[0])):
            raise NoEventsError(f"a file system of type {kind} does not report every change")
        before = self._watches.get(path)
        self._forget_links(path)
        if not path or os.path.islink(whole):
            self._linked_folders[path] = identity
        return self._watch(path, True) not in (before, _UNWATCHED)

    def _cover_file(self, path: bytes, catalog: Catalog, row: int) -> bool:
        """True if it has newly turned out to have another name."""
        if self._watches_files:
            self._watch(path, False)
        else:
            self._assign(path, _UNWATCHED)
        known = catalog.signature(row)
        was_linked = path in self._linked_files
        self._forget_links(path)
        try:
            status = os.lstat(self._base + path)
        except OSError:
            return False  # its folder reports that
        if status.st_nlink > 1 or stat.S_ISLNK(status.st_mode):
            self._linked_files[path] = known
            return not was_linked
        if signature(status) != (known[0], known[1], abs(known[2]), known[3]):
            self._ledger.note([path])
        return False

    def _cover_rules(self, rules: dict[bytes, Signature]) -> None:
        if rules != self._rules:
            self._rules = rules
            self._unwatched_rules = {
                os.path.join(self._base, path): known for path, known in rules.items() if not self._is_heard(path)
            }

    def _is_heard(self, rule: bytes) -> bool:
        folder, _, name = rule.rpartition(b"/")
        if os.path.isabs(rule) or name not in RULE_NAMES or not self._watches.get(folder):
            return False
        try:
            status = os.lstat(self._base + rule)
        except OSError:
            return False
        return stat.S_ISREG(status.st_mode) and status.st_nlink == 1

    def _forget_links(self, path: bytes) -> None:
        self._linked_files.pop(path, None)
        self._linked_folders.pop(path, None)
        self._denied.discard(path)

    def _watch(self, path: bytes, is_folder: bool) -> int:
        watch = _UNWATCHED
        try:
            watch = self.queue.watch(self._base + path, is_folder)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                if not self._watches_files:
                    raise NoEventsError(_LIMIT_REACHED) from None
                self._stop_watching_files()
                return self._watch(path, True) if is_folder else self._assign(path, _UNWATCHED)
            if is_folder and error.errno not in (errno.ENOENT, errno.ENOTDIR):
                self._denied.add(path)
        return self._assign(path, watch)

    def _stop_watching_files(self) -> None:
        self._watches_files = False
        for path in self._watches.keys() - self._folders:
            self._assign(path, _UNWATCHED)

    def _assign(self, path: bytes, watch: int) -> int:
        before = self._watches.get(path, _UNWATCHED)
        self._watches[path] = watch
        if watch == before:
            return watch
        if watch:
            self._paths[watch] = (*self._paths.get(watch, ()), path)
        if before and (others := tuple(other for other in self._paths[before] if other != path)):
            self._paths[before] = others
        elif before:
            del self._paths[before]
            self.queue.unwatch(before)
        return watch

    def close(self) -> None:
        self.queue.close()
        self._mounts.close()
