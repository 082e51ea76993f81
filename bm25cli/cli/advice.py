"""What would help next: the footer under a search, and the likely fix for a missing path."""

from __future__ import annotations

import os

from bm25cli.cli.request import STDIN
from bm25cli.cli.streams import tell, use_color

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.api import Index
    from bm25cli.cli.request import Request
    from bm25cli.hits import Hit, Results

MOST_WORDS = 3  # that are advised on
MOST_PASSAGES_WALKED = 20_000  # in a larger tree, naming what was left out would take longer than the search
NARROWING = ("--glob", "--type", "--type-not", "--must", "--not", "--since", "--until", "--level")


def aside(message: str, when: str = "auto") -> None:
    """A remark for a person: it is made only where standard error is a terminal."""
    if os.isatty(2):
        tell(message, "\x1b[2m" if use_color(when, 2) else "")


def write_footer(results: Results, request: Request, index: Index | None, count: int, first: Hit | None) -> None:
    lines = []
    if not count:
        lines.append("No hits.")
    elif results.is_cut:
        lines.append(f"Cut at {count:,}; there are more. Use -k {count * 3} or --all.")
    lines += _missing_words(results.missing, index)
    if index is not None:
        if not results.exact:
            lines += _longer_words(request.query, index)
        if not count:
            lines += _ways_to_widen(results, request, index)
        elif first is not None and first.is_record and request.format == "cards" and _is_code(request.query):
            lines += () if first.group else _occurrences(request, index)
    if request.query in ("help", "version") and not request.paths and not request.call.given:
        lines.append(f"That was a search for the word. Did you mean bm25 --{request.query}?")
    if lines:
        gap = "\n" if count and request.format == "cards" and request.on_terminal else ""
        aside(gap + "\n".join(lines), request.values.get("color", "auto"))


def _missing_words(missing: Sequence[str], index: Index | None) -> Iterator[str]:
    for word in missing[:MOST_WORDS]:
        near = index.near_spellings(word)[:3] if index else ()
        yield f"“{word}” occurs nowhere." + (f" Did you mean {listing(near, 'or')}?" if near else "")
    if rest := missing[MOST_WORDS:]:
        yield f"Nor {'does' if len(rest) == 1 else 'do'} {listing([f'“{word}”' for word in rest], 'or')}."


def _longer_words(query: str, index: Index) -> Iterator[str]:
    """Only for a lone word: that is how a name is looked up, and -F would take more words as one text."""
    word = query.strip()
    if not (word.isascii() and word.isidentifier() and len(word) > 2):
        return
    if longer := [each for each in index.longer_words(word) if _hides(each, word, index)]:
        yield f"“{word}” is also in {listing(longer, 'and')}: use -F."


def _hides(longer: str, word: str, index: Index) -> bool:
    """`haproxy` hides `proxy`, but ProxyManager does not. The index folds case, so only the text can tell."""
    for hit in index.search(longer, top=1, require_all=True, ranking="plain", refresh=False):
        line = hit.best_line
        for start, end in line.matches[:1]:
            parts = {token.term for token in index.analyzer.tokens(line.data[start:end])}
            return not any(token.term in parts for token in index.analyzer.tokens(word.encode()))
    return False


def _ways_to_widen(results: Results, request: Request, index: Index) -> Iterator[str]:
    options, given = request.options, request.call.given

    def finds(**changes: object) -> bool:
        return bool(list(index.search(request.query, options.but(top=1, refresh=False, group=False, **changes))))

    if results.exact:
        if options.case != "ignore" and request.query.lower() != request.query.upper() and not options.invert:
            yield "Case matters here: -i ignores it."
    elif options.require_all and finds(require_all=False):
        yield "Every word is required here, and no passage has them all: use --any."
    if (options.level or options.since or options.until) and os.path.exists(request.query):
        yield f"“{request.query}” was taken as the query. To list its records, put an empty query, '', before it."
    if window := list(_window_and_range(request, index)):
        yield from window
        if outside := list(_outside_window(request, index)):
            yield from outside
            return
    if not results.missing:
        if narrowing := [given[flag].flags[0] for flag in NARROWING if flag in given]:
            yield f"The search was narrowed by {listing(narrowing, 'and')}."
        elif options.globs:
            yield f"The settings narrow the search to the globs {' '.join(options.globs)}: use --no-config."
    if not options.refresh:
        yield "The index may be behind the files: leave out --no-refresh."
    elif request.paths != [STDIN] and results.documents > MOST_PASSAGES_WALKED:
        if not (request.index_options.hidden and request.index_options.no_ignore):
            yield "Ignored and hidden files are left out: -uu searches them, and bm25 status --skipped lists them."
    elif request.paths != [STDIN]:
        yield from _left_out(index)


