"""Where the index of a folder lives, and how its files are opened, named and removed."""

from __future__ import annotations

import os
import sys

import Stemmer

from bm25cli.errors import DamagedIndexError
from bm25cli.folders import cache_folder
from bm25cli.kernels.hashing import spelling_hash, term_of
from bm25cli.sources.signature import signature_of
from bm25cli.store.catalog import MANIFEST, Catalog, Manifest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from bm25cli.options import IndexOptions

# Raise this when the layout of a file, or the passages or terms that any text gives, change.
FORMAT = 9

# What an index holds: all that a walk of its root finds; only files that were named; or standard input.
TREE = "tree"
NAMED = "named"
INPUT = "input"

LOCK = "lock"
WATCHER_LOCK = "watcher"
WATCHER_SOCKET = "socket"
_KINDS = ("segment", "names", "copy", "draft")


class Location:
    def __init__(self, root: bytes, options: IndexOptions, holds: str = TREE) -> None:
        self.root = root
        self.options = options
        self.holds = holds
        walk = (options.hidden, options.no_ignore, options.follow) if holds == TREE else (False, False, False)
        shape = (holds, *walk, options.encoding, options.language, options.dictionary, tuple(options.log_formats))
        self.shape = ascii(shape).encode()
        self.folder = os.path.join(cache_folder(), _index_name(root + self.shape + b"+"))
        self.is_private = False

    def former_folder(self) -> str:
        """Where 0.1.0 kept this index. Its watcher cannot tell that it is outdated, and undoes what others write."""
        return os.path.join(os.path.dirname(self.folder), _index_name(self.root + self.shape))

    def version(self) -> bytes:
        """Everything besides the files that the index's bytes depend on."""
        dictionary = self.options.dictionary and signature_of(self.options.dictionary)
        return ascii((FORMAT, sys.byteorder, sys.version_info[:2], Stemmer.version(), dictionary)).encode()

    def exists(self) -> bool:
        return os.path.exists(os.path.join(self.folder, MANIFEST))

    def latest_commit(self) -> bytes:
        try:
            return Manifest(self.folder).commit
        except (OSError, DamagedIndexError):
            return b""

    def open(self, known: Catalog | None = None) -> Catalog | None:
        """The latest commit, which may be `known`; None if there is none, or it was made by another version."""
        failed = None
        while True:
            try:
                manifest = Manifest(self.folder)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                return None
            if known is not None and known.manifest.commit == manifest.commit and known.folder == self.folder:
                if _is_whole(known):
                    return known if manifest.version == self.version() else None
                known = None
            if (manifest.root, manifest.shape) != (self.root, self.shape):
                raise DamagedIndexError("it belongs to another folder")
            if manifest.version != self.version():
                return None
            try:
                return Catalog(manifest)
            except (OSError, ValueError):
                # Readers take no lock, so a writer may have moved on since the manifest was read.
                if manifest.commit == failed:
                    raise DamagedIndexError("one of its files is missing") from None
                failed = manifest.commit

    def create(self) -> None:
        os.makedirs(os.path.dirname(self.folder), 0o700, exist_ok=True)
        os.makedirs(self.folder, 0o700, exist_ok=True)

    def go_private(self, catalog: Catalog | None) -> None:
        """Carries on in a temporary folder, from links to the files of `catalog`. Its owner must remove it."""
        from bm25cli.store.temporary import make_temporary

        self.folder = make_temporary()
        self.is_private = True
        for name in os.listdir(catalog.folder) if catalog else ():
            if catalog and is_data_file(name):
                os.symlink(os.path.join(catalog.folder, name), os.path.join(self.folder, name))

    def remove_leftovers(self) -> None:
        """Deletes what the latest commit does not refer to. Only the holder of the lock may."""
        try:
            catalog = self.open()
            used = [os.fsdecode(catalog.manifest.names_file), *catalog.segment_names] if catalog else []
            remove_unused(self.folder, {*used, *(copies_of(catalog) if catalog else ())})
        except (OSError, DamagedIndexError):
            pass  # the next commit does it


def _index_name(key: bytes) -> str:
    return f"{term_of(spelling_hash(key)):012x}.index"


def copies_of(catalog: Catalog) -> set[str]:
    return {catalog.traits_numbered(number).copy for number in set(catalog.sections.read("traits", "I"))} - {""}


def _is_whole(catalog: Catalog) -> bool:
    """Reading the map of a file that has since been cut short would kill the process."""
    names = (os.fsdecode(catalog.manifest.names_file), *catalog.segment_names)
    return all(
        signature_of(f"{catalog.folder}/{name}")[0] == file.sections.size
        for name, file in zip(names, (catalog.names, *catalog.segments), strict=True)
    )


def new_name(kind: str) -> str:
    return f"{os.urandom(8).hex()}.{kind}"


def is_data_file(name: str) -> bool:
    stem, _, kind = name.partition(".")
    return kind in _KINDS and len(stem) == 16 and not stem.strip("0123456789abcdef")


def remove_unused(folder: str, used: Collection[str]) -> None:
    """Only names that this program makes are touched."""
    for name in os.listdir(folder):
        if is_data_file(name) and name not in used:
            _remove(os.path.join(folder, name))


def remove_index(folder: str) -> None:
    from bm25cli.store.vector_files import remove_vectors

    remove_vectors(folder)
    _remove(os.path.join(folder, MANIFEST))
    try:
        remove_unused(folder, ())
        for name in (WATCHER_SOCKET, WATCHER_LOCK, LOCK):
            _remove(os.path.join(folder, name))
        os.rmdir(folder)
    except OSError:
        pass  # it is gone already, or holds something that is not ours


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError):
        pass  # Windows keeps what a reader has open; a later run removes it


def index_folders() -> list[str]:
    cache = cache_folder()
    names = os.listdir(cache) if os.path.isdir(cache) else []
    return [os.path.join(cache, name) for name in sorted(names) if is_index_name(name)]


def is_index_name(name: str) -> bool:
    return len(name) == 18 and name.lstrip("0123456789abcdef") == ".index"
