"""Turns files into segments. It runs inside the caller for a small job, and as a process for each core otherwise."""

from __future__ import annotations

import gc
import marshal
import os
import sys
import time
from zlib import crc32

from bm25cli.analysis.analyzer import Analyzer
from bm25cli.analysis.logs import record_cutter
from bm25cli.analysis.structure import LINE_CUTTER, cutter_for
from bm25cli.errors import Bm25Error
from bm25cli.indexing.freshness import trusted
from bm25cli.indexing.inspection import inspect
from bm25cli.indexing.read_ahead import ReadAhead
from bm25cli.indexing.windows import WINDOW, extents
from bm25cli.kernels.cuts import Cuts
from bm25cli.kernels.sieve import COPIED, RECODED, SPLITS_LINE, STAMP_WORDS_SHIFT
from bm25cli.kernels.stamp_words import summarise
from bm25cli.options import IndexOptions
from bm25cli.sources.compressed import CopySource, CopyWriteError
from bm25cli.sources.encoding import newline_of, to_utf8
from bm25cli.sources.reader import BytesSource, FileSource, Source
from bm25cli.sources.signature import MISSING, signature_of
from bm25cli.store.location import new_name
from bm25cli.store.segment_writer import SegmentWriter
from bm25cli.store.traits import Fields, Traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from bm25cli.sources.signature import Signature

    # A file's number and path; then None to index all of it, or its traits, inode, size of text and a range.
    Job: TypeAlias = tuple[int, bytes, tuple[Fields, int, int, int, int] | None]
    # A file's number, signature and traits. A job on a range has None in place of both, or MISSING if it failed.
    Outcome: TypeAlias = tuple[int, Signature | None, Fields | None]
    # A segment's name, or "" for none; its extents as file, start and line ends; and the jobs that it completes.
    Report: TypeAlias = tuple[str, list[tuple[int, int, int]], list[Outcome]]

_FEW_FILES = 8


