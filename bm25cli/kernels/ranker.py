"""The top k by block-max MaxScore: exactly what scoring every passage would give.

Passages are taken a window at a time, last first, because in a log the last are the newest and win ties. In each
window the terms that cannot reach the top by themselves are only looked up for passages that the others bring.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals, zeros
from bm25cli.kernels.leaders import EARLIEST, LATEST, Leaders, Timeline, in_units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.kernels.scorer import Scorer
    from bm25cli.kernels.shards import Scope

BY_SCORE = 0
BY_PATH = 1
BY_TIME = 2

WINDOW = 2048
_ROUNDING = 1 + 1e-14


class Target:
    """A scope with what one search decided about its files."""

    def __init__(
        self, scope: Scope, allowed: Buffer, is_narrowed: bool, classes: Buffer | None, timeline: Timeline | None
    ) -> None:
        """A file's class picks the factor that its scores are multiplied by."""
        self.scope = scope
        self.allowed = allowed
        self.is_narrowed = is_narrowed
        self.has_classes = classes is not None
        if classes is not None:
            self.classes = classes
        self.has_timeline = timeline is not None
        if timeline is not None:
            self.timeline = timeline
        self.named: list[int] | None = None
        self.path_bounds = reals(0)
        self.highest_path = 0.0


class Ranker:
    def __init__(self, scorer: Scorer, targets: list[Target], factors: Sequence[float], order: int) -> None:
        self.scorer = scorer
        self.targets = targets
        self.factors = reals(256 if len(factors) > 1 else 1)
        for index, factor in enumerate(factors):
            self.factors[index] = factor
        self.highest_factor = max(factors)
        self.order = order
        self.set_filter(EARLIEST, LATEST, 0)
        self.sums = reals(WINDOW)
        self.marked = zeros("Q", WINDOW >> 6)
        self.bounds = reals(2 * scorer.terms + 1)  # by term; then what is left to gain at each look-up
        self.lists = zeros("q", 3 * scorer.terms)  # whether a term drives; terms by worth for their cost; look-ups

    def set_filter(self, since: int, until: int, level: int) -> None:
        self.since = since
        self.until = until
        self.level = level
        self.filters_time = since > EARLIEST or until < LATEST

    def collect(self, wanted: int, after: Candidate | None) -> Leaders:
        self.leaders = Leaders(wanted, after)
        self.threshold = -1
        for number in range(len(self.targets)):
            self._enter_target(number)
            for shard_number in range(len(self.target.scope.shards) - 1, -1, -1):
                self._enter_shard(shard_number)
                if self.shard.live_extents and self._choose_drivers():
                    for window in range((self.shard.segment.passages - 1) >> 11, -1, -1):
                        self._rank_window(window * WINDOW, min((window + 1) * WINDOW, self.shard.segment.passages))
            if self.target.named:
                self._rank_named()
        return self.leaders

    def candidate_at(self, target: int, shard: int, passage: int) -> Candidate | None:
        """One passage as a candidate, with or without a word of the query; None if a filter rules it out."""
        self.leaders = Leaders(1, None)
        self.threshold = -1
        self.is_bounded = False
        self._enter_target(target)
        self._enter_shard(shard)
        self._consider(passage, 0.0, True)
        return self.leaders.get(0) if self.leaders.size else None

    def _enter_target(self, number: int) -> int:
        self.target_number = number
        target = self.targets[number]
        self.target = target
        self.scorer.enter(target.scope, None)
        if target.named is None:
            target.named = []
            if self.scorer.formula.uses_paths:
                target.path_bounds = reals(len(target.allowed))
                target.highest_path = self.scorer.bound_paths(target.path_bounds, target.named)
        return 0

    def _enter_shard(self, number: int) -> int:
        self.shard_number = number
        self.shard = self.target.scope.shards[number]
        if self.shard.live_extents:
            self.scorer.enter(self.target.scope, self.shard.segment)
        return 0

    def _choose_drivers(self) -> bool:
        """Marks the shortest lists that between them hold every hit. False if the shard has none."""
        scorer = self.scorer
        finding = 0
        required = -1
        self.driver_cost = 1 << 30
        for clause in range(scorer.clauses):
            role = scorer.program[scorer.clause_starts[clause]]
            cost = self._drive(clause, False)
            finding += cost if role & 1 else 0
            if role & 2 and cost < self.driver_cost:
                self.driver_cost = cost
                required = clause
        for term in range(scorer.terms):
            self.lists[term] = 0
            self.lists[scorer.terms + term] = term
        if scorer.roles & 1 and finding < self.driver_cost:
            self.driver_cost = finding
            for clause in range(scorer.clauses):
                self._drive(clause, scorer.program[scorer.clause_starts[clause]] & 1 != 0)
        elif required >= 0:
            self._drive(required, True)
        return self.driver_cost > 0

    def _drive(self, clause: int, mark: bool) -> int:
        """The length of a clause's cheapest group: its whole and its rarest part."""
        scorer = self.scorer
        at = scorer.clause_starts[clause] + 4
        cheapest = 1 << 30
        best_whole = -1
        best_part = -1
        for _ in range(scorer.program[at - 1]):
            whole = scorer.program[at]
            rarest = scorer.program[at + 2]
            for part in range(at + 3, at + 2 + scorer.program[at + 1]):
                if scorer.cursor(scorer.program[part]).count < scorer.cursor(rarest).count:
                    rarest = scorer.program[part]
            cost = scorer.cursor(rarest).count + (scorer.cursor(whole).count if whole >= 0 else 0)
            if cost < cheapest:
                cheapest = cost
                best_whole = whole
                best_part = rarest
            at += 2 + scorer.program[at + 1]
        if mark:
            self.lists[best_part] = 1
            self.lists[max(best_whole, 0)] |= best_whole >= 0
        return cheapest

    def _loses(self, bound: float, newest: int) -> bool:
        if self.threshold < 0:
            return False
        units = in_units(bound * _ROUNDING)
        return units < self.threshold or (units == self.threshold and newest < self.threshold_time)

    def _rank_window(self, low: int, high: int) -> int:
        scorer = self.scorer
        if self.driver_cost < self.shard.segment.passages >> 9 and not self._has_driver(low, high):
            return 0
        total = 0.0
        for term in range(scorer.terms if self.threshold >= 0 else 0):
            self.bounds[term] = self._bound(term, low, high)
            total += self.bounds[term]
        self.window_path = self.target.highest_path
        self.window_factor = self.highest_factor
        self.window_newest = LATEST
        if self._loses((total + self.window_path) * self.window_factor, LATEST):
            return 0
        surveyed = (
            self.shard.segment.records
            or self.shard.gap_count
            or self.target.is_narrowed
            or (self.window_path and self.threshold >= 0)
        )
        if surveyed and not self._survey(low, high):
            return 0
        if self._loses((total + self.window_path) * self.window_factor, self.window_newest):
            return 0
        self._bring_candidates(low, high)
        for word in range((high - low - 1) >> 6, -1, -1):
            bits = self.marked[word]
            self.marked[word] = 0
            while bits:
                slot = system.bit_length(bits) - 1
                one = 1
                bits ^= one << slot
                slot += 64 * word
                partial = self.sums[slot]
                self.sums[slot] = 0.0
                if not self._loses(
                    (partial + self.bounds[scorer.terms] + self.window_path) * self.window_factor, self.window_newest
                ):
                    self._consider(low + slot, partial, False)
        return 0

    def _has_driver(self, low: int, high: int) -> bool:
        for term in range(self.scorer.terms):
            cursor = self.scorer.cursor(term)
            if self.lists[term] and cursor.rank(low) < cursor.count and cursor.passages[cursor.index] < high:
                return True
        return False

    def _bound(self, term: int, low: int, high: int) -> float:
        """The most that a term's text can add to a passage of the window."""
        scorer = self.scorer
        formula = scorer.formula
        segment = self.shard.segment
        cursor = scorer.cursor(term)
        best = 0.0
        if scorer.worths[term] == 0 or cursor.count == 0:
            return 0.0
        if not cursor.is_blocked:
            for index in range(cursor.rank(low), cursor.count):
                if cursor.passages[index] >= high:
                    break
                best = max(best, scorer.text_tf(cursor.values[index], cursor.passages[index]))
            return scorer.worths[term] * formula.tf_part(best)
        for block in range(cursor.block_for(low), cursor.blocks):
            value = cursor.highest_of(block)
            count = value & 0xFFFFF
            tf = 0.0
            if not (formula.flat_records and segment.records == segment.passages):
                tf = formula.scaled(0, count, count * cursor.spacing_of(block))
            if formula.flat_records and segment.records:
                tf = max(tf, formula.weights[0] * count)
            for field in range(1, 5 if value >> 20 else 0):
                count = value >> (17 + 3 * field) & 7
                tf += formula.scaled(field, count, count)
            best = max(best, tf)
            if cursor.last_of(block) >= high - 1:
                break
        return scorer.worths[term] * formula.tf_part(best)

    def _survey(self, low: int, high: int) -> bool:
        """Tightens the window's bounds to its files. False if none of them can hold a hit."""
        segment = self.shard.segment
        target = self.target
        self.window_path = 0.0
        self.window_newest = EARLIEST
        is_open = False
        for extent in range(segment.extents.get(low), min(segment.extents.get(high - 1) + 1, len(self.shard.owners))):
            file = self.shard.owners[extent]
            if not self.shard.is_live(extent) or not target.allowed[file]:
                continue
            oldest = newest = EARLIEST
            kind = segment.clocks.get(extent) if segment.records and target.has_timeline else 0
            if kind:
                oldest = target.timeline.utc(segment.oldest.get(extent), min(kind, 3), file)
                newest = target.timeline.utc(segment.newest.get(extent), min(kind, 3), file)
                # Stamps that are mixed, cross a New Year or may be day-first do not keep their order.
                if kind > 3 or newest < oldest:
                    oldest = EARLIEST
                    newest = LATEST
            if newest < self.since or oldest > self.until:
                continue
            is_open = True
            self.window_newest = max(self.window_newest, newest)
            if target.highest_path:
                self.window_path = max(self.window_path, target.path_bounds[file])
        return is_open

    def _bring_candidates(self, low: int, high: int) -> int:
        """Marks the passages to consider, by the cheaper of the drivers and the terms that the top cannot do without.
        The other terms become look-ups."""
        scorer = self.scorer
        terms = scorer.terms
        self.lookups = 0
        self.bounds[terms] = 0.0
        if scorer.roles & 3 == 0:
            for slot in range(high - low):
                one = 1
                self.marked[slot >> 6] |= one << (slot & 63)
            return 0
        needless = self._count_needless() if self.threshold >= 0 else 0
        cost = 0
        for index in range(needless, terms):
            cost += scorer.cursor(self.lists[terms + index]).count
        by_drivers = needless == 0 or self.driver_cost <= cost
        for index in range(terms - 1, -1, -1):
            term = self.lists[terms + index]
            if self.lists[term] != 0 if by_drivers else index >= needless:
                self._accumulate(term, low, high)
            elif self.threshold >= 0 and self.bounds[term] > 0:
                self.lists[2 * terms + self.lookups] = term
                self.lookups += 1
        self.is_bounded = self.threshold >= 0
        if not self.is_bounded:
            self.bounds[terms] = 1e9
            return 0
        self.bounds[terms + self.lookups] = 0.0
        for index in range(self.lookups - 1, -1, -1):
            self.bounds[terms + index] = self.bounds[terms + index + 1] + self.bounds[self.lists[2 * terms + index]]
        return 0

    def _count_needless(self) -> int:
        """Sorts the terms by what they can add for each posting, and counts those that together cannot win."""
        scorer = self.scorer
        terms = scorer.terms
        for index in range(terms + 1, 2 * terms):
            term = self.lists[index]
            at = index
            while at > terms and (
                self.bounds[self.lists[at - 1]] * (scorer.cursor(term).count + 1)
                > self.bounds[term] * (scorer.cursor(self.lists[at - 1]).count + 1)
            ):
                self.lists[at] = self.lists[at - 1]
                at -= 1
            self.lists[at] = term
        total = self.window_path
        for index in range(terms):
            total += self.bounds[self.lists[terms + index]]
            if not self._loses(total * self.window_factor, self.window_newest):
                return index
        return terms

    def _accumulate(self, term: int, low: int, high: int) -> int:
        scorer = self.scorer
        cursor = scorer.cursor(term)
        worth = scorer.worths[term] if self.threshold >= 0 else 0.0
        one = 1
        for block in range(cursor.block_for(high - 1), cursor.block_for(low) - 1, -1):
            if block == cursor.blocks:
                continue
            cursor.enter(block)
            end = min(cursor.rank(high) - 128 * block, cursor.size) if cursor.last_of(block) >= high else cursor.size
            for index in range(end - 1, -1, -1):
                passage = cursor.passages[index]
                if passage < low:
                    break
                self.marked[(passage - low) >> 6] |= one << (passage & 63)
                if worth:
                    if not cursor.has_values:
                        cursor.read_values()
                    self.sums[passage - low] += worth * scorer.formula.tf_part(
                        scorer.text_tf(cursor.values[index], passage)
                    )
        return 0

    def _consider(self, passage: int, partial: float, is_asked_for: bool) -> int:
        scorer = self.scorer
        file = self.shard.owner_of(passage)
        if file < 0 or not self.target.allowed[file]:
            return 0
        time = self._time_of(passage, file)
        if time < self.since or time > self.until or (self.filters_time and time == EARLIEST):
            return 0
        if self.level and not (self.shard.segment.records and self.shard.segment.marks.get(passage) & 7 >= self.level):
            return 0
        factor = self._factor_of(file)
        if self.is_bounded and scorer.roles & 3:
            if self.window_path:
                partial += self.target.path_bounds[file]
            for index in range(self.lookups + 1):
                if self._loses((partial + self.bounds[scorer.terms + index]) * factor, time):
                    return 0
                if index < self.lookups:
                    term = self.lists[2 * scorer.terms + index]
                    value = scorer.cursor(term).find(passage)
                    if value:
                        partial += scorer.worths[term] * scorer.formula.tf_part(scorer.text_tf(value, passage))
        score = scorer.score(passage, file)
        if score >= 0 and (scorer.is_found or is_asked_for):
            self._offer(passage, file, score * factor, time)
        return 0

    def _factor_of(self, file: int) -> float:
        return self.factors[self.target.classes[file] if self.target.has_classes else 0]

    def _time_of(self, passage: int, file: int) -> int:
        segment = self.shard.segment
        if not (segment.records and self.target.has_timeline):
            return EARLIEST
        return self.target.timeline.utc(segment.stamps.get(passage), segment.marks.get(passage) >> 3 & 7, file)

    def _offer(self, passage: int, file: int, score: float, time: int) -> int:
        segment = self.shard.segment
        leaders = self.leaders
        units = in_units(score)
        if units < self.threshold:
            return 0
        leaders.rows[0] = -units if self.order == BY_SCORE else 0
        leaders.rows[1] = 0 if self.order == BY_PATH else time if self.order == BY_TIME and time > EARLIEST else -time
        leaders.rows[2] = self.target.scope.base + file
        # A byte of the file never decodes to more than four.
        leaders.rows[3] = 4 * segment.starts.get(segment.extents.get(passage)) + segment.offsets.get(passage)
        leaders.rows[4] = units
        leaders.rows[5] = self.target_number
        leaders.rows[6] = self.shard_number
        leaders.rows[7] = passage
        leaders.offer()
        if self.order == BY_SCORE and leaders.size == leaders.wanted:
            self.threshold = -leaders.rows[leaders.heap[0]]
            self.threshold_time = -leaders.rows[leaders.heap[0] + 1]
        return 0

    def _rank_named(self) -> int:
        """A file whose name holds a query word is found by its first passage, even if that has none."""
        target = self.target
        if self.filters_time or self.level or target.named is None:
            return 0
        openings = set()
        for file in target.named:
            if target.allowed[file] and not self._loses(target.path_bounds[file] * self._factor_of(file), LATEST):
                openings.update(target.scope.extents_of(file))
        for shard_number, extent in sorted(openings):
            self._enter_shard(shard_number)
            segment = self.shard.segment
            passage = segment.firsts.get(extent)
            if segment.starts.get(extent) or (segment.records and segment.marks.get(passage) >= 64):
                continue
            file = self.shard.owners[extent]
            score = self.scorer.score(passage, file)
            if score >= 0 and self.scorer.is_named and not self.scorer.is_found:
                self._offer(passage, file, score * self._factor_of(file), EARLIEST)
        return 0
