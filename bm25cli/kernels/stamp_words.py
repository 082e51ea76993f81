"""Sums up the words that a log's time stamps keep out of the index, so that an exact search knows what it may miss.

A summary has a bit for each letter of the runs that touch a stamp, one for Chinese, and above them the longest run.
"""

from __future__ import annotations

from bm25cli.kernels.characters import after_space, is_letter, is_letter_or_digit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.cuts import Cuts

CHINESE_BIT = 26
LENGTH_SHIFT = 27
ANY_LENGTH = 127


def summarise(text: bytes, cuts: Cuts) -> int:
    data = text
    size = len(text)
    one = 1
    anything = ((one + ANY_LENGTH) << LENGTH_SHIFT) - 1
    letters = 0
    longest = 0
    for span in range(cuts.span_count):
        start = cuts.spans[3 * span]
        end = cuts.spans[3 * span + 1]
        while start > 0 and is_letter_or_digit(data[start - 1]):
            start -= 1
        while end < size and is_letter_or_digit(data[end]):
            end += 1
        # A space or a Chinese character ends a run. Any other beyond ASCII may fold to letters, or to nothing.
        if start > 0 and data[start - 1] >= 0x80 and not _is_chinese(data, start - 3, size):
            return anything
        if (
            end < size
            and data[end] >= 0x80
            and not (_is_chinese(data, end, size) or after_space(data, end, size) > end)
        ):
            return anything
        length = 0
        while start < end:
            if after_space(data, start, size) > start:
                length = 0
                start = after_space(data, start, size)
                continue
            if data[start] >= 0x80:
                if not _is_chinese(data, start, size):
                    return anything
                letters |= one << CHINESE_BIT
                length = 0
                start += 3
                continue
            length = length + 1 if is_letter_or_digit(data[start]) else 0
            longest = max(longest, length)
            if is_letter(data[start]):
                letters |= one << ((data[start] | 32) - ord("a"))
            start += 1
    return min(longest, ANY_LENGTH) << LENGTH_SHIFT | letters


def _is_chinese(data: bytes, at: int, size: int) -> bool:
    if at < 0 or at + 3 > size:
        return False
    return 0xE4 <= data[at] <= 0xE9 and data[at + 1] & 0xC0 == 0x80 and data[at + 2] & 0xC0 == 0x80


def may_hide(summary: int, spelling: bytes) -> bool:
    """Whether a run that holds this folded spelling may touch a stamp."""
    if not spelling.isascii():
        return summary >> CHINESE_BIT & 1 != 0
    if min(len(spelling), ANY_LENGTH) > summary >> LENGTH_SHIFT:
        return False
    missing = 0
    for byte in spelling:
        missing += byte > ord("9") and not summary >> (byte - ord("a")) & 1
    return missing == 0
