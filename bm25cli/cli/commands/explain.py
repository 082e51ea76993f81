"""`bm25 explain`."""

import os

from bm25cli.cli import flags
from bm25cli.cli.commands.common import printable
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.json_lines import hit_object, write_object
from bm25cli.cli.request import Request
from bm25cli.cli.streams import report, show
from bm25cli.cli.terminal.cards import Cards


def run(call: Call) -> int:
    from bm25cli.cli.models import index_for
    from bm25cli.search.explanation import split_place

    query, place, *paths = call.arguments
    file, _ = split_place(place)
    if not paths and not os.path.abspath(file).startswith(os.path.join(os.getcwd(), "")):
        paths = [os.path.dirname(file) or "."]
    call.arguments = [query, *paths]
    call.values["explain"] = True
    request = Request(call, reads_stdin=False)
    with index_for(paths, request.index_options, request.options) as index:
        explanation = index.explain(request.query, place, request.options)
        hit, results = explanation.hit, explanation.results
        if request.format == "json":
            write_object({**(hit_object(hit, results, request) if hit else {}), "reason": explanation.reason})
        else:
            if hit:
                Cards(results, request).write_card(hit)
            if explanation.reason:
                show(printable(f"{place} is no hit: {explanation.reason}"))
    report(results.notes, results.problems)
    return 1 if explanation.reason else 0


COMMAND = Command(
    "explain",
    "QUERY FILE[:LINE] [PATH...]",
    "Show why a place scores what it does, or why it is no hit.",
    "Without LINE it takes the file's best passage. Scores depend on what is searched, so give the PATH and the "
    "options of the search in question. PATH is the current folder by default, or FILE's folder if FILE lies outside "
    "it. The exit status is 0 for a hit and 1 otherwise.",
    {
        "Output": [Option("--json", "Write one JSON object.", key="format", sets="json"), flags.COLOR],
        "Must and must not": flags.MUST,
        "Exact, as grep": [each for each in flags.SEARCH["Exact, as grep"] if "--only-matching" not in each.flags],
        "Which files": [*flags.FILTERS, *flags.INDEX],
        "Logs": flags.LOGS,
        "Ranking": flags.RANKING,
        "Models": flags.MODELS,
        "Freshness": [flags.NO_REFRESH],
    },
    run,
    (("bm25 explain 'retry backoff' net/retry.py:41", "Every input of the score of the passage at line 41."),),
)
