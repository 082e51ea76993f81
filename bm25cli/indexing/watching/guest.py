"""Indexes as a process sees them that searches for others: only those that are watched, and only to read."""

from __future__ import annotations

import os

from bm25cli.indexing.keeper import Keeper, UnwatchedError
from bm25cli.sources.signature import signature_of
from bm25cli.store.location import WATCHER_SOCKET

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from bm25cli.indexing.keeper import Update
    from bm25cli.sources.signature import Signature
    from bm25cli.store.catalog import Catalog

# By folder. A catalog remembers which pages it has verified, so it is kept only while no file of the index changes.
_opened: dict[str, tuple[dict[str, Signature], Catalog | None]] = {}


def close_indexes() -> None:
    _opened.clear()


class GuestKeeper(Keeper):
    may_write = False

    def load(self, update: Update) -> Catalog | None:
        folder = self.location.folder
        files = {name: signature_of(f"{folder}/{name}") for name in os.listdir(folder)}
        if WATCHER_SOCKET not in files:
            raise UnwatchedError
        known, catalog = _opened.pop(folder, ({}, None))
        self.catalog = catalog if files == known else None
        _opened[folder] = files, super().load(update)
        return self.catalog

    def apply(self, *arguments: object, **options: object) -> NoReturn:
        raise UnwatchedError
