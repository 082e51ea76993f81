"""A hit's score, part by part. The rounded parts add up to the rounded score."""

from __future__ import annotations

from bm25cli.cli.escaping import visible
from bm25cli.cli.terminal.cells import clipped, padded, width
from bm25cli.cli.terminal.style import BAR, DIM, LOSS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.cli.terminal.style import Style
    from bm25cli.hits import Hit, Results, TermScore

BAR_CELLS = 10
EIGHTHS = " ▏▎▍▌▋▊▉"
SHORT_LABEL = 12
WIDEST_LABEL = 24
MOST_TERMS = 8  # beyond these, the parts of a word share a row
MOST_WORDS = 8  # beyond these, the weakest words share a row
FIELD_PLACES = {
    "definition": "a definition",
    "heading": "a heading",
    "title": "the title",
    "tag": "a tag",
    "name": "the file name",
    "folder": "a folder name",
}


def decimals(score: float) -> int:
    """Two, or enough to tell a small score from nothing."""
    return 2 if abs(score) >= 0.1 or not score else 4 if abs(score) >= 0.001 else 6


def rounded(score: float) -> str:
    return f"{score:.{decimals(score)}f}"


def apportion(parts: Sequence[float], score: float) -> list[int]:
    """The parts in units of the score's last printed digit, rounded so that they add up to it."""
    exact = [part * 10 ** decimals(score) for part in parts]
    units = [round(part) for part in exact]
    short = int(rounded(score).replace(".", "")) - sum(units)
    step = 1 if short > 0 else -1
    for at in sorted(range(len(parts)), key=lambda at: (units[at] - exact[at]) * step)[: abs(short)]:
        units[at] += step
    return units


class Row:
    def __init__(self, label: str, units: int | None = None, term: TermScore | None = None, note: str = "") -> None:
        self.label = label
        self.units = units
        self.term = term
        self.note = note


