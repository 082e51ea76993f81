"""The one kind of file that an index is made of: a msgpack map of named, checksummed byte strings.

It is read through a memory map by way of the trailer, so that opening costs the same at any size and needs no parser.
"""

from __future__ import annotations

import mmap
import os
from zlib import crc32

from bm25cli.errors import DamagedIndexError
from bm25cli.kernels.buffers import cast
from bm25cli.kernels.packing import PAGE_BYTES, Column, Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from bm25cli.kernels.buffers import Buffer

_TRAILER_BYTES = 32
_FEW_SEGMENTS = 32
_BIN32 = b"\xc6"


def numbers(values: Iterable[int], kind: str = "q") -> Buffer:
    from array import array

    return memoryview(array(kind, values))


def write_sections(path: str, sections: Mapping[str, bytes | Buffer], durable: bool) -> None:
    import msgpack

    packer = msgpack.Packer()
    pieces: list[bytes | Buffer] = [packer.pack_map_header(len(sections) + 4)]
    size = len(pieces[0])

    def add(name: str, data: bytes | Buffer) -> tuple[int, int]:
        nonlocal size
        data = cast(data, "B") if len(data) else b""
        head = _section_head(packer.pack(name), size, len(data))
        pieces.extend((head, data))
        size += len(head) + len(data)
        return size - len(data), len(data)

    places = [number for name, data in sections.items() for number in add(name, data)]
    places += add("names", "\0".join(sections).encode())
    directory, _ = add("places", numbers(places))
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(pieces)
        file.write(_tail(pieces, size, directory))
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _section_head(key: bytes, at: int, size: int) -> bytes:
    """A value is a pair: padding, then the data, which starts at a multiple of 8."""
    padding = -(at + len(key) + 8) % 8
    return key + b"\x92\xc4" + bytes([padding]) + bytes(padding) + _BIN32 + size.to_bytes(4, "big")


def _tail(pieces: Iterable[bytes | Buffer], size: int, directory: int) -> bytes:
    """The checksum of each page before it, and the trailer."""
    checksums = []
    running = filled = 0
    for piece in pieces:
        start = 0
        while start < len(piece):
            taken = piece[start : start + PAGE_BYTES - filled]
            running = crc32(taken, running)
            start += len(taken)
            filled += len(taken)
            if filled == PAGE_BYTES:
                checksums.append(running)
                running = filled = 0
    table = numbers([*checksums, running], "I").tobytes()
    head = _section_head(b"\xa9checksums", size, len(table))
    trailer = numbers([size, directory, size + len(head)]).tobytes()
    return head + table + b"\xa7trailer\xc4\x20" + trailer + numbers([crc32(trailer)]).tobytes()


def make_room_for(segments: int) -> None:
    """A map keeps its file open, and the usual limit of 256 or 1,024 would cap an index at some gigabytes of logs."""
    if segments > _FEW_SEGMENTS and os.name == "posix":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * segments + 128  # an update has an old and a new commit open
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


class Sections:
    def __init__(self, path: str) -> None:
        """Raises FileNotFoundError if there is no such file."""
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0))
        name = os.path.basename(path)
        try:
            self._map = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
        except (ValueError, OSError):
            raise DamagedIndexError(f"{name} is empty or no file") from None
        finally:
            os.close(descriptor)
        self._data = data = memoryview(self._map)
        self.size = len(data)
        self.fingerprint = crc32(self._map[-256:])  # of the last checksums; it tells one sound file from another
        trailer = self._map[-_TRAILER_BYTES:]
        if len(trailer) < _TRAILER_BYTES or crc32(trailer[:24]) != cast(trailer, "q")[3]:
            raise DamagedIndexError(f"{name} is cut short or is not an index file")
        covered, self._directory, table, _ = cast(trailer, "q")
        table_end = table + 4 * (covered // PAGE_BYTES + 1)
        if not 0 < self._directory < covered < table < table_end < len(data) or (covered - self._directory) % 16:
            raise DamagedIndexError(f"{name} has lost or gained bytes")
        self.pages = Pages(data, covered, cast(data[table:table_end], "I"), name)
        places = cast(self.at(self._directory, covered - self._directory), "q").tolist()
        if min(places) < 0 or max(places) > self.size:
            self.pages.fail()
        names = bytes(self.at(*places[-2:])).decode(errors="replace").split("\0")
        self._places = dict(zip(names, zip(places[::2], places[1::2], strict=True), strict=False))

    def at(self, start: int, size: int) -> Buffer:
        self.pages.need(start, size)
        return self._data[start : start + size]

    def place(self, name: str) -> tuple[int, int]:
        """A section's start and size."""
        if name not in self._places:
            raise DamagedIndexError(f"{self.pages.name} has no section {name!r}")
        return self._places[name]

    def read(self, name: str, kind: str = "B", first: int = 0, end: int | None = None) -> Buffer:
        """Items `first` to before `end` of a section, verified."""
        start, size = self.place(name)
        width = 1 if kind == "B" else 8 if kind == "q" else 4
        end = size // width if end is None else end
        if not 0 <= first <= end <= size // width:
            self.pages.fail()
        return cast(self.at(start + first * width, (end - first) * width), kind)

    def strings(self, name: str) -> list[bytes]:
        """A section of strings that each end in a NUL."""
        return bytes(self.read(name)).split(b"\0")[:-1]

    def column(self, name: str, count: int) -> Column:
        return Column(self.pages, *self.place(name), count)

    def verify(self) -> None:
        """Checks every byte."""
        covered = self.pages.size
        if self._data[covered:] != _tail([self._data[:covered]], covered, self._directory):
            self.pages.need(0, covered)
            raise DamagedIndexError(f"{self.pages.name} is damaged near its end")
