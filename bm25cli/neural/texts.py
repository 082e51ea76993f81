"""What a model reads of a passage, and the hash of that text, kept for each segment so that files are read once."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from bm25cli.kernels.clock import RECORD_MARK
from bm25cli.kernels.masking import Masker
from bm25cli.neural.vectors import Keys, Shelf
from bm25cli.search.files.snapshot import View
from bm25cli.store.vector_files import KEYS, vector_files

Progress = Callable[[str, int, int], None]  # what is being done, the passages done, and the passages in all
Numbers = NDArray[np.intp]

UNREAD = 0
BLANK = 1
_RECIPE = 1  # raise this when a passage would give another text
_LONGEST_TEXT = 8192  # bytes; models read less than this
_READ_AT_ONCE = 4096


def plain_text(data: bytes) -> str:
    """Indenting or wrapping a passage anew does not change it."""
    return " ".join(data.lstrip()[:_LONGEST_TEXT].decode(errors="replace").split())


def model_text(data: bytes, is_record: bool) -> str:
    """Of a log record, only the pattern: its time, numbers and names are left to BM25."""
    return _pattern(Masker().mask(data[:_LONGEST_TEXT])) if is_record else plain_text(data)


@lru_cache(maxsize=1 << 14)
def _pattern(shape: bytes) -> str:
    from bm25cli.analysis import templates

    return " ".join(templates.masked(shape.decode(errors="replace")).replace(templates.BLANK, " ").split())


def key_of(text: str) -> int:
    digest = blake2b(text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) | 2 if text else BLANK


class Passages:
    """Every live passage of a view's index, in or out of the view, as parallel arrays in the order of the text."""

    def __init__(self, view: View, shelf: Shelf) -> None:
        self.view = view
        self._shelf = shelf
        self._names = [f"{name.partition('.')[0]}-{_RECIPE}{KEYS}" for name in view.catalog.segment_names]
        extents = [
            (file, stored.of_extent("start", extent), shard, passages.start, len(passages))
            for shard, stored in enumerate(view.catalog.segments)
            for extent, file in enumerate(view.catalog.owners(shard))
            if file >= 0 and (passages := view.passages_of(shard, extent))
        ]
        files, _, shards, firsts, counts = np.array(sorted(extents), np.intp).reshape(-1, 5).T
        self.files = np.repeat(files.astype(np.int32), counts)
        self.shards = np.repeat(shards.astype(np.int32), counts)
        self.numbers = np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)
        self.keys: Keys = np.full(len(self.files), UNREAD, np.int64)
        self.load()

    def load(self) -> None:
        for shard, name in enumerate(self._names):
            if sections := self._shelf.read(name, "keys"):
                unread = np.flatnonzero((self.shards == shard) & (self.keys == UNREAD))
                self.keys[unread] = sections[0].view(np.int64)[self.numbers[unread]]

    def among(self, allowed: bytearray) -> Numbers:
        return np.flatnonzero(np.frombuffer(allowed, np.uint8)[self.files])

    def is_record(self, at: int) -> bool:
        segment = self.view.shards[self.shards[at]].segment
        return bool(segment.records) and segment.marks.get(int(self.numbers[at])) >= RECORD_MARK

    def text(self, at: int) -> str | None:
        """None if the file has changed since it was indexed."""
        file = int(self.files[at])
        text = self.view.reader.passage(file, int(self.shards[at]), int(self.numbers[at]))
        if text is None or not text.is_as_indexed:
            return None
        return model_text(text.data, self.is_record(at))

    def read(self, wanted: Numbers, progress: Progress) -> None:
        """Works out the keys that are not known yet, and keeps them even if it is interrupted."""
        unread = wanted[self.keys[wanted] == UNREAD]
        try:
            for done in range(0, len(unread), _READ_AT_ONCE):
                progress("Reading", done, len(unread))
                for at in unread[done : done + _READ_AT_ONCE].tolist():
                    if (text := self.text(at)) is not None:
                        self.keys[at] = key_of(text)
        finally:
            progress("Reading", len(unread), len(unread))
            for shard in np.unique(self.shards[unread]).tolist():
                keys = np.full(self.view.catalog.segments[shard].passages, UNREAD, np.int64)
                keys[self.numbers[self.shards == shard]] = self.keys[self.shards == shard]
                self._shelf.write(self._names[shard], keys=keys.tobytes())
        self._shelf.remove([path for path in vector_files(self._shelf.index_folder, KEYS) if self._is_orphan(path)])

    def _is_orphan(self, path: str) -> bool:
        """Judged by the folder, as the index may have moved on since this view was opened."""
        segment, _, recipe = os.path.basename(path).removesuffix(KEYS).partition("-")
        return recipe != str(_RECIPE) or not os.path.exists(f"{self._shelf.index_folder}/{segment}.segment")
