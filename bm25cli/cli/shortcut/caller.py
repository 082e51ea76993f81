"""The command's side of the short cut. Every import here is paid for by every search, so there are next to none.

The caller sends its request. The stand-in says TAKEN at once, then sends all that the search wrote, and hangs up. If
it will not or cannot answer, it just hangs up. The caller writes nothing until it has the whole answer.
"""

import marshal
import os
import sys

from bm25cli.cli.streams import output, stdin_has_text, write_error
from bm25cli.folders import address_in, cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _socket

    Answer = tuple[int, list[tuple[int, bytes]]]  # the status, and each write with its descriptor

SOCKET = "shortcut"
TAKEN = b" "
TAKING_SECONDS = 0.03
SEARCH_SECONDS = 0.15


def installation() -> tuple[str | None, ...]:
    """What a process cannot change once it has started."""
    variables = [os.environ.get(name) for name in ("BM25_INTERPRETED", "PYTHONTZPATH")]
    return __file__, sys.version, sys.getfilesystemencoding(), sys.getfilesystemencodeerrors(), *variables


def peer_of(line: "_socket.socket") -> tuple[int, int]:
    """The process and the user at the other end, as the kernel has them."""
    import _socket

    process, user, _ = memoryview(line.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")
    return process, user


def read_to_end(line: "_socket.socket") -> bytes:
    return b"".join(iter(lambda: line.recv(1 << 16), b""))


def search_by_shortcut(words: list[str]) -> int | None:
    """The status of `bm25 search WORDS`, with its output written. None if the caller must search for itself."""
    if sys.platform != "linux" or None in (sys.stdin, sys.stdout, sys.stderr):
        return None
    try:
        folder = os.open(cache_folder(), os.O_PATH)
        try:
            answer = _ask(address_in(folder, SOCKET), words)
        finally:
            os.close(folder)
    except (OSError, EOFError, ValueError):  # the last two are how marshal meets an answer that is cut short
        return None
    if answer is None:
        return None
    status, writes = answer
    for descriptor, data in writes:
        (output().write if descriptor == 1 else write_error)(data)
    return status


def _ask(address: str, words: list[str]) -> "Answer | None":
    if not os.access(address, os.F_OK):
        return None
    import _socket  # `socket` takes longer to import than a search takes

    terminals = {
        descriptor: tuple(os.get_terminal_size(descriptor)) for descriptor in range(3) if os.isatty(descriptor)
    }
    request = marshal.dumps((installation(), (words, dict(os.environb), terminals, stdin_has_text())))
    line = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        line.settimeout(TAKING_SECONDS)
        line.connect(address)  # fails at once if another caller is waiting already
        if peer_of(line)[1] != os.geteuid():
            return None
        line.sendall(request)
        line.shutdown(_socket.SHUT_WR)
        if line.recv(1) != TAKEN:
            return None
        line.settimeout(SEARCH_SECONDS)
        answer: Answer = marshal.loads(read_to_end(line))
        return answer
    finally:
        line.close()