def _left_out(index: Index) -> Iterator[str]:
    skipped = index.skipped()
    for cause, flag in (("ignored", "-u"), ("hidden", "--hidden")):
        paths = [path for path, reason in skipped if reason.startswith(cause) and not _is_git_folder(path)]
        if paths:
            names = paths if len(paths) <= 3 else [*paths[:2], f"{len(paths) - 2:,} more"]
            yield f"Left out as {cause}: {listing(names, 'and')}. Use {flag} to search there too."


def _is_git_folder(path: str) -> bool:
    return os.path.basename(path.rstrip("/")) == ".git"


def _is_code(query: str) -> bool:
    """Whether a query looks like ERR_CARD_4417, java.net.SocketException or HTTP 503, and not like prose."""
    words = query.split()
    return 0 < len(words) <= 2 and not all(word.isalpha() and word[1:] == word[1:].lower() for word in words)


def _occurrences(request: Request, index: Index) -> Iterator[str]:
    from bm25cli.cli.terminal.moments import span

    options = request.options.but(require_all=True, refresh=False, max_count=None)
    found = index.occurrences(request.query, options, quick=True)
    where = " within the filters" if any(flag in request.call.given for flag in NARROWING) else ""
    if not found.is_complete:
        floor = f"It occurred at least {found.count:,} times{where}. " if found.count > 1 else ""
        yield f"{floor}Use --histogram to see how often and when."
    elif found.count:
        times = (
            f"{',' if found.count == 1 else ':'} {span(found.first, found.last)}" if found.first and found.last else ""
        )
        yield f"It occurred {'once' if found.count == 1 else f'{found.count:,} times'}{where}{times}."
    elif len(request.query.split()) > 1:
        yield "No record has all of these words."


def explain_no_hits(results: Results, request: Request, index: Index | None) -> None:
    """A window that misses the logs looks like good news, so a script's standard error is told of it too."""
    if os.isatty(2):
        write_footer(results, request, index, 0, None)
    elif index and (lines := list(_window_and_range(request, index))):
        tell("bm25: no hits.\n" + "\n".join(lines))


def _window_and_range(request: Request, index: Index) -> Iterator[str]:
    options = request.options
    if not (options.since or options.until) or not (covered := index.time_range(options.but(refresh=False))):
        return
    from bm25cli.cli.terminal.moments import full, span
    from bm25cli.search.logs.clocks import Zone
    from bm25cli.search.logs.record_filter import time_window

    since, until = map(Zone(options.tz).moment, time_window(options))
    if since and until:
        yield f"The window is  {span(since, until, 'from', ' to')}."
    elif since:
        yield f"The window is  from {full(since)} on."
    elif until:
        yield f"The window is  up to {full(until)}."
    yield f"The logs are   {span(*covered, 'from', ' to')}."


def _outside_window(request: Request, index: Index) -> Iterator[str]:
    from bm25cli.cli.terminal.moments import full

    options = request.options.but(since=None, until=None, refresh=False, require_all=True)
    found = index.occurrences(request.query, options, quick=True)
    if found.last:
        yield f"Outside the window: {found.count:,} hit{'s' * (found.count > 1)}, the last at {full(found.last)}."


def listing(items: Sequence[str], conjunction: str) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def missing_path(path: str, paths: list[str], query: str) -> str:
    from difflib import get_close_matches
    from shlex import join

    message = f"{path or repr(path)}: no such file or folder".replace("\n", "\\n")
    folder, name = os.path.split(path.rstrip("/"))
    try:
        near = get_close_matches(name, os.listdir(folder or "."), 1, 0.75)
    except (OSError, ValueError):
        near = []
    if near and near[0] != name:
        message += f". Did you mean {os.path.join(folder, near[0])}?"
    if path.startswith("-"):
        return f"{message}\nAll that follows -- is a QUERY or a PATH, so put options before it."
    if query and path and os.sep not in path:
        words = [each for each in paths if each != STDIN and not os.path.exists(each) and os.sep not in each]
        line = join([" ".join([query, *words]), *(each for each in paths if each not in words)])
        return f"{message}\nTo search for several words, quote them: bm25 {line}"
    return message if near else f"{message}. Check the PATH; a relative one starts from {os.getcwd()}"
