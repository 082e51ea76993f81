"""Text to words. docs/queries.md has the table of how they split.

A *part* is the smallest unit: `get`, `User`, `2`, or one Chinese character. A *run* of letters and digits with
several parts, and an *identifier* of several runs joined by `_`, are also reported as *wholes*.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import grown, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Classes of folded bytes. Those of letters beyond ASCII count as LOWER.
OTHER = 0
UNDERSCORE = 1
LOWER = 2
UPPER = 3
DIGIT = 4
MARKER = 5

# Bytes that UTF-8 never uses. Folding puts one before each character that is a word by itself.
HAN_MARKER = 0xFF
SYLLABLE_MARKER = 0xFE

RUN = 0
IDENTIFIER = 1

MULTIPLIER = 0x9E3779B97F4A7C15
MIXER = 0xD6E8FEB86659FD93
LONGEST_STEMMED = 20

_CLASSES = bytes(
    [OTHER] * 48 + [DIGIT] * 10 + [OTHER] * 7 + [UPPER] * 26 + [OTHER] * 4 + [UNDERSCORE, OTHER]
    + [LOWER] * 26 + [OTHER] * 5 + [LOWER] * 126 + [MARKER] * 2
)  # fmt: skip
_LOWERED = bytes(range(256)).lower()


def spelling_hash(spelling: bytes) -> int:
    total = 0
    for byte in spelling:
        total = system.wrap(total * MULTIPLIER + byte)
    return total


def term_of(total: int) -> int:
    """The 48-bit number that stands in the index for the stem with this spelling hash."""
    total = system.wrap((total ^ (total >> 32)) * MIXER)
    total = system.wrap((total ^ (total >> 32)) * MIXER)
    return total >> 16


class Scanner:
    def __init__(self, fold: Callable[[int], bytes], stem: Callable[[bytes], bytes]) -> None:
        """`fold` gives the bytes that stand for a code point beyond ASCII, at most 7."""
        self.fold = fold
        self.stem = stem
        self.folds = zeros("Q", 0x110000)  # the bytes, and above them their count + 1
        self.lowered = _LOWERED
        self.powers = zeros("Q", 65)
        self._fill_powers()
        self.room = 0
        self.spelled = zeros("B", 256)
        self._reserve(256)

    def _fill_powers(self) -> None:
        self.powers[0] = 1
        for exponent in range(64):
            self.powers[exponent + 1] = system.wrap(self.powers[exponent] * MULTIPLIER)

    def _reserve(self, size: int) -> None:
        self.room = size
        self.text = zeros("B", 7 * size + 16)
        self.origins = zeros("i", 7 * size + 16)
        # Folding makes at most 7 parts of a character of 2 or more bytes.
        self.hashes = zeros("Q", 4 * size)
        self.starts = zeros("i", 4 * size)
        self.ends = zeros("i", 4 * size)
        self.whole_hashes = zeros("Q", 4 * size)
        self.wholes = zeros("i", 12 * size)  # first part, last part, kind

    def scan(self, data: bytes, start: int, end: int, skip_start: int = 0, skip_end: int = 0) -> None:
        """Finds the words of data[start:end], leaving out data[skip_start:skip_end]."""
        source = data
        size = end - start
        if size > self.room:
            self._reserve(2 * size)
        text = self.text
        seen = 0
        for at in range(size):
            text[at] = source[start + at]
            seen |= source[start + at]
        self.base = start
        self.is_folded = seen >= 0x80
        self.has_han = False
        if self.is_folded:
            size = self._fold(data, start, end, skip_start, skip_end)
        else:
            for at in range(max(skip_start, start), min(skip_end, end)):
                text[at - start] = 32
        system.store64(text, size, 0)
        self._split(size)

    def _fold(self, data: bytes, start: int, end: int, skip_start: int, skip_end: int) -> int:
        source = data
        text = self.text
        origins = self.origins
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
                size -= 4
                origin = origins[size]
            elif 0x11A8 <= code <= 0x11C2 and 0xAC00 <= syllable <= 0xD7A3 and (syllable - 0xAC00) % 28 == 0:
                code += syllable - 0x11A7
                size -= 4
                origin = origins[size]
            syllable = code
            folded = self.folds[code]
            if folded == 0:
                replacement = self.fold(code)
                folded = int.from_bytes(replacement, "little") | (len(replacement) + 1) << 56
                self.folds[code] = folded
            system.store64(text, size, folded)
            for _ in range((folded >> 56) - 1):
                origins[size] = origin
                size += 1
        origins[size] = end - start
        return size

    def _split(self, size: int) -> None:
        text = self.text
        classes = _CLASSES
        hashes = self.hashes
        starts = self.starts
        ends = self.ends
        multiplier = MULTIPLIER
        self.whole_count = 0
        count = 0
        at = 0
        while True:
            while classes[text[at]] <= UNDERSCORE and at < size:
                at += 1
            if at >= size:
                break
            if classes[text[at]] == MARKER:
                self.has_han |= text[at] == HAN_MARKER
                at += 1
                starts[count] = at
                total = text[at]
                at += 1
                while text[at] & 0xC0 == 0x80:
                    total = system.wrap(total * multiplier + text[at])
                    at += 1
                hashes[count] = total
                ends[count] = at
                count += 1
                continue
            first = count
            runs = 0
            while True:
                run_first = count
                kind = classes[text[at]]
                while LOWER <= kind <= DIGIT:
                    start = at
                    total = 0
                    if kind == DIGIT:
                        if text[at] == 48 and text[at + 1] | 32 == 120 and count == run_first and self._is_hex(at + 2):
                            total = system.wrap(48 * multiplier + 120)
                            at += 2
                            while self._is_hex(at):
                                total = system.wrap(total * multiplier + (text[at] | 32))
                                at += 1
                        while classes[text[at]] == DIGIT:
                            total = system.wrap(total * multiplier + text[at])
                            at += 1
                    else:
                        before = 0
                        while classes[text[at]] == UPPER:
                            before = total
                            total = system.wrap(total * multiplier + text[at] + 32)
                            at += 1
                        if at - start > 1 and classes[text[at]] == LOWER and classes[text[at + 1]] == LOWER:
                            # The last capital of HTTPServer starts the next part; URLs and IPv stay in one piece.
                            total = before
                            at -= 1
                        while classes[text[at]] == LOWER:
                            total = system.wrap(total * multiplier + text[at])
                            at += 1
                    hashes[count] = total
                    starts[count] = start
                    ends[count] = at
                    count += 1
                    kind = classes[text[at]]
                if count - run_first > 1:
                    count = self._end_run(run_first, count - 1)
                runs += 1
                if kind != UNDERSCORE:
                    break
                while text[at] == 95:
                    at += 1
                if not LOWER <= classes[text[at]] <= DIGIT:
                    break
            if runs > 1:
                self._add_whole(first, count - 1, IDENTIFIER)
            elif text[at] == 43 or text[at] == 35:
                self._add_language_name(count - 1)
        self.count = count

    def _is_hex(self, at: int) -> bool:
        byte = self.text[at]
        return 48 <= byte <= 57 or 97 <= byte | 32 <= 102

    def _end_run(self, first: int, last: int) -> int:
        """Adds the whole of a run, or makes one part of it if it reads as a hexadecimal id. Returns the part count."""
        self._add_whole(first, last, RUN)
        if last - first == 1 and self.ends[last] - self.starts[first] < 8:
            return last + 1
        has_digit = False
        for at in range(self.starts[first], self.ends[last]):
            if not self._is_hex(at):
                return last + 1
            has_digit |= self.text[at] <= 57
        if not has_digit:
            return last + 1
        self.whole_count -= 1
        self.hashes[first] = self.whole_hashes[self.whole_count]
        self.ends[first] = self.ends[last]
        return first + 1

    def _add_whole(self, first: int, last: int, kind: int) -> None:
        total = self.hashes[first]
        for part in range(first + 1, last + 1):
            start = self.starts[part]
            # 1_23 is not 12_3.
            if self.text[start] <= 57 and self.text[self.ends[part - 1] - 1] <= 57:
                total = system.wrap(total * MULTIPLIER + 95)
            length = self.ends[part] - start
            while length > 64:
                total = system.wrap(total * self.powers[64])
                length -= 64
            total = system.wrap(total * self.powers[length] + self.hashes[part])
        at = self.whole_count
        self.whole_hashes[at] = total
        self.wholes[3 * at] = first
        self.wholes[3 * at + 1] = last
        self.wholes[3 * at + 2] = kind
        self.whole_count = at + 1

    def _add_language_name(self, part: int) -> None:
        """C++, C#, F# and g++ get a whole of their own."""
        at = self.ends[part]
        letter = self.text[at - 1] | 32
        sign = self.text[at]
        if at - self.starts[part] > 1 or not (letter == 99 or letter == 102 or letter == 103):
            return
        if sign == 35 or self.text[at + 1] == 43:
            self._add_whole(part, part, IDENTIFIER)
            self.whole_hashes[self.whole_count - 1] = system.wrap(self.hashes[part] * MULTIPLIER + sign)

    def spell(self, first: int, last: int) -> int:
        """Writes the folded spelling of parts `first` to `last` into `spelled` and returns its length."""
        if self.ends[last] - self.starts[first] >= len(self.spelled):
            self.spelled = grown(self.spelled, "B", 2 * (self.ends[last] - self.starts[first]))
        size = 0
        for part in range(first, last + 1):
            if size and self.text[self.starts[part]] <= 57 and self.spelled[size - 1] <= 57:
                self.spelled[size] = 95
                size += 1
            for at in range(self.starts[part], self.ends[part]):
                self.spelled[size] = self.lowered[self.text[at]]
                size += 1
        return size

    def spell_whole(self, whole: int) -> int:
        first = self.wholes[3 * whole]
        last = self.wholes[3 * whole + 1]
        size = self.spell(first, last)
        if first == last:
            self.spelled[1] = self.text[self.ends[last]]
            size = 2
        return size

    def respell(self, spelling: bytes) -> int:
        """Puts a spelling that is already folded into `spelled`."""
        source = spelling
        if len(spelling) > len(self.spelled):
            self.spelled = zeros("B", len(spelling))
        for at in range(len(spelling)):
            self.spelled[at] = source[at]
        return len(spelling)

    def spelling(self, size: int) -> bytes:
        return system.to_bytes(self.spelled, size)

    def stemmed(self, size: int) -> bytes:
        """The stem of what is in `spelled`. Only letters, of a word's length, go through the stemmer."""
        letters = 0
        for at in range(size):
            if not 97 <= self.spelled[at] < 0xE3:
                return self.spelling(size)
            letters += self.spelled[at] & 0xC0 != 0x80
        return self.stem(self.spelling(size)) if 2 < letters <= LONGEST_STEMMED else self.spelling(size)

    def term(self, size: int) -> int:
        return term_of(spelling_hash(self.stemmed(size)))

    def whole_term(self, whole: int) -> int:
        # Most wholes are too long to stem or hold a digit, and there are millions: do not spell those.
        letters = 0
        for part in range(self.wholes[3 * whole], self.wholes[3 * whole + 1] + 1):
            letters += self.ends[part] - self.starts[part]
            if self.text[self.starts[part]] <= 57 or (letters > LONGEST_STEMMED and not self.is_folded):
                return term_of(self.whole_hashes[whole])
        return self.term(self.spell_whole(whole))

    def spellings_from(self, prefix: bytes) -> list[bytes]:
        """The spellings of the parts and runs that start with `prefix`, as a vocabulary lists them."""
        found = []
        for part in range(self.count):
            if self.lowered[self.text[self.starts[part]]] == prefix[0]:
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
        previous = -2
        for part in range(first, end):
            if self.marker(part) == HAN_MARKER:
                if self.starts[part] != previous + 1:
                    found.append(32)
                for at in range(self.starts[part], self.ends[part]):
                    found.append(self.text[at])
                previous = self.ends[part]
        return found.decode()
