"""Runs a tail: waits for files and pipes, and gives each hit as soon as its record is complete."""

from __future__ import annotations

import os
import stat
from queue import Empty, Queue
from threading import Thread
from time import monotonic

from bm25cli.errors import Bm25Error
from bm25cli.hits import Results
from bm25cli.search.tail.assembly import Assembler
from bm25cli.search.tail.files import CHUNK, Files
from bm25cli.search.tail.judge import Judge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.hits import Hit
    from bm25cli.options import IndexOptions, SearchOptions
    from bm25cli.search.tail.assembly import Record

_POLL = 0.05  # seconds between looks at the files, unless a look takes more than a tenth of that
_QUEUED_CHUNKS = 16
_MOST_NOTES = 1000


class Tail(Results):
    """Iterating waits for the next hit. It ends after `top` hits, after `stop()`, or when all PATHs are ended pipes.

    A record is given when the next one starts, or after `patience` seconds without a further line. Lines that come
    later still are given as a hit that `continues`, with the same rank.
    """

    def __init__(
        self, paths: Sequence[str], index_options: IndexOptions, analyzer: Analyzer, options: SearchOptions, query: str
    ) -> None:
        super().__init__()
        self.patience = 0.5
        self.on_note: Callable[[str], None] | None = None  # is called with each later note and problem
        self._options = options
        self._index_options = index_options
        self._judge = Judge(analyzer, options, query, lambda note: self._tell(self.notes, note))
        self.exact, self.k1 = self._judge.pattern is not None, self._judge.k1
        self._streams = [path for path in dict.fromkeys(paths) if _is_stream(path)]
        others = [path for path in paths or [""] if path not in self._streams]
        self._files = Files(others, index_options, options, lambda note: self._tell(self.problems, note))
        self._follows_files = bool(others)
        self._is_one_source = len(paths) == 1 and not os.path.isdir(paths[0] or ".")
        self.files = len(self._files)  # at the start
        self._arrivals: Queue[tuple[Assembler, bytes | OSError]] = Queue(_QUEUED_CHUNKS)
        self._is_stopped = False
        self.hits = self._ranked()

    def stop(self) -> None:
        """Ends the iteration after what has been written so far. Any thread may call it."""
        self._is_stopped = True

    def _tell(self, kept: list[str], message: str) -> None:
        if message not in kept and len(kept) < _MOST_NOTES:
            kept.append(message)
            if self.on_note is not None:
                self.on_note(message)

    def _ranked(self) -> Iterator[Hit]:
        rank, limit = 0, self._options.max_count
        counts: dict[str, int] = {}
        try:
            for record in self._records() if 0 not in (self._options.top, limit) else ():
                for hit in self._judge.hits(record):
                    if not hit.continues:
                        if limit is not None:
                            counts[hit.path] = counts.get(hit.path, 0) + 1
                        record.rank = 0 if limit and counts[hit.path] > limit else (rank := rank + 1)
                    if record.rank:
                        hit.rank = record.rank
                        yield hit
                    if rank == self._options.top or (self._is_one_source and rank == limit):
                        return
        finally:
            self._files.close()

    def _records(self) -> Iterator[Record]:
        for path in self._streams:
            assembler = Assembler("" if path == "-" else path, b"-", self._index_options)
            Thread(target=self._pour, args=(path, assembler), daemon=True).start()
        streams, due = len(self._streams), 0.0
        waiting: dict[Assembler, None] = {}  # those with an open record, in order

        def feed(pieces: Iterable[tuple[Assembler, bytes, bool]]) -> Iterator[Record]:
            for assembler, data, is_last in pieces:
                if assembler.is_at_start:  # a rotation: the old file's last record comes before the new file's
                    for other in waiting:
                        yield from other.release()
                yield from assembler.feed(data, self._judge.may_match, is_last)
                waiting[assembler] = None

        while streams or self._follows_files:
            is_last = self._is_stopped
            if self._follows_files and (is_last or monotonic() >= due):
                started, pieces = monotonic(), 0
                for piece in self._files.poll():
                    pieces += 1
                    yield from feed([piece])
                pause = _POLL if pieces else max(_POLL, 10 * (monotonic() - started))
                due = monotonic() + (0 if self._files.is_behind else pause)
            is_idle = self._arrivals.empty() and not self._files.is_behind
            for assembler in list(waiting):
                since = assembler.waits_since
                # More of a record may be waiting to be read, if the reader of the hits has kept us.
                is_read = is_idle or since is None or monotonic() > since + self.patience + 1
                if is_read and (since is None or is_last or monotonic() >= since + self.patience):
                    del waiting[assembler]
                    yield from assembler.release()
            if is_last and (is_idle or streams):
                return
            try:
                wait = min(max(due - monotonic(), 0), _POLL) if self._follows_files else _POLL
                assembler, data = self._arrivals.get(timeout=wait)
            except Empty:
                continue
            if isinstance(data, OSError):
                self._tell(self.problems, f"{assembler.name}: {data.strerror}")
                data = b""
            streams -= not data
            yield from feed([(assembler, data, not data)])
            if assembler.encoding is None:
                raise Bm25Error(f"{assembler.name} is not text; if it is compressed, pipe it through zcat")

    def _pour(self, path: str, assembler: Assembler) -> None:
        """A thread of its own reads each pipe, as not every system can wait for several."""
        try:
            with open(0 if path == "-" else path, "rb", buffering=0, closefd=path != "-") as stream:
                while not self._is_stopped and (data := stream.read(CHUNK)):
                    self._arrivals.put((assembler, data))
            self._arrivals.put((assembler, b""))
        except OSError as error:
            self._arrivals.put((assembler, error))


def _is_stream(path: str) -> bool:
    try:
        mode = stat.S_IFIFO if path == "-" else os.stat(path or ".").st_mode
    except OSError:  # it is being rotated
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
