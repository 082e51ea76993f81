"""The order of `--sort path`, which is ripgrep's: PATHs as they were typed, and below each, name by name.

Files are numbered by the bytes of their paths. That differs where a folder's name starts a neighbour's: `a.txt` has a
lower number than `a/x.txt`, but comes after it.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from bm25cli.search.files.snapshot import Snapshot, View
    from bm25cli.search.passages import PassageHit

    Key = tuple[int, bytes]

_MARK_SIGNS = b"\0" * ord("/") + b"\1" * (256 - ord("/"))  # those that sort before a slash become 0


def path_key(view: View, file: int) -> Key:
    return _key(view, view.relative(file))


def _key(view: View, path: bytes) -> Key:
    return view.place.position_of(path), path.replace(b"/", b"\0")


def labels_in_order(snapshot: Snapshot, allowed: Sequence[bytearray]) -> list[str]:
    keys: list[Key] = []
    labels: list[str] = []
    for view, mask in zip(snapshot.views, allowed, strict=True):
        keys += [
            _key(view, path)
            for files in view.ranges()
            for file, path in zip(files, view.relatives(files), strict=False)
            if mask[file]
        ]
        labels += [label for file, label in view.labels() if mask[file]]
    return [labels[at] for at in sorted(range(len(keys)), key=keys.__getitem__)]


def in_path_order(hits: Iterator[PassageHit], snapshot: Snapshot) -> Iterator[PassageHit]:
    """Takes hits in the order of their files' numbers, and holds back those that a later file may overtake."""
    from heapq import heappop, heappush
    from itertools import groupby

    overtaking = _Overtaking(snapshot)
    held: list[tuple[Key, int, _Held]] = []
    for (number, view, file), group in groupby(hits, lambda hit: (hit.candidate[2], hit.view, hit.file)):
        key = path_key(view, file)
        if overtaking.threatens(view, file, key[0]):
            heappush(held, (key, number, _Held(group)))
            continue
        while held and held[0][0] < key:
            yield from heappop(held)[2]
        yield from group
    while held:
        yield from heappop(held)[2]


class _Held:
    """A file's hits. A log may have millions, so of most only the numbers are kept."""

    def __init__(self, hits: Iterable[PassageHit]) -> None:
        from array import array

        self._numbers = array("q")
        self._adjusted: dict[int, PassageHit] = {}
        for hit in hits:
            self._execution = hit.execution
            if hit.bonuses or hit.refuted or hit.repeats > 1:
                hit.release_text()
                self._adjusted[len(self._numbers)] = hit
            self._numbers.extend(hit.candidate)

    def __iter__(self) -> Iterator[PassageHit]:
        for at in range(0, len(self._numbers), 8):
            yield self._adjusted.get(at) or self._execution.hit_for(tuple(self._numbers[at : at + 8]))  # type: ignore[arg-type]


class _Overtaking:
    def __init__(self, snapshot: Snapshot) -> None:
        self._folders: dict[View, set[bytes]] = {}
        self._last: dict[int, int] = {}  # by the position of a PATH, the number of its last file
        for view in snapshot.views:
            for file in view.files() if view.place.files else [view.in_scope.rfind(1)]:
                if file >= 0:
                    self._last[path_key(view, file)[0]] = view.scope.base + file
        self._last_before: dict[int, int] = {}  # the same of all earlier PATHs
        latest = -1
        for position, last in sorted(self._last.items()):
            self._last_before[position] = latest
            latest = max(latest, last)

    def threatens(self, view: View, file: int, position: int) -> bool:
        """Whether a file with a higher number may come before this one."""
        catalog, base = view.catalog, view.scope.base
        # The files that globs bring back are a view of their own, just before the rest of their PATH.
        if base + file < self._last_before[position] or self._last[position] >= base + catalog.files:
            return True
        if view not in self._folders:
            self._folders[view] = set(catalog.paths(catalog.files, catalog.rows)) - {b""}
        path = catalog.path(file)
        signs = path.translate(_MARK_SIGNS)
        at = -1
        while (at := signs.find(0, at + 1)) >= 0:
            if path[:at] in self._folders[view]:
                return True
        return False
