"""`bm25 tune`."""

import json
import os
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from bm25cli.cli import flags
from bm25cli.cli.commands import judged
from bm25cli.cli.commands.common import printable, show_table
from bm25cli.cli.grammar import Call, Command, Option, positive, whole_number
from bm25cli.cli.streams import complain, show, use_color
from bm25cli.cli.terminal.heat_map import heat_map
from bm25cli.evaluation.metrics import DEFAULT_METRICS, metric
from bm25cli.options import SearchOptions

if TYPE_CHECKING:
    from bm25cli.evaluation.measures import Comparison
    from bm25cli.evaluation.tuning import Setting, Tuning

FOLDS = 5
MOST_QUERIES = 1000
RANKING = [option for option in flags.RANKING if option.key != "relevant"]


def run(call: Call) -> int:
    typed = dict(call.values)
    collection = judged.open_collection(call)
    from bm25cli.evaluation import saving
    from bm25cli.evaluation.measures import ROUNDING
    from bm25cli.evaluation.tuning import Tuner

    values = call.values
    target = saving.settings_file(collection.folder) if "write" in values else None
    goal, seed = values.get("metric", DEFAULT_METRICS[0]), values.get("seed", 0)
    with judged.searching(call, collection) as searcher, judged.progress_bar("Trying settings") as progress:
        depth, most = values.get("depth", judged.DEPTH), values.get("max_queries", MOST_QUERIES)
        tuner = Tuner(searcher, call.options(SearchOptions), goal, depth, seed, most)
        tuning = tuner.tune(values.get("folds", FOLDS), progress)

    is_refused = tuning.held_out.difference < -ROUNDING and "force" not in values
    if "json" not in values:
        sample = f" of {len(collection.queries):,}" if len(tuner.queries) < len(collection.queries) else ""
        queries = f"{len(tuner.queries):,}{sample} queries"
        _show(tuning, goal.name, queries, use_color(values.get("color", "auto"), 1))
    if target and not is_refused:
        # The values were found under the typed flags, so those that a file can hold go with them.
        best = tuning.best.applied_to(SearchOptions(b=typed.get("b", {}), weights=typed.get("weights", {})))
        formula: dict[str, str] = {key: typed[key] for key in ("ranking", "variant") if key in typed}
        saving.save(target, tuning.best.k1, best.b, best.weights, formula)
    if "json" in values:
        written = None if is_refused else target
        about = {"metric": goal.name, "queries": len(tuner.queries), "seed": seed, "notes": collection.notes}
        show(json.dumps({**about, **_as_json(tuning), "written": written}))
    elif target and not is_refused:
        show(printable(f"Wrote the values to {target}"))
    elif not target and tuning.held_out.difference > ROUNDING and tuning.best != tuning.start:
        show(f"To use them: {_as_flags(tuning.best)}\nTo keep them in .bm25.toml, add --write.")
    if target and is_refused:
        complain("nothing was written, since tuning did worse on held-out queries; --force writes the values anyway")
        return 1
    if target and (hiding := [name for name in ("BM25_K1", "BM25_B", "BM25_WEIGHTS") if os.environ.get(name)]):
        complain(f"the environment overrides the file; unset {', '.join(hiding)}")
    return 0


def _show(tuning: "Tuning", name: str, queries: str, color: bool) -> None:
    start, best, held_out = tuning.start, tuning.best, tuning.held_out
    show(f"{name} on {queries}, by k1 and b")
    show()
    for line in heat_map(tuning.grid, tuning.k1_values, tuning.b_values, (start.k1, start.b), color):
        show(line)
    show()
    columns = [_by_label(setting) for setting in (start, best, *tuning.by_fold)]
    rows = [
        (label, *(f"{column[label]:g}" for column in columns[:2]), " ".join(f"{fold[label]:g}" for fold in columns[2:]))
        for label in columns[0]
    ]
    rows += [
        (f"{name}, fitted", f"{held_out.baseline:.4f}", f"{tuning.fitted:.4f}", ""),
        (f"{name}, held out", f"{held_out.baseline:.4f}", f"{held_out.score:.4f}", ""),
    ]
    show_table(rows, ("", "now", "tuned", f"in each of {len(tuning.by_fold)} folds"), (1, 2))
    show()
    spread = f" (95% interval {judged.interval(held_out)})" if held_out.interval else ""
    show(f"Change on held-out queries: {held_out.difference:+.4f}{spread}")
    p = judged.p_value(held_out)
    show(f"{held_out.wins} did better and {held_out.losses} worse; p {'< ' + p[1:] if p[0] == '<' else '= ' + p}.")
    show(_verdict(held_out, best != start))


def _verdict(held_out: "Comparison", has_moved: bool) -> str:
    if round(held_out.difference, 9) <= 0 or not has_moved:
        return "Tuning gains nothing here. Keep the present values."
    if held_out.is_significant:
        return "The gain is significant."
    return "The gain is not significant: it may be chance. More judged queries would tell."


def _by_label(setting: "Setting") -> dict[str, float]:
    return {"k1": setting.k1, "b": setting.b, **{f"{field} weight": weight for field, weight in setting.weights}}


def _as_flags(setting: "Setting") -> str:
    weights = "".join(f" --weight {field}={weight:g}" for field, weight in setting.weights)
    return f"--k1 {setting.k1:g} --b {setting.b:g}{weights}"


def _as_json(tuning: "Tuning") -> dict[str, Any]:
    return {
        "start": tuning.start.as_table(),
        "best": tuning.best.as_table(),
        "fitted": tuning.fitted,
        "held_out": {**asdict(tuning.held_out), "significant": tuning.held_out.is_significant},
        "folds": [setting.as_table() for setting in tuning.by_fold],
        "grid": {"k1": tuning.k1_values, "b": tuning.b_values, "scores": tuning.grid},
        "settings_tried": tuning.settings_tried,
    }


COMMAND = Command(
    "tune",
    "[FOLDER]",
    "Fit k1, b and the field weights to judged queries.",
    "FOLDER is as for bm25 eval. The gain is measured by cross-validation: each query is scored with values that were "
    "chosen without it. Ranking flags and settings give the values to start from and to beat.",
    {
        "Queries and judgments": judged.COLLECTION,
        "Tuning": [
            Option("--metric NAME", "What to raise. The default is nDCG@10.", check=metric),
            Option(
                "--folds N",
                f"Hold out each of N parts of the queries in turn. The default is {FOLDS}.",
                check=lambda typed: whole_number(typed, 2),
            ),
            Option("--seed N", "Decides which queries go together. The default is 0.", check=whole_number),
            Option("--max-queries N", f"Use a sample of N queries. The default is {MOST_QUERIES}.", check=positive),
        ],
        "Ranking": RANKING,
        "Output": [
            Option("--write", "Put the values into .bm25.toml, unless tuning did worse on held-out queries."),
            Option("--force", "Write them even then.", needs="--write"),
            judged.JSON,
            flags.COLOR,
        ],
        "Which files": judged.FILES,
    },
    run,
    [("bm25 tune docs --queries queries.tsv --qrels qrels.txt --write", "Tune the searches of docs.")],
)
