"""Which segments to fold into the next one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# All in bytes of text.
_TINY = 64 << 10
_LARGE = 32 << 20
_MOST_DEAD = 0.2
# A large job is written as a segment for each worker, so merging those alone may give just as many again.
_SHARED_OUT = 4 << 20
_MOST_SMALL = 20


def segments_to_merge(segments: Sequence[tuple[int, int]], incoming: int) -> list[int]:
    """`segments` has the live and the total size of each; `incoming` is what is about to be written anyway.

    A small segment joins once the new one would be half its size. As in a binary counter, that keeps the number of
    segments logarithmic and rewrites each byte a logarithmic number of times.
    """
    chosen = [number for number, (live, total) in enumerate(segments) if live < total * (1 - _MOST_DEAD)]
    size = incoming + sum(segments[number][0] for number in chosen)
    small = sorted(
        (live, number) for number, (live, _) in enumerate(segments) if live < _LARGE and number not in chosen
    )
    if not size:
        # Nothing is being written: start from the smallest segment that its neighbours have caught up with.
        while len(small) > 1 and small[1][0] > max(2 * small[0][0], _TINY):
            del small[0]
        if len(small) < 2 or (small[0][0] > _SHARED_OUT and len(small) <= _MOST_SMALL):
            return chosen
        size = small[0][0]
        chosen.append(small.pop(0)[1])
    for live, number in small:
        if live > max(2 * size, _TINY) or size >= _LARGE:
            break
        chosen.append(number)
        size += live
    return sorted(chosen)
