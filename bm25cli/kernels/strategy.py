"""Block-max MaxScore: which terms bring the candidates of a window, and which are only looked up for those.

The terms that together cannot reach a given score need bring none.
"""

from __future__ import annotations

from bm25cli.kernels.buffers import reals, zeros
from bm25cli.kernels.postings import COUNT_MASK
from bm25cli.kernels.scorer import FINDS, REQUIRED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.scorer import Scorer

NO_DRIVERS = 1 << 30

# What a term is to the current segment, as bits.
_DRIVES = 1  # every hit has one of the terms that drive
IS_NEEDED = 2  # every hit has it


class Strategy:
    def __init__(self) -> None:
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

    def length(self, term: int) -> int:
        return 0 if term < 0 or term == self.spent else self.scorer.cursor(term).count

    def choose_drivers(self) -> bool:
        """Finds the shortest lists that between them hold every hit. False if the segment has no hit."""
        scorer = self.scorer
        for term in range(scorer.terms):
            self.duties[term] = 0
            self.by_merit[term] = term
        finding = finders = 0
        required = -1
        self.driver_cost = NO_DRIVERS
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
                duties |= IS_NEEDED
            self._cheapest_group(clause, duties)
        if self.lead >= 0:
            if self.length(self.lead) < self.driver_cost:
                self.driver_cost = self.length(self.lead)
                for term in range(scorer.terms):
                    self.duties[term] &= IS_NEEDED
                self.duties[self.lead] |= _DRIVES
            self.duties[self.lead] |= IS_NEEDED
        return self.driver_cost > 0

    def _cheapest_group(self, clause: int, duties: int) -> int:
        """The length of a clause's cheapest group: its whole and its rarest part. Hands out the `duties`."""
        scorer = self.scorer
        at = scorer.clause_starts[clause] + 4
        cheapest = NO_DRIVERS
        best_whole = best_part = -1
        for _ in range(scorer.program[at - 1]):
            whole = scorer.program[at]
            wholes = self.length(whole)
            rarest = scorer.program[at + 2]
            for part in range(at + 2, at + 2 + scorer.program[at + 1]):
                self.duties[scorer.program[part]] |= 0 if wholes else duties & IS_NEEDED
                if self.length(scorer.program[part]) < self.length(rarest):
                    rarest = scorer.program[part]
            if self.length(rarest) + wholes < cheapest:
                cheapest = self.length(rarest) + wholes
                best_whole = whole
                best_part = rarest
            at += 2 + scorer.program[at + 1]
        self.duties[best_part] |= duties & _DRIVES
        if self.length(best_whole):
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
            if self.scorer.worths[term] and self.length(term):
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

    def plan(self, floor: float, is_scored: bool) -> int:
        """Takes as `sources` the drivers, or if that is cheaper the terms without which none reaches `floor`, and
        returns their number. If candidates are to be scored, `bound` must have been called for the window."""
        scorer = self.scorer
        self.floor = floor
        self.is_scored = is_scored
        self.lookup_count = 0
        self.remaining = 0.0
        needless = self._count_needless() if floor > 0 else 0
        cost = 0
        for index in range(needless, scorer.terms):
            cost += self.length(self.by_merit[index])
        by_drivers = needless == 0 or self.driver_cost <= cost
        sources = 0
        for index in range(scorer.terms - 1 if self.driver_cost < NO_DRIVERS else -1, -1, -1):
            term = self.by_merit[index]
            if self.duties[term] & _DRIVES != 0 if by_drivers else index >= needless:
                self.sources[sources] = term
                sources += self.length(term) > 0
            elif self.duties[term] & IS_NEEDED or self.counts(term):
                self.lookups[self.lookup_count] = term
                self.lookup_count += 1
                self.remaining += self.bounds[term] if is_scored else 0.0
        return sources

    def counts(self, term: int) -> bool:
        return self.is_scored and self.bounds[term] > 0

    def _count_needless(self) -> int:
        """Sorts the terms by what they can add for each posting, and counts those that together cannot win."""
        scorer = self.scorer
        for index in range(1, scorer.terms):
            term = self.by_merit[index]
            at = index
            while at and (
                self.bounds[self.by_merit[at - 1]] * (self.length(term) + 1)
                > self.bounds[term] * (self.length(self.by_merit[at - 1]) + 1)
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
