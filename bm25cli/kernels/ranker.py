"""The top k: exactly what scoring every passage would give.

Passages are taken a window at a time, last first, because in a log the last are the newest and win ties.
Those with the rarest term are ranked first, in a round of their own. They set a high threshold early, and the terms
that are left can then seldom reach it.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import reals
from bm25cli.kernels.clock import LEVEL_MASK, RECORD_MARK
from bm25cli.kernels.leaders import EARLIEST, LATEST, SCORE_UNITS, Leaders, in_units
from bm25cli.kernels.scorer import EXCLUDED, IN_TEXT, UNSURE
from bm25cli.kernels.shortlist import IDLE_SHORTLISTS, WINDOW, Shortlist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.kernels.leaders import Candidate
    from bm25cli.kernels.scorer import Scorer
    from bm25cli.kernels.sieve import PassageReader, Sieve
    from bm25cli.kernels.target import Target

BY_SCORE = 0
BY_PATH = 1
BY_TIME = 2

_FIRST_WINDOW = 512
_MOST_WANTED_WITH_A_LEAD = 1024
_ROUNDING = 1 + 2e-14  # a bound is not added up in the order that its score is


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
        self.lone: Leaders | None = None  # for `candidate_at`, which an exact search calls for every line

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
        if self.lone is None:
            self.lone = Leaders(1, None)
        self.lone.size = 0
        self.leaders = self.lone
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
        target = self.target
        target.newest = LATEST
        if bound + target.highest_path < self._floor(self.highest_factor, LATEST):
            return 0
        records = self.shard.segment.records
        by_time = self.filters_time or (self.threshold >= 0 and 8 * records > self.shard.segment.passages)
        is_uneven = by_time or self.shard.gap_count or target.is_narrowed
        if is_uneven and not target.survey(self.shard, low, high, self.since, self.until):
            return 0
        while target.find_stretch(self.shard, low, high, self._floor(self.highest_factor, target.newest) - bound):
            high = target.low
            floor = self._floor(self.highest_factor, target.newest)
            shortlist.gather(high, target.high, floor - target.path, is_scored)
            if target.path and shortlist.count:
                passages = system.ints_of(shortlist.passages)
                target.add_paths(self.shard, passages, system.reals_of(shortlist.partials), shortlist.count)
                shortlist.floor = floor
                shortlist.keep(floor - shortlist.remaining)
            if shortlist.lookup_count and (self.level or target.is_narrowed):
                self._filter()
            shortlist.narrow()
            for index in range(shortlist.count - 1, -1, -1):
                self._consider(shortlist.passages[index], shortlist.partials[index], False)
        return 0

    def _filter(self) -> int:
        """Drops what the filters rule out, which is cheaper than looking it up."""
        shortlist = self.shortlist
        kept = 0
        for index in range(shortlist.count):
            passage = shortlist.passages[index]
            shortlist.passages[kept] = passage
            shortlist.partials[kept] = shortlist.partials[index]
            kept += self._file_of(passage) >= 0
        shortlist.count = kept
        return 0

    def _file_of(self, passage: int) -> int:
        """-1 if the file or the passage's level rules it out."""
        segment = self.shard.segment
        if self.level and not (segment.records and segment.marks.get(passage) & LEVEL_MASK >= self.level):
            return -1
        file = self.shard.owner_of(passage)
        return file if file >= 0 and self.target.allowed[file] else -1

    def _consider(self, passage: int, bound: float, is_asked_for: bool) -> int:
        scorer = self.scorer
        file = self._file_of(passage) if bound >= self._floor(self.highest_factor, LATEST) else -1
        if file < 0:
            return 0
        time = self.target.time_of(self.shard.segment, passage, file)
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
