"""The one place that uses watchdog's inotify internals. tests/test_watch_parts.py holds them to what is assumed.

Watchdog's observers pass events through threads, so nobody can tell when all have arrived. The kernel queues an event
before the call that caused it returns, so whoever empties that queue itself has seen every completed change.
"""

import ctypes
import fcntl
import os
import sys
import termios

from watchdog.observers.inotify_c import InotifyConstants as Flags
from watchdog.observers.inotify_c import InotifyFD, Mask, WatchDescriptor, inotify_add_watch, inotify_rm_watch

OVERFLOW = -1  # the watch of the event which says that others were lost

# Reading causes none of these. Closing is the only sign of a write through a memory map.
_FOLDER = Mask(
    Flags.IN_MODIFY | Flags.IN_ATTRIB | Flags.IN_CLOSE_WRITE | Flags.IN_CREATE | Flags.IN_DELETE | Flags.IN_MOVE
    | Flags.IN_DELETE_SELF | Flags.IN_MOVE_SELF | Flags.IN_ONLYDIR | Flags.IN_EXCL_UNLINK
)  # fmt: skip
# A new hard link is reported to the file alone, not to its folder.
_FILE = Mask(Flags.IN_ATTRIB | Flags.IN_DONT_FOLLOW | Flags.IN_MASK_ADD)


class EventQueue:
    def __init__(self) -> None:
        self._descriptor = InotifyFD._create_inotify_fd()
        os.set_inheritable(self._descriptor, False)

    def fileno(self) -> int:
        return self._descriptor

    def watch(self, path: bytes, is_folder: bool) -> int:
        """The same number for the same inode. At the system's limit it raises OSError with ENOSPC."""
        watch = inotify_add_watch(self._descriptor, path, _FOLDER if is_folder else _FILE)
        if watch < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return watch

    def unwatch(self, watch: int) -> None:
        inotify_rm_watch(self._descriptor, WatchDescriptor(watch))

    def drain(self) -> set[tuple[int, bytes]]:
        """The watch and the name of each event so far. The name is empty for the watched thing itself."""
        size = int.from_bytes(fcntl.ioctl(self._descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)
        data = os.read(self._descriptor, size) if size else b""
        return {(watch, name) for watch, _, _, name in InotifyFD._parse_event_buffer(data)}

    def close(self) -> None:
        os.close(self._descriptor)


def watch_limit() -> int:
    """For all of a user's programs together."""
    with open("/proc/sys/fs/inotify/max_user_watches") as file:
        return int(file.read())
