"""When the hits occurred, and what times the logs cover."""

from __future__ import annotations

from bm25cli.analysis.levels import LEVELS
from bm25cli.hits import Results
from bm25cli.kernels.clock import KIND_SHIFT, LEVEL_MASK, NO_YEAR
from bm25cli.search.counting import Counter, OverBudgetError
from bm25cli.search.dispatch import find_hits, prepare
from bm25cli.search.filters import Filters, selected_files
from bm25cli.search.records import log_files, unclear_dates
from bm25cli.search.timing import NO_TIME, Clocks, Zone, milliseconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from datetime import datetime

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.leaders import Timeline
    from bm25cli.options import SearchOptions
    from bm25cli.search.snapshot import Snapshot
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


def hit_times(
    snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, results: Results, quick: bool = False
) -> Iterator[tuple[list[int], list[int]]]:
    """The times and the levels of the hits in logs, in batches and in no order. A record without a time has NO_TIME."""
    every = options.but(group=False, top=None, sort="path", by_file=False, unit="passage", read_text=False)
    hits = find_hits(snapshot, analyzer, every, query, results)
    if results.exact or options.max_count:
        for count, hit in enumerate(hits):
            if quick and count == _QUICK_READS:
                raise OverBudgetError
            if hit.is_record:
                yield [milliseconds_of(hit.time)], [LEVELS.index(hit.level or "unknown")]
        return
    filters = Filters(prepare(snapshot, analyzer, every, query), [])
    marks = [
        [segment.column("marks").get if segment.records else int for segment in view.catalog.segments]
        for view in snapshot.views
    ]
    for batch in Counter(filters, True, _QUICK_READS if quick else float("inf")).batches("time"):
        times = [each[1] if each[1] != -NO_TIME else NO_TIME for each in batch]
        yield times, [] if quick else [marks[each[5]][each[6]](each[7]) & LEVEL_MASK for each in batch]


def occurrences(snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, quick: bool) -> Occurrences:
    count = 0
    ends: list[int] = []
    try:
        for times, _ in hit_times(snapshot, analyzer, options, query, Results(), quick):
            count += len(times)
            if quick and count > _QUICK_COUNT:
                return Occurrences(_QUICK_COUNT, None, None, False)
            if known := [time for time in times if time != NO_TIME] + ends:
                ends = [min(known), max(known)]
    except OverBudgetError:
        return Occurrences(count, None, None, False)
    if not ends or unclear_dates(log_files(snapshot, selected_files(snapshot, options)), options):
        return Occurrences(count, None, None, True)
    zone = Zone(options.tz)
    return Occurrences(count, zone.moment(ends[0]), zone.moment(ends[1]), True)


def time_range(snapshot: Snapshot, options: SearchOptions) -> tuple[datetime, datetime] | None:
    clocks = Clocks(snapshot, options)
    times = []
    for view, allowed, timeline in zip(
        snapshot.views, selected_files(snapshot, options), clocks.timelines, strict=True
    ):
        segments = view.catalog.segments
        files = {file for at, each in enumerate(segments) if each.records for file in view.catalog.owners(at)}
        for file in sorted(file for file in files if 0 <= file < len(allowed) and allowed[file]):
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
    times = {timeline.utc(segment.stamps.get(at), segment.marks.get(at) >> KIND_SHIFT & 7, file) for at in passages}
    times.discard(NO_TIME)
    return [min(times), max(times)]
