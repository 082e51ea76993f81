"""Follows the files under some PATHs through renaming, copying and truncation.

A file is known by its inode, so it is read to its end under whatever name it gets. Polling works on every file system.
"""

from __future__ import annotations

import os
from time import monotonic

from bm25cli.analysis.logs import JUDGED_HEAD
from bm25cli.search.filters import path_selector
from bm25cli.search.tail.assembly import Assembler
from bm25cli.sources.encoding import newline_of
from bm25cli.sources.reader import FileSource
from bm25cli.sources.walk import Walker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from bm25cli.options import IndexOptions, SearchOptions

    Identity = tuple[int, int]  # device and inode
    Piece = tuple[Assembler, bytes, bool]  # and whether it is the last

CHUNK = 1 << 16
_TURN = 4 << 20  # bytes of one file before the others have their turn
_MARK = 256  # bytes that are compared to see that a file is still the same text
_MOST_OPEN = 128
_LINGER = 60.0  # seconds of silence before a file that left the PATHs is let go: its writer may not know yet


class Followed:
    def __init__(self, path: bytes, label: str, offset: int) -> None:
        self.path = path
        self.label = label
        self.offset = offset  # of the first byte not yet read
        self.source: FileSource | None = None
        self.assembler: Assembler | None = None
        self.start = self.end = b""  # the first and the last bytes before `offset`
        self.seen: tuple[int, int] | None = None  # size and mtime when all had been read
        self.changed_at = monotonic()
        self.may_be_copy = False

    def open(self) -> FileSource:
        if self.source is None:
            self.source = FileSource(self.path)
            if not self.start:
                self.start, self.end = self.marks_in(self.source)
        self.source.size = os.fstat(self.source.fileno()).st_size
        return self.source

    def marks_in(self, source: FileSource) -> tuple[bytes, bytes]:
        size = min(self.offset, _MARK)
        return source.read(0, size), source.read(self.offset - size, size)

    def is_start_of(self, source: FileSource) -> bool:
        return source.size >= self.offset and self.marks_in(source) == (self.start, self.end)

    def close(self) -> None:
        if self.source is not None:
            self.source.close()
        self.source = None


