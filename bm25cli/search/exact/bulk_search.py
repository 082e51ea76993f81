"""Reads and searches the candidates about a megabyte at a time, so that little is done in Python for each file."""

from __future__ import annotations

from bm25cli.search.threads import in_threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from bm25cli.kernels.line_finder import LineFinder
    from bm25cli.kernels.stretches import Stretches
    from bm25cli.search.exact.scanning import Find
    from bm25cli.search.files.snapshot import View

    Job = tuple[int, int, int, int]  # a file, and the start, shard and number of one of its extents
    # A stretch's first passage, its offset in the file, its start and end in a batch's text, and the lines found in it.
    Share = tuple[int, int, int, int, list[tuple[int, int]]]
    Batch = tuple[Stretches, list[Job], list[int]]  # and the jobs that are not in the stretches
    Outcome = tuple[Job, bytes, list[Share] | None]

BATCH_BYTES = 1 << 20
_FIRST_BATCH_BYTES = 1 << 15  # the first hit may be all that is wanted
_FEW_LINES = 100  # of a batch


class BulkSearch:
    def __init__(self, view: View, finders: Mapping[int, LineFinder], find: Find) -> None:
        self._view = view
        self._finders = finders
        self._find = find
        self._signatures = view.catalog.sections.read("signatures", "q")
        self._spare: list[Stretches] = []  # fresh memory costs more than reading into it

    def search(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        """The jobs that have lines, in order, each with its batch's text. There are no shares for one that is left to
        the caller: its text has to be decoded, or its file has changed."""
        for _, outcomes in in_threads(self._search, self._batches(jobs), lambda result: result[0] <= _FEW_LINES):
            yield from outcomes

    def _batches(self, jobs: Iterable[Job]) -> Iterator[Batch]:
        waiting = iter(jobs)
        limit = min(_FIRST_BATCH_BYTES, BATCH_BYTES)
        while True:
            stretches = self._spare.pop() if self._spare else self._view.stretches()
            stretches.clear()
            taken: list[Job] = []
            others: list[int] = []
            for job in waiting:
                if not self._finders[job[2]].add_to(stretches, job[3], job[0], len(taken)):
                    others.append(len(taken))
                taken.append(job)
                if stretches.size >= limit:
                    break
            if not taken:
                return
            yield stretches, taken, others
            limit = min(4 * limit, BATCH_BYTES)

    def _search(self, batch: Batch) -> tuple[int, list[Outcome]]:
        stretches, jobs, others = batch
        data = stretches.joined(self._signatures)
        spans = list(self._find(data))
        shares: dict[int, list[Share]] = {}
        for share in stretches.share_out(spans):
            shares.setdefault(share[0], []).append(share[1:])
        outcomes = shares | dict.fromkeys(others + stretches.left_out())
        self._spare.append(stretches)
        return len(spans), [(jobs[job], data, outcomes[job]) for job in sorted(outcomes)]
