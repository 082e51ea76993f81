"""Lists the ones among many bits with no branch for each, through tables by byte."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

# Where BIT_TABLES has: for each byte, eight bytes with the places of its ones; their number; for each width, a mask.
ONES_AT = 0
COUNTS_AT = 2048
MASKS_AT = 2304
EIGHTS = 0x0808080808080808

_LOW_BITS = 0x0101010101010101
_GATHER = 0x0102040810204080


def _bit_tables() -> bytes:
    table = zeros("B", MASKS_AT + 8 * 64)
    for byte in range(256):
        for bit in range(8):
            if byte >> bit & 1:
                table[ONES_AT + 8 * byte + table[COUNTS_AT + byte]] = bit
                table[COUNTS_AT + byte] += 1
    mask = 0
    for bit in range(64):
        system.store64(table, MASKS_AT + 8 * bit, mask)
        mask = 2 * mask + 1
    return system.to_bytes(table, len(table))


_BIT_TABLE_BYTES = _bit_tables()
BIT_TABLES = _BIT_TABLE_BYTES


def list_flagged(flags: Buffer, size: int, bit: int, scratch: Buffer, into: Buffer, first: int) -> int:
    """Lists from into[first] on the places of the bytes that have the bit, and returns where the list ends.

    `size` is a multiple of 32, `scratch` has 272 bytes, and up to 15 items after the list are overwritten.
    """
    tables = BIT_TABLES
    low_bits = _LOW_BITS
    gather = _GATHER
    eights = EIGHTS
    for start in range(0, size, 256):
        found = offsets = 0
        for at in range(start, min(start + 256, size), 32):
            for step in range(0, 32, 8):
                byte = system.wrap((system.read64(flags, at + step) >> bit & low_bits) * gather) >> 56
                system.write64(scratch, found, system.read64(tables, ONES_AT + 8 * byte) + offsets)  # type: ignore[arg-type]
                found += tables[COUNTS_AT + byte]
                offsets += eights
        for at in range((found + 15) >> 4 << 4):
            into[first + at] = start + scratch[at]
        first += found
    return first