class Worker:
    """Its public methods take and return only what `marshal` can carry."""

    def __init__(self, root: bytes, folder: str, options: dict[str, Any], by_line: bool, expected_bytes: int) -> None:
        self._base = root.rstrip(b"/") + b"/"
        self._folder = folder
        self._options = IndexOptions(**options)
        self._by_line = by_line
        self._expected_bytes = expected_bytes
        self._analyzer = Analyzer(self._options)
        self._cuts = Cuts()
        self._read_ahead = ReadAhead()
        self._writer: SegmentWriter | None = None
        self._extents: list[tuple[int, int, int]] = []
        self._outcomes: list[Outcome] = []
        self._reports: list[Report] = []

    def prepare(self, file: int, path: bytes) -> tuple[int, Signature, Fields, int]:
        """Inspects a file that is large enough to be shared out. The last item is the size of its text."""
        try:
            read_at = time.time_ns()
            with FileSource(self._base + path) as source:
                traits, text = inspect(source, self._base + path, self._options, self._folder)
                with text:
                    return file, trusted(source.signature, read_at), traits.fields(), text.size
        except OSError as error:
            return file, *self._failure(path, error), 0

    def index(self, jobs: list[Job]) -> list[Report]:
        """Reports on the segments that the jobs filled."""
        if len(jobs) > _FEW_FILES:  # the system reads ahead within a file by itself
            self._read_ahead.expect(self._base + path for _, path, part in jobs if part is None)
        for file, path, part in jobs:
            try:
                if part is None:
                    self._index_file(file, path)
                else:
                    self._index_part(file, path, Traits(*part[0]), *part[1:])
            except OSError as error:
                signature, traits = self._failure(path, error)
                self._outcomes.append((file, signature, traits) if part is None else (file, MISSING, None))
        reports, self._reports = self._reports, []
        return reports

    def finish(self) -> list[Report]:
        self._flush()
        return self.index([])

    def _failure(self, path: bytes, error: OSError) -> tuple[Signature, Fields]:
        if isinstance(error, CopyWriteError):
            raise error
        # In a folder that can be listed but not entered, nothing seems to be a file.
        is_file = isinstance(error, PermissionError) or os.path.isfile(self._base + path)
        if isinstance(error, FileNotFoundError | NotADirectoryError) or not is_file:
            return MISSING, Traits(skipped="no longer a file").fields()
        reason = f"cannot be read: {error.strerror}"
        return signature_of(self._base + path), Traits(skipped=reason, problem=reason).fields()

    def _index_file(self, file: int, path: bytes) -> None:
        read_at = time.time_ns()
        whole_path = self._base + path
        opened = FileSource(whole_path)
        text: Source = opened
        try:  # `with` would take a twentieth of the time that a small file does
            source = BytesSource(opened.read(0, WINDOW)) if opened.size <= WINDOW else opened
            traits, text = inspect(source, whole_path, self._options, self._folder)
            if not traits.skipped:
                self._add(file, path, text, traits, 0, text.size)
        finally:
            text.close()
            opened.close()
        self._outcomes.append((file, trusted(opened.signature, read_at), traits.fields()))

    def _index_part(self, file: int, path: bytes, traits: Traits, inode: int, size: int, start: int, end: int) -> None:
        with (
            CopySource(os.path.join(self._folder, traits.copy))
            if traits.copy
            else FileSource(self._base + path) as text
        ):
            if isinstance(text, FileSource) and (text.signature[3] != inode or text.size < size):
                raise FileNotFoundError
            text.size = size
            self._add(file, path, text, traits, start, end)
        self._outcomes.append((file, None, None))

    def _add(self, file: int, path: bytes, source: Source, traits: Traits, first: int, last: int) -> None:
        cuts = self._cuts
        is_log = bool(traits.log_format)
        is_simple = last <= WINDOW and not traits.resume
        for start, end in ((first, last),) if is_simple else extents(source, traits, first, last):
            data = source.read(start, end - start)
            text = to_utf8(data, traits.encoding)
            if is_log:
                record_cutter(traits.log_format).cut(text, cuts)
            else:
                (LINE_CUTTER if self._by_line else cutter_for(traits.content_name(path))).cut(text, cuts, start == 0)
            if not cuts.count:
                continue
            flags = (RECODED if text != data else 0) | (COPIED if traits.copy else 0)
            if cuts.splits_a_line or (end < source.size and not data.endswith(newline_of(traits.encoding))):
                flags |= SPLITS_LINE
            if is_log:
                flags |= summarise(text, cuts) << STAMP_WORDS_SHIFT
            self._writer = self._writer or SegmentWriter(self._analyzer, self._expected_bytes)
            self._writer.add(text, cuts, start, len(data), flags, crc32(data) if is_log else 0, is_log)
            self._extents.append((file, start, cuts.line_ends))
            if self._writer.is_full:
                self._flush()

    def _flush(self) -> None:
        name = ""
        if self._writer is not None and self._extents:
            name = new_name("segment")
            try:
                self._writer.write(os.path.join(self._folder, name))
            except OSError as error:
                raise CopyWriteError(error.errno, error.strerror, self._folder) from None
        self._reports.append((name, self._extents, self._outcomes))
        self._extents, self._outcomes = [], []


def serve() -> None:
    """Calls a worker's methods as standard input asks, until it ends."""
    gc.disable()  # nothing here makes cycles
    worker = None
    while size := sys.stdin.buffer.read(8):
        method, arguments = marshal.loads(sys.stdin.buffer.read(int.from_bytes(size)))
        reply: tuple[str, Any]
        try:
            if worker is None:
                worker, reply = Worker(*arguments), ("", None)
            else:
                reply = "", getattr(worker, method)(*arguments)
        except OSError as error:
            reply = "OSError", (error.errno, error.strerror)
        except Bm25Error as error:
            reply = type(error).__name__, error.args
        data = marshal.dumps(reply)
        try:
            sys.stdout.buffer.write(len(data).to_bytes(8) + data)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            break
    os._exit(0)
