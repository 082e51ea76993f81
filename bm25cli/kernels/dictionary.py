"""Finds a term's list. A bucket holds its terms' short lists, and points to the long ones. See docs/format.md."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import grown, zeros
from bm25cli.kernels.golomb import RunWriter
from bm25cli.kernels.packing import Output, Pages
from bm25cli.kernels.postings import BLOCKED_FROM, COUNT_MASK, FIELD_SHIFT, Cursor
from bm25cli.kernels.postings_writer import ListWriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

_TERM_BITS = 48
_BUCKET_SIZE_BITS = 4  # a bucket has 16 to 32 terms on average
_SIZE_ORDER = 7


def _key_order(bucket_bits: int) -> int:
    return _TERM_BITS - bucket_bits - _BUCKET_SIZE_BITS - 1


class Dictionary:
    def __init__(self, pages: Pages, buckets: int, bucket_bits: int, entries: int) -> None:
        if not 0 <= bucket_bits <= 30:
            pages.fail()
        self.pages = pages
        self.buckets = buckets
        self.bucket_bits = bucket_bits
        self.entries = entries
        self.recent = zeros("q", 3 * 32)  # a term plus one, its blocked list, and that list's length or 0

    def open(self, cursor: Cursor, term: int, limit: int) -> int:
        """Puts the cursor on the term's list, and returns its length. `limit` is the number of passages."""
        at = 3 * (term & 31)
        if self.recent[at] == term + 1:
            return cursor.open(self.pages, self.recent[at + 1], self.recent[at + 2], limit)
        count = self._find(cursor, term, limit)
        if count == 0 or cursor.is_blocked:  # a search opens each list several times
            self.recent[at] = term + 1
            self.recent[at + 1] = cursor.skips if count else 0
            self.recent[at + 2] = count
        return count

    def expect(self, term: int, step: int) -> int:
        """Fetches ahead, by turns with other dictionaries, what `open` would wait for: steps 0 and then 1."""
        at = self.buckets + 4 * (term >> (_TERM_BITS - self.bucket_bits))
        if step:
            self.pages.need(at, 4)
            at = self.entries + self.pages.number(at, 4)
            system.prefetch_byte(self.pages.data, at + 64)
            system.prefetch_byte(self.pages.data, at + 128)
        system.prefetch_byte(self.pages.data, at)
        system.prefetch_byte(self.pages.checked, at >> 12)
        return 0

    def _find(self, cursor: Cursor, term: int, limit: int) -> int:
        pages = self.pages
        runs = cursor.runs
        cursor.close()
        bucket = term >> (_TERM_BITS - self.bucket_bits)
        pages.need(self.buckets + 4 * bucket, 8)
        start = self.entries + pages.number(self.buckets + 4 * bucket, 4)
        end = self.entries + pages.number(self.buckets + 4 * bucket + 4, 4)
        if start == end:
            return 0
        pages.need(start, 4)
        size = pages.varint(start)
        runs.start(pages, pages.after, pages.after + size)
        lists = pages.after + size
        terms = runs.code(_BUCKET_SIZE_BITS) + 1
        if terms > size:
            pages.fail()
        runs.make_room(terms)
        numbers = system.longs_of(runs.spare)
        runs.read_codes(numbers, terms, _key_order(self.bucket_bits), -1, True)
        key = term - (bucket << (_TERM_BITS - self.bucket_bits))
        place = 0
        for index in range(terms):
            place += numbers[index] < key
        if place == terms or numbers[place] != key:
            return 0
        runs.read_run(numbers, terms, 1, False)
        count = numbers[place]
        longs = longs_before = postings = postings_before = 0
        for index in range(terms):
            if index == place:
                longs_before = longs
                postings_before = postings
            longs += numbers[index] >= BLOCKED_FROM
            postings += numbers[index] * (numbers[index] < BLOCKED_FROM)
        runs.read_codes(numbers, longs, _SIZE_ORDER, lists, True)
        if count >= BLOCKED_FROM:
            return cursor.open(pages, numbers[longs_before - 1] if longs_before else lists, count, limit)
        self._read_short(cursor, count, place - longs_before, terms - longs, postings_before, postings, limit)
        return cursor.hold(count)

    def _read_short(
        self, cursor: Cursor, count: int, place: int, lists: int, before: int, total: int, limit: int
    ) -> int:
        """The list is number `place` of the bucket's short `lists`, and comes after `before` of their postings."""
        runs = cursor.runs
        runs.make_room(total)
        numbers = system.longs_of(runs.spare)
        width = system.bit_length(limit - 1)
        runs.skip(place * width)
        passage = runs.number(width)
        runs.skip((lists - place - 1) * width)
        runs.read_run(numbers, total - lists, 1, False)
        cursor.passages[0] = passage
        for index in range(1, count):
            passage += numbers[before - place + index - 1]
            cursor.passages[index] = passage
        if passage >= limit:
            self.pages.fail()
        runs.read_run(numbers, total, 1, False)
        runs.add_run(numbers, total, FIELD_SHIFT)
        for index in range(count):
            cursor.values[index] = numbers[before + index]
        return 0


