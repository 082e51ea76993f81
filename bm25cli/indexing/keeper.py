"""Keeps one index current. Whatever state the cache is in, it ends with a catalog that matches the files."""

from __future__ import annotations

import os

from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.hits import Printable
from bm25cli.store.location import TREE, WATCHER_SOCKET, remove_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.indexing.build import Progress
    from bm25cli.indexing.freshness import Changes
    from bm25cli.store.catalog import Catalog
    from bm25cli.store.location import Location

_FEW_FILES = 256


class UnwatchedError(Exception):
    """A keeper that may not write was asked for text that no watcher vouches for."""


class Update(Printable):
    """What bringing indexes up to date did."""

    def __init__(self, notes: list[str] | None = None) -> None:
        self.indexed = 0  # files
        self.removed = 0
        self.bytes = 0
        self.notes = [] if notes is None else notes
        self.problems: list[str] = []


class Keeper:
    may_write = True

    def __init__(
        self, location: Location, analyzer: Analyzer, progress: Progress | None = None, is_watcher: bool = False
    ) -> None:
        self._is_watcher = is_watcher  # then a private index is of no use, and memory is held for long
        self.location = location
        self.catalog: Catalog | None = None
        self._analyzer = analyzer
        self._progress = progress
        self._condemned: bytes | None = None  # a commit that must not be built on

    def load(self, update: Update) -> Catalog | None:
        """The latest commit, if it is sound and of this version."""
        try:
            self.catalog = self.location.open(self.catalog)
        except DamagedIndexError as error:
            self.catalog = None
            self.condemn(error, update)
        if self.catalog is not None and self.catalog.manifest.commit == self._condemned:
            self.catalog = None
        return self.catalog

    def condemn(self, error: DamagedIndexError | None, update: Update) -> None:
        """Has the next refresh rebuild the index, unless another process has committed since it was loaded."""
        if self.catalog is not None:
            self._condemned = self.catalog.manifest.commit
        self.catalog = None
        if error and not any(note.startswith("the index was damaged") for note in update.notes):
            update.notes.append(f"the index was damaged and has been rebuilt ({error})")

    def refresh(self, update: Update, folder: bytes = b"", files: Sequence[bytes] = ()) -> Catalog:
        """Brings `files` up to date, or without any all that is below `folder`."""

        def find(catalog: Catalog) -> Changes:
            from bm25cli.indexing.freshness import find_changed_files, find_changes

            if files:
                return find_changed_files(catalog, files)
            return find_changes(catalog, self.location.options.follow, folder)

        catalog = self.catalog
        if catalog is not None and os.path.exists(f"{self.location.folder}/{WATCHER_SOCKET}"):
            # Looking at a few files is quicker than waiting for the watcher to index what changed elsewhere.
            if (files or folder) and len(files or catalog.files_below(folder)) <= _FEW_FILES and not find(catalog):
                return catalog
            if catalog := self._proven(update):
                return catalog
        return self.apply(update, find, files)

    def _proven(self, update: Update) -> Catalog | None:
        """The commit that the watcher says is current."""
        from bm25cli.indexing.watching.asking import ask, identity_of, proof_of

        proof = ask(self.location.folder)
        root = identity_of(self.location.root)
        catalog = self.catalog
        if proof and catalog and proof != proof_of(catalog.manifest.commit, root):
            catalog = self.load(update)
        if not catalog or proof != proof_of(catalog.manifest.commit, root):
            return None
        if catalog.troubled() or catalog.unreadable_folders():
            from bm25cli.indexing.freshness import Changes, add_newly_readable

            if add_newly_readable(catalog, Changes()):
                return None
        return catalog

    def apply(
        self,
        update: Update,
        find: Callable[[Catalog], Changes],
        files: Sequence[bytes] = (),
        merge: bool = True,
        always: bool = False,
    ) -> Catalog:
        """Indexes the changes that `find` sees. With `always`, a merge that is due is done even if there are none."""
        for _ in range(3):
            try:
                catalog = self.load(update)
                changes = find(catalog) if catalog else None
                if catalog and not changes and not always:
                    return catalog
                return self._write(update, find, changes, files, merge)
            except DamagedIndexError as error:
                self.condemn(error, update)
        raise Bm25Error(f"the index in {self.location.folder} is damaged as soon as it is written; check that disk")

    def _write(
        self,
        update: Update,
        find: Callable[[Catalog], Changes],
        changes: Changes | None,
        files: Sequence[bytes],
        merge: bool,
    ) -> Catalog:
        from bm25cli.store.lock import WriterLock

        location = self.location
        if not location.is_private:
            lock = WriterLock(location.folder)
            try:
                if lock.acquire():
                    self._take_over_former(update)
                    scanned = self.catalog
                    catalog = self.load(update)
                    if catalog is not None and catalog is not scanned:
                        changes = find(catalog)
                        if not changes:
                            return catalog
                    try:
                        return self._build(update, changes, files, merge)
                    except BaseException:
                        location.remove_leftovers()  # they may be what fills the disk
                        raise
                reason = "the process that holds its lock is stopped"
            except OSError as error:
                reason = f"cannot write to {os.path.dirname(location.folder)}: {error.strerror}"
            finally:
                lock.release()
            if self._is_watcher:
                raise Bm25Error(f"the index cannot be kept ({reason})")
            update.notes.append(f"the index was not kept ({reason})")
            catalog = self.load(update)
            changes = find(catalog) if catalog else None
        try:
            if not location.is_private:
                location.go_private(self.catalog)
            return self._build(update, changes, files, merge=False)
        except OSError as error:
            raise Bm25Error(
                f"cannot write an index, even a temporary one: {error.strerror}\nFree space, or set BM25_CACHE_DIR."
            ) from None

    def _take_over_former(self, update: Update) -> None:
        """Keeps the vectors of the index that 0.1.0 made, and deletes the rest once no watcher has it."""
        former = self.location.former_folder()
        if not os.path.isdir(former):
            return
        from bm25cli.store.lock import watcher_of
        from bm25cli.store.vector_files import move_vectors

        move_vectors(former, self.location.folder)
        if (watcher := watcher_of(former)) is None:
            remove_index(former)
        elif not self.location.exists():
            update.notes.append(f"process {watcher} is the watcher of an older bm25; end it and start it again")

    def _build(self, update: Update, changes: Changes | None, files: Sequence[bytes], merge: bool) -> Catalog:
        from bm25cli.indexing.build import Build
        from bm25cli.indexing.freshness import Changes
        from bm25cli.indexing.plan import Plan
        from bm25cli.store.draft import Draft

        if self.catalog is None or changes is None:
            changes = Changes()
            changes.rules = self.location.holds == TREE
            changes.named.update(files)
        is_first_try = True
        while True:
            draft = Draft(self.location, self.catalog)
            plan = Plan(draft, changes, merge)
            if self.catalog is not None and not changes and not plan.merged:
                return self.catalog
            size = plan.size
            build = Build(plan, self._analyzer, self._progress)
            build.run(spare_memory=self._is_watcher)
            update.indexed += plan.indexed
            update.removed += plan.removed
            update.bytes += size
            catalog = self.catalog = self.location.open()
            if catalog is None:
                raise DamagedIndexError("it was removed while it was being written")
            changes = Changes()
            changes.files.update(draft.paths[file] for file in build.overtaken)
            changes.folders.update(path.rpartition(b"/")[0] for path in changes.files)
            # A log that is rotated while it is being read gets a second try; one that never stops growing does not.
            if not (changes and is_first_try):
                return catalog
            is_first_try = False

    def close(self) -> None:
        self.catalog = None
        if self.location.is_private:
            from bm25cli.store.temporary import remove_temporary

            remove_temporary(self.location.folder)
