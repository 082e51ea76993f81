"""From the PATHs that a user typed to the indexes that hold them."""

from __future__ import annotations

import os
import stat

from bm25cli.errors import Bm25Error
from bm25cli.indexing.keeper import Keeper, UnwatchedError
from bm25cli.store.location import INPUT, NAMED, Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.indexing.build import Progress
    from bm25cli.indexing.keeper import Update
    from bm25cli.options import IndexOptions
    from bm25cli.search.files.spool import Spool
    from bm25cli.store.catalog import Catalog

    Target = tuple[str, str, bytes, bool]  # a PATH as typed, absolute and real; whether it is a folder


class Place:
    """A folder, or some files below one, and the index that serves it."""

    def __init__(self, folder: bytes, prefix: str, files: dict[bytes, str] | None = None, holds: str = NAMED) -> None:
        self.folder = folder  # absolute and real
        self.prefix = prefix  # what a folder's printed paths start with
        self.files = files or {}  # relative to `folder`: as typed
        self.holds = holds
        self.is_typed = True  # or else a glob or a type brought its files back
        self.positions: dict[bytes, int] = {}  # among the PATHs as typed: of each file, or under b"" of all
        self.keeper: Keeper | None = None
        self.within = b""  # the folder relative to the index's root

    def rooted(self, path: bytes) -> bytes:
        return self.within + b"/" + path if self.within else path

    def position_of(self, path: bytes) -> int:
        return self.positions[path if path in self.positions else b""]

    def encloses(self, other: Place) -> bool:
        """Whether this is a folder with the other, or one of its files, below it."""
        if self.files:
            return False
        start, base = self.folder.rstrip(b"/") + b"/", other.folder.rstrip(b"/") + b"/"
        return any((base + path).startswith(start) for path in other.files or (b"",))


