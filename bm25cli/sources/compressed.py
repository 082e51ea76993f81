"""Compressed files, and the copies of them that can be read at any offset.

A copy is one msgpack array of bins: a zstd frame for each 64 KiB of text, a table with an entry for each frame, and
a trailer of fixed size.
"""

from __future__ import annotations

import os
import sys

from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.sources.encoding import HEAD_SIZE, has_stray_nuls, is_binary
from bm25cli.sources.reader import BytesSource, FileSource, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

BLOCK_SIZE = 64 << 10
SIZE_LIMIT = 64 << 30
RATIO_LIMIT = 500  # logs shrink 10 to 100 times
RATIO_ALLOWANCE = 256 << 20  # this much text is accepted at any ratio
_XZ_MEMORY_LIMIT = 256 << 20  # `xz -9` needs 65 MiB
_INPUT_SIZE = 16 << 10

_ARRAY, _BIN = b"\xdd", b"\xc6"  # msgpack's array 32 and bin 32
_HEADER_SIZE = 5  # of either
_ENTRY_SIZE = 16  # a frame's offset (8 bytes), length (4) and CRC-32 (4)
_FORMAT = b"bm25copy1"
_TRAILER_SIZE = _HEADER_SIZE + len(_FORMAT) + 12  # then the text's size (8 bytes) and that field's CRC-32 (4)


class NotTextError(Bm25Error):
    """What a compressed file holds is binary."""


class CopyWriteError(OSError):
    """The copy could not be written: the fault lies with the cache folder, not with the compressed file."""


def compression_of(head: bytes) -> str | None:
    """The format that a file's first bytes (10 are enough) announce."""
    if head.startswith(b"\x1f\x8b\x08"):
        return "gzip"
    if head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):  # pzstd starts with a skippable frame
        return "zstd"
    if head.startswith(b"\xfd7zXZ\0"):
        return "xz"
    if head.startswith(b"BZh") and head[3:4].isdigit() and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return "bzip2"
    return None


def write_copy(path: bytes | str, kind: str, target: str) -> str | None:
    """Copy the text of the compressed file `path` to `target`, and return what is wrong with the file, if anything.

    Raises NotTextError, Bm25Error past a limit, CopyWriteError, or another OSError if `path` cannot be read. No copy
    is left then.
    """
    with FileSource(path) as source:
        unpacker = _Unpacker(source, kind)
        try:
            _write_blocks(_text_only(unpacker.blocks()), target)
        except BaseException as error:
            if os.path.isfile(target):
                os.unlink(target)
            if isinstance(error, OSError) and error is not unpacker.read_error:
                raise CopyWriteError(error.errno, error.strerror, target) from error
            raise
    return unpacker.damage


