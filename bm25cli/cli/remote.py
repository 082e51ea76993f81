"""`bm25 search --remote`."""

import os
from contextlib import closing

from bm25cli.cli.commands.push import connect
from bm25cli.cli.grammar import Call
from bm25cli.cli.logs import present_histogram
from bm25cli.cli.request import STDIN, Request
from bm25cli.cli.rows import write_names
from bm25cli.cli.search import present
from bm25cli.errors import Bm25Error

# Any other flag is refused, so one that is added later is never ignored here by oversight.
WORKING = """
    --remote --host --ca-cert --timeout --query --top --all --max-count --and --any --must --not --ignore-case
    --glob --type --type-not --files --no-config --recursive --search-zip --since --until --tz --level --sort
    --ranking --weight --explain --json --vimgrep --format --query-id --files-with-matches --count --quiet --null
    --line-number --no-line-number --with-filename --no-filename --after-context --before-context --context
    --max-columns --color --pretty --group --histogram
"""
FOR_PUSH = "--hidden --no-hidden --no-ignore --ignore --unrestricted --follow --no-follow --encoding --date-order"


def search_cluster(call: Call) -> int:
    for name, option in call.given.items():
        if name not in WORKING.split():
            advice = "give it to bm25 push" if name in (*FOR_PUSH.split(), "--k1", "--b") else "leave it out"
            raise Bm25Error(f"{option.label} cannot work with --remote; {advice}")
    # The PATHs are those of other machines, so they need not exist and have no settings here.
    own = 0 if "queries" in call.values or "files" in call.values else 1
    call.arguments, paths = call.arguments[:own], call.arguments[own:]
    if STDIN in paths:
        raise Bm25Error("standard input cannot be searched with --remote; leave one of them out")
    request = Request(call, reads_stdin=False)
    request.values["hyperlinks"] = "never"
    from bm25cli.remote.search import RemoteIndex

    with closing(connect(call, call.values["remote"])) as cluster:
        index = RemoteIndex(cluster, call.values.get("hosts", ()), [_as_pushed(path) for path in paths])
        if "files" in call.values:
            names = index.files(request.options)
            write_names(names, request)
            return 0 if names else 1
        if "histogram" in call.values:
            return present_histogram(index.histogram(request.query, request.options), request)
        return present(index.search(request.query, request.options, request.format in ("cards", "json")), request)


def _as_pushed(path: str) -> str:
    return os.path.normpath(path) if os.path.isabs(path) else os.path.realpath(path)
