"""The indexes behind some PATHs: kept open between searches, brought up to date, and rebuilt when damaged."""

from __future__ import annotations

from bm25cli.errors import DamagedIndexError
from bm25cli.indexing.keeper import Update
from bm25cli.search.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from bm25cli.search.paths import Places

    Answer = TypeVar("Answer")

ATTEMPTS = 3  # at anything that meets damage


class Session:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._snapshot: Snapshot | None = None

    def with_snapshot(self, use: Callable[[Snapshot], Answer], refresh: bool, notes: list[str]) -> Answer:
        for _ in range(ATTEMPTS - 1):
            try:
                return use(self.open(refresh, Update(notes)))
            except DamagedIndexError as error:
                self.condemn(error, notes)
                refresh = True
        return use(self.open(refresh, Update(notes)))

    def open(self, refresh: bool, update: Update) -> Snapshot:
        snapshot = self._snapshot
        if snapshot is not None and not refresh:
            return snapshot
        if snapshot is not None:
            snapshot.close()
        if self._places.follow_links():
            snapshot = self._snapshot = None
        opened = [(place, catalog) for place in self._places if (catalog := self._places.open(place, update, refresh))]
        if snapshot is None or [view.catalog for view in snapshot.views] != [catalog for _, catalog in opened]:
            self._snapshot = None
            snapshot = self._snapshot = Snapshot(opened)
        return snapshot

    def condemn(self, error: DamagedIndexError, notes: list[str]) -> None:
        """Has the next refresh rebuild the indexes that fail a check, or all of them if none does."""
        from bm25cli.inventory import faults_of

        self._snapshot = None
        keepers = {place.keeper for place in self._places if place.keeper}
        failing = [keeper for keeper in keepers if keeper.catalog and faults_of(keeper.catalog)]
        for keeper in failing or keepers:
            keeper.condemn(error, Update(notes))

    def update(self, rebuild: bool) -> Update:
        update = Update()
        for place in self._places if rebuild else ():
            self._places.open(place, update, refresh=False, build=False)
            if place.keeper:
                from bm25cli.store.vector_files import discard_damaged_vectors

                place.keeper.condemn(None, update)
                discard_damaged_vectors(place.keeper.location.folder)
        try:
            snapshot = self.open(True, update)
        except DamagedIndexError as error:
            self.condemn(error, update.notes)
            snapshot = self.open(True, update)
        update.problems = list(snapshot.problems)
        return update

    def drop_snapshot(self) -> None:
        if self._snapshot is not None:
            self._snapshot.close()
        self._snapshot = None
