"""Measures `bm25 push` and `--remote` against a real OpenSearch, which it starts and stops with .ci/opensearch.

python -m benchmarks.cluster rate LOGS          a push against the same bulk requests sent ready-made; sizes
python -m benchmarks.cluster quality JUDGED     nDCG@10 on three shards against local
python -m benchmarks.cluster failover LOGS      two hosts push to two nodes, and one node is killed midway
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from benchmarks.judgments import judged_collections, ndcg
from benchmarks.measure import BM25, fresh_cache, once, report, size_of
from bm25cli import Index, SearchOptions
from bm25cli.remote.bulk import IN_FLIGHT
from bm25cli.remote.cluster import Cluster
from bm25cli.remote.push import Pusher
from bm25cli.remote.schema import Layout
from bm25cli.remote.search import RemoteIndex

SCRIPT = Path(__file__).parents[1] / ".ci" / "opensearch"
COLLECTIONS = ("scifact", "capretrieval")
WARM_UP_REQUESTS = 20
TIMEOUT = 600


@contextmanager
def servers(count: int) -> Iterator[list[str]]:
    try:
        yield subprocess.check_output([SCRIPT, "start", str(count)], text=True).split()
    finally:
        subprocess.run([SCRIPT, "stop"], check=True)


def ready_made(cluster: Cluster, logs: Path) -> list[dict[str, Any]]:
    """Creates the index, and returns the bulk requests of a push in place of sending them."""
    requests = []

    def keep(**request: Any) -> dict[str, Any]:
        requests.append(request)
        return {"errors": False, "items": [None] * (request["body"].count(b"\n") // 2)}

    with fresh_cache(), Index(logs) as index, patch.object(cluster.client, "bulk", keep):
        Pusher(cluster, "bench", layout=Layout(1, 0)).push(index)
    return requests


def send(cluster: Cluster, requests: list[dict[str, Any]]) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        if any(pool.map(lambda request: cluster.client.bulk(**request)["errors"], requests)):
            sys.exit("the server refused some of the ready-made requests")
    cluster.refresh(cluster.address.index)
    return time.perf_counter() - started


def server_cpu(cluster: Cluster) -> float:
    nodes = cluster.client.nodes.stats(metric="process")["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000


def rate(logs: Path, url: str) -> None:
    cluster = Cluster(f"{url}/rate", timeout=TIMEOUT)
    requests = ready_made(cluster, logs)
    send(cluster, requests[:WARM_UP_REQUESTS])  # so that neither run pays for compiling the server's code
    cluster.client.indices.delete(index="rate")
    requests = ready_made(cluster, logs)
    theirs = send(cluster, requests)
    cluster.client.indices.delete(index="rate")

    before = server_cpu(cluster), sum(os.times()[2:4])
    with fresh_cache():
        ours = once([BM25, "push", f"{url}/rate", logs, "--host", "bench", "--shards", "1", "--replicas", "0"])
    server, client = server_cpu(cluster) - before[0], sum(os.times()[2:4]) - before[1]
    size = size_of(logs)
    report("Push rate, local indexing included", size / ours / 1e6, size / theirs / 1e6, "ready-made requests", "MB/s")
    report("CPU time of the push", client, server, "the server's", "s")
    report("Bytes sent", sum(len(request["body"]) for request in requests), size, "the logs", "MB")
    cluster.client.indices.flush(index="rate")
    stored = cluster.client.indices.stats(index="rate")["_all"]["primaries"]
    report(f"Index of {stored['docs']['count']:,} documents", stored["store"]["size_in_bytes"], size, "the logs", "MB")


def quality(data: Path, url: str) -> None:
    with fresh_cache(), tempfile.TemporaryDirectory() as work:
        for collection in judged_collections(data, Path(work)):
            if collection.name not in COLLECTIONS:
                continue
            cluster = Cluster(f"{url}/{collection.name}", timeout=TIMEOUT)
            with Index(collection.folder) as index:
                Pusher(cluster, "bench", layout=Layout(3, 0)).push(index)
                remote = RemoteIndex(cluster)
                for ranking in ("plain", "default"):
                    options = SearchOptions(by_file=True, ranking=ranking)
                    ours, local = [], []
                    for query, gains in collection.queries:
                        ours.append(ndcg([Path(hit.path).name for hit in remote.search(query, options, False)], gains))
                        local.append(ndcg(collection.ranking(index, query, ranking=ranking), gains))
                    figures = f"cluster {fmean(ours):.4f}  local {fmean(local):.4f}  {fmean(ours) - fmean(local):+.4f}"
                    print(f"{collection.name:<14}{ranking:<9}nDCG@10  {figures}", flush=True)


def failover(logs: Path, nodes: list[str]) -> None:
    url = f"{nodes[0]},{nodes[1].removeprefix('http://')}/fleet"
    cluster = Cluster(f"{nodes[0]}/fleet", timeout=TIMEOUT)
    hosts = ("web1", "web2")
    with fresh_cache(), Index(logs.resolve()) as index:
        local = [(hit.path, hit.start_line, hit.passage) for hit in index.search("", top=None)]
        Pusher(cluster, hosts[0], layout=Layout(2, 1)).open(index, [])
        cluster.client.cluster.health(index="fleet", wait_for_status="green")
        pushes = [subprocess.Popen([BM25, "push", url, logs, "--host", host, "--timeout", "300"]) for host in hosts]
        try:
            stored = 0
            while stored < len(local) * len(hosts) / 3 and all(push.poll() is None for push in pushes):
                time.sleep(0.2)
                stored = cluster.client.indices.stats(index="fleet")["_all"]["primaries"]["indexing"]["index_total"]
            subprocess.run([SCRIPT, "kill", "2"], check=True)
            print(
                f"Killed node 2 after {stored:,} documents, with {sum(p.poll() is None for p in pushes)} pushes running"
            )
            statuses = [push.wait() for push in pushes]
        finally:
            for push in pushes:
                push.kill()
    wanted = Counter((f"{host}:{path}", line, text) for host in hosts for path, line, text in local)
    hits = RemoteIndex(cluster).search("", SearchOptions(top=None, sort="path"), explain=False)
    found = Counter((hit.path, hit.start_line, hit.passage) for hit in hits)
    lost, extra = (wanted - found).total(), (found - wanted).total()
    print(f"Exit statuses {statuses}; {wanted.total():,} passages, {lost:,} lost, {extra:,} duplicated")
    if lost or extra or any(statuses):
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("rate", "quality", "failover"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with servers(2 if arguments.measure == "failover" else 1) as nodes:
        if arguments.measure == "failover":
            failover(arguments.folder, nodes)
        else:
            (rate if arguments.measure == "rate" else quality)(arguments.folder, nodes[0])


if __name__ == "__main__":
    main()
