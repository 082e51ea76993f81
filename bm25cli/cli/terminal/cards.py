"""Hits for a person: the place, the lines that matched, and how the score adds up."""

from __future__ import annotations

from bm25cli.cli.escaping import visible
from bm25cli.cli.request import STDIN_NAME
from bm25cli.cli.rows import chosen_lines, shortened, with_context
from bm25cli.cli.streams import show
from bm25cli.cli.terminal.breakdown import Breakdown, rounded
from bm25cli.cli.terminal.cells import Marked, clipped, clipped_left, terminal_columns, width
from bm25cli.cli.terminal.moments import span, zone_of
from bm25cli.cli.terminal.style import BAR, BOLD, DIM, HEADING, MATCH, NUMBER, SYMBOL, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.cli.request import Request
    from bm25cli.hits import Group, Hit, Line, Results

EXCERPT_LINES = 4
BEST_LINE_ROWS = 3
RECORD_LINES = 24
GROUP_RECORD_LINES = 6
RECORD_LINE_ROWS = 6
EXACT_LINE_ROWS = 8
WIDEST_HEADER = 100  # on a wider screen the score would stray from its hit
NUMBER_CELLS = 5
LEVEL_COLORS = {"fatal": "1;97;41", "error": "1;31", "warning": "1;33", "notice": "32", "info": "32"}


def write_cards(results: Results, request: Request) -> None:
    cards = Cards(results, request)
    if results.exact and "explain" not in request.values and "group" not in request.values:
        cards.write_lines()
    elif "tail" in request.values:
        cards.write_records()
    else:
        for hit in results:
            cards.write_card(hit)


class Cards:
    def __init__(self, results: Results, request: Request) -> None:
        self._results = results
        self._request = request
        self._style = Style(request)
        self._columns = terminal_columns()
        self._breakdown = Breakdown(results, self._style, "explain" in request.values)
        self._started = False

    def write_card(self, hit: Hit) -> None:
        self._separate()
        show(self._header(hit))
        lines = [] if self._request.options.by_file else self._excerpt(hit)
        digits = max([NUMBER_CELLS, *(len(str(line.number)) for line in lines)])
        if hit.group:
            self._write_group(hit.group, digits)
        self._write_excerpt(hit, lines, digits)
        if hit.group and "explain" not in self._request.values:
            return
        for text in self._breakdown.lines(hit, self._columns - digits - 1):
            show(" " * (digits + 1) + text)

    def _write_group(self, group: Group, digits: int) -> None:
        """The template, on one row: the record under it shows what the blanks stand for."""
        style, indent = self._style, " " * (digits + 1)
        if group.first and group.last and group.count > 1:
            show(indent + style(span(group.first, group.last), SYMBOL))
        if group.count > 1:
            template = clipped(visible(group.template.replace("<*>", "*")), self._columns - digits - 1)
            show(indent + style("*", BAR).join(style(piece, BOLD) for piece in template.split("*")))

    def write_records(self) -> None:
        """A tail shows each record whole, under its file's name, as `tail -f` does."""
        style = self._style
        path, rank, digits = None, 0, NUMBER_CELLS
        for hit in self._results:
            if hit.path != path and self._request.with_path:
                self._write_file_name(hit)
            elif hit.continues and hit.rank != rank:
                show(style(" " * digits + " ┆", DIM))
            path, rank, digits = hit.path, hit.rank, max(digits, len(str(hit.end_line)))
            for line in hit.lines:
                is_first = line is hit.lines[0] and not hit.continues
                self._write_line(line, self._marked(line, RECORD_LINE_ROWS), digits, RECORD_LINE_ROWS, is_first)

    def write_lines(self) -> None:
        """The hits of an exact search are lines, maybe thousands: they go under their file's name, as in ripgrep."""
        request, style = self._request, self._style
        path, last, digits = None, 0, NUMBER_CELLS
        for hit, line, is_chosen in with_context(self._results, request):
            if hit.path != path and request.with_path:
                self._write_file_name(hit)
            elif (request.before or request.after) and path is not None and line.number != last + 1:
                show(style(" " * digits + " ┆", DIM))
            path, last, digits = hit.path, line.number, max(digits, len(str(line.number)))
            self._write_line(line, self._marked(line, EXACT_LINE_ROWS), digits, EXACT_LINE_ROWS, is_chosen)

    def _write_file_name(self, hit: Hit) -> None:
        self._separate()
        show(self._style.link(self._style(visible(hit.path or STDIN_NAME), HEADING), hit.path, hit.line))

    def _separate(self) -> None:
        if self._started:
            show()
        self._started = True

    def _header(self, hit: Hit) -> str:
        style, request = self._style, self._request
        rank = f"{hit.rank or '-':<2} "
        count = f"{hit.group.count:,}×  " if hit.group else ""
        score = rounded(hit.score) if hit.terms or hit.score else ""
        spare = max(0, self._columns - WIDEST_HEADER)  # used only by a header that needs it
        room = self._columns - len(rank) - len(count) - len(score) - 2
        labels = _record_labels(hit) if hit.is_record else []
        number = f"{':' if request.with_path else 'line '}{hit.line}" if request.with_number else ""
        path = visible(hit.path or STDIN_NAME).replace("\t", "\\t") if request.with_path else ""
        if request.on_terminal:  # in a pipe the path stays whole
            path = clipped_left(path, room - len(number))
        room -= width(path) + len(number)
        if not hit.is_record and room > 8 and (symbol := hit.symbol):
            labels = [(clipped(visible(" ".join(symbol.split())), room - 2), SYMBOL)]
        header = style(rank, DIM) + style(count, BOLD)
        header += style.link(style(path, HEADING) + style(number, NUMBER), hit.path, hit.line)
        for label, color in labels:
            if width(label) + 2 <= room:
                header += "  " + style(label, color)
                room -= width(label) + 2
        return header + (" " * (max(0, room - spare) + 2) + style(score, BOLD) if score else "")

    def _excerpt(self, hit: Hit) -> Sequence[Line]:
        request = self._request
        if any(key in request.values for key in ("context", "before_context", "after_context")):
            return [line for _, line, _ in with_context([hit], request)]
        if hit.is_record:
            most = GROUP_RECORD_LINES if hit.group else RECORD_LINES
            return hit.lines if request.every_line else _record_excerpt(hit.lines, hit.line, most)
        if request.every_line:
            return chosen_lines(hit, request)
        return _passage_excerpt(hit.lines, hit.best_line)

    def _write_excerpt(self, hit: Hit, lines: Sequence[Line], digits: int) -> None:
        texts = [self._marked(line, RECORD_LINE_ROWS) for line in lines]
        indent = min((text.indent for text in texts if text.text), default=0)
        best, previous = hit.line, None
        for line, text in zip(lines, texts, strict=True):
            left_out = line.number - previous - 1 if previous else 0
            if left_out:
                count = f" {left_out:,} more line{'s' * (left_out > 1)}" if hit.is_record else ""
                show(self._style(f"{'':{digits}} ┆{count}", DIM))
            previous = line.number
            rows = RECORD_LINE_ROWS if hit.is_record else BEST_LINE_ROWS if line.number == best else 1
            self._write_line(line, text.part(indent, len(text.text)), digits, rows, line.number == best)

    def _marked(self, line: Line, rows: int) -> Marked:
        limit = self._request.values.get("max_columns")
        if limit is None:
            return Marked.of(line, rows * self._columns)
        return Marked.of(shortened(line, self._request), len(line.data) + 1)

    def _write_line(self, line: Line, text: Marked, digits: int, most_rows: int, is_chosen: bool) -> None:
        style = self._style
        number = str(line.number) if self._request.with_number else ""
        rule = style(" │", DIM)
        cells = self._columns - digits - 3
        for row in [text] if "max_columns" in self._request.values else text.rows(cells, most_rows):
            pieces: list[str] = []
            at = 0
            for start, end in row.marks:
                pieces += row.text[at:start], style(row.text[start:end], MATCH)
                at = end
            gutter = style(number.rjust(digits), NUMBER if is_chosen else DIM) + rule
            show(f"{gutter} {''.join(pieces)}{row.text[at:]}" if row.text else gutter)
            if row.marks and not style.color and not self._results.exact and width(row.text) <= cells:
                show(f"{'':{digits}}{rule} {_carets(row)}")
            number = ""


