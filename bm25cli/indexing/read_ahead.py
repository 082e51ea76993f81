"""Asks the disk for many files at once. Read one by one, files that are not in memory would each be waited for."""

from __future__ import annotations

import os

from bm25cli.sources.reader import FileSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class ReadAhead:
    """It costs a second opening of each file, so it acts only while this process does read from a disk."""

    def __init__(self) -> None:
        self._blocks = 0

    def expect(self, paths: Iterable[bytes]) -> None:
        if not hasattr(os, "posix_fadvise"):
            return
        import resource

        before, self._blocks = self._blocks, resource.getrusage(resource.RUSAGE_SELF).ru_inblock
        for path in paths if before < self._blocks else ():
            try:
                with FileSource(path) as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_WILLNEED)
            except OSError:
                pass  # reading it will meet the same error
