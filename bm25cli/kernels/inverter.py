"""Collects passages in memory and turns them into the sections of a segment."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import cast, grown, zeros
from bm25cli.kernels.dictionary import DictionaryWriter
from bm25cli.kernels.hashing import spelling_hash, term_of
from bm25cli.kernels.layout import Layout
from bm25cli.kernels.packing import Output
from bm25cli.kernels.postings import COUNT_MASK
from bm25cli.kernels.scanner import Scanner, is_id
from bm25cli.kernels.sorter import Sorter
from bm25cli.kernels.splitter import RUN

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

# A slot has two items. One is a spelling's hash. The other is its number, then these two bits, then 32 bits for its
# value in the current passage.
_LISTED = 1
_TAKEN = 2


class Inverter:
    def __init__(self, scanner: Scanner, cut_words: Callable[[str], bytes], expected_bytes: int) -> None:
        """`cut_words` gives the Chinese words of a text, each followed by a space."""
        self.scanner = scanner
        self.cut_words = cut_words
        self._make_table(max(10, min(20, system.bit_length(expected_bytes) - 6)))
        self.terms = zeros("Q", 1 << self.table_bits)  # by spelling number
        # The spelling's number above the value, in the order of the passages.
        self.postings = zeros("Q", min(expected_bytes + 1024, 1 << 23), expected_bytes > 1 << 23)
        self.slots = zeros("i", 1024)  # by word of the current passage
        self.touched = zeros("i", 1024)  # the same, each once
        self.touched_count = 0
        self.passage_ends = zeros("I", min(expected_bytes + 1, 1 << 20))
        self.lengths = zeros("I", len(self.passage_ends))
        self.field_lengths = zeros("q", 5)
        self.vocabulary = Output()
        self.entries = Output()
        self.sorter = Sorter()
        self.spellings = 0
        self.clear()

    def _make_table(self, bits: int) -> None:
        """The table's memory, and half as much again, serves for sorting once the table is done with."""
        self.table_bits = bits
        self.sorting_space = zeros("I", 6 << bits, True)
        self.table = cast(cast(self.sorting_space[: 4 << bits], "B"), "Q")
        self.scanner.fetch_from(self.table, bits)

    def clear(self) -> None:
        """Starts the next segment in the same memory, as fresh pages cost more than clearing old ones."""
        table = system.words_of(self.table)
        for at in range(len(self.table) if self.spellings else 0):
            table[at] = 0
        self.spellings = 0
        self.size = 1
        self.passages = 0
        self.vocabulary.size = 0
        self.vocabulary.put(10, 1)
        self.entries.size = 0
        self.layout = Layout()

    def add(self, text: bytes, cuts: Cuts, is_log: bool) -> None:
        """The caller ends the extent in `layout`."""
        scanner = self.scanner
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
            self._add_words(first_span < span)
            if first_span < span:
                self._add_fields(cuts, first_span, span)
            self._end_passage()
            self.field_lengths[0] = scanner.count
            self.layout.add_passage(cuts, passage, is_log, system.longs_of(self.field_lengths))
            for field in range(5):
                self.field_lengths[field] = 0

    def _add_words(self, has_fields: bool) -> int:
        scanner = self.scanner
        words = scanner.count + scanner.whole_count
        chinese = self.cut_words(scanner.han_runs(0, scanner.count)) if scanner.has_han else b""
        # No slot may move until the passage ends. A field has fewer Chinese words than twice its characters.
        self._reserve(words + 2 + (len(chinese) >> 2) + 2 * scanner.count * (scanner.has_han and has_fields))
        self._count_words(0, scanner.count)
        self._count_words(scanner.count, words)
        if scanner.has_colours:
            self._count(self._plain_slot(spelling_hash(COLOURED)))
        if scanner.has_han:
            self._add_chinese(chinese, 0)
        return 0

    def _count_words(self, first: int, end: int) -> int:
        """Of parts or of wholes. It is `_count` for each, with all that it needs in registers."""
        table = system.words_of(self.table)
        hashes = system.words_of(self.scanner.hashes)
        slots = system.ints_of(self.slots)
        touched = system.ints_of(self.touched)
        count = self.touched_count
        shift = 64 - self.table_bits
        for word in range(first, end):
            slot = 2 * (hashes[word] >> shift)
            entry = table[slot + 1]
            is_listed = entry >> 32 & _LISTED | (first > 0 and self._is_identifier(word))
            if table[slot] != hashes[word] or not is_listed:
                self.touched_count = count
                slot = self._meet(word)
                entry = table[slot + 1]
                count = self.touched_count
            slots[word] = touched[count] = slot
            count += entry & COUNT_MASK == 0
            table[slot + 1] = entry + 1
        self.touched_count = count
        return 0

    def _count(self, slot: int) -> None:
        self.touched[self.touched_count] = slot
        self.touched_count += self.table[slot + 1] & COUNT_MASK == 0
        self.table[slot + 1] += 1

    def _is_identifier(self, word: int) -> bool:
        return self.scanner.wholes[3 * (word - self.scanner.count) + 2] != RUN

    def _meet(self, word: int) -> int:
        """The slot of a part, or of a whole after them. A new one is stemmed, and listed unless it is an identifier."""
        scanner = self.scanner
        slot = self._slot(scanner.hashes[word])
        is_part = word < scanner.count
        is_new = self.table[slot + 1] == 0
        must_list = self.table[slot + 1] >> 32 & _LISTED == 0 and (is_part or not self._is_identifier(word))
        if is_new or must_list:
            size = scanner.spell(word) if is_part else scanner.spell_whole(word - scanner.count)
            if is_new:
                self._claim(slot, scanner.hashes[word], term_of(scanner.hashes[word]))
            if must_list:
                self._list(slot, size)
            if is_new and scanner.is_stemmed(size):
                self.terms[self.table[slot + 1] >> 34] = scanner.term(size)
        return slot

    def _reserve(self, count: int) -> None:
        if count >= len(self.slots):
            self.slots = zeros("i", 2 * count)
            self.touched = zeros("i", 2 * count)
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
        self.table[slot + 1] = (self.spellings << 2 | _TAKEN) << 32
        self.terms[self.spellings] = term
        self.spellings += 1

    def _list(self, slot: int, size: int) -> int:
        if size > LONGEST_LISTED:
            self._count(self._plain_slot(spelling_hash(UNLISTED)))
            return 0
        if self.is_log and is_id(system.bytes_of(self.scanner.spelled), size):
            return 0
        flag = _LISTED
        self.table[slot + 1] |= flag << 32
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

    def _add_chinese(self, found: bytes, field: int) -> None:
        words = found
        start = 0
        for at in range(len(found)):
            if words[at] == 32:
                if at - start > 4:
                    slot = self._plain_slot(spelling_hash(found[start:at]))
                    if field == 0 or self.table[slot + 1] & COUNT_MASK == 0:
                        self._count(slot)
                    if field:
                        self._count_in_field(slot, field)
                start = at + 1

    def _add_fields(self, cuts: Cuts, first_span: int, end_span: int) -> None:
        scanner = self.scanner
        part = 0
        whole = 0
        for span in range(first_span, end_span):
            field = cuts.spans[3 * span + 2]
            first = scanner.part_from(cuts.spans[3 * span], part)
            part = scanner.part_from(cuts.spans[3 * span + 1], first)
            for each in range(first, part):
                self._count_in_field(self.slots[each], field)
            self.field_lengths[field] += part - first
            while whole < scanner.whole_count and scanner.wholes[3 * whole + 1] < part:
                if scanner.wholes[3 * whole] >= first:
                    self._count_in_field(self.slots[scanner.count + whole], field)
                whole += 1
            if scanner.has_han:
                self._add_chinese(self.cut_words(scanner.han_runs(first, part)), field)

    def _count_in_field(self, slot: int, field: int) -> None:
        one = self.table[slot + 1] >> (17 + 3 * field) & 7 < 7
        self.table[slot + 1] += one << (17 + 3 * field)

    def _end_passage(self) -> int:
        table = system.words_of(self.table)
        postings = system.words_of(self.postings)
        touched = system.ints_of(self.touched)
        size = self.size
        for index in range(self.touched_count):
            entry = table[touched[index] + 1]
            table[touched[index] + 1] = entry >> 32 << 32
            postings[size + index] = entry >> 34 << 32 | entry - (entry >> 32 << 32)
        self.size += self.touched_count
        self.touched_count = 0
        if self.passages == len(self.lengths):
            self.lengths = grown(self.lengths, "I", 2 * self.passages)
            self.passage_ends = grown(self.passage_ends, "I", 2 * self.passages)
        self.lengths[self.passages] = self.scanner.count
        self.passage_ends[self.passages] = self.size
        self.passages += 1
        return 0

    def finish(self) -> tuple[int, int, Buffer, Buffer]:
        """The number of terms, the bucket bits, the buckets and the entries. Call `clear` before adding more."""
        sorter = self.sorter
        by_term = self.sorting_space if self.size <= len(self.sorting_space) else zeros("I", self.size)
        count = sorter.sort(self.terms, self.spellings, self.postings, self.passage_ends, self.passages, by_term)
        one_list = zeros("q", self.passages)
        self.entries.reserve(self.size + 8 * count)
        writer = DictionaryWriter(self.entries, count, self.lengths, self.passages)
        for rank in range(count):
            size = sorter.read(rank, system.longs_of(one_list))
            writer.add(sorter.ordered[rank], system.longs_of(one_list), size)
        return count, writer.bucket_bits, writer.finish(), self.entries.view()
