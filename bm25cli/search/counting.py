"""Visits every hit of a ranked search without making an object of each: what groups, histograms and counts rest on."""

from __future__ import annotations

from itertools import groupby
from operator import itemgetter
from zlib import crc32

from bm25cli.analysis.logs import record_cutter
from bm25cli.kernels.buffers import cast
from bm25cli.kernels.shards import Scope, Shard
from bm25cli.search.execution import EXCLUDED, IN_TEXT, REQUIRED, Execution
from bm25cli.sources.encoding import to_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.kernels.leaders import Candidate
    from bm25cli.search.filters import Filters
    from bm25cli.search.snapshot import Snapshot, View

    Extent = tuple[int, int, int]  # the numbers of a view, a shard and an extent

_FIRST_STRETCH = 1 << 14  # passages
_ROUND = 1 << 14  # hits that a stretch should hold; a larger heap falls out of the processor's cache
_WORTH_AN_EXTENT = 64  # records; fewer are read one by one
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
        """By "path" the hits come in that order. By "time" they come in none, but have their times in place 1."""
        size = _FIRST_STRETCH
        extents = self._extents()
        while stretch := _take(extents, size):
            ranker = _Stretch(self._filters, stretch, order).ranker
            found, after = 0, None
            while count := (leaders := ranker.collect(16 * _ROUND, after)).sort():
                batch = list(map(leaders.get, range(count)))
                found, after = found + count, batch[-1]
                yield list(self._confirmed(batch)) if self._needs_order else batch
                if self._reads_left < 0:
                    raise OverBudgetError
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
        """Those whose words stand together where they must, in the order of paths."""
        execution = self.execution
        scorer, snapshot = execution.scorer, execution.context.snapshot
        for view, file, shard, extent, candidates in by_extent(snapshot, sorted(batch, key=itemgetter(2, 3))):
            scorer.enter(view.scope, view.shards[shard].segment)
            doubts = {}
            for candidate in candidates:
                scorer.score(candidate[7], file)
                if unsure := scorer.unsure():
                    doubts[candidate] = unsure
                    self._reads_left -= 1
                    if self._reads_left < 0:
                        candidates = candidates[: candidates.index(candidate) + 1]
                        break
            log_format = view.catalog.traits(file).log_format if doubts else ""
            records = iter(records_in(view, file, shard, extent, list(doubts)) if log_format else ())
            for candidate in candidates:
                verdict: bool | None = True
                if candidate in doubts:
                    record = next(records, None)
                    verdict = None if record is None else self._glance(record, log_format, doubts[candidate])
                if verdict:
                    yield candidate
                elif verdict is None and execution.confirm(hit := execution.hit_for(candidate)):
                    yield hit.candidate
            if self._reads_left < 0:
                return

    def _glance(self, record: bytes, log_format: str, unsure: list[tuple[int, int]]) -> bool | None:
        """Settles the two usual cases: the record is a hit as it was scored, or it lacks what is required."""
        context, roles = self.execution.context, self.execution.roles
        reading = record_cutter(log_format).read(record)
        matcher, context.read_last = context.matcher, None
        matcher.read(record, *((reading.start, reading.stop) if reading and reading.stop else (0, 0)))
        for number, place in unsure:
            clause, role = roles[number]
            if place != IN_TEXT or role & EXCLUDED or len(clause.patterns) > 1:
                return None
            if not matcher.find(clause.patterns[0], 1):
                return False if role & REQUIRED or len(roles) == 1 else None
        return True


def by_extent(snapshot: Snapshot, batch: list[Candidate]) -> Iterator[tuple[View, int, int, int, list[Candidate]]]:
    """Runs of neighbours, each with its view and its numbers of file, shard and extent."""
    extents = [[segment.column("extent").get for segment in view.catalog.segments] for view in snapshot.views]
    for (number, shard, extent), run in groupby(batch, lambda c: (c[5], c[6], extents[c[5]][c[6]](c[7]))):
        view, candidates = snapshot.views[number], list(run)
        yield view, candidates[0][2] - view.scope.base, shard, extent, candidates


def records_in(view: View, file: int, shard: int, extent: int, candidates: list[Candidate]) -> list[bytes | None]:
    """The text of each, or None for one that is no longer as it was indexed."""
    stored = view.catalog.segments[shard]
    source = view.reader.open(file)
    if source is not None and len(candidates) >= _WORTH_AN_EXTENT:
        data = source.read(stored.of_extent("start", extent), stored.of_extent("bytes", extent))
        if crc32(data) == stored.of_extent("checksum", extent):
            data = to_utf8(data, view.catalog.traits(file).encoding)
            offset, last = stored.segment.offsets.get, stored.segment.end_of(extent) - 1
            return [data[offset(c[7]) : offset(c[7] + 1) if c[7] < last else None] for c in candidates]
    texts = [view.reader.passage(file, shard, candidate[7]) for candidate in candidates]
    return [text.data if text is not None and text.is_as_indexed else None for text in texts]


def _take(extents: Iterator[tuple[Extent, int]], passages: int) -> list[Extent]:
    taken = []
    for extent, size in extents:
        taken.append(extent)
        passages -= size
        if passages <= 0:
            break
    return taken
