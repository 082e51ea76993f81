"""Spells out a text's terms for a search cluster, which only has to split them at spaces and bars.

Spaces separate positions, one for each part. Bars stack more on a position:

    getUserNames  ->  get|^getusernam user name|=names|getusernam|=getusernames

A whole stands on its last part, and `^` marks its first. `=` marks a spelling that is not its own stem, for prefixes.
`/` says that a line ends before the part, and `,` that punctuation stands between it and the character before.
"""

from __future__ import annotations

from zlib import crc32

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.hashing import term_of
from bm25cli.kernels.packing import Output
from bm25cli.kernels.scanner import Scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LONGEST_TOKEN = 128
LONGEST_MARKED = 24  # nobody types a longer whole without the capitals or underscores that show its parts
_REMEMBERED = 1 << 16


def token_of(term: bytes) -> bytes:
    """Lucene refuses very long terms, so their ends are hashed."""
    if len(term) <= LONGEST_TOKEN:
        return term
    return term[:100].decode(errors="ignore").encode() + b"~%x" % crc32(term)


class TokenWriter:
    def __init__(self, scanner: Scanner, cut_words: Callable[[str], bytes]) -> None:
        self.scanner = scanner
        self.cut_words = cut_words
        self.output = Output()
        self.keys = zeros("Q", _REMEMBERED)
        self.known: list[tuple[bytes, bytes] | None] = [None] * _REMEMBERED
        self.opening = zeros("i", 512)  # by part: the run and the identifier that start there, each + 1

    def tokens(self, data: bytes, start: int, end: int, skip_start: int = 0, skip_end: int = 0) -> bytes:
        """Those of data[start:end] without data[skip_start:skip_end]. They need no escaping in JSON."""
        scanner = self.scanner
        scanner.scan(data, start, end, skip_start, skip_end)
        self.output.size = 0
        self._find_openings()
        words: list[bytes] = []
        if scanner.has_han:
            words = self.cut_words(scanner.han_runs(0, scanner.count)).split()
        whole = 0
        for part in range(scanner.count):
            if part:
                self._add(32, b"")
            self._add_word(scanner.hashes[part], scanner.spell(part), True)
            while whole < scanner.whole_count and scanner.wholes[3 * whole + 1] == part:
                self._add(124, b"")
                self._add_word(
                    scanner.hashes[scanner.count + whole],
                    scanner.spell_whole(whole),
                    scanner.wholes[3 * whole + 2] == 0,
                )
                whole += 1
            self._add_marks(part)
            if words:
                self._add_chinese(words, 4 if part + 1 < scanner.count else len(words))
        return system.to_bytes(self.output.data, self.output.size)

    def _find_openings(self) -> None:
        scanner = self.scanner
        if 2 * scanner.count > len(self.opening):
            self.opening = zeros("i", 4 * scanner.count)
        for whole in range(scanner.whole_count):
            first = scanner.wholes[3 * whole]
            # Digits split a word in any spelling, so such a whole is found by its parts.
            if first < scanner.wholes[3 * whole + 1]:
                if min(scanner.text[scanner.starts[first]], scanner.text[scanner.starts[first + 1]]) > 57:
                    self.opening[2 * first + scanner.wholes[3 * whole + 2]] = whole + 1

    def _add_marks(self, part: int) -> None:
        scanner = self.scanner
        for at in range(2 * part, 2 * part + 2):
            if self.opening[at]:
                whole = self.opening[at] - 1
                self.opening[at] = 0
                size = scanner.spell_whole(whole)
                if size <= LONGEST_MARKED:
                    self._add(124, b"^")
                    self._add_word(scanner.hashes[scanner.count + whole], size, False)
        if part == 0:
            return
        has_line_end = False
        has_sign = False
        for at in range(scanner.ends[part - 1], scanner.starts[part]):
            has_line_end |= scanner.text[at] == 10
            has_sign |= 32 < scanner.text[at] < 0xFE
        if has_line_end:
            self._add(124, b"/")
        if has_sign and scanner.marker(part):
            self._add(124, b",")

    def _add_chinese(self, words: list[bytes], most: int) -> None:
        """Their order is checked by their characters, so they can be spread over any positions."""
        for _ in range(min(most, len(words))):
            word = words.pop()
            if len(word) > 4:
                self._add(124, token_of(word))

    def _add_word(self, key: int, size: int, with_spelling: bool) -> None:
        """Adds the term of what the scanner has just spelled. `key` is the spelling's hash."""
        scanner = self.scanner
        has_digit = False
        for at in range(size):
            has_digit |= scanner.spelled[at] <= 57
        if has_digit and size <= LONGEST_TOKEN:  # it has no stem, and is likely to be an id that never comes again
            self.output.reserve(size)
            for at in range(size):
                self.output.put(scanner.spelled[at], 1)
            return
        slot = term_of(key) & (_REMEMBERED - 1)
        pair = self.known[slot]
        if pair is None or self.keys[slot] != key:
            spelling = scanner.spelling(size)
            stem = scanner.stemmed(size)
            pair = self.known[slot] = token_of(stem), b"" if stem == spelling else b"|=" + spelling
            self.keys[slot] = key
        self._add(0, pair[0])
        if with_spelling:
            self._add(0, pair[1])

    def _add(self, lead: int, data: bytes) -> None:
        source = data
        self.output.reserve(len(data) + 1)
        if lead:
            self.output.put(lead, 1)
        for at in range(len(data)):
            self.output.put(source[at], 1)
