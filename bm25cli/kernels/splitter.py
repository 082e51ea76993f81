"""Splits text into words. docs/queries.md has the table of how.

A *part* is the smallest unit: `get`, `User`, `2`, or one Chinese character. A *run* of letters and digits with
several parts, and an *identifier* of several runs joined by `_`, are also reported as *wholes*.
Each step is a loop of its own, short enough to keep its numbers in registers or to become vector code.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.bits import list_flagged
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.folded_text import FoldedText
from bm25cli.kernels.hashing import hash_at, hash_step
from bm25cli.kernels.pieces import find_pieces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.kernels.buffers import Buffer

RUN = 0
IDENTIFIER = 1

# Longer identifiers are found by their parts alone. They are a fifth of the index of a large C tree otherwise.
LONGEST_IDENTIFIER = 32

# What a piece may be the start of, as bits: 0x1f, 60c3da91 or C++.
_HEX_NUMBER = 1
_HEX_ID = 2
_LANGUAGE = 4

# What ties a part to the next: no gap; a gap of one that is an underscore; a longer one that starts with one.
_TOUCHES = 1
_UNDERSCORES = 2
_MAYBE_UNDERSCORES = 4


def is_hex(byte: int) -> bool:
    return (((byte - 48) & 0xFF) < 10) | (((byte - 97) & 0xFF) < 6)


def _hint_table() -> bytes:
    """Those bits by a piece's first or last byte, then by the byte after it. All three must agree."""
    table = zeros("B", 512)
    for byte in range(128):
        table[byte] = table[256 + byte] = _HEX_ID * is_hex(byte)
        table[byte] |= _HEX_NUMBER * (byte == ord("0")) | _LANGUAGE * (byte in b"cfg")
        table[256 + byte] |= _HEX_NUMBER * (byte == ord("x")) | _LANGUAGE * (byte in b"+#")
    return system.to_bytes(table, 512)


_HINT_BYTES = _hint_table()
_HINTS = _HINT_BYTES


