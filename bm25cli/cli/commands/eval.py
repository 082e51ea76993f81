"""`bm25 eval`."""

import json
import os
import shlex
from dataclasses import asdict
from statistics import fmean
from typing import TYPE_CHECKING, Any

from bm25cli import settings
from bm25cli.cli import flags, grammar
from bm25cli.cli.commands import judged
from bm25cli.cli.commands.common import printable, show_table
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.streams import report, show
from bm25cli.errors import Bm25Error
from bm25cli.evaluation.metrics import DEFAULT_METRICS, metric
from bm25cli.evaluation.runs import Run, write_run
from bm25cli.options import SearchOptions

if TYPE_CHECKING:
    from bm25cli.evaluation.collection import Collection
    from bm25cli.evaluation.measures import Comparison, Scores
    from bm25cli.evaluation.searcher import Searcher

# The flags in which two compared settings may differ.
RANKING = [*flags.RANKING, *flags.MODELS, *(option for option in flags.MUST if option.key == "require_all")]


def run(call: Call) -> int:
    other = _baseline_call(call)
    collection = judged.open_collection(call)
    from bm25cli.evaluation.measures import compare, measure

    values = call.values
    metrics = list(dict.fromkeys(values.get("metric", DEFAULT_METRICS)))
    depth = values.get("depth", max(judged.DEPTH, *(each.cutoff for each in metrics)))
    _check_outputs(call, collection)
    with judged.searching(call, collection) as searcher:
        told = len(collection.notes)
        baseline = _saved(collection, values["against_run"], depth) if "against_run" in values else None
        ours = _saved(collection, values["from_run"], depth) if "from_run" in values else _ranked(searcher, call, depth)
        report(collection.notes[told:], ())
    if other:
        judged.take_settings(other, collection.folder)
        with judged.searching(other, collection, match=False) as searcher:
            baseline = _ranked(searcher, other, depth)
    if "run" in values:
        write_run(values["run"], ours)
    if "baseline_run" in values and baseline is not None:
        write_run(values["baseline_run"], baseline, "baseline")

    scores = measure(collection.judgments, ours, metrics)
    theirs = measure(collection.judgments, baseline, metrics) if baseline is not None else {}
    comparisons = {name: compare(scores[name], theirs[name]) for name in theirs}
    without_hits = [query for query, ranking in ours.items() if not ranking]
    if "json" in values:
        summary = {"queries": len(ours), "without_hits": without_hits, "depth": depth, "notes": collection.notes}
        show(json.dumps(summary | _as_json(collection, scores, theirs, comparisons, "per_query" in values)))
        return 0
    if "per_query" in values:
        _show_queries(collection, scores, theirs)
    empty = f", {len(without_hits):,} with no hit (scored 0)" if without_hits else ""
    show(printable(f"{judged.queries_counted(len(ours))} judged in {collection.judgments_file}{empty}"))
    show()
    if comparisons:
        _show_comparison(comparisons, values.get("against_run") or values["against"] or "no ranking flags")
    else:
        show_table([(name, f"{fmean(by_query.values()):.4f}") for name, by_query in scores.items()])
    return 0


def _baseline_call(call: Call) -> Call | None:
    """The baseline has the flags of --against in place of the call's ranking flags, and the call's others."""
    if "against" not in call.values:
        return None
    try:
        other = grammar.read(Command("eval", "", "", "", {"": RANKING}, run), shlex.split(call.values["against"]))
    except ValueError:
        other = None
    if other is None or other.arguments:
        raise Bm25Error(
            "--against takes ranking flags as one word, such as --against '--ranking plain'\n"
            f"It knows {', '.join(option.name for option in RANKING)}. For a TREC run, use --against-run."
        )
    keys = {option.key for option in RANKING}
    other.values |= {key: value for key, value in call.values.items() if key not in keys}
    return other


def _check_outputs(call: Call, collection: "Collection") -> None:
    """Before the work, so that a slip costs neither the wait nor an input."""
    values = call.values
    inputs = (collection.queries_file, collection.judgments_file, values.get("from_run"), values.get("against_run"))
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, (values.get("run"), values.get("baseline_run"))):
        real = os.path.realpath(path)
        if real in taken:
            raise Bm25Error(f"the run would overwrite {path}, which this command uses; name another file")
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise Bm25Error(f"cannot write a run to {path}; name a file in a folder that exists")
        taken.add(real)


