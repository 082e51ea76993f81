"""Text to words. docs/queries.md has the table of how they split.

A *part* is the smallest unit: `get`, `User`, `2`, or one Chinese character. A *run* of letters and digits with
several parts, and an *identifier* of several runs joined by `_`, are also reported as *wholes*.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.folded_text import HAN_MARKER, SYLLABLE_MARKER, FoldedText
from bm25cli.kernels.hashing import hash_at, hash_step, term_of
from bm25cli.kernels.pieces import find_pieces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.kernels.buffers import Buffer

RUN = 0
IDENTIFIER = 1

LONGEST_STEMMED = 20
# Longer identifiers are found by their parts alone. They are a fifth of the index of a large C tree otherwise.
LONGEST_IDENTIFIER = 32

# What a piece may be the start of, as bits: 0x1f, 60c3da91 or C++.
_HEX_NUMBER = 1
_HEX_ID = 2
_LANGUAGE = 4


def _hint_table() -> bytes:
    """Those bits by a piece's first byte, then by its last, then by the byte after it. All three must agree."""
    table = zeros("B", 768)
    for byte in range(128):
        table[byte] = table[512 + byte] = _HEX_ID * _is_hex(byte)
        table[byte] |= _HEX_NUMBER * (byte == ord("0")) | _LANGUAGE * (byte in b"cfg")
        table[256 + byte] = table[byte]
        table[512 + byte] |= _HEX_NUMBER * (byte == ord("x")) | _LANGUAGE * (byte in b"+#")
    return system.to_bytes(table, 768)


def _is_hex(byte: int) -> bool:
    return (((byte - 48) & 0xFF) < 10) | (((byte - 97) & 0xFF) < 6)


_HINT_BYTES = _hint_table()
_HINTS = _HINT_BYTES


