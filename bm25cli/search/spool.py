"""What can be read only once, such as standard input, copied to a temporary file as it is read."""

from __future__ import annotations

import os

from bm25cli.errors import Bm25Error
from bm25cli.store.temporary import INPUT_NAME, make_temporary, remove_temporary

_CHUNK = 1 << 20


class Spool:
    def __init__(self, path: str) -> None:
        """`path` is "-" for standard input. Nothing is read or made until it is asked for."""
        self.path = path
        self.label = "" if path == "-" else path
        self.folder = ""
        self.size = 0
        self._source = self._copy = -1
        self._has_ended = False

    def read(self, offset: int, count: int = _CHUNK) -> bytes:
        """Up to `count` bytes, waiting only if none has come yet. Empty at the end."""
        while offset >= self.size and not self._has_ended:
            is_next = offset == self.size
            if (data := self._pull()) and is_next:
                return data[:count]
        os.lseek(self._copy, offset, os.SEEK_SET)
        return os.read(self._copy, count)

    def finish(self) -> str:
        """Copies the rest, and returns the path of the copy."""
        while not self._has_ended:
            self._pull()
        return os.path.join(self.folder, INPUT_NAME)

    def _pull(self) -> bytes:
        binary = getattr(os, "O_BINARY", 0)
        try:
            if not self.folder:
                self._source = os.dup(0) if self.path == "-" else os.open(self.path, os.O_RDONLY | binary)
                self.folder = make_temporary()
                copy = os.path.join(self.folder, INPUT_NAME)
                self._copy = os.open(copy, os.O_RDWR | os.O_CREAT | os.O_APPEND | binary, 0o600)
            data = os.read(self._source, _CHUNK)
            written = 0
            while written < len(data):
                written += os.write(self._copy, data[written:])
        except OSError as error:
            raise Bm25Error(f"{self.label or 'standard input'}: {error.strerror}") from None
        self.size += len(data)
        self._has_ended = not data
        return data

    def close(self) -> None:
        """Removes the folder, with whatever was put beside the copy."""
        for descriptor in (self._source, self._copy):
            if descriptor >= 0:
                os.close(descriptor)
        self._source = self._copy = -1
        if self.folder:
            remove_temporary(self.folder)
