"""`--format trec`: a run that trec_eval and its kin read."""

from __future__ import annotations

from bm25cli.cli.request import STDIN_NAME
from bm25cli.cli.streams import show
from bm25cli.evaluation.runs import run_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.cli.request import Request
    from bm25cli.hits import Results


def write_run(results: Results, request: Request) -> None:
    query = request.values.get("query_id", "1")
    for hit in results:
        document = hit.path or STDIN_NAME
        if not request.options.by_file and (results.exact or request.options.unit != "file"):
            document += f":{hit.start_line}"
        show(run_line(query, document, hit.rank, hit.score))