class Scanner(FoldedText):
    def __init__(
        self, folder: Callable[[], Callable[[int], bytes]], stem: Callable[[bytes], bytes], endings: bytes
    ) -> None:
        """`endings` has a flag for each pair of last letters that `stem` may change: at 32 × the last + the one
        before, modulo 32."""
        FoldedText.__init__(self, folder)
        self.endings = endings
        self.stem = stem
        self.spelled = zeros("B", 256)
        self.reserved = -1

    def _reserve(self) -> int:
        size = self.reserved = self.room
        self.classes = zeros("B", size)
        self.edges = zeros("B", size)
        self.packed = zeros("B", 2 * size)  # the parts end to end, so a whole is one stretch of it
        self.hashes = zeros("Q", 2 * size)  # of the parts, then of the wholes
        self.starts = zeros("i", size)
        self.ends = zeros("i", size)
        self.places = zeros("i", size)  # in `packed`
        self.joints = zeros("i", 4 * size)
        self.wholes = zeros("i", 3 * size)  # first part, last part, kind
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
        self._make_wholes(self._make_parts(pieces))
        return self.count

    def _make_parts(self, pieces: int) -> int:
        """Makes parts of the pieces, in place, and packs and hashes them. Returns the number of `joints`: the ends of
        runs where a whole may end. Each is an identifier's first part, the run's, its last, and 1 if more is joined."""
        text = system.bytes_of(self.text)
        packed = system.bytes_of(self.packed)
        hashes = system.words_of(self.hashes)
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        places = system.ints_of(self.places)
        joints = system.ints_of(self.joints)
        hints = _HINTS
        starts[pieces] = 1 << 30
        count = joint = place = piece = first = run_first = after_digit = 0
        while piece < pieces:
            start = starts[piece]
            end = ends[piece]
            piece += 1
            is_language = 0
            hint = hints[text[start]] & hints[256 + text[end - 1]] & hints[512 + text[end]]
            if hint and count == run_first:
                if hint == _LANGUAGE:
                    is_language = (count == first) & (end == start + 1) & ((text[end] == 35) | (text[end + 1] == 43))
                else:
                    piece = self._take_hex(piece - 1, hint) + 1
                    end = self.hex_end
            packed[place] = 95  # 1_23 is not 12_3
            place += after_digit & (text[start] <= 57)
            after_digit = text[end - 1] <= 57
            following = starts[piece]
            is_joined = (text[end] == 95) & (following == end + 1)
            starts[count] = start
            ends[count] = end
            places[count] = place
            _copy_16(packed, place, text, start)
            if end - start <= 16:
                hashes[count] = hash_step(text, start, end - start, 0)
            else:
                for at in range(16, end - start, 16):
                    _copy_16(packed, place + at, text, start + at)
                hashes[count] = hash_at(text, start, end - start)
            place += end - start
            if is_language:
                packed[place] = text[end]
                place += 1
            if (text[end] == 95) & (text[end + 1] == 95):
                at = end + 2
                while text[at] == 95:
                    at += 1
                is_joined = following == at
            ends_run = following != end
            joints[joint] = first
            joints[joint + 1] = run_first
            joints[joint + 2] = count
            joints[joint + 3] = is_joined
            joint += 4 * (ends_run & (count > first + (run_first - first) * is_joined) | is_language)
            count += 1
            run_first += (count - run_first) * ends_run
            first += (count - first) * (ends_run - is_joined)
        self.count = count
        for at in range(16):
            starts[count + at] = 1 << 30
        return joint >> 2

    def _take_hex(self, piece: int, hint: int) -> int:
        """The last piece of the part that starts a run at `piece`. The part ends at `hex_end`, and the next after it."""
        text = system.bytes_of(self.text)
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        start = starts[piece]
        self.hex_end = ends[piece]
        end = start + 2 * (hint == _HEX_NUMBER)
        if hint == _HEX_NUMBER and (ends[piece] != start + 1 or not _is_hex(text[end])):
            return piece
        has_digit = False
        while _is_hex(text[end]):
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

    def _make_wholes(self, count: int) -> None:
        packed = system.bytes_of(self.packed)
        joints = system.ints_of(self.joints)
        wholes = system.ints_of(self.wholes)
        hashes = system.words_of(self.hashes)
        whole = 0
        for joint in range(0, 4 * count, 4):
            first = joints[joint]
            run_first = joints[joint + 1]
            last = joints[joint + 2]
            whole = _note_whole(wholes, whole, run_first, last, RUN, last > run_first)
            is_short = self._size_of_parts(first, last) <= LONGEST_IDENTIFIER
            is_whole = (1 - joints[joint + 3]) & ((run_first > first) | (first == last)) & is_short
            whole = _note_whole(wholes, whole, first, last, IDENTIFIER, is_whole)
        self.whole_count = whole
        count = self.count
        for whole in range(self.whole_count):
            hashes[count + whole] = hash_at(packed, self.places[wholes[3 * whole]], self._size_of(whole))

    def _size_of_parts(self, first: int, last: int) -> int:
        return self.places[last] - self.places[first] + self.ends[last] - self.starts[last]

    def _size_of(self, whole: int) -> int:
        """A whole of one part has a sign after it, as C++ has."""
        first = self.wholes[3 * whole]
        last = self.wholes[3 * whole + 1]
        return self._size_of_parts(first, last) + (first == last)

    def spell(self, first: int, last: int) -> int:
        """Writes the folded spelling of parts `first` to `last` into `spelled` and returns its length."""
        return self._copy(self.places[first], self._size_of_parts(first, last))

    def spell_whole(self, whole: int) -> int:
        return self._copy(self.places[self.wholes[3 * whole]], self._size_of(whole))

    def _copy(self, place: int, size: int) -> int:
        if size + 24 > len(self.spelled):
            self.spelled = zeros("B", 2 * size + 24)
        for at in range(0, size, 8):
            system.store64(self.spelled, at, system.load64(self.packed, place + at))
        return size

    def respell(self, spelling: bytes) -> int:
        """Puts a spelling that is already folded into `spelled`."""
        source = spelling
        if len(spelling) + 24 > len(self.spelled):
            self.spelled = zeros("B", len(spelling) + 24)
        for at in range(len(spelling)):
            self.spelled[at] = source[at]
        return len(spelling)

    def spelling(self, size: int) -> bytes:
        return system.to_bytes(self.spelled, size)

    def _is_stemmed(self, size: int) -> bool:
        """Only letters, of a word's length, go through the stemmer."""
        if size < 3 or not self.endings[32 * (self.spelled[size - 1] & 31) + (self.spelled[size - 2] & 31)]:
            return False
        letters = 0
        for at in range(size):
            if not 97 <= self.spelled[at] < 0xE3:
                return False
            letters += self.spelled[at] & 0xC0 != 0x80
        return 2 < letters <= LONGEST_STEMMED

    def stemmed(self, size: int) -> bytes:
        """The stem of what is in `spelled`."""
        return self.stem(self.spelling(size)) if self._is_stemmed(size) else self.spelling(size)

    def term(self, size: int) -> int:
        """The number of that stem, which takes the spelling's place in `spelled`."""
        if self._is_stemmed(size):
            size = self.respell(self.stem(self.spelling(size)))
        return term_of(hash_at(system.bytes_of(self.spelled), 0, size))

    def whole_term(self, whole: int) -> int:
        return self.term(self.spell_whole(whole))

    def spellings_from(self, prefix: bytes) -> list[bytes]:
        """The spellings of the parts and runs that start with `prefix`, as a vocabulary lists them."""
        found = []
        for part in range(self.count):
            if self.packed[self.places[part]] == prefix[0]:
                found.append(self.spelling(self.spell(part, part)))
        for whole in range(self.whole_count):
            if self.wholes[3 * whole + 2] == RUN:
                found.append(self.spelling(self.spell_whole(whole)))
        return [spelling for spelling in found if spelling.startswith(prefix)]

    def marker(self, part: int) -> int:
        """HAN_MARKER or SYLLABLE_MARKER for a character that is a word by itself, else 0."""
        start = self.starts[part]
        return self.text[start - 1] if start and self.text[start - 1] >= SYLLABLE_MARKER else 0

    def start_of(self, part: int) -> int:
        """Where a part starts in the data that was scanned."""
        return self.origin_of(self.starts[part])

    def part_from(self, place: int, part: int) -> int:
        """The first part, from `part` on, that starts at or after a place in the data."""
        starts = system.ints_of(self.starts)
        count = self.count
        if self.is_folded:
            while part < count and self.start_of(part) < place:
                part += 1
            return part
        place -= self.base
        found = 16
        while found == 16:
            found = 0
            for step in range(16):
                found += starts[part + step] < place
            part += found
        return part

    def end_of(self, part: int) -> int:
        return self.origin_after(self.ends[part] - 1)

    def han_runs(self, first: int, end: int) -> str:
        """The Chinese among parts `first` to before `end`, with a space between runs."""
        found = bytearray()
        previous = -3
        for part in range(first, end):
            if self.marker(part) == HAN_MARKER:
                if self.starts[part] != previous + 2:
                    found.append(32)
                for at in range(self.starts[part], self.ends[part]):
                    found.append(self.text[at])
                previous = self.ends[part]
        return found.decode()


def is_id(spelling: bytes | Buffer, size: int) -> bool:
    """Six or more hexadecimal digits, not all letters. A log has one a record, so its vocabulary leaves them out."""
    has_digit = False
    for at in range(size):
        if not _is_hex(spelling[at]):
            return False
        has_digit |= spelling[at] <= 57
    return has_digit and size >= 6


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
