"""Turns bytes that arrive in pieces into whole lines and records. It holds at most one record and one half line."""

from __future__ import annotations

from codecs import BOM_UTF8
from time import monotonic

from bm25cli.analysis.logs import JUDGED_HEAD, detect_log, record_cutter
from bm25cli.analysis.structure import LINE_CUTTER
from bm25cli.kernels.cuts import MAX_PASSAGE_BYTES, Cuts, word_break
from bm25cli.sources.compressed import compression_of
from bm25cli.sources.encoding import HEAD_SIZE, detect_codec, has_stray_nuls, newline_of, to_utf8
from bm25cli.sources.reader import BytesSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from bm25cli.options import IndexOptions


class Record:
    """A log record as far as it has been written, or a line of any other text."""

    __slots__ = ("data", "given", "is_log", "line", "marks", "offset", "rank", "source", "stamp")

    def __init__(self, source: Assembler, data: bytes, offset: int, line: int, stamp: int, marks: int) -> None:
        self.source = source
        self.is_log = bool(source.log_format)
        self.data = data
        self.offset = offset
        self.line = line
        self.stamp = stamp
        self.marks = marks
        self.given = 0  # its bytes that a hit has already shown
        self.rank = 0  # of that hit


class Assembler:
    """Feeding begins at `offset`, and `head` is the start of the text before that."""

    def __init__(self, label: str, file_name: bytes, options: IndexOptions, head: bytes = b"", offset: int = 0) -> None:
        self.label = label
        self.line = 1
        self.encoding: str | None = "utf-8"  # None if it is no text
        self.log_format = ""
        self.date_order = 0
        self.waits_since: float | None = None  # when the open record last grew, unless it has been judged since
        self._file_name = file_name
        self._options = options
        self._head = b""
        self._offset = offset
        self._partial = bytearray()
        self._open: Record | None = None
        self._cuts = Cuts()
        self._judge(head)

    @property
    def name(self) -> str:
        """For messages."""
        return self.label or "standard input"

    @property
    def is_at_start(self) -> bool:
        return not self._head

    def _judge(self, data: bytes) -> None:
        if data and len(self._head) < JUDGED_HEAD:
            self._head = head = (self._head + data[:JUDGED_HEAD])[:JUDGED_HEAD]
            if has_stray_nuls(head):
                head = head.replace(b"\0", b" ")
            # A character that is cut in two would spoil the guess.
            whole = head if b"\0" in head else head[: head.rfind(b"\n") + 1]
            self.encoding = None if compression_of(head) else self._options.encoding or _codec_of(whole)
            if self.encoding:
                self.log_format = (
                    detect_log(self._file_name, to_utf8(whole, self.encoding), self._options.log_formats) or ""
                )

    def feed(self, data: bytes, may_match: Callable[[bytes], bool], is_last: bool = False) -> Iterator[Record]:
        """The records that `data` completes. `may_match` can rule out a run of them at a glance."""
        if not self._head:  # the hole that a writer leaves when its log is truncated under it
            self._offset += len(data) - len(data := data.lstrip(b"\0"))
        self._judge(data)
        text = self._whole_lines(data, is_last)
        if not self._offset:
            text = text.removeprefix(BOM_UTF8)
        if text:
            yield from self._records(text, may_match)
        if is_last:
            yield from self.release()

    def release(self) -> Iterator[Record]:
        """The open record as it stands. If it grows after all, it comes again."""
        if self._open is not None and self.waits_since is not None:
            self.waits_since = None
            yield self._open

    def _whole_lines(self, data: bytes, is_last: bool) -> bytes:
        if self.encoding is None:
            return b""
        partial, newline = self._partial, newline_of(self.encoding)
        searched = max(len(partial) - len(newline), 0)
        partial += data
        end = partial.rfind(newline, searched)
        while end > 0 and end % len(newline):
            end = partial.rfind(newline, searched, end + len(newline) - 1)
        end = len(partial) if is_last else end + len(newline) if end >= 0 else 0
        if not end and len(partial) > MAX_PASSAGE_BYTES:
            end = word_break(bytes(partial), MAX_PASSAGE_BYTES) if len(newline) == 1 else MAX_PASSAGE_BYTES
        raw = bytes(partial[:end])
        del partial[:end]
        if self.encoding == "utf-8" and not (raw.isascii() or self._options.encoding):
            return to_utf8(raw, _codec_of(raw.replace(b"\0", b" ")) or "utf-8")
        return to_utf8(raw, self.encoding)

    def _records(self, new: bytes, may_match: Callable[[bytes], bool]) -> Iterator[Record]:
        held, cuts = self._open, self._cuts
        text = held.data + new if held else new
        offset, line = (held.offset, held.line) if held else (self._offset, self.line)
        if self.log_format:
            record_cutter(self.log_format).cut(text, cuts)
        else:
            LINE_CUTTER.cut(text, cuts, False)
        self._offset, self.line = offset + len(text), line + cuts.line_ends
        was_waiting, self._open, self.waits_since = self.waits_since is not None, None, None
        passages = memoryview(cuts.passages)[: 4 * cuts.count].tolist()
        starts = [*passages[::4], len(text)]
        is_wanted = (held is not None and held.given > 0) or may_match(text)
        for at in range(0 if is_wanted else max(cuts.count - 1, 0), cuts.count):
            start, lines, stamp, marks = passages[4 * at : 4 * at + 4]
            record = Record(self, text[start : starts[at + 1]], offset + start, line + lines, stamp, marks)
            if held and not at:
                record.given, record.rank = held.given, held.rank
                if not marks:  # the rest of a record that was too long for one
                    record.stamp, record.marks = held.stamp, held.marks
                if record.data == held.data and not was_waiting:
                    continue
            if self.log_format and at == cuts.count - 1:
                self._open, self.waits_since = record, monotonic()
            else:
                yield record


def _codec_of(text: bytes) -> str | None:
    """Only line feeds end lines here, since one may yet come."""
    return detect_codec(BytesSource(text), text[:HEAD_SIZE])
