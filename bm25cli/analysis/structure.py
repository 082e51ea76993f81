"""Chooses, by a file's name, how its text is cut into passages and which parts of it are fields."""

from __future__ import annotations

from bm25cli.analysis.languages import LANGUAGES, MARKUPS, NAMES
from bm25cli.kernels.cuts import DEFINITION
from bm25cli.kernels.outline import Outline, cut_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.kernels.cuts import Cuts

# How the lines of comments and decorators start, in one language or another.
_LEAD_INS = (b"/", b"*", b"#", b"@", b"[", b"--", b";", b"{-", b"(*")


class Cutter:
    """Cuts at blank lines and finds no fields. A cutter keeps nothing between calls."""

    def cut(self, text: bytes, cuts: Cuts, whole: bool = True) -> None:
        """Clears and fills `cuts`. `whole` is False for a later window of a big file, which has no title."""
        Outline(text, cuts).cut()


class _LineCutter(Cutter):
    def cut(self, text: bytes, cuts: Cuts, whole: bool = True) -> None:
        cut_lines(text, cuts)


# A search loads only the kernels that its hits need, so the next two import theirs when first built.
class _CodeCutter(Cutter):
    def __init__(self, description: dict[str, str]) -> None:
        from bm25cli.kernels import definitions, syntax

        self._reader = definitions.Code
        if "types-first" in description.get("traits", ""):
            from bm25cli.kernels import declarations

            self._reader = declarations.TypedCode
        self._language = syntax.Syntax(**description)

    def cut(self, text: bytes, cuts: Cuts, whole: bool = True) -> None:
        self._reader(text, cuts, self._language).cut()


class _ProseCutter(Cutter):
    def __init__(self, markup: str) -> None:
        from bm25cli.kernels import headings

        self._reader = headings.Html if markup == "html" else headings.Prose
        self._markup = markup

    def cut(self, text: bytes, cuts: Cuts, whole: bool = True) -> None:
        self._reader(text, cuts, whole, self._markup).cut()


LINE_CUTTER: Cutter = _LineCutter()
_by_extension: dict[bytes, Cutter] = {b"": Cutter()}
_MAX_CACHED = 4096


def cutter_for(name: bytes) -> Cutter:
    """The cutter for a file with this name or path."""
    name = name[name.rfind(b"/") + 1 :].lower()
    extension = NAMES.get(name, name.rpartition(b".")[2] if b"." in name else b"")
    cutter = _by_extension.get(extension)
    if cutter is None:
        cutter = _build(extension.decode("latin-1"))
        if len(_by_extension) < _MAX_CACHED:
            _by_extension[extension] = cutter
    return cutter


def _build(extension: str) -> Cutter:
    for extensions, description in LANGUAGES.items():
        if extension in extensions.split():
            return _CodeCutter(description)
    for extensions, markup in MARKUPS.items():
        if extension in extensions.split():
            return _ProseCutter(markup)
    return _by_extension[b""]


def symbol_of(text: bytes, spans: Sequence[tuple[int, int, int]], start: int, end: int) -> str | None:
    """The definition or heading that the line text[start:end] stands under, or the definition that it introduces."""
    chosen = None
    for span in spans:
        if span[0] > end:
            is_own = chosen is not None and chosen[0] >= start
            between = text[start : span[0]].split(b"\n")[:-1]
            if span[2] == DEFINITION and not is_own and all(line.lstrip().startswith(_LEAD_INS) for line in between):
                chosen = span
            break
        chosen = span
    return chosen and text[chosen[0] : chosen[1]].decode(errors="replace").strip()
