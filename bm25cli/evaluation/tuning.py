"""Searches for k1, b and the field weights, and judges the search itself by cross-validation."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from bm25cli.errors import Bm25Error
from bm25cli.evaluation.measures import ROUNDING, Comparison, compare, measure
from bm25cli.evaluation.metrics import Metric
from bm25cli.evaluation.searcher import Searcher
from bm25cli.options import FIELDS, SearchOptions
from bm25cli.ranking.model import Model

K1_VALUES = (0.4, 0.8, 1.3, 2.0, 3.0)
B_VALUES = (0.0, 0.3, 0.5, 0.7, 0.85, 1.0)
WEIGHT_VALUES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0)
_NEAR = 0.25  # a value this close to the one in use, as a share of it, is not tried


class Setting(NamedTuple):
    k1: float
    b: float  # of the body
    weights: tuple[tuple[str, float], ...]

    def applied_to(self, options: SearchOptions) -> SearchOptions:
        return options.but(
            k1=self.k1, b={**options.b, "body": self.b}, weights={**options.weights, **dict(self.weights)}
        )

    def as_table(self) -> dict[str, Any]:
        return {"k1": self.k1, "b": self.b, "weights": dict(self.weights)}


@dataclass(frozen=True)
class Tuning:
    start: Setting
    best: Setting  # on all the queries
    fitted: float  # its score on them, which flatters it
    held_out: Comparison  # each query under the setting that was chosen without it, against `start`
    by_fold: list[Setting]
    k1_values: list[float]
    b_values: list[float]
    grid: list[list[float]]  # a row for each k1, with the weights of `start`
    settings_tried: int


def tunable_fields(searcher: Searcher, options: SearchOptions) -> list[str]:
    """Those that hold words here. The body's weight stays, since scaling all weights is the same as changing k1."""
    if options.ranking == "plain":
        return []
    averages = searcher.index.with_snapshot(lambda snapshot: snapshot.averages(True), False, [])
    fixed = ("body", "name", "folder") if searcher.collection.is_beir else ("body",)
    return [field for field, average in zip(FIELDS, averages, strict=True) if average and field not in fixed]


class Tuner:
    """Each setting is run once on all the queries; the folds differ only in whose scores they may look at."""

    def __init__(
        self, searcher: Searcher, options: SearchOptions, metric: Metric, depth: int, seed: int, most_queries: int
    ) -> None:
        if options.variant == "tfidf":
            raise Bm25Error("tfidf has no k1 or b to tune; choose another --variant")
        self._searcher, self._options, self._metric = searcher, options, metric
        self._depth = metric.cutoff or depth
        everything = sorted(searcher.collection.queries)
        self.queries = random.Random(seed).sample(everything, min(most_queries, len(everything)))
        self._judgments = {query: searcher.collection.judgments[query] for query in self.queries}
        model = Model(options)
        weights = tuple((field, model.weights[FIELDS.index(field)]) for field in tunable_fields(searcher, options))
        self.start = Setting(model.k1, model.b[0], weights)
        self._scores: dict[Setting, dict[str, float]] = {}
        self._progress: Callable[[int, int], None] = lambda done, total: None
        self._done = self._total = 0

    def tune(self, folds: int, progress: Callable[[int, int], None]) -> Tuning:
        """`progress` is told the steps done and the steps in all."""
        if len(self.queries) < folds:
            raise Bm25Error(
                f"{folds} folds need at least {folds} judged queries, not {len(self.queries)}\n"
                "Judge more, or lower --folds. It takes some 50 queries to show a gain."
            )
        start = self.start
        k1_values, b_values = _around(start.k1, K1_VALUES), _around(start.b, B_VALUES)
        rows = [[start._replace(k1=k1, b=b) for b in b_values] for k1 in k1_values]
        grid = [setting for row in rows for setting in row]
        tests = [self.queries[fold::folds] for fold in range(folds)]
        trainings = [[query for at, query in enumerate(self.queries) if at % folds != fold] for fold in range(folds)]
        trainings.append(self.queries)
        weight_values = [_around(weight, WEIGHT_VALUES) for _, weight in start.weights]
        self._progress, self._done = progress, 0
        self._total = len(grid) + sum(map(len, weight_values)) + 1

        progress(0, self._total)
        for setting in grid:
            self._step([setting])
        # Weights are searched at the k1 and b of the start, where the folds can share their runs.
        chosen = [start] * len(trainings)
        for at, values in enumerate(weight_values):
            for value in values:
                self._step(_with_weight(setting, at, value) for setting in chosen)
            chosen = [
                self._best(setting, [_with_weight(setting, at, value) for value in values], training)
                for setting, training in zip(chosen, trainings, strict=True)
            ]
        finalists = []
        for weighted, training in zip(chosen, trainings, strict=True):
            on_grid = self._best(start, grid, training)
            finalists.append([on_grid, weighted, on_grid._replace(weights=weighted.weights)])
        self._step(setting for few in finalists for setting in few)
        chosen = [self._best(start, few, training) for few, training in zip(finalists, trainings, strict=True)]

        *by_fold, best = chosen
        held_out = {
            query: self._scores[each][query] for each, test in zip(by_fold, tests, strict=True) for query in test
        }
        return Tuning(
            start,
            best,
            self._mean(best, self.queries),
            compare(held_out, self._scores[start]),
            by_fold,
            k1_values,
            b_values,
            [[self._mean(setting, self.queries) for setting in row] for row in rows],
            len(self._scores),
        )

    def _step(self, settings: Iterable[Setting]) -> None:
        for setting in settings:
            if setting not in self._scores:
                run = dict(self._searcher.rankings(self.queries, setting.applied_to(self._options), self._depth))
                self._scores[setting] = measure(self._judgments, run, [self._metric])[self._metric.name]
        self._done += 1
        self._progress(self._done, self._total)

    def _best(self, present: Setting, candidates: Sequence[Setting], queries: Sequence[str]) -> Setting:
        """Of settings that do equally well, the one that differs least from the present one."""
        means = {setting: self._mean(setting, queries) for setting in candidates}
        highest = max(means.values())
        return min(
            (each for each in means if means[each] > highest - ROUNDING), key=lambda each: _distance(each, present)
        )

    def _mean(self, setting: Setting, queries: Sequence[str]) -> float:
        scores = self._scores[setting]
        return fmean(scores[query] for query in queries)


def _around(present: float, values: Sequence[float]) -> list[float]:
    """`values`, with the present one in place of its nearest neighbour if that is close."""
    nearest = min(values, key=lambda value: abs(value - present))
    is_close = abs(nearest - present) <= _NEAR * present
    return sorted({present, *(value for value in values if value != nearest or not is_close)})


def _with_weight(setting: Setting, at: int, value: float) -> Setting:
    weights = list(setting.weights)
    weights[at] = (weights[at][0], value)
    return setting._replace(weights=tuple(weights))


def _distance(one: Setting, other: Setting) -> float:
    weights = sum(abs(a - b) for (_, a), (_, b) in zip(one.weights, other.weights, strict=True))
    return abs(one.k1 - other.k1) + 2 * abs(one.b - other.b) + weights
