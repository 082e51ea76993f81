"""A watcher's commits are made by a child process, the builder, which is dismissed after a quiet spell.

What indexing loads, such as the Chinese dictionary or the models that detect encodings, cannot be unloaded. The builder
takes the index's lock itself and never waits for the watcher, so the watcher may be stopped or killed at any time.
"""

from __future__ import annotations

import marshal
import os
import signal
import sys
from contextlib import suppress
from time import monotonic

from bm25cli import errors
from bm25cli.analysis.analyzer import Analyzer
from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.indexing.children import command_to_call
from bm25cli.indexing.freshness import Changes
from bm25cli.indexing.keeper import Keeper, Update
from bm25cli.options import IndexOptions
from bm25cli.store.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from subprocess import Popen
    from typing import Any

    from bm25cli.indexing.build import Progress
    from bm25cli.store.catalog import Catalog

_QUIET_SECONDS = 30.0
_PROGRESS_STEPS = 100  # so few that they never fill a pipe


class DelegatingKeeper(Keeper):
    """The watcher's side. It finds the changes, and has the builder index them."""

    def __init__(self, location: Location, progress: Progress) -> None:
        super().__init__(location, Analyzer(location.options), is_watcher=True)
        self._on_progress = progress
        self._builder: Popen[bytes] | None = None
        self._used_at = 0.0

    def _write(
        self,
        update: Update,
        find: Callable[[Catalog], Changes],
        changes: Changes | None,
        files: Sequence[bytes],
        merge: bool,
    ) -> Catalog:
        while True:
            made = self._delegate(update, changes or Changes(), merge)
            catalog = self.load(update)
            if catalog is None and made:
                raise DamagedIndexError("it was removed while it was being written")
            if catalog is not None and catalog.manifest.commit == made:
                return catalog
            changes = find(catalog) if catalog else None  # another process has committed, before the builder or after
            if catalog and not changes:
                return catalog

    def _delegate(self, update: Update, changes: Changes, merge: bool) -> bytes:
        location = self.location
        options = {**vars(location.options), "log_formats": list(location.options.log_formats)}
        base = self.catalog.manifest.commit if self.catalog else b""
        index = (location.root, location.folder, options, location.version())
        if self._builder is not None and self._builder.poll() is not None:
            self._dismiss()
        try:
            kind, value = self._call((index, base, self._condemned, vars(changes), merge, update.notes))
        except BaseException:
            self._dismiss()
            raise
        self._used_at = monotonic()
        if kind != "done":
            raise (OSError if kind == "OSError" else getattr(errors, kind, Bm25Error))(*value)
        made, indexed, removed, size, update.notes[:] = value
        update.indexed += indexed
        update.removed += removed
        update.bytes += size
        return bytes(made)

    def _call(self, job: tuple[Any, ...]) -> tuple[str, Any]:
        from subprocess import PIPE, Popen

        if self._builder is None:
            # A session of its own keeps the terminal's signals from it.
            self._builder = Popen(command_to_call(__name__, "serve"), stdin=PIPE, stdout=PIPE, start_new_session=True)
        jobs, replies = self._builder.stdin, self._builder.stdout
        assert jobs is not None and replies is not None
        try:
            marshal.dump(job, jobs)
            jobs.flush()
            while True:
                kind, value = marshal.load(replies)
                if kind != "progress":
                    return kind, value
                self._on_progress(*value)
        except (BrokenPipeError, EOFError):
            raise Bm25Error(f"the indexing process ended with status {self._builder.wait()}") from None

    def rest(self) -> None:
        """Lets go of what an idle watcher does not need."""
        self.catalog = None  # a mapped file that someone cuts short kills whoever reads it, and maps count as memory
        if monotonic() > self._used_at + _QUIET_SECONDS:
            self._dismiss()

    def _dismiss(self) -> None:
        builder, self._builder = self._builder, None
        if builder is not None:
            with suppress(BrokenPipeError), builder:
                builder.terminate()

    def close(self) -> None:
        self._dismiss()
        super().close()


class _MovedOnError(Exception):
    """The changes were found against a commit that is no longer the latest."""


class _Builder(Keeper):
    def __init__(self, root: bytes, folder: str, options: dict[str, Any], version: bytes) -> None:
        location = Location(root, IndexOptions(**options))
        location.folder = folder
        if location.version() != version:
            raise Bm25Error("bm25 has changed since this watcher started; start it again")
        super().__init__(location, Analyzer(location.options), self._report, is_watcher=True)
        self._step = -1

    def _report(self, done: int, total: int) -> None:
        if self._step != (step := _PROGRESS_STEPS * done // total):
            self._step = step
            _send("progress", (done, total))

    def build(
        self, base: bytes, condemned: bytes | None, found: dict[str, Any], merge: bool, notes: list[str]
    ) -> tuple[bytes, int, int, int, list[str]]:
        """The commit that has the changes, or nothing if `base` is outdated; then the fields of the Update."""

        def find(catalog: Catalog) -> Changes:
            if catalog.manifest.commit != base:
                raise _MovedOnError
            changes = Changes()
            vars(changes).update(found)
            return changes

        self._condemned = condemned
        update, made = Update(notes), b""
        with suppress(_MovedOnError):
            made = self.apply(update, find, merge=merge, always=True).manifest.commit
        return made, update.indexed, update.removed, update.bytes, update.notes


def _send(kind: str, value: Any) -> None:
    try:
        with open(1, "wb", closefd=False) as replies:
            marshal.dump((kind, value), replies)
    except BrokenPipeError:
        sys.exit()  # the watcher is gone; an OSError would be taken for the disk's


def serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that it stops its workers and tidies up
    with suppress(EOFError):
        while True:
            index, *job = marshal.load(sys.stdin.buffer)
            try:
                _send("done", _Builder(*index).build(*job))
            except OSError as error:
                _send("OSError", (error.errno, error.strerror, error.filename))
            except Bm25Error as error:
                _send(type(error).__name__, error.args)
    os._exit(0)
