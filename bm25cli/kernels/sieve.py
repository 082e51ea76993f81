"""Rules out, at little more than the cost of reading it, a passage whose words do not stand together.

It compares only how words begin, so it lets through some passages that the matcher will then refuse.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.characters import ESCAPE, is_letter_or_digit
from bm25cli.kernels.stretches import ROW_ITEMS, ROW_PASSAGE, ROW_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.packing import Column
    from bm25cli.kernels.shards import Segment, Shard
    from bm25cli.kernels.stretches import Stretches

# An extent's flags.
SPLITS_LINE = 1  # a passage starts or ends inside a line
RECODED = 2  # its offsets count the bytes of its UTF-8, which are not the file's
COPIED = 4  # its offsets are those of the index's copy of a compressed file
STAMP_WORDS_SHIFT = 3  # the bits from here up sum up the words in a log's time stamps: see stamp_words.py

_LARGEST_SIFTED = 1 << 15
_READ_BEYOND = 64  # bytes, as a phrase may run on into the next passage
_UNKNOWN_BYTE = 0xFF  # stands for the text that was not read
_MOST_TRIES = 2000

_NOT_HAN = 0
_HAN = 1
_MAY_BE_HAN = 2


class PassageReader:
    """Reads one scope's passages, each with the start of what follows it and then _UNKNOWN_BYTE."""

    def __init__(self, stretches: Stretches) -> None:
        self.stretches = stretches
        self.stretches.reserve(_LARGEST_SIFTED + _READ_BEYOND + 8)
        self.segment: Segment | None = None

    def add(self, segment: Segment, passage: int, file: int) -> bool:
        """False if the passage cannot be read straight from its file."""
        if segment is not self.segment:
            self.segment = segment
            self.flags: Column = segment.column("extent flags")
            self.sizes: Column = segment.column("extent bytes")
        extent = segment.extents.get(passage)
        start = segment.offsets.get(passage)
        is_last = passage + 1 == segment.end_of(extent)
        size = (self.sizes.get(extent) if is_last else segment.offsets.get(passage + 1)) - start
        if self.flags.get(extent) & (RECODED | COPIED) or not 0 <= size <= _LARGEST_SIFTED:
            return False
        self.stretches.add(file, segment.starts.get(extent) + start, size, passage, 0)
        return True

    def read(self, segment: Segment, passage: int, file: int) -> int:
        """The passage's size, or -1."""
        self.stretches.clear()
        return self.fetch(0) if self.add(segment, passage, file) else -1

    def fetch(self, row: int) -> int:
        count = self.stretches.fetch(row, 0, _READ_BEYOND)
        if count < 0:
            return -1
        self.stretches.text[count] = _UNKNOWN_BYTE
        return self.stretches.rows[row + ROW_SIZE]

    def close(self) -> None:
        self.stretches.close()


