"""Counts hits in stretches of time that start at round readings of the clock."""

from __future__ import annotations

from bisect import bisect_right
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from bm25cli.analysis.levels import LEVELS
from bm25cli.hits import Results
from bm25cli.kernels.time_counts import MOST_BUCKETS, TimeCounts
from bm25cli.search.filters import selected_files
from bm25cli.search.logs import zones
from bm25cli.search.logs.clocks import Zone, milliseconds_of
from bm25cli.search.logs.occurrences import count_times, time_range
from bm25cli.search.logs.record_filter import log_files, require_date_order, require_times, time_window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from datetime import tzinfo

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.options import SearchOptions
    from bm25cli.search.files.snapshot import Snapshot

_STEPS = (
    ("second", 1, (1, 2, 5, 10, 15, 30)),
    ("minute", 60, (1, 2, 5, 10, 15, 30)),
    ("hour", 3600, (1, 2, 3, 6, 12)),
    ("day", 86_400, (1, 2)),
    ("week", 604_800, (1,)),
    ("month", 2_630_000, (1, 3)),
    ("year", 31_560_000, (1, 2, 5, 10, 50, 500)),
)
_YEARS = range(86_400_000, 253_000_000_000_000)  # the milliseconds that have a date in every zone


class Bucket:
    """The hits from `start` up to but not at `end`. `levels` counts them by level, with "unknown" for none."""

    def __init__(self, start: datetime, end: datetime) -> None:
        self.start = start
        self.end = end
        self.count = 0
        self.levels: dict[str, int] = {}


class Histogram:
    """Each bucket is `step` times the `unit` long, by the clock. There are none without a hit that has a time."""

    def __init__(self) -> None:
        self.buckets: list[Bucket] = []
        self.step = 1
        self.unit = "second"
        self.count = 0
        self.first: datetime | None = None
        self.last: datetime | None = None
        self.results = Results()  # without hits: the notes, the problems and the missing words


def histogram(
    snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, notes: list[str]
) -> Histogram:
    found = Histogram()
    found.results.notes, found.results.problems = notes, list(snapshot.problems)
    logs = log_files(snapshot, selected_files(snapshot, options))
    require_times(logs, "--histogram")
    require_date_order(logs, options)
    counts = TimeCounts(_YEARS[0], _YEARS[-1])
    count_times(counts, snapshot, analyzer, options, query, found.results)
    if undated := counts.undated:
        notes.append(f"--histogram left out {undated:,} {'hit that has' if undated == 1 else 'hits that have'} no time")
    if counts.count:
        zone = Zone(options.tz)
        found.count, found.first, found.last = counts.count, zone.moment(counts.first), zone.moment(counts.last)
        start, end = _span(snapshot, options, counts.first, counts.last)
        fill_buckets(found, counts.by_grain(), counts.grain, start, end, zones.zone(options.tz))
    return found


def _span(snapshot: Snapshot, options: SearchOptions, first: int, last: int) -> tuple[int, int]:
    """From the first hit to the last. With a window, all of it that the logs cover: a quiet stretch is news too."""
    covered = time_range(snapshot, options) if options.since or options.until else None
    if covered is None:
        return first, last
    since, until = time_window(options)
    start, end = max(since, milliseconds_of(covered[0]), _YEARS[0]), min(until, milliseconds_of(covered[1]), _YEARS[-1])
    return min(first, start), max(last, end)


def fill_buckets(found: Histogram, counts: Mapping[int, int], grain: int, start: int, end: int, zone: tzinfo) -> None:
    """`counts` are as `TimeCounts.by_grain` gives them."""
    found.unit, found.step, seconds = next(
        (unit, step, step * size)
        for unit, size, steps in _STEPS
        for step in steps
        if end - start < 1000 * step * size * (MOST_BUCKETS - 1)
    )
    edges: list[int] = []  # seconds since 1970
    for edge in _edges(datetime.fromtimestamp(start // 1000, zone), found.unit, found.step, seconds):
        if edge * 1000 <= start:
            edges = [edge]
        elif not edges or edge > edges[-1]:
            edges.append(edge)
        if edge * 1000 > end:
            break
    moments = [datetime.fromtimestamp(edge, zone) for edge in edges]
    # With fixed offsets, the two readings of a repeated hour compare and subtract as the instants that they are.
    found.buckets = [Bucket(*pair) for pair in pairwise(datetime.fromisoformat(each.isoformat()) for each in moments)]
    for key in sorted(counts, key=lambda key: -(key & 7)):
        bucket = found.buckets[max(bisect_right(edges, (key >> 3) * grain // 1000) - 1, 0)]
        bucket.count += counts[key]
        bucket.levels[LEVELS[key & 7]] = bucket.levels.get(LEVELS[key & 7], 0) + counts[key]


def _edges(start: datetime, unit: str, step: int, seconds: int) -> Iterator[int]:
    """Round times from `start` or before. Above an hour they follow the clock through its changes."""
    if seconds <= 3600:
        whole = int(start.timestamp())
        yield from range(whole - (start.minute * 60 + start.second) % seconds, 2**62, seconds)
    midnight = start.replace(hour=0, minute=0, second=0, fold=0)
    months = step * (12 if unit == "year" else 1)
    for at in range(2 * MOST_BUCKETS):
        if unit in ("month", "year"):
            year, month = divmod(((start.year * 12 + start.month - 1) // months + at) * months, 12)
            edge = midnight.replace(year, month + 1, 1) if year < 10_000 else datetime(9999, 12, 1, tzinfo=UTC)
        else:
            edge = midnight + timedelta(days=-start.weekday() if unit == "week" else 0, seconds=at * seconds)
        yield int(edge.timestamp())
