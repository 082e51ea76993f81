"""`bm25 fuse`."""

import os
import re
from base64 import b64decode
from collections.abc import Iterable
from itertools import chain, islice
from math import isfinite
from typing import Any

from bm25cli import settings
from bm25cli.cli import flags
from bm25cli.cli.grammar import Call, Command, Option, positive
from bm25cli.cli.json_lines import stage_object, write_object
from bm25cli.cli.request import STDIN, STDIN_NAME
from bm25cli.cli.streams import complain, show
from bm25cli.errors import Bm25Error
from bm25cli.evaluation.runs import parse_run, run_lines
from bm25cli.evaluation.text import fault, first_text, json_object, numbered_lines
from bm25cli.options import SearchOptions
from bm25cli.ranking.fusion import fuse, total

Scores = dict[str, dict[str, float]]  # by query and document

_LINE_NUMBER = re.compile(r":\d+$")
_SHOWN = ("path", "path_bytes", "line", "start_line", "end_line", "text")  # what --json repeats of a hit


class Lists:
    """The RUNs, read. `hits` has what was first said of each document that came as JSON."""

    def __init__(self, paths: list[str], query_id: str, by_file: bool) -> None:
        self._query_id = query_id
        self._by_file = by_file
        self.hits: dict[tuple[str, str], dict[str, Any]] = {}
        self.runs = [self._read(path) for path in paths]

    def _read(self, path: str) -> Scores:
        lines = numbered_lines("/dev/stdin" if path == STDIN else path)
        head = list(islice(lines, 1))
        if head and head[0][1].lstrip().startswith("{"):
            rows: Iterable[tuple[str, str, float]] = (self._json_row(path, *each) for each in chain(head, lines))
        else:
            run = parse_run(path, chain(head, lines))
            rows = ((query, self._named(document), score) for query in run for document, score in run[query])
        found: Scores = {}
        for query, document, score in rows:
            scores = found.setdefault(query, {})
            scores[document] = max(score, scores.get(document, score))
        return found

    def _named(self, document: str) -> str:
        return _LINE_NUMBER.sub("", document) or document if self._by_file else document

    def _json_row(self, path: str, number: int, line: str) -> tuple[str, str, float]:
        """A passage gets the name that `--format trec` gives it."""
        hit = json_object(path, number, line)
        try:
            score = float(hit["score"])
            if (document := first_text(hit, ("id",))) is None:
                name = os.fsdecode(b64decode(hit["path_bytes"]) if "path_bytes" in hit else hit["path"])
                document = (name or STDIN_NAME) + (f":{hit['start_line']}" if "start_line" in hit else "")
            if not (isfinite(score) and document):
                raise ValueError
        except (KeyError, TypeError, ValueError, OverflowError):
            raise fault(path, number, 'a hit needs a number as "score", and a "path" or an "id"', line) from None
        query, document = first_text(hit, ("query_id",)) or self._query_id, self._named(document)
        self.hits.setdefault((query, document), {key: hit[key] for key in _SHOWN if key in hit})
        return query, document, score


def run(call: Call) -> int:
    call.add_settings()
    values, paths = call.values, call.arguments
    weights = values.get("run_weights", [1.0] * len(paths))
    if len(weights) != len(paths):
        raise Bm25Error(f"give --weight once for each RUN, in their order: {len(paths)} times, not {len(weights)}")
    if paths.count(STDIN) > 1:
        raise Bm25Error("standard input can be only one of the RUNs")
    lists = Lists(paths, values.get("query_id", "1"), "by_file" in values)
    queries = dict.fromkeys(query for each in lists.runs for query in each)
    overlaps = False
    for query in queries:
        given = [
            (path, weight, each.get(query, {})) for path, weight, each in zip(paths, weights, lists.runs, strict=True)
        ]
        fused = fuse(given, values.get("fusion", SearchOptions.fusion))
        overlaps = overlaps or any(len(stages) > 1 for _, stages in fused)
        fused = fused[: values.get("top")]
        if "json" not in values:
            for line in run_lines({query: [(document, total(stages)) for document, stages in fused]}, "fused"):
                show(line)
            continue
        for rank, (document, stages) in enumerate(fused, 1):
            hit = {"query_id": query, "rank": rank, "id": document, **lists.hits.get((query, document), {})}
            write_object(hit | {"score": total(stages), "stages": [stage_object(stage) for stage in stages]})
    if not overlaps and sum(map(bool, lists.runs)) > 1:
        complain("no document is in two lists for one query; if they are named differently, see -l and --query-id")
    return 0 if queries else 1


COMMAND = Command(
    "fuse",
    "RUN...",
    "Merge ranked lists.",
    "A RUN is a TREC run or the output of --json, in a file or as - for standard input. The lists of each query are "
    "merged as --hybrid merges its own, and written as a TREC run. Higher scores must be better.",
    {
        "Fusing": [
            flags.FUSION,
            Option(
                "--weight W",
                "Once for each RUN, in their order. The default is 1.",
                key="run_weights",
                check=settings.number,
                repeat=True,
            ),
            Option("-l --files-with-matches", "Merge files, not passages: drop :LINE from each name.", key="by_file"),
            Option("--query-id ID", "The query of JSON hits that name none. The default is 1.", check=settings.text),
            flags.NO_CONFIG,
        ],
        "Output": [
            Option("-k --top N", "Keep the best N for each query.", check=positive),
            Option("--json", "Write one JSON object for each hit, with its rank, score and share in each RUN."),
        ],
    },
    run,
    (
        ("bm25 fuse bm25.run dense.run > both.run", "Merge two TREC runs."),
        ("bm25 retry --json -k 100 | bm25 fuse - other.jsonl --json", "Let another retriever join a search."),
    ),
)