class Places:
    keeper_kind = Keeper  # a process that searches for others has its own kind

    def __init__(
        self, paths: Sequence[str], options: IndexOptions, analyzer: Analyzer, progress: Progress | None
    ) -> None:
        self._options = options
        self._analyzer = analyzer
        self._progress = progress
        self._keepers: dict[str, Keeper] = {}
        self._spools: list[Spool] = []
        self._targets: list[Target] = []
        self._positions: dict[str, int] = {}
        for path in paths or [""]:
            self._positions.setdefault(path, len(self._positions))
            try:
                mode = stat.S_IFIFO if path == "-" else os.stat(path or ".").st_mode
                whole = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
                real = os.fsencode(os.path.realpath(whole)) if path else os.getcwdb()
            except (OSError, ValueError) as error:
                raise Bm25Error(f"{path or '.'}: {getattr(error, 'strerror', error)}") from None
            if stat.S_ISDIR(mode) or (
                stat.S_ISREG(mode) and not real.startswith((b"/proc/", b"/sys/")) and os.path.exists(real)
            ):
                self._targets.append((path, whole, real, stat.S_ISDIR(mode)))
            elif not self.keeper_kind.may_write:
                raise UnwatchedError
            elif all(spool.path != path for spool in self._spools):
                from bm25cli.search.files.spool import Spool

                self._spools.append(Spool(path))
        self._unread = list(self._spools)
        self._places = _places_of(self._targets, self._positions)

    def follow_links(self) -> bool:
        """Whether a PATH now leads somewhere else, as `current` or `latest.log` will. The places then follow it."""
        targets = []
        for typed, whole, real, is_folder in self._targets:
            is_there = typed and (os.path.isdir(whole) if is_folder else os.path.isfile(whole))
            targets.append((typed, whole, os.fsencode(os.path.realpath(whole)) if is_there else real, is_folder))
        if targets == self._targets:
            return False
        self._targets = targets
        self._places = _places_of(targets, self._positions) + [place for place in self._places if place.holds == INPUT]
        return True

    def __iter__(self) -> Iterator[Place]:
        while self._unread:
            self._places.append(self._spooled(self._unread.pop(0)))
        return iter(self._places)

    def lone_spool(self) -> Spool | None:
        """The only PATH, if it can be read only once and has no index yet."""
        return self._unread[0] if len(self._unread) == 1 and not self._places else None

    def _spooled(self, spool: Spool) -> Place:
        """What can be read only once is copied to a temporary file, which is indexed beside it."""
        folder, name = os.path.split(spool.finish())
        place = Place(os.fsencode(folder), "", {os.fsencode(name): spool.label}, INPUT)
        place.positions[b""] = self._positions[spool.path]
        location = Location(place.folder, self._options, INPUT)
        location.folder, location.is_private = folder, True
        place.keeper = self._keeper(location)
        return place

    def _keeper(self, location: Location) -> Keeper:
        if location.folder not in self._keepers:
            self._keepers[location.folder] = self.keeper_kind(location, self._analyzer, self._progress)
        return self._keepers[location.folder]

    def open(self, place: Place, update: Update, refresh: bool, build: bool = True) -> Catalog | None:
        """The catalog that holds the place. Without `build`, None if there is none yet."""
        for keeper, within in self._choices(place):
            place.within = within
            files = [place.rooted(path) for path in place.files]
            catalog = keeper.load(update)
            is_own = not within and (keeper.location.holds == place.holds or not place.files)
            if not (is_own or (catalog and _serves(catalog, within, files))):
                continue
            is_complete = catalog is not None and all(catalog.find_file(path) >= 0 for path in files)
            if build and (refresh or not is_complete):
                catalog = keeper.refresh(update, within, files)
            if is_own or (catalog and _serves(catalog, within, files)):
                place.keeper = keeper
                return catalog
        raise AssertionError("a place's own index always serves it")

    def existing(self, place: Place) -> Catalog | None:
        """Raises DamagedIndexError where `open` would rebuild."""
        for keeper, within in self._choices(place):
            place.within = within
            catalog = keeper.location.open()
            if catalog and _serves(catalog, within, [place.rooted(path) for path in place.files]):
                return catalog
        return None

    def _choices(self, place: Place) -> Iterator[tuple[Keeper, bytes]]:
        """The index that served before; then those of the folder and the folders above it; last its own, new or not."""
        if place.keeper is not None:
            yield place.keeper, place.within
        root = place.folder
        while True:
            location = Location(root, self._options)
            if location.exists():
                yield self._keeper(location), place.folder[len(root) :].strip(b"/")
            # Which links form a loop depends on where the walk starts.
            if self._options.follow or root == os.path.dirname(root):
                break
            root = os.path.dirname(root)
        own = (
            Location(place.folder, self._options, place.holds) if place.files else Location(place.folder, self._options)
        )
        yield self._keeper(own), b""

    def close(self) -> None:
        for keeper in self._keepers.values():
            keeper.close()
        for spool in self._spools:
            spool.close()
        self._spools.clear()


def _places_of(targets: Sequence[Target], positions: dict[str, int]) -> list[Place]:
    """In the order of their printed paths, which breaks ties, so a folder splits the files around it."""
    folders: dict[bytes, str] = {}
    files: dict[bytes, str] = {}
    position_of: dict[bytes, int] = {}
    for typed, _, real, is_folder in targets:
        position_of.setdefault(real, positions[typed])
        if is_folder:
            folders.setdefault(real, typed if not typed or typed.endswith(("/", os.sep)) else typed + "/")
        else:
            files.setdefault(real, typed)
    folder = os.path.commonpath([os.path.dirname(real) for real in files]) if files else b""
    places: list[Place] = []
    for typed, real in sorted((typed, real) for real, typed in (*folders.items(), *files.items())):
        path = b"" if real in folders else real[len(folder) :].lstrip(b"/")
        if real in folders:
            places.append(Place(real, typed))
        elif places and places[-1].files:
            places[-1].files[path] = typed
        else:
            places.append(Place(folder, "", {path: typed}))
        places[-1].positions[path] = position_of[real]
    return places


def _serves(catalog: Catalog, folder: bytes, files: Sequence[bytes]) -> bool:
    """Whether a wider index holds exactly what the place's own would."""
    if files:
        return all(catalog.find_file(path) >= 0 for path in files)
    hides_logs = folder and any((path + b"/").startswith(folder + b"/") for path in catalog.folders_hiding_logs())
    return catalog.find_folder(folder) >= 0 and not hides_logs
