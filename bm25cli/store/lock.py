"""One writer at a time. The system's own lock is used directly, as importing `filelock` costs more than an update."""

from __future__ import annotations

import _thread
import os
import sys
import time

from bm25cli.store.location import LOCK, WATCHER_LOCK

_HEARTBEAT_SECONDS = 0.2
_STALLED_SECONDS = 2.0

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def locked(path: str, flags: int = os.O_RDWR | os.O_CREAT) -> int:
    """A descriptor that holds the lock until it is closed, or -1 if another does."""
    descriptor = os.open(path, flags, 0o600)
    try:
        _try_lock(descriptor)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError | PermissionError):
            return -1
        raise
    # `forget` may have removed the file between the opening and the locking.
    if os.fstat(descriptor).st_nlink == 0:
        os.close(descriptor)
        return locked(path, flags)
    return descriptor


class WriterLock:
    """The holder keeps touching the lock file, so that others can tell one that is at work from one that is stopped."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, LOCK)
        self._descriptor = -1
        self._released = _thread.allocate_lock()
        self._released.acquire()

    def acquire(self) -> bool:
        """Waits for as long as the holder is at work. False if it has stalled."""
        beat = None
        heard = time.monotonic()
        while not self._try():
            try:
                latest = os.stat(self._path).st_mtime
            except FileNotFoundError:
                continue
            if latest != beat:
                # A holder that was silent long before we came is not given the whole time again.
                silence = min(max(time.time() - latest, 0), _STALLED_SECONDS - 2 * _HEARTBEAT_SECONDS)
                heard = time.monotonic() - (silence if beat is None else 0)
                beat = latest
            if time.monotonic() - heard > _STALLED_SECONDS:
                return False
            time.sleep(0.005)
        _thread.start_new_thread(self._beat, (self._released,))
        return True

    def _try(self) -> bool:
        try:
            self._descriptor = locked(self._path)
        except FileNotFoundError:
            # The index is new, or has just been forgotten.
            os.makedirs(os.path.dirname(os.path.dirname(self._path)), 0o700, exist_ok=True)
            try:
                os.mkdir(os.path.dirname(self._path), 0o700)
            except FileExistsError:
                if os.path.islink(os.path.dirname(self._path)) or os.path.islink(self._path):
                    raise  # a broken one
        return self._descriptor >= 0

    def _beat(self, released: _thread.LockType) -> None:
        try:
            os.utime(self._path)
            while not released.acquire(timeout=_HEARTBEAT_SECONDS):
                os.utime(self._path)
        except OSError:
            pass

    def release(self) -> None:
        if self._descriptor >= 0:
            self._released.release()
            os.close(self._descriptor)
            self._descriptor = -1


class WatcherLock:
    """Held by the one watcher that works on an index. The file has its process id, after the byte that is locked."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, WATCHER_LOCK)
        self._descriptor = -1

    def acquire(self) -> bool:
        self._descriptor = locked(self._path)
        if self._descriptor < 0:
            time.sleep(0.02)  # `watcher_of` holds it for an instant
            self._descriptor = locked(self._path)
        if self._descriptor >= 0:
            os.write(self._descriptor, b" %-20d" % os.getpid())
        return self._descriptor >= 0

    def is_held(self) -> bool:
        try:
            return self._descriptor >= 0 and os.path.samestat(os.fstat(self._descriptor), os.stat(self._path))
        except OSError:
            return False

    def release(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1


def watcher_of(folder: str) -> int | None:
    """The process id of the index's watcher."""
    path = os.path.join(folder, WATCHER_LOCK)
    try:
        descriptor = locked(path, os.O_RDONLY)
        if descriptor >= 0:
            os.close(descriptor)
            return None
        with open(path, "rb") as file:
            file.seek(1)
            return int(file.read())
    except (OSError, ValueError):
        return None
