"""Random access to bytes, wherever they are kept."""

from __future__ import annotations

import os
import stat

from bm25cli.sources.signature import signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

# Without O_NONBLOCK, opening a named pipe that has taken a file's place would wait for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0) | getattr(os, "O_BINARY", 0)


def _seek_and_read(descriptor: int, count: int, offset: int, /) -> bytes:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, count)


_read_at = getattr(os, "pread", _seek_and_read)  # Windows has no pread


class Source:
    size: int

    def read(self, offset: int, count: int) -> bytes:
        """`count` bytes from `offset`: fewer only at the end, and never any past `size`."""
        raise NotImplementedError

    def close(self) -> None:
        """Release what is held. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class BytesSource(Source):
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.size = len(data)

    def read(self, offset: int, count: int) -> bytes:
        return self._data[offset : offset + count]


class FileSource(Source):
    """A regular file, up to the size that it had when it was opened."""

    def __init__(self, path: bytes | str) -> None:
        self._descriptor = os.open(path, _OPEN_FLAGS)
        try:
            status = os.fstat(self._descriptor)
            if not stat.S_ISREG(status.st_mode):
                import errno

                raise OSError(errno.EINVAL, "Not a regular file", path)
        except OSError:
            self.close()
            raise
        self.size = status.st_size
        self.signature = signature(status)

    def fileno(self) -> int:
        return self._descriptor

    def read(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        data = _read_at(self._descriptor, count, offset)
        # One call may give less than there is: past 2 GiB, or on a network file system.
        while len(data) < count and (more := _read_at(self._descriptor, count - len(data), offset + len(data))):
            data += more
        return data

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
