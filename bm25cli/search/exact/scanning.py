"""Reads the candidates from the files, in path order, and finds their lines."""

from __future__ import annotations

from codecs import BOM_UTF8

from bm25cli.kernels.sieve import RECODED
from bm25cli.search.exact.bulk_search import BulkSearch
from bm25cli.search.files.positions import PassageFinder
from bm25cli.search.files.reading import TextReader, count_lines
from bm25cli.sources.encoding import to_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping

    from bm25cli.kernels.line_finder import Judge, LineFinder, Row
    from bm25cli.search.exact.bulk_search import Job
    from bm25cli.search.files.reading import Text
    from bm25cli.search.files.snapshot import View
    from bm25cli.sources.reader import Source

    Find = Callable[[bytes], Iterator[tuple[int, int]]]  # the start and end of each wanted line

NO_PASSAGE = -1  # of a line that the index does not know
_LONGEST_TAIL = 1 << 20


def numbered_lines(texts: Iterable[Text], find: Find) -> Iterator[list[tuple[int, int, bytes]]]:
    """For each text, the number, offset and bytes of the lines that are found."""
    for text in texts:
        data, number, counted = text.data, text.line, 0
        found = []
        for start, end in find(data):
            number += count_lines(data, counted, start)
            counted = start
            found.append((number, text.offset + start, data[start : end + 1]))
        yield found


class FileScanner(TextReader):
    """Scans the files of one view. It has its own open file, as hits read their context while it runs."""

    def __init__(self, view: View, number: int, find: Find, judge: Judge | None, by_score: bool) -> None:
        super().__init__(view)
        self._number = number
        self._find = find
        self._judge = judge
        self._by_score = by_score
        self.finished_file = -1  # set by the taker of rows, to skip the rest of that file

    def scan(self, finders: Mapping[int, LineFinder], jobs: Iterable[Job], with_changed: bool) -> Iterator[list[Row]]:
        """Lists of rows, each from one file. A file that is no longer as it was indexed is read whole, if at all."""
        base, first_line = self._view.scope.base, self._catalog.first_line
        wanted = (job for job in jobs if job[0] != self.finished_file)
        for job, data, shares in BulkSearch(self._view, finders, self._find).search(wanted):
            file, start, shard, extent = job
            if file == self.finished_file:
                continue
            if shares is None:
                yield from self._scan_extent(finders[shard], job, with_changed)
                continue
            line = first_line(shard, extent) + 1
            rows: list[Row] = []
            for passage, offset, first, end, spans in shares:
                zero = offset - first
                finders[shard].place(
                    data, end, spans, passage, zero - start, zero, line, base + file, self._judge, rows
                )
            if rows:
                yield rows

    def _scan_extent(self, finder: LineFinder, job: Job, with_changed: bool) -> Iterator[list[Row]]:
        """For what a batch cannot hold."""
        file, start, shard, extent = job
        is_new = file != self._file
        source = self.open(file)
        if source is None:
            return
        if is_new and self._is_changed and not self._has_only_grown(source, file):
            yield from self.scan_whole(file) if with_changed else ()
            self.finished_file = file
            return
        # As in ripgrep, offsets do not count a byte order mark.
        skipped = 3 if source.read(0, 3) == BOM_UTF8 else 0
        number, line = self._view.scope.base + file, self._catalog.first_line(shard, extent) + 1
        whole = self._decoded(source, shard, extent)
        rows: list[Row] = []
        for passage, first, end in finder.stretches(extent):
            if whole is None:
                data = source.read(start + first, end - first)
            else:
                data = whole[first : whole.find(b"\n", end - 1) + 1 or len(whole)]
            if not start + first and data.startswith(BOM_UTF8):
                data, first, skipped = data[3:], 3, 3
            offset = start + first - skipped
            finder.place(data, len(data), self._find(data), passage, first, offset, line, number, self._judge, rows)
        if rows:
            yield rows

    def _has_only_grown(self, source: Source, file: int) -> bool:
        extents = self._view.extents_of(file)
        return all(self._whole_extent(source, *extent) is not None for extent in (extents[-1], extents[0]))

    def _decoded(self, source: Source, shard: int, extent: int) -> bytes | None:
        """The extent's text; None if parts of it can be read straight from the file."""
        stored = self._catalog.segments[shard]
        if not (self._is_changed or stored.column("extent flags").get(extent) & RECODED):
            return None
        whole = self._whole_extent(source, shard, extent) or b""
        if whole and self._is_changed and not whole.endswith(b"\n"):  # its last line has been written on since
            end = stored.of_extent("start", extent) + stored.of_extent("bytes", extent)
            tail = to_utf8(source.read(end, _LONGEST_TAIL), self._catalog.traits(self._file).encoding)
            whole += tail[: tail.find(b"\n") + 1 or len(tail)]
        return whole

    def scan_whole(self, file: int) -> Iterator[list[Row]]:
        """A changed file's lines have no score. Filters judge them by the records that stood in their place."""
        passages, judge, view = PassageFinder(self._view, file), self._judge, self._number
        for lines in numbered_lines(self.chunks(file), self._find):
            rows: list[Row] = []
            for number, offset, raw in lines:
                shard, passage = passages.of_line(number)
                key = (0, 0) if judge is None else judge(view, shard, passage)
                if key is not None and self._is_changed:
                    key, passage = (0, 0) if self._by_score else key, NO_PASSAGE
                if key is not None:
                    rows.append((*key, self._view.scope.base + file, number, offset, raw, view, shard, passage))
            if rows:
                yield rows
            if file == self.finished_file:
                return
