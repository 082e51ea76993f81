"""Finds where the class of a text's bytes changes: between letters, capitals, digits and all else.

A loop over bytes would mispredict a branch at the end of every word. So each step is a pass of its own, with hardly a
branch in it, and the C compiler turns the first two into vector code.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.folded_text import SYLLABLE_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

# A folded byte's class, as bits. Letters beyond ASCII count as lower case.
_LOWER = 1
_UPPER = 2
_DIGIT = 4

_LOW_BITS = 0x0101010101010101
_GATHER = 0x0102040810204080


def find_pieces(text: Buffer, size: int, classes: Buffer, edges: Buffer, starts: Buffer, ends: Buffer) -> int:
    """Fills `starts` and `ends`, and returns how many there are. Leaves the text in lower case.

    The text is followed by 72 zeros. `classes` and `edges` are scratch space, and classes[0] is 0.
    """
    size = (size + 64) >> 6 << 6
    for at in range(size + 2):
        byte = text[at]
        lower = ((byte >= 97) & (byte <= 122)) | ((byte >= 128) & (byte < SYLLABLE_MARKER))
        upper = (byte >= 65) & (byte <= 90)
        digit = (byte >= 48) & (byte <= 57)
        classes[at + 1] = lower + _UPPER * upper + _DIGIT * digit  # so that the first has one before it
        text[at] = byte + 32 * upper
    for at in range(size):
        before = classes[at]
        here = classes[at + 1]
        # The last capital of HTTPServer starts a part, but URLs and IPv stay in one piece.
        ahead = classes[at + 2] & classes[at + 3]
        is_edge = (before != here) & ((before != _UPPER) | (here != _LOWER))
        is_edge |= (here == _UPPER) & (ahead == _LOWER)
        edges[at] = (is_edge & (here != 0)) + 2 * (is_edge & (before != 0))
    count = ended = 0
    for at in range(0, size, 64):
        count += _list_edges(edges, at, 0, starts, count)
        ended += _list_edges(edges, at, 1, ends, ended)
    return count


def _list_edges(edges: Buffer, at: int, bit: int, into: Buffer, first: int) -> int:
    """Lists those of the 64 bytes from `at` that have the bit, and counts them. Up to 16 more items are overwritten."""
    found = tally = 0
    for step in range(0, 64, 8):
        word = system.read64(edges, at + step) >> bit & _LOW_BITS
        found |= system.wrap(word * _GATHER) >> 56 << step
        tally += word
    last = 1
    last <<= 63
    while True:
        for step in range(16):
            into[first + step] = at + system.trailing_zeros(found | last)
            found &= found - 1
        first += 16
        if not found:
            return system.wrap(tally * _LOW_BITS) >> 56
