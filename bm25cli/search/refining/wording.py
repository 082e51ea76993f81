"""What only a passage's text can tell: how near the query's words stand, and whether they stand as typed."""

from __future__ import annotations

from itertools import islice

from bm25cli.analysis.stop_words import ARTICLES
from bm25cli.kernels.scorer import SATURATING, Formula
from bm25cli.options import FIELDS
from bm25cli.search.execution import FINDS, REQUIRED, Execution
from bm25cli.search.query import single_term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from bm25cli.search.context import Context
    from bm25cli.search.passages import PassageHit
    from bm25cli.search.query import Clause

NEARNESS = 0.7
NEARNESS_K1 = 1.5
WINDOW = 8  # words
IN_ORDER = 0.2
MARGIN = 0.1

# How many passages are read for each purpose.
NEARNESS_DEPTH = 20
_DEFINITION_DEPTH = 20
_SAYING_DEPTH = 30
_STOP_WORDS_ALONE_DEPTH = 300

_LONGEST_SAYING = 8  # words
_MOST_PLACES = 32  # of one word in one passage
_DEFINITION = FIELDS.index("definition")


class Wording:
    def __init__(self, context: Context, pool: list[PassageHit], defining: Sequence[PassageHit]) -> None:
        """`pool` is in the first stage's order. `defining` are those with a word of the query in a definition."""
        self._context = context
        self._pool = pool
        self._defining = defining
        self._own = [clause for clause in context.clauses if clause.origin == "query"]
        # Chinese characters and words are left out: the index's words already say which characters stand together.
        self._words = [clause for clause in self._own if clause.weight and clause.is_required]
        self._worth = sum(map(context.worth, self._own))
        self.margin = MARGIN * (self._worth or 1.0)
        self._saying = None
        self._saying_comes_first = False
        has_several = len(self._own) > 1 and len(context.query.strip()) > 1  # one Chinese character is two clauses
        if has_several and sum(clause.is_required for clause in self._own) <= _LONGEST_SAYING:
            self._saying = context.parser.parse_as_one(f'"{context.query.replace(chr(34), " ")}"')
            # A run of Chinese is typed as one word, whatever it is cut into.
            is_one_run = not self._words and len(context.query.split()) == 1
            self._saying_comes_first = is_one_run or any(
                clause.is_stop_word and clause.word.lower() not in ARTICLES for clause in self._own
            )
        self._said: set[PassageHit] = set()

    def reward_nearness(self) -> None:
        """Each two neighbours in the query count like a term, as often as they stand within the window."""
        context, words = self._context, self._words
        if len(words) < 2 and not self._saying:
            return
        worths = [context.worth(clause) / len(clause.terms) for clause in words]
        for hit in self._pool[:NEARNESS_DEPTH]:
            places = [hit.find(clause, _MOST_PLACES) for clause in words]
            total = 0.0
            for at in range(1, len(words)):
                if places[at - 1] and places[at]:
                    count = _pairs_near(places[at - 1], places[at]) + _pairs_near(places[at], places[at - 1])
                    total += (worths[at - 1] + worths[at]) / 2 * count / (count + NEARNESS_K1)
            factor = context.classes.factor(hit.candidate[5], hit.file)
            hit.add_bonus("words close together", NEARNESS * total * factor)
            if self._saying and all(places) and hit.find(self._saying, 1):
                self._said.add(hit)
                if not self._saying_comes_first:
                    hit.add_bonus("words in order", IN_ORDER * self._worth * factor)

    def exact_matches(self, is_complete: bool) -> list[tuple[str, set[PassageHit]]]:
        """The hits that must come before the others, by reason, the strongest reason last. Unless the pool holds
        every hit, more are looked for, and join it."""
        found = []
        if self._saying and self._saying_comes_first:
            found.append(("words in order", self._with_saying(self._saying, is_complete)))
        if len(self._own) == len(self._words) == 1:
            clause = self._own[0]
            typed = clause.word.strip("\"'`.,:;?()").encode()
            if clause.needs_order and not clause.word.startswith('"'):
                texts = [(hit, hit.read()) for hit in self._pool]
                found.append(("spelled as typed", {hit for hit, text in texts if text and typed in text.data}))
            found.append(("defines the name", self._definitions_of(clause, typed, is_complete)))
        return [(reason, hits) for reason, hits in found if hits]

    def _with_saying(self, saying: Clause, is_complete: bool) -> set[PassageHit]:
        """`file not found` must be found even behind a thousand `file found`."""
        candidates: Iterable[PassageHit] = self._pool[NEARNESS_DEPTH:]
        if not is_complete:
            roles = [
                (clause, FINDS * bool(clause.weight) | REQUIRED * (clause.is_required and clause.origin == "query"))
                for clause in self._context.clauses
            ]
            depth = _STOP_WORDS_ALONE_DEPTH if all(clause.is_stop_word for clause in self._own) else _SAYING_DEPTH
            candidates = islice(Execution(self._context, roles).hits(depth), depth)
        return self._said | self._admit([hit for hit in candidates if hit.find(saying, 1)])

    def _definitions_of(self, clause: Clause, typed: bytes, is_complete: bool) -> set[PassageHit]:
        """Those of the word as typed, or of its last name: `send` for `Client.send`."""
        context = self._context
        if not context.model.weights[_DEFINITION] or not context.snapshot.totals["definition"]:
            return set()
        last = context.parser.units(typed)[-1]
        names = {typed, typed[last.start : last.end]}
        found = {hit for hit in self._defining if _defines(hit, names)}
        if found or is_complete:
            return found
        # A name that is used a lot has its definition far down: rank by that field alone.
        only = [float(field == _DEFINITION) for field in range(len(FIELDS))]
        formula = Formula(SATURATING, 1.0, only, only, context.averages, False)
        roles = [(single_term(clause.word, last.whole or last.parts[0]), FINDS)]
        ranked = islice(Execution(context, roles, formula=formula).hits(_DEFINITION_DEPTH), _DEFINITION_DEPTH)
        places = [hit.candidate[5:] for hit in ranked if hit.score and _defines(hit, names)]
        hits = [self._pool[0].execution.at(*place) for place in places]
        return self._admit([hit for hit in hits if hit and hit.score])

    def _admit(self, hits: Sequence[PassageHit]) -> set[PassageHit]:
        """The pool's own hits for these places, with any that it lacked."""
        known = {hit.candidate[5:]: hit for hit in self._pool}
        self._pool += [hit for hit in hits if hit.candidate[5:] not in known]
        return {known.get(hit.candidate[5:], hit) for hit in hits}


def _pairs_near(earlier: list[tuple[int, int, int, int]], later: list[tuple[int, int, int, int]]) -> int:
    """How often one of the `later` places starts within the window after one of the `earlier` ends."""
    starts = sum([1 << start for _, _, start, _ in later])
    return sum([(starts >> end & (1 << WINDOW - 1) - 1).bit_count() for _, _, _, end in earlier])


def _defines(hit: PassageHit, names: set[bytes]) -> bool:
    text = hit.read()
    if text is None or not any(name in text.data for name in names):
        return False
    return any(field == _DEFINITION and text.data[start:end] in names for start, end, field in hit.spans())
