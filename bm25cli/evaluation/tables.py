"""Tables as people type them and spreadsheets save them: any common separator, with a header row or none."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from bm25cli.evaluation.text import fault

_HEADER_WITHIN = 10  # rows; a title may stand above it
_FIRST_SEPARATOR = re.compile(r'\s*(?:"[^"]*"|[^\s,;|]*)([,;|])')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def table_rows(
    path: str,
    lines: Sequence[tuple[int, str]],
    columns: Sequence[Collection[str]],
    split_at_spaces: Callable[[str], list[str]],
) -> Iterator[tuple[int, str, list[str]]]:
    """The number, text and cells of each row. Under a header that names all `columns`, the cells are just those."""
    lines = [(number, line) for number, line in lines if line.strip(' \t,;|"') and not _is_remark(line)]
    separator = _separator(lines)
    places: list[int] = []
    for at, (number, line) in enumerate(lines[:_HEADER_WITHIN]):
        cells = _cells(path, number, line, separator) if separator else line.split()
        names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
        found = [next((names.index(name) for name in column if name in names), -1) for column in columns]
        if -1 not in found:
            places, width, lines = found, len(cells), lines[at + 1 :]
            break
    for number, line in lines:
        if not separator or separator not in line:
            yield number, line, split_at_spaces(line.strip())
            continue
        cells = _cells(path, number, line, separator)
        if not places:
            yield number, line, [cell for cell in cells if cell]
        elif any(cells[width:]):
            raise fault(path, number, f"more cells than the header has; put quotes around a {separator!r}", line)
        else:
            yield number, line, [cells[place] for place in places if place < len(cells)]


def _is_remark(line: str) -> bool:
    return line.startswith("# ") or line.strip() == "#" or re.fullmatch(r'"?sep=."?', line) is not None


def _separator(lines: Sequence[tuple[int, str]]) -> str:
    """The sign that ends the first cell of most rows; empty for spaces."""
    signs = [
        "\t" if "\t" in line.strip() else match[1] if (match := _FIRST_SEPARATOR.match(line)) else ""
        for _, line in lines[:100]
    ]
    return max(("\t", ",", ";", "|", ""), key=signs.count)


def _cells(path: str, number: int, line: str, separator: str) -> list[str]:
    if line.count('"') % 2 and (line.startswith('"') or separator + '"' in line):
        raise fault(path, number, "a quote opens a cell and is not closed; keep each row on one line", line)
    if separator == "\t":
        cells = [cell.strip() for cell in line.split("\t")]
        return [_unquoted(cell, cells[0].startswith('"')) for cell in cells]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise fault(path, number, str(error), line) from None


def _unquoted(cell: str, all_are_quoted: bool) -> str:
    """Between tabs, quotes mark a phrase, unless they are those that a spreadsheet puts around a quote or a comma."""
    match = _QUOTED.fullmatch(cell)
    if match and (all_are_quoted or '"' in match[1] or "," in match[1]):
        return match[1].replace('""', '"')
    return cell
