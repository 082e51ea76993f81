"""TREC runs: lines of `query Q0 document rank score tag`. A search loads this module, so it imports little."""

from __future__ import annotations

from os import fsencode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

Ranking = list[tuple[str, float]]  # documents and their scores, best first
Run = dict[str, Ranking]  # by query id

TAG = "bm25"
_LEAST_GAP = 2.0**-22  # as a share of the score: two steps of a 32-bit float


def column(text: str) -> str:
    """Percent-encodes what would split or garble a column."""
    if text.isprintable() and " " not in text and "%" not in text:
        return text
    return "".join(
        sign if sign.isprintable() and sign not in " %" else "".join(f"%{byte:02X}" for byte in fsencode(sign))
        for sign in text
    )


def from_column(text: str) -> str:
    from urllib.parse import unquote

    return unquote(text, errors="surrogateescape")


def run_line(query: str, document: str, rank: int, score: float, tag: str = TAG) -> str:
    return f"{column(query)} Q0 {column(document)} {rank} {score!r} {column(tag)}"


def run_lines(run: Mapping[str, Sequence[tuple[str, float]]], tag: str = TAG) -> Iterator[str]:
    """trec_eval ignores ranks and orders equal 32-bit scores by document id, so a tied score is set a hair lower."""
    for query, ranking in run.items():
        ceiling = float("inf")
        for rank, (document, score) in enumerate(ranking, 1):
            score = min(score, ceiling)
            ceiling = score - max(abs(score), 1e-9) * _LEAST_GAP
            yield run_line(query, document, rank, score, tag)


def write_run(path: str, run: Mapping[str, Sequence[tuple[str, float]]], tag: str = TAG) -> None:
    with open(path, "w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(line + "\n" for line in run_lines(run, tag))


def read_run(path: str) -> Run:
    from bm25cli.evaluation.text import numbered_lines

    return parse_run(path, numbered_lines(path))


def parse_run(path: str, lines: Iterable[tuple[int, str]]) -> Run:
    """Orders each query's documents by score, then by rank. A document that is listed twice keeps its best place."""
    from math import isfinite

    from bm25cli.evaluation.text import fault

    rows: dict[str, list[tuple[float, float, str]]] = {}
    for number, line in lines:
        if line.startswith("#") and " Q0 " not in line:
            continue
        try:
            query, _, rest = line.split(None, 2)
            document, rank, score, _ = rest.rsplit(None, 3)
            row = (-float(score), float(rank), from_column(document))
            if not isfinite(row[0]):
                raise ValueError
        except ValueError:
            raise fault(path, number, "expected a TREC run's QUERY Q0 DOCUMENT RANK SCORE TAG", line) from None
        rows.setdefault(from_column(query), []).append(row)
    run: Run = {}
    for query, found in rows.items():
        best: dict[str, float] = {}
        for negated, _, document in sorted(found, key=lambda row: row[:2]):
            best.setdefault(document, -negated)
        run[query] = list(best.items())
    return run
