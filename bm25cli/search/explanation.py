"""Why one place scores what it does, or why it is no hit."""

from __future__ import annotations

import os
from itertools import islice

from bm25cli.errors import Bm25Error
from bm25cli.hits import Printable, Results
from bm25cli.search.execution import REQUIRED, Execution
from bm25cli.search.files.positions import PassageFinder
from bm25cli.search.filters import Filters, selected_files
from bm25cli.search.ranked import ranked_hits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.hits import Hit
    from bm25cli.search.context import Context
    from bm25cli.search.files.snapshot import Snapshot, View
    from bm25cli.search.passages import PassageHit
    from bm25cli.search.query import Clause

DEEPEST_RANK = 10_000


class Explanation(Printable):
    def __init__(self, results: Results, hit: Hit | None = None, reason: str = "") -> None:
        self.results = results
        self.hit = hit  # its rank is 0 if it is deeper than 10,000
        self.reason = reason  # why it is no hit


def split_place(place: str) -> tuple[str, int | None]:
    """FILE or FILE:LINE."""
    path, _, line = place.rpartition(":")
    if not os.path.lexists(place) and path and line.isascii() and line.isdigit() and len(line) < 20:
        place, number = path, int(line)
    else:
        number = None
    if not os.path.lexists(place):
        raise Bm25Error(f"{place}: No such file or directory")
    return place, number


def passage_at(view: View, file: int, line: int) -> tuple[int, int]:
    """The shard and the passage that hold a line."""
    if line < 1 or not view.reader.lines(file, line, line):
        raise Bm25Error(f"{view.label(file)} has no line {line}")
    return PassageFinder(view, file).of_line(line)


def locate(context: Context, place: str) -> tuple[int, int, int | None] | str:
    """The view, the file and the line; or why the search leaves the whole file out."""
    path, line = split_place(place)
    located = context.snapshot.locate(path)
    if located is None:
        return _why_not_listed(context.snapshot, path)
    number, file = located
    view = context.snapshot.views[number]
    if not view.extents_of(file):
        return f"it is not searched: {view.catalog.traits(file).skipped or 'it is empty'}"
    if not selected_files(context.snapshot, context.options)[number][file]:
        return "a glob or a file type leaves it out"
    return number, file, line


def explain(context: Context, place: str) -> Explanation:
    results = Results()
    results.k1, results.documents = context.model.k1, context.documents
    located = locate(context, place)
    if isinstance(located, str):
        return Explanation(results, reason=located)
    number, file, line = located
    view = context.snapshot.views[number]
    wanted = None if line is None else passage_at(view, file, line)
    filters = Filters(context, [])
    execution = filters.execution()
    alone = execution.best_in(number, file) if wanted is None else execution.at(number, *wanted)
    by_file = context.options.unit == "file"
    if alone is None and not (by_file and execution.best_in(number, file)):
        return Explanation(results, reason=_why_no_hit(context, number, file, wanted))
    for rank, hit in enumerate(islice(ranked_hits(context, results), None if by_file else DEEPEST_RANK), 1):
        if hit.view is view and hit.file == file and (by_file or wanted in (None, hit.place)):
            hit.rank = rank
            return Explanation(results, hit)
    return Explanation(results, alone)


def _why_not_listed(snapshot: Snapshot, path: str) -> str:
    from bm25cli.sources.walk import Walker

    if os.path.isdir(path):
        raise Bm25Error(f"{path} is a folder; name a file, or FILE:LINE")
    absolute = os.fsencode(os.path.join(os.path.realpath(os.path.dirname(path) or "."), os.path.basename(path)))
    for view in snapshot.views:
        folder = os.path.join(view.place.folder, b"")
        if absolute.startswith(folder) and view.place.keeper and not view.place.files:
            reason = Walker(view.place.folder, view.place.keeper.location.options).why_left_out(absolute[len(folder) :])
            return f"it is not searched: {reason or 'it is newer than the index'}"
    return "it is outside the folder that is searched"


def _why_no_hit(context: Context, view: int, file: int, place: tuple[int, int] | None) -> str:
    def holder(roles: list[tuple[Clause, int]]) -> PassageHit | None:
        execution = Execution(context, roles)
        return execution.best_in(view, file) if place is None else execution.at(view, *place)

    what = "the file" if place is None else "this passage"
    words = [clause for clause in context.clauses if clause.is_required]
    absent = [clause for clause in (*words, *context.must) if not holder([(clause, REQUIRED)])]
    if words and all(clause in absent for clause in words if clause.weight or not clause.is_stop_word):
        together = ", with its parts together and in order" if any(clause.needs_order for clause in words) else ""
        return f"{what} has no word of the query{together}"
    if lacking := [clause.word for clause in absent if context.options.require_all or clause in context.must]:
        return f"{what} lacks {', '.join(lacking)}"
    if barred := [clause.word for clause in context.must_not if holder([(clause, REQUIRED)])]:
        return f"{what} has {', '.join(barred)}, which --not rules out"
    if context.options.since or context.options.until or context.options.level:
        return "its time or its level does not pass the filter"
    return "no one passage has all of the required words"
