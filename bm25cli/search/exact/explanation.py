"""Why a line is a hit of an exact search, with its score, or why it is none."""

from __future__ import annotations

from itertools import islice

from bm25cli.search.exact.scanning import NO_PASSAGE
from bm25cli.search.explanation import DEEPEST_RANK, Explanation, locate, passage_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.hits import Results
    from bm25cli.search.exact.indexed import ExactSearch


def explain_line(search: ExactSearch, place: str, results: Results) -> Explanation:
    located = locate(search.scoring.context, place)
    if isinstance(located, str):
        return Explanation(results, reason=located)
    number, file, line = located
    view = search.views[number]
    if line is not None:
        passage_at(view, file, line)  # refuses a line that the file does not have
    key = view.scope.base + file
    for rank, hit in enumerate(islice(search.hits(), DEEPEST_RANK), 1):
        if hit.row[2] == key and line in (None, hit.line):
            hit.rank = rank
            return Explanation(results, hit)
    for mask in search.scoring.allowed:
        mask[:] = bytes(len(mask))
    search.scoring.allowed[number][file] = 1
    found = next((hit for hit in search.hits() if line in (None, hit.line)), None)
    return Explanation(results, found, "" if found else _why_no_hit(search, number, file, line))


def _why_no_hit(search: ExactSearch, number: int, file: int, line: int | None) -> str:
    options, view = search.options, search.views[number]
    if line is None:
        is_filtered = options.must or options.must_not or search.scoring.records
        which = "fails to match" if options.invert else "matches"
        return f"no line of the file {which} the pattern" + (" and passes the filters" if is_filtered else "")
    text = view.reader.lines(file, line, line)[0]
    raw = text.data + text.ending
    if not any(search.find(raw)):
        return "the line matches the pattern, and -v is given" if options.invert else "the line does not match"
    for clause in search.words_against((0, 0, view.scope.base + file, line, 0, raw, number, 0, NO_PASSAGE)):
        is_lacking = clause in search.scoring.context.must
        return f"the line lacks {clause.word}" if is_lacking else f"the line has {clause.word}, which --not rules out"
    return "its time or its level does not pass the filter"
