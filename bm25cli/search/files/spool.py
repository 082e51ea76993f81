"""What can be read only once, such as standard input, copied to a temporary file as it is read.

Standard input that is a file can be read again, so it is copied only if it has to be indexed.
"""

from __future__ import annotations

import os
import stat

from bm25cli.errors import Bm25Error

_CHUNK = 1 << 18


class Spool:
    def __init__(self, path: str) -> None:
        """`path` is "-" for standard input. Nothing is read or made until it is asked for."""
        self.path = path
        self.label = "" if path == "-" else path
        self.folder = ""
        self.size = 0
        self._source = self._copy = -1
        self._has_ended = False
        self._origin = _place_in_file() if path == "-" else -1
        self._furthest = 0  # that was read of such a file

    def read(self, offset: int, count: int = _CHUNK) -> bytes:
        """Up to `count` bytes, waiting only if none has come yet. Empty at the end."""
        if self._origin >= 0 and not self.folder:
            try:
                data = os.pread(0, count, self._origin + offset)
            except OSError as error:
                raise self._unreadable(error) from None
            self._furthest = max(self._furthest, offset + len(data))
            return data
        while offset >= self.size and not self._has_ended:
            is_next = offset == self.size
            if (data := self._pull()) and is_next:
                return data[:count]
        os.lseek(self._copy, offset, os.SEEK_SET)
        return os.read(self._copy, count)

    def finish(self) -> str:
        """Copies the rest, and returns the path of the copy."""
        from bm25cli.store.temporary import INPUT_NAME

        while not self._has_ended:
            self._pull()
        return os.path.join(self.folder, INPUT_NAME)

    def _pull(self) -> bytes:
        binary = getattr(os, "O_BINARY", 0)
        try:
            if not self.folder:
                from bm25cli.store.temporary import INPUT_NAME, make_temporary

                self._source = os.dup(0) if self.path == "-" else os.open(self.path, os.O_RDONLY | binary)
                self.folder = make_temporary()
                copy = os.path.join(self.folder, INPUT_NAME)
                self._copy = os.open(copy, os.O_RDWR | os.O_CREAT | os.O_APPEND | binary, 0o600)
            data = os.read(self._source, _CHUNK)
            written = 0
            while written < len(data):
                written += os.write(self._copy, data[written:])
        except OSError as error:
            raise self._unreadable(error) from None
        self.size += len(data)
        self._has_ended = not data
        return data

    def _unreadable(self, error: OSError) -> Bm25Error:
        return Bm25Error(f"{self.label or 'standard input'}: {error.strerror}")

    def close(self) -> None:
        """Removes the folder, with whatever was put beside the copy."""
        for descriptor in (self._source, self._copy):
            if descriptor >= 0:
                os.close(descriptor)
        self._source = self._copy = -1
        if self.folder:
            from bm25cli.store.temporary import remove_temporary

            remove_temporary(self.folder)
        elif self._furthest:  # whoever shares the descriptor goes on from there, as after any reader
            os.lseek(0, self._origin + self._furthest, os.SEEK_SET)


def _place_in_file() -> int:
    """Where standard input stands in its file; -1 if it is none, or one that the system makes up as it is read."""
    try:
        status = os.fstat(0)
        is_file = stat.S_ISREG(status.st_mode) and status.st_size and hasattr(os, "pread")
        return os.lseek(0, 0, os.SEEK_CUR) if is_file else -1
    except OSError:
        return -1
