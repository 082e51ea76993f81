"""Carries out a plan: shares the reading among workers, and commits what they write as it comes."""

from __future__ import annotations

import os
import time

from bm25cli.indexing.freshness import usable_cores
from bm25cli.indexing.plan import Known
from bm25cli.indexing.pool import LocalPool, ProcessPool
from bm25cli.indexing.windows import WINDOW, cut_in
from bm25cli.sources.compressed import CopySource
from bm25cli.sources.names import COMPRESSED_ENDINGS
from bm25cli.sources.reader import FileSource
from bm25cli.store.catalog import PENDING
from bm25cli.store.location import INPUT
from bm25cli.store.traits import Traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.indexing.plan import Plan
    from bm25cli.indexing.worker import Job, Report
    from bm25cli.sources.signature import Signature
    from bm25cli.store.draft import DraftSegment
    from bm25cli.store.traits import Fields

    Progress = Callable[[int, int], None]

_TASK_WINDOWS = 4
_TASK_BYTES = _TASK_WINDOWS * WINDOW
_FILE_COST = 2048  # opening a file takes about as long as reading this many bytes
_BYTES_FOR_A_PROCESS = 8 << 20
_MOST_PROCESSES = 16
_COMMIT_SECONDS = 2.0
_FROM_THE_TOP = {0: 0}  # the lines before each range that is read


