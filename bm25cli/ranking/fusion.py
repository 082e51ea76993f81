"""Merges ranked lists whose scores are on different scales. A list adds nothing for an item that it lacks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import fsum, sqrt

from bm25cli.hits import Stage

RRF_K = 60


def shares(scores: Sequence[float], method: str, weight: float = 1.0, zeros: int = 0) -> list[float]:
    """What each place of one list, best first, adds to a fused score.

    `zeros` more items are known to score 0. What the list lacks counts as the lowest score that is known.
    So "zscore" is measured from the lowest z-score: from the mean, being absent would beat being in the lower half.
    """
    if method == "rrf":
        return [weight / (RRF_K + rank) for rank in range(1, len(scores) + 1)]
    known = [*scores, *[0.0] * zeros]
    if len(set(known)) < 2:
        return [weight] * len(scores)
    lowest, highest = min(known) / 2, max(known) / 2  # halved, so that the difference cannot overflow
    scaled = [(score / 2 - lowest) / ((highest - lowest) or 1.0) for score in known]
    if method == "zscore":
        mean = fsum(scaled) / len(scaled)
        weight /= sqrt(fsum((each - mean) ** 2 for each in scaled) / len(scaled)) or 1.0
    return [weight * each for each in scaled[: len(scores)]]


def stages(name: str, scores: Sequence[float], method: str, weight: float = 1.0, zeros: int = 0) -> list[Stage]:
    paired = zip(scores, shares(scores, method, weight, zeros), strict=True)
    return [Stage(name, rank, score, share) for rank, (score, share) in enumerate(paired, 1)]


def total(parts: Sequence[Stage]) -> float:
    return fsum(stage.share for stage in parts)


def fuse(lists: Sequence[tuple[str, float, Mapping[str, float]]], method: str) -> list[tuple[str, list[Stage]]]:
    """Each list is a name, a weight and the scores by item. Returns the items best first, equals by name."""
    found: dict[str, list[Stage]] = {}
    for name, weight, scores in lists:
        items = sorted(scores, key=lambda item: -scores[item])
        for item, stage in zip(items, stages(name, [scores[item] for item in items], method, weight), strict=True):
            found.setdefault(item, []).append(stage)
    return sorted(found.items(), key=lambda entry: (-total(entry[1]), entry[0]))
