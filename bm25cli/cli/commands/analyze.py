"""`bm25 analyze`."""

import os

from bm25cli import settings
from bm25cli.cli import flags
from bm25cli.cli.commands.common import show_table
from bm25cli.cli.grammar import Call, Command, Option, query_text
from bm25cli.cli.json_lines import write_object
from bm25cli.cli.streams import complain, show
from bm25cli.options import IndexOptions


def run(call: Call) -> int:
    from bm25cli.api import analyze

    call.add_settings()
    tokens = analyze(query_text(" ".join(call.arguments)), call.options(IndexOptions))
    if not tokens:
        complain("this text has no word in it, so a search finds it as typed, as with -F")
        return 1
    if "json" in call.values:
        for token in tokens:
            write_object({key: getattr(token, key) for key in ("text", "term", "kind", "start", "end")})
    elif os.isatty(1):
        show_table([(token.term, token.text, token.kind) for token in tokens], ("Term", "From", "Kind"))
    else:
        for token in tokens:
            show(f"{token.term}\t{token.text}\t{token.kind}")
    return 0


COMMAND = Command(
    "analyze",
    "TEXT [TEXT...]",
    "Show the terms that TEXT becomes.",
    "Each row has a term as it is indexed, the text that it comes from, and its kind. In a pipe, tabs separate them.",
    {
        "Analysis": [
            Option("--json", "Write one JSON object for each term."),
            Option("--language NAME", "The stemmer's language, or none.", check=settings.text),
            flags.NO_CONFIG,
        ]
    },
    run,
    (("bm25 analyze 'getUserName retries'", "An identifier, whole and in parts, and a word's stem."),),
)
