"""Block-max MaxScore: which passages of a window can still reach a given score.

The terms that cannot reach it by themselves bring no candidates. They are only looked up for those that others bring.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals, zeros
from bm25cli.kernels.postings import COUNT_MASK, NO_PASSAGE, Cursor
from bm25cli.kernels.scorer import FINDS, REQUIRED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.scorer import Scorer

WINDOW = 32768
_NO_DRIVERS = 1 << 30

# What a term is to the current segment, as bits.
_DRIVES = 1  # every hit has one of the terms that drive
_IS_NEEDED = 2  # every hit has it

IDLE_SHORTLISTS: list[Shortlist] = []


class Shortlist:
    """Making one takes as long as a quick search, so those that are done with wait in `IDLE_SHORTLISTS`."""

    def __init__(self) -> None:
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
        self.room = -1

    def serve(self, scorer: Scorer) -> int:
        self.scorer = scorer
        self.lead = -1  # if not -1, only passages with this term are wanted
        self.spent = -1  # and none with this one
        if scorer.terms > self.room:
            self.room = scorer.terms + 16
            self.bounds = reals(self.room)
            self.duties = zeros("i", self.room)
            self.by_merit = zeros("i", self.room)
            self.sources = zeros("i", self.room)
            self.lookups = zeros("i", self.room)
        return 0

    def retire(self) -> int:
        self.scorer = None  # type: ignore[assignment]
        IDLE_SHORTLISTS.append(self)
        return 0

    def _length(self, term: int) -> int:
        return 0 if term < 0 or term == self.spent else self.scorer.cursor(term).count

    def choose_drivers(self) -> bool:
        """Finds the shortest lists that between them hold every hit. False if the segment has no hit."""
        scorer = self.scorer
        for term in range(scorer.terms):
            self.duties[term] = 0
            self.by_merit[term] = term
        finding = finders = 0
        required = -1
        self.driver_cost = _NO_DRIVERS
        for clause in range(scorer.clauses):
            cost = self._cheapest_group(clause, 0)
            if scorer.role_of(clause) & FINDS and cost:
                finding += cost
                finders += 1
            if scorer.role_of(clause) & REQUIRED and cost < self.driver_cost:
                self.driver_cost = cost
                required = clause
        if scorer.roles & FINDS and finding < self.driver_cost:
            self.driver_cost = finding
            required = -1
        for clause in range(scorer.clauses):
            role = scorer.role_of(clause)
            duties = _DRIVES if (clause == required if required >= 0 else role & FINDS != 0) else 0
            if role & REQUIRED or (role & FINDS and finders == 1 and self._cheapest_group(clause, 0)):
                duties |= _IS_NEEDED
            self._cheapest_group(clause, duties)
        if self.lead >= 0:
            if self._length(self.lead) < self.driver_cost:
                self.driver_cost = self._length(self.lead)
                for term in range(scorer.terms):
                    self.duties[term] &= _IS_NEEDED
                self.duties[self.lead] |= _DRIVES
            self.duties[self.lead] |= _IS_NEEDED
        return self.driver_cost > 0

    def _cheapest_group(self, clause: int, duties: int) -> int:
        """The length of a clause's cheapest group: its whole and its rarest part. Hands out the `duties`."""
        scorer = self.scorer
        at = scorer.clause_starts[clause] + 4
        cheapest = _NO_DRIVERS
        best_whole = best_part = -1
        for _ in range(scorer.program[at - 1]):
            whole = scorer.program[at]
            wholes = self._length(whole)
            rarest = scorer.program[at + 2]
            for part in range(at + 2, at + 2 + scorer.program[at + 1]):
                self.duties[scorer.program[part]] |= 0 if wholes else duties & _IS_NEEDED
                if self._length(scorer.program[part]) < self._length(rarest):
                    rarest = scorer.program[part]
            if self._length(rarest) + wholes < cheapest:
                cheapest = self._length(rarest) + wholes
                best_whole = whole
                best_part = rarest
            at += 2 + scorer.program[at + 1]
        self.duties[best_part] |= duties & _DRIVES
        if self._length(best_whole):
            self.duties[best_whole] |= duties & _DRIVES
        return cheapest

    def may_have_hits(self, low: int, high: int) -> bool:
        if self.driver_cost >= self.scorer.current.passages >> 11:
            return True
        for term in range(self.scorer.terms):
            cursor = self.scorer.cursor(term)
            if self.duties[term] & _DRIVES and cursor.rank(low) < cursor.count and cursor.passages[cursor.index] < high:
                return True
        return False

    def bound(self, low: int, high: int) -> float:
        """The most that the text of a passage of the window can score."""
        total = 0.0
        for term in range(self.scorer.terms):
            self.bounds[term] = 0.0
            if self.scorer.worths[term] and self._length(term):
                self.bounds[term] = self.scorer.worths[term] * self.scorer.formula.tf_part(
                    self._highest_tf(term, low, high)
                )
                total += self.bounds[term]
        return total

    def _highest_tf(self, term: int, low: int, high: int) -> float:
        scorer = self.scorer
        formula = scorer.formula
        cursor = scorer.cursor(term)
        best = 0.0
        if not cursor.is_blocked:
            for index in range(cursor.rank(low), cursor.count):
                if cursor.passages[index] >= high:
                    break
                best = max(best, scorer.text_tf(cursor.values[index], cursor.passages[index]))
            return best
        for block in range(cursor.block_for(low), cursor.blocks):
            value = cursor.highest_of(block)
            count = value & COUNT_MASK
            tf = 0.0
            if not (formula.flat_records and scorer.current.records == scorer.current.passages):
                tf = formula.scaled(0, count, count * cursor.spacing_of(block))
            if formula.flat_records and scorer.current.records:
                tf = max(tf, formula.weights[0] * count)
            for field in range(1, 5 if value >> 20 and formula.uses_fields else 0):
                count = value >> (17 + 3 * field) & 7
                tf += formula.scaled(field, count, count)
            best = max(best, tf)
            if cursor.last_of(block) >= high - 1:
                break
        return best

    def gather(self, low: int, high: int, floor: float, is_scored: bool) -> int:
        """Takes candidates from the drivers, or if that is cheaper from the terms without which none reaches `floor`.
        If they are to be scored, `bound` must have been called for the window."""
        scorer = self.scorer
        self.floor = floor
        self.is_scored = is_scored
        self.lookup_count = 0
        self.remaining = 0.0
        needless = self._count_needless() if floor > 0 else 0
        cost = 0
        for index in range(needless, scorer.terms):
            cost += self._length(self.by_merit[index])
        by_drivers = needless == 0 or self.driver_cost <= cost
        if self.driver_cost == _NO_DRIVERS:
            self.count = high - low
            for index in range(self.count):
                self.passages[index] = low + index
                self.partials[index] = 0.0
            return 0
        sources = 0
        for index in range(scorer.terms - 1, -1, -1):
            term = self.by_merit[index]
            if self.duties[term] & _DRIVES != 0 if by_drivers else index >= needless:
                self.sources[sources] = term
                sources += self._length(term) > 0
            elif self.duties[term] & _IS_NEEDED or self._counts(term):
                self.lookups[self.lookup_count] = term
                self.lookup_count += 1
                self.remaining += self.bounds[term] if is_scored else 0.0
        if sources == 1:
            self._take(self._read(self.sources[0], low, high), floor - self.remaining)
        else:
            self._take(self._unite(sources, low, high), floor - self.remaining)
        return 0

    def _counts(self, term: int) -> bool:
        return self.is_scored and self.bounds[term] > 0

    def _count_needless(self) -> int:
        """Sorts the terms by what they can add for each posting, and counts those that together cannot win."""
        scorer = self.scorer
        for index in range(1, scorer.terms):
            term = self.by_merit[index]
            at = index
            while at and (
                self.bounds[self.by_merit[at - 1]] * (self._length(term) + 1)
                > self.bounds[term] * (self._length(self.by_merit[at - 1]) + 1)
            ):
                self.by_merit[at] = self.by_merit[at - 1]
                at -= 1
            self.by_merit[at] = term
        total = 0.0
        for index in range(scorer.terms):
            total += self.bounds[self.by_merit[index]]
            if total >= self.floor:
                return index
        return scorer.terms

    def _read_values(self, cursor: Cursor) -> int:
        return cursor.read_values() if self.scorer.formula.uses_fields else cursor.read_counts()

    def _weigh(self, term: int, count: int) -> int:
        gains = system.reals_of(self.gains)
        if self._counts(term):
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
            if first < end and self._counts(term):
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
        passages = system.ints_of(self.passages)
        partials = system.reals_of(self.partials)
        found = system.ints_of(self.found)
        gains = system.reals_of(self.gains)
        kept = 0
        for index in range(count):
            passages[kept] = found[index]
            partials[kept] = gains[index]
            kept += gains[index] >= least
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
        block = cursor.block_for(passages[0]) if self._length(term) else cursor.blocks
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
            if first < count and self._counts(term):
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
            if self.duties[term] & _IS_NEEDED:
                for index in range(count):
                    self.gains[index] += self.partials[self.slots[index]]
                self._take(count, least)
                continue
            passages = system.ints_of(self.passages)
            partials = system.reals_of(self.partials)
            for index in range(count):
                partials[self.slots[index]] += self.gains[index]
            kept = 0
            for index in range(self.count):
                passages[kept] = passages[index]
                partial = partials[index]
                partials[kept] = partial
                kept += partial >= least
            self.count = kept
        return 0
