"""Guessing the encoding of text that is not Unicode."""

from __future__ import annotations

import chardet

# Only encodings that files are still met in, all of which leave ASCII as it is.
_CANDIDATES = (
    *("cp1252", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp1251", "koi8-r", "cp866"),
    *("cp1250", "iso8859-2", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
)


def guess_legacy_encoding(sample: bytes) -> str:
    return chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)["encoding"] or "cp1252"