class Files:
    def __init__(
        self, paths: Sequence[str], options: IndexOptions, search: SearchOptions, complain: Callable[[str], None]
    ) -> None:
        """What the files hold now is passed over."""
        self._options = options
        self._complain = complain
        self._named = [path for path in paths if not os.path.isdir(path or ".")]
        prefixes = [os.path.join(path, "") for path in paths if path not in self._named]
        selectors = [(prefix, path_selector(search, prefix)) for prefix in prefixes]
        self._folders = [
            (Walker(os.fsencode(os.path.realpath(prefix)), options, selector), prefix, selector.select)
            for prefix, selector in selectors
        ]
        self._files: dict[Identity, Followed] = {}
        self._copied: dict[Identity, int] = {}  # how much of a rotation's copy was read as the original
        self.is_behind = False
        listed = sorted(self._list().items(), key=lambda each: -each[1][2].st_mtime)
        for rank, (identity, (path, label, status)) in enumerate(listed):
            self._files[identity] = file = Followed(path, label, status.st_size)
            file.seen = status.st_size, status.st_mtime_ns
            try:
                if rank < _MOST_OPEN:
                    file.open()
            except OSError as error:
                complain(f"{label}: cannot be read: {error.strerror}")

    def __len__(self) -> int:
        return len(self._files)

    def _list(self) -> dict[Identity, tuple[bytes, str, os.stat_result]]:
        names = [(os.fsencode(path), path) for path in self._named]
        for walker, prefix, select in self._folders:
            found = select(sorted(walker.walk().files))
            names += [(os.path.join(walker.root, path), prefix + os.fsdecode(path)) for path in found]
        listed: dict[Identity, tuple[bytes, str, os.stat_result]] = {}
        for path, label in names:
            try:
                status = os.stat(path)
            except OSError:  # it is between two names
                continue
            listed.setdefault((status.st_dev, status.st_ino), (path, label, status))
        return listed

    def poll(self) -> Iterator[Piece]:
        """What has been written since the last call. Files that were known before come first, as they are older."""
        self.is_behind = False
        listed = self._list()
        for identity, (path, label, _) in listed.items():
            file = self._files.get(identity)
            if file is None or (file.source is None and file.path != path and self._is_another(file, path)):
                file = self._files[identity] = Followed(path, label, 0)
                file.may_be_copy = True
            file.path, file.label = path, label
            if file.assembler is not None:
                file.assembler.label = label
        for identity, file in list(self._files.items()):
            if identity in listed:
                status = listed[identity][2]
            elif file.source is not None and monotonic() < file.changed_at + _LINGER:
                status = os.fstat(file.source.fileno())
            else:
                file.close()
                del self._files[identity]
                yield from [(file.assembler, b"", True)] if file.assembler else ()
                continue
            if file.seen != (status.st_size, status.st_mtime_ns) or identity in self._copied:
                file.seen, file.changed_at = (status.st_size, status.st_mtime_ns), monotonic()
                try:
                    yield from self._read(identity, file)
                except FileNotFoundError:
                    file.seen = None
                except OSError as error:
                    self._complain(f"{file.label}: cannot be read: {error.strerror}")
                self._spare_descriptors()
            elif status.st_nlink == 0:  # or its space on the disk would stay in use
                file.changed_at = min(file.changed_at, monotonic() - _LINGER + 2)
        self._copied = {identity: size for identity, size in self._copied.items() if identity not in listed}

    def _is_another(self, file: Followed, path: bytes) -> bool:
        """The inode of a file that was not held open may have gone to a new file."""
        try:
            with FileSource(path) as source:
                return not file.is_start_of(source) if file.start else source.size < file.offset
        except OSError:
            return False

    def _spare_descriptors(self) -> None:
        held = [file for file in self._files.values() if file.source is not None]
        if len(held) > _MOST_OPEN:
            min(held, key=lambda file: file.changed_at).close()

    def _read(self, identity: Identity, file: Followed) -> Iterator[Piece]:
        source = file.open()
        if identity in self._copied:
            file.offset, file.may_be_copy = self._copied.pop(identity), False
            file.start, file.end = file.marks_in(source)
        if file.may_be_copy and (not source.size or self._is_copy(file, source)):
            return
        file.may_be_copy = False
        stop = file.offset + _TURN
        while True:
            data = source.read(file.offset, CHUNK)
            if not file.is_start_of(source):  # checked after the reading, which may have come too late
                yield from self._rest_from_copy(file)
                file.offset, file.assembler, file.start, file.end = 0, None, b"", b""
                source = file.open()
            elif data and file.offset < stop:
                yield from self._take(file, source, data)
            else:
                break
        if data:
            file.seen, self.is_behind = None, True

    def _take(self, file: Followed, source: FileSource, data: bytes) -> Iterator[Piece]:
        if file.assembler is None:
            file.assembler, half_line = self._assembler_at(file, source)
            data, file.offset = half_line + data, file.offset - len(half_line)
            file.start, file.end = file.marks_in(source)
        file.offset += len(data)
        file.start, file.end = (file.start + data[:_MARK])[:_MARK], (file.end + data[-_MARK:])[-_MARK:]
        if file.assembler.encoding is None:
            file.offset = source.size
            file.start, file.end = file.marks_in(source)
        yield file.assembler, data, False

    def _assembler_at(self, file: Followed, source: FileSource) -> tuple[Assembler, bytes]:
        """And the start of the line that was half written. Lines are counted only now, as most files never grow."""
        name = os.path.basename(file.path)
        head = next(filter(None, (chunk.lstrip(b"\0") for chunk in _chunks(source, file.offset))), b"")[:JUDGED_HEAD]
        newline = newline_of(Assembler(file.label, name, self._options, head).encoding or "utf-8")
        before = source.read(max(file.offset - CHUNK, 0), min(file.offset, CHUNK))
        half_line = before.rpartition(newline)[2]
        start = file.offset - len(half_line)
        assembler = Assembler(file.label, name, self._options, head[:start], start)
        if assembler.encoding:
            assembler.line += sum(chunk.count(newline) for chunk in _chunks(source, start))
        return assembler, half_line

    def _is_copy(self, file: Followed, source: FileSource) -> bool:
        """Whether a new file is, so far, the copy that rotation makes of a log before truncating it."""
        start = source.read(0, _MARK)
        for other in self._files.values():
            if other.start and other.source is not None and _is_rotation_of(other.path, file.path):
                size = min(source.size, _MARK)
                if start.startswith(other.start[:size]) and source.read(source.size - size, size) == other.open().read(
                    source.size - size, size
                ):
                    return True
        return False

    def _rest_from_copy(self, file: Followed) -> Iterator[Piece]:
        """What was written just before a truncation is only in the copy."""
        folder = os.path.dirname(os.path.realpath(file.path))
        names = os.listdir(folder) if file.start and os.path.isdir(folder) else []
        for path in sorted(os.path.join(folder, name) for name in names):
            if not _is_rotation_of(os.path.realpath(file.path), path):
                continue
            try:
                copy = FileSource(path)
            except OSError:
                continue
            with copy:
                status = os.fstat(copy.fileno())
                known = self._files.get((status.st_dev, status.st_ino))
                if (
                    (known and known.assembler)
                    or not copy.size
                    or not file.start.startswith(copy.read(0, len(file.start)))
                ):
                    continue
                self._copied[status.st_dev, status.st_ino] = copy.size
                if not file.is_start_of(copy):  # the log was read further than it was copied
                    continue
                label = os.path.join(os.path.dirname(file.label), os.fsdecode(os.path.basename(path)))
                while data := copy.read(file.offset, CHUNK):
                    for piece in self._take(file, copy, data):
                        piece[0].label = label
                        yield piece
                break
        if file.assembler is not None:
            yield file.assembler, b"", True

    def close(self) -> None:
        for file in self._files.values():
            file.close()


def _chunks(source: FileSource, end: int) -> Iterator[bytes]:
    return (source.read(at, min(16 * CHUNK, end - at)) for at in range(0, end, 16 * CHUNK))


def _is_rotation_of(original: bytes, path: bytes) -> bool:
    """As app.log.1 and app-20260301.log are of app.log."""
    return len(path) > len(original) and path.startswith(os.path.splitext(original)[0])
