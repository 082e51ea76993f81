"""Sends documents in bulk, a few requests at a time, and accounts for every one."""

import time
from collections import deque
from concurrent.futures import Future
from threading import Thread

from bm25cli.errors import Bm25Error
from bm25cli.remote.cluster import PASSING, Cluster, UnavailableError

BATCH_BYTES = 2 << 20
IN_FLIGHT = 3
_BREATHER_SECONDS = 0.2  # for a cluster that took only part of a batch
_REPLY = "errors,items.*.status,items.*.error"

Item = tuple[str, bytes]  # the key of the file that it belongs to; its action and its document


class Sender:
    """Every item has an id and a version, so sending it twice does no harm."""

    def __init__(self, cluster: Cluster, alias: str) -> None:
        self._cluster = cluster
        self._alias = alias
        self._batch: list[Item] = []
        self._size = 0
        self._flying: deque[Future[None]] = deque()
        self.refused: dict[str, str] = {}  # by file, the reason for an item that the cluster will never take

    def add(self, file: str, item: bytes) -> None:
        self._batch.append((file, item))
        self._size += len(item)
        if self._size >= BATCH_BYTES:
            self._launch()

    def finish(self) -> None:
        """Returns once every item is stored or `refused`."""
        if self._batch:
            self._launch()
        while self._flying:
            self._flying.popleft().result()

    def _launch(self) -> None:
        if len(self._flying) == IN_FLIGHT:
            self._flying.popleft().result()
        self._flying.append(Future())
        # An executor's threads would hold up Ctrl-C until their requests time out.
        Thread(target=self._deliver, args=(self._batch, self._flying[-1]), daemon=True).start()
        self._batch, self._size = [], 0

    def _deliver(self, batch: list[Item], outcome: Future[None]) -> None:
        try:
            while batch:
                self._cluster.persist(lambda: self._attempt(batch))
                time.sleep(_BREATHER_SECONDS if batch else 0)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    def _attempt(self, batch: list[Item]) -> None:
        """Leaves in `batch` what is to be sent again."""
        cluster = self._cluster
        reply = cluster.client.bulk(
            body=b"".join([item for _, item in batch]), index=self._alias, require_alias=True, filter_path=_REPLY
        )
        if not isinstance(reply, dict) or len(reply.get("items", ())) != len(batch):
            raise UnavailableError(f"{cluster.address.label} did not account for all that it was sent")
        again, reason = [], ""
        for item, entry in zip(batch, reply["items"], strict=True) if reply["errors"] else ():
            (result,) = entry.values()
            if "error" not in result:
                continue
            if result["status"] == 404:
                raise Bm25Error(f"the index {cluster.address.index} was deleted during the push; push again")
            if result["status"] in PASSING or result["status"] >= 500:
                again.append(item)
                reason = f"({result['status']}): {cluster.reason(result['error'])}"
            elif result["status"] == 409:
                self.refused[item[0]] = "a later push wrote it; give each machine its own --host, and check the clock"
            else:
                self.refused[item[0]] = cluster.reason(result["error"])
        is_stuck = len(again) == len(batch)
        batch[:] = again
        if is_stuck:
            raise UnavailableError(f"{cluster.address.label} is not taking documents {reason}; try again later")
