"""Rules out, at little more than the cost of reading it, a passage whose words do not stand together.

It compares only how words begin, so it lets through some passages that the matcher will then refuse.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.packing import Column, Pages
    from bm25cli.kernels.shards import Segment

# An extent's flags.
SPLITS_LINE = 1  # a passage starts or ends inside a line
RECODED = 2  # its offsets count the bytes of its UTF-8, which are not the file's
COPIED = 4  # its offsets are those of the index's copy of a compressed file
STAMP_WORDS_SHIFT = 3  # the bits from here up sum up the words in a log's time stamps: see stamp_words.py

_LARGEST_SIFTED = 1 << 15
_LONGEST_FILE_PATH = 4096
_MOST_TRIES = 2000


class PassageReader:
    """Reads one scope's passages into `text`, and keeps the last file open."""

    def __init__(self, root: bytes, pages: Pages, paths: int, starts: int) -> None:
        """`paths` and `starts` are where the table of paths has those sections."""
        self.descriptor = -1
        self.file = -1
        self.path = zeros("B", len(root) + _LONGEST_FILE_PATH + 2)
        memoryview(self.path)[: len(root) + 1] = root + b"/"
        self.root_size = len(root) + 1
        self.pages = pages
        self.paths = paths
        self.starts = starts
        self.text = zeros("B", _LARGEST_SIFTED + 64)
        self.segment: Segment | None = None

    def read(self, segment: Segment, passage: int, file: int) -> int:
        """The passage's size, or -1 if it cannot be read straight from its file."""
        if segment is not self.segment:
            self.segment = segment
            self.flags: Column = segment.column("extent flags")
            self.sizes: Column = segment.column("extent bytes")
        extent = segment.extents.get(passage)
        start = segment.offsets.get(passage)
        is_last = passage + 1 == segment.end_of(extent)
        size = (self.sizes.get(extent) if is_last else segment.offsets.get(passage + 1)) - start
        if self.flags.get(extent) & (RECODED | COPIED) or not 0 <= size <= _LARGEST_SIFTED:
            return -1
        if file != self.file:
            self._open(file)
        if system.read_at(self.descriptor, self.text, size, segment.starts.get(extent) + start) != size:
            return -1
        return size

    def _open(self, file: int) -> int:
        self.close()
        self.file = file
        pages = self.pages
        pages.need(self.starts + 4 * file, 8)
        start = self.paths + pages.number(self.starts + 4 * file, 4)
        size = self.paths + pages.number(self.starts + 4 * file + 4, 4) - start - 1
        pages.need(start, size)
        if size <= _LONGEST_FILE_PATH:
            for at in range(size):
                self.path[self.root_size + at] = pages.data[start + at]
            self.descriptor = system.open_file(self.path, self.root_size + size)
        return 0

    def close(self) -> None:
        system.close_file(self.descriptor)
        self.descriptor = -1
        self.file = -1


class Sieve:
    def __init__(self, beginnings: list[bytes]) -> None:
        """For each clause, how each of its parts begins, in lower-case ASCII with a space after each; or nothing."""
        self.beginnings = beginnings
        self.anchors = zeros("B", _LARGEST_SIFTED + 64)

    def may_hold(self, reader: PassageReader, size: int, clause: int) -> bool:
        self.wanted = self.beginnings[clause]
        if not self.wanted:
            return True
        wanted = self.wanted
        self.reader = reader
        text = system.bytes_of(reader.text)
        anchors = system.bytes_of(self.anchors)
        system.write64(text, size, 0)
        first = wanted[0]
        second = wanted[1]
        is_single = second == 32
        seen = 0
        for at in range(size):
            seen |= text[at] | (text[at] == 27) << 7  # colour codes may stand between the parts
            anchors[at] = (text[at] | 32 == first) & (is_single | (text[at + 1] | 32 == second) | (text[at + 1] == 95))
        if seen >= 0x80:
            return True
        system.write64(anchors, size, 0)
        self.size = size
        self.tries = 0
        for at in range(0, size, 8):
            found = system.read64(anchors, at)
            while found:
                if self._follows(at + (system.trailing_zeros(found) >> 3), 0):
                    return True
                found &= found - 1
        return False

    def _follows(self, at: int, step: int) -> bool:
        """Whether a part can begin at `at`, and the next ones later in its identifier or at the next word."""
        text = system.bytes_of(self.reader.text)
        wanted = self.wanted
        while wanted[step] != 32:
            while text[at] == 95:
                at += 1
            if text[at] | 32 != wanted[step] or text[at] < 48:
                return False
            at += 1
            step += 1
        step += 1
        self.tries += 1
        if step == len(self.wanted) or self.tries > _MOST_TRIES:
            return True
        while _is_letter_or_digit(text[at]) or text[at] == 95:
            if text[at] | 32 == wanted[step] and self._follows(at, step):
                return True
            at += 1
        while at < self.size and not _is_letter_or_digit(text[at]):
            at += 1
        return self._follows(at, step)


def _is_letter_or_digit(byte: int) -> bool:
    return (((byte - 48) & 0xFF) < 10) | ((((byte | 32) - 97) & 0xFF) < 26)
