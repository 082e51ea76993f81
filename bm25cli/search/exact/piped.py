"""An exact search of standard input prints as it reads. An index is built only if a score or a time is asked for."""

from __future__ import annotations

import os
from codecs import BOM_UTF8

from bm25cli.search.exact.indexed import ExactSearch
from bm25cli.search.exact.lines import LineHit, Origin, lines_around
from bm25cli.search.exact.scanning import numbered_lines
from bm25cli.search.files.positions import PassageFinder
from bm25cli.search.files.reading import Text, chunks_of, count_lines
from bm25cli.search.files.snapshot import binary_note
from bm25cli.sources.compressed import compression_of
from bm25cli.sources.encoding import HEAD_SIZE
from bm25cli.sources.reader import FileSource
from bm25cli.store.traits import BINARY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.hits import Line, Results
    from bm25cli.kernels.line_finder import Row
    from bm25cli.options import IndexOptions, SearchOptions
    from bm25cli.search.files.snapshot import Snapshot
    from bm25cli.search.files.spool import Spool
    from bm25cli.search.passages import PassageHit

_TELLING_BYTES = 10  # of a compressed file


class PipedSearch(Origin):
    def __init__(
        self,
        spool: Spool,
        index: Callable[[], Snapshot],
        shape: IndexOptions,
        analyzer: Analyzer,
        options: SearchOptions,
        query: str,
        results: Results,
    ) -> None:
        super().__init__(query, options)
        self._spool = spool
        self._shape = shape
        self._results = results
        self._new_search: Callable[[], ExactSearch] = lambda: ExactSearch(index(), analyzer, options, query, results)
        self._search: ExactSearch | None = None
        self._is_plain = True  # so far, the bytes are the text
        results.exact = True

    @property
    def _indexed(self) -> ExactSearch:
        self._search = self._search or self._new_search()
        return self._search

    def hits(self) -> Iterator[LineHit]:
        from itertools import islice

        options = self.options
        lines = numbered_lines(self._texts(), self.find)
        hits: Iterator[LineHit] = (
            LineHit(self, self._spool.label, (0, 0, 0, number, offset, raw, 0, 0, 0))
            for found in lines
            for number, offset, raw in found
        )
        hits = islice(hits, 1 if options.by_file else options.max_count)
        if options.sort == "path" or options.invert or not any(map(str.isalnum, self.pattern.words)):
            return hits
        # No order is in question until there are two.
        first = list(islice(hits, 2))
        if len(first) < 2 and not (first and options.by_file and options.read_text):
            return iter(first)
        return self._indexed.hits()

    def _texts(self) -> Iterator[Text]:
        """Plain UTF-8 is passed on as it comes. At the first sign of anything else, the whole input decides."""
        spool = self._spool
        offset, line = 0, 1
        waiting: list[bytes] = []
        read = 0
        self._is_plain = not self._shape.encoding
        while self._is_plain:
            data = spool.read(read)
            read += len(data)
            end = data.rfind(b"\n") + 1
            if data and not end:
                waiting.append(data)
                continue
            whole = b"".join([*waiting, memoryview(data)[:end]])
            waiting = [data[end:]]
            self._is_plain = _is_plain(whole, offset)
            if self._is_plain:
                yield Text(whole, offset, line)
                offset, line = offset + len(whole), line + count_lines(whole, 0, len(whole))
                if not data:
                    return
        yield from self._inspected(line)

    def _inspected(self, line: int) -> Iterator[Text]:
        """The text from a line on, decompressed and decoded as it would be for the index."""
        from bm25cli.indexing.inspection import inspect

        path = self._spool.finish()
        with FileSource(path) as opened:
            traits, source = inspect(opened, os.fsencode(path), self._shape, self._spool.folder)
            if traits.problem and self._search is None:
                self._results.problems.append(f"{self._spool.label or 'standard input'}: {traits.problem}")
            if traits.skipped == BINARY:
                self._results.notes.append(binary_note([self._spool.label]))
            with source:
                for text in chunks_of(source, traits.encoding) if not traits.skipped else ():
                    if text.line < line:
                        rest = b"".join(text.data.split(b"\n", line - text.line)[line - text.line :])
                        text = Text(rest, text.offset + len(text.data) - len(rest), line)
                    yield text

    def passage(self, row: Row) -> tuple[PassageHit | None, bool]:
        view = self._indexed.views[0]
        if not view.extents_of(0):
            return None, False
        return self._indexed.scoring.passage(0, *PassageFinder(view, 0).of_line(row[3]))

    def around(self, row: Row, first: int, last: int) -> Sequence[Line]:
        if self._is_plain:
            return lines_around(self._spool.read, row, first, last)
        return self._indexed.around(row, first, last)


def _is_plain(lines: bytes, offset: int) -> bool:
    if not offset and (lines.startswith(BOM_UTF8) or compression_of(lines[:_TELLING_BYTES])):
        return False
    if (offset < HEAD_SIZE and b"\0" in lines) or (not offset and b"\n" not in lines and b"\r" in lines):
        return False
    try:
        return lines.isascii() or bool(lines.decode())
    except UnicodeDecodeError:
        return False
