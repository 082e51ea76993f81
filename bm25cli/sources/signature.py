"""What is compared to tell whether a file or folder has changed."""

from __future__ import annotations

import os

Signature = tuple[int, int, int, int]  # size, mtime_ns, ctime_ns, inode: each fits a signed 64-bit integer

MISSING: Signature = (-1, 0, 0, 0)
_LARGEST = 2**63 - 1


def signature(status: os.stat_result) -> Signature:
    modified = status.st_mtime_ns
    if not -_LARGEST <= modified <= _LARGEST:  # `touch` can set any year; wrap around as C does
        modified = (modified + 2**63) % 2**64 - 2**63
    return status.st_size, modified, status.st_ctime_ns, status.st_ino & _LARGEST


def signature_of(path: bytes | str) -> Signature:
    """Follows links. What cannot be reached is MISSING."""
    try:
        return signature(os.stat(path))
    except OSError:
        return MISSING
