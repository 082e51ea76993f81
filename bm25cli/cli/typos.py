"""Finds the mistakes that need no index to be seen, so that nobody waits for one to be built only to hear of them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.options import SearchOptions


def refuse_typos(query: str, options: SearchOptions) -> None:
    """Each reader raises the error that the search itself would."""
    if options.globs or options.types or options.types_not:
        from bm25cli.sources.selection import FileSelector

        FileSelector(options.globs, options.types, options.types_not)
    if options.since or options.until or options.level:
        from bm25cli.analysis.levels import parse_level
        from bm25cli.search.logs.record_filter import time_window

        time_window(options)
        if options.level:
            parse_level(options.level)
    if options.syntax == "regex":
        from bm25cli.search.patterns.pattern import Pattern

        Pattern(query, True, options.case, options.whole_word)
