"""The next state of an index, while it is being put together, and its commit."""

from __future__ import annotations

import os
from array import array
from itertools import accumulate, chain

from bm25cli.kernels.buffers import nul_ended
from bm25cli.kernels.cuts import DEFINITION, Cuts
from bm25cli.kernels.shards import Shard
from bm25cli.store.catalog import MANIFEST, PENDING
from bm25cli.store.container import Sections, make_room_for, numbers, write_sections
from bm25cli.store.location import new_name, remove_unused
from bm25cli.store.segment import TOTALS, SegmentFile
from bm25cli.store.segment_writer import SegmentWriter
from bm25cli.store.traits import Fields, Traits, encode_traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.sources.signature import Signature
    from bm25cli.store.catalog import Catalog
    from bm25cli.store.location import Location


class DraftSegment:
    def __init__(self, name: str, file: SegmentFile, owners: array[int], first_lines: array[int]) -> None:
        self.name = name
        self.file = file
        self.owners = owners
        self.first_lines = first_lines

    def sizes(self, files: int) -> tuple[int, int]:
        """Bytes of text: live, and in all."""
        total = self.file.totals[TOTALS.index("bytes")]
        shard = Shard(self.file.segment, memoryview(self.owners[:]), memoryview(b"\1" * files))
        return total - shard.total(self.file.column("extent bytes"), False), total


