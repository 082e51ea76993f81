"""Puts a segment's postings, which come in the order of passages, into the order of terms."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.postings import add_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer


class Sorter:
    """Tables are by a spelling's number and not by its term's rank: common words come early, and so stay in cache."""

    def __init__(self) -> None:
        self.room = -1

    def sort(
        self, terms: Buffer, spellings: int, postings: Buffer, passage_ends: Buffer, passages: int, by_term: Buffer
    ) -> int:
        """`terms` is by a spelling's number, and a posting is such a number above a value. Returns how many terms
        there are in `ordered`."""
        if spellings > self.room:
            self.room = 2 * spellings
            self.ordered = zeros("Q", self.room)
            self.numbers = zeros("I", self.room)  # of the spellings, in that order
            self.leaders = zeros("I", self.room)  # by spelling: the first with its term
            self.cursors = zeros("I", 2 * self.room + 2)
        self.postings = postings
        self.by_term = by_term
        self._sort_terms(terms, spellings)
        count = self._place_terms(spellings, passage_ends[passages - 1] if passages else 0)
        self._scatter(passage_ends, passages)
        return count

    def _sort_terms(self, terms: Buffer, spellings: int) -> None:
        """Terms are hashes, so a counting sort on their top bits leaves an insertion sort little to do."""
        shift = 48 - system.bit_length(spellings)
        starts = system.counts_of(self.cursors)
        ordered = system.words_of(self.ordered)
        numbers = system.counts_of(self.numbers)
        for at in range((1 << (48 - shift)) + 1):
            starts[at] = 0
        for number in range(spellings):
            starts[(terms[number] >> shift) + 1] += 1
        for at in range(1 << (48 - shift)):
            starts[at + 1] += starts[at]
        for number in range(spellings):
            term = terms[number]
            at = starts[term >> shift]
            starts[term >> shift] += 1
            ordered[at] = term
            numbers[at] = number
        for index in range(1, spellings):
            term = ordered[index]
            number = numbers[index]
            at = index
            while at and ordered[at - 1] > term:
                ordered[at] = ordered[at - 1]
                numbers[at] = numbers[at - 1]
                at -= 1
            ordered[at] = term
            numbers[at] = number

    def _place_terms(self, spellings: int, size: int) -> int:
        """Leaves each term once in `ordered`, where its postings end in `numbers`, and their start in `cursors`."""
        cursors = system.counts_of(self.cursors)
        postings = system.words_of(self.postings)
        for number in range(spellings):
            cursors[number] = 0
        for index in range(1, size):
            cursors[postings[index] >> 32] += 1
        count = end = leader = 0
        for index in range(spellings):
            number = self.numbers[index]
            size = cursors[number]
            if count == 0 or self.ordered[index] != self.ordered[count - 1]:
                self.ordered[count] = self.ordered[index]
                count += 1
                leader = number
                cursors[number] = end
            self.leaders[number] = leader
            end += size
            self.numbers[count - 1] = end
        return count

    def _scatter(self, passage_ends: Buffer, passages: int) -> None:
        """An item of `by_term` is a passage, a count and a count of definitions in 20, 8 and 3 bits, and a 0 bit.
        A posting that does not fit stays where it is, with its passage, and the item is its place and a 1 bit."""
        postings = system.words_of(self.postings)
        leaders = system.counts_of(self.leaders)
        cursors = system.counts_of(self.cursors)
        by_term = system.counts_of(self.by_term)
        start = 1
        for passage in range(passages):
            end = passage_ends[passage]
            for index in range(start, end):
                number = postings[index] >> 32
                value = postings[index] ^ number << 32
                item = passage << 12 | (value & 0xFF) << 4 | value >> 20 << 1
                if (value & 0xFFF00) | value >> 23 | passage >> 20:
                    postings[index] = value | passage << 32
                    item = index << 1 | 1
                at = cursors[leaders[number]]
                cursors[leaders[number]] = at + 1
                by_term[at] = item
            start = end

    def read(self, rank: int, into: Buffer) -> int:
        """One term's postings, each a passage above a value. Returns their number."""
        by_term = system.counts_of(self.by_term)
        size = 0
        previous = -1
        for index in range(self.numbers[rank - 1] if rank else 0, self.numbers[rank]):
            item = by_term[index]
            posting = self.postings[item >> 1] if item & 1 else item >> 12 << 32 | item >> 4 & 0xFF | (item & 14) << 19
            passage = posting >> 32
            if passage == previous:  # spellings with one stem each left a posting
                base = posting >> 32 << 32
                into[size - 1] = base | add_values(into[size - 1] - base, posting - base)
            else:
                into[size] = posting
                size += 1
            previous = passage
        return size
