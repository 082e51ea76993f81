"""Chinese: words for the index, and Traditional characters as Simplified ones."""

from __future__ import annotations

import os
from zlib import crc32

from bm25cli.errors import Bm25Error
from bm25cli.folders import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_FIRST = 0x3400
_END = 0xA000
_simplified = ""


def simplified(character: str) -> str:
    return _table()[ord(character) - _FIRST] if _FIRST <= ord(character) < _END else character


def forms_of(simple: str) -> str:
    """The characters from U+3400 to U+9FFF that are simplified to this one."""
    forms, at = "", -1
    while (at := _table().find(simple, at + 1)) >= 0:
        forms += chr(_FIRST + at)
    return forms


def _table() -> str:
    global _simplified
    _simplified = _simplified or _load_table()
    return _simplified


def _load_table() -> str:
    """OpenCC's table, kept in the cache because loading OpenCC takes as long as a search."""
    path = os.path.join(cache_folder(), "simplified-chinese")
    try:
        with open(path, "rb") as file:
            checksum, data = file.read(4), file.read()
        if data and checksum == crc32(data).to_bytes(4, "little"):
            return data.decode()
    except OSError:
        pass
    import opencc

    table: str = opencc.OpenCC("t2s").convert("\n".join(map(chr, range(_FIRST, _END))))[::2]
    data = table.encode()
    try:
        with open(path, "wb") as file:
            file.write(crc32(data).to_bytes(4, "little") + data)
    except OSError:
        pass
    return table


def word_cutter(dictionary: str | None) -> Callable[[str], Iterable[str]]:
    """jieba's search-mode words. Its Rust port gives the same ones twenty times as fast, so that is what runs."""
    if dictionary:
        return _with_user_words(dictionary)
    import rjieba

    return rjieba.cut_for_search


def _with_user_words(path: str) -> Callable[[str], Iterable[str]]:
    """jieba itself reads the user's dictionary, whose format is its own."""
    import io
    import logging
    import tempfile
    import warnings

    from bm25cli.sources.encoding import detect_encoding
    from bm25cli.sources.reader import FileSource

    with warnings.catch_warnings(action="ignore"):
        import jieba

    try:
        with FileSource(path) as source:
            text = source.read(0, source.size).decode(detect_encoding(source) or "utf-8", errors="replace")
    except OSError as error:
        raise Bm25Error(f"cannot read the dictionary {path}: {error.strerror}") from None
    jieba.setLogLevel(logging.ERROR)
    tokenizer = jieba.Tokenizer()
    # By default jieba trusts a cache file in the shared temporary folder.
    with tempfile.TemporaryDirectory() as tokenizer.tmp_dir:
        tokenizer.load_userdict(io.StringIO("".join(map(simplified, text.removeprefix("\ufeff"))), newline=None))
    cut: Callable[[str], Iterable[str]] = tokenizer.cut_for_search
    return cut
