"""Does a push's work in rounds: mark the files as unfinished, send, delete what is left over, mark them as done."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from zlib import crc32

from bm25cli.remote.bulk import Sender
from bm25cli.remote.documents import Documents
from bm25cli.remote.files import ChangedError, Extent, LocalFile
from bm25cli.remote.ledger import Ledger, State, file_key

# A kill costs at most one round, or one file that is no log.
ROUND_BYTES = 32 << 20
ROUND_FILES = 2000


@dataclass
class Report:
    files: set[bytes] = field(default_factory=set)  # of which something was sent
    passages: int = 0
    removed: int = 0  # files
    changing: list[str] = field(default_factory=list)  # files that changed as they were read, and are still due
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class Job:
    """What is still to be done for one file."""

    path: bytes
    state: State  # what is on the cluster and stays
    needs_sweep: bool  # whether the cluster may have passages from `state.line` on that will not be overwritten
    file: LocalFile | None = None  # None removes it
    extents: list[Extent] = field(default_factory=list)
    starts_line: bool = True  # False if an earlier round ended inside a line


class Rounds:
    def __init__(
        self, ledger: Ledger, sender: Sender, documents: Documents, report: Report, progress: Callable[[int, int], None]
    ) -> None:
        self._ledger = ledger
        self._sender = sender
        self._documents = documents
        self._report = report
        self._progress = progress
        self._done = self._total = 0

    def run(self, jobs: list[Job]) -> bool:
        """Whether the cluster took everything."""
        self._total = sum(extent.size for job in jobs for extent in job.extents)
        waiting = jobs[::-1]
        while waiting:
            waiting += self._round(_next_round(waiting))
        self._progress(self._total, self._total)
        for job in jobs if self._sender.refused else ():
            if reason := self._refusal(job):
                label = job.file.label if job.file else os.fsdecode(job.path)
                self._report.problems.append(f"{label}: the cluster refused it: {reason}")
        return not self._sender.refused

    def _refusal(self, job: Job) -> str | None:
        return self._sender.refused.get(file_key(self._ledger.host, job.path))

    def _round(self, shares: list[tuple[Job, int]]) -> list[Job]:
        """Sends so many extents of each job, and returns the jobs that have more."""
        ledger, sender = self._ledger, self._sender
        ledger.advance()
        for job, count in shares:
            if count or job.needs_sweep:
                ledger.write(sender, job.path, replace(job.state, signature=[], is_settled=False))
        sender.finish()
        sent = [(job, self._send(job, count)) for job, count in shares if not self._refusal(job)]
        sender.finish()
        stored = [(job, state) for job, state in sent if state and not self._refusal(job)]
        ledger.sweep({job.path: job.state.line for job, _ in stored if job.needs_sweep})
        for job, state in stored:
            ledger.write(sender, job.path, state if job.file else None)
            job.state, job.needs_sweep, job.starts_line = state, False, state.is_settled
            self._report.removed += job.file is None
        sender.finish()
        return [job for job, _ in stored if job.extents]

    def _send(self, job: Job, count: int) -> State | None:
        """Returns the file's state once this is stored, or None if the file has changed."""
        file, state, documents = job.file, replace(job.state), self._documents
        if file is None or not count:
            return replace(state, signature=file.signature) if file else state
        key = file_key(self._ledger.host, job.path)
        documents.begin(file, self._ledger.generation, state.line, job.starts_line)
        try:
            for extent in job.extents[:count]:
                data = file.read(extent)
                for item in documents.items(extent, data):
                    self._sender.add(key, item)
                    self._report.passages += 1
                state.checksum = crc32(data[max(state.size - extent.start, 0) :], state.checksum)
                state.size = max(state.size, extent.start + extent.size)
                self._done += extent.size
                self._progress(min(self._done, self._total - 1), self._total)
            state.samples = file.samples(state.size)
        except ChangedError:
            self._report.changing.append(file.label)
            return None
        self._report.files.add(job.path)
        job.extents = job.extents[count:]
        state.signature = [] if job.extents else file.signature
        state.line, state.is_settled = documents.last_record, documents.ends_line
        return state


def _next_round(waiting: list[Job]) -> list[tuple[Job, int]]:
    """Takes jobs from the end of `waiting`, each with a number of extents. Only a log can be sent in parts."""
    shares: list[tuple[Job, int]] = []
    room = ROUND_BYTES
    while waiting and room > 0 and len(shares) < ROUND_FILES:
        job = waiting.pop()
        count = 0
        while count < len(job.extents) and (room > 0 or not (job.file and job.file.traits.log_format)):
            room -= job.extents[count].size
            count += 1
        shares.append((job, count))
    return shares
