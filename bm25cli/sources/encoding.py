"""Telling text from binary, finding a text's encoding, and turning it into UTF-8.

An encoding is the name of a Python codec, followed by a carriage return if that is what ends the text's lines. Python
ignores signs at the end of a codec's name, so either kind can be given to `encode` and `decode`.
"""

from __future__ import annotations

import codecs

from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.sources.reader import Source

HEAD_SIZE = 64 << 10
_SAMPLE_SIZE = 64 << 10
_CHUNK_SIZE = 64 << 10
_PIECE_SIZE = 256
_MAGIC_SIZE = 8  # the bytes in which a binary format names itself
_SHORTEST_HOLE = 8  # a crash or a truncation leaves long runs of NULs; binary formats have short ones too

_ASCII = bytes(range(128))
_CONTROLS = bytes(byte for byte in range(32) if byte not in b"\a\b\t\n\v\f\r\x1b")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)

# Files that claim the first are often written in the second, which reads the first as well.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "tis-620": "cp874",
    "utf-8-sig": "utf-8",
    "utf-16": "utf-16-le",
    "utf-32": "utf-32-le",
}
# A run of lines cannot be decoded alone in these, or they are no character sets at all.
_UNUSABLE = ("utf-7", "hz", "iso2022_kr", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")


def detect_encoding(source: Source) -> str | None:
    """None for a binary file."""
    head = source.read(0, HEAD_SIZE)
    codec = detect_codec(source, head)
    return codec and with_line_end(codec, source, head)


def with_line_end(codec: str, source: Source, head: bytes) -> str:
    """Carriage returns end lines only in a text that has no line feed: elsewhere they redraw a progress bar."""
    line_feed = "\n".encode(codec)
    if head.find(line_feed) >= 0 or head.find("\r".encode(codec), 0, -1) < 0:
        return codec
    rest = range(HEAD_SIZE, source.size, _CHUNK_SIZE)
    return codec if any(line_feed in source.read(at, _CHUNK_SIZE) for at in rest) else codec + "\r"


def detect_codec(source: Source, head: bytes) -> str | None:
    """The name of a Python codec, or None for a binary file.

    The answer rests on the file's head and on its first lines that are not ASCII, so adding lines of ASCII keeps it.
    """
    if 0 in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if wide := _wide_encoding(head):
            return wide
        if is_binary(source):
            return None
    return narrow_encoding(source, head)


def narrow_encoding(source: Source, head: bytes) -> str:
    """Of a text that is neither UTF-16 nor UTF-32."""
    if (source.size <= HEAD_SIZE and head.isascii()) or head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    sample = _non_ascii_lines(source, head)
    if _is_mostly_utf8(sample):
        return "utf-8"
    from bm25cli.sources.legacy import guess_legacy_encoding

    return checked_encoding(guess_legacy_encoding(sample))


def is_binary(source: Source) -> bool:
    """Whether there is a NUL in the head that neither UTF-16 or UTF-32 nor a hole in a log accounts for."""
    head = source.read(0, HEAD_SIZE)
    if b"\0" not in head or _wide_encoding(head):
        return False
    if head[0] == 0:
        start = _end_of_hole(source)
        if start < _SHORTEST_HOLE:
            return True
        head = source.read(start, HEAD_SIZE)
    if len(head) == HEAD_SIZE:
        head = head.rstrip(b"\0")  # that run may go on
    if any(b"\0" in between.lstrip(b"\0") for between in head.split(bytes(_SHORTEST_HOLE))):
        return True
    text = head.replace(b"\0", b"")
    return b"\n" not in text or _has_many_controls(text)


def has_stray_nuls(head: bytes) -> bool:
    """Whether it is lines of text with a NUL here and there, as in a log that quotes what it was sent."""
    if head.find(0) < _MAGIC_SIZE or bytes(_SHORTEST_HOLE) in head:
        return False
    return head.count(0) <= head.count(b"\n") and not _has_many_controls(head.replace(b"\0", b""))


def checked_encoding(name: str) -> str:
    """The codec to use for an encoding that the user named."""
    try:
        codec = codecs.lookup(name.lower().replace("windows-", "cp")).name
        codec = _SUPERSETS.get(codec, codec)
        if codec not in _UNUSABLE and newline_of(codec):
            return codec
    except (LookupError, ValueError):
        pass
    raise Bm25Error(f"cannot read files as {name!r}: name an encoding such as utf-8, utf-16le, gbk, big5 or cp1252")


def newline_of(encoding: str) -> bytes:
    """In UTF-16 and UTF-32, these bytes end a line only at a multiple of their length."""
    return ("\r" if encoding.endswith("\r") else "\n").encode(encoding)


def to_utf8(data: bytes, encoding: str) -> bytes:
    """Convert a run of whole lines, keeping their number. What does not decode becomes U+FFFD."""
    if encoding == "utf-8":
        return data
    if encoding.endswith("\r"):
        return to_utf8(data, encoding[:-1]).replace(b"\r", b"\n")
    newline = newline_of(encoding)
    text = data.decode(encoding, "replace")
    if len(newline) == 1 and text.count("\n") != data.count(newline):  # a broken character took a line's end with it
        text = "\n".join(line.decode(encoding, "replace").replace("\n", " ") for line in data.split(newline))
    return text.encode("utf-8", "replace")


def utf8_converter(encoding: str) -> Callable[[bytes, bool], bytes]:
    """Converts a text in pieces that may end anywhere. Its second argument tells the last piece."""
    if encoding.endswith("\r"):
        convert = utf8_converter(encoding[:-1])
        return lambda data, is_last: convert(data, is_last).replace(b"\r", b"\n")
    if encoding == "utf-8":
        return lambda data, _: data
    decode = codecs.getincrementaldecoder(encoding)("replace").decode
    return lambda data, is_last: decode(data, is_last).encode("utf-8", "replace")


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return None if _has_many_controls(to_utf8(head, encoding)) else encoding
    # With no mark, the evidence is ASCII: its NULs fall on one side, and line ends read as such.
    start = head[:4096]
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(start)  # which lets the last character be cut
        except UnicodeDecodeError:
            continue
        if "\0" in text or len(text) < 4:
            continue
        plain = text.encode("ascii", "ignore")
        # In UTF-16, nearly every NUL is half of an ASCII character; UTF-32 is too strict to decode by chance.
        has_ends = b"\n" in plain or b"\r" in plain
        has_lines = has_ends and (encoding.startswith("utf-32") or len(plain) * 2 > start.count(0) > 1)
        if (has_lines or (text.isascii() and " " in text)) and not _has_many_controls(plain):
            return encoding
    return None


def _has_many_controls(text: bytes) -> bool:
    return (len(text) - len(text.translate(None, _CONTROLS))) * 100 > len(text)


def _end_of_hole(source: Source) -> int:
    """Where the NULs at the start end."""
    nothing = bytes(_CHUNK_SIZE)
    offset = 0
    while (chunk := source.read(offset, _CHUNK_SIZE)) == nothing:
        offset += _CHUNK_SIZE
    return offset + len(chunk) - len(chunk.lstrip(b"\0"))


def _non_ascii_lines(source: Source, head: bytes) -> bytes:
    """The first lines that are not ASCII. Long stretches of ASCII within a line are left out."""
    pieces: list[bytes] = []
    enough = 4 * _SAMPLE_SIZE // _PIECE_SIZE
    unfinished = False  # the last piece may have ended inside a character, whose next byte can look like ASCII
    chunk, offset = head, 0
    while chunk and len(pieces) < enough:
        if unfinished or not chunk.isascii():
            for start in range(0, len(chunk), _PIECE_SIZE):
                piece = chunk[start : start + _PIECE_SIZE]
                if unfinished or not piece.isascii():
                    pieces.append(piece)
                    unfinished = not piece[-2:].isascii()
        offset += len(chunk)
        chunk = source.read(offset, _CHUNK_SIZE)
    lines = b"".join(pieces[:enough]).replace(b"\0", b"").split(b"\n")
    return b"".join([line + b"\n" for line in lines if not line.isascii()])[:_SAMPLE_SIZE]


def _is_mostly_utf8(sample: bytes) -> bool:
    """Other encodings form valid UTF-8 now and then by chance, but far less often than they break it."""
    valid = sample.decode("utf-8", "ignore").encode()
    stray = len(sample) - len(valid)
    return not stray or len(valid.translate(None, _ASCII)) >= 3 * stray - 1
