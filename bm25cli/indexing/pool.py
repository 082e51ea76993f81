"""Runs workers as plain subprocesses: a fork is unsafe beside threads, and a spawn reruns the caller's script."""

from __future__ import annotations

import marshal

from bm25cli import errors
from bm25cli.indexing.children import command_to_call
from bm25cli.indexing.worker import Worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from subprocess import Popen
    from typing import Any

    Arguments = tuple[Any, ...]


class LocalPool:
    size = 1

    def __init__(self, arguments: Arguments) -> None:
        self._worker = Worker(*arguments)

    def run(self, method: str, calls: Sequence[Arguments], meanwhile: Callable[[], None]) -> Iterator[tuple[int, Any]]:
        """Each call's number and result, as they come."""
        meanwhile()
        for number, arguments in enumerate(calls):
            yield number, getattr(self._worker, method)(*arguments)

    def finish(self) -> Iterator[Any]:
        yield self._worker.finish()

    def close(self) -> None:
        pass


class ProcessPool:
    def __init__(self, arguments: Arguments, size: int) -> None:
        import subprocess

        self.size = size
        self._arguments = arguments
        self._started: set[int] = set()
        command = command_to_call("bm25cli.indexing.worker", "serve")
        # A session of their own keeps Ctrl-C from them. They end when their input does.
        self._processes = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
            for _ in range(size)
        ]

    def run(self, method: str, calls: Sequence[Arguments], meanwhile: Callable[[], None]) -> Iterator[tuple[int, Any]]:
        shared = enumerate(calls)
        return self._run(method, [shared] * self.size, len(calls), meanwhile)

    def finish(self) -> Iterator[Any]:
        for _, result in self._run("finish", [enumerate([()]) for _ in self._processes], self.size, lambda: None):
            yield result

    def _run(
        self, method: str, feeds: list[enumerate[Any]], count: int, meanwhile: Callable[[], None]
    ) -> Iterator[tuple[int, Any]]:
        from queue import SimpleQueue
        from threading import Thread

        results: SimpleQueue[tuple[int, Any] | BaseException] = SimpleQueue()

        def feed(process: Popen[bytes], calls: enumerate[Any]) -> None:
            try:
                for number, arguments in calls:
                    if process.pid not in self._started:
                        self._started.add(process.pid)
                        _call(process, "", self._arguments)
                    results.put((number, _call(process, method, arguments)))
            except BaseException as error:
                results.put(error)

        for process, calls in zip(self._processes, feeds, strict=True):
            Thread(target=feed, args=(process, calls), daemon=True).start()
        meanwhile()
        for _ in range(count):
            result = results.get()
            if isinstance(result, BaseException):
                raise result
            yield result

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.wait()
            for pipe in (process.stdin, process.stdout):
                try:
                    if pipe is not None:
                        pipe.close()
                except OSError:
                    pass


def _call(process: Popen[bytes], method: str, arguments: Arguments) -> Any:
    assert process.stdin is not None and process.stdout is not None
    data = marshal.dumps((method, arguments))
    try:
        process.stdin.write(len(data).to_bytes(8) + data)
        process.stdin.flush()
        failure, value = marshal.loads(process.stdout.read(int.from_bytes(process.stdout.read(8))))
    except (BrokenPipeError, EOFError):
        raise errors.Bm25Error(
            f"an indexing process ended with status {process.wait()}; run the command again"
        ) from None
    if failure:
        raise (OSError if failure == "OSError" else getattr(errors, failure, errors.Bm25Error))(*value)
    return value