class CopySource(Source):
    """The text in a copy. Opening costs the same at any size, and each block is checked when it is read."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._last_block = (-1, b"")
        try:
            self._file = FileSource(target)
        except OSError:
            raise self._damaged() from None
        trailer = self._file.read(max(0, self._file.size - _TRAILER_SIZE), _TRAILER_SIZE)
        self.size = int.from_bytes(trailer[-12:-4])
        self._count = -(-self.size // BLOCK_SIZE)
        self._table = self._file.size - _TRAILER_SIZE - self._count * _ENTRY_SIZE
        if trailer != _trailer(self.size) or self._table < 2 * _HEADER_SIZE:
            self.close()
            raise self._damaged()

    def read(self, offset: int, count: int) -> bytes:
        end = min(offset + count, self.size)
        pieces = []
        while offset < end:
            number, start = divmod(offset, BLOCK_SIZE)
            pieces.append(self._block(number)[start : start + end - offset])
            offset += len(pieces[-1])
        return b"".join(pieces)

    def verify(self) -> None:
        end = _HEADER_SIZE
        for number in range(self._count):
            self._unpacked(number)
            end += self._entry(number)[1]
        if (
            self._file.read(0, _HEADER_SIZE) != _header(_ARRAY, self._count + 2)
            or self._file.read(end, _HEADER_SIZE) != _header(_BIN, self._count * _ENTRY_SIZE)
            or end + _HEADER_SIZE != self._table
        ):
            raise self._damaged()

    def close(self) -> None:
        self._file.close()

    def _block(self, number: int) -> bytes:
        if self._last_block[0] != number:
            self._last_block = number, self._unpacked(number)
        return self._last_block[1]

    def _entry(self, number: int) -> tuple[int, int, bytes]:
        entry = self._file.read(self._table + number * _ENTRY_SIZE, _ENTRY_SIZE)
        return int.from_bytes(entry[:8]), int.from_bytes(entry[8:12]), entry[12:]

    def _unpacked(self, number: int) -> bytes:
        offset, length, checksum = self._entry(number)
        if length > 2 * BLOCK_SIZE or offset + length > self._table:
            raise self._damaged()
        stored = self._file.read(offset, length)
        if _checksum(stored, number) != checksum:
            raise self._damaged()
        zstd = _zstd()
        try:
            block: bytes = zstd.ZstdDecompressor().decompress(stored[_HEADER_SIZE:], BLOCK_SIZE)
        except zstd.ZstdError:
            raise self._damaged() from None
        if len(block) != min(BLOCK_SIZE, self.size - number * BLOCK_SIZE):
            raise self._damaged()
        return block

    def _damaged(self) -> DamagedIndexError:
        return DamagedIndexError(f"{self._target}, the index's copy of a compressed file, is missing or damaged")


class _Unpacker:
    """Drives the decompressors itself: `bz2.open` and `lzma.open` silently drop a damaged second stream."""

    def __init__(self, source: Source, kind: str) -> None:
        self._source = source
        self._kind = kind
        self._consumed = 0
        self._produced = 0
        self.damage: str | None = None
        self.read_error: OSError | None = None

    def blocks(self) -> Iterator[bytes]:
        """The content, BLOCK_SIZE bytes at a time."""
        waiting = bytearray()
        for piece in self._pieces():
            self._produced += len(piece)
            self._check_limits()
            waiting += piece
            if len(waiting) >= BLOCK_SIZE:
                yield bytes(waiting[:BLOCK_SIZE])
                del waiting[:BLOCK_SIZE]
        if waiting:
            yield bytes(waiting)

    def _pieces(self) -> Iterator[bytes]:
        data = b""
        while data or (data := self._more()):
            data = data.lstrip(b"\0")  # members may be padded
            if not data:
                continue
            member, fault = _decompressor(self._kind)
            while not member.eof:
                try:
                    piece = member.decompress(data, _INPUT_SIZE)  # a fault loses what this one call had decoded
                except fault as error:
                    return self._stop(f"is damaged ({error})")
                yield piece
                data = getattr(member, "unconsumed_tail", b"")  # only zlib hands back what it has not used
                if not (piece or data or member.eof or (data := self._more())):
                    return self._stop("is cut off")
            data = member.unused_data
        return None

    def _more(self) -> bytes:
        try:
            data = self._source.read(self._consumed, _INPUT_SIZE)
        except OSError as error:
            self.read_error = error
            raise
        self._consumed += len(data)
        return data

    def _stop(self, problem: str) -> None:
        self.damage = f"the {self._kind} data {problem}; only its first {self._produced:,} bytes of text are searched"

    def _check_limits(self) -> None:
        if self._produced > SIZE_LIMIT:
            raise Bm25Error(f"it holds more than {SIZE_LIMIT >> 30} GiB; decompress it to search it")
        if self._produced > max(RATIO_ALLOWANCE, RATIO_LIMIT * self._consumed):
            raise Bm25Error(f"it expands more than {RATIO_LIMIT} times; decompress it to search it")


def _decompressor(kind: str) -> tuple[Any, type[Exception]]:
    """A decompressor for one member, and what it raises on damage."""
    if kind == "gzip":
        import zlib

        return zlib.decompressobj(16 + zlib.MAX_WBITS), zlib.error
    if kind == "xz":
        import lzma

        return lzma.LZMADecompressor(lzma.FORMAT_XZ, _XZ_MEMORY_LIMIT), lzma.LZMAError
    if kind == "bzip2":
        import bz2

        return bz2.BZ2Decompressor(), OSError
    return _zstd().ZstdDecompressor(), _zstd().ZstdError


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _text_only(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Pass the blocks on, until enough have gone by to show that they are binary."""
    hole = bytes(BLOCK_SIZE)
    head = b""
    for block in blocks:
        if not head == block == hole:  # one block stands for a leading hole of any length
            head += block
        yield block
        if len(head.lstrip(b"\0") if head != hole else b"") >= HEAD_SIZE:
            break
    if is_binary(BytesSource(head)) and not has_stray_nuls(head[:HEAD_SIZE]):
        raise NotTextError("binary")
    yield from blocks


def _write_blocks(blocks: Iterator[bytes], target: str) -> None:
    compressor = _zstd().ZstdCompressor(level=1)
    table = bytearray()
    size = 0
    with open(target, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as copy:
        offset = copy.write(_header(_ARRAY, 0))
        for number, block in enumerate(blocks):
            stored = _bin(compressor.compress(block, compressor.FLUSH_FRAME))
            table += offset.to_bytes(8) + len(stored).to_bytes(4) + _checksum(stored, number)
            offset += copy.write(stored)
            size += len(block)
        copy.write(_bin(bytes(table)) + _trailer(size))
        copy.seek(0)
        copy.write(_header(_ARRAY, len(table) // _ENTRY_SIZE + 2))
        copy.flush()
        os.fsync(copy.fileno())


def _header(kind: bytes, length: int) -> bytes:
    return kind + length.to_bytes(4)


def _bin(data: bytes) -> bytes:
    return _header(_BIN, len(data)) + data


def _trailer(size: int) -> bytes:
    field = size.to_bytes(8)
    return _bin(_FORMAT + field + _checksum(field, 0))


def _checksum(data: bytes, number: int) -> bytes:
    """Seeded with the block's number, so that a sound block in the wrong place fails too."""
    import zlib

    return zlib.crc32(data, number).to_bytes(4)
