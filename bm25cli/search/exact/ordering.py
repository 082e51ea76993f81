"""Sorts any number of rows in bounded memory."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import IO

    from bm25cli.kernels.line_finder import Row

MOST_BYTES = 48 << 20
_ROW_BYTES = 320  # what a row takes beside its text
_BLOCKS = 256  # to a run; the merge holds one block of each run


def in_order(batches: Iterable[list[Row]]) -> Iterator[Row]:
    """What does not fit in memory waits in sorted runs in a temporary file."""
    held: list[Row] = []
    size = 0
    spill: IO[bytes] | None = None
    runs: list[list[tuple[int, int]]] = []
    try:
        for rows in batches:
            held += rows
            for row in rows:
                size += _ROW_BYTES + len(row[5])
            if size > MOST_BYTES:
                import tempfile

                spill = spill or tempfile.TemporaryFile(prefix="bm25-")  # noqa: SIM115
                held.sort()
                runs.append(_write_run(spill, held))
                held, size = [], 0
        held.sort()
        if spill is None:
            yield from held
        else:
            from heapq import merge

            yield from merge(held, *(_read_run(spill, run) for run in runs))
    finally:
        if spill is not None:
            spill.close()


def _write_run(spill: IO[bytes], rows: list[Row]) -> list[tuple[int, int]]:
    """Returns the start and size of each block."""
    step = len(rows) // _BLOCKS + 1
    return [(spill.tell(), spill.write(marshal.dumps(rows[at : at + step]))) for at in range(0, len(rows), step)]


def _read_run(spill: IO[bytes], blocks: list[tuple[int, int]]) -> Iterator[Row]:
    for start, size in blocks:
        spill.seek(start)
        yield from marshal.loads(spill.read(size))
