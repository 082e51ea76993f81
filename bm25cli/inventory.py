"""The indexes in the cache: what they hold, whether they are sound, and how to be rid of them."""

from __future__ import annotations

import os
from ast import literal_eval

from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.hits import Printable
from bm25cli.options import IndexOptions
from bm25cli.search.files.places import Place, Places
from bm25cli.search.files.snapshot import Snapshot, View
from bm25cli.store.catalog import MANIFEST, Catalog, Manifest
from bm25cli.store.location import copies_of, index_folders, is_data_file, remove_index
from bm25cli.store.lock import WriterLock, watcher_of
from bm25cli.store.segment import TOTALS
from bm25cli.store.vector_files import damaged_vectors, vector_bytes

_SHAPE = ("holds", "hidden", "no_ignore", "follow", "encoding", "language", "dictionary", "log_formats")
_PLAIN_SHAPE = ("tree", False, False, False, None, "english", None, ())


class Status(Printable):
    """`files`, `skipped`, `passages` and `text_bytes` are of the PATH that was asked about; the rest, of its index."""

    def __init__(self, view: View) -> None:
        catalog = view.catalog
        totals = dict(zip(TOTALS, view.totals(), strict=False))
        numbers = catalog.sections.read("traits", "I")
        self.root = os.fsdecode(catalog.root)
        self.root_exists = os.path.isdir(catalog.root)
        self.location = catalog.folder
        self.skipped = sum(bool(catalog.traits_numbered(numbers[file]).skipped) for file in view.files())
        self.files = view.in_scope.count(1) - self.skipped
        self.passages = totals["passages"]
        self.text_bytes = totals["bytes"]
        self.terms = sum(segment.terms for segment in catalog.segments)  # a term counts once for each segment
        self.segments = len(catalog.segments)
        self.index_bytes = sum(_size(entry) for entry in os.scandir(catalog.folder))
        self.vector_bytes = vector_bytes(catalog.folder)
        self.updated = os.path.getmtime(os.path.join(catalog.folder, MANIFEST))
        self.watcher = watcher_of(catalog.folder)
        shape = zip(_SHAPE, literal_eval(catalog.manifest.shape.decode()), _PLAIN_SHAPE, strict=False)
        self.options = {name: value for name, value, plain in shape if value != plain}


def _size(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat().st_size if entry.name == MANIFEST or is_data_file(entry.name) else 0
    except FileNotFoundError:
        return 0


def statuses(places: Places) -> list[Status]:
    return [Status(View(place, catalog, 0, ())) for place in places if (catalog := places.existing(place))]


def skipped_files(snapshot: Snapshot, options: IndexOptions) -> list[tuple[str, str]]:
    from bm25cli.sources.walk import Walker

    found = []
    for view in snapshot.views:
        found += [(label, view.catalog.traits(file).skipped) for file, label in view.labels()]
        if not view.place.files:
            left_out = Walker(view.place.folder, options).left_out()
            found += [(view.place.prefix + os.fsdecode(path), reason) for path, reason in left_out]
    return sorted((label, reason) for label, reason in found if reason)


def all_indexes() -> list[Status]:
    """Every index in the cache that can be opened, in the order of their folders."""
    found = []
    for folder in index_folders():
        try:
            catalog = Catalog(Manifest(folder))
            found.append(Status(View(Place(catalog.root, ""), catalog, 0, ())))
        except (OSError, DamagedIndexError):
            continue
    return sorted(found, key=lambda status: status.root)


def _root_of(folder: str) -> bytes | None:
    try:
        return Manifest(folder).root
    except (OSError, DamagedIndexError):
        return None


def forget_folder(folder: str) -> None:
    lock = WriterLock(folder)
    lock.acquire()
    try:
        remove_index(folder)
    finally:
        lock.release()


def forget_roots(roots: set[bytes], also: dict[str, bytes]) -> list[str]:
    """Deletes every index of these roots, and those in the folders `also`, whose manifest may be unreadable."""
    doomed = {folder: root for folder in index_folders() if (root := also.get(folder) or _root_of(folder)) in roots}
    for folder in doomed:
        forget_folder(folder)
    return sorted({os.fsdecode(root) for root in doomed.values() if root})


def forget_missing() -> list[str]:
    """Deletes the indexes whose folder is gone, and returns those folders."""
    roots = {_root_of(folder) for folder in index_folders()}
    return forget_roots({root for root in roots if root and not os.path.isdir(root)}, {})


def check(places: Places) -> list[str]:
    faults: list[str] = []
    for place in places:
        try:
            catalog = places.existing(place)
            if catalog is None:
                raise Bm25Error(f"{place.prefix or os.fsdecode(place.folder)} has no index; `bm25 index` builds it")
            faults += faults_of(catalog)
            faults += damaged_vectors(catalog.folder).values()
        except DamagedIndexError as error:
            faults.append(str(error))
    return faults


def faults_of(catalog: Catalog) -> list[str]:
    """Reads every byte."""
    from bm25cli.sources.compressed import CopySource

    faults = []
    for sections in (catalog.sections, catalog.names.sections, *(segment.sections for segment in catalog.segments)):
        try:
            sections.verify()
        except DamagedIndexError as error:
            faults.append(str(error))
    try:
        for copy in copies_of(catalog) if not faults else ():
            with CopySource(os.path.join(catalog.folder, copy)) as text:
                text.verify()
    except DamagedIndexError as error:
        faults.append(str(error))
    return faults
