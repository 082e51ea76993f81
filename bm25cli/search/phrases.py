"""The passages in which a phrase may start. It may end in a later one.

The index has no positions, but a file's passages are numbered in order. A passage is a candidate if it has the first
word, and it or the next one is a candidate for the rest of the phrase. The text then decides.
"""

from __future__ import annotations

from bm25cli.kernels.line_finder import as_flags, flagged_extents, passages_with, spread_bits
from bm25cli.kernels.postings_writer import list_of
from bm25cli.kernels.sieve import PassageReader, Sieve
from bm25cli.search.files.positions import neighbours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.kernels.packing import Pages
    from bm25cli.kernels.shards import Segment, Shard, TermKey
    from bm25cli.search.files.snapshot import Snapshot, View
    from bm25cli.search.passages import Match, PassageHit
    from bm25cli.search.query import Clause, Term

_NO_TERM = 0
_NEVER_CUT = 1 << 19  # bytes; a first extent that is smaller is all of its file
_MOST_CHARACTERS = 8  # of a Chinese phrase, that the sieve looks for
_SIFTED_AT_ONCE = 1024  # bytes, each with the bits of eight passages


class Phrase:
    """A set of passages is an integer with a bit for each. Segments of nothing but log records have none."""

    def __init__(self, snapshot: Snapshot, clause: Clause) -> None:
        self._snapshot = snapshot
        self._clause = clause
        self._starts: dict[Segment, int] = {}
        self._lists: dict[Segment | None, Pages | int] = {}
        for view in snapshot.views:
            for shard in _running_text(view):
                # Two views may share a segment, and each sees only its own large files.
                self._keep(shard.segment, self._starts.get(shard.segment, 0) | self._candidates(shard))

    def key_for(self, term: Term) -> TermKey:
        """A stand-in for one of the phrase's terms: all the candidates have it, and the same paths and records."""
        assert isinstance(term.key, int)
        return {**self._lists, None: term.key}

    def _keep(self, segment: Segment, starts: int) -> None:
        self._starts[segment] = starts
        self._lists[segment] = _NO_TERM
        if starts:
            values = spread_bits(as_flags(starts, segment), segment.passages)
            self._lists[segment] = list_of(values)

    def _having(self, shard: Shard, *terms: int) -> int:
        keys = [self._clause.terms[term].key for term in terms if term >= 0]
        return passages_with(shard, self._snapshot.cursor, keys) if keys else 0

    def _candidates(self, shard: Shard) -> int:
        starts, continued = -1, _continued(shard)
        for whole, parts in reversed(self._clause.groups):
            starts |= starts >> 1 | continued
            if not starts:
                break
            with_parts = -1
            for part in parts:
                with_parts &= self._having(shard, part)
            starts &= with_parts | self._having(shard, whole)
        return starts

    def sift(self, allowed: Sequence[bytearray]) -> None:
        """Reads every candidate of the allowed files, on all cores, and drops those that the sieve rules out."""
        from bm25cli.search.threads import in_threads

        if not (wanted := beginnings(self._clause)):
            return
        wholes = [whole for whole, _ in self._clause.groups]
        for view, mask in zip(self._snapshot.views, allowed, strict=True):
            shards = _running_text(view)
            # A whole may be spelled in a way that does not show its parts.
            spared = [self._starts[shard.segment] & self._having(shard, *wholes) for shard in shards]
            flags = [bytearray(as_flags(self._starts[shard.segment], shard.segment)) for shard in shards]
            tasks = (
                (Sieve([wanted]), PassageReader(view.stretches()), shard, memoryview(mask), memoryview(bits), at)
                for shard, bits in zip(shards, flags, strict=True)
                for at in range(0, len(bits), _SIFTED_AT_ONCE)
            )
            for _ in in_threads(lambda task: task[0].sift(*task[1:], task[-1] + _SIFTED_AT_ONCE), tasks):
                pass
            for shard, bits, kept in zip(shards, flags, spared, strict=True):
                self._keep(shard.segment, int.from_bytes(bits, "little") | kept)


def running_on(hit: PassageHit, clause: Clause) -> list[Match]:
    """The match, if any, that starts in a hit's passage and ends in a later one, cut off at the passage's end."""
    text, view, context = hit.read(), hit.view, hit.execution.context
    if text is None or hit.is_record or not view.has_running_text:
        return []
    matcher, context.read_last = context.matcher, None
    data, size = text.data, len(text.data)
    words = own_words = matcher.read(data, 0, 0)
    for place in neighbours(view, hit.file, *hit.place, 1):
        more = view.reader.passage(hit.file, *place)
        data += more.data if more else b""
        known, words = words, matcher.read(data, 0, 0)
        if words == known:
            break  # the index sees no further than a passage without words
        for start, end, first, _ in matcher.find(clause.patterns[0], words):
            if start < size < end:
                return [(start, len(text.data.rstrip()), first, own_words)]
        if not 0 <= matcher.unfinished < size:
            break
    return []


def _running_text(view: View) -> list[Shard]:
    shards = view.shards if view.has_running_text else ()
    return [shard for shard in shards if shard.live_extents and shard.segment.records < shard.segment.passages]


def _continued(shard: Shard) -> int:
    """The last passage of each extent that may be part of a large file, whose next extent can be in any segment."""
    segment = shard.segment
    later = flagged_extents(shard, segment.column("extent start"), 0)
    large = flagged_extents(shard, segment.column("extent bytes"), _NEVER_CUT - 1)
    segment.load()
    return sum(1 << segment.end_of(extent) - 1 for extent in {extent for extent, _ in later + large})


def beginnings(clause: Clause) -> bytes:
    """What each part of a clause starts with in any inflection; nothing if the sieve cannot tell."""
    if not clause.terms[0].text.isascii():
        return _chinese_beginning(clause)
    found = []
    for _, parts in clause.groups:
        stems = [clause.terms[part].text for part in parts]
        for stem in stems[:-1] if stems[-1].endswith("*") else stems:
            # English stemming changes no more than the last two letters, and the second only in the likes of "dying".
            size = len(stem) if not stem.isalpha() else 1 if stem[1:] == "ie" else max(len(stem) - 2, 2)
            found.append(stem[:size].rstrip("*"))
    is_plain = len(clause.patterns) == 1 and all(each.isascii() and each.isalnum() for each in found)
    return "".join(each + " " for each in found).encode() if is_plain else b""


def _chinese_beginning(clause: Clause) -> bytes:
    """The forms of each of the Chinese characters that the clause starts with."""
    from bm25cli.analysis.chinese import forms_of

    found = []
    for _, parts in clause.groups[:_MOST_CHARACTERS] if len(clause.patterns) == 1 else ():
        text = clause.terms[parts[0]].text
        is_common = len(text) == 1 and ("\u3400" <= text < "\u4dc0" or "\u4e00" <= text <= "\u9fff")
        if not (forms := forms_of(text) if is_common else ""):
            break
        found.append(forms + " ")
    return "".join(found).encode() if len(found) > 1 else b""
