"""Segments as one search sees them: without the files that were deleted or lie outside its PATH."""

from __future__ import annotations

from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.dictionary import Dictionary
from bm25cli.kernels.lengths import Lengths
from bm25cli.kernels.packing import Pages
from bm25cli.kernels.postings import COUNT_MASK, Cursor, add_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.packing import Column

    # A term's number; or for a term that the query made up, its list by segment, and under None a number for the rest.
    TermKey: TypeAlias = int | dict["Segment | None", Pages | int]


class Segment:
    """A dictionary and the columns that ranking reads. An *extent* is a run of passages from one file."""

    def __init__(
        self,
        pages: Pages,
        lengths_at: int,
        dictionary: Dictionary | None,
        column: Callable[[str], Column],
        passages: int,
        records: int,
    ) -> None:
        self.pages = pages
        self.lengths_at = lengths_at
        self.dictionary = dictionary
        self.column = column
        self.passages = passages
        self.records = records
        self.is_loaded = False

    def load(self) -> int:
        if not self.is_loaded:
            self.lengths = Lengths(self.pages, self.lengths_at, self.passages)
            self.offsets = self.column("offset")
            self.extents = self.column("extent")
            self.firsts = self.column("extent first")
            self.starts = self.column("extent start")
            if self.records:
                self.stamps = self.column("stamp")
                self.marks = self.column("marks")
                self.oldest = self.column("extent oldest")
                self.newest = self.column("extent newest")
                self.clocks = self.column("extent clock")
            self.field_lengths = [self.column(name) for name in ("definition", "heading", "title", "tag")]
            self.is_loaded = True
        return 0

    def end_of(self, extent: int) -> int:
        return self.firsts.get(extent + 1) if extent + 1 < self.firsts.count else self.passages

    def open(self, cursor: Cursor, term: TermKey) -> int:
        source = term.get(self, term.get(None)) if isinstance(term, dict) else term
        if isinstance(source, Pages):
            pages = source
            return cursor.open(pages, 4, pages.number(0, 4), self.passages)
        if source is not None and self.dictionary is not None:
            return self.dictionary.open(cursor, source, self.passages)
        cursor.close()
        return 0


class Shard:
    def __init__(self, segment: Segment, owners: Buffer, in_scope: Buffer) -> None:
        """`owners` has each extent's file, or -1. `in_scope` has a byte for each file."""
        self.segment = segment
        self.owners = owners
        self.in_scope = in_scope
        self._find_gaps()

    def is_live(self, extent: int) -> bool:
        return 0 <= self.owners[extent] < len(self.in_scope) and self.in_scope[self.owners[extent]] != 0

    def _find_gaps(self) -> int:
        """The ranges of passages that do not count."""
        self.gap_count = 0
        self.live_extents = 0
        for extent in range(len(self.owners)):
            self.live_extents += self.is_live(extent)
        if self.live_extents == len(self.owners):
            return 0
        self.segment.load()
        self.gaps = zeros("q", len(self.owners) + 2)
        was_live = True
        size = 0
        for extent in range(len(self.owners)):
            if self.is_live(extent) != was_live:
                was_live = not was_live
                self.gaps[size] = self.segment.firsts.get(extent)
                size += 1
        self.gaps[size] = self.segment.passages
        self.gap_count = (size + 1) >> 1
        return 0

    def owner_of(self, passage: int) -> int:
        """The passage's file, or -1 if it does not count."""
        extent = self.segment.extents.get(passage)
        return self.owners[extent] if extent < len(self.owners) and self.is_live(extent) else -1

    def frequency(self, cursor: Cursor, term: TermKey) -> int:
        count = self.segment.open(cursor, term)
        for gap in range(self.gap_count if count else 0):
            count += cursor.rank(self.gaps[2 * gap]) - cursor.rank(self.gaps[2 * gap + 1])
        return count

    def total(self, column: Column, live: bool) -> int:
        """The sum of a column over the extents that count, or over the others."""
        total = 0
        for extent in range(len(self.owners)):
            if self.is_live(extent) == live:
                total += column.get(extent)
        return total

    def add_by_file(self, column: Column, totals: Buffer) -> None:
        for extent in range(len(self.owners)):
            if self.is_live(extent):
                totals[self.owners[extent]] += column.get(extent)

    def add_values_by_file(self, cursor: Cursor, term: TermKey, values: Buffer) -> None:
        self.segment.load()
        self.segment.open(cursor, term)
        for block in range(cursor.blocks):
            size = cursor.enter(block)
            cursor.read_values()
            for index in range(size):
                file = self.owner_of(cursor.passages[index])
                if file >= 0:
                    values[file] = add_values(values[file], cursor.values[index])


class Scope:
    """The files under one PATH. Row i of `names` is the path of file i; rows for the folders follow."""

    def __init__(self, shards: list[Shard], names: Segment, in_scope: Buffer, folder_row: int, base: int) -> None:
        """`folder_row` is PATH's own row in `names`. `base` orders this scope's files after earlier scopes'."""
        self.shards = shards
        self.names = names
        self.in_scope = in_scope
        self.folder_row = folder_row
        self.base = base
        self.is_linked = False

    def _link(self) -> int:
        """Chains each file's extents. A link is 1 + its place in `links`, which holds shard, extent and next link."""
        count = 0
        for shard in self.shards:
            count += shard.live_extents
        self.heads = zeros("i", len(self.in_scope))
        self.links = zeros("i", 3 * count)
        at = 0
        for number in range(len(self.shards)):
            shard = self.shards[number]
            for extent in range(len(shard.owners)):
                if shard.is_live(extent):
                    self.links[at] = number
                    self.links[at + 1] = extent
                    self.links[at + 2] = self.heads[shard.owners[extent]]
                    self.heads[shard.owners[extent]] = at + 1
                    at += 3
        self.is_linked = True
        return 0

    def extents_of(self, file: int) -> list[tuple[int, int]]:
        """Shard and extent numbers, in no order."""
        if not self.is_linked:
            self._link()
        found = []
        link = self.heads[file] if 0 <= file < len(self.in_scope) else 0
        while link:
            found.append((self.links[link - 1], self.links[link]))
            link = self.links[link + 1]
        return found

    def frequency(self, cursor: Cursor, term: TermKey) -> int:
        for step in range(2):
            for shard in self.shards:
                if isinstance(term, int) and shard.live_extents and shard.segment.dictionary is not None:
                    shard.segment.dictionary.expect(term, step)
        count = 0
        for shard in self.shards:
            if shard.live_extents:
                count += shard.frequency(cursor, term)
        return count

    def mark_by_path(self, cursor: Cursor, term: TermKey, in_name: int, in_folder: int, marks: Buffer) -> None:
        """Sets the bits `in_name` and `in_folder` for the files that have the term there, below PATH."""
        self.names.open(cursor, term)
        above = cursor.find(self.folder_row)
        for block in range(cursor.blocks):
            size = cursor.enter(block)
            cursor.read_values()
            for index in range(size):
                if cursor.passages[index] < len(marks):
                    named = cursor.values[index] >> 20 & 7
                    below = (cursor.values[index] & COUNT_MASK) - named - above
                    marks[cursor.passages[index]] |= (in_name if named else 0) | (in_folder if below > 0 else 0)
