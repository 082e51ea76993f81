"""What the tests of the cluster share: the real server, and a proxy in front of it that can misbehave."""

import json
import os
import threading
import uuid
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytest.importorskip("opensearchpy", reason="needs the extra `remote`")

from bm25cli import Index, SearchOptions
from bm25cli.remote.cluster import Cluster
from bm25cli.remote.push import Pusher
from bm25cli.remote.schema import Layout
from bm25cli.remote.search import RemoteIndex

SERVER = os.environ.get("OPENSEARCH_TEST_URL", "")
needs_server = pytest.mark.skipif(not SERVER, reason="needs OpenSearch: OPENSEARCH_TEST_URL=$(.ci/opensearch start)")


class Remote:
    """An index of its own on the real server."""

    def __init__(self, shards=1):
        self.name = f"bm25-test-{uuid.uuid4().hex[:12]}"
        self.url = f"{SERVER}/{self.name}"
        self.layout = Layout(shards, 0)
        self.cluster = Cluster(self.url)
        self.client = self.cluster.client

    def push(self, path, host="web1", via=SERVER, timeout=60, index_options=None, **options):
        with (
            closing(Cluster(f"{via}/{self.name}", timeout=timeout)) as cluster,
            Index(path, options=index_options) as index,
        ):
            return Pusher(cluster, host, SearchOptions(**options), self.layout).push(index)

    def search(self, query, hosts=(), paths=(), **options):
        return RemoteIndex(self.cluster, hosts, paths).search(query, SearchOptions(**{"top": None, **options}))

    def passages(self, host="web1"):
        """Every passage, read without our search."""
        self.cluster.refresh(self.name)
        query = {"bool": {"filter": [{"term": {"host": host}}, {"exists": {"field": "line"}}]}}
        sources = [hit["_source"] for hit in self.cluster.scan(self.name, {"query": query})]
        return sorted((each["path"], each["line"], each["text"].removesuffix("\n")) for each in sources)

    def delete(self):
        self.client.indices.delete(index=self.name, ignore=404)

    def close(self):
        self.delete()
        self.cluster.close()


def local_passages(path):
    with Index(path) as index:
        return sorted((hit.path, hit.start_line, hit.passage) for hit in index.search("", top=None))


def log(first, last, word="served"):
    return "".join(
        f"2026-03-01T{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}Z {'INFO' if n % 10 else 'ERROR'} {word} job {n}\n"
        for n in range(first, last)
    )


@dataclass
class Exchange:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def is_passages(self):
        return "_bulk" in self.path and b'"text":' in self.body

    def forward(self, body=None):
        with closing(HTTPConnection(SERVER.removeprefix("http://"))) as server:
            server.request(self.method, self.path, body or self.body, {"content-type": self.headers["content-type"]})
            reply = server.getresponse()
            return reply.status, json.loads(reply.read())


@contextmanager
def proxy(answer, tls=None):
    """Gives its URL. `answer` turns an Exchange into a status and a reply, or None to drop the connection."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            if outcome := answer(Exchange(self.command, self.path, headers, body)):
                data = json.dumps(outcome[1]).encode()
                with suppress(ConnectionError):
                    self.send_response(outcome[0])
                    self.send_header("content-type", "application/json")
                    self.send_header("content-length", str(len(data)))
                    self.end_headers()
                    self.wfile.write(data)

        do_GET = do_PUT = do_POST = do_DELETE = handle_any

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