def _saved(collection: "Collection", path: str, depth: int) -> Run:
    return {query: ranking[:depth] for query, ranking in collection.read_run(path).items()}


def _ranked(searcher: "Searcher", call: Call, depth: int) -> Run:
    queries = searcher.collection.queries
    ranked: Run = {}
    with judged.progress_bar("Searching") as progress:
        for query, ranking in searcher.rankings(queries, call.options(SearchOptions), depth):
            ranked[query] = ranking
            progress(len(ranked), len(queries))
    return ranked


def _as_json(
    collection: "Collection", scores: "Scores", theirs: "Scores", comparisons: dict[str, "Comparison"], per_query: bool
) -> dict[str, Any]:
    found: dict[str, Any] = {"metrics": {name: fmean(by_query.values()) for name, by_query in scores.items()}}
    if comparisons:
        found["comparison"] = {
            name: {**asdict(each), "significant": each.is_significant} for name, each in comparisons.items()
        }
    if per_query:
        sides = {"metrics": scores, "baseline": theirs} if theirs else {"metrics": scores}
        found["per_query"] = [
            {
                "id": query,
                "text": text,
                **{key: {name: side[name][query] for name in side} for key, side in sides.items()},
            }
            for query, text in collection.queries.items()
        ]
    return found


def _show_queries(collection: "Collection", scores: "Scores", theirs: "Scores") -> None:
    """The worst come last, next to the summary."""

    def cell(name: str, query: str) -> str:
        score = scores[name][query]
        return f"{score:.4f} ({score - theirs[name][query]:+.4f})" if theirs else f"{score:.4f}"

    first = next(iter(scores))
    order = sorted(collection.queries, key=lambda query: (theirs[first][query] if theirs else 0) - scores[first][query])
    rows = [(query, *(cell(name, query) for name in scores), collection.queries[query]) for query in order]
    show_table(rows, ("id", *scores, "query"), range(1, len(scores) + 1))
    show()


def _show_comparison(comparisons: dict[str, "Comparison"], baseline: str) -> None:
    rows = [
        (
            name,
            f"{each.score:.4f}",
            f"{each.baseline:.4f}",
            f"{each.difference:+.4f}",
            judged.interval(each),
            judged.p_value(each),
            f"{each.wins}/{each.losses}",
        )
        for name, each in comparisons.items()
    ]
    show_table(rows, ("", "score", "baseline", "change", "95% interval", "p", "won/lost"), range(1, 7))
    show()
    show(printable(f"The baseline: {baseline}"))
    for verdict, sign in (("better", 1), ("worse", -1)):
        if names := [name for name, each in comparisons.items() if each.is_significant and each.difference * sign > 0]:
            show(f"Significantly {verdict} than the baseline (paired t-test): {', '.join(names)}.")
    if not any(each.is_significant for each in comparisons.values()):
        show("No difference is significant (paired t-test).")


COMMAND = Command(
    "eval",
    "[FOLDER]",
    "Measure the ranking on judged queries.",
    "FOLDER is a BEIR collection, or any folder with --queries and --qrels. Files are ranked as by bm25 search -l, "
    "and scored by trec_eval's code. It needs the extra eval.",
    {
        "Queries and judgments": judged.COLLECTION,
        "Ranking": RANKING,
        "Comparing": [
            Option("--against FLAGS", "Compare with these ranking flags, such as '--ranking plain', or '' for none."),
            Option("--against-run FILE", "Compare with this TREC run.", check=settings.text, excludes="--against"),
            Option(
                "--from-run FILE",
                "Measure this TREC run instead of searching.",
                check=settings.text,
                excludes=" ".join(option.name for option in RANKING),
            ),
        ],
        "Output": [
            Option(
                "--metric NAME",
                "Such as P@5 or Recall@20. The defaults are nDCG@10, MAP, MRR and Recall@100.",
                check=metric,
                repeat=True,
            ),
            Option("--per-query", "Show each query's scores too, the worst last."),
            judged.JSON,
            Option("--run FILE", "Write the ranking as a TREC run.", check=settings.text),
            Option("--baseline-run FILE", "Write the baseline's too.", check=settings.text, needs="--against"),
        ],
        "Which files": judged.FILES,
    },
    run,
    [
        ("bm25 eval scifact --against '--ranking plain'", "Compare with textbook BM25 on a BEIR collection."),
        ("bm25 eval docs --queries queries.tsv --qrels qrels.txt --per-query", "See which of your queries do badly."),
    ],
)
