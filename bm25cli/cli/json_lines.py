"""`--json`: one object on each line."""

from __future__ import annotations

import os

# The encoder behind `json`, whose own import takes as long as a search.
from _json import encode_basestring, make_encoder

from bm25cli.cli.rows import shortened
from bm25cli.cli.streams import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bm25cli.cli.request import Request
    from bm25cli.hits import Adjustment, Hit, Line, Results, Stage, TermScore

LONG_PASSAGE_LINE = 1 << 16
# JSON allows these bare, but a terminal would obey them, and some readers end a line at them.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x80, 0xA0), 0x2028, 0x2029)}


def encoder(colon: str, comma: str) -> Callable[[object], bytes]:
    chunks = make_encoder(None, str, encode_basestring, None, colon, comma, False, False, True)

    def encode(value: object) -> bytes:
        text = "".join(chunks(value, 0))
        if not text.isascii() and not text.isprintable():
            text = text.translate(_ESCAPES)
        return text.encode(errors="replace") + b"\n"

    return encode


_encode = encoder(": ", ", ")


def write_object(value: object) -> None:
    output().write(_encode(value))


def base64(data: bytes) -> str:
    from binascii import b2a_base64

    return b2a_base64(data, newline=False).decode()


def path_keys(path: str) -> dict[str, str]:
    """JSON holds only Unicode, so a name that is not UTF-8 also comes as base64."""
    name = os.fsencode(path)
    text = name.decode(errors="replace")
    return {"path": text} if text.encode() == name else {"path": text, "path_bytes": base64(name)}


def write_hits(results: Results, request: Request) -> None:
    for hit in results:
        write_object(hit_object(hit, results, request))


def hit_object(hit: Hit, results: Results, request: Request) -> dict[str, Any]:
    whole = hit.best_line
    line = whole if results.exact and "max_columns" not in request.values else shortened(whole, request)
    shift = whole.column + line.offset - whole.offset
    found = {
        "rank": hit.rank,
        **path_keys(hit.path.removeprefix(hit.host + ":") if hit.host else hit.path),
        "line": line.number,
        "start_line": hit.start_line,
        "end_line": hit.end_line,
        "text": line.text,
        "score": hit.score,
        "terms": [_term_object(term) for term in hit.terms],
        "adjustments": [_adjustment_object(each) for each in hit.adjustments],
        "matches": [
            {"text": line.data[start:end].decode(errors="replace"), "start": start + shift, "end": end + shift}
            for start, end in line.matches
        ],
        "passage": "\n".join(_passage_line(each, request).text for each in hit.lines),
    }
    if stages := hit.stages:
        found["stages"] = [stage_object(stage) for stage in stages]
    if hit.host:
        found["host"] = hit.host
    if line is not whole:
        found["truncated"] = True
    if symbol := hit.symbol:
        found["symbol"] = symbol
    if hit.is_record:
        time = hit.time
        found |= {"time": time and time.isoformat(), "level": hit.level}
    if group := hit.group:
        first, last = (time and time.isoformat() for time in (group.first, group.last))
        found |= {"count": group.count, "first": first, "last": last, "template": group.template}
    if hit.continues:
        found["continues"] = True
    if request.before or request.after:
        around = hit.around(max(1, line.number - request.before), line.number + request.after)
        others = [shortened(each, request) for each in around if each.number != line.number]
        found["context"] = [{"line": each.number, "text": each.text} for each in others]
    if "explain" in request.values:
        found |= {"documents": results.documents, "k1": results.k1}
    return found


def _passage_line(line: Line, request: Request) -> Line:
    return shortened(line, request) if len(line.data) > LONG_PASSAGE_LINE else line


def stage_object(stage: Stage) -> dict[str, Any]:
    return {"name": stage.name, "rank": stage.rank, "score": stage.score, "share": stage.share}


def _adjustment_object(adjustment: Adjustment) -> dict[str, Any]:
    extras = {"stage": adjustment.stage, "note": adjustment.note}
    return {"reason": adjustment.reason, "score": adjustment.score} | {
        key: text for key, text in extras.items() if text
    }


def _term_object(term: TermScore) -> dict[str, Any]:
    return {
        "term": term.term,
        "tf": term.tf,
        "df": term.df,
        "idf": term.idf,
        "tf_part": term.tf_part,
        "weight": term.weight,
        "score": term.score,
        "word": term.word,
        "origin": term.origin,
        "fields": {
            each.field: {
                "count": each.count,
                "length": each.length,
                "average": each.average,
                "weight": each.weight,
                "b": each.b,
            }
            for each in term.fields
        },
    }
