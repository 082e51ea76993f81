"""Reads passages and lines back from the files. The index holds no text, so what is printed is what is there now."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from zlib import crc32

from bm25cli.hits import Line
from bm25cli.kernels import COMPILED, sweeps
from bm25cli.kernels.sieve import RECODED, SPLITS_LINE
from bm25cli.sources.reader import FileSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.search.files.snapshot import View
    from bm25cli.sources.reader import Source
    from bm25cli.sources.signature import Signature

_CHUNK = 1 << 20
_MOST_REMEMBERED = 1000  # files


def count_lines(data: bytes, start: int, end: int) -> int:
    """The line ends in data[start:end]."""
    return sweeps.count_line_ends(data, start, end) if COMPILED else data.count(b"\n", start, end)


class Text:
    """Whole lines of a file as UTF-8, from byte `offset` and line number `line`."""

    __slots__ = ("column", "data", "is_as_indexed", "line", "offset")

    def __init__(self, data: bytes, offset: int, line: int, is_as_indexed: bool = True) -> None:
        if not offset:
            data = data.removeprefix(BOM_UTF8)
        if data.startswith(b"\0"):  # the hole that truncating a log leaves
            offset += len(data) - len(data := data.lstrip(b"\0"))
        self.data = data
        self.offset = offset
        self.line = line
        self.is_as_indexed = is_as_indexed
        self.column = 0  # as for a Line

    def line_at(self, start: int) -> Line:
        """The line that starts at this byte of `data`."""
        raw = self.data[start : self.data.find(b"\n", start) + 1 or None]
        text = raw.removesuffix(b"\r\n").removesuffix(b"\n")
        line = Line(self.line + self.data.count(b"\n", 0, start), self.offset + start, text, (), raw[len(text) :])
        line.column = 0 if start else self.column
        return line

    def lines(self) -> list[Line]:
        pieces = self.data.split(b"\n")
        last = pieces.pop()
        lines = []
        offset = self.offset
        for number, piece in enumerate(pieces, self.line):
            if piece.endswith(b"\r"):
                lines.append(Line(number, offset, piece[:-1], (), b"\r\n"))
            else:
                lines.append(Line(number, offset, piece))
            offset += len(piece) + 1
        if last or not lines:
            lines.append(Line(self.line + len(pieces), offset, last, (), b""))
        lines[0].column = self.column
        return lines


class TextReader:
    """Keeps the last file open and its last extent decoded."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._catalog = view.catalog
        self._indexed: dict[int, tuple[bytes, Signature, str]] = {}
        self._file = -1
        self._source: Source | None = None
        self._is_changed = False
        self._extent: tuple[int, int, bytes | None] = (-1, -1, None)
        self._lines: tuple[int, int, list[Line]] = (-1, -1, [])

    def open(self, file: int) -> Source | None:
        """The file's text, or None if it is gone."""
        if file != self._file:
            self.close()
            self._file = file
            path, signature, copy = self._indexed.get(file) or self._look_up(file)
            try:
                self._source = source = FileSource(path)
            except OSError:
                return None
            self._is_changed = source.signature != signature
            if copy:
                from bm25cli.sources.compressed import CopySource

                source.close()
                self._source = None if self._is_changed else CopySource(os.path.join(self._catalog.folder, copy))
        return self._source

    def _look_up(self, file: int) -> tuple[bytes, Signature, str]:
        """Hits in the order of time or score come back to the same few files."""
        if len(self._indexed) > _MOST_REMEMBERED:
            self._indexed.clear()
        size, modified, changed, inode = self._catalog.signature(file)
        found = self._view.absolute(file), (size, modified, abs(changed), inode), self._catalog.traits(file).copy
        return self._indexed.setdefault(file, found)

    def bounds(self, shard: int, passage: int) -> tuple[int, int, int, int]:
        """A passage's extent, its start and end in that extent's text, and the number of its first line."""
        stored = self._catalog.segments[shard]
        segment = stored.segment
        extent = segment.extents.get(passage)
        is_last = passage + 1 == segment.end_of(extent)
        end = stored.of_extent("text bytes", extent) if is_last else segment.offsets.get(passage + 1)
        line = self._catalog.first_line(shard, extent) + stored.column("line").get(passage) + 1
        return extent, segment.offsets.get(passage), end, line

    def may_be_cut(self, shard: int, passage: int) -> bool:
        """Whether a passage that is not its file's first may start inside a line."""
        stored = self._catalog.segments[shard]
        flags = stored.of_extent("flags", stored.segment.extents.get(passage))
        return bool(flags & SPLITS_LINE) or not stored.segment.offsets.get(passage)

    def passage(self, file: int, shard: int, passage: int) -> Text | None:
        """If the file has changed since it was indexed, the lines that now stand in the passage's place."""
        source = self.open(file)
        if source is None:
            return None
        stored = self._catalog.segments[shard]
        extent, start, end, line = self.bounds(shard, passage)
        offset = stored.segment.starts.get(extent) + start
        if not (self._is_changed or stored.of_extent("flags", extent) & RECODED):
            return Text(source.read(offset, end - start), offset, line)
        is_last = passage + 1 == stored.segment.end_of(extent)
        whole = self._whole_extent(source, shard, extent)
        if whole is not None and (whole[:end].endswith(b"\n") or not (is_last and self._is_changed)):
            return Text(whole[start:end], offset, line)
        count = 60 if is_last else stored.column("line").get(passage + 1) - stored.column("line").get(passage)
        lines = self._present_lines(file, line, line + max(count, 1) - 1)
        if not lines:
            return None
        return Text(b"".join(each.data + each.ending for each in lines), lines[0].offset, line, is_as_indexed=False)

    def _whole_extent(self, source: Source, shard: int, extent: int) -> bytes | None:
        """None if it is no longer as it was indexed. That is known of a log that has only grown."""
        if self._extent[:2] != (shard, extent):
            from bm25cli.sources.encoding import to_utf8

            stored = self._catalog.segments[shard]
            traits = self._catalog.traits(self._file)
            data = source.read(stored.of_extent("start", extent), stored.of_extent("bytes", extent))
            is_same = not self._is_changed or (
                traits.log_format and crc32(data) == stored.of_extent("checksum", extent)
            )
            self._extent = shard, extent, to_utf8(data, traits.encoding) if is_same else None
        return self._extent[2]

    def lines(self, file: int, first: int, last: int) -> list[Line]:
        """Those of the lines `first` to `last` that the file has."""
        source = self.open(file)
        if source is None:
            return []
        extents = self._view.extents_of(file)
        starts = [self._catalog.first_line(*extent) + 1 for extent in extents]
        found: list[Line] = []
        for at, (shard, extent) in enumerate(extents):
            if starts[at] > last or (at + 1 < len(starts) and starts[at + 1] < first):
                continue
            if self._lines[:2] != (shard, extent):
                whole = self._whole_extent(source, shard, extent)
                if whole is None or (self._is_changed and at + 1 == len(starts)):
                    return self._present_lines(file, first, last)
                offset = self._catalog.segments[shard].of_extent("start", extent)
                self._lines = shard, extent, Text(whole, offset, starts[at]).lines()
            # A line that is cut between extents is given by its first piece.
            wanted = max(first, found[-1].number + 1 if found else first, starts[at])
            found += self._lines[2][wanted - starts[at] : last - starts[at] + 1]
        return found

    def _present_lines(self, file: int, first: int, last: int) -> list[Line]:
        found: list[Line] = []
        for text in self.chunks(file):
            if text.line > last:
                break
            if text.line + text.data.count(b"\n") >= first:
                found += text.lines()[max(first - text.line, 0) : last - text.line + 1]
        return found

    def chunks(self, file: int) -> Iterator[Text]:
        """All of the file as it is now, in runs of whole lines."""
        source = self.open(file)
        encoding = self._catalog.traits(file).encoding
        return chunks_of(source, encoding, not self._is_changed) if source is not None and encoding else iter(())

    def close(self) -> None:
        if self._source is not None:
            self._source.close()
        self._file, self._source = -1, None
        self._extent, self._lines = (-1, -1, None), (-1, -1, [])


def chunks_of(source: Source, encoding: str, is_as_indexed: bool = True) -> Iterator[Text]:
    from bm25cli.sources.encoding import utf8_converter

    convert = utf8_converter(encoding)
    waiting: list[bytes] = []
    offset, line = 0, 1
    for at in range(0, source.size, _CHUNK):
        is_last = at + _CHUNK >= source.size
        data = convert(source.read(at, _CHUNK), is_last)
        end = len(data) if is_last else data.rfind(b"\n") + 1
        if end:
            yield (text := Text(b"".join([*waiting, data[:end]]), offset, line, is_as_indexed))
            offset, line, waiting = text.offset + len(text.data), line + count_lines(text.data, 0, len(text.data)), []
        waiting.append(data[end:])
