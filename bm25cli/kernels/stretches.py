"""Reads many stretches of a scope's files, leaving the interpreter free so that threads can share the work."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import grown, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.packing import Pages

# The items of a stretch's row.
_ROW_FILE = 0
_ROW_PATH = 1
_ROW_PATH_END = 2
_ROW_OFFSET = 3
ROW_SIZE = 4
ROW_PASSAGE = 5
_ROW_JOB = 6
_ROW_POSITION = 7  # in the joined text, or -1
ROW_ITEMS = 8

_LONGEST_FILE_PATH = 4096


class Stretches:
    """A list of stretches that one thread at a time may use. It keeps the last file open."""

    def __init__(self, root: bytes, pages: Pages, paths: int, starts: int) -> None:
        """`paths` and `starts` are where the table of paths has those sections."""
        self.descriptor = -1
        self.file = -1
        self.path = zeros("B", len(root) + _LONGEST_FILE_PATH + 2)
        memoryview(self.path)[: len(root) + 1] = root + b"/"
        self.root_size = len(root) + 1
        self.pages = pages
        self.table = pages.view
        self.paths = paths
        self.starts = starts
        self.rows = zeros("q", 16 * ROW_ITEMS)
        self.signature = zeros("q", 4)
        self.text = zeros("B", 0)
        self.clear()

    def clear(self) -> None:
        self.count = 0
        self.size = 0

    def add(self, file: int, offset: int, size: int, passage: int, job: int) -> int:
        """`passage` and `job` are only kept for the caller."""
        pages = self.pages
        pages.need(self.starts + 4 * file, 8)
        start = self.paths + pages.number(self.starts + 4 * file, 4)
        end = self.paths + pages.number(self.starts + 4 * file + 4, 4) - 1
        pages.need(start, end - start)
        if size < 0 or end < start:
            pages.fail()
        row = ROW_ITEMS * self.count
        if row == len(self.rows):
            self.rows = grown(self.rows, "q", 4 * row)
        self.rows[row + _ROW_FILE] = file
        self.rows[row + _ROW_PATH] = start
        self.rows[row + _ROW_PATH_END] = end
        self.rows[row + _ROW_OFFSET] = offset
        self.rows[row + ROW_SIZE] = size
        self.rows[row + ROW_PASSAGE] = passage
        self.rows[row + _ROW_JOB] = job
        self.count += 1
        self.size += size
        return 0

    def reserve(self, size: int) -> int:
        if size > len(self.text):
            self.text = zeros("B", 2 * size)
        return 0

    def fetch(self, row: int, at: int, extra: int) -> int:
        """Reads a stretch and up to `extra` more bytes into text[at:]. Returns their number, or -1."""
        self._open(row)
        size = self.rows[row + ROW_SIZE]
        count = system.read_at(self.descriptor, self.text[at:], size + extra, self.rows[row + _ROW_OFFSET])
        return count if count >= size else -1

    def _open(self, row: int) -> None:
        if self.rows[row + _ROW_FILE] == self.file:
            return
        system.close_file(self.descriptor)
        self.descriptor = -1
        self.file = self.rows[row + _ROW_FILE]
        start = self.rows[row + _ROW_PATH]
        size = self.rows[row + _ROW_PATH_END] - start
        if size <= _LONGEST_FILE_PATH:
            for at in range(size):
                self.path[self.root_size + at] = self.table[start + at]
            self.descriptor = system.open_file(self.path, self.root_size + size)

    def close(self) -> None:
        system.close_file(self.descriptor)
        self.descriptor = -1
        self.file = -1

    def joined(self, signatures: Buffer) -> bytes:
        """The stretches as one text, each with a line end. Those of a file that no longer has its four numbers in
        `signatures`, or that starts with a byte order mark, are left out."""
        for row in range(0, ROW_ITEMS * self.count, ROW_ITEMS):
            if 4 * self.rows[row + _ROW_FILE] + 4 > len(signatures):
                raise IndexError(row)
        self.reserve(self.size + self.count + 3)
        state = system.release_interpreter()  # type: ignore[func-returns-value]
        size = self._join(signatures)
        system.resume_interpreter(state)
        self.close()
        return system.to_bytes(self.text, size)

    def _join(self, signatures: Buffer) -> int:
        at = 0
        is_plain = False
        for index in range(self.count):
            row = ROW_ITEMS * index
            if self.rows[row + _ROW_FILE] != self.file:
                self._open(row)
                is_plain = self._is_plain(signatures, at)
            count = self.fetch(row, at, 0) if is_plain else -1
            self.rows[row + _ROW_POSITION] = at if count > 0 else -1
            if count > 0:
                at += count
                self.text[at] = 10
                at += self.text[at - 1] != 10
        return at

    def _is_plain(self, signatures: Buffer, spare: int) -> bool:
        system.stat_file(self.descriptor, self.signature)
        for item in range(4):
            known = signatures[4 * self.file + item]
            if self.signature[item] != (-known if item == 2 and known < 0 else known):
                return False
        if system.read_at(self.descriptor, self.text[spare:], 3, 0) < 3:
            return True
        return not (self.text[spare] == 0xEF and self.text[spare + 1] == 0xBB and self.text[spare + 2] == 0xBF)

    def left_out(self) -> list[int]:
        """After `joined`: the jobs of the stretches that it lacks."""
        jobs = []
        for row in range(0, ROW_ITEMS * self.count, ROW_ITEMS):
            if self.rows[row + _ROW_POSITION] < 0:
                jobs.append(self.rows[row + _ROW_JOB])
        return jobs

    def share_out(self, spans: list[tuple[int, int]]) -> list[tuple[int, int, int, int, int, list[tuple[int, int]]]]:
        """For each stretch that has some of the joined text's lines `spans`: its job, its passage, its offset in the
        file, its start and end in the joined text, and those lines."""
        found = []
        taken = 0
        for row in range(0, ROW_ITEMS * self.count, ROW_ITEMS):
            start = self.rows[row + _ROW_POSITION]
            end = start + self.rows[row + ROW_SIZE]
            first = taken
            while start >= 0 and taken < len(spans) and spans[taken][0] < end:
                taken += 1
            if taken > first:
                job = self.rows[row + _ROW_JOB]
                passage = self.rows[row + ROW_PASSAGE]
                found.append((job, passage, self.rows[row + _ROW_OFFSET], start, end, spans[first:taken]))
        return found
