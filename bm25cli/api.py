"""The Python interface, which the command line uses too."""

from __future__ import annotations

import os

from bm25cli.analysis.analyzer import Analyzer
from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.hits import Results
from bm25cli.indexing.keeper import Update
from bm25cli.options import IndexOptions, SearchOptions
from bm25cli.search.dispatch import explain_place, find_hits, needs_no_index
from bm25cli.search.files.places import Places
from bm25cli.session import ATTEMPTS, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from datetime import datetime
    from typing import Any, Self, TypeVar

    from bm25cli.analysis.analyzer import Token
    from bm25cli.hits import Hit
    from bm25cli.indexing.build import Progress
    from bm25cli.indexing.watching.watcher import Watcher
    from bm25cli.inventory import Status
    from bm25cli.search.explanation import Explanation
    from bm25cli.search.files.snapshot import Snapshot
    from bm25cli.search.logs.histogram import Histogram
    from bm25cli.search.logs.occurrences import Occurrences
    from bm25cli.search.tail.follow import Tail

    Answer = TypeVar("Answer")

_DEFAULTS = SearchOptions()
_EVERY_WORD = SearchOptions(require_all=True, top=None)


class Index:
    """The files under some PATHs: folders, files, or "-" for standard input. With none, the current folder.

    Every call first brings the index up to date, and builds it if need be. Use an Index from one thread at a time.
    """

    def __init__(
        self, *paths: str | os.PathLike[str], options: IndexOptions | None = None, progress: Progress | None = None
    ) -> None:
        """While text is being indexed, `progress` is called with the bytes done and the bytes in all."""
        self.options = options = _checked(options or IndexOptions())
        self.analyzer = Analyzer(options)
        self._paths = [os.fspath(path) for path in paths]
        self._places = Places(self._paths, options, self.analyzer, progress)
        self._session = Session(self._places, options)

    def search(self, query: str, options: SearchOptions | None = None, **changes: Any) -> Results:
        """`changes` are fields of `SearchOptions`. An empty query finds every passage that passes the filters."""
        options = (options or _DEFAULTS).but(**changes) if changes else options or _DEFAULTS
        if options.group:
            return self._groups(query, options)
        results = Results()

        def start(snapshot: Snapshot) -> Iterator[Hit]:
            results.problems = list(snapshot.problems)
            results.notes += [note for note in snapshot.notes() if note not in results.notes]
            return self._find(snapshot, options, query, results)

        def hits(found: Iterator[Hit]) -> Iterator[Hit]:
            given = 0
            for _ in range(ATTEMPTS):
                try:
                    for rank, hit in enumerate(found, 1):
                        if options.top is not None and rank > options.top:
                            results.is_cut = True
                            return
                        if rank > given:
                            hit.rank = given = rank
                            yield hit
                    return
                except DamagedIndexError as error:
                    self._session.condemn(error, results.notes)
                    found = self.with_snapshot(start, True, results.notes, options)
            raise Bm25Error("the index is damaged as soon as it is written; check the disk of the cache folder")

        def indexed() -> Snapshot:
            snapshot = self.with_snapshot(lambda snapshot: snapshot, True, results.notes)
            results.problems = list(snapshot.problems)
            return snapshot

        if (spool := self._places.lone_spool()) and needs_no_index(self.analyzer, options, query):
            from bm25cli.search.exact.piped import PipedSearch

            piped = PipedSearch(spool, indexed, self.options, self.analyzer, options, query, results)
            results.hits = hits(piped.hits())
        else:
            results.hits = hits(self.with_snapshot(start, options.refresh, results.notes, options))
        return results

    def _groups(self, query: str, options: SearchOptions) -> Results:
        from bm25cli.search.logs.groups import grouped

        notes: list[str] = []
        return self.with_snapshot(
            lambda files: grouped(files, self.analyzer, options, query, notes), options.refresh, notes, options
        )

    def histogram(self, query: str, options: SearchOptions | None = None, **changes: Any) -> Histogram:
        """The log records that match, counted over time. Without `options` every word is required."""
        from bm25cli.search.logs.histogram import histogram

        chosen = (options or _EVERY_WORD).but(**changes)
        notes: list[str] = []
        return self.with_snapshot(
            lambda files: histogram(files, self.analyzer, chosen, query, notes), chosen.refresh, notes, chosen
        )

    def occurrences(
        self, query: str, options: SearchOptions | None = None, *, quick: bool = False, **changes: Any
    ) -> Occurrences:
        """How many log records match, and when. With `quick` the counting stops after some milliseconds' work."""
        from bm25cli.search.logs.occurrences import occurrences

        chosen = (options or _EVERY_WORD).but(**changes)
        return self.with_snapshot(
            lambda files: occurrences(files, self.analyzer, chosen, query, quick), chosen.refresh, [], chosen
        )

    def time_range(self, options: SearchOptions | None = None) -> tuple[datetime, datetime] | None:
        """The times of the logs' oldest and newest records."""
        from bm25cli.search.logs.occurrences import time_range

        chosen = options or _DEFAULTS
        return self.with_snapshot(lambda files: time_range(files, chosen), chosen.refresh, [], chosen)

    def tail(self, query: str, options: SearchOptions | None = None, **changes: Any) -> Tail:
        """The hits that are written from now on. It uses no index. Without `options` every word is required."""
        from bm25cli.search.tail.follow import Tail

        return Tail(self._paths, self.options, self.analyzer, (options or _EVERY_WORD).but(**changes), query)

    def _find(self, snapshot: Snapshot, options: SearchOptions, query: str, results: Results) -> Iterator[Hit]:
        if options.uses_models:
            raise Bm25Error("a search with models needs a bm25cli.neural.HybridIndex in place of the Index")
        return find_hits(snapshot, self.analyzer, options, query, results)

    def with_snapshot(
        self, use: Callable[[Snapshot], Answer], refresh: bool, notes: list[str], options: SearchOptions | None = None
    ) -> Answer:
        """Calls `use` with the files as they are now, and again after a rebuild if it meets damage. The globs and
        types of `options` may add files that are ignored or hidden."""
        return self._session.with_snapshot(use, refresh, notes, options)

    def update(self, rebuild: bool = False) -> Update:
        return self._session.update(rebuild)

    def repair(self, error: DamagedIndexError) -> list[str]:
        """Rebuilds after a hit's text or explanation, which are read on demand, met damage. Returns notes."""
        notes: list[str] = []
        self._session.condemn(error, notes)
        self._session.open(True, Update(notes))
        return notes

    def watcher(
        self,
        poll: bool = False,
        on_commit: Callable[[], None] | None = None,
        on_update: Callable[[Update], None] | None = None,
        progress: Progress | None = None,
    ) -> Watcher:
        """Keeps the folder's own index current: in its `run` until its `stop`, or in a thread during a `with` block.

        `on_commit` is called after catching up and after each batch of changes; `on_update`, with whatever there is
        to tell. Both run on the watcher's own thread, and what they raise ends it.
        """
        from bm25cli.indexing.watching.watcher import Watcher
        from bm25cli.store.location import Location

        places = list(self._places)
        if len(places) != 1 or places[0].files:
            raise Bm25Error("a watcher takes one folder; name the folder that holds the files")
        return Watcher(Location(places[0].folder, self.options), poll, on_commit, on_update, progress)

    def files(self, options: SearchOptions | None = None) -> list[str]:
        """The files that a search would cover, as it would print them."""
        from bm25cli.search.filters import selected_files
        from bm25cli.search.path_order import labels_in_order

        def labels(snapshot: Snapshot) -> list[str]:
            return labels_in_order(snapshot, selected_files(snapshot, options or _DEFAULTS))

        return self.with_snapshot(labels, (options or _DEFAULTS).refresh, [], options)

    def skipped(self) -> list[tuple[str, str]]:
        """Each file or folder that is not searched, with the reason."""
        from bm25cli.inventory import skipped_files

        return self.with_snapshot(lambda snapshot: skipped_files(snapshot, self.options), True, [])

    def explain(self, query: str, place: str, options: SearchOptions | None = None) -> Explanation:
        """`place` is FILE, for its best passage, or FILE:LINE."""
        chosen = (options or _DEFAULTS).but(top=None, by_file=False, max_count=None, sort="score", read_text=True)
        return self.with_snapshot(
            lambda snapshot: explain_place(snapshot, self.analyzer, chosen, query, place), chosen.refresh, [], chosen
        )

    def near_spellings(self, word: str) -> list[str]:
        """Indexed words that are one slip of the keyboard away, the most frequent first."""
        from bm25cli.search.vocabulary import near_spellings

        return self._words_like(word, near_spellings)

    def longer_words(self, word: str) -> list[str]:
        """Indexed words that hold this one, the most frequent first."""
        from bm25cli.search.vocabulary import longer_words

        return self._words_like(word, longer_words)

    def _words_like(self, word: str, find: Callable[[Snapshot, Analyzer, bytes], list[str]]) -> list[str]:
        scanner, data = self.analyzer.scanner, word.encode(errors="replace")
        scanner.scan(data, 0, len(data))
        if scanner.count != 1 or scanner.marker(0):
            return []
        spelling = scanner.spelling(scanner.spell(0))
        return self.with_snapshot(lambda snapshot: find(snapshot, self.analyzer, spelling), False, [])

    def status(self) -> list[Status]:
        """One for each PATH that has an index. Nothing is built or updated."""
        from bm25cli.inventory import statuses

        return statuses(self._places)

    def check(self) -> list[str]:
        """Verifies every byte, and returns the faults."""
        from bm25cli.inventory import check

        return check(self._places)

    def forget(self) -> list[str]:
        """Deletes the PATHs' own indexes, whatever their options, and returns the folders that had one."""
        from bm25cli.inventory import forget_roots
        from bm25cli.store.location import Location

        self._session.drop_snapshot()
        roots = {place.folder for place in self._places}
        return forget_roots(roots, {Location(root, self.options).folder: root for root in roots})

    def close(self) -> None:
        self._session.drop_snapshot()
        self._places.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _checked(options: IndexOptions) -> IndexOptions:
    if options.encoding:
        from bm25cli.sources.encoding import checked_encoding

        options = options.but(encoding=None if options.encoding == "auto" else checked_encoding(options.encoding))
    if options.dictionary:
        if not os.path.isfile(options.dictionary):
            raise Bm25Error(f"the dictionary {options.dictionary} is not a file")
        options = options.but(dictionary=os.path.realpath(options.dictionary))
    return options


def analyze(text: str, options: IndexOptions | None = None) -> list[Token]:
    """The terms that a text is indexed under."""
    return Analyzer(_checked(options or IndexOptions())).tokens(text.encode(errors="replace"))


def kernels_compiled() -> bool:
    from bm25cli.kernels import COMPILED

    return COMPILED
