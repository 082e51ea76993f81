"""A copy of some text in the form that words are found in, and the way back to its places."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Bytes that UTF-8 never uses. Folding puts one before each character that is a word by itself, and a space after it.
HAN_MARKER = 0xFF
SYLLABLE_MARKER = 0xFE


class FoldedText:
    def __init__(self, folder: Callable[[], Callable[[int], bytes]]) -> None:
        """`folder` loads the function that gives the bytes, at most 7, for a code point beyond ASCII."""
        self.folder = folder
        self.folds = zeros("Q", 0)  # by code point: the bytes, and above them their count + 1
        self.room = -1

    def take(self, data: bytes, start: int, end: int, skip_start: int, skip_end: int) -> int:
        """Folds data[start:end] into `text`, blank for data[skip_start:skip_end]. Returns its size; zeros follow."""
        source = data
        size = end - start
        if 4 * size + 192 > self.room:  # folding makes at most 7 bytes of 2
            self.room = 8 * size + 448
            self.text = zeros("B", self.room)
            self.origins = zeros("i", self.room)
        text = system.bytes_of(self.text)
        seen = escapes = 0
        for at in range(size):
            text[at] = source[start + at]
            seen |= source[start + at]
            escapes |= source[start + at] == 27
        self.base = start
        self.is_folded = seen >= 0x80
        self.has_han = False
        if self.is_folded:
            size = self._fold(data, start, end, skip_start, skip_end)
        else:
            for at in range(max(skip_start, start) - start, min(skip_end, end) - start):
                text[at] = 32
        for at in range(72):
            text[size + at] = 0
        self.has_colours = escapes != 0 and self._blank_colours(size)
        return size

    def _blank_colours(self, size: int) -> bool:
        """A colour code ends in a letter, which would join the next word. So does the code that clears a line."""
        text = system.bytes_of(self.text)
        has_any = False
        for at in range(size):
            if text[at] == 27 and text[at + 1] == ord("["):
                end = at + 2
                while ord("0") <= text[end] <= ord(";"):
                    end += 1
                if text[end] == ord("m") or text[end] == ord("K"):
                    has_any = True
                    for place in range(at, end + 1):
                        text[place] = 32
        return has_any

    def _fold(self, data: bytes, start: int, end: int, skip_start: int, skip_end: int) -> int:
        if len(self.folds) == 1:
            self.fold = self.folder()
            self.folds = zeros("Q", 0x110000)
        source = data
        text = system.bytes_of(self.text)
        origins = system.ints_of(self.origins)
        size = 0
        syllable = 0
        at = start
        while at < end:
            code = source[at]
            width = 1 if code < 0xC2 or code > 0xF4 else 2 if code < 0xE0 else 3 if code < 0xF0 else 4
            if width > 1:
                code &= 0xFF >> (width + 1)
                for step in range(1, width):
                    if at + step == end or source[at + step] & 0xC0 != 0x80:
                        width = 1
                        code = 32
                        break
                    code = code << 6 | source[at + step] & 0x3F
            if skip_start <= at < skip_end or code > 0x10FFFF or (width == 1) != (code < 0x80):
                code = 32
            origin = at - start
            at += width
            if code < 0x80:
                text[size] = code
                origins[size] = origin
                size += 1
                syllable = 0
                continue
            # Korean saved in decomposed form, as macOS does with names, is put together again.
            if 0x1161 <= code <= 0x1175 and 0x1100 <= syllable <= 0x1112:
                code = 0xAC00 + (syllable - 0x1100) * 588 + (code - 0x1161) * 28
                size -= 5
                origin = origins[size]
            elif 0x11A8 <= code <= 0x11C2 and 0xAC00 <= syllable <= 0xD7A3 and (syllable - 0xAC00) % 28 == 0:
                code += syllable - 0x11A7
                size -= 5
                origin = origins[size]
            syllable = code
            folded = self.folds[code]
            if folded == 0:
                replacement = self.fold(code)
                folded = int.from_bytes(replacement, "little") | (len(replacement) + 1) << 56
                self.folds[code] = folded
            self.has_han |= folded & 0xFF == HAN_MARKER
            system.write64(text, size, folded)
            for _ in range((folded >> 56) - 1):
                origins[size] = origin
                size += 1
        origins[size] = end - start
        return size

    def origin_of(self, at: int) -> int:
        """Where in the data the character is that text[at] came from."""
        return self.base + (self.origins[at] if self.is_folded else at)

    def origin_after(self, at: int) -> int:
        """Where in the data the character ends that text[at] came from."""
        end = at + 1
        while self.is_folded and self.origins[end] == self.origins[at]:
            end += 1
        return self.origin_of(end)
