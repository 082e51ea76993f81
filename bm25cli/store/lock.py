"""One writer at a time. The system's own lock is used directly, as importing `filelock` costs more than an update."""

from __future__ import annotations

import _thread
import os
import sys
import time

from bm25cli.store.location import LOCK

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


class WriterLock:
    """The holder keeps touching the lock file, so that others can tell one that is at work from one that is stopped."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, LOCK)
        self._descriptor = -1

    def acquire(self) -> bool:
        """Waits for as long as the holder is at work. False if it has stalled."""
        beat = None
        heard = time.monotonic()
        while not self._try():
            latest = os.stat(self._path).st_mtime
            if latest != beat:
                # A holder that was silent long before we came is not given the whole time again.
                silence = min(max(time.time() - latest, 0), _STALLED_SECONDS - 2 * _HEARTBEAT_SECONDS)
                heard = time.monotonic() - (silence if beat is None else 0)
                beat = latest
            if time.monotonic() - heard > _STALLED_SECONDS:
                return False
            time.sleep(0.005)
        self._released = _thread.allocate_lock()
        self._released.acquire()
        _thread.start_new_thread(self._beat, (self._released,))
        return True

    def _try(self) -> bool:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            _try_lock(descriptor)
        except (BlockingIOError, PermissionError):
            os.close(descriptor)
            return False
        # `forget` may have removed the file between the opening and the locking.
        if os.fstat(descriptor).st_nlink == 0:
            os.close(descriptor)
            return self._try()
        self._descriptor = descriptor
        return True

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
