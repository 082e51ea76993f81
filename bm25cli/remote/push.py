"""Brings a cluster's index in step with a folder: finds what it lacks, and what it should no longer have."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bm25cli.api import Index
from bm25cli.errors import Bm25Error
from bm25cli.folders import cache_folder
from bm25cli.options import SearchOptions
from bm25cli.remote.bulk import Sender
from bm25cli.remote.cluster import Cluster
from bm25cli.remote.documents import Documents
from bm25cli.remote.files import ChangedError, LocalFile, has_gone
from bm25cli.remote.ledger import Ledger, State, file_key
from bm25cli.remote.rounds import Job, Report, Rounds
from bm25cli.remote.schema import Layout, open_for_push
from bm25cli.search.files.snapshot import Snapshot, View
from bm25cli.search.logs.clocks import Clocks
from bm25cli.search.logs.zones import zone
from bm25cli.store.catalog import PENDING
from bm25cli.store.lock import WriterLock

_PASSES = 3


class Pusher:
    def __init__(
        self,
        cluster: Cluster,
        host: str | None = None,
        options: SearchOptions | None = None,
        layout: Layout | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """Of `options`, tz and date_order fix the records' times, and k1 and b go into a new index."""
        self.cluster = cluster
        self.host = socket.gethostname() if host is None else host
        if not (0 < len(self.host) < 256 and self.host.isprintable()) or set(self.host) & set(" *:"):
            raise Bm25Error("a host's name has up to 255 characters and no space, * or :; give another with --host")
        if cluster.address.is_pattern:
            raise Bm25Error("a push goes to one index, so its name cannot hold * or a comma")
        self._options = options or SearchOptions()
        zone(self._options.tz)  # refuses an unknown one before anything is written
        self._layout = layout or Layout()
        self._progress = progress or (lambda done, total: None)
        self._ledger: Ledger | None = None

    def open(self, index: Index, notes: list[str]) -> str:
        """Creates the cluster's index if need be, and returns the name to write to."""
        self.cluster.patience = 0  # a wrong URL should fail at once
        alias = open_for_push(self.cluster, index.options, self._options, self._layout, notes).name
        self.cluster.patience = self.cluster.timeout
        return alias

    def push(self, index: Index, refresh: bool = True) -> Report:
        """`index` is of one PATH, the same at every call. Without `refresh` the local index is taken as it stands,
        and the cluster shows the changes in its own time."""
        report = Report()
        alias = self.open(index, report.notes)
        with self._turn(alias):
            for _ in range(_PASSES if refresh else 1):
                report.changing = []
                index.with_snapshot(lambda snapshot: self._pass(index, snapshot, alias, report), refresh, report.notes)
                if not report.changing:
                    break
        if refresh:
            report.problems += [f"{label}: it kept changing as it was read; push again" for label in report.changing]
            self.cluster.refresh(alias)
        report.notes, report.problems = list(dict.fromkeys(report.notes)), list(dict.fromkeys(report.problems))
        return report

    @contextmanager
    def _turn(self, alias: str) -> Iterator[None]:
        """One host's pushes to one index take turns."""
        folder = os.path.join(cache_folder(), f"{file_key(self.host, alias.encode())}.push")
        os.makedirs(cache_folder(), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
        lock = WriterLock(folder)
        if not lock.acquire():
            raise Bm25Error("another push to this index is stopped in the middle of its work; resume or end it")
        try:
            yield
        finally:
            lock.release()

    def _pass(self, index: Index, snapshot: Snapshot, alias: str, report: Report) -> None:
        if len(snapshot.views) != 1 or not all(snapshot.views[0].place.files.values()):
            raise Bm25Error("a push takes one folder or one file")
        view = snapshot.views[0]
        root = os.path.join(view.place.folder, *view.place.files)
        report.problems += snapshot.problems
        ledger, self._ledger = self._ledger, None  # it is kept only if all goes well
        if ledger is None or ledger.alias != alias:
            ledger = Ledger(self.cluster, alias, self.host, root)
        else:
            ledger.reread(list(self._due(view, root, ledger)))
        jobs = list(self._jobs(self._due(view, root, ledger), ledger, report))
        documents = Documents(index.analyzer, Clocks(snapshot, self._options).timelines[0], self.host)
        rounds = Rounds(ledger, Sender(self.cluster, alias), documents, report, self._progress)
        if rounds.run(jobs):
            self._ledger = ledger

    def _due(self, view: View, root: bytes, ledger: Ledger) -> dict[bytes, LocalFile | None]:
        """The files that the cluster is behind on; None for those to remove."""
        due: dict[bytes, LocalFile | None] = {}
        unlisted = dict(ledger.states)
        for number in view.files():
            file = LocalFile(view, number, self._options)
            state = unlisted.pop(file.path, None)
            is_unknown = tuple(file.signature) == PENDING or (file.traits.skipped and file.traits.problem)
            if is_unknown or file.is_pushed(state):
                continue
            if view.extents_of(number):
                due[file.path] = file
            elif state:
                due[file.path] = None  # it is now empty or binary
        return due | {path: None for path, state in unlisted.items() if has_gone(path, state, view, root)}

    def _jobs(self, due: dict[bytes, LocalFile | None], ledger: Ledger, report: Report) -> Iterator[Job]:
        for path, file in due.items():
            before = ledger.states.get(path)
            if file is None:
                yield Job(path, State(ledger.states[path].depth), True)
                continue
            if file.has_doubtful_dates:
                report.notes.append(f"{file.label}: its dates were read month first; if wrong, use --date-order dmy")
            extents = file.extents()
            size = extents[-1].start + extents[-1].size
            try:
                kept = file.kept(before, size)
            except ChangedError:
                report.changing.append(file.label)
                continue
            if kept.size == size and kept.signature:
                extents = []  # it was only touched
            # The extent before the first that starts on the line may hold the line's start.
            first = max(sum(extent.line < kept.line for extent in extents) - 1, 0)
            yield Job(path, kept, bool(before and extents and not kept.is_settled), file, extents[first:])