class Splitter(FoldedText):
    def __init__(self, folder: Callable[[], Callable[[int], bytes]]) -> None:
        FoldedText.__init__(self, folder)
        self.reserved = -1
        self.fetch_from(zeros("Q", 4), 1)

    def fetch_from(self, table: Buffer, bits: int) -> None:
        """Has each hash's slot in a table, of two items a slot, fetched from memory while the scan goes on."""
        self.table = table
        self.table_shift = 64 - bits

    def _reserve(self) -> int:
        size = self.reserved = self.room
        self.classes = zeros("B", size)
        self.edges = zeros("B", size)
        self.starts = zeros("i", size)
        self.ends = zeros("i", size)
        self.signs = zeros("B", 3 * size)  # three lists: each part's first byte, its last, and the byte after it
        self.links = zeros("B", size)  # part i's is at i + 1
        self.fillers = zeros("B", size)  # the byte, if any, that follows a part in `packed`
        self.packed = zeros("B", 2 * size)  # the parts end to end, so a whole is one stretch of it
        self.places = zeros("i", size)  # in `packed`
        self.bounds = zeros("i", 2 * size)
        self.wholes = zeros("i", 3 * size)  # first part, last part, kind
        self.hashes = zeros("Q", 2 * size)  # of the parts, then of the wholes
        return 0

    def scan(self, data: bytes, start: int, end: int, skip_start: int = 0, skip_end: int = 0) -> int:
        """Finds the words of data[start:end], leaving out data[skip_start:skip_end]. Returns the number of parts."""
        size = self.take(data, start, end, skip_start, skip_end)
        if self.room > self.reserved:
            self._reserve()
        classes = system.bytes_of(self.classes)
        edges = system.bytes_of(self.edges)
        starts = system.ints_of(self.starts)
        pieces = find_pieces(system.bytes_of(self.text), size, classes, edges, starts, system.ints_of(self.ends))
        self._make_parts(pieces)
        self._link()
        self._pack()
        self._make_wholes()
        return self.count

    def _make_parts(self, pieces: int) -> None:
        """Makes parts of the pieces, in place. Only a hexadecimal number takes several."""
        text = system.bytes_of(self.text)
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        signs = system.bytes_of(self.signs)
        room = self.reserved
        hints = _HINTS
        starts[pieces] = 1 << 30
        self.may_name_a_language = False
        count = piece = 0
        while piece < pieces:
            start = starts[piece]
            end = ends[piece]
            opening = text[start]
            closing = text[end - 1]
            after = text[end]
            hint = hints[opening] & hints[closing] & hints[256 + after]
            if hint == _LANGUAGE:
                self.may_name_a_language = True
            elif hint and (count == 0 or ends[count - 1] != start):
                piece = self._take_hex(piece, hint)
                end = self.hex_end
                closing = text[end - 1]
                after = text[end]
            starts[count] = start
            ends[count] = end
            signs[count] = opening
            signs[room + count] = closing
            signs[2 * room + count] = after
            count += 1
            piece += 1
        self.count = count
        for piece in range(count, count + 17):
            starts[piece] = 1 << 30

    def _take_hex(self, piece: int, hint: int) -> int:
        """The last piece of the part that starts a run at `piece`. That part ends at `hex_end`."""
        text = system.bytes_of(self.text)
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        start = starts[piece]
        self.hex_end = ends[piece]
        end = start + 2 * (hint == _HEX_NUMBER)
        if hint == _HEX_NUMBER and (ends[piece] != start + 1 or not is_hex(text[end])):
            return piece
        has_digit = False
        while is_hex(text[end]):
            has_digit |= text[end] <= 57
            end += 1
        last = piece
        while starts[last + 1] < end and ends[last + 1] <= end:
            last += 1
        if hint == _HEX_NUMBER:
            starts[last + 1] = max(starts[last + 1], end)
        elif not has_digit or ends[last] != end or starts[last + 1] == end or (last == piece + 1 and end - start < 8):
            return piece  # E11000 is two parts
        self.hex_end = end
        return last

    def _link(self) -> None:
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        signs = system.bytes_of(self.signs)
        links = system.bytes_of(self.links)
        fillers = system.bytes_of(self.fillers)
        room = self.reserved
        count = (self.count + 15) >> 4 << 4
        for part in range(count):
            fillers[part] = min(starts[part + 1] - ends[part], 2) & 3
        for part in range(count):
            gap = fillers[part]
            links[part + 1] = (gap == 0) | (gap + gap) & -(signs[2 * room + part] == ord("_"))
        for part in range(self.count, self.count + 34):
            links[part] = 0
        part = system.find_byte(links, _MAYBE_UNDERSCORES, 0, self.count)
        while part < self.count:
            at = ends[part - 1]
            while self.text[at] == ord("_"):
                at += 1
            links[part] = _UNDERSCORES if at == starts[part] else 0
            part = system.find_byte(links, _MAYBE_UNDERSCORES, part, self.count)
        for part in range(count):  # 1_23 is not 12_3
            is_between_digits = (signs[room + part] <= ord("9")) & (signs[part + 1] <= ord("9"))
            fillers[part] = ord("_") & -(is_between_digits & (links[part + 1] != 0))
        # C++, C#, F# and g++ get a whole of their own.
        for part in range(self.count if self.may_name_a_language else 0):
            after = signs[2 * room + part]
            if after | 8 == ord("+") and links[part] == 0 and ends[part] == starts[part] + 1 and signs[part] in b"cfg":
                fillers[part] = after if after == ord("#") or self.text[ends[part] + 1] == ord("+") else 0

    def _pack(self) -> None:
        """Hashes the parts, and puts them end to end."""
        text = system.bytes_of(self.text)
        packed = system.bytes_of(self.packed)
        fillers = system.bytes_of(self.fillers)
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        places = system.ints_of(self.places)
        hashes = system.words_of(self.hashes)
        table = system.words_of(self.table)
        shift = self.table_shift
        place = 0
        for part in range(self.count):
            start = starts[part]
            size = ends[part] - start
            filler = fillers[part]
            places[part] = place
            _copy_16(packed, place, text, start)
            for at in range(16, size, 16):
                _copy_16(packed, place + at, text, start + at)
            packed[place + size] = filler
            place += size + (filler != 0)
        for part in range(self.count):
            start = starts[part]
            size = ends[part] - start
            code = hash_step(text, start, size, 0) if size <= 16 else hash_at(text, start, size)
            hashes[part] = code
            system.prefetch(table, 2 * (code >> shift))

    def _list_bounds(self) -> int:
        """Fills the four quarters of `bounds`: the first and last parts of runs, then of all that is tied together.
        Returns the number of the latter."""
        links = system.bytes_of(self.links)
        fillers = system.bytes_of(self.fillers)
        edges = system.bytes_of(self.edges)
        bounds = system.ints_of(self.bounds)
        size = (self.count + 31) >> 5 << 5
        for part in range(self.count, size):
            fillers[part] = 0
        for part in range(size):
            before = links[part]
            after = links[part + 1]
            is_language = fillers[part] | 8 == ord("+")
            edges[part] = (
                ((after == _TOUCHES) & (before != _TOUCHES))
                + 2 * ((before == _TOUCHES) & (after != _TOUCHES))
                + 4 * ((after != 0) & (before == 0) | is_language)
                + 8 * ((before != 0) & (after == 0) | is_language)
            )
        quarter = self.reserved >> 1
        end = 0
        for bit in range(4):
            end = list_flagged(edges, size, bit, system.bytes_of(self.classes), bounds, bit * quarter)
            bounds[end] = 1 << 30
        return end - 3 * quarter

    def _make_wholes(self) -> None:
        """In the order of their ends, a run before the identifier that it ends."""
        packed = system.bytes_of(self.packed)
        bounds = system.ints_of(self.bounds)
        wholes = system.ints_of(self.wholes)
        hashes = system.words_of(self.hashes)
        table = system.words_of(self.table)
        quarter = self.reserved >> 1
        whole = run = 0
        for group in range(self._list_bounds()):
            first = bounds[2 * quarter + group]
            last = bounds[3 * quarter + group]
            is_one_run = (bounds[run] == first) & (bounds[quarter + run] == last)
            while bounds[run] < last:
                whole = _note_whole(wholes, whole, bounds[run], bounds[quarter + run], RUN, 1)
                run += 1
            is_short = self.size_of_parts(first, last) <= LONGEST_IDENTIFIER
            whole = _note_whole(wholes, whole, first, last, IDENTIFIER, is_short & (1 - is_one_run))
        self.whole_count = whole
        count = self.count
        for whole in range(self.whole_count):
            code = hash_at(packed, self.places[wholes[3 * whole]], self.size_of(whole))
            hashes[count + whole] = code
            system.prefetch(table, 2 * (code >> self.table_shift))

    def size_of_parts(self, first: int, last: int) -> int:
        return self.places[last] - self.places[first] + self.ends[last] - self.starts[last]

    def size_of(self, whole: int) -> int:
        """A whole of one part has a sign after it, as C++ has."""
        first = self.wholes[3 * whole]
        last = self.wholes[3 * whole + 1]
        return self.size_of_parts(first, last) + (first == last)


def _copy_16(into: Buffer, place: int, data: Buffer, at: int) -> None:
    first = system.read64(data, at)
    second = system.read64(data, at + 8)
    system.write64(into, place, first)
    system.write64(into, place + 8, second)


def _note_whole(wholes: Buffer, at: int, first: int, last: int, kind: int, is_kept: int) -> int:
    wholes[3 * at] = first
    wholes[3 * at + 1] = last
    wholes[3 * at + 2] = kind
    return at + is_kept
