"""Turns changes into the reading that they call for."""

from __future__ import annotations

import os
from bisect import bisect_left
from itertools import accumulate

from bm25cli.indexing.freshness import read_signatures
from bm25cli.indexing.listing import Lister
from bm25cli.indexing.reuse import Former, find_reuse, start_of
from bm25cli.kernels.buffers import nul_ended
from bm25cli.sources.compressed import CopySource
from bm25cli.store.catalog import PENDING
from bm25cli.store.container import numbers
from bm25cli.store.location import TREE
from bm25cli.store.merge_policy import segments_to_merge
from bm25cli.store.traits import Traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from bm25cli.indexing.freshness import Changes
    from bm25cli.kernels.buffers import Buffer
    from bm25cli.sources.signature import Signature
    from bm25cli.store.draft import Draft, DraftSegment


class Known:
    """A file that has been inspected, of which `ranges` are to be read: start, end, and the line ends before start."""

    def __init__(self, signature: Signature, traits: Traits, size: int) -> None:
        self.signature = signature
        self.traits = traits
        self.size = size  # of its text
        self.ranges: list[tuple[int, int, int]] = []


class Plan:
    """Each file in `whole` and `parts` is pending in the draft until all of its reading is done."""

    def __init__(self, draft: Draft, changes: Changes, merge: bool) -> None:
        self.draft = draft
        self.whole: dict[int, int] = {}  # file: size
        self.parts: dict[int, Known] = {}
        came, went = self._relist(changes)
        changed = (changes.files - went).intersection(draft.paths) if changes.files else set()
        formers = self._detach(self._numbers(changed | went))
        if came or went:
            draft.set_paths(sorted([*(path for path in draft.paths if path not in went), *came]))
        self._schedule(self._numbers(changed | came), formers)
        self.indexed = len(changed | came)
        self.removed = len(went)
        self.merged = 0  # segments
        fresh = self.size
        if merge:
            self._merge()
        # Halfway through a merge, files that the last commit held are missing.
        self.may_commit_early = self.size <= 2 * fresh

    @property
    def size(self) -> int:
        return sum(self.whole.values()) + sum(
            end - start for part in self.parts.values() for start, end, _ in part.ranges
        )

    def _relist(self, changes: Changes) -> tuple[set[bytes], set[bytes]]:
        draft = self.draft
        if draft.location.holds == TREE:
            return Lister(draft).relist(changes) if changes.folders or changes.rules else (set(), set())
        # What was named once stays until it changes, as nothing else would ever remove it.
        outdated = {draft.paths[file] for file in self._changed(range(len(draft.paths)))}
        return changes.named.difference(draft.paths), outdated - changes.files - changes.named

    def _numbers(self, paths: Collection[bytes]) -> list[int]:
        if len(paths) == len(self.draft.paths):
            return list(range(len(paths)))
        return sorted(bisect_left(self.draft.paths, path) for path in paths)

    def _signatures(self, files: Iterable[int]) -> Buffer:
        location = self.draft.location
        paths = [self.draft.paths[file] for file in files]
        starts = numbers(accumulate([len(path) + 1 for path in paths], initial=0), "I")
        return read_signatures(location.root, memoryview(nul_ended(paths)), starts, location.options.follow)

    def _changed(self, files: Collection[int]) -> list[int]:
        found = self._signatures(files)
        return [
            file for at, file in enumerate(files) if tuple(found[4 * at : 4 * at + 4]) != self.draft.signature(file)
        ]

    def _detach(self, files: list[int]) -> dict[int, Former]:
        """Empties the files. Returns by inode those whose extents may serve again."""
        draft = self.draft
        formers = {}
        blank = Traits().fields()
        for file, extents in draft.detach(files).items():
            signature, traits = draft.signature(file), draft.traits(file)
            if extents and (traits.resume or traits.copy):
                formers[signature[3]] = Former(draft.paths[file], signature, traits, extents)
            draft.set_file(file, PENDING, blank)
        return formers

    def _schedule(self, files: list[int], formers: dict[int, Former]) -> None:
        draft = self.draft
        found = self._signatures(files)
        self.whole.update(zip(files, [size if size > 0 else 0 for size in found[::4].tolist()], strict=False))
        for file, inode in zip(files, found[3::4].tolist(), strict=False) if formers else ():
            former = formers.pop(inode, None)
            reuse = former and find_reuse(former, draft.paths[file], draft.location)
            if not reuse:
                continue
            del self.whole[file]
            for segment, extent in reuse.kept:
                segment.owners[extent] = file
            if reuse.traits.copy:
                draft.set_file(file, reuse.signature, reuse.traits.fields())
            else:
                self.parts[file] = Known(reuse.signature, reuse.traits, reuse.signature[0])
                self.parts[file].ranges.append((reuse.start, reuse.signature[0], reuse.line))

    def _merge(self) -> None:
        """Segments are merged by reading their live text again: that is about as fast as merging their lists, needs
        no second way of writing a segment, and leaves nothing behind of what was deleted."""
        draft = self.draft
        sizes = [segment.sizes(len(draft.paths)) for segment in draft.segments]
        alive = [(segment, size) for segment, size in zip(draft.segments, sizes, strict=True) if size[0]]
        chosen = [alive[number][0] for number in segments_to_merge([size for _, size in alive], self.size)]
        self.merged = len(chosen)
        files = sorted({owner for segment in chosen for owner in segment.owners} - {-1, *self.parts})
        changed = self._changed(files)
        self._schedule(changed, self._detach(changed))
        self.indexed += len(changed)
        for segment in chosen:
            for extent, file in enumerate(segment.owners):
                if file >= 0:
                    self._read_again(file, segment, extent)
        for part in self.parts.values():
            joined: list[tuple[int, int, int]] = []
            for start, end, line in sorted(part.ranges):
                if joined and joined[-1][1] == start:
                    start, _, line = joined.pop()
                joined.append((start, end, line))
            part.ranges = joined

    def _read_again(self, file: int, segment: DraftSegment, extent: int) -> None:
        draft = self.draft
        if file not in self.parts:
            signature, traits = draft.signature(file), draft.traits(file)
            size = signature[0]
            if traits.copy:
                with CopySource(os.path.join(draft.location.folder, traits.copy)) as copy:
                    size = copy.size
            self.parts[file] = Known(signature, traits, size)
            draft.set_file(file, PENDING, Traits().fields())
        start = start_of((segment, extent))
        self.parts[file].ranges.append(
            (start, start + segment.file.of_extent("bytes", extent), segment.first_lines[extent])
        )
        segment.owners[extent] = -1
