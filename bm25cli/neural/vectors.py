"""One model's vectors in one index, by the hash of their text. So an edit, a move or a merge costs no embedding."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from bm25cli.errors import DamagedIndexError
from bm25cli.neural.encoders import Floats, Rows
from bm25cli.store.container import Sections
from bm25cli.store.lock import WriterLock
from bm25cli.store.vector_files import DRAFT, VECTORS, commit, discard, vector_files, vector_folder

Keys = NDArray[np.int64]

MOST_FILES = 8
SPARE_VECTORS = 1024  # unused ones are kept up to this many plus the number in use, for undone edits and other branches
_LARGEST_MERGED = 1 << 27  # bytes
_ROWS_AT_ONCE = 1024


class Shelf:
    """The folder of an index's vectors. If it cannot be written, the search goes on from memory and says so."""

    def __init__(self, index_folder: str, notes: list[str]) -> None:
        self.index_folder = index_folder
        self.folder = vector_folder(index_folder)
        self.notes = notes
        self._is_locked = False

    def _note(self, note: str) -> None:
        if not any(each.startswith(note.partition(" (")[0]) for each in self.notes):
            self.notes.append(note)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Waits for another process that is embedding, since it may be doing the very same work."""
        lock = WriterLock(self.folder)
        try:
            try:
                os.mkdir(self.folder, 0o700)
            except FileExistsError:
                pass
            self._is_locked = lock.acquire()
            if not self._is_locked:
                self._note("the vectors were not kept (the process that holds their lock is stopped)")
        except OSError as error:
            self._note(f"the vectors were not kept ({self.folder}: {error.strerror})")
        try:
            self.remove(vector_files(self.index_folder, DRAFT))
            yield
        finally:
            self._is_locked = False
            lock.release()

    def read(self, name: str, *sections: str) -> list[Rows] | None:
        """None if the file is gone or damaged."""
        path = os.path.join(self.folder, name)
        try:
            file = Sections(path)
            return [np.frombuffer(file.read(section), np.uint8) for section in sections]
        except OSError:
            return None
        except DamagedIndexError as error:
            self._note(f"some vectors were damaged and have been made again ({error})")
            discard(path)
            return None

    def write(self, name: str, **sections: bytes) -> bool:
        try:
            if self._is_locked:
                commit(os.path.join(self.folder, name), sections)
            return self._is_locked
        except OSError as error:
            self._note(f"the vectors were not kept ({self.folder}: {error.strerror})")
            return False

    def remove(self, names: Sequence[str]) -> None:
        for name in names if self._is_locked else ():
            discard(os.path.join(self.folder, name))


class VectorStore:
    def __init__(self, shelf: Shelf, fingerprint: str) -> None:
        self._shelf = shelf
        self._prefix = fingerprint + "-"
        self._files: dict[str, tuple[Keys, Rows]] = {}
        self._unkept: set[str] = set()
        self.load()

    def load(self) -> None:
        """Catches up with other processes. A file that is merged away meanwhile is found by the next call."""
        names = [os.path.basename(path) for path in vector_files(self._shelf.index_folder, VECTORS)]
        self._files = {name: file for name, file in self._files.items() if name in names or name in self._unkept}
        for name in names:
            if name.startswith(self._prefix) and name not in self._files:
                sections = self._shelf.read(name, "keys", "rows")
                if sections:
                    keys = sections[0].view(np.int64)
                    self._files[name] = keys, sections[1].reshape(len(keys), -1)
        self._list()

    def _list(self) -> None:
        self._keys = np.concatenate([np.zeros(0, np.int64), *(keys for keys, _ in self._files.values())])
        self._order = np.argsort(self._keys)
        self._sorted = self._keys[self._order]

    def __len__(self) -> int:
        return len(self._keys)

    def find(self, keys: Keys) -> NDArray[np.intp]:
        """The number of each key's row, or -1."""
        if not len(self):
            return np.full(len(keys), -1, np.intp)
        places = np.minimum(np.searchsorted(self._sorted, keys), len(self) - 1)
        return np.where(self._sorted[places] == keys, self._order[places], -1)

    def row(self, key: int) -> Rows:
        return next(np.array(rows[keys == key][0]) for keys, rows in self._files.values() if key in keys)

    def scores(self, score: Callable[[Rows], Floats]) -> Floats:
        """By row number."""
        pieces = [np.zeros(0)]
        for _, rows in self._files.values():
            pieces += [score(rows[at : at + _ROWS_AT_ONCE]) for at in range(0, len(rows), _ROWS_AT_ONCE)]
        return np.concatenate(pieces)

    def add(self, keys: Keys, rows: Rows) -> None:
        self._put(keys, rows, ())
        if len(self._files) > MOST_FILES:
            # A file that outweighs all the smaller ones is left alone, so each vector is rewritten only a few times.
            sizes = {name: rows.nbytes for name, (_, rows) in self._files.items() if rows.nbytes < _LARGEST_MERGED}
            names = sorted(sizes, key=sizes.__getitem__)
            while len(names) > 2 and sizes[names[-1]] > sum(sizes[name] for name in names[:-1]):
                names.pop()
            if len(names) > 1:
                merged = [self._files[name] for name in names]
                self._put(np.concatenate([each[0] for each in merged]), np.vstack([each[1] for each in merged]), names)
        self._list()

    def is_wasteful(self, used: int) -> bool:
        return len(self) > 2 * used + SPARE_VECTORS

    def keep_only(self, used: Keys) -> None:
        for name, (keys, rows) in list(self._files.items()):
            kept = np.isin(keys, used)
            used = np.setdiff1d(used, keys)  # a merge that was cut short leaves a vector in two files
            if not kept.all():
                self._put(keys[kept], rows[kept], [name])
        self._list()

    def _put(self, keys: Keys, rows: Rows, replaced: Sequence[str]) -> None:
        if len(keys):
            name = f"{self._prefix}{os.urandom(8).hex()}{VECTORS}"
            if not self._shelf.write(name, keys=keys.tobytes(), rows=rows.tobytes()):
                if replaced:
                    return
                self._unkept.add(name)
            self._files[name] = keys, rows
        self._shelf.remove(replaced)
        for name in replaced:
            del self._files[name]
