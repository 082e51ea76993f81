"""What has been pushed. It is kept in the index itself, one document for each file, so it is lost only with the data.

A file's state is written before its passages and again after them. So every passage on the cluster has a state, and a
state never claims more than is there.
"""

import hashlib
import json
import os
import time
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from bm25cli.remote.bulk import Sender
from bm25cli.remote.cluster import PAGE, Cluster, Json, UnavailableError
from bm25cli.remote.schema import FILE

_DELETED_AT_ONCE = 50_000  # so that a request ends well within its time-out
_FILES_AT_ONCE = 200  # a query may have 1,024 clauses


@dataclass
class State:
    depth: int  # how many names at the end of its path lie below the PATH that pushed it; 0 if it was the PATH
    recipe: str = ""  # what its passages depend on besides its bytes
    signature: list[int] = field(default_factory=list)  # empty unless all of it is there
    inode: int = 0
    size: int = 0  # of the text that is there
    checksum: int = 0  # of that text
    samples: int = 0  # a checksum of some blocks of it
    line: int = 1  # the passages that start before this line are final, however a log grows
    is_settled: bool = False  # no passage from `line` on can turn out to be none


def file_key(host: str, path: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(host.encode() + b"\0" + path).digest()[:12]).decode()


def identity(host: str, path: bytes) -> Json:
    """The fields that all of a file's documents share. JSON holds only Unicode."""
    fields = {"file": file_key(host, path), "host": host, "path": path.decode(errors="replace")}
    return fields if fields["path"].encode() == path else {**fields, "path_bytes": b64encode(path).decode()}


def path_in(source: Json) -> bytes:
    return b64decode(source["path_bytes"]) if "path_bytes" in source else str(source["path"]).encode(errors="replace")


def at_or_below(path: bytes) -> Json:
    text = path.decode(errors="replace")
    return {"bool": {"should": [{"term": {"path": text}}, {"prefix": {"path": os.path.join(text, "")}}]}}


def states(cluster: Cluster, index: str, filters: list[Json], problems: list[str] | None = None) -> Iterator[Json]:
    query = {"bool": {"filter": [{"term": {"kind": FILE}}, *filters]}}
    return (hit["_source"] for hit in cluster.scan(index, {"query": query, "sort": ["_doc"]}, problems))


class Ledger:
    """The states of one host's files at and below one path."""

    def __init__(self, cluster: Cluster, alias: str, host: str, root: bytes) -> None:
        self._cluster = cluster
        self.alias = alias
        self.host = host
        self.states: dict[bytes, State] = {}
        # The version of all that is written. A request that was given up on and arrives late cannot undo newer work.
        self.generation = 0
        cluster.refresh(alias)
        for source in states(cluster, alias, [{"term": {"host": host}}, at_or_below(root)]):
            if path_in(source) == root or path_in(source).startswith(os.path.join(root, b"")):
                self._take(source)

    def _take(self, source: Json) -> None:
        self.states[path_in(source)] = State(**source["state"])
        self.generation = max(self.generation, source["generation"])

    def reread(self, paths: Sequence[bytes]) -> None:
        """Another push on this host may have changed them."""
        for start in range(0, len(paths), PAGE):
            some = paths[start : start + PAGE]
            for path, document in zip(some, self._fetch(some), strict=True):
                self.states.pop(path, None)
                if document["found"]:
                    self._take(document["_source"])

    def _fetch(self, paths: Sequence[bytes]) -> list[Json]:
        cluster, body = self._cluster, {"ids": [file_key(self.host, path) for path in paths]}

        def attempt() -> list[Json]:
            documents: list[Json] = cluster.client.mget(index=self.alias, body=body)["docs"]
            if errors := [each["error"] for each in documents if "error" in each]:
                raise UnavailableError(f"cannot read what was pushed before: {cluster.reason(errors[0])}")
            return documents

        return cluster.persist(attempt)

    def advance(self) -> None:
        # A deletion by query leaves a version that is one higher than the document's.
        self.generation = max(time.time_ns() // 1000, self.generation + 2)

    def write(self, sender: Sender, path: bytes, state: State | None) -> None:
        """None deletes the state."""
        key = file_key(self.host, path)
        action = {"_id": key, "version": self.generation, "version_type": "external_gte"}
        lines: list[Json] = [{"delete": action}]
        self.states.pop(path, None)
        if state is not None:
            self.states[path] = state
            own = {"kind": FILE, "generation": self.generation, "state": asdict(state)}
            lines = [{"index": action}, identity(self.host, path) | own]
        sender.add(key, "".join(json.dumps(line) + "\n" for line in lines).encode())

    def sweep(self, first_lines: dict[bytes, int]) -> None:
        """Deletes what earlier generations left of each file from a line on."""
        places = [
            {"bool": {"filter": [{"term": {"file": file_key(self.host, path)}}, {"range": {"line": {"gte": line}}}]}}
            for path, line in first_lines.items()
            if line > 1
        ]
        if whole := [file_key(self.host, path) for path, line in first_lines.items() if line == 1]:
            places.append({"bool": {"filter": [{"terms": {"file": whole}}, {"exists": {"field": "line"}}]}})
        older = {"range": {"generation": {"lt": self.generation}}}
        for start in range(0, len(places), _FILES_AT_ONCE):
            self._delete({"bool": {"filter": [older, {"bool": {"should": places[start : start + _FILES_AT_ONCE]}}]}})

    def _delete(self, query: Json) -> None:
        """Only a search that finds nothing, on every shard, shows that it is done."""
        cluster = self._cluster

        def attempt() -> None:
            reply = cluster.client.delete_by_query(
                index=self.alias, body={"query": query, "max_docs": _DELETED_AT_ONCE}, conflicts="proceed"
            )
            if reply["total"] and not (reply["deleted"] or reply["version_conflicts"]):
                raise UnavailableError(f"cannot delete old passages: {cluster.reason([*reply['failures'], ''][0])}")

        while True:
            cluster.refresh(self.alias)
            if not cluster.search(self.alias, {"query": query, "size": 0})["hits"]["total"]["value"]:
                return
            cluster.persist(attempt)
