"""Changes a query by what the user marked as relevant, or by its own best hits."""

from __future__ import annotations

from itertools import islice

from bm25cli.analysis.analyzer import term_number
from bm25cli.errors import Bm25Error
from bm25cli.ranking.feedback import best_terms, relevance_model, relevance_weight
from bm25cli.ranking.formulas import idf
from bm25cli.search.execution import Execution, scoring_roles
from bm25cli.search.explanation import passage_at, split_place
from bm25cli.search.query import single_term
from bm25cli.search.refining.second_stage import DEPTH, refine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from bm25cli.search.context import Context
    from bm25cli.search.files.reading import Text
    from bm25cli.search.query import Term

    MarkedPassage = tuple[int, int, int, int]  # view, file, shard and passage

MARKED_TERMS = 20
MARKED_WEIGHT = 0.25
MOST_MARKED = 2000  # passages

EXPANSION_PASSAGES = 10
EXPANSION_TERMS = 25
QUERY_SHARE = 0.5


class _Words:
    """The terms of passages that could join a query."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._stop_words = context.parser.stop_words()
        self._spellings: dict[str, str] = {}

    def counts(self, text: Text | None) -> dict[str, int]:
        """Stop words, numbers and single letters say nothing of the subject."""
        counts: dict[str, int] = {}
        for token in self._context.analyzer.tokens(text.data) if text else ():
            is_empty = token.term.isdigit() or (len(token.term) == 1 and token.kind != "character")
            if not is_empty and token.text.lower().encode() not in self._stop_words:
                counts[token.term] = counts.get(token.term, 0) + 1
                self._spellings.setdefault(token.term, token.text)
        return counts

    def frequency(self, term: str) -> int:
        return self._context.snapshot.frequency(term_number(term.encode()))

    def add_to_query(self, weights: Mapping[str, float], origin: str) -> None:
        clauses = []
        for term, weight in weights.items():
            clause = single_term(self._spellings[term], term.encode(), weight, origin)
            clause.is_required = False
            if not term.isascii():  # a Chinese word is found in the text by its characters
                phrase = self._context.parser.parse_as_one(f'"{clause.word}"')
                clause.patterns, clause.initials = phrase.patterns, clause.initials + phrase.initials
            clauses.append(clause)
        self._context.add_clauses(clauses)


def learn_from_marks(context: Context) -> None:
    """Robertson/Spärck Jones weights take the place of idf, and the best new terms join the query."""
    snapshot = context.snapshot
    places = _marked_places(context)
    words = _Words(context)
    holders: dict[str, int] = {}
    totals: dict[str, int] = {}
    for view, file, shard, passage in places:
        for term, count in words.counts(snapshot.views[view].reader.passage(file, shard, passage)).items():
            holders[term] = holders.get(term, 0) + 1
            totals[term] = totals.get(term, 0) + count
    own = {term.text for clause in context.clauses for term in clause.terms}
    frequencies = {term: words.frequency(term) for term in holders if term not in own}
    # A term that no other passage has can find nothing new. Counts tell apart what one mark alone would tie.
    shared = [term for term, frequency in frequencies.items() if frequency > holders[term]]
    merits = {
        term: totals[term] * relevance_weight(context.documents, frequencies[term], len(places), holders[term])
        for term in shared or (() if own else frequencies)
    }
    chosen = best_terms(merits, MARKED_TERMS)
    if not (own or chosen):
        raise Bm25Error("what --relevant names has no word that sets it apart; give a query too")
    words.add_to_query(dict.fromkeys(chosen, MARKED_WEIGHT if own else 1.0), "relevant")
    # With whole files as the documents, it is files that are counted.
    size = 2 if context.options.unit == "file" else 4

    def weigh(term: Term) -> float:
        held = set()
        for place in places:
            view, _, shard, passage = place
            snapshot.views[view].shards[shard].segment.open(snapshot.cursor, term.key)
            if snapshot.cursor.find(passage):
                held.add(place[:size])
        relevant = len({place[:size] for place in places})
        return relevance_weight(context.documents, context.frequency(term), relevant, len(held))

    context.weigh = weigh


def _marked_places(context: Context) -> list[MarkedPassage]:
    """A file stands for all of its passages."""
    places: dict[MarkedPassage, None] = {}
    for mark in context.options.relevant:
        path, line = split_place(mark)
        located = context.snapshot.locate(path)
        if located is None:
            raise Bm25Error(f"--relevant {mark}: it is not among the files that are searched; `bm25 explain` says why")
        number, file = located
        view = context.snapshot.views[number]
        extents = view.extents_of(file)
        if not extents:
            raise Bm25Error(f"--relevant {mark}: it has no text that is searched")
        if line is not None:
            places[number, file, *passage_at(view, file, line)] = None
        for shard, extent in extents if line is None else ():
            places.update({(number, file, shard, passage): None for passage in view.passages_of(shard, extent)})
            if len(places) > MOST_MARKED:
                raise Bm25Error(f"--relevant {mark}: at most {MOST_MARKED:,} passages can be marked; name FILE:LINE")
    return list(places)


def expand(context: Context) -> None:
    """RM3. The best hits are those before any filter, so that filters still leave the scores alone."""
    scoring = [clause for clause in context.clauses if clause.weight]
    if not scoring:
        return
    first_stage = Execution(context, scoring_roles(context)).hits(DEPTH)
    best = islice(first_stage if context.model.is_plain else refine(context, first_stage), EXPANSION_PASSAGES)
    words = _Words(context)
    model = relevance_model([(hit.score, words.counts(hit.read())) for hit in best])
    merits = {term: share * idf("lucene", context.documents, words.frequency(term)) for term, share in model.items()}
    chosen = best_terms(merits, EXPANSION_TERMS)
    if not chosen:
        return
    # The weights keep their sum, so that scores stay near those without feedback.
    scale = (1 - QUERY_SHARE) * sum(clause.weight for clause in scoring) / sum(model[term] for term in chosen)
    added = {term: scale * model[term] for term in chosen}
    for clause in scoring:
        clause.weight *= QUERY_SHARE
        if not clause.needs_order:
            clause.weight += added.pop(clause.terms[0].text, 0.0)
    words.add_to_query(added, "expansion")
    # Ranking whole files counts anew.
    context.idfs.clear()
