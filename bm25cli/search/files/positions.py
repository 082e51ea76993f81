"""Where a file's passages lie: which one holds a line, and which ones are neighbours."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.search.files.snapshot import View


class PassageFinder:
    """Tells which passage of a file a line starts in."""

    def __init__(self, view: View, file: int) -> None:
        self._view = view
        self._extents = view.extents_of(file)
        self._first_lines = [view.catalog.first_line(*extent) + 1 for extent in self._extents]

    def of_line(self, line: int) -> tuple[int, int]:
        """The shard and the passage."""
        from bisect import bisect_left, bisect_right

        at = bisect_right(self._first_lines, line) - 1
        shard, extent = self._extents[at]
        passages = self._view.passages_of(shard, extent)
        line_of = self._view.catalog.segments[shard].column("line").get
        begun = line_of(passages[bisect_right(passages, line - self._first_lines[at], key=line_of) - 1])
        return shard, passages[bisect_left(passages, begun, key=line_of)]


def neighbours(view: View, file: int, shard: int, passage: int, step: int) -> Iterator[tuple[int, int]]:
    """The shard and number of each later passage of the file, or with a `step` of -1 of each earlier one."""
    extent = view.shards[shard].segment.extents.get(passage)
    own = view.passages_of(shard, extent)[::step]
    yield from ((shard, other) for other in own[own.index(passage) + 1 :])
    extents = view.extents_of(file)[::step]
    for number, beyond in extents[extents.index((shard, extent)) + 1 :]:
        yield from ((number, other) for other in view.passages_of(number, beyond)[::step])


def bytes_before(view: View, file: int, shard: int, passage: int) -> int:
    """How far into its first line a passage starts: 0, unless that line is so long that it was cut."""
    count = 0
    reader = view.reader
    line = reader.bounds(shard, passage)[3]
    for place in neighbours(view, file, shard, passage, -1):
        extent, start, end, first_line = reader.bounds(*place)
        # Only the piece in which the line starts has to be read. The file's first may lose a byte order mark.
        if first_line < line or not (start or view.catalog.segments[place[0]].of_extent("start", extent)):
            text = reader.passage(file, *place)
            return count + (len(text.data) - text.data.rfind(b"\n") - 1 if text else 0)
        count += end - start
    return count
