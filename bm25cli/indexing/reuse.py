"""Keeps what is indexed of a log that grew, and of a log or a compressed file that was renamed."""

from __future__ import annotations

import time

from bm25cli.indexing.freshness import trusted
from bm25cli.indexing.inspection import checksum_of, judge_head
from bm25cli.indexing.windows import WINDOW, resume_point
from bm25cli.sources.compressed import CopySource
from bm25cli.sources.encoding import HEAD_SIZE, detect_encoding
from bm25cli.sources.reader import FileSource
from bm25cli.store.traits import Traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.sources.signature import Signature
    from bm25cli.store.draft import DraftSegment
    from bm25cli.store.location import Location

    Extent = tuple[DraftSegment, int]


class Former:
    """What the index held for a file before it changed or went."""

    def __init__(self, path: bytes, signature: Signature, traits: Traits, extents: list[Extent]) -> None:
        self.path = path
        self.signature = signature
        self.traits = traits
        self.extents = sorted(extents, key=start_of)


class Reuse:
    """The extents that still hold, and where indexing goes on: at byte `start`, after `line` line ends."""

    def __init__(self, signature: Signature, traits: Traits, kept: list[Extent], start: int, line: int) -> None:
        self.signature = signature
        self.traits = traits
        self.kept = kept
        self.start = start
        self.line = line


def start_of(extent: Extent) -> int:
    return extent[0].file.of_extent("start", extent[1])


def find_reuse(former: Former, path: bytes, location: Location) -> Reuse | None:
    """`path` has the inode that `former` had."""
    read_at = time.time_ns()
    traits = Traits(*former.traits.fields())
    try:
        with FileSource(location.root.rstrip(b"/") + b"/" + path) as source:
            signature = trusted(source.signature, read_at)
            if traits.copy:
                if source.size != former.signature[0] or checksum_of(source, 0, source.size) != traits.checksum:
                    return None
                with CopySource(f"{location.folder}/{traits.copy}") as text:
                    judge_head(text, path, location.options, traits)
                is_same_kind = traits.log_format or traits.content_name(path) == traits.content_name(former.path)
                is_same = is_same_kind and traits.fields() == former.traits.fields()
                return Reuse(signature, traits, former.extents, source.size, 0) if is_same else None
            judge_head(source, path, location.options, traits)
            if traits.fields() != former.traits.fields() or not _is_intact(former, path, source):
                return None
            if not location.options.encoding and _has_new_encoding(source, former.signature[0], traits.encoding):
                return None
            traits.resume = max(resume_point(source, traits), traits.resume)
    except OSError:
        return None
    kept = [extent for extent in former.extents if start_of(extent) < former.traits.resume]
    if len(kept) == len(former.extents):
        return None
    segment, tail = former.extents[len(kept)]
    return Reuse(signature, traits, kept, former.traits.resume, segment.first_lines[tail])


def _is_intact(former: Former, path: bytes, source: FileSource) -> bool:
    """Whether the file still begins with what was indexed: a sample if it grew or only moved, else all of it."""
    size, modified, changed, _ = former.signature
    if source.size < size:
        return False
    extents = former.extents
    is_untouched = source.signature[1] == modified and (path != former.path or source.signature[2] == -changed)
    if (source.size > size or is_untouched) and len(extents) > 6:
        extents = [extents[0], extents[len(extents) // 3], extents[2 * len(extents) // 3], *extents[-2:]]
    return all(
        checksum_of(source, start_of((segment, extent)), segment.file.of_extent("bytes", extent))
        == segment.file.of_extent("checksum", extent)
        for segment, extent in extents
    )


def _has_new_encoding(source: FileSource, start: int, encoding: str) -> bool:
    """ASCII changes no decision, and good UTF-8 does not change one for UTF-8, once a line feed has been seen."""
    import codecs

    if b"\n" not in source.read(0, min(start, HEAD_SIZE)):
        return detect_encoding(source) != encoding
    decoder = codecs.getincrementaldecoder("utf-8" if encoding == "utf-8" else "ascii")()
    try:
        for at in range(start, source.size, WINDOW):
            decoder.decode(source.read(at, WINDOW))
        decoder.decode(b"", True)
    except UnicodeDecodeError:
        return detect_encoding(source) != encoding
    return False
