"""Reads the size, times and inode of many files, leaving the interpreter free so that threads can share the work."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

_LONGEST_PATH = 32768


class SignatureReader:
    def __init__(self, root: bytes, paths: Buffer, starts: Buffer, follow: bool, found: Buffer) -> None:
        """Path i is below `root`, begins at paths[starts[i]] and ends in a NUL. It gets four numbers of `found`."""
        self.folder_path = zeros("B", len(root) + _LONGEST_PATH + 2)
        memoryview(self.folder_path)[: len(root) + 1] = root + b"/"
        self.root_size = len(root) + 1
        self.paths = paths
        self.starts = starts
        self.follow = follow
        self.found = found

    def read(self, first: int, end: int) -> None:
        if not (0 <= first <= end < len(self.starts) and 4 * end <= len(self.found)):
            raise IndexError(end)
        for index in range(first, end):
            start = self.starts[index]
            stop = self.starts[index + 1]
            if not (start < stop <= min(len(self.paths), start + _LONGEST_PATH) and self.paths[stop - 1] == 0):
                raise IndexError(index)
        state = system.release_interpreter()  # type: ignore[func-returns-value]
        self._read(first, end)
        system.resume_interpreter(state)

    def _read(self, first: int, end: int) -> None:
        # A name is found faster from its open folder than from the root, and neighbours share a folder.
        folder = system.open_folder(self.folder_path, self.root_size)
        folder_size = 0
        for index in range(first, end):
            start = self.starts[index]
            stop = self.starts[index + 1] - 1
            name = stop
            while name > start and self.paths[name - 1] != 47:
                name -= 1
            differences = (name - start) ^ folder_size
            for at in range(name - start):
                differences |= self.folder_path[self.root_size + at] ^ self.paths[start + at]
                self.folder_path[self.root_size + at] = self.paths[start + at]
            if differences:
                folder_size = name - start
                system.close_folder(folder)
                folder = system.open_folder(self.folder_path, self.root_size + folder_size)
            system.stat_at(folder, self.paths, name, stop, self.follow, self.found, 4 * index)
        system.close_folder(folder)


def differing(known: Buffer, found: Buffer, first: int, end: int) -> list[int]:
    changed = []
    for index in range(first, min(end, len(known) >> 2, len(found) >> 2)):
        differences = 0
        for at in range(4 * index, 4 * index + 4):
            differences |= known[at] ^ found[at]
        if differences:
            changed.append(index)
    return changed
