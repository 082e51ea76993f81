"""Ways of hearing about changes that prove nothing, so searches still scan."""

import os
from collections.abc import Collection

from bm25cli.indexing.watching.ledger import EVERYTHING, Ledger
from bm25cli.store.catalog import Catalog


class NoEventsError(Exception):
    """Events cannot be had for this tree. The message says why."""


class Polling:
    """It hears nothing; the watcher scans from time to time."""

    is_complete = False  # whether every change is sure to be noted

    def cover(self, catalog: Catalog, paths: Collection[bytes]) -> set[bytes]:
        """Listens to all that the catalog lists, afresh at `paths`. Returns where a change may have gone unheard."""
        return set()

    def look(self) -> None:
        """Notes the changes that cause no event."""

    def close(self) -> None:
        pass


class Observing(Polling):
    """Watchdog's public observer, for systems without inotify."""

    def __init__(self, root: bytes, ledger: Ledger) -> None:
        from watchdog import events
        from watchdog.observers import Observer

        folders = self._folders = set[bytes]()
        base = os.path.join(root, b"")
        reads = (events.FileOpenedEvent, events.FileClosedNoWriteEvent, events.DirModifiedEvent)

        class Handler(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                if isinstance(event, events.EventsLostEvent):
                    ledger.note([EVERYTHING])
                elif not isinstance(event, reads):
                    whole = map(os.fsencode, (event.src_path, event.dest_path))
                    paths = [path[len(base) :].replace(os.sep.encode(), b"/") for path in whole if path]
                    ledger.note([path for path in paths if path.rpartition(b"/")[0] in folders])

        self._observer = Observer()
        try:
            self._observer.schedule(Handler(), os.fsdecode(root), recursive=True)
            self._observer.start()
        except OSError as error:
            raise NoEventsError(error.strerror or str(error)) from None

    def cover(self, catalog: Catalog, paths: Collection[bytes]) -> set[bytes]:
        listed = set(catalog.paths(catalog.files, catalog.rows))
        new = listed - self._folders
        self._folders.intersection_update(listed)
        self._folders.update(new)
        return topmost(new)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()


def topmost(folders: set[bytes]) -> set[bytes]:
    return {path for path in folders if not path or path.rpartition(b"/")[0] not in folders}
