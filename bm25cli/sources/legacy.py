"""Guessing the encoding of text that is not Unicode."""

from __future__ import annotations

import re

import chardet

# Only encodings that files are still met in, all of which leave ASCII as it is.
_LATIN = ("cp1252", "cp1250", "iso8859-2", "cp1254", "cp1257", "cp1258")
_EAST_ASIAN = ("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949")
_OTHER_ALPHABETS = ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp874")

# A word or two fit many encodings about equally, and then the most widespread are the better bet.
_WIDESPREAD = ("cp1252", "gb18030")
_HEAD_START = 2  # with this many bytes that are not ASCII, their confidence counts double; it fades with more


def guess_legacy_encoding(sample: bytes) -> str:
    runs = re.findall(rb"[\x80-\xff]+", sample)
    has_whole_words = any(len(run) > 2 for run in runs)  # lone accented letters are not Cyrillic or Greek
    candidates = _LATIN + _EAST_ASIAN + (_OTHER_ALPHABETS if has_whole_words else ())
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=candidates, compat_names=False)
    favour = 1 + _HEAD_START / sum(map(len, runs))
    best = max(guesses, key=lambda guess: guess["confidence"] * (favour if guess["encoding"] in _WIDESPREAD else 1))
    return best["encoding"] or "cp1252"
