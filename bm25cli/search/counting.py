"""Visits every hit of a ranked search without making an object of each: what groups, histograms and counts rest on."""

from __future__ import annotations

from bm25cli.kernels.buffers import cast
from bm25cli.kernels.shards import Scope, Shard
from bm25cli.search.execution import Execution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.kernels.leaders import Candidate
    from bm25cli.search.filters import Filters

    Extent = tuple[int, int, int]  # the numbers of a view, a shard and an extent

_FIRST_STRETCH = 1 << 14  # passages
_ROUND = 1 << 14  # hits that a stretch should hold; a larger heap falls out of the processor's cache
_NO_OWNER = (-1).to_bytes(4, signed=True)


class OverBudgetError(Exception):
    """The counting has read as many passages as it was allowed to."""


class _Stretch(Execution):
    """Sees only some extents, so that a round costs what they hold and not what the index does."""

    def __init__(self, filters: Filters, extents: Sequence[Extent], order: str) -> None:
        self._extents = extents
        super().__init__(filters.context, filters.roles, filters.allowed, order)
        if records := filters.records:
            self.ranker.set_filter(records.since, records.until, records.level)

    def _scopes(self) -> list[Scope]:
        scopes = []
        for number, view in enumerate(self.context.snapshot.views):
            catalog, mask = view.catalog, memoryview(view.in_scope)
            real = [catalog.owners(shard) for shard in range(len(view.shards))]
            owners = [cast(bytearray(_NO_OWNER * len(each)), "i") for each in real]
            for of_view, shard, extent in self._extents:
                if of_view == number:
                    owners[shard][extent] = real[shard][extent]
            shards = [Shard(shard.segment, each, mask) for shard, each in zip(view.shards, owners, strict=True)]
            scopes.append(Scope(shards, catalog.names.segment, mask, view.folder_row, view.scope.base))
        return scopes


class Counter:
    """`most_reads` limits the passages whose text is read to check the order of words."""

    def __init__(self, filters: Filters, logs_only: bool, most_reads: float = float("inf")) -> None:
        self._filters = filters
        self._logs_only = logs_only
        self._reads_left = most_reads
        self.execution = filters.execution("path")
        self._needs_order = any(clause.needs_order for clause, _ in filters.roles)

    def batches(self, order: str) -> Iterator[list[Candidate]]:
        """By "path" the hits come in that order. By "time" only each batch is sorted, and has times in place 1."""
        size = _FIRST_STRETCH
        extents = self._extents()
        while stretch := _take(extents, size):
            ranker = _Stretch(self._filters, stretch, order).ranker
            found, after = 0, None
            while count := (leaders := ranker.collect(16 * _ROUND, after)).sort():
                batch = list(map(leaders.get, range(count)))
                found, after = found + count, batch[-1]
                yield list(self._confirmed(batch)) if self._needs_order else batch
                if count < 16 * _ROUND:
                    break
            size = max(min(8 * size, size * _ROUND // (found + 1)), _FIRST_STRETCH)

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

    def _confirmed(self, batch: list[Candidate]) -> Iterator[Candidate]:
        execution = self.execution
        scorer, scopes = execution.scorer, execution.scopes
        for candidate in batch:
            scope = scopes[candidate[5]]
            scorer.enter(scope, scope.shards[candidate[6]].segment)
            scorer.score(candidate[7], candidate[2] - scope.base)
            if not scorer.unsure():
                yield candidate
                continue
            self._reads_left -= 1
            if self._reads_left < 0:
                raise OverBudgetError
            hit = execution.hit_for(candidate)
            if execution.confirm(hit):
                yield hit.candidate


def _take(extents: Iterator[tuple[Extent, int]], passages: int) -> list[Extent]:
    taken = []
    for extent, size in extents:
        taken.append(extent)
        passages -= size
        if passages <= 0:
            break
    return taken
