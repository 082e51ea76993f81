"""A search's side of the talk with a watcher.

To connect is to ask. The watcher sends a BEAT now and then while it catches up, then its proof, and hangs up. With
no proof to give it just hangs up.
"""

from __future__ import annotations

import _socket  # `socket` takes longer to import than a search takes
import os
import time

from bm25cli.folders import address_in
from bm25cli.store.location import WATCHER_SOCKET

BEAT = b" "
BEAT_SECONDS = 0.03
LONGEST_WAIT_SECONDS = 2.0
_SILENCE_SECONDS = 0.25


def identity_of(path: bytes) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def proof_of(commit: bytes, root: tuple[int, int] | None) -> bytes:
    """It names the root's inode, since a search in a container may see other files under the same path."""
    return b"%s %a" % (commit, root)


def ask(index_folder: str) -> bytes:
    """The proof for a commit that has every change made before this call, or nothing."""
    try:
        folder = os.open(index_folder, os.O_RDONLY)
        try:
            return _listen(address_in(folder, WATCHER_SOCKET))
        finally:
            os.close(folder)
    except OSError:
        return b""


def _listen(address: str) -> bytes:
    line = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        line.settimeout(_SILENCE_SECONDS)
        line.connect(address)
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while (heard := line.recv(4096)) and time.monotonic() < deadline:
            if proof := heard.lstrip(BEAT):
                return proof
        return b""
    finally:
        line.close()
