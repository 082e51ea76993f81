"""Colours and links. The codes are written here because rich's console takes longer to import than a search."""

from __future__ import annotations

import os

from bm25cli.cli.escaping import visible, visible_bytes
from bm25cli.cli.request import STDIN_NAME
from bm25cli.cli.rows import Ink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.cli.request import Request

# The terminal's own sixteen colours suit light and dark themes alike.
BOLD, DIM = "1", "2"
PATH, NUMBER, MATCH, SYMBOL, BAR, LOSS = "35", "32", "1;31", "34", "36", "33"
HEADING = "1;35"
LINK_FORMAT = "file://{host}{path}"
LINKING_PROGRAMS = ("iTerm.app", "WezTerm", "vscode", "ghostty", "Hyper", "tmux")
LINKING_TERMS = ("kitty", "alacritty", "foot", "ghostty", "wezterm", "contour")
URL_SAFE = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:-._~")


class Style:
    def __init__(self, request: Request) -> None:
        self.color = request.color
        when = request.values.get("hyperlinks", "auto")
        self._links = self.color and (when == "always" or (when == "auto" and request.on_terminal and _shows_links()))
        host = os.uname().nodename if hasattr(os, "uname") else ""
        self._link_format: str = visible(request.values.get("hyperlink_format", LINK_FORMAT).replace("{host}", host))

    def __call__(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.color and text and code else text

    def link(self, text: str, path: str, line: int = 0) -> str:
        if not self._links or not path:
            return text
        absolute = os.fsencode("/" + os.path.abspath(path).replace(os.sep, "/").lstrip("/"))
        quoted = "".join(chr(byte) if byte in URL_SAFE else f"%{byte:02X}" for byte in absolute)
        target = self._link_format.replace("{line}", str(line or 1)).replace("{path}", quoted)
        return f"\x1b]8;;{target}\x1b\\{text}\x1b]8;;\x1b\\"


def _shows_links() -> bool:
    """Terminals cannot be asked, and some old ones print the code, so these are the ones known to take it."""
    variables = os.environ
    return (
        variables.get("TERM_PROGRAM") in LINKING_PROGRAMS
        or any(name in variables.get("TERM", "") for name in LINKING_TERMS)
        or any(name in variables for name in ("VTE_VERSION", "WT_SESSION", "KONSOLE_VERSION"))
    )


class StyledInk(Ink):
    """Rows in ripgrep's colours, with control characters spelled out on a terminal."""

    def __init__(self, request: Request) -> None:
        self._style = Style(request)
        self._show = visible_bytes if request.on_terminal or "pretty" in request.values else _decoded

    def path(self, path: str, line: int = 0) -> bytes:
        name = self._style(self._show(os.fsencode(path or STDIN_NAME)), PATH)
        return self._style.link(name, path, line).encode(errors="surrogateescape")

    def number(self, number: int) -> bytes:
        return self._style(str(number), NUMBER).encode()

    def text(self, data: bytes, matches: Sequence[tuple[int, int]]) -> bytes:
        pieces: list[str] = []
        at = 0
        for start, end in matches:
            pieces += self._show(data[at:start]), self._style(self._show(data[start:end]), MATCH)
            at = end
        return ("".join(pieces) + self._show(data[at:])).encode(errors="surrogateescape")


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
