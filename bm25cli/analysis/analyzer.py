"""Text to terms, the same way for files and for queries."""

from __future__ import annotations

import Stemmer

from bm25cli.errors import Bm25Error
from bm25cli.kernels.hashing import spelling_hash, term_of
from bm25cli.kernels.scanner import Scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from bm25cli.options import IndexOptions


class Token:
    __slots__ = ("end", "kind", "start", "term", "text")

    def __init__(self, text: str, term: str, kind: str, start: int, end: int) -> None:
        self.text = text
        self.term = term
        self.kind = kind  # "word", "part", "whole", "character" or "chinese word"
        self.start = start  # in bytes of UTF-8
        self.end = end

    def __repr__(self) -> str:
        return f"<Token {self.text!r} {self.term!r} {self.kind}>"


def term_number(stem: bytes) -> int:
    return term_of(spelling_hash(stem))


def _folder() -> Callable[[int], bytes]:
    from bm25cli.analysis.folding import fold  # a search in plain ASCII does without it

    return fold


def _english_endings() -> bytes:
    """The last two letters of every suffix that the stemmer removes. Half of a tree's spellings need not go to it."""
    flags = bytearray(1024)
    for last in b"esy":
        flags[32 * (last & 31) : 32 * (last & 31) + 32] = b"\1" * 32
    for before, last in b"ic ed ng li ti ci al ll ul sm on er or nt st".split():
        flags[32 * (last & 31) + (before & 31)] = 1
    return bytes(flags)


class Analyzer:
    def __init__(self, options: IndexOptions) -> None:
        self.language = options.language.lower()
        try:
            stem = bytes if self.language == "none" else Stemmer.Stemmer(self.language, 0).stemWord
        except (KeyError, UnicodeError):
            known = ", ".join([*Stemmer.algorithms(), "none"])
            raise Bm25Error(f"there is no stemmer for the language {options.language!r}\nUse one of: {known}") from None
        self._stem = stem
        self._endings = _english_endings() if self.language == "english" else b"\1" * 1024
        self.scanner = self.new_scanner()
        self._dictionary = options.dictionary
        self._cut: Callable[[str], Iterable[str]] | None = None
        # Other stemmers may change how a word begins.
        self.keeps_initials = self.language in ("english", "none")

    def new_scanner(self) -> Scanner:
        return Scanner(_folder, self._stem, self._endings)

    def cut_words(self, text: str) -> bytes:
        """The Chinese words of a text, each followed by a space."""
        if self._cut is None:
            from bm25cli.analysis.chinese import word_cutter

            self._cut = word_cutter(self._dictionary)
        return " ".join(self._cut(text)).encode() + b" "

    def stem(self, spelling: bytes) -> bytes:
        """The term for a spelling that is already folded."""
        return self.scanner.stemmed(self.scanner.respell(spelling))

    def tokens(self, data: bytes) -> list[Token]:
        """Everything that is indexed for a text, in order of its end."""
        scanner = self.scanner
        scanner.scan(data, 0, len(data))
        found = []

        def add(first: int, last: int, term: bytes, kind: str) -> None:
            start, end = scanner.start_of(first), scanner.end_of(last)
            found.append(Token(data[start:end].decode(errors="replace"), term.decode(), kind, start, end))

        in_whole: set[int] = set()
        wholes = [(scanner.wholes[3 * whole], scanner.wholes[3 * whole + 1]) for whole in range(scanner.whole_count)]
        for first, last in wholes:
            in_whole.update(range(first, last + 1))
        for part in range(scanner.count):
            kind = "character" if scanner.marker(part) else "part" if part in in_whole else "word"
            add(part, part, scanner.stemmed(scanner.spell(part)), kind)
        for whole, (first, last) in enumerate(wholes):
            add(first, last, scanner.stemmed(scanner.spell_whole(whole)), "whole")
        if scanner.has_han:
            # One character for each part, so that a word's place in it gives its parts.
            outline = "".join(token.term if token.kind == "character" else " " for token in found[: scanner.count])
            latest: dict[str, int] = {}
            for word in self.cut_words(scanner.han_runs(0, scanner.count)).decode().split():
                if len(word) > 1:
                    at = latest[word] = max(outline.find(word, latest.get(word, -1) + 1), latest.get(word, 0))
                    add(at, at + len(word) - 1, word.encode(), "chinese word")
        return sorted(found, key=lambda token: token.end)
