"""Visits every hit of a ranked search without making an object of each: what groups, histograms and counts rest on."""

from __future__ import annotations

from bm25cli.analysis.logs import record_cutter
from bm25cli.kernels.batches import Batch
from bm25cli.kernels.buffers import cast
from bm25cli.kernels.shards import Scope, Shard
from bm25cli.search.execution import EXCLUDED, IN_TEXT, REQUIRED, Execution
from bm25cli.search.logs.record_runs import Run, runs_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from bm25cli.kernels.leaders import Candidate
    from bm25cli.search.files.snapshot import View
    from bm25cli.search.filters import Filters
    from bm25cli.search.passages import PassageHit

    Extent = tuple[int, int, int]  # the numbers of a view, a shard and an extent

_FIRST_STRETCH = 1 << 14  # passages
_ROUND = 3500  # hits that a stretch should hold; a larger heap falls out of the processor's cache
_LARGEST_ROUND = 1 << 18
_LARGEST_STRETCH = 8 * _LARGEST_ROUND  # a burst of hits is ranked anew for each round that it fills
_NO_OWNER = (-1).to_bytes(4, signed=True)


class _Stretch(Execution):
    """Sees only some extents, so that a round costs what they hold and not what the index does."""

    def __init__(self, filters: Filters, scopes: list[Scope]) -> None:
        self._narrowed = scopes
        super().__init__(filters.context, filters.roles, filters.allowed, "path", records=filters.records)

    def _scopes(self) -> list[Scope]:
        return self._narrowed


class _ScopeMaker:
    """Makes scopes that have only some of a view's extents."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._mask = memoryview(view.in_scope)
        self._owners = [view.catalog.owners(shard) for shard in range(len(view.shards))]
        self._empty = [self._shard(shard, ()) for shard in range(len(view.shards))]

    def _shard(self, shard: int, extents: Iterable[int]) -> Shard:
        owners = cast(bytearray(_NO_OWNER * len(self._owners[shard])), "i")
        for extent in extents:
            owners[extent] = self._owners[shard][extent]
        return Shard(self._view.shards[shard].segment, owners, self._mask)

    def scope(self, extents: Mapping[int, list[int]]) -> Scope:
        """`extents` has them by shard."""
        view = self._view
        shards = [self._shard(at, extents[at]) if at in extents else empty for at, empty in enumerate(self._empty)]
        return Scope(shards, view.catalog.names.segment, self._mask, view.folder_row, view.scope.base)


class HitCounter:
    """`most_reads` limits the passages whose text is read to check the order of words."""

    def __init__(self, filters: Filters, logs_only: bool, most_reads: float = float("inf")) -> None:
        self._filters = filters
        self._logs_only = logs_only
        self._reads_left = most_reads
        self.execution = filters.execution("path")
        self._needs_order = any(clause.needs_order for clause, _ in filters.roles)

    @property
    def is_over_budget(self) -> bool:
        """If so, the last batch lacks some of its hits."""
        return self._reads_left < 0

    def batches(self, in_order: bool) -> Iterator[Batch]:
        """The order is that of paths and of places in a file."""
        size = _FIRST_STRETCH
        extents = self._extents()
        makers = [_ScopeMaker(view) for view in self._filters.context.snapshot.views]
        while any(stretch := _take(extents, size, len(makers))):
            ranker = _Stretch(self._filters, list(map(_ScopeMaker.scope, makers, stretch))).ranker
            found, after, is_full = 0, None, True
            while is_full:
                batch = Batch(ranker.collect(_LARGEST_ROUND, after), in_order or self._needs_order)
                found, after, is_full = found + batch.count, batch.last, batch.count == _LARGEST_ROUND
                if self._needs_order:
                    batch.keep_only(self._confirmed(batch))
                yield batch
            size = max(min(8 * size, size * _ROUND // (found + 1), _LARGEST_STRETCH), _FIRST_STRETCH)

    def folded_hits(self) -> Iterator[PassageHit]:
        """In order. The first of a run of records stands for them all."""
        execution = self.execution
        for batch in self.batches(in_order=True):
            for run in runs_in(execution.context.snapshot, batch):
                if run.log_format:
                    hit = execution.hit_for(batch.candidate(run.first))
                    hit.repeats = run.end - run.first
                    yield hit
                else:
                    yield from map(execution.hit_for, run.candidates())

    def _extents(self) -> Iterator[tuple[Extent, int]]:
        """In the order of paths and of places in a file, each with its number of passages."""
        for number, view in enumerate(self._filters.context.snapshot.views):
            allowed = self.execution.allowed[number]
            found = []
            for shard, segment in enumerate(view.catalog.segments):
                if segment.records or not self._logs_only:
                    starts = segment.column("extent start")
                    sizes = segment.column("extent records" if self._logs_only else "extent passages")
                    for extent, file in enumerate(view.catalog.owners(shard)):
                        if 0 <= file < len(allowed) and allowed[file] and (size := sizes.get(extent)):
                            found.append((file, starts.get(extent), shard, extent, size))
            yield from (((number, shard, extent), size) for _, _, shard, extent, size in sorted(found))

    def _confirmed(self, batch: Batch) -> list[Candidate]:
        """Those whose words stand together where they must."""
        confirmed: list[Candidate] = []
        for run in runs_in(self.execution.context.snapshot, batch):
            confirmed += self._confirmed_in(run)
            if self.is_over_budget:
                break
        return confirmed

    def _confirmed_in(self, run: Run) -> Iterator[Candidate]:
        execution, scorer = self.execution, self.execution.scorer
        cutter = record_cutter(run.log_format) if run.log_format else None
        records = None
        for at, candidate in enumerate(run.candidates()):
            scorer.enter(run.view.scope, run.segment)
            scorer.score(candidate[7], run.file)
            verdict: bool | None = True
            if unsure := scorer.unsure():
                self._reads_left -= 1
                records = records or (run.records() if cutter else None)
                record = records[at] if records else None
                verdict = self._glance(record, cutter.stamp_in(record), unsure) if record and cutter else None
            if verdict:
                yield candidate
            elif verdict is None and execution.confirm(hit := execution.hit_for(candidate)):
                yield hit.candidate
            if self.is_over_budget:
                return

    def _glance(self, record: bytes, stamp: tuple[int, int], unsure: list[tuple[int, int]]) -> bool | None:
        """Settles the two usual cases: the record is a hit as it was scored, or it lacks what is required."""
        roles = self.execution.roles
        matcher = self.execution.context.matcher_on(record, stamp)
        for number, place in unsure:
            clause, role = roles[number]
            if place != IN_TEXT or role & EXCLUDED or len(clause.patterns) > 1:
                return None
            if not matcher.find(clause.patterns[0], 1):
                return False if role & REQUIRED or len(roles) == 1 else None
        return True


def _take(extents: Iterator[tuple[Extent, int]], passages: int, views: int) -> list[dict[int, list[int]]]:
    """The next extents, by view and shard."""
    taken: list[dict[int, list[int]]] = [{} for _ in range(views)]
    for (view, shard, extent), size in extents:
        taken[view].setdefault(shard, []).append(extent)
        passages -= size
        if passages <= 0:
            break
    return taken
