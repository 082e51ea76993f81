"""Writes a segment."""

from __future__ import annotations

from bm25cli.kernels.inverter import EXTENT_TOTALS, Inverter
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

_EXTENT_COLUMNS = (
    "first", "start", "bytes", "text bytes", "flags", "checksum", "passages", "records", "record words", *EXTENT_TOTALS,
)  # fmt: skip


class SegmentWriter:
    def __init__(self, analyzer: Analyzer, expected_bytes: int) -> None:
        self._inverter = Inverter(analyzer.scanner, analyzer.cut_words, expected_bytes)
        self._extents: list[tuple[int, ...]] = []

    def add(self, text: bytes, cuts: Cuts, start: int, size: int, flags: int, checksum: int, is_log: bool) -> None:
        """Adds an extent: `size` bytes of a file from `start`, whose UTF-8 is `text`."""
        inverter = self._inverter
        first = inverter.passages
        inverter.add(text, cuts, len(self._extents), is_log)
        totals = memoryview(inverter.totals)
        self._extents.append(
            (
                first,
                start,
                size,
                len(text),
                flags,
                checksum,
                cuts.count,
                cuts.count * is_log,
                totals[0] * is_log,
                *totals,
            )
        )

    @property
    def is_full(self) -> bool:
        inverter = self._inverter
        return (
            inverter.size > _MOST_POSTINGS
            or inverter.spellings > _MOST_SPELLINGS
            or inverter.passages > _MOST_PASSAGES
            or len(self._extents) > 50_000
        )

    def write(self, path: str, durable: bool, extra: Mapping[str, bytes | Buffer] | None = None) -> None:
        inverter = self._inverter
        terms, bucket_bits, buckets, entries = inverter.finish()
        by_column = dict(zip(_EXTENT_COLUMNS, zip(*self._extents, strict=True), strict=True))
        sections: dict[str, bytes | Buffer] = {
            "buckets": buckets,
            "entries": entries,
            "vocabulary": inverter.vocabulary.view(),
            "offset": inverter.offsets.finish(),
            "line": inverter.lines.finish(),
            "extent": inverter.extents.finish(),
            "stamp": inverter.stamps.finish(),
            "marks": inverter.marks.finish(),
            "length": pack_lengths(inverter.lengths, inverter.passages),
        }
        for name, column in zip(("definition", "heading", "title", "tag"), inverter.field_columns, strict=True):
            sections[name] = column.finish()
        for name, values in by_column.items():
            sections["extent " + name] = packed(values)
        sections.update(extra or {})
        sections["about"] = numbers(
            [len(self._extents), terms, bucket_bits, *(sum(by_column[name]) for name in TOTALS)]
        )
        write_sections(path, sections, durable)
        inverter.clear()
        self._extents = []


def packed(values: Iterable[int]) -> Buffer:
    column = ColumnWriter()
    column.extend(values)
    return column.finish()
