"""What the processor and the C library give the kernels. Compiled kernels inline system.pxd in place of this."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bm25cli.kernels.buffers import Buffer, Reals


def wrap(number: int) -> int:
    """The low 64 bits, as unsigned C arithmetic leaves them."""
    return number & 0xFFFFFFFFFFFFFFFF


def bit_length(number: int) -> int:
    return number.bit_length()


def highest_bit(number: int) -> int:
    """Of a number above 0."""
    return number.bit_length() - 1


def find_byte(data: bytes | Buffer, byte: int, start: int, end: int) -> int:
    """Where the byte first is in data[start:end], or else `end`."""
    whole: Any = data.obj if isinstance(data, memoryview) else data
    found: int = whole.find(bytes([byte]), start, end)
    return end if found < 0 else found


def trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1


def mix(first: int, second: int) -> int:
    """The two halves of the 128-bit product, folded together."""
    return wrap(first * second) ^ (first * second) >> 64


def bytes_of(view: Buffer) -> Buffer:
    """Compiled, this and its namesakes give a bare pointer, which C can keep in a register."""
    return view


ints_of = counts_of = longs_of = words_of = read_only = bytes_of


def reals_of(view: Reals) -> Reals:
    return view


def load64(data: Buffer, at: int) -> int:
    if not 0 <= at <= len(data) - 8:
        raise IndexError(at)
    return int.from_bytes(data[at : at + 8], "little")


def store64(data: Buffer, at: int, number: int) -> None:
    data[at : at + 8] = number.to_bytes(8, "little")


read64 = load64  # for pointers
write64 = store64


def prefetch(table: Buffer, at: int) -> None:
    """A hint that table[at] is about to be used."""


def prefetch_byte(data: Buffer, at: int) -> None:
    """The same for bytes. `at` may be anywhere."""


def to_bytes(data: Buffer, size: int) -> bytes:
    return bytes(data[:size])


def release_interpreter() -> None:
    """Lets other threads run until `resume_interpreter`. Interpreted code does that by itself in each system call."""


def resume_interpreter(state: None) -> None:
    pass


def open_folder(path: Buffer, size: int) -> bytes:
    return bytes(path[:size])


def close_folder(folder: bytes) -> None:
    pass


def stat_at(folder: bytes, names: Buffer, start: int, end: int, follow: bool, found: Buffer, at: int) -> None:
    """Puts size, mtime, ctime and inode at found[at]; the size is -1 if there is no such entry. names[end] is NUL."""
    _note_status(folder + bytes(names[start:end]), follow, found, at)


def stat_file(descriptor: int, found: Buffer) -> None:
    """The same four numbers, of an open file."""
    _note_status(descriptor, True, found, 0)


def _note_status(file: bytes | int, follow: bool, found: Buffer, at: int) -> None:
    try:
        status = os.stat(file, follow_symlinks=follow)
    except OSError:
        found[at] = -1
        return
    found[at] = status.st_size
    found[at + 1] = wrap(status.st_mtime_ns + 2**63) - 2**63
    found[at + 2] = status.st_ctime_ns
    found[at + 3] = status.st_ino & (2**63 - 1)


def open_file(path: Buffer, size: int) -> int:
    """A descriptor, or -1."""
    try:
        return os.open(bytes(path[:size]), os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    except (OSError, ValueError):
        return -1


def read_at(descriptor: int, into: Buffer, size: int, offset: int) -> int:
    try:
        os.lseek(descriptor, offset, os.SEEK_SET)
        data = os.read(descriptor, size)
    except OSError:
        return -1
    into[: len(data)] = data
    return len(data)


def close_file(descriptor: int) -> None:
    if descriptor >= 0:
        os.close(descriptor)
