"""What a query is once it is read: a clause for each word, and the terms that score for it."""

from __future__ import annotations

from bm25cli.analysis.analyzer import term_number
from bm25cli.kernels.matcher import ANYTHING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.matcher import Matcher, Step
    from bm25cli.kernels.shards import TermKey


class Term:
    __slots__ = ("key", "text")

    def __init__(self, text: str, key: TermKey) -> None:
        self.text = text
        self.key = key


class Clause:
    """A word of the query, as kernels/scorer.py describes it."""

    __slots__ = ("groups", "initials", "is_required", "is_stop_word", "origin", "patterns", "terms", "weight", "word")

    def __init__(self, word: str, weight: float = 1.0, origin: str = "query") -> None:
        self.word = word  # as typed
        self.weight = weight  # 0 for one that is only required
        self.origin = origin
        self.terms: list[Term] = []
        self.groups: list[tuple[int, list[int]]] = []  # the whole or -1, and the parts, as places in `terms`
        self.patterns: list[list[Step]] = []  # any of which shows it in a text
        self.initials = b""  # the first bytes of the spellings that the patterns can match
        self.is_stop_word = False
        self.is_required = True  # when every word is

    def add_term(self, stem: bytes, key: TermKey | None = None) -> int:
        text = stem.decode()
        self.initials += stem[:1]
        for at, term in enumerate(self.terms):
            if term.text == text:
                return at
        self.terms.append(Term(text, term_number(stem) if key is None else key))
        return len(self.terms) - 1

    def is_in(self, matcher: Matcher) -> bool:
        """Whether it is in the text that the matcher holds."""
        return any(matcher.find(steps, 1) for steps in self.patterns)

    @property
    def needs_order(self) -> bool:
        return len(self.groups) > 1 or len(self.groups[0][1]) > 1

    @property
    def is_phrase(self) -> bool:
        """Whether it has several words that may stand on different lines."""
        return len(self.groups) > 1 and self.patterns[0][0][0] == ANYTHING


def single_term(word: str, stem: bytes, weight: float = 1.0, origin: str = "query") -> Clause:
    clause = Clause(word, weight, origin)
    number = term_number(stem)
    clause.terms.append(Term(stem.decode(), number))
    clause.groups.append((-1, [0]))
    clause.patterns.append([(ANYTHING, 0, (number,))])
    clause.initials = stem[:1]
    return clause