class Sieve:
    def __init__(self, beginnings: list[bytes]) -> None:
        """For each clause, how each of its parts begins, in lower-case ASCII with a space after each; or nothing. For
        Chinese, in place of a beginning, every character that folds to the part."""
        self.wanted = memoryview(b"\0".join(beginnings) + b"\0")
        self.firsts = zeros("q", len(beginnings))
        step = 0
        for clause in range(len(beginnings)):
            self.firsts[clause] = step
            step += len(beginnings[clause]) + 1
        self.anchors = zeros("B", _LARGEST_SIFTED + 8)

    def sift(self, reader: PassageReader, shard: Shard, allowed: Buffer, bits: Buffer, first: int, end: int) -> int:
        """Clears, in bits[first:end], those of the allowed passages that cannot hold the first clause."""
        shard.segment.load()
        reader.stretches.clear()
        for passage in range(8 * first, min(8 * end, 8 * len(bits), shard.segment.passages)):
            if bits[passage >> 3] >> (passage & 7) & 1:
                file = shard.owner_of(passage)
                if file >= 0 and allowed[file]:
                    reader.add(shard.segment, passage, file)
        state = system.release_interpreter()  # type: ignore[func-returns-value]
        self._sift_rows(reader, bits)
        system.resume_interpreter(state)
        reader.close()
        return 0

    def _sift_rows(self, reader: PassageReader, bits: Buffer) -> None:
        for index in range(reader.stretches.count):
            size = reader.fetch(ROW_ITEMS * index)
            if size >= 0 and not self.may_hold(reader, size, 0):
                passage = reader.stretches.rows[ROW_ITEMS * index + ROW_PASSAGE]
                bits[passage >> 3] ^= 1 << (passage & 7)

    def may_hold(self, reader: PassageReader, size: int, clause: int) -> bool:
        """Whether the clause may start in the passage that was just read."""
        step = self.firsts[clause]
        if not self.wanted[step]:
            return True
        text = system.bytes_of(reader.stretches.text)
        if self.wanted[step] >= 0x80:
            return self._may_hold_han(text, size, step)
        anchors = system.bytes_of(self.anchors)
        first = self.wanted[step]
        second = self.wanted[step + 1]
        is_single = second == 32
        seen = 0
        for at in range(size):
            seen |= text[at] == ESCAPE
            goes_on = is_single | (text[at + 1] | 32 == second) | (text[at + 1] == 95) | (text[at + 1] >= 0x80)
            anchors[at] = ((text[at] | 32 == first) & goes_on) | (text[at] >= 0xC0)
        if seen:  # colour codes may stand between the parts
            return True
        system.write64(anchors, size, 0)
        self.tries = 0
        for word in range((size + 7) >> 3):
            found = system.read64(anchors, 8 * word)
            while found:
                at = 8 * word + (system.trailing_zeros(found) >> 3)
                if self._follows(text, at, step) if text[at] < 0x80 else self._follows_wide(text, at, step):
                    return True
                found &= found - 1
        return False

    def _follows_wide(self, text: Buffer, at: int, step: int) -> bool:
        """The same from a character beyond ASCII. One of two bytes folds to two letters at most, and the dashes and
        quotes from U+2000 to U+203F to none."""
        if text[at] == 0xE2 and text[at + 1] == 0x80:
            return False
        if text[at] >= 0xE0 or text[at + 1] >> 6 != 2 or self.wanted[step + 1] == 32:
            return True
        return self._follows(text, at + 2, step + 1) or self._follows(text, at + 2, step + 2)

    def _follows(self, text: Buffer, at: int, step: int) -> bool:
        """Whether a part can begin at `at`, and the next ones later in its identifier or at the next word."""
        wanted = system.read_only(self.wanted)
        while wanted[step] != 32:
            while text[at] == 95:
                at += 1
            if text[at] | 32 != wanted[step] or text[at] < 48:
                return _is_opaque(text[at])
            at += 1
            step += 1
        step += 1
        self.tries += 1
        if wanted[step] == 0 or self.tries > _MOST_TRIES:
            return True
        while is_letter_or_digit(text[at]) or text[at] == 95:
            if text[at] | 32 == wanted[step] and self._follows(text, at, step):
                return True
            at += 1
        while not (is_letter_or_digit(text[at]) or _is_opaque(text[at])):
            at += 1
        return self._follows(text, at, step)

    def _may_hold_han(self, text: Buffer, size: int, step: int) -> bool:
        at = 0
        while at < size:
            kind = _han_kind(text, at)
            if kind == _MAY_BE_HAN or (kind == _HAN and self._han_follows(text, at, step)):
                return True
            at += 3 if kind == _HAN else 1
        return False

    def _han_follows(self, text: Buffer, at: int, step: int) -> bool:
        """Whether the character at `at` and the next Chinese ones are the wanted ones, whatever lies between them."""
        wanted = system.read_only(self.wanted)
        while True:
            while text[at + 2] != wanted[step + 2] or text[at + 1] != wanted[step + 1] or text[at] != wanted[step]:
                step += 3
                if wanted[step] == 32:
                    return False
            while wanted[step] != 32:
                step += 3
            step += 1
            at += 3
            while _han_kind(text, at) == _NOT_HAN:
                at += 1
            if wanted[step] == 0 or _han_kind(text, at) == _MAY_BE_HAN:
                return True


def _han_kind(text: Buffer, at: int) -> int:
    """_HAN for a letter from U+3400 to U+9FFF. _MAY_BE_HAN for what may fold to one, and for unknown text."""
    lead = text[at]
    if lead < 0xE3:
        return _NOT_HAN
    if lead >= 0xF0:
        return _MAY_BE_HAN if lead == _UNKNOWN_BYTE or text[at + 1] >= 0xA0 else _NOT_HAN
    if text[at + 1] >> 6 != 2 or text[at + 2] >> 6 != 2:
        return _NOT_HAN
    code = (lead & 15) << 12 | (text[at + 1] & 63) << 6 | text[at + 2] & 63
    if 0x4E00 <= code <= 0x9FFF or 0x3400 <= code < 0x4DC0:
        return _HAN
    return _MAY_BE_HAN if 0x3038 <= code <= 0x303A or 0x3190 <= code < 0x3400 or 0xF900 <= code <= 0xFAFF else _NOT_HAN


def _is_opaque(byte: int) -> bool:
    return (byte >= 0x80) | (byte == ESCAPE)
