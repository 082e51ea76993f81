"""What one search decided about the files of a scope, and what that rules out of a stretch of passages."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals
from bm25cli.kernels.clock import NO_YEAR, kind_in
from bm25cli.kernels.leaders import EARLIEST, LATEST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer, Reals
    from bm25cli.kernels.leaders import Timeline
    from bm25cli.kernels.shards import Scope, Segment, Shard


class Target:
    def __init__(
        self, scope: Scope, allowed: Buffer, is_narrowed: bool, classes: Buffer | None, timeline: Timeline | None
    ) -> None:
        """A file's class picks the factor, above 0, that its scores are multiplied by."""
        self.scope = scope
        self.allowed = allowed
        self.is_narrowed = is_narrowed
        self.has_classes = classes is not None
        if classes is not None:
            self.classes = classes
        self.has_timeline = timeline is not None
        if timeline is not None:
            self.timeline = timeline
        self.named: list[int] | None = None
        self.path_bounds = reals(0)  # by file: the most that its path can add to a score
        self.highest_path = 0.0
        # Of the stretch that was last looked at: the most that a path adds, and the newest time.
        self.path = 0.0
        self.newest = LATEST

    def time_of(self, segment: Segment, passage: int, file: int) -> int:
        if not (segment.records and self.has_timeline):
            return EARLIEST
        return self.timeline.utc(segment.stamps.get(passage), kind_in(segment.marks.get(passage)), file)

    def survey(self, shard: Shard, low: int, high: int, since: int, until: int) -> bool:
        """Sets `newest`. False if no file between the passages `low` and `high` can hold a hit."""
        segment = shard.segment
        self.newest = EARLIEST
        is_open = False
        for extent in range(segment.extents.get(low), min(segment.extents.get(high - 1) + 1, len(shard.owners))):
            file = shard.owners[extent]
            if not shard.is_live(extent) or not self.allowed[file]:
                continue
            oldest = newest = EARLIEST
            kind = segment.clocks.get(extent) if segment.records and self.has_timeline else 0
            if kind:
                oldest = self.timeline.utc(segment.oldest.get(extent), min(kind, NO_YEAR), file)
                newest = self.timeline.utc(segment.newest.get(extent), min(kind, NO_YEAR), file)
                # Stamps that are mixed, cross a New Year or may be day-first do not keep their order.
                if kind > NO_YEAR or newest < oldest:
                    oldest = EARLIEST
                    newest = LATEST
            if newest < since or oldest > until:
                continue
            is_open = True
            self.newest = max(self.newest, newest)
        return is_open

    def find_stretch(self, shard: Shard, low: int, high: int, least: float) -> bool:
        """Sets `low`, `high` and `path` to the last run of these passages whose files' paths can add `least`."""
        self.low = low
        self.high = high
        self.path = 0.0
        if self.highest_path == 0 or high <= low:
            return least <= 0 and low < high
        segment = shard.segment
        bounds = system.reals_of(self.path_bounds)
        files = len(self.path_bounds)
        first = segment.extents.get(low)
        last = min(segment.extents.get(high - 1), len(shard.owners) - 1)
        while last >= first and least > 0:
            file = shard.owners[last]
            if 0 <= file < files and bounds[file] >= least:
                break
            last -= 1
        if last < first:
            return False
        path = 0.0
        extent = last
        while extent >= first:
            file = shard.owners[extent]
            bound = bounds[file] if 0 <= file < files else 0.0
            if bound < least:
                break
            path = max(path, bound)
            extent -= 1
        self.path = path
        self.low = max(low, segment.firsts.get(extent + 1))
        self.high = min(high, segment.end_of(last))
        return self.low < self.high

    def add_paths(self, shard: Shard, passages: Buffer, scores: Reals, count: int) -> int:
        """Adds to the score of each of some rising passages what its file's path can."""
        segment = shard.segment
        bounds = system.reals_of(self.path_bounds)
        files = len(self.path_bounds)
        index = 0
        last = min(segment.extents.get(passages[count - 1]), len(shard.owners) - 1)
        for extent in range(segment.extents.get(passages[0]), last + 1):
            file = shard.owners[extent]
            if 0 <= file < files and bounds[file] > 0:
                first = segment.firsts.get(extent)
                end = segment.end_of(extent)
                while index + 8 < count and passages[index + 8] < first:
                    index += 8
                while index < count and passages[index] < end:
                    scores[index] += bounds[file] * (passages[index] >= first)
                    index += 1
        return 0
