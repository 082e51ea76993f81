"""Relevance feedback: what passages that are known, or taken, to be relevant say about terms."""

from __future__ import annotations

from math import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def relevance_weight(documents: int, with_term: int, relevant: int, relevant_with_term: int) -> float:
    """The Robertson/Spärck Jones weight, or 0 where that is negative: no word of a query counts against a hit."""
    both = min(relevant_with_term, with_term)
    neither = max(documents - with_term - relevant + both, 0)
    return max(0.0, log((both + 0.5) * (neither + 0.5) / ((with_term - both + 0.5) * (relevant - both + 0.5))))


def relevance_model(passages: Sequence[tuple[float, Mapping[str, int]]]) -> dict[str, float]:
    """RM1: each term's share of each passage, summed with the passages' scores as weights."""
    model: dict[str, float] = {}
    for score, counts in passages:
        length = sum(counts.values())
        for term, count in counts.items():
            model[term] = model.get(term, 0.0) + score * count / length
    return model


def best_terms(merits: Mapping[str, float], count: int) -> list[str]:
    return sorted((term for term in merits if merits[term] > 0), key=lambda term: (-merits[term], term))[:count]
