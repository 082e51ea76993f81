"""What narrows a search's hits without changing their scores."""

from __future__ import annotations

import os

from bm25cli.kernels.buffers import zeros
from bm25cli.search.execution import EXCLUDED, FINDS, REQUIRED, Execution, scoring_roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.options import SearchOptions
    from bm25cli.search.context import Context
    from bm25cli.search.files.snapshot import Snapshot, View
    from bm25cli.search.logs.record_filter import RecordFilter
    from bm25cli.search.query import Clause
    from bm25cli.sources.selection import FileSelector

    Masks = list[bytearray]  # a flag for each file of each view


def selected_files(snapshot: Snapshot, options: SearchOptions) -> Masks:
    """Those that the globs and types let through. As in ripgrep, a file that was named always is."""
    masks = [bytearray(view.in_scope) for view in snapshot.views]
    if options.globs or options.types or options.types_not:
        for view, mask in zip(snapshot.views, masks, strict=True):
            selector = path_selector(options, view.place.prefix)
            if not view.place.files:
                _narrow(view, selector, mask)
    return masks


def _narrow(view: View, selector: FileSelector, mask: bytearray) -> None:
    catalog = view.catalog
    for files in view.ranges():
        mask[files.start : files.stop] = selector.taken_files(view.joined_relatives(files))
    if selector.may_exclude_folders:
        for folder in selector.excluded_folders(view.relatives(catalog.folders_below(view.place.within))):
            files = catalog.files_below(view.place.rooted(folder))
            mask[files.start : files.stop] = bytes(len(files))


def path_selector(options: SearchOptions, folder: str) -> FileSelector:
    """Judges the paths below a folder. Globs are anchored at the current folder, if PATH is in it, or else at PATH."""
    from bm25cli.sources.selection import FileSelector

    here = os.path.relpath(folder or ".").replace(os.sep, "/")
    lead = "" if here == "." or here.partition("/")[0] == ".." else here + "/"
    return FileSelector(options.globs, options.types, options.types_not, os.fsencode(lead))


class Filters:
    def __init__(self, context: Context, notes: list[str]) -> None:
        self.context = context
        options = context.options
        scoring = [clause for clause in context.clauses if clause.weight]
        required = [clause for clause in context.clauses if clause.is_required] if options.require_all else []
        self.unfiltered_roles = scoring_roles(context)
        self.roles = self.unfiltered_roles
        self.is_narrowing = bool(required or context.must or context.must_not)
        self.allowed: Masks | None = None
        self.records: RecordFilter | None = None
        if options.globs or options.types or options.types_not or self.is_narrowing or limit_per_file(options):
            self.allowed = selected_files(context.snapshot, options)
        if options.since or options.until or options.level or options.sort == "time":
            from bm25cli.search.logs.record_filter import RecordFilter

            self.records = RecordFilter(context, self.allowed, notes)
        if self.allowed and (options.by_file or options.unit == "file") and options.syntax == "words":
            for clause in (*required, *context.must):
                self.allowed = self.files_with([(clause, REQUIRED)], self.allowed)
            for clause in context.must_not:
                for mask, held in zip(self.allowed, self.files_with([(clause, REQUIRED)], self.allowed), strict=True):
                    mask[:] = (int.from_bytes(mask) ^ int.from_bytes(held)).to_bytes(len(mask))
        elif self.is_narrowing:
            self.roles = [(clause, FINDS | (REQUIRED if clause in required else 0)) for clause in scoring]
            self.roles += [(clause, REQUIRED) for clause in (*required, *context.must) if clause not in scoring]
            self.roles += [(clause, EXCLUDED) for clause in context.must_not]
        self.is_narrowing |= bool(options.globs or options.types or options.types_not or self.records)

    def execution(self, order: str = "score") -> Execution:
        return Execution(self.context, self.roles, self.allowed, order, records=self.records)

    def files_with(self, roles: Sequence[tuple[Clause, int]], among: Masks) -> Masks:
        """The files that have a passage which fits the roles and passes the filters on records."""
        snapshot = self.context.snapshot
        if len(roles) == 1 and not roles[0][0].needs_order and self.records is None:
            found = []
            for view, mask in zip(snapshot.views, among, strict=True):
                values = zeros("I", len(mask))
                for shard in view.shards:
                    shard.add_values_by_file(snapshot.cursor, roles[0][0].terms[0].key, values)
                found.append(bytearray(map(min, mask, values)))
            return found
        unseen = [bytearray(mask) for mask in among]
        found = [bytearray(len(mask)) for mask in among]
        for hit in Execution(self.context, roles, unseen, "path", records=self.records).hits(1024):
            unseen[hit.candidate[5]][hit.file] = 0
            found[hit.candidate[5]][hit.file] = 1
        return found


def limit_per_file(options: SearchOptions) -> int | None:
    return 1 if options.by_file else options.max_count