class Draft:
    def __init__(self, location: Location, catalog: Catalog | None) -> None:
        self.location = location
        self.paths: list[bytes] = []
        self.folders: dict[bytes, Signature] = {b"": PENDING}
        self.rule_files: dict[bytes, Signature] = {}
        self.hiding_logs: set[bytes] = set()
        self.unreadable: dict[bytes, bytes] = {}
        self.left_out: dict[bytes, bytes] = {}
        self.segments: list[DraftSegment] = []
        self._signatures = array("q")
        self._traits = array("I")
        self._trait_numbers: dict[Fields, int] = {Traits().fields(): 0}
        self._trait_table = [Traits().fields()]
        self._names_file = ""
        self._named_folders: Collection[bytes] = ()
        if catalog is not None:
            self._copy(catalog)

    def _copy(self, catalog: Catalog) -> None:
        self.paths = catalog.paths(0, catalog.files)
        self._signatures.frombytes(catalog.sections.read("signatures", "B", 0, 32 * catalog.files))
        values = iter(catalog.sections.read("signatures", "q", 4 * catalog.files).tolist())
        signatures = zip(values, values, values, values, strict=False)
        self.folders = dict(zip(catalog.paths(catalog.files, catalog.rows), signatures, strict=False))
        self.rule_files = catalog.rule_files()
        self.hiding_logs = set(catalog.folders_hiding_logs())
        self.unreadable = catalog.unreadable_folders()
        self.left_out = catalog.left_out()
        self._traits.frombytes(catalog.sections.read("traits"))
        count = max(self._traits, default=0) + 1
        self._trait_table = [catalog.traits_numbered(number).fields() for number in range(count)]
        self._trait_numbers = {fields: number for number, fields in enumerate(self._trait_table)}
        self._names_file = os.fsdecode(catalog.manifest.names_file)
        self._named_folders = set(self.folders)
        lines = catalog.sections.read("first lines", "q")
        for number, (name, file) in enumerate(zip(catalog.segment_names, catalog.segments, strict=True)):
            first_lines = lines[catalog.first_extents[number] : catalog.first_extents[number + 1]]
            owners = array("i", catalog.owners(number).tobytes())
            self.segments.append(DraftSegment(name, file, owners, array("q", first_lines.tobytes())))

    def signature(self, file: int) -> Signature:
        size, modified, changed, inode = self._signatures[4 * file : 4 * file + 4]
        return size, modified, changed, inode

    def traits(self, file: int) -> Traits:
        return Traits(*self._trait_table[self._traits[file]])

    def set_file(self, file: int, signature: Signature, traits: Fields) -> None:
        self._signatures[4 * file : 4 * file + 4] = array("q", signature)
        number = self._trait_numbers.setdefault(traits, len(self._trait_table))
        if number == len(self._trait_table):
            self._trait_table.append(traits)
        self._traits[file] = number

    def detach(self, files: Collection[int]) -> dict[int, list[tuple[DraftSegment, int]]]:
        """Takes their extents from the files, and returns them."""
        taken: dict[int, list[tuple[DraftSegment, int]]] = {file: [] for file in files}
        for segment in self.segments if files else ():
            if not taken.keys().isdisjoint(segment.owners):
                for extent, owner in enumerate(segment.owners):
                    if owner in taken:
                        taken[owner].append((segment, extent))
                        segment.owners[extent] = -1
        return taken

    def set_paths(self, paths: list[bytes]) -> None:
        """Renumbers the files. `paths` is sorted; new ones are pending."""
        self._names_file = ""
        if not self.paths:
            self.paths = paths
            self._signatures = array("q", PENDING) * len(paths)
            self._traits = array("I", [0]) * len(paths)
            return
        known = {path: file for file, path in enumerate(self.paths)}
        sources = [known.get(path, -1) for path in paths]
        renumbered = [-1] * (len(self.paths) + 1)
        for file, source in enumerate(sources):
            renumbered[source] = file
        renumbered[-1] = -1
        self._signatures.extend(PENDING)
        self._traits.append(0)
        signatures = array("q", bytes(32 * len(paths)))
        for field in range(4):
            signatures[field::4] = array("q", map(self._signatures[field::4].__getitem__, sources))
        self._signatures = signatures
        self._traits = array("I", map(self._traits.__getitem__, sources))
        for segment in self.segments:
            segment.owners = array("i", map(renumbered.__getitem__, segment.owners))
        self.paths = paths

    def add_segment(self, name: str) -> DraftSegment:
        """Its extents have no owners yet."""
        make_room_for(len(self.segments))
        self._sync(name)
        file = SegmentFile(os.path.join(self.location.folder, name))
        self.segments.append(DraftSegment(name, file, array("i", [-1]) * file.extents, array("q", [0]) * file.extents))
        return self.segments[-1]

    def write_names(self, analyzer: Analyzer) -> None:
        """The table of paths is a segment with a passage for each, and the file's name as its first field."""
        if self._names_file and self._named_folders == self.folders.keys():
            return
        rows = self.paths + sorted(self.folders)
        starts = list(accumulate([len(path) + 1 for path in rows], initial=0))
        text = nul_ended(rows)
        cuts = Cuts()
        for start in starts[:-1]:
            cuts.add_passage(start, 0, 0, 0)
        for start, path in zip(starts, self.paths, strict=False):
            cuts.add_span(start + path.rfind(b"/") + 1, start + len(path), DEFINITION)
        writer = SegmentWriter(analyzer, len(text))
        writer.add(text, cuts, 0, len(text), 0, 0, False)
        name = new_name("names")
        sections = {"paths": memoryview(text), "path starts": numbers(starts, "I")}
        writer.write(os.path.join(self.location.folder, name), sections)
        self._sync(name)
        self._names_file = name
        self._named_folders = set(self.folders)

    def commit(self, version: bytes, is_last: bool) -> None:
        """Makes this the index's state, all at once. The last commit of an update removes what nothing refers to."""
        location = self.location
        segments = [segment for segment in self.segments if segment.owners.count(-1) < len(segment.owners)]
        used = sorted({0, *self._traits})
        table = [Traits(*self._trait_table[number]) for number in used]
        renumbered = {number: place for place, number in enumerate(used)}
        traits = self._traits if used[-1] < len(used) else array("I", map(renumbered.__getitem__, self._traits))

        def files_where(name: str) -> memoryview:
            wanted = {number for number, entry in enumerate(table) if getattr(entry, name)}
            return numbers([file for file, number in enumerate(traits) if number in wanted] if wanted else [], "i")

        draft = new_name("draft")
        names_file = Sections(os.path.join(location.folder, self._names_file))
        about = [version, location.root, location.shape, draft.encode(), self._names_file.encode()]
        folder_signatures = array("q", chain.from_iterable(self.folders[folder] for folder in sorted(self.folders)))
        sections: dict[str, bytes | memoryview] = {
            "about": nul_ended(about),
            "segments": nul_ended(segment.name.encode() for segment in segments),
            "fingerprints": numbers([names_file.fingerprint, *(each.file.sections.fingerprint for each in segments)]),
            "rule files": nul_ended(self.rule_files),
            "rule signatures": numbers(chain.from_iterable(self.rule_files.values())),
            "hiding logs": nul_ended(sorted(self.hiding_logs)),
            "unreadable": nul_ended(chain.from_iterable(sorted(self.unreadable.items()))),
            "left out": nul_ended(chain.from_iterable(sorted(self.left_out.items()))),
            "troubled": files_where("problem"),
            "generated": files_where("is_generated"),
            "trait table": nul_ended(chain.from_iterable(encode_traits(entry.fields()) for entry in table)),
            "traits": memoryview(traits),
            "owners": b"".join(segment.owners for segment in segments),
            "first lines": b"".join(segment.first_lines for segment in segments),
            "signatures": memoryview(self._signatures + folder_signatures),
        }
        write_sections(os.path.join(location.folder, draft), sections, not location.is_private)
        self._sync("")
        os.replace(os.path.join(location.folder, draft), os.path.join(location.folder, MANIFEST))
        self._sync("")
        if is_last:
            names = {self._names_file, *(segment.name for segment in segments), *(entry.copy for entry in table)}
            remove_unused(location.folder, names)

    def _sync(self, name: str) -> None:
        """A file, or with no name the folder. Doing it here keeps the workers from waiting for the disk."""
        if not self.location.is_private and (name or os.name == "posix"):
            descriptor = os.open(os.path.join(self.location.folder, name), os.O_RDWR if name else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
