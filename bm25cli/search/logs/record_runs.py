"""Divides a batch of hits into runs that lie in one extent, and reads the records of a run together."""

from __future__ import annotations

from bm25cli.kernels.sieve import PassageReader
from bm25cli.search.files.reading import TextReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.kernels.batches import Batch
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.search.files.snapshot import Snapshot, View

# Fewer records than these are read one by one.
_WORTH_AN_EXTENT = 512
_WORTH_UNPACKING = 16  # where they cannot be read straight from the file


class Run:
    """The hits first:end of a batch."""

    def __init__(self, batch: Batch, first: int, readers: list[_RecordReader]) -> None:
        _, _, file, _, _, self.view_number, self.shard, passage = batch.candidate(first)
        self._reader = readers[self.view_number]
        self.view = view = self._reader.view
        self.file = file - view.scope.base
        self.log_format = view.catalog.traits(self.file).log_format
        self.segment = segment = view.shards[self.shard].segment
        self.extent = segment.extents.get(passage)
        self.batch = batch
        self.first = first
        self.end = batch.run_end(first, segment.firsts.get(self.extent), segment.end_of(self.extent))

    def candidates(self) -> Iterator[Candidate]:
        return map(self.batch.candidate, range(self.first, self.end))

    def records(self) -> list[bytes | None]:
        """The text of each, or None for one that is no longer as it was indexed."""
        return self._reader.records(self)


class _RecordReader(TextReader):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.view = view
        self._singly = PassageReader(view.stretches())

    def records(self, run: Run) -> list[bytes | None]:
        source, count = self.open(run.file), run.end - run.first
        if source is None:
            return [None] * count
        if count < _WORTH_AN_EXTENT and not self._is_changed:
            texts = run.batch.read_texts(run.first, run.end, self._singly, run.segment, run.file)
            if None not in texts:
                return texts
        if count >= _WORTH_UNPACKING and (whole := self._whole_extent(source, run.shard, run.extent)):
            return run.batch.cut_texts(run.first, run.end, whole, run.segment, run.extent)
        found = [self.passage(run.file, run.shard, candidate[7]) for candidate in run.candidates()]
        return [text.data if text is not None and text.is_as_indexed else None for text in found]

    def close(self) -> None:
        super().close()
        self._singly.close()


def runs_in(snapshot: Snapshot, batch: Batch) -> Iterator[Run]:
    """The batch must be in order."""
    readers = [_RecordReader(view) for view in snapshot.views]
    try:
        first = 0
        while first < batch.count:
            yield (run := Run(batch, first, readers))
            first = run.end
    finally:
        for reader in readers:
            reader.close()
