"""Reads one committed state of an index: its manifest, its table of paths and its segments.

Files are numbered in the order of their paths, so a folder is a range of numbers.
"""

from __future__ import annotations

import os

from bm25cli.errors import DamagedIndexError
from bm25cli.store.container import Sections, make_room_for
from bm25cli.store.segment import SegmentFile
from bm25cli.store.traits import FIELD_COUNT, Traits, decode_traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer
    from bm25cli.sources.signature import Signature

MANIFEST = "manifest"
# The signature of a file that is listed but not indexed yet.
PENDING = (-2, 0, 0, 0)


class Manifest:
    """Enough to tell what an index is of, whatever its format version."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.sections = Sections(os.path.join(folder, MANIFEST))
        about = self.sections.strings("about")
        if len(about) < 5:
            self.sections.pages.fail()
        self.version, self.root, self.shape, self.commit, self.names_file = about[:5]


class Catalog:
    def __init__(self, manifest: Manifest) -> None:
        """Raises FileNotFoundError if a later commit has already removed one of the files."""
        self.manifest = manifest
        self.folder = manifest.folder
        self.root = manifest.root
        self.sections = sections = manifest.sections
        self.names = SegmentFile(os.path.join(self.folder, os.fsdecode(manifest.names_file)))
        self.segment_names = [os.fsdecode(name) for name in sections.strings("segments")]
        make_room_for(len(self.segment_names))
        self.segments = [SegmentFile(os.path.join(self.folder, name)) for name in self.segment_names]
        fingerprints = [file.sections.fingerprint for file in (self.names, *self.segments)]
        if fingerprints != sections.read("fingerprints", "q").tolist():
            raise DamagedIndexError("one of its files is not the one that it was written with")
        self.files = sections.place("traits")[1] // 4
        self.rows = self.names.passages  # files, then folders
        self.first_extents = [0]
        for segment in self.segments:
            self.first_extents.append(self.first_extents[-1] + segment.extents)
        if sections.place("signatures")[1] != 32 * self.rows or self.files >= self.rows:
            raise DamagedIndexError("the manifest and the table of paths disagree")
        self._trait_strings: list[bytes] = []
        self._traits: dict[int, Traits] = {}
        self._paths: dict[int, bytes] = {}
        self._first_lines: dict[int, int] = {}

    def path(self, row: int) -> bytes:
        """Relative to the root."""
        path = self._paths.get(row)
        if path is None:
            start, end = self.names.sections.read("path starts", "I", row, row + 2)
            path = self._paths[row] = bytes(self.names.sections.read("paths", "B", start, end - 1))
            if 0 in path:
                self.names.sections.pages.fail()
        return path

    def paths(self, first: int, end: int) -> list[bytes]:
        return self.joined_paths(first, end).split(b"\0")[:-1]

    def joined_paths(self, first: int, end: int) -> bytes:
        """Each ends in a NUL."""
        starts = self.names.sections.read("path starts", "I", first, end + 1)
        paths = bytes(self.names.sections.read("paths", "B", starts[0], starts[-1]))
        if paths.count(0) != end - first:
            self.names.sections.pages.fail()
        return paths

    def _bisect(self, path: bytes, low: int, high: int) -> int:
        while low < high:
            middle = (low + high) // 2
            if self.path(middle) < path:
                low = middle + 1
            else:
                high = middle
        return low

    def find_file(self, path: bytes) -> int:
        """Its number, or -1."""
        row = self._bisect(path, 0, self.files)
        return row if row < self.files and self.path(row) == path else -1

    def find_folder(self, path: bytes) -> int:
        """Its row, or -1. The root is the empty path."""
        row = self._bisect(path, self.files, self.rows) if path else self.files
        return row if row < self.rows and self.path(row) == path else -1

    def files_below(self, folder: bytes) -> range:
        return self._below(folder, 0, self.files)

    def folders_below(self, folder: bytes) -> range:
        return self._below(folder, self.files + 1, self.rows)

    def _below(self, folder: bytes, low: int, high: int) -> range:
        if not folder:
            return range(low, high)
        return range(self._bisect(folder + b"/", low, high), self._bisect(folder + b"0", low, high))

    def signature(self, row: int) -> Signature:
        size, modified, changed, inode = self.sections.read("signatures", "q", 4 * row, 4 * row + 4)
        return size, modified, changed, inode

    def traits(self, file: int) -> Traits:
        return self.traits_numbered(self.sections.read("traits", "I", file, file + 1)[0])

    def traits_numbered(self, number: int) -> Traits:
        if number not in self._traits:
            self._trait_strings = self._trait_strings or self.sections.strings("trait table")
            try:
                self._traits[number] = decode_traits(self._trait_strings[FIELD_COUNT * number :][:FIELD_COUNT])
            except ValueError:
                self.sections.pages.fail()
        return self._traits[number]

    def owners(self, segment: int) -> Buffer:
        """The file of each of the segment's extents, or -1."""
        return self.sections.read("owners", "i", self.first_extents[segment], self.first_extents[segment + 1])

    def first_line(self, segment: int, extent: int) -> int:
        """The number of line ends in the file before the extent."""
        at = self.first_extents[segment] + extent
        line = self._first_lines.get(at)
        if line is None:
            line = self._first_lines[at] = self.sections.read("first lines", "q", at, at + 1)[0]
        return line

    def troubled(self) -> list[int]:
        """The files that have a `problem`."""
        return self.sections.read("troubled", "i").tolist()

    def generated(self) -> list[int]:
        return self.sections.read("generated", "i").tolist()

    def rule_files(self) -> dict[bytes, Signature]:
        """The files that decide what is ignored: relative to the root inside it, absolute outside."""
        values = iter(self.sections.read("rule signatures", "q").tolist())
        return dict(
            zip(self.sections.strings("rule files"), zip(values, values, values, values, strict=False), strict=False)
        )

    def folders_hiding_logs(self) -> list[bytes]:
        return self.sections.strings("hiding logs")

    def unreadable_folders(self) -> dict[bytes, bytes]:
        return self._pairs("unreadable")

    def left_out(self) -> dict[bytes, bytes]:
        """By folder, the names in it that are not searched, with a slash between them."""
        return self._pairs("left out")

    def _pairs(self, section: str) -> dict[bytes, bytes]:
        strings = self.sections.strings(section)
        return dict(zip(strings[::2], strings[1::2], strict=False))