class Breakdown:
    """Draws the breakdowns of one list of hits. Their bars share a scale, so hits can be compared at a glance."""

    def __init__(self, results: Results, style: Style, explain: bool) -> None:
        self._results = results
        self._style = style
        self._explain = explain
        self._full_bar = 0.0
        self._label_cells = 0

    def lines(self, hit: Hit, cells: int) -> Iterator[str]:
        style, digits = self._style, decimals(hit.score)
        rows = self._rows(hit)
        shares = {row: row.units / 10**digits for row in rows if row.units is not None}
        self._full_bar = max([self._full_bar, *map(abs, shares.values())])
        widest = max((width(row.label) for row in shares), default=0)
        self._label_cells = max(self._label_cells, min(widest, WIDEST_LABEL, cells // 3))
        number_cells = max([digits + 3, *(len(f"{share:.{digits}f}") for share in shares.values())])
        room = cells - self._label_cells - BAR_CELLS - number_cells - 3
        for row in rows:
            if row not in shares:
                yield style(clipped(row.label, cells), DIM if row.label[0] in "├└ " else "")
                continue
            share = shares[row]
            fits = row.term is not None or width(row.label) <= self._label_cells
            label = padded(clipped(row.label, self._label_cells), self._label_cells)
            bar = style(self._bar(abs(share)), LOSS if share < 0 else BAR)
            detail = _detail(row.term, room) if row.term else clipped(row.note if fits else f"   {row.label}", room)
            label = style(label, DIM) if label[0] in "├└" else label
            yield f"{label}  {bar} {share:{number_cells}.{digits}f}{style(detail, DIM)}"
            if self._explain and row.term:
                yield from (style(f"    {line}", DIM) for line in self._inputs(row.term))

    def _bar(self, share: float) -> str:
        eighths = max(1, round(share / self._full_bar * BAR_CELLS * 8)) if share else 0
        return ("█" * (eighths // 8) + EIGHTHS[eighths % 8].strip()).ljust(BAR_CELLS)

    def _rows(self, hit: Hit) -> list[Row]:
        terms, adjustments = hit.terms, hit.adjustments
        units = apportion([*(term.score for term in terms), *(each.score for each in adjustments)], hit.score)
        words: dict[str, list[Row]] = {}
        for term, share in zip(terms, units, strict=False):
            words.setdefault(term.word or term.term, []).append(Row(_label(term.term), share, term))
        ranked = sorted(words.items(), key=lambda word: -_total(word[1]))
        shown = len(ranked) if self._explain or len(ranked) <= MOST_WORDS else MOST_WORDS - 1
        folded = not self._explain and len(terms) > MOST_TERMS
        rows = [row for word, parts in ranked[:shown] for row in _word_rows(word, parts, folded)]
        if rest := ranked[shown:]:
            names = ", ".join(_label(word) for word, _ in rest)
            rows.append(Row(f"{len(rest)} more", sum(_total(parts) for _, parts in rest), note=f"   {names}"))
        if hit.stages:
            from bm25cli.cli.terminal.stages import staged_rows

            return staged_rows(hit, rows, list(zip(adjustments, units[len(terms) :], strict=True)), self._explain)
        return rows + [Row(each.reason, share) for each, share in zip(adjustments, units[len(terms) :], strict=True)]

    def _inputs(self, term: TermScore) -> Iterator[str]:
        results = self._results
        yield (
            f"term {_label(term.term)}: weight {term.weight:.4g}, "
            f"idf {term.idf:.4f} from df {term.df:,} of N {results.documents:,}"
        )
        frequency = 0.0
        for each in term.fields:
            norm = 1 - each.b + (each.b * each.length / each.average if each.average else each.b)
            adds = each.weight * each.count / norm if norm else 0.0
            frequency += adds
            yield (
                f"{each.field}: count {each.count:,}, weight {each.weight:.4g}, length {each.length:,}, "
                f"average {each.average:.2f}, b {each.b:.4g} → {adds:.4f}"
            )
        source = f"tf′ {frequency:.4f}" if term.fields else f"count {term.tf:,}"
        yield f"tf {term.tf_part:.4f} from {source} and k1 {results.k1:.4g}"


def _word_rows(word: str, parts: list[Row], folded: bool) -> list[Row]:
    """A word's own row, and under it its parts or characters."""
    whole = _whole(word, parts)
    others = [row for row in parts if row is not whole]
    head = whole or Row("")
    head.label = _label(word)
    if folded and len(others) > 1:
        names = " ".join(row.label for row in others)
        if whole is None:
            return [Row(head.label, _total(others), note=f"   from {names}")]
        if width(names) <= SHORT_LABEL:
            return [head, Row(f"└ {names}", _total(others))]
        return [head, Row(f"└ {len(others)} parts", _total(others), note=f"   {names}")]
    for row in others:
        row.label = ("└ " if row is others[-1] else "├ ") + row.label
    return [head, *others]


def _whole(word: str, parts: list[Row]) -> Row | None:
    """The row of the term that spells the whole word, but for its ending."""
    longest = max(parts, key=lambda row: _letters(row.label))
    if width(word) > len(word):  # Chinese, which has no endings
        return longest if _letters(longest.label) >= _letters(word) else None
    rest = sum(_letters(row.label) for row in parts if row is not longest)
    is_joined = _letters(longest.label) >= rest and all(row.label[:-1] in longest.label for row in parts)
    return longest if len(parts) == 1 or (is_joined and len(word.split()) == 1 and len(parts) > 2) else None


def _label(text: str) -> str:
    return visible(text).replace("\t", " ") or "?"


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _total(rows: list[Row]) -> int:
    return sum(row.units or 0 for row in rows)


def _detail(term: TermScore, cells: int) -> str:
    """As much of the formula and the counts as there is room for."""
    weight = "" if term.weight == 1 else f"{term.weight:.2f} × "
    formula = f" = {weight}idf {rounded(term.idf)} × tf {term.tf_part:.2f}"
    origin = [] if term.origin == "query" else [term.origin]
    brief = _counts(term, {})
    for counts in (_counts(term, FIELD_PLACES), brief, brief[:1], []):
        remarks = ", ".join(origin + counts)
        detail = f"{formula}  ({remarks})" if remarks else formula
        if len(detail) <= cells:
            return detail
    return formula


def _counts(term: TermScore, places: dict[str, str]) -> list[str]:
    counts = {each.field: each.count for each in term.fields if each.count}
    in_text = counts.pop("body", 0) if counts else term.tf
    said = [] if not in_text else ["once" if in_text == 1 else f"{in_text:,} times"]
    for field, count in counts.items():
        number = f"{count} " if in_text > 1 and field not in ("name", "folder") else ""
        said.append(f"{number}in {places[field]}" if field in places else field)
    return said