def _carets(row: Marked) -> str:
    """Marks the matches where there is no colour to do it."""
    carets = ""
    for start, end in row.marks:
        carets = carets.ljust(width(row.text[:start])) + "^" * width(row.text[start:end])
    return carets


def _record_labels(hit: Hit) -> list[tuple[str, str]]:
    labels = []
    if level := hit.level:
        labels.append((visible(level.upper()), LEVEL_COLORS.get(level, DIM)))
    if (time := hit.time) and not (hit.group and hit.group.count > 1):
        labels.append((f"{time:%Y-%m-%d %H:%M:%S}", SYMBOL))
        labels.append((zone_of(time), DIM))
    return labels


def _passage_excerpt(lines: Sequence[Line], best: Line) -> list[Line]:
    """The best line, lines that show other words of the query, and then the best line's neighbours."""
    chosen = {best.number: best}
    seen = _words(best)
    matching = sorted((line for line in lines if line.matches), key=lambda line: abs(line.number - best.number))
    while matching and len(chosen) < EXCERPT_LINES - 1:
        line = max(matching, key=lambda line: len(_words(line) - seen))
        if _words(line) <= seen:
            break
        chosen[line.number] = line
        seen |= _words(line)
    near = {line.number: line for line in lines}
    for step in (1, -1, 1):
        number = best.number
        while number in chosen:
            number += step
        # A blank line or a lone brace is shown only on the way down to a line that says something.
        ahead = [near[each] for each in ((number, number + 1) if step > 0 else (number,)) if each in near]
        count = next((count for count, line in enumerate(ahead, 1) if len(line.data.strip()) > 2), 0)
        if len(chosen) + count <= EXCERPT_LINES:
            chosen |= {line.number: line for line in ahead[:count]}
    for number in [number + 1 for number in chosen if number + 2 in chosen]:  # a gap's mark would take a row too
        chosen[number] = near[number]
    return [chosen[number] for number in sorted(chosen)]


def _words(line: Line) -> set[bytes]:
    return {line.data[start:end].lower() for start, end in line.matches[:50]}


def _record_excerpt(lines: Sequence[Line], best: int, most: int) -> Sequence[Line]:
    """A record whole, or else its start, what matched and its end, where a Python traceback names the error."""
    if len(lines) <= most:
        return lines
    third = most // 3
    numbers = {best, *[line.number for line in lines if line.matches][:third]}
    numbers.update(line.number for line in (*lines[:third], *lines[-(third // 2) :]))
    # The mark of a gap would take as much room as one line.
    return [line for line in lines if line.number in numbers or {line.number - 1, line.number + 1} <= numbers]
