"""Collects passages in memory and turns them into the sections of a segment."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import cast, grown, zeros
from bm25cli.kernels.clock import RECORD_MARK, order_evidence
from bm25cli.kernels.dictionary import DictionaryWriter
from bm25cli.kernels.packing import ColumnWriter, Output
from bm25cli.kernels.postings import add_values
from bm25cli.kernels.scanner import RUN, Scanner, is_id, spelling_hash, term_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.cuts import Cuts

# Longer spellings stay out of the vocabulary, and their passages are listed under this one in their place.
LONGEST_LISTED = 64
UNLISTED = b" unlisted"
# Colour codes are no words, so an exact search for a piece of one reads the passages that are listed under this.
COLOURED = b" coloured"

_MIXED_CLOCKS = 7

# For the body and each field: its words, and the passages that have any. For log records: how many have a level and
# a time; the least and greatest stamp; their kind; and bits for dates that may be day-first (4), that cannot be (1)
# and that must be (2).
EXTENT_TOTALS = (
    "words", "with words", "definition", "with definition", "heading", "with heading", "title", "with title",
    "tag", "with tag", "with level", "with time", "oldest", "newest", "clock", "date order",
)  # fmt: skip


class Inverter:
    def __init__(self, scanner: Scanner, cut_words: Callable[[str], bytes], expected_bytes: int) -> None:
        """`cut_words` gives the Chinese words of a text, each followed by a space."""
        self.scanner = scanner
        self.cut_words = cut_words
        # Two items a slot: a spelling's hash; then its latest posting, its number, and two bits: taken, listed.
        self._make_table(max(10, min(20, system.bit_length(expected_bytes) - 6)))
        self.terms = zeros("Q", 1 << self.table_bits)  # by spelling number
        # The spelling's number above the value, in the order of the passages.
        self.postings = zeros("Q", min(expected_bytes + 1024, 1 << 23), expected_bytes > 1 << 23)
        self.posting_of = zeros("I", 1024)  # by word of the current passage
        self.passage_ends = zeros("I", min(expected_bytes + 1, 1 << 20))
        self.lengths = zeros("I", len(self.passage_ends))
        self.field_lengths = zeros("q", 5)
        self.totals = zeros("q", 16)
        self.vocabulary = Output()
        self.entries = Output()
        self.spellings = 0
        self.clear()

    def _make_table(self, bits: int) -> None:
        """The table's memory, and half as much again, serves for sorting once the table is done with."""
        self.table_bits = bits
        self.sorting_space = zeros("I", 6 << bits, True)
        self.table = cast(cast(self.sorting_space[: 4 << bits], "B"), "Q")

    def clear(self) -> None:
        """Starts the next segment in the same memory, as fresh pages cost more than clearing old ones."""
        table = system.words_of(self.table)
        for at in range(len(self.table) if self.spellings else 0):
            table[at] = 0
        self.spellings = 0
        self.size = 1
        self.first_posting = 1
        self.passages = 0
        self.vocabulary.size = 0
        self.vocabulary.put(10, 1)
        self.entries.size = 0
        self.offsets = ColumnWriter()
        self.lines = ColumnWriter()
        self.extents = ColumnWriter()
        self.stamps = ColumnWriter()
        self.marks = ColumnWriter()
        self.field_columns = [ColumnWriter() for _ in range(4)]

    def add(self, text: bytes, cuts: Cuts, extent: int, is_log: bool) -> None:
        """Afterwards `totals` has the text's numbers, in the order of `EXTENT_TOTALS`."""
        scanner = self.scanner
        for field in range(16):
            self.totals[field] = 0
        self.is_log = is_log
        span = 0
        for passage in range(cuts.count):
            start = cuts.passages[4 * passage]
            end = cuts.passages[4 * passage + 4] if passage + 1 < cuts.count else len(text)
            first_span = span
            while span < cuts.span_count and cuts.spans[3 * span] < end:
                span += 1
            if is_log and span > first_span:
                scanner.scan(text, start, end, cuts.spans[3 * first_span], cuts.spans[3 * first_span + 1])
                first_span = span
            else:
                scanner.scan(text, start, end, 0, 0)
            self._add_words()
            if first_span < span:
                self._add_fields(cuts, first_span, span)
            self._end_passage()
            self.offsets.add(start)
            self.lines.add(cuts.passages[4 * passage + 1])
            self.stamps.add(cuts.passages[4 * passage + 2])
            self.marks.add(cuts.passages[4 * passage + 3] | (RECORD_MARK if is_log else 0))
            self.extents.add(extent)
            if is_log:
                self._tally_record(cuts.passages[4 * passage + 2], cuts.passages[4 * passage + 3])

    def _tally_record(self, stamp: int, marks: int) -> None:
        kind = marks >> 3 & 7
        self.totals[10] += marks & 7 != 0
        if kind:
            is_first = self.totals[11] == 0
            self.totals[11] += 1
            self.totals[12] = stamp if is_first else min(stamp, self.totals[12])
            self.totals[13] = max(stamp, self.totals[13])
            self.totals[14] = kind if is_first or kind == self.totals[14] else _MIXED_CLOCKS
            if kind >= 4:
                self.totals[15] |= 4 | order_evidence(stamp)

    def _add_words(self) -> int:
        scanner = self.scanner
        count = scanner.count
        words = count + scanner.whole_count + scanner.has_colours
        if self.size + words >= len(self.postings) or 2 * (self.spellings + words + 1) > len(self.terms):
            self._reserve(words + 1)
        if words > len(self.posting_of):
            self.posting_of = zeros("I", 2 * words)
        self.first_posting = self.size
        shift = 64 - self.table_bits
        for index in range(count):
            system.prefetch(self.table, 2 * (scanner.hashes[index] >> shift))
        for index in range(scanner.whole_count):
            system.prefetch(self.table, 2 * (scanner.whole_hashes[index] >> shift))
        for index in range(count):
            slot = self._slot(scanner.hashes[index])
            if self.table[slot + 1] & 1 == 0:
                self._meet_part(slot, index)
            self.posting_of[index] = self._count(slot)
        for index in range(scanner.whole_count):
            slot = self._slot(scanner.whole_hashes[index])
            if self.table[slot + 1] == 0:
                self._claim(slot, scanner.whole_hashes[index], scanner.whole_term(index))
            if (scanner.wholes[3 * index + 2] == RUN) & (self.table[slot + 1] & 1 == 0):
                self._list(slot, scanner.spell_whole(index))
            self.posting_of[count + index] = self._count(slot)
        if scanner.has_colours:
            self._count(self._plain_slot(spelling_hash(COLOURED)))
        if scanner.has_han:
            self._add_chinese(0, count, 0)
        return 0

    def _meet_part(self, slot: int, part: int) -> int:
        if self.table[slot + 1] == 0:
            self._claim(slot, self.scanner.hashes[part], self.scanner.term(self.scanner.spell(part, part)))
        return self._list(slot, self.scanner.spell(part, part))

    def _reserve(self, count: int) -> None:
        if self.size + count > len(self.postings):
            self.postings = grown(self.postings[: self.size], "Q", 2 * (self.size + count))
        while 2 * (self.spellings + count) > len(self.terms):
            old = self.table
            self._make_table(self.table_bits + 1)
            self.terms = grown(self.terms[: self.spellings], "Q", len(old))
            for at in range(0, len(old), 2):
                if old[at + 1]:
                    slot = self._slot(old[at])
                    self.table[slot] = old[at]
                    self.table[slot + 1] = old[at + 1]

    def _slot(self, spelling: int) -> int:
        slot = 2 * (spelling >> (64 - self.table_bits))
        while self.table[slot] != spelling and self.table[slot + 1]:
            slot = (slot + 2) & (len(self.table) - 1)
        return slot

    def _claim(self, slot: int, spelling: int, term: int) -> None:
        self.table[slot] = spelling
        self.table[slot + 1] = self.spellings << 2 | 2
        self.terms[self.spellings] = term
        self.spellings += 1

    def _list(self, slot: int, size: int) -> int:
        if size > LONGEST_LISTED:
            self._count(self._plain_slot(spelling_hash(UNLISTED)))
            return 0
        if self.is_log and is_id(system.bytes_of(self.scanner.spelled), size):
            return 0
        self.table[slot + 1] |= 1
        self.vocabulary.reserve(size + 1)
        for at in range(0, size, 8):
            self.vocabulary.put(system.load64(self.scanner.spelled, at), min(size - at, 8))
        self.vocabulary.put(10, 1)
        return 0

    def _plain_slot(self, spelling: int) -> int:
        """The slot of a spelling that is neither stemmed nor listed."""
        slot = self._slot(spelling)
        if self.table[slot + 1] == 0:
            self._claim(slot, spelling, term_of(spelling))
        return slot

    def _count(self, slot: int) -> int:
        """Counts one occurrence, without a branch, and returns its posting."""
        entry = self.table[slot + 1]
        latest = entry >> 32
        number = entry - (latest << 32)
        is_new = latest < self.first_posting
        latest += (self.size - latest) * is_new
        self.size += is_new
        self.postings[latest] = (self.postings[latest] * (1 - is_new) | (number >> 2) << 32) + 1
        self.table[slot + 1] = latest << 32 | number
        return latest

    def _add_chinese(self, first: int, end: int, field: int) -> None:
        found = self.cut_words(self.scanner.han_runs(first, end))
        words = found
        self._reserve(len(found) >> 2)
        start = 0
        for at in range(len(found)):
            if words[at] == 32:
                if at - start > 4:
                    slot = self._plain_slot(spelling_hash(found[start:at]))
                    if field == 0:
                        self._count(slot)
                    else:
                        is_counted = self.table[slot + 1] >> 32 >= self.first_posting
                        self._count_in_field(self.table[slot + 1] >> 32 if is_counted else self._count(slot), field)
                start = at + 1

    def _add_fields(self, cuts: Cuts, first_span: int, end_span: int) -> None:
        scanner = self.scanner
        part = 0
        whole = 0
        for span in range(first_span, end_span):
            field = cuts.spans[3 * span + 2]
            while part < scanner.count and scanner.start_of(part) < cuts.spans[3 * span]:
                part += 1
            first = part
            while part < scanner.count and scanner.start_of(part) < cuts.spans[3 * span + 1]:
                self._count_in_field(self.posting_of[part], field)
                part += 1
            self.field_lengths[field] += part - first
            while whole < scanner.whole_count and scanner.wholes[3 * whole + 1] < part:
                if scanner.wholes[3 * whole] >= first:
                    self._count_in_field(self.posting_of[scanner.count + whole], field)
                whole += 1
            if scanner.has_han:
                self._add_chinese(first, part, field)

    def _count_in_field(self, posting: int, field: int) -> None:
        one = 1
        if self.postings[posting] >> (17 + 3 * field) & 7 < 7:
            self.postings[posting] += one << (17 + 3 * field)

    def _end_passage(self) -> int:
        if self.passages == len(self.lengths):
            self.lengths = grown(self.lengths, "I", 2 * self.passages)
            self.passage_ends = grown(self.passage_ends, "I", 2 * self.passages)
        self.lengths[self.passages] = self.scanner.count
        self.passage_ends[self.passages] = self.size
        self.passages += 1
        self.field_lengths[0] = self.scanner.count
        for field in range(4):
            column = self.field_columns[field]
            column.add(self.field_lengths[field + 1])
        for field in range(5):
            self.totals[2 * field] += self.field_lengths[field]
            self.totals[2 * field + 1] += self.field_lengths[field] > 0
            self.field_lengths[field] = 0
        return 0

    def finish(self) -> tuple[int, int, Buffer, Buffer]:
        """The number of terms, the bucket bits, the buckets and the entries. Call `clear` before adding more."""
        ranks = zeros("I", self.spellings)
        ordered = zeros("Q", self.spellings)
        count = self._rank_terms(ranks, ordered)
        ends = zeros("I", count + 1)
        by_term = self.sorting_space if self.size <= len(self.sorting_space) else zeros("I", self.size)
        self._sort_postings(ranks, ends, by_term)
        one_list = zeros("q", self.passages)
        self.entries.reserve(self.size + 8 * count)
        writer = DictionaryWriter(self.entries, count, self.lengths, self.passages)
        start = 0
        for rank in range(count):
            size = self._unpack(by_term, start, ends[rank], system.longs_of(one_list))
            writer.add(ordered[rank], system.longs_of(one_list), size)
            start = ends[rank]
        return count, writer.bucket_bits, writer.finish(), self.entries.view()

    def _rank_terms(self, ranks: Buffer, ordered: Buffer) -> int:
        """Terms are hashes, so a counting sort on their top bits leaves an insertion sort little to do."""
        shift = 48 - system.bit_length(self.spellings)
        starts = zeros("I", (1 << (48 - shift)) + 1)
        numbers = zeros("I", self.spellings)
        for number in range(self.spellings):
            starts[(self.terms[number] >> shift) + 1] += 1
        for at in range(1, len(starts)):
            starts[at] += starts[at - 1]
        for number in range(self.spellings):
            term = self.terms[number]
            at = starts[term >> shift]
            starts[term >> shift] += 1
            ordered[at] = term
            numbers[at] = number
        for index in range(1, self.spellings):
            term = ordered[index]
            number = numbers[index]
            at = index
            while at and ordered[at - 1] > term:
                ordered[at] = ordered[at - 1]
                numbers[at] = numbers[at - 1]
                at -= 1
            ordered[at] = term
            numbers[at] = number
        count = 0
        for index in range(self.spellings):
            if count == 0 or ordered[index] != ordered[count - 1]:
                ordered[count] = ordered[index]
                count += 1
            ranks[numbers[index]] = count - 1
        return count

    def _sort_postings(self, ranks: Buffer, ends: Buffer, by_term: Buffer) -> None:
        """An item of `by_term` is a passage, a count and a count of definitions in 20, 8 and 3 bits, and a 0 bit.
        A posting that does not fit stays where it is, with its passage, and the item is its place and a 1 bit."""
        postings = system.words_of(self.postings)
        for index in range(1, self.size):
            number = postings[index] >> 32
            rank = ranks[number]
            postings[index] ^= (number ^ rank) << 32
            ends[rank + 1] += 1
        for index in range(1, len(ends)):
            ends[index] += ends[index - 1]
        start = 1
        for passage in range(self.passages):
            for index in range(start, self.passage_ends[passage]):
                rank = postings[index] >> 32
                value = postings[index] ^ rank << 32
                if (value & 0xFFF00) | value >> 23 | passage >> 20:
                    postings[index] = value | passage << 32
                    by_term[ends[rank]] = index << 1 | 1
                else:
                    by_term[ends[rank]] = passage << 12 | (value & 0xFF) << 4 | value >> 20 << 1
                ends[rank] += 1
            start = self.passage_ends[passage]

    def _unpack(self, by_term: Buffer, start: int, end: int, into: Buffer) -> int:
        """One term's postings, as ListWriter takes them. Returns their number."""
        size = 0
        previous = -1
        for index in range(start, end):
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
