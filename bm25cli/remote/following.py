"""Pushes after each of a watcher's commits, in a thread of its own, so a cluster that is down never holds it up."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Self

from bm25cli.api import Index
from bm25cli.errors import Bm25Error
from bm25cli.remote.cluster import UnavailableError
from bm25cli.remote.push import Pusher

PAUSE_SECONDS = 1.0  # between pushes, so that a busy log goes in batches
LONGEST_PAUSE_SECONDS = 30.0
IDLE_SECONDS = 60.0  # after which it looks whether the index is still the same one


class Follower:
    """Nothing is queued: what the cluster lacks is worked out anew from the files at each attempt."""

    def __init__(self, pusher: Pusher, open_index: Callable[[], Index], tell: Callable[[str], None]) -> None:
        self._pusher = pusher
        self._open_index = open_index
        self._tell = tell
        self._due = Event()
        self._stopped = Event()
        self._told: set[str] = set()

    def __enter__(self) -> Self:
        """Raises what waiting will not cure, such as wrong credentials or a stranger's index."""
        with self._open_index() as index:
            try:
                self._pusher.open(index, [])
            except UnavailableError:
                pass
        Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        """A push that is under way is not waited for: the next one completes it."""
        self._stopped.set()
        self._due.set()

    def notify(self) -> None:
        """The local index has changed, or is complete for the first time."""
        self._due.set()

    def _run(self) -> None:
        self._due.wait()
        pause, has_failed = PAUSE_SECONDS, False
        while not self._stopped.is_set():
            self._due.clear()
            try:
                with self._open_index() as index:
                    report = self._pusher.push(index, refresh=False)
            except Exception as error:
                cause = str(error) if isinstance(error, Bm25Error | OSError) else f"internal error: {error!r}"
                self._say([f"the push is behind, and will be tried again: {cause}"])
                pause, has_failed = min(2 * pause, LONGEST_PAUSE_SECONDS) if has_failed else PAUSE_SECONDS, True
                self._due.set()
            else:
                self._say([*report.notes, *report.problems, *(["the push has caught up"] if has_failed else [])])
                pause, has_failed = PAUSE_SECONDS, False
            self._stopped.wait(pause)
            self._due.wait(IDLE_SECONDS)

    def _say(self, messages: list[str]) -> None:
        """What lasts is said once."""
        for message in messages:
            if message not in self._told:
                self._tell(message)
        self._told = set(messages)
