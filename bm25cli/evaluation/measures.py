"""trec_eval's measures, and the paired test between two rankings of the same queries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import pytrec_eval

from bm25cli.evaluation.inputs import Judgments
from bm25cli.evaluation.metrics import Metric
from bm25cli.evaluation.runs import Ranking

SIGNIFICANCE = 0.05
ROUNDING = 1e-9  # a smaller difference is none

Scores = dict[str, dict[str, float]]  # by metric and query id


def measure(judgments: Judgments, run: Mapping[str, Ranking], metrics: Sequence[Metric]) -> Scores:
    """A score for every judged query, which is 0 if it has no hit."""
    # trec_eval would order equal scores by document id, so it is given ranks. It is given numbers for names too,
    # since it takes only C strings.
    grades, ranks = {}, {}
    for at, (query, judged) in enumerate(judgments.items()):
        numbers = {name: str(number) for number, name in enumerate(judged)}
        grades[str(at)] = {numbers[name]: grade for name, grade in judged.items()}
        if ranking := run.get(query):
            ranks[str(at)] = {numbers.get(name, f"-{rank}"): -float(rank) for rank, (name, _) in enumerate(ranking)}
    found = pytrec_eval.RelevanceEvaluator(grades, {metric.trec_name for metric in metrics}).evaluate(ranks)
    return {
        metric.name: {
            query: found[str(at)][metric.trec_name] if str(at) in ranks else 0.0 for at, query in enumerate(judgments)
        }
        for metric in metrics
    }


@dataclass(frozen=True)
class Comparison:
    score: float
    baseline: float
    difference: float
    p: float
    interval: tuple[float, float] | None  # of the difference, at 95%; None where it does not vary between queries
    wins: int
    losses: int
    ties: int

    @property
    def is_significant(self) -> bool:
        return self.p < SIGNIFICANCE


def compare(scores: Mapping[str, float], baseline: Mapping[str, float]) -> Comparison:
    """The two-sided paired t-test."""
    from scipy.stats import ttest_1samp

    differences = [scores[query] - baseline[query] for query in scores]
    wins, losses = sum(each > ROUNDING for each in differences), sum(each < -ROUNDING for each in differences)
    if max(differences) - min(differences) > ROUNDING:
        test = ttest_1samp(differences, 0)
        low, high = test.confidence_interval(1 - SIGNIFICANCE)
        p, interval = float(test.pvalue), (float(low), float(high))
    else:  # t is undefined, and the sign test is exact
        p, interval = min(1.0, 2.0 ** (1 - wins - losses)), None
    ties = len(differences) - wins - losses
    return Comparison(
        fmean(scores.values()), fmean(baseline.values()), fmean(differences), p, interval, wins, losses, ties
    )
