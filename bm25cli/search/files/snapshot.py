"""The files under the PATHs at one moment, with their exact statistics. It hides segments and deletions."""

from __future__ import annotations

import os

from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.cuts import Cuts
from bm25cli.kernels.postings import Cursor
from bm25cli.kernels.postings_writer import list_of
from bm25cli.kernels.shards import Scope, Shard
from bm25cli.kernels.stretches import Stretches
from bm25cli.search.files.reading import TextReader
from bm25cli.store.location import INPUT
from bm25cli.store.segment import TOTALS
from bm25cli.store.traits import BINARY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.kernels.packing import Pages
    from bm25cli.kernels.shards import Segment, TermKey
    from bm25cli.search.files.places import Place
    from bm25cli.search.files.reading import Text
    from bm25cli.store.catalog import Catalog


class View:
    """Those files of a catalog that one place stands for."""

    def __init__(self, place: Place, catalog: Catalog, base: int, covered: Sequence[View]) -> None:
        self.place = place
        self.catalog = catalog
        self._skip = len(place.rooted(b""))
        self._labels: dict[int, str] = {}
        self._cuts: Cuts | None = None
        self.in_scope = in_scope = bytearray(max(catalog.files, 1))
        if place.files:
            for path in place.files:
                in_scope[catalog.find_file(place.rooted(path))] = 1
        else:
            files = catalog.files_below(place.within)
            in_scope[files.start : files.stop] = b"\1" * len(files)
        # A file that two PATHs lead to counts once.
        for view in covered:
            if view.place.encloses(place):
                for file in list(self.files()):
                    in_scope[file] = view.find(self.absolute(file)) < 0
            elif place.encloses(view.place):
                for file in view.files():
                    if (own := self.find(view.absolute(file))) >= 0:
                        in_scope[own] = 0
        mask = memoryview(in_scope)
        self.shards = [Shard(file.segment, catalog.owners(at), mask) for at, file in enumerate(catalog.segments)]
        self.folder_row = max(catalog.find_folder(place.within), catalog.files)
        self.scope = Scope(self.shards, catalog.names.segment, mask, self.folder_row, base)
        self.reader = TextReader(self)
        self.has_running_text = place.holds != INPUT  # each line of standard input stands alone

    def ranges(self) -> Iterator[range]:
        end = 0
        while (start := self.in_scope.find(1, end)) >= 0:
            end = self.in_scope.find(0, start)
            end = len(self.in_scope) if end < 0 else end
            yield range(start, end)

    def files(self) -> Iterator[int]:
        for files in self.ranges():
            yield from files

    def logs(self) -> list[int]:
        """The files that have records, in order."""
        catalog = self.catalog
        files = {file for at, segment in enumerate(catalog.segments) if segment.records for file in catalog.owners(at)}
        in_scope = [file for file in sorted(files) if 0 <= file < catalog.files and self.in_scope[file]]
        return [file for file in in_scope if catalog.traits(file).log_format]

    def relative(self, file: int) -> bytes:
        """Below the place's folder."""
        return self.catalog.path(file)[self._skip :]

    def relatives(self, rows: range) -> list[bytes]:
        return self.joined_relatives(rows).split(b"\0")[:-1]

    def joined_relatives(self, rows: range) -> bytes:
        """Each ends in a NUL. The rows must be below the place's folder."""
        paths = self.catalog.joined_paths(rows.start, rows.stop)
        return paths[self._skip :].replace(b"\0" + self.place.rooted(b""), b"\0") if self._skip else paths

    def absolute(self, file: int) -> bytes:
        return os.path.join(self.catalog.root, self.catalog.path(file))

    def label(self, file: int) -> str:
        """The path as it is printed."""
        label = self._labels.get(file)
        if label is None:
            path, place = self.relative(file), self.place
            label = self._labels[file] = place.files[path] if place.files else place.prefix + os.fsdecode(path)
        return label

    def labels(self) -> Iterator[tuple[int, str]]:
        for files in self.ranges():
            if self.place.files:
                yield from ((file, self.label(file)) for file in files)
            else:
                labels = [self.place.prefix + os.fsdecode(path) for path in self.relatives(files)]
                yield from zip(files, labels, strict=False)

    def find(self, absolute: bytes) -> int:
        """The number of the file with this real path, or -1 if it is not in the view."""
        root = os.path.join(self.catalog.root, b"")
        file = self.catalog.find_file(absolute[len(root) :]) if absolute.startswith(root) else -1
        return file if file >= 0 and self.in_scope[file] else -1

    def extents_of(self, file: int) -> list[tuple[int, int]]:
        """Shard and extent numbers, from the file's start to its end."""
        found = self.scope.extents_of(file)
        if len(found) > 1:
            found.sort(key=lambda extent: self.catalog.segments[extent[0]].of_extent("start", extent[1]))
        return found

    def passages_of(self, shard: int, extent: int) -> range:
        segment = self.shards[shard].segment
        segment.load()
        return range(segment.firsts.get(extent), segment.end_of(extent))

    def stretches(self) -> Stretches:
        sections = self.catalog.names.sections
        return Stretches(
            self.catalog.root, sections.pages, sections.place("paths")[0], sections.place("path starts")[0]
        )

    def spans_in(self, file: int, text: Text) -> list[tuple[int, int, int]]:
        """The start, end and field of each span of a passage, as kernels/cuts.py has them."""
        cuts = self._cuts = self._cuts or Cuts()
        traits = self.catalog.traits(file)
        if traits.log_format:
            from bm25cli.analysis.logs import record_cutter

            record_cutter(traits.log_format).cut(text.data, cuts)
        else:
            from bm25cli.analysis.structure import cutter_for

            cutter_for(traits.content_name(self.catalog.path(file))).cut(text.data, cuts, text.offset == 0)
        return [(cuts.spans[at], cuts.spans[at + 1], cuts.spans[at + 2]) for at in range(0, 3 * cuts.span_count, 3)]

    def totals(self) -> list[int]:
        """Those of `TOTALS`; then the files, and the words of their names and of their folders below the place."""
        totals = [0] * len(TOTALS)
        for shard, file in zip(self.shards, self.catalog.segments, strict=True):
            is_mostly_live = 2 * shard.live_extents > file.extents
            for at, name in enumerate(TOTALS if shard.live_extents else ()):
                if shard.live_extents == file.extents or not file.totals[at]:
                    totals[at] += file.totals[at]
                else:
                    part = shard.total(file.column("extent " + name), not is_mostly_live)
                    totals[at] += file.totals[at] - part if is_mostly_live else part
        names = self.catalog.names
        names.segment.load()
        lengths = names.segment.lengths
        files = self.in_scope.count(1)
        if files == self.catalog.files:
            name_words = names.totals[TOTALS.index("definition")]
            words = names.totals[TOTALS.index("words")] - lengths.total(files, self.catalog.rows)
        else:
            name_words = sum(names.column("definition").total(rows.start, rows.stop) for rows in self.ranges())
            words = sum(lengths.total(rows.start, rows.stop) for rows in self.ranges())
        return [*totals, files, name_words, words - name_words - files * lengths.get(self.folder_row)]

    def problems(self) -> list[str]:
        catalog, place = self.catalog, self.place
        found = [
            f"{self.label(file) or 'standard input'}: {catalog.traits(file).problem}"
            for file in catalog.troubled()
            if 0 <= file < catalog.files and self.in_scope[file]
        ]
        for folder, reason in catalog.unreadable_folders().items() if not place.files else ():
            if not place.within or (folder + b"/").startswith(place.within + b"/"):
                label = place.prefix + os.fsdecode(folder[self._skip :])
                found.append(f"{label or '.'}: cannot be read: {reason.decode(errors='replace')}")
        return found


