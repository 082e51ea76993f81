"""The words of a text: their spellings, their terms and their places."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.folded_text import HAN_MARKER, SYLLABLE_MARKER
from bm25cli.kernels.hashing import hash_at, term_of
from bm25cli.kernels.splitter import RUN, Splitter, is_hex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.kernels.buffers import Buffer

LONGEST_STEMMED = 20


class Scanner(Splitter):
    def __init__(
        self, folder: Callable[[], Callable[[int], bytes]], stem: Callable[[bytes], bytes], endings: bytes
    ) -> None:
        """`endings` has a flag for each pair of last letters that `stem` may change: at 32 × the last + the one
        before, modulo 32."""
        Splitter.__init__(self, folder)
        self.endings = endings
        self.stem = stem
        self.spelled = zeros("B", 256)

    def spell(self, part: int) -> int:
        """Writes a part's folded spelling into `spelled` and returns its length."""
        return self._copy(self.places[part], self.ends[part] - self.starts[part])

    def spell_whole(self, whole: int) -> int:
        return self._copy(self.places[self.wholes[3 * whole]], self.size_of(whole))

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

    def is_stemmed(self, size: int) -> bool:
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
        return self.stem(self.spelling(size)) if self.is_stemmed(size) else self.spelling(size)

    def term(self, size: int) -> int:
        """The number of that stem, which takes the spelling's place in `spelled`."""
        if self.is_stemmed(size):
            size = self.respell(self.stem(self.spelling(size)))
        return term_of(hash_at(system.bytes_of(self.spelled), 0, size))

    def whole_term(self, whole: int) -> int:
        return self.term(self.spell_whole(whole))

    def spellings_from(self, prefix: bytes) -> list[bytes]:
        """The spellings of the parts and runs that start with `prefix`, as a vocabulary lists them."""
        found = []
        for part in range(self.count):
            if self.packed[self.places[part]] == prefix[0]:
                found.append(self.spelling(self.spell(part)))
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
        if not is_hex(spelling[at]):
            return False
        has_digit |= spelling[at] <= 57
    return has_digit and size >= 6