class Build:
    def __init__(self, plan: Plan, analyzer: Analyzer, progress: Progress | None) -> None:
        self._plan = plan
        self._draft = plan.draft
        self._analyzer = analyzer
        self._progress = progress
        self._version = plan.draft.location.version()
        self._jobs_left: dict[int, int] = {}
        self._written: dict[int, list[tuple[int, int, DraftSegment, int]]] = {}
        self._committed_at = time.monotonic()
        self.overtaken: set[int] = set()  # files that were replaced or cut short while they were being read

    def run(self, spare_memory: bool = False) -> None:
        """With `spare_memory` all but a small job goes to a process, whose memory is returned when it ends."""
        plan, draft, location = self._plan, self._draft, self._draft.location
        # Compressed text is several times its file's size.
        weights = {
            file: size * 8 if draft.paths[file].endswith(COMPRESSED_ENDINGS) else size
            for file, size in plan.whole.items()
        }
        work = plan.size + sum(weights.values()) - sum(plan.whole.values()) + _FILE_COST * len(plan.whole)
        processes = min(usable_cores(), _MOST_PROCESSES, work // _BYTES_FOR_A_PROCESS)
        if spare_memory and plan.merged:
            processes = 1  # nobody is waiting, and one worker makes the fewest segments
        options = {**vars(location.options), "log_formats": list(location.options.log_formats)}
        arguments = (location.root, location.folder, options, location.holds == INPUT, work)
        is_sent_out = processes > 1 or (spare_memory and work > WINDOW)
        pool = ProcessPool(arguments, max(processes, 1)) if is_sent_out else LocalPool(arguments)
        try:
            large = [(file, draft.paths[file]) for file, weight in weights.items() if weight > _TASK_BYTES]
            self._report_progress(0, work)
            for _, (file, signature, traits, size) in pool.run("prepare", large, lambda: None):
                del plan.whole[file]
                plan.parts[file] = part = Known(signature, Traits(*traits), size)
                if size and not part.traits.skipped:
                    part.ranges.append((0, size, 0))
                else:
                    draft.set_file(file, signature, traits)
            tasks = list(self._tasks())
            done, total = 0, sum(size for size, _ in tasks)
            calls = [(jobs,) for _, jobs in tasks]
            for number, reports in pool.run("index", calls, lambda: draft.write_names(self._analyzer)):
                done += tasks[number][0]
                self._report_progress(done, total)
                self._absorb(reports)
                if reports and plan.may_commit_early and time.monotonic() - self._committed_at > _COMMIT_SECONDS:
                    self._keep_heads_of_logs()
                    draft.commit(self._version, is_last=False)
                    self._committed_at = time.monotonic()
            for reports in pool.finish():
                self._absorb(reports)
        finally:
            pool.close()
        draft.commit(self._version, is_last=True)

    def _report_progress(self, done: int, total: int) -> None:
        if self._progress is not None and total:
            self._progress(done, total)

    def _tasks(self) -> Iterator[tuple[int, list[Job]]]:
        """Batches of jobs in the order of their paths, each with its size."""
        plan, paths = self._plan, self._draft.paths
        jobs: list[Job] = []
        size = 0
        for file in sorted([*plan.whole, *plan.parts]):
            path = paths[file]
            for piece_size, piece in self._pieces(file) if file in plan.parts else ((plan.whole[file], None),):
                jobs.append((file, path, piece))
                size += piece_size + _FILE_COST
                if size >= _TASK_BYTES:
                    yield size - _FILE_COST * len(jobs), jobs
                    jobs, size = [], 0
        if jobs:
            yield size - _FILE_COST * len(jobs), jobs

    def _pieces(self, file: int) -> list[tuple[int, tuple[Fields, int, int, int, int]]]:
        path, part = self._draft.paths[file], self._plan.parts[file]
        pieces = []
        for start, end, _ in part.ranges:
            for cut in [*self._cuts(path, part, start, end), end]:
                pieces.append((cut - start, (part.traits.fields(), part.signature[3], part.size, start, cut)))
                start = cut
        self._jobs_left[file] = len(pieces)
        return pieces

    def _cuts(self, path: bytes, part: Known, start: int, end: int) -> list[int]:
        windows = range(start // WINDOW + _TASK_WINDOWS, end // WINDOW, _TASK_WINDOWS)
        if not windows:
            return []
        location, copy = self._draft.location, part.traits.copy
        try:
            text = CopySource(os.path.join(location.folder, copy)) if copy else FileSource(location.root + b"/" + path)
            with text:
                text.size = min(text.size, part.size)
                return [cut for window in windows if start < (cut := cut_in(text, part.traits, window)) < end]
        except OSError:
            return []  # the worker will meet the same error and report it

    def _absorb(self, reports: list[Report]) -> None:
        for name, extents, outcomes in reports:
            if name:
                segment = self._draft.add_segment(name)
                for extent, (file, start, line_ends) in enumerate(extents):
                    self._written.setdefault(file, []).append((start, line_ends, segment, extent))
            for file, signature, traits in outcomes:
                if signature is not None and traits is not None:
                    self._complete(file, signature, traits, _FROM_THE_TOP)
                    continue
                if signature is not None:
                    self.overtaken.add(file)
                self._jobs_left[file] -= 1
                if not self._jobs_left[file]:
                    self._complete_parts(file)

    def _keep_heads_of_logs(self) -> None:
        """Records what is written of an unfinished log as a shorter log, which the next run sees as having grown."""
        for file, written in self._written.items():
            part = self._plan.parts.get(file)
            if part is None or not part.traits.resume or len(part.ranges) > 1 or file in self.overtaken:
                continue
            end, last, line = part.ranges[0]
            traits = Traits(*part.traits.fields())
            traits.resume = 0
            for start, line_ends, segment, extent in sorted(written, key=lambda extent: extent[0]):
                if start != end or last != part.size:
                    break
                segment.owners[extent], segment.first_lines[extent] = file, line
                traits.resume, end, line = start, start + segment.file.of_extent("bytes", extent), line + line_ends
            if traits.resume:
                self._draft.set_file(file, (end, *part.signature[1:]), traits.fields())

    def _complete_parts(self, file: int) -> None:
        part = self._plan.parts[file]
        if file in self.overtaken:
            self._draft.detach([file])
            self._draft.set_file(file, PENDING, Traits().fields())
        else:
            self._complete(file, part.signature, part.traits.fields(), {start: line for start, _, line in part.ranges})

    def _complete(self, file: int, signature: Signature, traits: Fields, known_lines: dict[int, int]) -> None:
        self._draft.set_file(file, signature, traits)
        written = self._written.pop(file, [])
        if len(written) > 1:
            written.sort(key=lambda extent: extent[0])
        line = 0
        for start, line_ends, segment, extent in written if not Traits(*traits).skipped else ():
            line = known_lines.get(start, line)
            segment.owners[extent] = file
            segment.first_lines[extent] = line
            line += line_ends
