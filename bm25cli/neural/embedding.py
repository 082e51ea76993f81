"""Brings the vectors of one view up to date."""

from __future__ import annotations

from time import monotonic

import numpy as np

from bm25cli.neural.encoders import Encoder, Rows
from bm25cli.neural.texts import BLANK, UNREAD, Numbers, Passages, Progress, key_of
from bm25cli.neural.vectors import Shelf, VectorStore
from bm25cli.search.files.snapshot import View

CHECKPOINT_SECONDS = 5.0  # the most work that a kill can lose
BATCH = 32


class EmbeddedView:
    def __init__(self, view: View, notes: list[str]) -> None:
        self.shelf = Shelf(view.catalog.folder, notes)
        self.passages = Passages(view, self.shelf)
        self.embedded = 0  # texts, by this object
        self._stores: dict[str, VectorStore] = {}

    def update(self, encoder: Encoder, wanted: Numbers, progress: Progress) -> VectorStore:
        """Afterwards each wanted passage has a vector, unless it is blank or its file has changed again."""
        if encoder.fingerprint not in self._stores:
            self._stores[encoder.fingerprint] = VectorStore(self.shelf, encoder.fingerprint)
        store, passages = self._stores[encoder.fingerprint], self.passages
        if (passages.keys[wanted] == UNREAD).any() or len(self._missing(store, wanted)) or self._is_wasteful(store):
            with self.shelf.writing():
                passages.load()
                store.load()
                passages.read(wanted, progress)
                self._embed(encoder, store, self._missing(store, wanted), progress)
                if self._is_wasteful(store):
                    store.keep_only(np.unique(passages.keys))
        return store

    def _is_wasteful(self, store: VectorStore) -> bool:
        """While a passage is unread, any vector may be its."""
        keys = self.passages.keys
        return store.is_wasteful(0) and bool((keys != UNREAD).all()) and store.is_wasteful(len(np.unique(keys)))

    def _missing(self, store: VectorStore, wanted: Numbers) -> Numbers:
        keys = self.passages.keys[wanted]
        return np.compress((store.find(keys) < 0) & (keys != UNREAD) & (keys != BLANK), wanted)

    def _embed(self, encoder: Encoder, store: VectorStore, missing: Numbers, progress: Progress) -> None:
        passages = self.passages
        texts = np.sort(missing[np.unique(passages.keys[missing], return_index=True)[1]])  # one passage for each
        batches: list[tuple[list[int], Rows]] = []

        def checkpoint() -> None:
            ready, batches[:] = batches[:], []
            if ready:
                keys = np.array([key for keys, _ in ready for key in keys], np.int64)
                store.add(keys, np.vstack([rows for _, rows in ready]))
                self.embedded += len(keys)

        due = monotonic() + CHECKPOINT_SECONDS
        try:
            for done in range(0, len(texts), BATCH):
                progress("Embedding", done, len(texts))
                batch = {
                    key_of(text): text for at in texts[done : done + BATCH].tolist() if (text := passages.text(at))
                }
                if batch:
                    batches.append((list(batch), encoder.encode(list(batch.values()))))
                if monotonic() >= due:
                    checkpoint()
                    due = monotonic() + CHECKPOINT_SECONDS
        finally:
            checkpoint()
            progress("Embedding", len(texts), len(texts))
