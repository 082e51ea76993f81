"""The first stage: exact BM25F, with the order of words checked in the text, best first and only as far as is asked."""

from __future__ import annotations

from bm25cli.hits import FieldCount, TermScore
from bm25cli.kernels.leaders import in_units
from bm25cli.kernels.postings import COUNT_MASK
from bm25cli.kernels.ranker import BY_PATH, BY_SCORE, BY_TIME, Ranker
from bm25cli.kernels.scorer import EXCLUDED, FINDS, IN_TEXT, REQUIRED, Scorer
from bm25cli.kernels.target import Target
from bm25cli.options import FIELDS
from bm25cli.search.passages import PassageHit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.kernels.leaders import Candidate
    from bm25cli.kernels.scorer import Formula
    from bm25cli.kernels.shards import Scope, TermKey
    from bm25cli.search.context import Context
    from bm25cli.search.logs.record_filter import RecordFilter
    from bm25cli.search.phrases import Phrase
    from bm25cli.search.query import Clause, Term

__all__ = ["EXCLUDED", "FINDS", "IN_TEXT", "REQUIRED", "Execution", "scoring_roles"]

ORDERS = {"score": BY_SCORE, "path": BY_PATH, "time": BY_TIME}

_LARGEST_ROUND = 1 << 19
_SMALLEST_UNSIFTED_ROUND = 50
_LARGEST_UNSIFTED_ROUND = 256


def scoring_roles(context: Context) -> list[tuple[Clause, int]]:
    """The query with no filter: any word that scores finds a hit."""
    return [(clause, FINDS) for clause in context.clauses if clause.weight]


