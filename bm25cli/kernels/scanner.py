"""Text to words. docs/queries.md has the table of how they split.

A *part* is the smallest unit: `get`, `User`, `2`, or one Chinese character. A *run* of letters and digits with
several parts, and an *identifier* of several runs joined by `_`, are also reported as *wholes*.

A loop over bytes would mispredict a branch at the end of every word. So each step is a pass of its own, with hardly a
branch in it, and the C compiler turns the first ones into vector code.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.kernels.buffers import Buffer

# A folded byte's class, as bits. Letters beyond ASCII count as lower case.
_LOWER = 1
_UPPER = 2
_DIGIT = 4

# Bytes that UTF-8 never uses. Folding puts one before each character that is a word by itself, and a space after it.
HAN_MARKER = 0xFF
SYLLABLE_MARKER = 0xFE

RUN = 0
IDENTIFIER = 1

LONGEST_STEMMED = 20
# Longer identifiers are found by their parts alone. They are a fifth of the index of a large C tree otherwise.
LONGEST_IDENTIFIER = 32

_FIRST_KEY = 0xA0761DFF78BD642F
_SECOND_KEY = 0xE7037EFFA0B428DB
_MASK_BYTES = b"\xff" * 16 + bytes(16)
_MASKS = _MASK_BYTES
_LOW_BITS = 0x0101010101010101
_GATHER = 0x0102040810204080


def hash_at(data: Buffer, at: int, size: int) -> int:
    """Of data[at : at + size]. Up to 16 bytes after it are read."""
    total = 0
    while True:
        first = system.read64(data, at) & system.read64(_MASKS, 16 - min(size, 16))  # type: ignore[arg-type]
        second = system.read64(data, at + 8) & system.read64(_MASKS, 24 - min(size, 16))  # type: ignore[arg-type]
        total = system.mix(first ^ _FIRST_KEY, second ^ _SECOND_KEY ^ total)
        if size <= 16:
            return system.mix(total, _FIRST_KEY)
        at += 16
        size -= 16


def spelling_hash(spelling: bytes) -> int:
    padded = spelling + b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    return hash_at(padded, 0, len(spelling))  # type: ignore[arg-type]


def term_of(spelling: int) -> int:
    """The 48-bit number that stands in the index for the stem with this spelling hash."""
    return spelling >> 16


class Scanner:
    def __init__(
        self, folder: Callable[[], Callable[[int], bytes]], stem: Callable[[bytes], bytes], endings: bytes
    ) -> None:
        """`folder` loads the function that gives the bytes, at most 7, for a code point beyond ASCII. `endings` has a
        flag for each pair of last letters that `stem` may change: at 32 × the last + the one before, modulo 32."""
        self.endings = endings
        self.folder = folder
        self.stem = stem
        self.folds = zeros("Q", 0)  # by code point: the bytes, and above them their count + 1
        self.spelled = zeros("B", 256)
        self.room = -1

    def _reserve(self, size: int) -> int:
        self.room = size
        size = 4 * size + 192  # folding makes at most 7 bytes of 2
        self.text = zeros("B", size)
        self.classes = zeros("B", size)
        self.edges = zeros("B", size)
        self.packed = zeros("B", 2 * size)  # the parts end to end, so a whole is one stretch of it
        self.origins = zeros("i", size)
        self.hashes = zeros("Q", size)
        self.starts = zeros("i", size)
        self.ends = zeros("i", size)
        self.places = zeros("i", size)  # in `packed`
        self.whole_hashes = zeros("Q", size)
        self.wholes = zeros("i", 3 * size)  # first part, last part, kind
        return 0

    def scan(self, data: bytes, start: int, end: int, skip_start: int = 0, skip_end: int = 0) -> int:
        """Finds the words of data[start:end], leaving out data[skip_start:skip_end]. Returns the number of parts."""
        source = data
        size = end - start
        if size > self.room:
            self._reserve(2 * size + 64)
        text = system.bytes_of(self.text)
        seen = escapes = 0
        for at in range(size):
            text[at] = source[start + at]
            seen |= source[start + at]
            escapes |= source[start + at] == 27
        self.base = start
        self.is_folded = seen >= 0x80
        self.has_han = False
        if self.is_folded:
            size = self._fold(data, start, end, skip_start, skip_end)
        else:
            for at in range(max(skip_start, start) - start, min(skip_end, end) - start):
                text[at] = 32
        for at in range(72):
            text[size + at] = 0
        self.has_colours = escapes != 0 and self._blank_colours(size)
        self._join(self._find_edges(size))
        self._hash()
        return self.count

    def _blank_colours(self, size: int) -> bool:
        """A colour code ends in a letter, which would join the next word. So does the code that clears a line."""
        text = system.bytes_of(self.text)
        has_any = False
        for at in range(size):
            if text[at] == 27 and text[at + 1] == ord("["):
                end = at + 2
                while ord("0") <= text[end] <= ord(";"):
                    end += 1
                if text[end] == ord("m") or text[end] == ord("K"):
                    has_any = True
                    for place in range(at, end + 1):
                        text[place] = 32
        return has_any

    def _fold(self, data: bytes, start: int, end: int, skip_start: int, skip_end: int) -> int:
        if len(self.folds) == 1:
            self.fold = self.folder()
            self.folds = zeros("Q", 0x110000)
        source = data
        text = system.bytes_of(self.text)
        origins = system.ints_of(self.origins)
        size = 0
        syllable = 0
        at = start
        while at < end:
            code = source[at]
            width = 1 if code < 0xC2 or code > 0xF4 else 2 if code < 0xE0 else 3 if code < 0xF0 else 4
            if width > 1:
                code &= 0xFF >> (width + 1)
                for step in range(1, width):
                    if at + step == end or source[at + step] & 0xC0 != 0x80:
                        width = 1
                        code = 32
                        break
                    code = code << 6 | source[at + step] & 0x3F
            if skip_start <= at < skip_end or code > 0x10FFFF or (width == 1) != (code < 0x80):
                code = 32
            origin = at - start
            at += width
            if code < 0x80:
                text[size] = code
                origins[size] = origin
                size += 1
                syllable = 0
                continue
            # Korean saved in decomposed form, as macOS does with names, is put together again.
            if 0x1161 <= code <= 0x1175 and 0x1100 <= syllable <= 0x1112:
                code = 0xAC00 + (syllable - 0x1100) * 588 + (code - 0x1161) * 28
                size -= 5
                origin = origins[size]
            elif 0x11A8 <= code <= 0x11C2 and 0xAC00 <= syllable <= 0xD7A3 and (syllable - 0xAC00) % 28 == 0:
                code += syllable - 0x11A7
                size -= 5
                origin = origins[size]
            syllable = code
            folded = self.folds[code]
            if folded == 0:
                replacement = self.fold(code)
                folded = int.from_bytes(replacement, "little") | (len(replacement) + 1) << 56
                self.folds[code] = folded
            self.has_han |= folded & 0xFF == HAN_MARKER
            system.write64(text, size, folded)
            for _ in range((folded >> 56) - 1):
                origins[size] = origin
                size += 1
        origins[size] = end - start
        return size

    def _find_edges(self, size: int) -> int:
        """Fills `starts` and `ends` with the places where the class of the bytes changes, and returns their number.
        Leaves the text in lower case."""
        text = system.bytes_of(self.text)
        classes = system.bytes_of(self.classes)  # one to the right, so that the first byte has one before it
        edges = system.bytes_of(self.edges)
        size = (size + 64) >> 6 << 6
        for at in range(size + 2):
            byte = text[at]
            lower = ((byte >= 97) & (byte <= 122)) | ((byte >= 128) & (byte < SYLLABLE_MARKER))
            upper = (byte >= 65) & (byte <= 90)
            digit = (byte >= 48) & (byte <= 57)
            classes[at + 1] = lower + _UPPER * upper + _DIGIT * digit
            text[at] = byte + 32 * upper
        for at in range(size):
            before = classes[at]
            here = classes[at + 1]
            # The last capital of HTTPServer starts a part, but URLs and IPv stay in one piece.
            ahead = classes[at + 2] & classes[at + 3]
            is_edge = (before != here) & ((before != _UPPER) | (here != _LOWER))
            is_edge |= (here == _UPPER) & (ahead == _LOWER)
            edges[at] = (is_edge & (here != 0)) + 2 * (is_edge & (before != 0))
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        count = 0
        ended = 0
        for at in range(0, size, 64):
            starting = 0
            ending = 0
            for step in range(0, 64, 8):
                word = system.read64(edges, at + step)
                starting |= system.wrap((word & _LOW_BITS) * _GATHER) >> 56 << step
                ending |= system.wrap((word >> 1 & _LOW_BITS) * _GATHER) >> 56 << step
            while starting:
                starts[count] = at + system.trailing_zeros(starting)
                starting &= starting - 1
                count += 1
            while ending:
                ends[ended] = at + system.trailing_zeros(ending)
                ending &= ending - 1
                ended += 1
        return count

    def _join(self, pieces: int) -> None:
        """Makes parts of the pieces, in place, packs them, and notes the wholes."""
        text = system.bytes_of(self.text)
        packed = system.bytes_of(self.packed)
        starts = system.ints_of(self.starts)
        ends = system.ints_of(self.ends)
        places = system.ints_of(self.places)
        wholes = system.ints_of(self.wholes)
        starts[pieces] = 1 << 30
        count = whole = place = piece = first = run_first = 0
        after_digit = False
        while piece < pieces:
            start = starts[piece]
            end = ends[piece]
            piece += 1
            if text[end] == 120 and text[start] == 48 and end == start + 1 and count == run_first:
                end = self._hex_end(end)
                while starts[piece] < end and ends[piece] <= end:
                    piece += 1
                starts[piece] = max(starts[piece], end)
            packed[place] = 95  # 1_23 is not 12_3
            place += after_digit & (text[start] <= 57)
            after_digit = text[end - 1] <= 57
            starts[count] = start
            ends[count] = end
            places[count] = place
            count += 1
            at = 0
            while True:
                system.write64(packed, place + at, system.read64(text, start + at))
                system.write64(packed, place + at + 8, system.read64(text, start + at + 8))
                at += 16
                if at >= end - start:
                    break
            place += end - start
            if starts[piece] == end:
                continue
            if count - run_first > 1:
                if self._is_hex_id(run_first, count - 1):
                    count = run_first + 1
                    ends[run_first] = end
                else:
                    whole = _note_whole(wholes, whole, run_first, count - 1, RUN, 1)
            elif text[end] | 8 == 43 and count == first + 1 and end == start + 1 and self._is_language(start):
                packed[place] = text[end]
                place += 1
                whole = _note_whole(wholes, whole, first, first, IDENTIFIER, 1)
            is_joined = (text[end] == 95) & (starts[piece] == end + 1)
            if (text[end] == 95) & (text[end + 1] == 95):
                while text[end] == 95:
                    end += 1
                is_joined = starts[piece] == end
            is_short = place - places[first] <= LONGEST_IDENTIFIER
            whole = _note_whole(
                wholes, whole, first, count - 1, IDENTIFIER, (1 - is_joined) & (run_first > first) & is_short
            )
            run_first = count
            first += (count - first) * (1 - is_joined)
        self.count = count
        self.whole_count = whole

    def _hex_end(self, at: int) -> int:
        """Where the number ends whose 0 is just before `at`."""
        end = at + 1
        while _is_hex(self.text[end]):
            end += 1
        return end if end > at + 1 else at

    def _is_hex_id(self, first: int, last: int) -> bool:
        """Whether a run is one part, like 60c3da91. E11000 is two."""
        if last - first == 1 and self.ends[last] - self.starts[first] < 8:
            return False
        has_digit = False
        for at in range(self.starts[first], self.ends[last]):
            if not _is_hex(self.text[at]):
                return False
            has_digit |= self.text[at] <= 57
        return has_digit

    def _is_language(self, at: int) -> bool:
        """C++, C#, F# and g++ get a whole of their own."""
        letter = self.text[at]
        return (letter == 99 or letter == 102 or letter == 103) and (self.text[at + 1] == 35 or self.text[at + 2] == 43)

    def _hash(self) -> None:
        packed = system.bytes_of(self.packed)
        for part in range(self.count):
            self.hashes[part] = hash_at(packed, self.places[part], self.ends[part] - self.starts[part])
        for whole in range(self.whole_count):
            self.whole_hashes[whole] = hash_at(packed, self.places[self.wholes[3 * whole]], self._size_of(whole))

    def _size_of(self, whole: int) -> int:
        first = self.wholes[3 * whole]
        last = self.wholes[3 * whole + 1]
        return self.places[last] - self.places[first] + self.ends[last] - self.starts[last] + (first == last)

    def spell(self, first: int, last: int) -> int:
        """Writes the folded spelling of parts `first` to `last` into `spelled` and returns its length."""
        return self._copy(
            self.places[first], self.places[last] - self.places[first] + self.ends[last] - self.starts[last]
        )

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
        at = self.starts[part]
        return self.base + (self.origins[at] if self.is_folded else at)

    def end_of(self, part: int) -> int:
        at = self.ends[part]
        if self.is_folded:
            while self.origins[at] == self.origins[self.ends[part] - 1]:
                at += 1
            at = self.origins[at]
        return self.base + at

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


def _is_hex(byte: int) -> bool:
    return (((byte - 48) & 0xFF) < 10) | (((byte - 97) & 0xFF) < 6)


def _note_whole(wholes: Buffer, at: int, first: int, last: int, kind: int, is_kept: int) -> int:
    wholes[3 * at] = first
    wholes[3 * at + 1] = last
    wholes[3 * at + 2] = kind
    return at + is_kept
