"""The passages of a window that can still reach a given score."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals, zeros
from bm25cli.kernels.postings import NO_PASSAGE, Cursor
from bm25cli.kernels.strategy import IS_NEEDED, NO_DRIVERS, Strategy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer, Reals

WINDOW = 32768
IDLE_SHORTLISTS: list[Shortlist] = []


class Shortlist(Strategy):
    """Making one takes as long as a quick search, so those that are done with wait in `IDLE_SHORTLISTS`."""

    def __init__(self) -> None:
        Strategy.__init__(self)
        self.passages = zeros("i", WINDOW + 1)  # the candidates, in order
        self.partials = reals(WINDOW + 1)  # what each has scored so far
        # One term's postings: where each is among the candidates, and what it adds.
        self.found = zeros("i", WINDOW + 1)
        self.values = zeros("q", WINDOW + 1)
        self.slots = zeros("i", WINDOW + 1)
        self.lengths = zeros("i", WINDOW + 1)
        self.gains = reals(WINDOW + 1)
        self.sums = reals(WINDOW)
        self.marks = zeros("Q", WINDOW >> 6)
        self.places = zeros("B", WINDOW)  # by passage, modulo its size: where that may be in its block

    def retire(self) -> int:
        self.scorer = None  # type: ignore[assignment]
        IDLE_SHORTLISTS.append(self)
        return 0

    def gather(self, low: int, high: int, floor: float, is_scored: bool) -> int:
        """Takes the candidates that the sources bring."""
        sources = self.plan(floor, is_scored)
        if self.driver_cost == NO_DRIVERS:
            self.count = high - low
            for index in range(self.count):
                self.passages[index] = low + index
                self.partials[index] = 0.0
        elif sources == 1:
            self._take(self._read(self.sources[0], low, high), floor - self.remaining)
        else:
            self._take(self._unite(sources, low, high), floor - self.remaining)
        return 0

    def _read_values(self, cursor: Cursor) -> int:
        return cursor.read_values() if self.scorer.formula.uses_fields else cursor.read_counts()

    def _weigh(self, term: int, count: int) -> int:
        gains = system.reals_of(self.gains)
        if self.counts(term):
            found = system.ints_of(self.found)
            self.scorer.weigh(term, found, system.longs_of(self.values), count, system.ints_of(self.lengths), gains)
        else:
            for index in range(count):
                gains[index] = 0.0
        return count

    def _read(self, term: int, low: int, high: int) -> int:
        """Puts a term's postings in the window into `found` and `gains`, and counts them."""
        cursor = self.scorer.cursor(term)
        found = system.ints_of(self.found)
        values = system.longs_of(self.values)
        count = 0
        for block in range(cursor.block_for(low), cursor.blocks):
            size = cursor.enter(block)
            first = cursor.place_of(low) if cursor.floor + 1 < low else 0
            end = size if cursor.passages[size - 1] < high else cursor.place_of(high)
            if first < end and self.counts(term):
                self._read_values(cursor)
            for index in range(first, end):
                found[count + index - first] = cursor.passages[index]
                values[count + index - first] = cursor.values[index]
            count += end - first
            if cursor.passages[size - 1] >= high - 1:
                break
        return self._weigh(term, count)

    def _unite(self, sources: int, low: int, high: int) -> int:
        """As `_read`, for the sum of several terms."""
        found = system.ints_of(self.found)
        gains = system.reals_of(self.gains)
        sums = system.reals_of(self.sums)
        marks = system.words_of(self.marks)
        one = 1
        for source in range(sources):
            for index in range(self._read(self.sources[source], low, high)):
                at = found[index] - low
                sums[at] += gains[index]
                marks[at >> 6] |= one << (at & 63)
        count = 0
        for index in range((high - low + 63) >> 6):
            word = marks[index]
            marks[index] = 0
            while word:
                at = 64 * index + system.trailing_zeros(word)
                word &= word - 1
                found[count] = low + at
                gains[count] = sums[at]
                sums[at] = 0.0
                count += 1
        return count

    def _take(self, count: int, least: float) -> None:
        self._sieve(system.ints_of(self.found), system.reals_of(self.gains), count, least)

    def keep(self, least: float) -> None:
        self._sieve(system.ints_of(self.passages), system.reals_of(self.partials), self.count, least)

    def _sieve(self, offered: Buffer, scores: Reals, count: int, least: float) -> None:
        """Makes candidates of those that score at least `least`."""
        passages = system.ints_of(self.passages)
        partials = system.reals_of(self.partials)
        kept = 0
        for index in range(count):
            score = scores[index]
            passages[kept] = offered[index]
            partials[kept] = score
            kept += score >= least
        self.count = kept

    def _look_up(self, term: int) -> int:
        """Puts the candidates that have a term into `found`, `slots` and `gains`, and counts them."""
        cursor = self.scorer.cursor(term)
        passages = system.ints_of(self.passages)
        found = system.ints_of(self.found)
        values = system.longs_of(self.values)
        slots = system.ints_of(self.slots)
        theirs = system.longs_of(cursor.passages)
        places = system.bytes_of(self.places)
        total = self.count
        passages[total] = NO_PASSAGE
        count = index = 0
        block = cursor.block_for(passages[0]) if self.length(term) else cursor.blocks
        while index < total:
            while block < cursor.blocks and cursor.last_of(block) < passages[index]:
                block += 1
            if block == cursor.blocks:
                break
            last = theirs[cursor.enter(block) - 1]
            first = count
            start = index
            if passages[min(index + 3, total)] <= last < theirs[0] + WINDOW:
                for place in range(cursor.size):
                    places[theirs[place] & (WINDOW - 1)] = place
                while passages[index] <= last:
                    values[index] = places[passages[index] & (WINDOW - 1)]
                    index += 1
            while passages[index] <= last:
                values[index] = cursor.place_of(passages[index])
                index += 1
            for each in range(start, index):
                place = values[each]
                slots[count] = each
                values[count] = place
                count += theirs[place] == passages[each]
            if first < count and self.counts(term):
                self._read_values(cursor)
                for place in range(first, count):
                    values[place] = cursor.values[values[place]]
        for index in range(count):
            found[index] = passages[slots[index]]
        return self._weigh(term, count)

    def narrow(self) -> int:
        """Looks the other terms up, one after another, dropping the candidates that fall short."""
        for lookup in range(self.lookup_count):
            if self.count == 0:
                break
            term = self.lookups[lookup]
            least = self.floor
            for later in range(lookup + 1, self.lookup_count if self.is_scored else 0):
                least -= self.bounds[self.lookups[later]]
            count = self._look_up(term)
            if self.duties[term] & IS_NEEDED:
                for index in range(count):
                    self.gains[index] += self.partials[self.slots[index]]
                self._take(count, least)
                continue
            for index in range(count):
                self.partials[self.slots[index]] += self.gains[index]
            self.keep(least)
        return 0
