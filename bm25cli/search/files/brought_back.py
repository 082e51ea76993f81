"""The files that a glob or a type asks for though the index leaves them out. As in ripgrep, a glob overrules the ignore
rules and the rule on hidden names, and a type the latter. They are searched as if they had been named."""

from __future__ import annotations

import os
from itertools import compress

from bm25cli.search.files.places import Place
from bm25cli.search.filters import path_selector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from bm25cli.options import IndexOptions, SearchOptions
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
    entries = b"".join(_entries_left_out(place, catalog))
    asked_for = selector.may_ask_for(entries)
    if not asked_for.count(1):
        return []
    from bm25cli.sources.walk import Walker

    wanted = set(compress(entries.split(b"\0"), asked_for))
    walker = Walker(place.folder, shape, selector)
    found: list[bytes] = []
    for folder in {path.rpartition(b"/")[0] for path in wanted}:
        listing = walker.walk(folder, recursive=False)
        found += wanted.intersection(listing.files)
        found += [path for below in wanted.intersection(listing.subfolders) for path in walker.walk(below).files]
    return selector.select(sorted(found))


def _entries_left_out(place: Place, catalog: Catalog) -> Iterator[bytes]:
    """Folder by folder, their paths below the place, each ending in a NUL."""
    start = place.rooted(b"")
    for folder, names in catalog.left_out().items():
        prefix = folder + b"/" if folder else b""
        if prefix.startswith(start):
            prefix = prefix[len(start) :]
            yield prefix + names.replace(b"/", b"\0" + prefix) + b"\0"
