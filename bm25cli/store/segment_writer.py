"""Writes a segment."""

from __future__ import annotations

from bm25cli.kernels.inverter import Inverter
from bm25cli.kernels.layout import EXTENT_COLUMNS, PASSAGE_COLUMNS
from bm25cli.kernels.lengths import pack_lengths
from bm25cli.kernels.packing import ColumnWriter
from bm25cli.store.container import numbers, write_sections
from bm25cli.store.segment import TOTALS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.cuts import Cuts

# These bound a worker's memory at about 130 MB, or 180 with the Chinese dictionary.
_MOST_POSTINGS = 5_200_000
_MOST_SPELLINGS = 450_000
_MOST_PASSAGES = 1_000_000
_MOST_EXTENTS = 50_000


class SegmentWriter:
    def __init__(self, analyzer: Analyzer, expected_bytes: int) -> None:
        self._inverter = Inverter(analyzer.new_scanner(), analyzer.cut_words, expected_bytes)

    def add(self, text: bytes, cuts: Cuts, start: int, size: int, flags: int, checksum: int, is_log: bool) -> None:
        """Adds an extent: `size` bytes of a file from `start`, whose UTF-8 is `text`."""
        self._inverter.add(text, cuts, is_log)
        self._inverter.layout.end_extent(cuts.count, is_log, len(text), start, size, flags, checksum)

    @property
    def is_full(self) -> bool:
        inverter = self._inverter
        return (
            inverter.size > _MOST_POSTINGS
            or inverter.spellings > _MOST_SPELLINGS
            or inverter.passages > _MOST_PASSAGES
            or inverter.layout.extents > _MOST_EXTENTS
        )

    def write(self, path: str, extra: Mapping[str, bytes | Buffer] | None = None) -> None:
        """The file is not synced: that is left to the draft that takes it."""
        inverter, layout = self._inverter, self._inverter.layout
        terms, bucket_bits, buckets, entries = inverter.finish()
        sums = dict(zip(EXTENT_COLUMNS, layout.sums, strict=True))
        names = (*PASSAGE_COLUMNS, *("extent " + name for name in EXTENT_COLUMNS))
        columns = (column.finish() for column in (*layout.by_passage, *layout.by_extent))
        sections: dict[str, bytes | Buffer] = {
            "buckets": buckets,
            "entries": entries,
            "vocabulary": inverter.vocabulary.view(),
            "length": pack_lengths(inverter.lengths, inverter.passages),
            **dict(zip(names, columns, strict=True)),
            **(extra or {}),
            "about": numbers([layout.extents, terms, bucket_bits, *(sums[name] for name in TOTALS)]),
        }
        write_sections(path, sections, durable=False)
        inverter.clear()


def packed(values: Iterable[int]) -> Buffer:
    column = ColumnWriter()
    column.extend(values)
    return column.finish()
