"""The numbers that stand for spellings and terms."""

from __future__ import annotations

from bm25cli.kernels import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

_FIRST_KEY = 0xA0761DFF78BD642F
_SECOND_KEY = 0xE7037EFFA0B428DB
_MASK_BYTES = b"\xff" * 16 + bytes(16)
_MASKS = _MASK_BYTES


def hash_step(data: Buffer, at: int, size: int, total: int) -> int:
    """Takes in `size` bytes, at most 16. All 16 are read."""
    first = system.read64(data, at) & system.read64(_MASKS, 16 - size)  # type: ignore[arg-type]
    second = system.read64(data, at + 8) & system.read64(_MASKS, 24 - size)  # type: ignore[arg-type]
    return system.mix(first ^ _FIRST_KEY, second ^ _SECOND_KEY ^ total)


def hash_at(data: Buffer, at: int, size: int) -> int:
    total = 0
    while size > 16:
        total = hash_step(data, at, 16, total)
        at += 16
        size -= 16
    return hash_step(data, at, size, total)


def spelling_hash(spelling: bytes) -> int:
    padded = spelling + b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    return hash_at(padded, 0, len(spelling))  # type: ignore[arg-type]


def term_of(spelling: int) -> int:
    """The 48-bit number that stands in the index for the stem with this spelling hash."""
    return system.mix(spelling, _FIRST_KEY) >> 16
