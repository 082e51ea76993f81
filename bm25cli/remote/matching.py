"""Whether a passage holds a word of the query, as a query for the cluster. It follows kernels/matcher.py, using the
positions and marks that kernels/tokens.py wrote. Users' text appears only as the value of a term."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bm25cli.analysis.analyzer import term_number
from bm25cli.kernels.matcher import ANYTHING, SAME_LINE
from bm25cli.remote.census import holds, token
from bm25cli.remote.cluster import Json
from bm25cli.remote.schema import TERMS
from bm25cli.search.query import Clause

if TYPE_CHECKING:
    from bm25cli.kernels.matcher import Step

_MOST_PARTS = 24  # of a whole whose first part is marked


def present(clause: Clause) -> Json:
    steps = clause.patterns[0]
    if not clause.needs_order or (len(steps) == 1 and len(steps[0][2]) == 1):
        return holds(clause.terms[0])
    tokens = {term_number(term.text.encode()): token(term.text) for term in clause.terms}
    patterns = [_following(steps, tokens) for steps in clause.patterns]
    return patterns[0] if len(patterns) == 1 else _any(patterns)


def _following(steps: list[Step], tokens: dict[int, str]) -> Json:
    spans: list[Json] = []
    for gap, whole, parts in steps:
        pieces: list[Json] = []
        for part in parts:
            is_first = not (spans or pieces)
            piece = _prefix(part.decode(), is_first) if isinstance(part, bytes) else _word(tokens[part], is_first)
            pieces.append(_joined(piece, SAME_LINE) if pieces else piece)
        span = _any([_word(tokens[whole], not spans), _in_order(pieces)]) if whole else _in_order(pieces)
        spans.append(_joined(span, gap) if spans else span)
    return _in_order(spans)


def _word(text: str, is_first: bool) -> Json:
    """A whole stands on its last part. That is enough to go on from it, but not to arrive at it."""
    if is_first or text[0] <= "9" or text[0] >= "\u3000" or len(text) == 1:
        return _term(text)
    return _any([_term(text), _in_order([_term("^" + text), _term(text)], _MOST_PARTS)])


def _prefix(text: str, is_first: bool) -> Json:
    marks = ("", "=") if is_first else ("", "=", "^")
    return _any([{"span_multi": {"match": {"prefix": {TERMS: mark + text}}}} for mark in marks])


def _joined(span: Json, gap: int) -> Json:
    if gap == ANYTHING:
        return span
    return {"span_not": {"include": span, "exclude": _term("/" if gap == SAME_LINE else ",")}}


def _term(text: str) -> Json:
    return {"span_term": {TERMS: text}}


def _any(spans: Sequence[Json]) -> Json:
    return {"span_or": {"clauses": spans}}


def _in_order(spans: Sequence[Json], slop: int = 0) -> Json:
    return spans[0] if len(spans) == 1 else {"span_near": {"clauses": spans, "slop": slop, "in_order": True}}
