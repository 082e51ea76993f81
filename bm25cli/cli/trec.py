"""`--format trec`: a run that trec_eval and its kin read."""

from __future__ import annotations

from os import fsencode

from bm25cli.cli.request import STDIN_NAME
from bm25cli.cli.streams import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.cli.request import Request
    from bm25cli.hits import Results


def write_run(results: Results, request: Request) -> None:
    query = column(request.values.get("query_id", "1"))
    for hit in results:
        document = column(hit.path or STDIN_NAME)
        if not request.options.by_file and (results.exact or request.options.unit != "file"):
            document += f":{hit.start_line}"
        show(f"{query} Q0 {document} {hit.rank} {hit.score!r} bm25")


def column(text: str) -> str:
    """Percent-encodes what would split or garble a column."""
    return "".join(
        sign if sign.isprintable() and sign not in " %" else "".join(f"%{byte:02X}" for byte in fsencode(sign))
        for sign in text
    )
