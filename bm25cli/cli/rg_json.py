"""`--format rg-json`: the events of `rg --json`."""

from __future__ import annotations

from itertools import groupby
from os import fsencode
from time import monotonic_ns

from bm25cli.cli.json_lines import base64, encoder
from bm25cli.cli.request import STDIN_NAME
from bm25cli.cli.rows import with_context
from bm25cli.cli.streams import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from bm25cli.cli.request import Request
    from bm25cli.hits import Line, Results

COUNTS = ("searches", "searches_with_match", "bytes_searched", "bytes_printed", "matched_lines", "matches")

_encode = encoder(":", ",")


def write_events(results: Results, request: Request) -> None:
    started = monotonic_ns()
    totals = dict.fromkeys(COUNTS, 0)
    for path, lines in _by_file(results, request):
        for name, count in _write_file(path, lines).items():
            totals[name] += count
    elapsed = _since(started)
    _write("summary", elapsed_total=elapsed, stats={"elapsed": elapsed, **totals})


def _by_file(results: Results, request: Request) -> Iterator[tuple[str, Iterable[tuple[Line, bool]]]]:
    """Readers expect each file once, with its lines in order. Files come in the order of their best hits."""
    rows = with_context(results, request)
    if request.options.sort == "path":
        for path, group in groupby(rows, lambda row: row[0].path):
            yield path, (row[1:] for row in group)
        return
    files: dict[str, dict[int, tuple[Line, bool]]] = {}
    for hit, line, is_chosen in rows:
        lines = files.setdefault(hit.path, {})
        if is_chosen or line.number not in lines:
            lines[line.number] = line, is_chosen
    for path, lines in files.items():
        yield path, (lines[number] for number in sorted(lines))


def _write_file(path: str, lines: Iterable[tuple[Line, bool]]) -> dict[str, int]:
    started = monotonic_ns()
    name = _data(fsencode(path or STDIN_NAME))
    counts = dict.fromkeys(COUNTS, 0) | {"searches": 1, "searches_with_match": 1}
    counts["bytes_printed"] = _write("begin", path=name)
    for line, is_chosen in lines:
        matches = line.matches if is_chosen else ()
        counts["bytes_printed"] += _write(
            "match" if is_chosen else "context",
            path=name,
            lines=_data(line.data + line.ending),
            line_number=line.number,
            absolute_offset=line.offset,
            submatches=[{"match": _data(line.data[start:end]), "start": start, "end": end} for start, end in matches],
        )
        counts["bytes_searched"] = line.offset + len(line.data) + len(line.ending)
        counts["matched_lines"] += is_chosen
        counts["matches"] += len(matches)
    _write("end", path=name, binary_offset=None, stats={"elapsed": _since(started), **counts})
    return counts


def _write(kind: str, **data: object) -> int:
    return output().write(_encode({"type": kind, "data": data}))


def _data(data: bytes) -> dict[str, str]:
    try:
        return {"text": data.decode()}
    except UnicodeDecodeError:
        return {"bytes": base64(data)}


def _since(started: int) -> dict[str, object]:
    elapsed = monotonic_ns() - started
    return {"secs": elapsed // 10**9, "nanos": elapsed % 10**9, "human": f"{elapsed / 1e9:.6f}s"}
