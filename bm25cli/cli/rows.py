"""The formats that grep has: `path:line:text`, `--vimgrep`, `-l` and `-c`."""

from __future__ import annotations

from os import fsencode

from bm25cli.cli.request import STDIN_NAME
from bm25cli.cli.streams import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from bm25cli.cli.request import Request
    from bm25cli.hits import Hit, Line, Results

LONG_LINE = 2048  # bytes; ranked output shows a window of a longer line
WINDOW = 512


def chosen_lines(hit: Hit, request: Request) -> Sequence[Line]:
    """The lines that stand for a hit."""
    if not request.every_line:
        return (hit.best_line,)
    lines = hit.lines
    if len(lines) == 1 or not request.query.strip():
        return lines
    matching = [line for line in lines if line.matches]
    if "vimgrep" in request.values and request.options.sort == "score" and not (request.before or request.after):
        best = hit.line
        matching.sort(key=lambda line: line.number != best)  # an editor jumps to the first row
    return matching or (hit.best_line,)


def shortened(line: Line, request: Request) -> Line:
    """A line as ranked output shows it."""
    limit = request.values.get("max_columns")
    if limit == 0 or len(line.data) <= (limit or LONG_LINE):
        return line
    from bm25cli.cli.windows import window

    return window(line, limit or WINDOW)


def with_context(hits: Iterable[Hit], request: Request) -> Iterator[tuple[Hit, Line, bool]]:
    """Each chosen line and the lines around it, with whether it is chosen. Neighbouring stretches merge."""
    last_hit, last = None, 0
    waiting: Sequence[Line] = ()  # the context after the last chosen line, of which the next may be part
    for hit in hits:
        for line in chosen_lines(hit, request):
            number = line.number
            goes_on = last_hit is not None and last_hit.path == hit.path and number > last
            for other in waiting:
                if last_hit is not None and not (goes_on and other.number >= number):
                    yield last_hit, other, False
                    last = other.number
            first = max(number - request.before, last + 1 if goes_on else 1)
            for other in hit.around(first, number - 1) if first < number else ():
                yield hit, other, False
            yield hit, line, True
            last_hit, last = hit, number
            waiting = hit.around(number + 1, number + request.after) if request.after else ()
    if last_hit is not None:
        yield from ((last_hit, other, False) for other in waiting)


class Ink:
    """Turns the pieces of a row into bytes, as they are."""

    def path(self, path: str, line: int = 0) -> bytes:
        return fsencode(path or STDIN_NAME)

    def number(self, number: int) -> bytes:
        return b"%d" % number

    def text(self, data: bytes, matches: Sequence[tuple[int, int]]) -> bytes:
        return data


def ink_for(request: Request) -> Ink:
    if not request.color and not request.on_terminal:
        return Ink()
    from bm25cli.cli.terminal.style import StyledInk

    return StyledInk(request)


def write_rows(results: Results, request: Request) -> None:
    values = request.values
    is_plain = not (request.color or request.on_terminal or request.before or request.after)
    changes_rows = any(key in values for key in ("vimgrep", "only_matching", "max_columns", "null"))
    if not is_plain or changes_rows:
        return _write_shaped_rows(results, request)
    # The usual row has a loop of its own, since a search may write millions.
    write, exact, with_number = output().write, results.exact, request.with_number
    path, name = None, b""
    for hit in results:
        if hit.path != path:
            path = hit.path
            name = fsencode(path or STDIN_NAME) + b":" if request.with_path else b""
        if exact:
            raw = hit.raw if hit.raw[-1:] == b"\n" else hit.raw + b"\n"
            write(b"%b%d:%b" % (name, hit.line, raw) if with_number else name + raw)
        elif (only := hit.only_line()) and len(only[1]) <= LONG_LINE:
            write(b"%b%d:%b\n" % (name, *only) if with_number else b"%b%b\n" % (name, only[1]))
        else:
            for line in chosen_lines(hit, request):
                write(b"%b%b%b\n" % (name, b"%d:" % line.number * with_number, shortened(line, request).data))


def _write_shaped_rows(results: Results, request: Request) -> None:
    write, ink, values = output().write, ink_for(request), request.values
    columns, only_matching = "vimgrep" in values, "only_matching" in values
    previous: tuple[str, int] | None = None
    for hit, line, is_chosen in with_context(results, request):
        if (request.before or request.after) and previous not in (None, (hit.path, line.number - 1)):
            write(b"--\n")
        previous = hit.path, line.number
        separator = b":" if is_chosen else b"-"
        place = b""
        if request.with_path:
            place = ink.path(hit.path, line.number) + (b"\0" if "null" in values else separator)
        if request.with_number:
            place += ink.number(line.number) + separator
        if not (is_chosen and line.matches and (columns or only_matching)):
            write(place + _text(line, is_chosen, results.exact, request, ink))
            continue
        text = b"" if only_matching else _text(line, True, results.exact, request, ink)
        for start, end in line.matches:
            if only_matching:
                too_long = 0 < values.get("max_columns", 0) < end - start
                match = line.data[start:end]
                text = b"[Omitted long matching line]\n" if too_long else ink.text(match, [(0, end - start)]) + b"\n"
            write(place + (b"%d:" % (line.column + start + 1) if columns else b"") + text)


def _text(line: Line, is_chosen: bool, exact: bool, request: Request, ink: Ink) -> bytes:
    """A line with its end. An exact search keeps to ripgrep, down to the carriage return."""
    if not exact:
        line = shortened(line, request)
    elif 0 < request.values.get("max_columns", 0) < len(line.data) + len(line.ending):
        if is_chosen and line.matches and "vimgrep" in request.values:
            return b"[Omitted long line with %d matches]\n" % len(line.matches)
        return b"[Omitted long matching line]\n" if is_chosen else b"[Omitted long context line]\n"
    ending = line.ending if exact and not request.on_terminal else b""
    return ink.text(line.data, line.matches) + (ending or b"\n")


def write_names(paths: Iterable[str], request: Request) -> None:
    write, ink = output().write, ink_for(request)
    end = b"\0" if "null" in request.values else b"\n"
    for path in paths:
        write(ink.path(path) + end)


def write_paths(results: Results, request: Request) -> None:
    write_names((hit.path for hit in results), request)


def write_counts(results: Results, request: Request) -> None:
    values = request.values
    counts: dict[str, int] = {}
    counted: set[tuple[str, int]] = set()  # a huge line is cut into several passages, and counts once
    for hit in results:
        if "only_matching" in values:
            count = len(hit.lines[0].matches)
        elif results.exact or hit.is_record:
            count = hit.repeats
        else:
            lines = chosen_lines(hit, request)
            place = hit.path, lines[0].number
            count = len(lines) - (place in counted)
            if request.options.sort == "path":  # its pieces follow one another
                counted.clear()
            counted.add(place)
        counts[hit.path] = counts.get(hit.path, 0) + count
    write, ink = output().write, ink_for(request)
    for path, count in list(counts.items())[: values.get("top")]:
        if "format" in values:
            from bm25cli.cli.json_lines import path_keys, write_object

            write_object({**path_keys(path), "count": count})
        else:
            name = ink.path(path) + (b"\0" if "null" in values else b":") if request.with_path else b""
            write(b"%b%d\n" % (name, count))


def write_nothing(results: Results, request: Request) -> None:
    next(iter(results), None)
