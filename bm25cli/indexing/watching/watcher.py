"""The watcher's loop: when to index, when to scan, when to merge."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from math import inf
from threading import Event, Thread
from time import monotonic, process_time
from typing import TYPE_CHECKING, Self

from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.indexing.freshness import Changes, find_changes, find_changes_at
from bm25cli.indexing.keeper import Update
from bm25cli.indexing.watching.builder import DelegatingKeeper
from bm25cli.indexing.watching.ledger import EVERYTHING, Ledger
from bm25cli.indexing.watching.post import Post
from bm25cli.store.catalog import Catalog
from bm25cli.store.location import Location
from bm25cli.store.lock import watcher_of

if TYPE_CHECKING:
    from bm25cli.indexing.build import Progress

_ROUND_SECONDS = 1.0  # between looks at what causes no event, and the least between batches that no search asked for
_RETRY_SECONDS = 5.0
_SAFETY_SCAN_SECONDS = 60.0
# Each kind of work is followed by a rest of so many times the time that it took.
_REST_AFTER_BATCH = 4
_REST_AFTER_POLL = 50
_REST_AFTER_CHECK = 1000
_LONGEST_REST_AFTER_BATCH = 10.0

_IDLE_SECONDS = 1.5
_BATCHES_PER_MERGE = 6  # when it is never idle
_BRIEF_MERGE_BYTES = 1 << 20
_MOST_POSTPONED = 48  # batches; by then the unmerged segments cost searches more than waiting once does


class _InterruptedError(Exception):
    """The work in hand is dropped, for a stop or for a search."""


def _return_free_memory() -> None:
    """The GNU C library would keep all that the largest batch ever needed."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


