"""Text from files, made harmless for a terminal."""

_CONTROLS = (*range(0x20), *range(0x7F, 0xA0))
_REORDERING = (0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {
    **{code: f"\\x{code:02x}" for code in _CONTROLS},
    **{code: f"\\u{code:04x}" for code in _REORDERING},
    **{0xDC00 + byte: f"\\x{byte:02x}" for byte in range(0x80, 0x100)},  # bytes that are not UTF-8
    ord("\t"): "\t",
    ord("\n"): "\\n",
    ord("\r"): "\\r",
}


def visible(text: str) -> str:
    """Spells out whatever a terminal would obey instead of showing. Tabs stay."""
    return text if text.isprintable() else text.translate(_ESCAPES)


def visible_bytes(data: bytes) -> str:
    return visible(data.decode(errors="surrogateescape"))
