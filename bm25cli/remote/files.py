"""One local file as a push sees it: what the local index knows of it, and how much of it the cluster has."""

import os
import time
from dataclasses import dataclass, replace
from zlib import crc32

from bm25cli.indexing.inspection import checksum_of
from bm25cli.options import SearchOptions
from bm25cli.remote.ledger import State
from bm25cli.search.files.snapshot import View
from bm25cli.search.logs.clocks import date_order_of, is_day_first, is_unclear
from bm25cli.sources.reader import FileSource, Source
from bm25cli.store.location import FORMAT

_ALWAYS_CHECKED = 4 << 20  # of a longer log that grew, only samples are read again
_SAMPLES = 32
_SAMPLE_BYTES = 4096


class ChangedError(Exception):
    """The file is no longer what the local index describes."""


@dataclass(frozen=True)
class Extent:
    start: int
    size: int
    line: int  # that it starts in
    checksum: int  # 0 outside logs


class LocalFile:
    def __init__(self, view: View, number: int, options: SearchOptions) -> None:
        self.view = view
        self.number = number
        self.path = view.absolute(number)
        self.traits = traits = view.catalog.traits(number)
        self.signature = list(view.catalog.signature(number))
        self.depth = 0 if view.place.files else view.relative(number).count(b"/") + 1
        self.recipe = f"{FORMAT} {traits.encoding}"  # another format may cut the same text into other terms
        self.has_doubtful_dates = False
        if traits.log_format:
            evidence = date_order_of(view, number)
            day_first = evidence and is_day_first(evidence, options)
            self.has_doubtful_dates = is_unclear(evidence, options)
            self.recipe = ascii((self.recipe, traits.log_format, options.tz or time.tzname, bool(day_first)))

    @property
    def label(self) -> str:
        return self.view.label(self.number)

    def is_pushed(self, state: State | None) -> bool:
        # A negative ctime marks a file that was read in the very tick in which it was written.
        is_same = state is not None and (state.signature, state.recipe) == (self.signature, self.recipe)
        return is_same and self.signature[2] >= 0

    def extents(self) -> list[Extent]:
        catalog = self.view.catalog
        found = []
        for shard, extent in self.view.extents_of(self.number):
            start, size, checksum = (
                catalog.segments[shard].of_extent(name, extent) for name in ("start", "bytes", "checksum")
            )
            found.append(Extent(start, size, catalog.first_line(shard, extent) + 1, checksum))
        return found

    def open(self) -> Source:
        """Its text, until another file is opened. A log may have grown since it was indexed."""
        source = self.view.reader.open(self.number)
        size, modified, changed, inode = self.signature
        if source is None:
            raise ChangedError
        if isinstance(source, FileSource) and source.signature != (size, modified, abs(changed), inode):
            has_grown = self.traits.log_format and source.signature[3] == inode and source.size > size
            if not has_grown:
                raise ChangedError
        return source

    def read(self, extent: Extent) -> bytes:
        data = self.open().read(extent.start, extent.size)
        if len(data) < extent.size or (self.traits.log_format and crc32(data) != extent.checksum):
            raise ChangedError
        return data

    def kept(self, state: State | None, size: int) -> State:
        """What still holds of `state`, now that the text has `size` bytes."""
        if state is not None and state.recipe == self.recipe and state.size:
            is_log = bool(self.traits.log_format)
            if state.size == size or (is_log and state.size < size):
                has_grown = state.size < size and state.inode == self.signature[3] and not self.traits.copy
                if has_grown and state.size > _ALWAYS_CHECKED:
                    is_same = self.samples(state.size) == state.samples
                else:
                    is_same = checksum_of(self.open(), 0, state.size) == state.checksum
                if is_same:
                    return replace(state, depth=self.depth, inode=self.signature[3])
        return State(self.depth, self.recipe, inode=self.signature[3])

    def samples(self, size: int) -> int:
        """A checksum of blocks that are spread over the first `size` bytes, from the first to the last."""
        checksum = 0
        for number in range(_SAMPLES + 1) if size > _ALWAYS_CHECKED else ():
            checksum = crc32(self.open().read((size - _SAMPLE_BYTES) * number // _SAMPLES, _SAMPLE_BYTES), checksum)
        return checksum


def below_root(path: bytes, depth: int) -> bytes:
    """A file's path relative to the PATH that pushed it."""
    return b"/".join(path.split(b"/")[-max(depth, 1) :])


def has_gone(path: bytes, state: State, view: View, root: bytes) -> bool:
    """Whether a file that the local index does not list is to be removed from the cluster."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    hidden = tuple(os.path.join(view.catalog.root, folder, b"") for folder in view.catalog.unreadable_folders())
    # It is there but ignored. That counts only if it came with this PATH: `logs/` may have been pushed by name.
    return not path.startswith(hidden) and path == os.path.join(root, below_root(path, state.depth))
