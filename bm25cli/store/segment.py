"""Reads a segment: the terms and passages of some extents. An extent is up to about 1 MiB of one file."""

from __future__ import annotations

from bm25cli.kernels.dictionary import Dictionary
from bm25cli.kernels.shards import Segment
from bm25cli.store.container import Sections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.packing import Column

# What a segment adds up over its extents, for the statistics of BM25.
TOTALS = (
    "passages", "records", "record words", "bytes", "words", "definition", "with definition", "heading", "with heading",
    "title", "with title", "tag", "with tag",
)  # fmt: skip


class SegmentFile:
    def __init__(self, path: str) -> None:
        self.sections = sections = Sections(path)
        about = sections.read("about", "q", 0, 3 + len(TOTALS)).tolist()
        self.extents, self.terms, bucket_bits = about[:3]
        self.totals = about[3:]
        self.passages, self.records = self.totals[:2]
        self.text_bytes = self.totals[TOTALS.index("bytes")]
        if not 0 <= self.records <= self.passages < 2**28 or not 0 <= self.extents <= self.passages or bucket_bits >> 5:
            sections.pages.fail()
        self.column = column = _Columns(sections, self.passages, self.extents).__getitem__
        dictionary = Dictionary(sections.pages, sections.place("buckets")[0], bucket_bits, sections.place("entries")[0])
        lengths_at = sections.place("length")[0]
        self.segment = Segment(sections.pages, lengths_at, dictionary, column, self.passages, self.records)

    def of_extent(self, name: str, extent: int) -> int:
        return self.column("extent " + name).get(extent)

    def vocabulary(self) -> bytes:
        """Each spelling of a part or a run, between newlines."""
        return bytes(self.sections.read("vocabulary"))


class _Columns(dict[str, "Column"]):
    def __init__(self, sections: Sections, passages: int, extents: int) -> None:
        self._sections = sections
        self._passages = passages
        self._extents = extents

    def __missing__(self, name: str) -> Column:
        self[name] = self._sections.column(name, self._extents if name.startswith("extent ") else self._passages)
        return self[name]