class Watcher:
    """`run` works until `stop`. As a context manager it runs on a thread of its own, and is current on entry."""

    def __init__(
        self,
        location: Location,
        poll: bool = False,
        on_commit: Callable[[], None] | None = None,
        on_update: Callable[[Update], None] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.root = os.fsdecode(location.root)
        self.files = 0
        self.is_ready = False  # it has caught up
        self._location = location
        self._on_commit = on_commit
        self._on_update = on_update
        self._progress = progress
        self._keeper = DelegatingKeeper(location, self._at_progress)
        self._ledger = Ledger()
        self._notes: list[str] = []
        self._post = Post(location, self._ledger, poll, self._notes)
        self._commit = self._announced = b""
        self._state = ""  # why it is not at work, as last reported
        self._is_merging = False
        self._batches = 0
        self._unmerged = 0  # batches
        self._next_batch = self._next_look = self._next_scan = 0.0
        self._next_merge = inf
        self._poll_seconds = _ROUND_SECONDS
        self._started = Event()
        self._failure: BaseException | None = None

    def run(self) -> None:
        try:
            while not self._ledger.is_stopped:
                self._turn()
        except _InterruptedError:
            pass
        finally:
            self._post.leave()
            self._keeper.close()

    def stop(self) -> None:
        """From any thread, or from a callback."""
        self._ledger.stop()

    def _turn(self) -> None:
        update = Update()
        pause = _ROUND_SECONDS
        try:
            is_at_work = self._attend(update)
        except (OSError, Bm25Error) as error:
            if not self.is_ready:
                raise
            self._enter(f"cannot update the index, and will try again: {error}", update)
            self._post.leave()
            is_at_work, pause = False, _RETRY_SECONDS
        self._keeper.rest()
        self._report(update, is_settled=not is_at_work or self._ledger.due() == inf or self._batches > 2)
        if is_at_work:
            until = min(monotonic() + pause, self._next_scan, self._next_merge)
            self._ledger.sleep(until if self.is_ready else 0, self._next_batch)
        else:
            self._ledger.start_batch()
            self._ledger.finish_batch(b"", ())
            self._ledger.sleep(monotonic() + pause, inf)

    def _attend(self, update: Update) -> bool:
        """Does the one thing that is due. False if there is nothing that this watcher can work on."""
        if not os.path.isdir(self.root):
            self._post.leave()
            self._enter(f"{self.root} is gone; waiting for it to come back", update)
            return False
        if not (self._post.is_held() or self._post.take()):
            self._stand_by(update)
            return False
        now = monotonic()
        if now >= self._next_look and not self._ledger.is_awaited:
            began = process_time()
            self._post.hearing.look()
            self._next_look = now + min(_REST_AFTER_CHECK * (process_time() - began), _SAFETY_SCAN_SECONDS)
        is_due = self._ledger.is_awaited or now >= min(max(self._ledger.due(), self._next_batch), self._next_scan)
        if self._unmerged >= _MOST_POSTPONED:
            self._merge(update)
        elif is_due or not self.is_ready or self._location.latest_commit() != self._commit:
            self._batch(update)
        elif now >= self._next_merge:
            self._merge(update)
        self._state = ""
        return True

    def _stand_by(self, update: Update) -> None:
        other = watcher_of(self._location.folder)
        self._enter(f"process {other} keeps this index current; this one takes over if it ends", update)
        if not self.is_ready:
            self.files = self._keeper.refresh(update).files
        self._commit = self._location.latest_commit()
        self._next_scan = 0

    def _batch(self, update: Update) -> None:
        began = monotonic()
        paths = self._ledger.start_batch()
        is_scan_due = monotonic() >= self._next_scan or EVERYTHING in paths
        found: set[bytes] = set()

        def find(catalog: Catalog) -> Changes:
            # Another process's commit may be a half-finished one.
            if catalog.manifest.commit == self._commit and not is_scan_due:
                return find_changes_at(catalog, self._location.options.follow, paths)
            changes = self._scan(catalog)
            found.update(changes.files)
            return changes

        catalog = self._keeper.apply(update, find, merge=False)
        if catalog.manifest.commit != self._commit:
            self._unmerged += 1
            self._next_merge = monotonic() + (_IDLE_SECONDS if self._unmerged < _BATCHES_PER_MERGE else 0)
            rest = min(_REST_AFTER_BATCH * (monotonic() - began), _LONGEST_REST_AFTER_BATCH)
            self._next_batch = monotonic() + max(_ROUND_SECONDS, rest)
        if is_scan_due and self._next_scan <= monotonic():  # there was no index to scan
            self._next_scan = monotonic() + _ROUND_SECONDS
        self._batches += 1
        self._ledger.finish_batch(*self._cover(catalog, {EVERYTHING} if EVERYTHING in paths else paths | found))
        if not self._post.hearing.is_complete and self._next_scan > monotonic() + self._poll_seconds:
            self._next_scan = monotonic() + self._poll_seconds

    def _scan(self, catalog: Catalog) -> Changes:
        began = process_time()
        changes = find_changes(catalog, self._location.options.follow)
        spent = process_time() - began
        self._poll_seconds = max(_ROUND_SECONDS, _REST_AFTER_POLL * spent)
        self._next_scan = monotonic() + max(_SAFETY_SCAN_SECONDS, _REST_AFTER_CHECK * spent)
        return changes

    def _cover(self, catalog: Catalog, paths: set[bytes]) -> tuple[bytes, set[bytes]]:
        self._commit, self.files = catalog.manifest.commit, catalog.files
        try:
            return self._post.cover(catalog, paths)
        except DamagedIndexError as error:
            self._keeper.condemn(error, Update(self._notes))
            return b"", {EVERYTHING}

    def _merge(self, update: Update) -> None:
        before = 0

        def find(catalog: Catalog) -> Changes:
            nonlocal before
            if catalog.manifest.commit != self._commit:
                raise _InterruptedError
            before = len(catalog.segments)
            return Changes()

        self._is_merging = True
        try:
            catalog = self._keeper.apply(update, find, always=True)
        except _InterruptedError:
            self._unmerged = min(self._unmerged, _MOST_POSTPONED - 1)
            self._next_merge = monotonic() + _IDLE_SECONDS
            return
        finally:
            self._is_merging = False
        # One merge can make another due.
        self._unmerged, self._next_merge = 0, monotonic() if len(catalog.segments) < before else inf
        if self._announced == self._commit and not update.indexed:
            self._announced = catalog.manifest.commit
        self._ledger.vouch(*self._cover(catalog, set()))
        _return_free_memory()

    def _at_progress(self, done: int, total: int) -> None:
        is_in_the_way = self._is_merging and self._ledger.is_awaited and self._unmerged < _MOST_POSTPONED
        if self._ledger.is_stopped or (is_in_the_way and total - done > _BRIEF_MERGE_BYTES):
            raise _InterruptedError
        if self._progress is not None and not self._is_merging:
            self._progress(done, total)

    def _enter(self, state: str, update: Update) -> None:
        if state != self._state:
            self._state = state
            update.notes.append(state)

    def _report(self, update: Update, is_settled: bool) -> None:
        update.notes += self._notes
        self._notes.clear()
        has_just_settled = is_settled and not self.is_ready
        self.is_ready |= is_settled
        is_new = self.is_ready and self._commit not in (self._announced, b"")
        has_news = has_just_settled or update.notes or update.indexed or update.removed
        if has_news and self._on_update is not None:
            with self._ledger.away():
                self._on_update(update)
        if is_new:
            self._announced = self._commit
            if self._on_commit is not None:
                with self._ledger.away():
                    self._on_commit()
        if self.is_ready:
            self._started.set()

    def __enter__(self) -> Self:
        def work() -> None:
            try:
                self.run()
            except BaseException as error:
                self._failure = error
            self._started.set()

        self._thread = Thread(target=work, name="bm25 watcher", daemon=True)
        self._thread.start()
        self._started.wait()
        if self._failure is not None:
            raise self._failure
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self._thread.join()
        if self._failure is not None:
            raise self._failure