class Execution:
    def __init__(
        self,
        context: Context,
        roles: Sequence[tuple[Clause, int]],
        allowed: Sequence[bytearray] | None = None,
        order: str = "score",
        formula: Formula | None = None,
        records: RecordFilter | None = None,
    ) -> None:
        """Only clauses that FIND add to the score. `allowed` has a flag for each file of each view, and may be
        narrowed while hits are being taken."""
        self.context = context
        self.roles = roles
        self.order = order
        self._formula = formula or context.formula
        self._records = records
        self._is_narrowed = allowed is not None
        self.allowed = allowed or [view.in_scope for view in context.snapshot.views]
        self.scopes = self._scopes()
        self._needs_order = any(clause.needs_order for clause, _ in roles)
        self._terms = [(clause, role, term) for clause, role in roles for term in clause.terms]
        self._compile()

    def _compile(self) -> None:
        context = self.context
        keys = [self._key(term) for _, _, term in self._terms]
        worths = [clause.weight * context.idf(term) if role & FINDS else 0.0 for clause, role, term in self._terms]
        program: list[int] = []
        first = 0
        for clause, role in self.roles:
            program += role, first, first + len(clause.terms), len(clause.groups)
            first_part = first
            # A phrase may start in a passage that lacks its later words. So its own terms only score it.
            if phrase := self._phrase(clause):
                first_part = len(keys)
                keys += map(phrase.key_for, clause.terms)
                worths += [0.0] * len(clause.terms)
            for whole, parts in clause.groups:
                program += first + whole if whole >= 0 else -1, len(parts)
                program += [first_part + part for part in parts]
            first += len(clause.terms)
        self.scorer = Scorer(self._formula, keys, worths, program)
        self.classes = classes = None if context.model.is_plain or not any(worths) else context.classes
        timelines = context.clocks.timelines if context.snapshot.totals["records"] else None
        targets = [
            Target(
                scope,
                memoryview(self.allowed[at]),
                self._is_narrowed,
                classes.marks[at] if classes else None,
                timelines[at] if timelines else None,
            )
            for at, scope in enumerate(self.scopes)
        ]
        self.ranker = Ranker(self.scorer, targets, classes.factors if classes else (1.0,), ORDERS[self.order])
        if self._records is not None:
            self.ranker.set_filter(self._records.since, self._records.until, self._records.level)

    def _scopes(self) -> list[Scope]:
        return [view.scope for view in self.context.snapshot.views]

    def _key(self, term: Term) -> TermKey:
        return term.key

    def _phrase(self, clause: Clause) -> Phrase | None:
        return self.context.phrase(clause) if clause.is_phrase else None

    def hits(self, wanted: int) -> Iterator[PassageHit]:
        """Every hit, in order. `wanted` is a guess at how many will be taken."""
        lowered: list[tuple[Candidate, PassageHit]] = []
        after = None
        is_sifting = has_confirmed = False
        if self._needs_order:
            wanted = min(max(wanted, _SMALLEST_UNSIFTED_ROUND), _LARGEST_UNSIFTED_ROUND)
        unsifted: set[tuple[int, ...]] = set()  # the sieve may lower one of these, and so bring it round again
        while True:
            wanted = min(wanted, _LARGEST_ROUND)
            leaders = self.ranker.collect(wanted, after)
            count = leaders.sort()
            for rank in range(count):
                after = leaders.get(rank)
                while lowered and lowered[0][0] < after:
                    from heapq import heappop

                    yield heappop(lowered)[1]
                if not self.allowed[after[5]][after[2] - self.scopes[after[5]].base]:
                    continue
                hit = self.hit_for(after)
                if self._needs_order:
                    if is_sifting and after[5:] in unsifted:
                        continue
                    if not is_sifting:
                        unsifted.add(after[5:])
                    if not self.confirm(hit):
                        continue
                    has_confirmed = True
                if hit.candidate[:4] == after[:4]:
                    yield hit
                else:
                    from heapq import heappush

                    hit.release_text()
                    heappush(lowered, (hit.candidate, hit))
            if count < wanted:
                break
            if self._needs_order and not is_sifting:
                is_sifting = True
                self._start_sifting(has_confirmed)
                wanted *= 2
            else:
                wanted *= 8
        for _, hit in sorted(lowered):
            yield hit

    def _start_sifting(self, has_confirmed: bool) -> None:
        """The best candidates were not enough, so from here on the ranker itself weeds out most of the false ones."""
        from bm25cli.kernels.sieve import PassageReader, Sieve
        from bm25cli.search.phrases import beginnings

        if not self.context.analyzer.keeps_initials:
            return
        # If none was true, nearly all will have to be read, which several threads can do.
        if not has_confirmed and len(self.roles) == 1 and (phrase := self._phrase(self.roles[0][0])):
            phrase.sift(self.allowed)
            self._compile()
        sieve = Sieve([beginnings(clause) for clause, _ in self.roles])
        self.ranker.sift_with(sieve, [PassageReader(view.stretches()) for view in self.context.snapshot.views])

    def at(self, view: int, shard: int, passage: int) -> PassageHit | None:
        """The hit that a passage is, before any bonus; None if it is none."""
        candidate = self.ranker.candidate_at(view, shard, passage)
        hit = None if candidate is None else self.hit_for(candidate)
        return hit if hit and self.confirm(hit) else None

    def best_in(self, view: int, file: int) -> PassageHit | None:
        allowed = [bytearray(len(mask)) for mask in self.allowed]
        allowed[view][file] = 1
        return next(Execution(self.context, self.roles, allowed, records=self._records).hits(1), None)

    def hit_for(self, candidate: Candidate) -> PassageHit:
        return PassageHit(self, candidate)

    def score(self, hit: PassageHit) -> float:
        """Leaves the scorer's counts for the hit. Below 0 if a clause rules it out."""
        scorer, scope = self.scorer, self.scopes[hit.candidate[5]]
        scorer.enter(scope, scope.shards[hit.candidate[6]].segment)
        for clause, places in hit.refuted.items():
            scorer.refuted[clause] = places
        try:
            return scorer.score(hit.candidate[7], hit.file)
        finally:
            for clause in hit.refuted:
                scorer.refuted[clause] = 0

    def confirm(self, hit: PassageHit) -> bool:
        """Looks at the words that must stand together. Lowers the hit if some do not; False if it is then no hit."""
        scorer = self.scorer
        seen = set()
        while (score := self.score(hit)) >= 0:
            if not (scorer.is_found or (scorer.is_named and hit.opens_file)):
                break
            unsure = [each for each in scorer.unsure() if each not in seen]
            if not unsure:
                if hit.refuted:
                    factor = self.classes.factor(hit.candidate[5], hit.file) if self.classes else 1.0
                    hit.rescore(in_units(score * factor), self.order == "score")
                return True
            for clause, place in unsure:
                seen.add((clause, place))
                if not self._holds(hit, self.roles[clause][0], place):
                    hit.refuted = {**hit.refuted, clause: hit.refuted.get(clause, 0) | place}
                elif self.roles[clause][1] & EXCLUDED:
                    return False
        return False

    def _holds(self, hit: PassageHit, clause: Clause, place: int) -> bool:
        if place == IN_TEXT:
            return bool(hit.find(clause, 1))
        return clause.is_in(self.context.matcher_on(hit.view.relative(hit.file)))

    def has_fields(self, hit: PassageHit) -> bool:
        """Whether a term is in one of the hit's definitions, headings, titles or tags."""
        self.score(hit)
        return any(self.scorer.counts[4 * at] >> 20 for at in range(len(self._terms)))

    def defined(self, hit: PassageHit) -> list[tuple[float, int]]:
        """The weight × idf and the count of each term that scores and is in one of the hit's definitions."""
        self.score(hit)
        counts, worths, tf_parts = self.scorer.counts, self.scorer.worths, self.scorer.tf_parts
        terms = range(len(self._terms))
        return [(worths[at], count) for at in terms if (count := counts[4 * at] >> 20 & 7) and tf_parts[at]]

    def explain(self, hit: PassageHit) -> list[TermScore]:
        self.score(hit)
        context, scorer, model = self.context, self.scorer, self.context.model
        passage = hit.candidate[7]
        segment = self.scopes[hit.candidate[5]].shards[hit.candidate[6]].segment
        in_text = {id(clause) for at, (clause, _) in enumerate(self.roles) if scorer.places[at] & IN_TEXT}
        found = []
        for at, (clause, role, term) in enumerate(self._terms):
            if not (role & FINDS and scorer.tf_parts[at]):
                continue
            value = scorer.counts[4 * at] if id(clause) in in_text else 0
            counts = (value & COUNT_MASK, *(value >> shift & 7 for shift in (20, 23, 26, 29)))
            fields = []
            for field, count in enumerate((*counts, scorer.counts[4 * at + 1], scorer.counts[4 * at + 2])):
                if count and model.weights[field]:
                    if field < 5:
                        length = (segment.field_lengths[field - 1] if field else segment.lengths).get(passage)
                    else:
                        length = scorer.name_length if field == 5 else scorer.folder_length
                    b = 0.0 if field == 0 and scorer.is_flat(passage) else model.b[field]
                    fields.append(
                        FieldCount(FIELDS[field], count, length, context.averages[field], model.weights[field], b)
                    )
            df, idf = context.frequency(term), context.idf(term)
            part = scorer.tf_parts[at]
            found.append(
                TermScore(term.text, clause.word, counts[0], df, idf, part, clause.weight, fields, clause.origin)
            )
        return found
