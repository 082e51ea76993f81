"""From the text that every match holds to the passages that may hold it. No passage with a match is ever left out.

Each folded run of letters and digits is in its segment's vocabulary, and has postings under its stem. So a run inside
a literal is one look-up, and a run at a literal's edge stands for every spelling that goes on from it.
Only the ids of log records are not in the vocabulary.
"""

from __future__ import annotations

from bm25cli.analysis.analyzer import term_number
from bm25cli.analysis.folding import fold
from bm25cli.kernels.folded_text import SYLLABLE_MARKER
from bm25cli.kernels.inverter import COLOURED, UNLISTED
from bm25cli.kernels.line_finder import flagged_extents, passages_with
from bm25cli.kernels.sieve import COPIED, RECODED, SPLITS_LINE, STAMP_WORDS_SHIFT
from bm25cli.search.vocabulary import may_be_in_an_id, spellings_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.postings import Cursor
    from bm25cli.search.files.snapshot import View
    from bm25cli.search.patterns.needs import Need

    # ("and", [Plan, …]), ("or", [Plan, …]) or ("run", run), with runs as `runs_of` gives them.
    Plan = Need

_RUN_BYTES = bytes(byte if byte >= 0x80 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_UNKNOWN = b"\0"

# What things cost, in bytes of text that could be read and searched in the same time.
_PASSAGE_COST = 8000
_EXTENT_COST = 25_000
_SPELLING_COST = 4000
_MOST_RUNS = 12  # that are looked up for one "and"


def runs_of(literal: str) -> list[bytes]:
    """Its folded runs, with a newline on each side where the run is sure to end in the text too."""
    # A space at either end may stand for a character such as ², which is no part of a word but folds to a digit.
    text = literal.removeprefix(" ").removesuffix(" ")
    folded = b"".join([_folded(character, text[at + 1 : at + 2]) for at, character in enumerate(text)])
    runs = []
    for piece in folded.split(_UNKNOWN):
        words = piece.split(b" ")
        for at, word in enumerate(words):
            if word:
                runs.append(b"\n" * (at > 0) + word + b"\n" * (at < len(words) - 1))
    return runs


def _folded(character: str, following: str) -> bytes:
    """What the scanner makes of a character, or _UNKNOWN if that depends on the text around it."""
    if character.isascii():
        return character.encode().translate(_RUN_BYTES)
    # A stray byte may match part of a character, and Korean letters are put together into syllables.
    if "\ud800" <= character <= "\udfff" or _is_jamo(character):
        return _UNKNOWN
    if "\uac00" <= character <= "\ud7a3" and (not following or _is_jamo(following) or "\ud800" <= following < "\ue000"):
        return _UNKNOWN
    folded = fold(ord(character))
    if folded and folded[0] >= SYLLABLE_MARKER:
        folded = folded.removesuffix(b" ")
    if max(folded[1:], default=0) >= SYLLABLE_MARKER:
        return _UNKNOWN
    if folded and folded[0] >= SYLLABLE_MARKER:  # a word by itself
        return b" %b " % folded[1:] if len(folded[1:].decode()) == 1 else _UNKNOWN
    return folded.translate(_RUN_BYTES)


def _is_jamo(character: str) -> bool:
    return "\u1100" <= character <= "\u11ff"


def plan_of(need: Need | None) -> Plan | None:
    """None if there is nothing to narrow by."""
    if need is None:
        return None
    operator, operand = need
    plans: list[Plan | None]
    plans = [("run", run) for run in runs_of(operand)] if operator == "text" else list(map(plan_of, operand))
    if operator == "or":
        return None if None in plans else ("or", plans)
    flat: list[Plan] = [part for plan in plans if plan for part in (plan[1] if plan[0] == "and" else [plan])]
    # Look-ups come first, then edges, then alternatives. Longer runs are likelier to be rare.
    flat.sort(key=lambda plan: (2, 0) if plan[0] == "or" else (not _is_closed(plan[1]), -len(plan[1])))
    return ("and", flat[:_MOST_RUNS]) if flat else None


def _is_closed(run: bytes) -> bool:
    return run[0] == run[-1] == 10


class Terms(dict[bytes, int]):
    """The term of each spelling. Segments share most of theirs."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer

    def __missing__(self, spelling: bytes) -> int:
        term = self[spelling] = term_number(self._analyzer.stem(spelling))
        return term


class Narrower:
    """Works on one shard. A set of passages is an integer with a bit for each."""

    def __init__(self, view: View, number: int, cursor: Cursor, terms: Terms) -> None:
        self._shard = shard = view.shards[number]
        self._stored = stored = view.catalog.segments[number]
        self._cursor = cursor
        self._terms = terms
        self._vocabulary: bytes | None = None
        self.everything = (1 << stored.passages) - 1
        self.split_files: set[int] = set()  # those with a line that is cut into several passages
        self._stamped: dict[int, int] = {}  # by summary of the stamps' words
        for extent, flags in flagged_extents(shard, stored.column("extent flags"), RECODED | COPIED):
            if flags & SPLITS_LINE:
                self.split_files.add(view.catalog.owners(number)[extent])
            if summary := flags >> STAMP_WORDS_SHIFT:
                passages = bits_of(view.passages_of(number, extent))
                self._stamped[summary] = self._stamped.get(summary, 0) | passages

    def narrow(self, plan: Plan | None, among: int) -> int:
        if plan is None or not among:
            return among
        operator, operand = plan
        if operator == "run":
            return among & self._holding(operand, among)
        if operator == "and":
            for part in operand:
                among = self.narrow(part, among)
            return among
        found = 0
        for part in operand:
            found |= self.narrow(part, among ^ found)
        return found

    def _holding(self, run: bytes, among: int) -> int:
        spelling = run.strip(b"\n")
        hidden = 0
        if self._stamped:
            from bm25cli.kernels.stamp_words import may_hide

            hidden = sum(passages for summary, passages in self._stamped.items() if may_hide(summary, spelling))
        if spelling.lstrip(b"0123456789")[:1] in (b"", b"m", b"k"):  # it may start inside a colour code
            hidden |= passages_with(self._shard, self._cursor, (term_number(COLOURED),))
        if _is_closed(run):
            return hidden | passages_with(self._shard, self._cursor, (self._terms[spelling],))
        if self._stored.records and may_be_in_an_id(spelling):
            return among
        spellings = self._spellings(run, (among & ~hidden).bit_count())
        if spellings is None:
            return among
        terms = {term_number(UNLISTED), *map(self._terms.__getitem__, spellings)}
        return hidden | passages_with(self._shard, self._cursor, terms)

    def _spellings(self, run: bytes, candidates: int) -> list[bytes] | None:
        """Those that hold the run; None if it is quicker to read the candidates than to rule them out."""
        stored = self._stored
        budget = min(candidates * _PASSAGE_COST, stored.text_bytes + stored.extents * _EXTENT_COST)
        if budget <= stored.sections.place("vocabulary")[1]:
            return None
        if self._vocabulary is None:
            self._vocabulary = stored.vocabulary()
        found = []
        for spelling in spellings_with(self._vocabulary, run):
            found.append(spelling)
            if 2 * len(found) * _SPELLING_COST > budget:
                return None
        return found


def bits_of(passages: range) -> int:
    return (1 << len(passages)) - 1 << passages.start
