"""The indexes behind some PATHs: kept open between searches, brought up to date, and rebuilt when damaged."""

from __future__ import annotations

from bm25cli.errors import DamagedIndexError
from bm25cli.indexing.keeper import Update
from bm25cli.search.files.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from bm25cli.options import IndexOptions, SearchOptions
    from bm25cli.search.files.places import Place, Places
    from bm25cli.store.catalog import Catalog

    Answer = TypeVar("Answer")

ATTEMPTS = 3  # at anything that meets damage


class Session:
    def __init__(self, places: Places, shape: IndexOptions) -> None:
        self._shape = shape
        self._places = places
        self._snapshot: Snapshot | None = None
        self._selection: object = None  # the globs and types that it was opened for
        self._brought_back: list[Place] = []  # by those

    def with_snapshot(
        self, use: Callable[[Snapshot], Answer], refresh: bool, notes: list[str], options: SearchOptions | None
    ) -> Answer:
        for _ in range(ATTEMPTS - 1):
            try:
                return use(self.open(refresh, Update(notes), options))
            except DamagedIndexError as error:
                self.condemn(error, notes)
                refresh = True
        return use(self.open(refresh, Update(notes), options))

    def open(self, refresh: bool, update: Update, options: SearchOptions | None = None) -> Snapshot:
        snapshot = self._snapshot
        options = options if options and (options.globs or options.types) else None
        selection = options and (options.globs, options.types, options.types_not)
        if snapshot is not None and not refresh and selection == self._selection:
            return snapshot
        if snapshot is not None:
            snapshot.close()
        if self._places.follow_links():
            snapshot = self._snapshot = None
        opened = [(place, catalog) for place in self._places if (catalog := self._places.open(place, update, refresh))]
        self._brought_back = []
        if options:
            from bm25cli.search.files.brought_back import with_brought_back

            def open_extra(place: Place) -> Catalog | None:
                self._brought_back.append(place)
                return self._places.open(place, update, refresh)

            opened = with_brought_back(opened, self._shape, options, open_extra)
        if snapshot is None or [(view.place, view.catalog) for view in snapshot.views] != opened:
            self._snapshot = None
            snapshot = self._snapshot = Snapshot(opened)
        self._selection = selection
        return snapshot

    def condemn(self, error: DamagedIndexError, notes: list[str]) -> None:
        """Has the next refresh rebuild the indexes that fail a check, or all of them if none does."""
        from bm25cli.inventory import faults_of

        self._snapshot = None
        keepers = {place.keeper for place in (*self._places, *self._brought_back) if place.keeper}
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
