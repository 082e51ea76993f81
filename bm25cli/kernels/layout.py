"""The columns of a segment that is being written: where its passages and extents are, and their totals."""

from __future__ import annotations

from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.clock import EITHER_ORDER, HAS_EITHER_ORDER, LEVEL_MASK, RECORD_MARK, kind_in, order_evidence
from bm25cli.kernels.packing import ColumnWriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.cuts import Cuts

PASSAGE_COLUMNS = ("definition", "heading", "title", "tag", "offset", "line", "stamp", "marks", "extent")
# First, for the body and each field: its words, and the passages that have any. Then for log records: how many have a
# level and a time; the least and greatest stamp; their kind; and what their dates say of the order of day and month.
EXTENT_COLUMNS = (
    "words", "with words", "definition", "with definition", "heading", "with heading", "title", "with title",
    "tag", "with tag", "with level", "with time", "oldest", "newest", "clock", "date order",
    "first", "passages", "records", "record words", "text bytes", "start", "bytes", "flags", "checksum",
)  # fmt: skip
_WITH_LEVEL = 10
_WITH_TIME = 11
_OLDEST = 12
_NEWEST = 13
_CLOCK = 14
_DATE_ORDER = 15
_FIRST = 16

_MIXED_CLOCKS = 7


class Layout:
    def __init__(self) -> None:
        self.by_passage = [ColumnWriter() for _ in PASSAGE_COLUMNS]
        self.by_extent = [ColumnWriter() for _ in EXTENT_COLUMNS]
        self.row = zeros("q", len(EXTENT_COLUMNS))  # of the current extent
        self.sums = zeros("q", len(EXTENT_COLUMNS))
        self.extents = 0
        self.first = 0

    def _put(self, column: int, number: int) -> int:
        writer = self.by_passage[column]
        return writer.add(number)

    def add_passage(self, cuts: Cuts, passage: int, is_log: bool, field_lengths: Buffer) -> int:
        for field in range(5):
            self.row[2 * field] += field_lengths[field]
            self.row[2 * field + 1] += field_lengths[field] > 0
        for field in range(4):
            self._put(field, field_lengths[field + 1])
        stamp = cuts.passages[4 * passage + 2]
        marks = cuts.passages[4 * passage + 3]
        self._put(4, cuts.passages[4 * passage])
        self._put(5, cuts.passages[4 * passage + 1])
        self._put(6, stamp)
        self._put(7, marks | (RECORD_MARK if is_log else 0))
        self._put(8, self.extents)
        self.row[_WITH_LEVEL] += marks & LEVEL_MASK != 0
        kind = kind_in(marks)
        if kind:
            is_first = self.row[_WITH_TIME] == 0
            self.row[_WITH_TIME] += 1
            self.row[_OLDEST] = stamp if is_first else min(stamp, self.row[_OLDEST])
            self.row[_NEWEST] = max(stamp, self.row[_NEWEST])
            self.row[_CLOCK] = kind if is_first or kind == self.row[_CLOCK] else _MIXED_CLOCKS
            if kind >= EITHER_ORDER:
                self.row[_DATE_ORDER] |= HAS_EITHER_ORDER | order_evidence(stamp)
        return 0

    def end_extent(
        self, passages: int, is_log: bool, text_bytes: int, start: int, size: int, flags: int, checksum: int
    ) -> None:
        """It is `size` bytes of a file from `start`."""
        self.row[_FIRST] = self.first
        self.row[_FIRST + 1] = passages
        self.row[_FIRST + 2] = passages * is_log
        self.row[_FIRST + 3] = self.row[0] * is_log
        self.row[_FIRST + 4] = text_bytes
        self.row[_FIRST + 5] = start
        self.row[_FIRST + 6] = size
        self.row[_FIRST + 7] = flags
        self.row[_FIRST + 8] = checksum
        for column in range(len(self.row)):
            writer = self.by_extent[column]
            writer.add(self.row[column])
            if column != _OLDEST and column != _NEWEST:  # their sums would overflow
                self.sums[column] += self.row[column]
            self.row[column] = 0
        self.first += passages
        self.extents += 1