class DictionaryWriter:
    """Takes the terms in order."""

    def __init__(self, entries: Output, terms: int, lengths: Buffer, passages: int) -> None:
        self.entries = entries
        self.bucket_bits = max(system.bit_length(terms) - _BUCKET_SIZE_BITS - 1, 0)
        self.buckets = Output()
        self.buckets.reserve((4 << self.bucket_bits) + 4)
        self.width = system.bit_length(passages - 1)
        self.head = Output()
        self.runs = RunWriter(self.head)
        self.lists = Output()
        self.list_writer = ListWriter(self.lists, lengths)
        self.keys = self.list_lengths = self.sizes = self.firsts = zeros("q", 0)
        self.gaps = self.counts = self.fields = zeros("q", 0)
        self.bucket = -1
        self.previous = -1
        self.terms = self.longs = self.postings = 0

    def _grow(self) -> int:
        room = 2 * self.terms + 64
        self.keys = grown(self.keys, "q", room)
        self.list_lengths = grown(self.list_lengths, "q", room)
        self.sizes = grown(self.sizes, "q", room)
        self.firsts = grown(self.firsts, "q", room)
        self.gaps = grown(self.gaps, "q", room * BLOCKED_FROM)
        self.counts = grown(self.counts, "q", room * BLOCKED_FROM)
        self.fields = grown(self.fields, "q", room * BLOCKED_FROM)
        return 0

    def add(self, term: int, postings: Buffer, count: int) -> int:
        """Each posting is a passage above a 32-bit value."""
        if term >> (_TERM_BITS - self.bucket_bits) != self.bucket:
            self._start_bucket(term >> (_TERM_BITS - self.bucket_bits))
        if self.terms + 1 >= len(self.keys):
            self._grow()
        self.keys[self.terms] = term - self.previous - 1
        self.previous = term
        self.list_lengths[self.terms] = count - 1
        self.terms += 1
        if count >= BLOCKED_FROM:
            self.sizes[self.longs] = self.list_writer.write(postings, count) - 1
            self.longs += 1
            return 0
        shorts = self.terms - self.longs
        at = self.postings
        self.postings += count
        self.firsts[shorts - 1] = postings[0] >> 32
        for index in range(1, count):
            self.gaps[at - shorts + index] = (postings[index] >> 32) - (postings[index - 1] >> 32) - 1
        for index in range(count):
            self.counts[at + index] = (postings[index] & COUNT_MASK) - 1
            self.fields[at + index] = postings[index] >> FIELD_SHIFT & 0xFFF
        return 0

    def _start_bucket(self, bucket: int) -> int:
        if self.terms:
            self._write_bucket()
        while self.buckets.size <= 4 * bucket:
            self.buckets.put(self.entries.size, 4)
        self.bucket = bucket
        self.previous = (bucket << (_TERM_BITS - self.bucket_bits)) - 1
        return 0

    def _write_bucket(self) -> int:
        runs = self.runs
        shorts = self.terms - self.longs
        runs.put_code(self.terms - 1, _BUCKET_SIZE_BITS)
        runs.put_codes(system.longs_of(self.keys), self.terms, _key_order(self.bucket_bits))
        runs.put_run(system.longs_of(self.list_lengths), self.terms)
        runs.put_codes(system.longs_of(self.sizes), self.longs, _SIZE_ORDER)
        for index in range(shorts):
            runs.put(self.firsts[index], self.width)
        runs.put_run(system.longs_of(self.gaps), self.postings - shorts)
        runs.put_run(system.longs_of(self.counts), self.postings)
        runs.put_run(system.longs_of(self.fields), self.postings)
        runs.end()
        self.entries.reserve(5)
        self.entries.put_varint(self.head.size)
        self.entries.put_output(self.head)
        self.entries.put_output(self.lists)
        self.head.size = self.lists.size = self.terms = self.longs = self.postings = 0
        return 0

    def finish(self) -> Buffer:
        """Where each bucket starts in the entries."""
        self._start_bucket(1 << self.bucket_bits)
        return self.buckets.view()
