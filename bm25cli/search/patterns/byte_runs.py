"""For a pattern with no literal: a run of bytes of a few kinds that every match holds, such as sixteen capitals or
digits. A search for the run looks at only one byte in several of most text, where RE2 takes a step for each."""

from __future__ import annotations

from bm25cli.search.patterns.classes import ASCII
from bm25cli.search.patterns.tree import Choice, Node, OneOf, Repeat, Sequence, Text

_SHORTEST_RUN = 6
_LARGEST_SHARE = 0.5  # of a text's bytes that may be of those kinds
_MOST_PARTS = 24  # of a sequence that are weighed


def _mask_of(characters: bytes) -> int:
    return sum(1 << byte for byte in set(characters))


# Roughly how much of a text each ASCII byte makes up, by kind.
_SHARES = (
    (_mask_of(b"abcdefghijklmnopqrstuvwxyz"), 0.02),
    (_mask_of(b" \t"), 0.08),
    (_mask_of(b"0123456789"), 0.005),
    ((1 << ASCII) - 1, 0.002),
)


def run_of(node: Node) -> tuple[bytes, int] | None:
    """A flag for each byte, and how many flagged ones in a row each match has; None if that would rule out little."""
    parts = [_makeup(part) for part in (node.parts[:_MOST_PARTS] if isinstance(node, Sequence) else [node])]
    runs = []
    for first in range(len(parts)):
        members = length = 0
        for mask, least in parts[first:]:
            members, length = members | mask, length + least
            share = sum((members & kind).bit_count() * each for kind, each in _SHARES)
            if length >= _SHORTEST_RUN and share <= _LARGEST_SHARE:
                runs.append((share**length, -length, members))
    if not runs:
        return None
    _, length, members = min(runs)
    # Any character beyond ASCII may be a member, and no line end is.
    return bytes(byte >= ASCII or (byte != 10 and members >> byte & 1) for byte in range(256)), -length


def _makeup(node: Node) -> tuple[int, int]:
    """A bit for each ASCII character that a match may have, and its least number of characters."""
    if isinstance(node, Text):
        text = node.text + node.text.casefold() + node.text.casefold().upper() if node.folded else node.text
        return _mask_of(text.encode("ascii", "ignore")), len(node.text)
    if isinstance(node, OneOf):
        return node.characters.mask(ASCII), 1
    if isinstance(node, Repeat):
        mask, least = _makeup(node.part)
        return mask, least * node.least
    if not isinstance(node, Sequence | Choice):
        return 0, 0
    members = 0
    lengths = []
    for mask, least in map(_makeup, node.parts):
        members |= mask
        lengths.append(least)
    return members, min(lengths) if isinstance(node, Choice) else sum(lengths)
