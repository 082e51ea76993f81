"""Decides what a file is, and opens its text."""

from __future__ import annotations

import os
from zlib import crc32

from bm25cli.analysis.generated import is_generated
from bm25cli.analysis.logs import JUDGED_HEAD, detect_log
from bm25cli.errors import Bm25Error
from bm25cli.indexing.windows import WINDOW, resume_point
from bm25cli.sources import compressed
from bm25cli.sources.encoding import HEAD_SIZE, detect_encoding, has_stray_nuls, is_binary, narrow_encoding, to_utf8
from bm25cli.store.location import new_name
from bm25cli.store.traits import BINARY, Traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.options import IndexOptions
    from bm25cli.sources.reader import Source


def inspect(source: Source, path: bytes, options: IndexOptions, folder: str) -> tuple[Traits, Source]:
    """The file's traits, and its text: `source`, or a copy that is made in `folder` if it is compressed."""
    traits = Traits()
    kind = compressed.compression_of(source.read(0, 10))
    if kind:
        copy = new_name("copy")
        try:
            traits.problem = compressed.write_copy(path, kind, os.path.join(folder, copy)) or ""
        except compressed.NotTextError:
            return Traits(skipped=BINARY), source
        except Bm25Error as error:
            return Traits(skipped=str(error), problem=str(error)), source
        traits.copy = copy
        traits.checksum = checksum_of(source, 0, source.size)
        source = compressed.CopySource(os.path.join(folder, copy))
    head = source.read(0, HEAD_SIZE)
    is_doubtful = has_stray_nuls(head) and is_binary(source)
    if options.encoding:
        encoding = options.encoding if is_doubtful or not is_binary(source) else None
    else:
        encoding = narrow_encoding(source, head) if is_doubtful else detect_encoding(source)
    if encoding is None:
        return Traits(skipped=BINARY), source
    traits.encoding = encoding
    judge_head(source, path, options, traits)
    if is_doubtful and not traits.log_format:
        return Traits(skipped=BINARY), source
    if traits.log_format and not kind and source.size > 4 * JUDGED_HEAD:
        traits.resume = resume_point(source, traits)
    return traits, source


def judge_head(source: Source, path: bytes, options: IndexOptions, traits: Traits) -> None:
    name = traits.content_name(path)
    head = source.read(0, JUDGED_HEAD)
    if head.startswith(b"\0\0\0\0"):
        start = 0
        while (head := source.read(start, WINDOW)) and head.count(0) == len(head):
            start += WINDOW
        head = source.read((start + len(head) - len(head.lstrip(b"\0"))) & ~3, JUDGED_HEAD)
    head = to_utf8(head, traits.encoding)
    traits.log_format = detect_log(name, head, options.log_formats) or ""
    traits.is_generated = not traits.log_format and is_generated(name, head)


def checksum_of(source: Source, start: int, size: int) -> int:
    checksum = 0
    for at in range(start, start + size, WINDOW):
        checksum = crc32(source.read(at, min(WINDOW, start + size - at)), checksum)
    return checksum
