"""The files that a glob or a type asks for though the index leaves them out. As in ripgrep, a glob overrules the ignore
rules and the rule on hidden names, and a type the latter. They are searched as if they had been named."""

from __future__ import annotations

import os

from bm25cli.search.files.places import Place
from bm25cli.search.filters import path_selector
from bm25cli.sources.walk import Walker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from bm25cli.options import IndexOptions, SearchOptions
    from bm25cli.sources.selection import FileSelector
    from bm25cli.store.catalog import Catalog


def with_brought_back(
    opened: list[tuple[Place, Catalog]],
    shape: IndexOptions,
    options: SearchOptions,
    open_place: Callable[[Place], Catalog | None],
) -> list[tuple[Place, Catalog]]:
    """Puts a place for such files before each folder that has any."""
    places = []
    seen = {os.path.join(place.folder, path) for place, _ in opened for path in place.files}
    for place, catalog in opened:
        paths = [
            path for path in _left_out(place, catalog, shape, options) if os.path.join(place.folder, path) not in seen
        ]
        seen.update(os.path.join(place.folder, path) for path in paths)
        extra = Place(place.folder, place.prefix, {path: place.prefix + os.fsdecode(path) for path in paths})
        extra.positions, extra.is_typed = place.positions, False
        if paths and (its_catalog := open_place(extra)):
            places.append((extra, its_catalog))
        places.append((place, catalog))
    return places


def _left_out(place: Place, catalog: Catalog, shape: IndexOptions, options: SearchOptions) -> list[bytes]:
    selector = path_selector(options, place.prefix)
    if place.files or not selector.may_bring_back or (shape.hidden and shape.no_ignore):
        return []
    skip = len(place.rooted(b""))
    files, folders = (
        {path[skip:] for path in catalog.paths(rows.start, rows.stop)}
        for rows in (catalog.files_below(place.within), catalog.folders_below(place.within))
    )
    walker = Walker(place.folder, shape, selector)
    found = []
    for folder in _folders_with_more(place.folder, folders, files | folders, selector):
        listing = walker.walk(folder, recursive=False)
        found += [path for path in listing.files if path not in files]
        found += [path for below in listing.subfolders if below not in folders for path in walker.walk(below).files]
    return sorted(filter(selector.accepts, found))


def _folders_with_more(root: bytes, folders: set[bytes], known: set[bytes], selector: FileSelector) -> Iterator[bytes]:
    """Those with an entry that the index lacks and the selector may want. Walking them all would take much longer."""
    for folder in (b"", *folders):
        prefix = folder + b"/" if folder else b""
        try:
            names = os.listdir(root + b"/" + prefix)
        except OSError:
            continue  # the index reports a folder that cannot be read
        unknown = {prefix + name for name in names} - known
        if any(selector.overrules(path, True) or selector.has_type(path) for path in unknown):
            yield folder
