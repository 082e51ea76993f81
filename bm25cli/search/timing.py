"""Gives log records' stamps their year, zone and order of day and month, which the index leaves open."""

from __future__ import annotations

import time

from bm25cli.kernels.leaders import Timeline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from datetime import datetime

    from bm25cli.options import SearchOptions
    from bm25cli.search.snapshot import Snapshot, View
    from bm25cli.store.segment import SegmentFile

# The bits of an extent's "date order".
MONTH_FIRST = 1
DAY_FIRST = 2
EITHER_ORDER = 4


class Clocks:
    def __init__(self, snapshot: Snapshot, options: SearchOptions) -> None:
        self._options = options
        self._offsets: dict[int, int] = {}
        self.timelines = [self._timeline(view) for view in snapshot.views]

    def _timeline(self, view: View) -> Timeline:
        facts: dict[int, tuple[int, bool]] = {}

        def file_facts(file: int) -> tuple[int, bool]:
            if file not in facts:
                shown = date_order_of(view, file) & (MONTH_FIRST | DAY_FIRST)
                day_first = shown == DAY_FIRST or (shown != MONTH_FIRST and self._options.date_order == "dmy")
                facts[file] = view.catalog.signature(file)[1] // 1_000_000, day_first
            return facts[file]

        return Timeline(file_facts, self._zone_offset)

    def _zone_offset(self, quarter: int) -> int:
        if quarter not in self._offsets:
            seconds = min(quarter * 900, 250_000_000_000)
            wall = time.gmtime(seconds)
            if self._options.tz is None:
                ahead = seconds - time.mktime((*wall[:8], -1))
            else:
                from datetime import datetime

                from bm25cli.search.times import zone

                ahead = seconds - datetime(*wall[:6], tzinfo=zone(self._options.tz)).timestamp()
            self._offsets[quarter] = round(ahead * 1000)
        return self._offsets[quarter]

    def moment(self, milliseconds: int) -> datetime | None:
        """In the zone of the search."""
        from datetime import UTC, datetime, timedelta

        try:
            moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)
            if self._options.tz is None:
                return moment.astimezone()
            from bm25cli.search.times import zone

            return moment.astimezone(zone(self._options.tz))
        except (OverflowError, ValueError):
            return None


def extents_of(view: View, file: int) -> Iterator[tuple[SegmentFile, int]]:
    return ((view.catalog.segments[shard], extent) for shard, extent in view.scope.extents_of(file))


def date_order_of(view: View, file: int) -> int:
    order = 0
    for segment, extent in extents_of(view, file):
        order |= segment.of_extent("date order", extent)
    return order
