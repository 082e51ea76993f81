"""The post of an index's one active watcher: its lock, its way of hearing changes, and its desk."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from bm25cli.indexing.watching.asking import identity_of, proof_of
from bm25cli.indexing.watching.hints import NoEventsError, Observing, Polling
from bm25cli.indexing.watching.ledger import EVERYTHING, Ledger
from bm25cli.store.catalog import Catalog
from bm25cli.store.location import WATCHER_SOCKET, Location
from bm25cli.store.lock import WatcherLock

if TYPE_CHECKING:
    from bm25cli.indexing.watching.desk import Desk


class Post:
    def __init__(self, location: Location, ledger: Ledger, poll: bool, notes: list[str]) -> None:
        self._location = location
        self._ledger = ledger
        self._notes = notes
        self._lock = WatcherLock(location.folder)
        self._desk: Desk | None = None
        self.hearing = Polling()
        self.is_polling = poll

    def is_held(self) -> bool:
        """Forgetting the index, or clearing the cache, takes the post away."""
        return self._lock.is_held() and (self._desk is None or self._desk.is_open())

    def take(self) -> bool:
        """False if another watcher has it."""
        self.leave()
        self._location.create()
        if not self._lock.acquire():
            return False
        with suppress(OSError):
            os.unlink(os.path.join(self._location.folder, WATCHER_SOCKET))  # a killed watcher's
        try:
            if not self.is_polling:
                self._listen()
        except NoEventsError as error:
            self._poll_instead(error)
        self._ledger.note([EVERYTHING])
        return True

    def _listen(self) -> None:
        if sys.platform != "linux":
            self.hearing = Observing(self._location.root, self._ledger)
        else:
            from bm25cli.indexing.watching.coverage import Coverage
            from bm25cli.indexing.watching.desk import Desk

            self.hearing = coverage = Coverage(self._location.root, self._ledger)
            try:
                self._desk = Desk(self._location, coverage, self._ledger)
            except OSError as error:
                raise NoEventsError(f"cannot make a socket in the cache folder: {error.strerror}") from None

    def cover(self, catalog: Catalog, paths: Collection[bytes]) -> tuple[bytes, set[bytes]]:
        """After a batch at `paths`: the proof, if there can be one, and the paths that it does not speak for."""
        root = identity_of(self._location.root)
        try:
            unsure = self.hearing.cover(catalog, paths)
        except NoEventsError as error:
            self._poll_instead(error)
            return b"", set()
        return proof_of(catalog.manifest.commit, root) if self.hearing.is_complete else b"", unsure

    def _poll_instead(self, reason: NoEventsError) -> None:
        self._stop_listening()
        self.is_polling = True
        self._notes.append(f"polling for changes, and searches will scan ({reason})")

    def _stop_listening(self) -> None:
        self._ledger.vouch(b"", ())
        if self._desk is not None:
            self._desk.close()
        self.hearing.close()
        self._desk, self.hearing = None, Polling()

    def leave(self) -> None:
        self._stop_listening()
        self._lock.release()
