"""Finds where the class of a text's bytes changes: between letters, capitals, digits and all else.

A loop over bytes would mispredict a branch at the end of every word. So each step is a pass of its own, with hardly a
branch in it, and the C compiler turns the first two into vector code.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.bits import list_flagged
from bm25cli.kernels.folded_text import SYLLABLE_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

# A folded byte's class, as bits. Letters beyond ASCII count as lower case.
_LOWER = 1
_UPPER = 2
_DIGIT = 4


def find_pieces(text: Buffer, size: int, classes: Buffer, edges: Buffer, starts: Buffer, ends: Buffer) -> int:
    """Fills `starts` and `ends`, and returns how many there are. Leaves the text in lower case.

    The text is followed by 72 zeros. `classes` and `edges` are scratch space.
    """
    size = (size + 32) >> 5 << 5
    classes[0] = 0
    for at in range(size + 16):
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
    _split_escapes(text, size, classes, edges)
    list_flagged(edges, size, 1, classes, ends, 0)
    return list_flagged(edges, size, 0, classes, starts, 0)


def _split_escapes(text: Buffer, size: int, classes: Buffer, edges: Buffer) -> None:
    """Parts the letter of a written-out line end or tab from a word in lower case. The two still make a whole, which
    is the word if the backslash was that of a Windows path."""
    at = system.find_byte(text, ord("\\"), 0, size)
    while at < size:
        end = at + 1
        if text[end] in b"nrt":
            while classes[end + 1] == _LOWER:
                end += 1
            if end - at > 3 and classes[end + 1] == 0:
                edges[at + 2] = 3
        at = system.find_byte(text, ord("\\"), min(end, size), size)
