"""Block-max MaxScore: which passages of a window can still reach a given score.

The terms that cannot reach it by themselves bring no candidates. They are only looked up for those that others bring.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals, zeros
from bm25cli.kernels.postings import COUNT_MASK
from bm25cli.kernels.scorer import FINDS, REQUIRED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.scorer import Scorer

WINDOW = 2048
_NO_DRIVERS = 1 << 30

# What a term is to the current segment, as bits.
_DRIVES = 1  # every hit has one of the terms that drive
_IS_NEEDED = 2  # every hit has it


class Shortlist:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.incoming = zeros("i", 2 * WINDOW + 2)
        self.gains = reals(2 * WINDOW + 2)
        self.passages = zeros("i", WINDOW + 1)  # the candidates, last first
        self.partials = reals(WINDOW + 1)  # what each has scored so far
        self.count = 0
        self.bounds = reals(scorer.terms)
        self.duties = zeros("i", scorer.terms)
        self.by_merit = zeros("i", scorer.terms)
        self.sources = zeros("i", scorer.terms)
        self.lookups = zeros("i", scorer.terms)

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
        return self.driver_cost > 0

    def _cheapest_group(self, clause: int, duties: int) -> int:
        """The length of a clause's cheapest group: its whole and its rarest part. Hands out the `duties`."""
        scorer = self.scorer
        at = scorer.clause_starts[clause] + 4
        cheapest = _NO_DRIVERS
        best_whole = best_part = -1
        for _ in range(scorer.program[at - 1]):
            whole = scorer.program[at]
            wholes = scorer.cursor(whole).count if whole >= 0 else 0
            rarest = scorer.program[at + 2]
            for part in range(at + 2, at + 2 + scorer.program[at + 1]):
                self.duties[scorer.program[part]] |= 0 if wholes else duties & _IS_NEEDED
                if scorer.cursor(scorer.program[part]).count < scorer.cursor(rarest).count:
                    rarest = scorer.program[part]
            if scorer.cursor(rarest).count + wholes < cheapest:
                cheapest = scorer.cursor(rarest).count + wholes
                best_whole = whole
                best_part = rarest
            at += 2 + scorer.program[at + 1]
        self.duties[best_part] |= duties & _DRIVES
        if best_whole >= 0:
            self.duties[best_whole] |= duties & _DRIVES
        return cheapest

    def may_have_hits(self, low: int, high: int) -> bool:
        if self.driver_cost >= self.scorer.current.passages >> 9:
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
            if self.scorer.worths[term] and self.scorer.cursor(term).count:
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

    def gather(self, low: int, high: int, floor: float) -> int:
        """Takes candidates from the drivers, or if that is cheaper from the terms without which none reaches `floor`.
        With a floor above 0, `bound` must have been called for the window."""
        scorer = self.scorer
        self.floor = floor
        self.lookup_count = 0
        self.remaining = 0.0
        if self.driver_cost == _NO_DRIVERS:
            self.count = high - low
            for index in range(self.count):
                self.passages[index] = high - 1 - index
                self.partials[index] = 0.0
            return 0
        needless = self._count_needless() if floor > 0 else 0
        cost = 0
        for index in range(needless, scorer.terms):
            cost += scorer.cursor(self.by_merit[index]).count
        by_drivers = needless == 0 or self.driver_cost <= cost
        sources = 0
        for index in range(scorer.terms - 1, -1, -1):
            term = self.by_merit[index]
            if self.duties[term] & _DRIVES != 0 if by_drivers else index >= needless:
                self.sources[sources] = term
                sources += 1
            elif self.duties[term] & _IS_NEEDED or (floor > 0 and self.bounds[term] > 0):
                self.lookups[self.lookup_count] = term
                self.lookup_count += 1
                self.remaining += self.bounds[term] if floor > 0 else 0.0
        self.count = 0
        for index in range(sources):
            self._merge(self.sources[index], low, high, floor - self.remaining if index == sources - 1 else -1.0)
        return 0

    def _count_needless(self) -> int:
        """Sorts the terms by what they can add for each posting, and counts those that together cannot win."""
        scorer = self.scorer
        for index in range(1, scorer.terms):
            term = self.by_merit[index]
            at = index
            while at and (
                self.bounds[self.by_merit[at - 1]] * (scorer.cursor(term).count + 1)
                > self.bounds[term] * (scorer.cursor(self.by_merit[at - 1]).count + 1)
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

    def _merge(self, term: int, low: int, high: int, least: float) -> int:
        """Adds a term's postings in the window to the candidates, and keeps those with a score of at least `least`."""
        found = self._read(term, low, high)
        held = self.count
        passages = system.ints_of(self.passages)
        partials = system.reals_of(self.partials)
        # The candidates move up behind the new postings, and both lists end in -1.
        first = found + 1
        for index in range(held):
            self.incoming[first + index] = passages[index]
            self.gains[first + index] = partials[index]
        incoming = system.ints_of(self.incoming)
        gains = system.reals_of(self.gains)
        incoming[found] = incoming[first + held] = -1
        gains[found] = gains[first + held] = 0.0
        new = count = 0
        old = first
        while incoming[new] & incoming[old] >= 0:
            takes_new = incoming[new] >= incoming[old]
            takes_old = incoming[old] >= incoming[new]
            passages[count] = max(incoming[new], incoming[old])
            partial = gains[new] * takes_new + gains[old] * takes_old
            partials[count] = partial
            count += partial >= least
            new += takes_new
            old += takes_old
        self.count = count
        return 0

    def _read(self, term: int, low: int, high: int) -> int:
        """Puts a term's postings in the window into `incoming` and `gains`, last first, and counts them."""
        scorer = self.scorer
        cursor = scorer.cursor(term)
        is_scored = self.floor > 0 and self.bounds[term] > 0
        count = 0
        before = cursor.rank(high)
        while before:
            cursor.enter((before - 1) >> 7)
            if is_scored and cursor.passages[(before - 1) & 127] >= low:
                cursor.read_values()
            for index in range((before - 1) & 127, -1, -1):
                passage = cursor.passages[index]
                if passage < low:
                    return count
                self.incoming[count] = passage
                self.gains[count] = scorer.gain(term, cursor.values[index], passage) if is_scored else 0.0
                count += 1
            before = (before - 1) >> 7 << 7
        return count

    def narrow(self) -> int:
        """Looks the other terms up, one after another, dropping the candidates that fall short."""
        scorer = self.scorer
        for lookup in range(self.lookup_count):
            term = self.lookups[lookup]
            cursor = scorer.cursor(term)
            is_optional = self.duties[term] & _IS_NEEDED == 0
            is_scored = self.floor > 0 and self.bounds[term] > 0
            least = self.floor
            for later in range(lookup + 1, self.lookup_count if self.floor > 0 else 0):
                least -= self.bounds[self.lookups[later]]
            kept = 0
            for index in range(self.count):
                passage = self.passages[index]
                partial = self.partials[index]
                is_there = cursor.rank(passage) < cursor.count and cursor.passages[cursor.index] == passage
                if is_there and is_scored:
                    partial += scorer.gain(term, cursor.value(), passage)
                self.passages[kept] = passage
                self.partials[kept] = partial
                kept += (partial >= least) & (is_there | is_optional)
            self.count = kept
            if kept == 0:
                break
        return 0
