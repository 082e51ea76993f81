"""Turns a file's text into the items of bulk requests, one for each passage."""

import json
from collections.abc import Iterator
from json.encoder import encode_basestring

from bm25cli.analysis.analyzer import Analyzer
from bm25cli.analysis.levels import LEVELS
from bm25cli.analysis.logs import record_cutter
from bm25cli.analysis.structure import cutter_for
from bm25cli.kernels.clock import KIND_SHIFT, LEVEL_MASK
from bm25cli.kernels.cuts import Cuts
from bm25cli.kernels.leaders import Timeline
from bm25cli.kernels.tokens import TokenWriter
from bm25cli.options import FIELDS
from bm25cli.remote.files import Extent, LocalFile, below_root
from bm25cli.remote.ledger import identity
from bm25cli.remote.schema import PASSAGE, RECORD
from bm25cli.sources.encoding import to_utf8

_LEVELS = [b"", *(b',"level":"%b"' % level.encode() for level in LEVELS[1:])]
_REST = b',"line":%d,"end_line":%d,"offset":%d,"text":%b,"terms":"%b"%b}\n'


class Documents:
    """JSON is put together from bytes here, as building and encoding objects would make the client the bottleneck."""

    def __init__(self, analyzer: Analyzer, timeline: Timeline, host: str) -> None:
        self._tokens = TokenWriter(analyzer.new_scanner(), analyzer.cut_words).tokens
        self._timeline = timeline
        self._host = host
        self._cuts = Cuts()

    def begin(self, file: LocalFile, generation: int, first_line: int, starts_line: bool) -> None:
        """The calls of `items` that follow give the file's passages that start on or after `first_line`."""
        self._file = file
        self._first_line = self.last_record = first_line  # the latest record whose first line is complete
        self.ends_line = starts_line
        fields = identity(self._host, file.path)
        fields |= {"kind": RECORD if file.traits.log_format else PASSAGE, "generation": generation}
        if not file.traits.log_format:
            folder, _, name = below_root(file.path, file.depth).rpartition(b"/")
            for field, text in (("name", name), ("folder", folder)):
                fields[field] = self._tokens(text, 0, len(text)).decode()
        action = f'{{"index":{{"_id":"{fields["file"]}.%b","version":{generation},"version_type":"external_gte"}}}}\n'
        self._form = (action + json.dumps(fields, separators=(",", ":"))[:-1].replace("%", "%%")).encode() + _REST

    def items(self, extent: Extent, data: bytes) -> Iterator[bytes]:
        traits, cuts = self._file.traits, self._cuts
        text = to_utf8(data, traits.encoding)
        if traits.log_format:
            record_cutter(traits.log_format).cut(text, cuts)
        else:
            cutter_for(traits.content_name(self._file.path)).cut(text, cuts, extent.start == 0)
        passages = [*memoryview(cuts.passages)[: 4 * cuts.count].tolist(), len(text), cuts.line_ends]
        spans = [*memoryview(cuts.spans)[: 3 * cuts.span_count].tolist(), len(text)]
        span = 0
        for at in range(0, 4 * cuts.count, 4):
            start, line, stamp, marks, end, next_line = passages[at : at + 6]
            first_span = span
            while spans[span] < end:
                span += 3
            starts_line, self.ends_line = self.ends_line, text[end - 1] == 10
            if extent.line + line < self._first_line:
                continue
            # A line's number names a passage in every push. Only the pieces of a very long line need more.
            name = (
                b"%d" % (extent.line + line) if starts_line else b"%d.%d.%d" % (extent.line + line, extent.start, start)
            )
            if traits.log_format:
                terms, more = self._record(text, start, end, spans[first_span:span], stamp, marks)
                if starts_line and next_line > line:
                    self.last_record = extent.line + line
            else:
                terms, more = self._tokens(text, start, end), self._fields(text, spans[first_span:span])
            shown = text[start:end].lstrip(b"\0")  # the hole that truncating a log leaves
            yield self._form % (
                name,
                extent.line + line,
                extent.line + next_line - self.ends_line,
                extent.start + end - len(shown),
                encode_basestring(shown.decode(errors="replace")).encode(),
                terms,
                more,
            )

    def _record(
        self, text: bytes, start: int, end: int, span: list[int], stamp: int, marks: int
    ) -> tuple[bytes, bytes]:
        more = _LEVELS[marks & LEVEL_MASK]
        if kind := marks >> KIND_SHIFT & 7:
            more += b',"time":%d' % max(self._timeline.utc(stamp, kind, self._file.number), 0)
        if not span:
            return self._tokens(text, start, end), more
        place = b',"stamp":[%d,%d]' % (span[0] - end, span[1] - end)  # from the end, as the start may be stripped
        return self._tokens(text, start, end, span[0], span[1]), more + place

    def _fields(self, text: bytes, spans: list[int]) -> bytes:
        found: dict[int, list[bytes]] = {}
        for at in range(0, len(spans), 3):
            found.setdefault(spans[at + 2], []).append(self._tokens(text, spans[at], spans[at + 1]))
        return b"".join(b',"%b":"%b"' % (FIELDS[field].encode(), b" ".join(each)) for field, each in found.items())
