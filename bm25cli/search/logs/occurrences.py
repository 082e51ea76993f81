"""When the hits occurred, and what times the logs cover."""

from __future__ import annotations

from bm25cli.analysis.levels import LEVELS
from bm25cli.hits import Results
from bm25cli.kernels.clock import NO_TIME, NO_YEAR, kind_in
from bm25cli.kernels.time_counts import TimeCounts
from bm25cli.search.dispatch import find_hits, prepare
from bm25cli.search.filters import Filters, selected_files
from bm25cli.search.logs.clocks import Clocks, Zone, milliseconds_of
from bm25cli.search.logs.counting import HitCounter
from bm25cli.search.logs.record_filter import log_files, unclear_dates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.leaders import Timeline
    from bm25cli.options import SearchOptions
    from bm25cli.search.files.snapshot import Snapshot
    from bm25cli.store.segment import SegmentFile

_QUICK_COUNT = 5000
_QUICK_READS = 1000


class Occurrences:
    """Unless it `is_complete`, there are at least `count`, and the times are left out."""

    def __init__(self, count: int, first: datetime | None, last: datetime | None, is_complete: bool) -> None:
        self.count = count
        self.first = first
        self.last = last
        self.is_complete = is_complete


def count_times(
    counts: TimeCounts, snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, results: Results,
    quick: bool = False,
) -> bool:  # fmt: skip
    """Adds the hits in logs to `counts`. False if it was to be `quick` and stopped early."""
    every = options.but(group=False, top=None, sort="path", by_file=False, unit="passage", read_text=False)
    hits = find_hits(snapshot, analyzer, every, query, results)
    if results.exact or options.max_count:
        for count, hit in enumerate(hits):
            if quick and count == _QUICK_READS:
                return False
            if hit.is_record:
                counts.add(milliseconds_of(hit.time), LEVELS.index(hit.level or "unknown"))
        return True
    context = prepare(snapshot, analyzer, every, query)
    counter = HitCounter(Filters(context, []), True, _QUICK_READS if quick else float("inf"))
    scopes = [view.scope for view in snapshot.views]
    for batch in counter.batches(in_order=False):
        counts.add_batch(batch, scopes, context.clocks.timelines)
        if counter.is_over_budget or (quick and counts.count + counts.undated > _QUICK_COUNT):
            return False
    return True


def occurrences(snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, quick: bool) -> Occurrences:
    counts = TimeCounts(NO_TIME + 1, -NO_TIME)
    is_complete = count_times(counts, snapshot, analyzer, options, query, Results(), quick)
    count = counts.count + counts.undated
    if not is_complete:
        return Occurrences(min(count, _QUICK_COUNT), None, None, False)
    if not counts.count or unclear_dates(log_files(snapshot, selected_files(snapshot, options)), options):
        return Occurrences(count, None, None, True)
    zone = Zone(options.tz)
    return Occurrences(count, zone.moment(counts.first), zone.moment(counts.last), True)


def time_range(snapshot: Snapshot, options: SearchOptions) -> tuple[datetime, datetime] | None:
    clocks = Clocks(snapshot, options)
    times = []
    for view, allowed, timeline in zip(
        snapshot.views, selected_files(snapshot, options), clocks.timelines, strict=True
    ):
        segments = view.catalog.segments
        for file in filter(allowed.__getitem__, view.logs()):
            extents = [(segments[at], extent) for at, extent in view.extents_of(file)]
            extents = [(segment, extent) for segment, extent in extents if segment.of_extent("with time", extent)]
            for at, (segment, extent) in enumerate(extents):
                times += _times_in(segment, extent, timeline, file, at in (0, len(extents) - 1))
    first, last = clocks.moment(min(times, default=NO_TIME)), clocks.moment(max(times, default=NO_TIME))
    return (first, last) if first and last else None


def _times_in(stored: SegmentFile, extent: int, timeline: Timeline, file: int, is_an_end: bool) -> list[int]:
    """An extent's oldest and newest time. Where its summary cannot tell, only the ends of a file are worth reading."""
    segment = stored.segment
    segment.load()
    kind = segment.clocks.get(extent)
    if kind <= NO_YEAR:
        ends = [timeline.utc(column.get(extent), kind, file) for column in (segment.oldest, segment.newest)]
        if ends[0] <= ends[1]:  # or else it crosses a New Year
            return ends
    elif not is_an_end:
        return []
    passages = range(segment.firsts.get(extent), segment.end_of(extent))
    times = {timeline.utc(segment.stamps.get(at), kind_in(segment.marks.get(at)), file) for at in passages}
    times.discard(NO_TIME)
    return [min(times), max(times)]
