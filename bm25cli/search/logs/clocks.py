"""Gives log records' stamps their year, zone and order of day and month, which the index leaves open."""

from __future__ import annotations

import time

from bm25cli.kernels.clock import DAY_FIRST, HAS_EITHER_ORDER, MONTH_FIRST, NO_TIME
from bm25cli.kernels.leaders import Timeline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

    from bm25cli.options import SearchOptions
    from bm25cli.search.files.snapshot import Snapshot, View


class Zone:
    """The zone of a search: that of stamps which name none, and the one that times are shown in."""

    def __init__(self, name: str | None) -> None:
        self._zone = None
        self._offsets: dict[int, int] = {}
        self._around: dict[int, list[int]] = {}  # by day, the local offsets a day before it and a day after
        if name is not None:
            from bm25cli.search.logs.zones import zone

            self._zone = zone(name)

    def offset(self, quarter: int) -> int:
        """Milliseconds ahead of UTC in a quarter of an hour of wall-clock time. A repeated hour is the first."""
        if quarter not in self._offsets:
            seconds = min(quarter * 900, 250_000_000_000)
            if self._zone is None:
                ahead = self._local_offset(seconds)
            else:
                from datetime import datetime

                ahead = seconds - int(datetime(*time.gmtime(seconds)[:6], tzinfo=self._zone).timestamp())
            self._offsets[quarter] = ahead * 1000
        return self._offsets[quarter]

    def _local_offset(self, wall: int) -> int:
        """As `datetime` decides. Around a change of the clocks, the answer of `mktime` depends on its earlier calls."""
        day = wall // 86_400
        if day not in self._around:
            self._around[day] = [time.localtime(max(day + days, 0) * 86_400).tm_gmtoff for days in (-1, 2)]
        before, after = self._around[day]
        if before == after or time.localtime(wall - before).tm_gmtoff == before:
            return before
        return after if time.localtime(wall - after).tm_gmtoff == after else before

    def moment(self, milliseconds: int) -> datetime | None:
        from datetime import UTC, datetime, timedelta

        try:
            return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)).astimezone(self._zone)
        except (OverflowError, ValueError):
            return None


class Clocks:
    def __init__(self, snapshot: Snapshot, options: SearchOptions) -> None:
        self._options = options
        self._zone = Zone(options.tz)
        self.moment = self._zone.moment
        self.timelines = [self._timeline(view) for view in snapshot.views]

    def _timeline(self, view: View) -> Timeline:
        facts: dict[int, tuple[int, bool]] = {}

        def file_facts(file: int) -> tuple[int, bool]:
            if file not in facts:
                day_first = is_day_first(date_order_of(view, file), self._options)
                facts[file] = view.catalog.signature(file)[1] // 1_000_000, day_first
            return facts[file]

        return Timeline(file_facts, self._zone.offset)


def is_day_first(evidence: int, options: SearchOptions) -> bool:
    shown = evidence & (MONTH_FIRST | DAY_FIRST)
    return shown == DAY_FIRST or (shown != MONTH_FIRST and options.date_order == "dmy")


def is_unclear(evidence: int, options: SearchOptions) -> bool:
    """Whether neither a log's own dates nor the options say if the day comes first."""
    return evidence in (HAS_EITHER_ORDER, HAS_EITHER_ORDER | MONTH_FIRST | DAY_FIRST) and not options.date_order


def milliseconds_of(moment: datetime | None) -> int:
    return NO_TIME if moment is None else round(moment.timestamp() * 1000)


def date_order_of(view: View, file: int) -> int:
    order = 0
    for shard, extent in view.scope.extents_of(file):
        order |= view.catalog.segments[shard].of_extent("date order", extent)
    return order
