"""The entry point: chooses the command, and turns every way of ending into a status."""

from __future__ import annotations

import gc
import os
import sys

from bm25cli.cli.shortcut.caller import search_by_shortcut
from bm25cli.cli.streams import complain, finish_output
from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from bm25cli.cli.grammar import Command

# Each module has a COMMAND. They load only when they are used.
COMMANDS = {
    "search": "bm25cli.cli.search",
    "index": "bm25cli.cli.commands.index",
    "watch": "bm25cli.cli.commands.watch",
    "status": "bm25cli.cli.commands.status",
    "explain": "bm25cli.cli.commands.explain",
    "analyze": "bm25cli.cli.commands.analyze",
    "check": "bm25cli.cli.commands.check",
    "forget": "bm25cli.cli.commands.forget",
    "eval": "bm25cli.cli.commands.eval",
    "tune": "bm25cli.cli.commands.tune",
    "fuse": "bm25cli.cli.commands.fuse",
    "push": "bm25cli.cli.commands.push",
}
# When they are well-formed. Importing it takes longer than a small index does, and a watcher would hold its memory.
READ_WITHOUT_TYPER = ("search", "index", "watch")
PROGRAM_FLAGS = ("-h", "--help", "-V", "--version")


def main() -> NoReturn:
    gc.set_threshold(50_000)  # a search ends before its first collection
    status = run(sys.argv[1:])
    # Tearing the interpreter down takes milliseconds, and matters only if something waits to run at exit.
    if "atexit" not in sys.modules and "threading" not in sys.modules:
        os._exit(status)
    sys.exit(status)


def run(words: list[str]) -> int:
    try:
        try:
            return _dispatch(words)
        finally:
            finish_output()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return 130
    except Bm25Error as error:
        complain(str(error))
    except OSError as error:
        complain(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else error.strerror or str(error))
    except MemoryError:
        complain("out of memory; search fewer files, or ask for fewer hits with -k")
    except Exception as error:
        if os.environ.get("BM25_DEBUG"):
            raise
        complain(f"internal error: {error!r}\nPlease report it. BM25_DEBUG=1 shows where it happened.")
    return 2


def load_command(name: str) -> Command:
    command: Command = __import__(COMMANDS[name], fromlist=["COMMAND"]).COMMAND
    return command


def _dispatch(words: list[str]) -> int:
    if words and words[0] not in COMMANDS and words[0] not in PROGRAM_FLAGS:
        words = ["search", *words]
    if words[:1] == ["search"] and (status := search_by_shortcut(words[1:])) is not None:
        return status
    from bm25cli.cli import grammar

    call = grammar.read(load_command(words[0]), words[1:]) if words and words[0] in READ_WITHOUT_TYPER else None
    if call and (len(call.arguments) <= 1 or call.command.usage.endswith("...]")):
        return call.command.run(call)
    from bm25cli.cli import app

    return app.run(words)
