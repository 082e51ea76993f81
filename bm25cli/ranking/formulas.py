"""The BM25 family: each variant is an IDF and a curve that turns the weighted count tf′ into the tf part."""

from __future__ import annotations

from math import log

# The curves that kernels/scorer.py knows.
_SATURATING, _BM25L, _BM25_PLUS, _LINEAR = range(4)

CURVES = {
    "lucene": _SATURATING,
    "robertson": _SATURATING,
    "atire": _SATURATING,
    "bm25l": _BM25L,
    "bm25+": _BM25_PLUS,
    "tfidf": _LINEAR,
}


def idf(variant: str, documents: int, with_term: int) -> float:
    if variant == "lucene":
        return log(1 + (documents - with_term + 0.5) / (with_term + 0.5))
    if variant == "robertson":
        return max(0.0, log((documents - with_term + 0.5) / (with_term + 0.5)))
    if variant == "bm25l":
        return log((documents + 1) / (with_term + 0.5))
    # A term that is only in file names is as rare as a term can be.
    return log(max(documents + (variant == "bm25+"), 1) / max(with_term, 1))
