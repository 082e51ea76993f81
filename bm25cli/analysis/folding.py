"""What each character beyond ASCII is indexed as: no accents, one width, one case, one form of Chinese."""

from __future__ import annotations

from bm25cli.analysis.chinese import simplified
from bm25cli.kernels.folded_text import HAN_MARKER, SYLLABLE_MARKER

_MOST_BYTES = 7

_HAN = ((0x3005, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
# Thai and Lao, Myanmar, Khmer, Hangul and kana: spaces do not end their words, so each character is indexed.
_UNSPACED = (
    (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1100, 0x11FF), (0x1780, 0x17FF), (0x3040, 0x31FF), (0xAC00, 0xD7FF),
)  # fmt: skip
# Marks that writers leave out. Others, such as the vowel signs of Hindi, are letters.
_OPTIONAL_MARKS = (
    (0x0300, 0x036F), (0x0483, 0x0489), (0x0591, 0x05C7), (0x0610, 0x061A), (0x064B, 0x0670), (0x1AB0, 0x1AFF),
    (0x1DC0, 0x1DFF), (0x20D0, 0x20FF), (0x3099, 0x309A), (0xFE00, 0xFE2F), (0xE0100, 0xE01EF),
)  # fmt: skip
# Unicode gives these no decomposition, though people type them without the stroke or as two letters.
_PLAIN_LETTERS = dict(zip("øłđħıæœ", ("o", "l", "d", "h", "i", "ae", "oe"), strict=True))
_INVISIBLE = "\u00ad\u200c\u200d\u2060\u0640"


def fold(code: int) -> bytes:
    """The bytes that the scanner reads in place of a code point. ASCII capitals stay, to split camelCase."""
    if 0x4E00 <= code <= 0x9FFF:
        return _fold_han(chr(code))
    import unicodedata

    character = chr(code)
    if character in _INVISIBLE:
        return b""
    if unicodedata.category(character)[0] not in "LMN" and not 0xFF00 <= code <= 0xFF5E:
        return b" " if character.isspace() else b"."
    form = unicodedata.normalize("NFC" if 0xAC00 <= code <= 0xD7A3 else "NFKD", character)
    folded = b""
    for piece in form:
        if piece.isascii():
            folded += piece.encode()
            continue
        for letter in unicodedata.normalize("NFC", piece.casefold()):
            plain = _fold_letter(letter, unicodedata.category(letter))
            folded += plain.capitalize() if piece.isupper() else plain
    return folded if len(folded) <= _MOST_BYTES else b" "


def _fold_letter(letter: str, category: str) -> bytes:
    code = ord(letter)
    if _within(code, _OPTIONAL_MARKS):
        return b""
    if category[0] not in "LMN":
        return b" "
    if category == "Nd":
        return b"%d" % int(letter)
    if _within(code, _HAN):
        return _fold_han(letter)
    if _within(code, _UNSPACED):
        return b"%c%s " % (SYLLABLE_MARKER, letter.encode())
    return _PLAIN_LETTERS.get(letter, letter).encode()


def _fold_han(character: str) -> bytes:
    return b"%c%s " % (HAN_MARKER, simplified(character).encode())


def _within(code: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= code <= last for first, last in ranges)
