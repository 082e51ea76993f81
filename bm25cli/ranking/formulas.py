"""The BM25 family: each variant is an IDF and a curve that turns the weighted count tf′ into the tf part."""

from __future__ import annotations

from math import log

from bm25cli.kernels.scorer import BM25_PLUS, BM25L, LINEAR, SATURATING

CURVES = {
    "lucene": SATURATING,
    "robertson": SATURATING,
    "atire": SATURATING,
    "bm25l": BM25L,
    "bm25+": BM25_PLUS,
    "tfidf": LINEAR,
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
