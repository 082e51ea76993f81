"""The top k: exactly what scoring every passage would give.

Passages are taken a window at a time, last first, because in a log the last are the newest and win ties.
Those with the rarest term are ranked first, in a round of their own. They set a high threshold early, and the terms
that are left can then seldom reach it.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals
from bm25cli.kernels.clock import KIND_SHIFT, LEVEL_MASK, RECORD_MARK
from bm25cli.kernels.leaders import EARLIEST, LATEST, SCORE_UNITS, Leaders, Timeline, in_units
from bm25cli.kernels.scorer import EXCLUDED, IN_TEXT, UNSURE
from bm25cli.kernels.shortlist import IDLE_SHORTLISTS, WINDOW, Shortlist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.kernels.scorer import Scorer
    from bm25cli.kernels.shards import Scope
    from bm25cli.kernels.sieve import PassageReader, Sieve

BY_SCORE = 0
BY_PATH = 1
BY_TIME = 2

_FIRST_WINDOW = 512
_MOST_WANTED_WITH_A_LEAD = 1024
_ROUNDING = 1 + 2e-14  # a bound is not added up in the order that its score is


class Target:
    """A scope with what one search decided about its files."""

    def __init__(
        self, scope: Scope, allowed: Buffer, is_narrowed: bool, classes: Buffer | None, timeline: Timeline | None
    ) -> None:
        """A file's class picks the factor, above 0, that its scores are multiplied by."""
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
        self.factors = reals(len(factors))
        for index in range(len(factors)):
            self.factors[index] = factors[index]
        self.highest_factor = max(factors)
        self.order = order
        self.set_filter(EARLIEST, LATEST, 0)
        self.readers: list[PassageReader] = []

    def sift_with(self, sieve: Sieve, readers: list[PassageReader]) -> None:
        """From now on, a clause that the sieve rules out counts as absent. Each target has a reader."""
        self.sieve = sieve
        self.readers = readers

    def set_filter(self, since: int, until: int, level: int) -> None:
        self.since = since
        self.until = until
        self.level = level
        self.filters_time = since > EARLIEST or until < LATEST

    def collect(self, wanted: int, after: Candidate | None) -> Leaders:
        self.leaders = Leaders(wanted, after)
        self.threshold = -1
        self.window = _FIRST_WINDOW
        try:
            shortlist = IDLE_SHORTLISTS.pop()
        except IndexError:
            shortlist = Shortlist()
        self.shortlist = shortlist
        shortlist.serve(self.scorer)
        lead = self._lead() if self.order == BY_SCORE and wanted <= _MOST_WANTED_WITH_A_LEAD else -1
        if lead >= 0:
            shortlist.lead = lead
            self._rank_round()
            shortlist.lead = -1
            shortlist.spent = lead
        self._rank_round()
        shortlist.retire()
        for number in range(len(self.targets)):
            self._enter_target(number)
            self._rank_named()
        for reader in self.readers:
            reader.close()
        return self.leaders

    def _lead(self) -> int:
        """The term that is worth most, or -1 if no other is worth anything."""
        scorer = self.scorer
        best = -1
        left = 0
        for term in range(scorer.terms):
            if scorer.worths[term] > 0:
                left += 1
                if best < 0 or scorer.worths[term] > scorer.worths[best]:
                    best = term
        return best if left > 1 else -1

    def _rank_round(self) -> int:
        scorer = self.scorer
        ceiling = 0.0
        for term in range(scorer.terms):
            if term != self.shortlist.spent:
                ceiling += max(scorer.worths[term], 0.0) * scorer.formula.tf_part(1e18)
        for number in range(len(self.targets)):
            self._enter_target(number)
            for shard_number in range(len(self.target.scope.shards) - 1, -1, -1):
                if ceiling + self.target.highest_path < self._floor(self.highest_factor, LATEST):
                    break
                self._enter_shard(shard_number)
                high = self.shard.segment.passages if self.shard.live_extents and self.shortlist.choose_drivers() else 0
                while high:
                    low = max(high - self.window, 0)
                    self._rank_window(low, high)
                    high = low
                    self.window = min(2 * self.window, WINDOW)
        return 0

    def _is_in_round(self) -> bool:
        """Of the passage that was scored last."""
        if self.shortlist.spent >= 0:
            return self.scorer.counts[4 * self.shortlist.spent] == 0
        return self.shortlist.lead < 0 or self.scorer.counts[4 * self.shortlist.lead] != 0

    def candidate_at(self, target: int, shard: int, passage: int) -> Candidate | None:
        """One passage as a candidate, with or without a word of the query; None if a filter rules it out."""
        self.leaders = Leaders(1, None)
        self.threshold = -1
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

    def _floor(self, factor: float, newest: int) -> float:
        """The least that a passage must score, before `factor`, to get among the leaders. Below 0 if any will do."""
        if self.threshold < 0:
            return -1.0
        return (self.threshold + (0.5 if newest < self.threshold_time else -0.5)) / (SCORE_UNITS * factor * _ROUNDING)

    def _rank_window(self, low: int, high: int) -> int:
        shortlist = self.shortlist
        if not shortlist.may_have_hits(low, high):
            return 0
        is_scored = self.order == BY_SCORE
        bound = shortlist.bound(low, high) if is_scored else 0.0
        self.window_path = self.target.highest_path
        self.window_newest = LATEST
        if bound + self.window_path < self._floor(self.highest_factor, LATEST):
            return 0
        records = self.shard.segment.records
        by_time = self.filters_time or (self.threshold >= 0 and 8 * records > self.shard.segment.passages)
        is_uneven = by_time or self.shard.gap_count or self.target.is_narrowed
        if is_uneven and not self._survey(low, high):
            return 0
        if self.window_path and not is_uneven:
            self.window_path = self._highest_path(low, high)
        floor = self._floor(self.highest_factor, self.window_newest) - self.window_path
        if bound < floor:
            return 0
        shortlist.gather(low, high, floor, is_scored)
        if self.window_path or (shortlist.lookup_count and (self.level or self.target.is_narrowed)):
            self._weigh_by_file()
        shortlist.narrow()
        for index in range(shortlist.count - 1, -1, -1):
            self._consider(shortlist.passages[index], shortlist.partials[index] + self.window_path, False)
        return 0

    def _weigh_by_file(self) -> int:
        """Before any look-up, drops what a filter rules out, and takes back what a file's path cannot add."""
        shortlist = self.shortlist
        segment = self.shard.segment
        passages = system.ints_of(shortlist.passages)
        partials = system.reals_of(shortlist.partials)
        least = shortlist.floor - shortlist.remaining
        kept = end = 0
        is_open = False
        lost = 0.0
        for index in range(shortlist.count):
            passage = passages[index]
            if passage >= end:
                file = self.shard.owner_of(passage)
                end = segment.end_of(segment.extents.get(passage))
                is_open = file >= 0 and self.target.allowed[file] != 0
                if is_open and self.window_path:
                    lost = self.window_path - self.target.path_bounds[file]
            partial = partials[index] - lost
            passages[kept] = passage
            partials[kept] = partial
            kept += (partial >= least) & is_open & self._has_level(passage)
        shortlist.count = kept
        return 0

    def _highest_path(self, low: int, high: int) -> float:
        """As `_survey` finds it, for a window in which every file counts."""
        extents = self.shard.segment.extents
        bounds = system.reals_of(self.target.path_bounds)
        highest = 0.0
        for extent in range(extents.get(low), min(extents.get(high - 1) + 1, len(self.shard.owners))):
            highest = max(highest, bounds[self.shard.owners[extent]])
        return highest

    def _has_level(self, passage: int) -> bool:
        segment = self.shard.segment
        return self.level == 0 or (segment.records > 0 and segment.marks.get(passage) & LEVEL_MASK >= self.level)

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

    def _consider(self, passage: int, bound: float, is_asked_for: bool) -> int:
        scorer = self.scorer
        file = self.shard.owner_of(passage)
        if file < 0 or not self.target.allowed[file] or not self._has_level(passage):
            return 0
        time = self._time_of(passage, file)
        if time < self.since or time > self.until or (self.filters_time and time == EARLIEST):
            return 0
        factor = self._factor_of(file)
        floor = self._floor(factor, time)
        if bound < floor:
            return 0
        score = scorer.score(passage, file)
        if not (is_asked_for or self._is_in_round()):
            return 0
        if self.readers and score >= max(floor, 0.0) and scorer.is_found:
            score = self._sift(passage, file, score)
            is_asked_for |= scorer.is_named and self._opens_file(passage)
        if score >= max(floor, 0.0) and (scorer.is_found or is_asked_for):
            self._offer(passage, file, score * factor, time)
        return 0

    def _sift(self, passage: int, file: int, score: float) -> float:
        scorer = self.scorer
        reader = self.readers[self.target_number]
        size = -2
        is_lowered = False
        for clause in range(scorer.clauses):
            is_doubtful = scorer.places[clause] == IN_TEXT | UNSURE and not scorer.role_of(clause) & EXCLUDED
            if is_doubtful and not scorer.has_a_whole(clause):
                size = reader.read(self.shard.segment, passage, file) if size == -2 else size
                if size >= 0 and not self.sieve.may_hold(reader, size, clause):
                    scorer.refuted[clause] = IN_TEXT
                    is_lowered = True
        if is_lowered:
            score = scorer.score(passage, file)
            for clause in range(scorer.clauses):
                scorer.refuted[clause] = 0
        return score

    def _opens_file(self, passage: int) -> bool:
        segment = self.shard.segment
        if segment.offsets.get(passage) or segment.starts.get(segment.extents.get(passage)):
            return False
        return segment.records == 0 or segment.marks.get(passage) < RECORD_MARK

    def _factor_of(self, file: int) -> float:
        return self.factors[self.target.classes[file] if self.target.has_classes else 0]

    def _time_of(self, passage: int, file: int) -> int:
        segment = self.shard.segment
        if not (segment.records and self.target.has_timeline):
            return EARLIEST
        return self.target.timeline.utc(segment.stamps.get(passage), segment.marks.get(passage) >> KIND_SHIFT & 7, file)

    def _offer(self, passage: int, file: int, score: float, time: int) -> int:
        segment = self.shard.segment
        leaders = self.leaders
        units = in_units(score)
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
        if self.filters_time or self.level or not target.named:
            return 0
        openings = set()
        for file in target.named:
            if target.allowed[file] and target.path_bounds[file] >= self._floor(self._factor_of(file), LATEST):
                openings.update(target.scope.extents_of(file))
        for shard_number, extent in sorted(openings):
            self._enter_shard(shard_number)
            passage = self.shard.segment.firsts.get(extent)
            if not self._opens_file(passage):
                continue
            file = self.shard.owners[extent]
            score = self.scorer.score(passage, file)
            if score >= 0 and self.scorer.is_named and not self.scorer.is_found:
                self._offer(passage, file, score * self._factor_of(file), EARLIEST)
        return 0