class Snapshot:
    def __init__(self, opened: Sequence[tuple[Place, Catalog]]) -> None:
        self.views: list[View] = []
        base = 0
        for place, catalog in opened:
            self.views.append(View(place, catalog, base, self.views))
            base += catalog.files
        columns = zip([0] * (len(TOTALS) + 3), *(view.totals() for view in self.views), strict=True)
        self.totals = dict(zip((*TOTALS, "files", "name", "folder"), map(sum, columns), strict=True))
        self.problems = [problem for view in self.views for problem in view.problems()]
        self.cursor = Cursor()

    def notes(self) -> list[str]:
        """Whoever names a binary file expects it to be searched."""
        named = [
            (view, file) for view in self.views if view.place.files and view.place.is_typed for file in view.files()
        ]
        labels = [view.label(file) for view, file in named if view.catalog.traits(file).skipped == BINARY]
        return [binary_note(labels)] if labels else []

    def averages(self, flat_records: bool) -> list[float]:
        """By field. That of a field within the text is over the passages that have it."""
        totals = self.totals
        words, passages = totals["words"], totals["passages"]
        if flat_records:
            words, passages = words - totals["record words"], passages - totals["records"]
        return [
            words / (passages or 1),
            *(totals[name] / (totals["with " + name] or 1) for name in ("definition", "heading", "title", "tag")),
            *(totals[name] / (totals["files"] or 1) for name in ("name", "folder")),
        ]

    def frequency(self, term: TermKey) -> int:
        """The number of passages that hold the term."""
        count = 0
        for view in self.views:
            count += view.scope.frequency(self.cursor, term)
        return count

    def joined(self, terms: Sequence[int]) -> TermKey:
        """One term that stands for several: its count in a passage is the sum of theirs."""
        if len(terms) == 1:
            return terms[0]
        lists: dict[Segment | None, Pages | int] = {}
        for view in self.views:
            for segment in (view.scope.names, *(shard.segment for shard in view.shards if shard.live_extents)):
                values = zeros("I", segment.passages)
                for term in terms:
                    if segment.open(self.cursor, term):
                        self.cursor.add_to(values)
                lists[segment] = list_of(values)
        return lists

    def locate(self, path: str) -> tuple[int, int] | None:
        """The view and file numbers of a path."""
        whole = os.fsencode(os.path.abspath(path))
        for number, view in enumerate(self.views):
            place, spellings = view.place, [os.path.realpath(whole)]
            typed = os.path.join(os.fsencode(os.path.abspath(place.prefix)), b"")
            # Below a followed link, the index knows a file by the path that led to it.
            if whole.startswith(typed) and not (place.files and place.is_typed):
                spellings.insert(0, os.path.join(place.folder, whole[len(typed) :]))
            for absolute in spellings:
                if (file := view.find(absolute)) >= 0:
                    return number, file
        return None

    def close(self) -> None:
        for view in self.views:
            view.reader.close()


def binary_note(labels: Sequence[str]) -> str:
    others = f" and {len(labels) - 1:,} more" if len(labels) > 1 else ""
    return f"{labels[0] or 'standard input'}{others}: binary, so not searched"
