"""The warm process. It has one thread, so it can take on each caller's folder, environment and terminals in turn.

It writes to no index and holds nothing of value, so its remedy for any trouble is to end. Its host starts another.
"""

from __future__ import annotations

import gc
import io
import marshal
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from math import inf

from bm25cli.cli import grammar, search, streams
from bm25cli.cli.request import STDIN, Request
from bm25cli.cli.shortcut.caller import SEARCH_SECONDS, SOCKET, TAKEN, installation, peer_of, read_to_end
from bm25cli.folders import address_in
from bm25cli.indexing.watching.asking import identity_of
from bm25cli.indexing.watching.guest import GuestKeeper, close_indexes
from bm25cli.search.files.places import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.cli.shortcut.caller import Answer

_QUIET_SECONDS = 30  # after which it lets go of the pages that searches have touched
_MOST_IDLE_BYTES = 22_000_000
_MOST_HITS = 1000
_MOST_BYTES = 4 << 20
_LOOK_MILLISECONDS = 1000
# Keys of the options that ask for something other than a ranked list from an index.
_NOT_SERVED = ("type_list", "remote", "files", "tail", "histogram", "group", "syntax")
_RIGHTS = (b"Uid:", b"Gid:", b"Groups:", b"CapEff:", b"NoNewPrivs:", b"Seccomp")
_PRELOADED = (
    *("api", "analysis.chinese", "analysis.folding", "analysis.logs", "analysis.structure", "indexing.freshness"),
    *("search.file_classes", "search.logs.clocks", "search.refining.second_stage", "search.vocabulary"),
    *("cli.advice", "cli.json_lines", "cli.progress", "cli.terminal.cards"),
)


class _RefusedError(Exception):
    """The caller must do this search itself."""


def serve() -> None:
    """The arguments are two descriptors: of the cache folder, and of a pipe that closes when the watcher ends."""
    cache, lifeline = map(int, sys.argv[1:])
    if os.readlink("/proc/self") != str(os.getpid()):
        sys.exit("/proc is that of another namespace, so it would describe the wrong callers")
    stand_in = _StandIn()
    address = address_in(cache, SOCKET)
    with suppress(FileNotFoundError):
        os.unlink(address)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    listener.bind(address)
    listener.listen(0)  # one caller may wait; more are quicker on their own
    poller = select.poll()
    poller.register(listener, select.POLLIN)
    poller.register(lifeline, select.POLLIN)
    quiet_at = inf
    while lifeline not in (ready := dict(poller.poll(_LOOK_MILLISECONDS))):
        if ready:
            with listener.accept()[0] as line:
                stand_in.attend(line)
            gc.collect()
            quiet_at = time.monotonic() + _QUIET_SECONDS
        elif not os.path.exists(address):  # the cache was cleared
            return
        elif time.monotonic() > quiet_at:
            quiet_at = inf
            close_indexes()
            gc.collect()
            if _resident_bytes() > _MOST_IDLE_BYTES:
                return
    os.unlink(address)


class _StandIn:
    def __init__(self) -> None:
        self._started = time.time_ns()
        self._installation = installation()
        self._rights = _rights_of(os.getpid())
        self._inputs = {False: os.open(os.devnull, os.O_RDONLY), True: os.pipe()[0]}  # by whether there is text
        Places.keeper_kind = GuestKeeper
        for name in _PRELOADED:
            __import__("bm25cli." + name)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        gc.disable()  # it collects between searches
        gc.freeze()

    def attend(self, line: socket.socket) -> None:
        # The alarm ends the process, wherever it is stuck. That is also how the caller hears of it.
        signal.setitimer(signal.ITIMER_REAL, SEARCH_SECONDS)
        with suppress(Exception):  # the caller will meet the same error, and word it
            process, user = peer_of(line)
            if user == os.geteuid():
                line.sendall(TAKEN)
                theirs, request = marshal.loads(read_to_end(line))
                if self._is_outdated():
                    sys.exit()
                if theirs == self._installation and _rights_of(process) == self._rights:
                    os.chdir(f"/proc/{process}/cwd")
                    line.sendall(marshal.dumps(self._answer(*request)))
                    line.shutdown(socket.SHUT_WR)
        os.chdir("/")  # or it would keep a disk from being unmounted
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _is_outdated(self) -> bool:
        """Whether the program has been upgraded, edited or removed since this process loaded it."""
        specs = [module.__spec__ for name, module in sys.modules.items() if name.startswith("bm25cli")]
        files = {spec.origin for spec in specs if spec and spec.has_location and spec.origin}  # not those of a bundle
        try:
            return any(os.stat(file).st_ctime_ns > self._started for file in files)
        except OSError:
            return True

    def _answer(
        self, words: list[str], variables: dict[bytes, bytes], terminals: dict[int, tuple[int, int]], has_text: bool
    ) -> Answer:
        _adopt_environment(variables)
        os.dup2(self._inputs[has_text], 0)
        # The caller's own descriptors are not passed: a process that is stopped would hold its pipe open for ever.
        os.isatty = terminals.__contains__
        os.get_terminal_size = lambda descriptor=1, /: os.terminal_size(terminals[descriptor])
        writes: list[tuple[int, bytes]] = []

        def keep(descriptor: int, data: bytes) -> int:
            writes.append((descriptor, data))
            if sum(len(each) for _, each in writes) > _MOST_BYTES:
                raise _RefusedError
            return len(data)

        streams.divert(keep)
        sys.stdout = sys.stderr = stray = io.StringIO()
        status = search.search_files(_request_for(words))
        streams.finish_output()
        if stray.getvalue():  # a library's warning, say
            raise _RefusedError
        return status, writes


def _adopt_environment(variables: dict[bytes, bytes]) -> None:
    # The C library reads a zone's file again only if TZ has changed, and zoneinfo never does.
    os.environ["TZ"] = "UTC0"
    time.tzset()
    if zones := sys.modules.get("zoneinfo"):
        zones.ZoneInfo.clear_cache()
    present = dict(os.environb)
    for name in present.keys() - variables.keys():
        del os.environb[name]
    os.environb.update(variables.items() - present.items())
    time.tzset()


def _request_for(words: list[str]) -> Request:
    call = grammar.read(search.COMMAND, words)
    if call is None or any(key in call.values for key in _NOT_SERVED):
        raise _RefusedError
    request = Request(call)
    is_bounded = request.options.top is not None and request.options.top <= _MOST_HITS
    # Such a path leads each process to a different file.
    is_personal = any(
        path == STDIN or os.path.abspath(path).startswith(("/proc/", "/dev/fd/")) for path in request.paths
    )
    if not is_bounded or is_personal or request.options.uses_models:
        raise _RefusedError
    return request


def _resident_bytes() -> int:
    with open("/proc/self/statm", "rb") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")


def _rights_of(process: int) -> list[object]:
    """What decides which files a process sees and may read, and what its machine is called."""
    folder = f"/proc/{process}/"
    with open(folder + "status", "rb") as file:
        rights: list[object] = [line for line in file if line.startswith(_RIGHTS)]
    with suppress(OSError), open(folder + "attr/current", "rb") as file:  # where SELinux or AppArmor is in use
        rights.append(file.read())
    return rights + [identity_of(os.fsencode(folder + name)) for name in ("root", "ns/mnt", "ns/user", "ns/uts")]
