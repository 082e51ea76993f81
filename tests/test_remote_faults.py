"""A cluster that is busy, slow, partly down or guarded, played by a proxy."""

import base64
import os
import ssl
import threading
from contextlib import closing
from pathlib import Path

import pytest
from remote_support import Remote, local_passages, log, needs_server, proxy

from bm25cli import SearchOptions
from bm25cli.errors import Bm25Error
from bm25cli.remote.address import Address, Credentials
from bm25cli.remote.cluster import Cluster, UnavailableError
from bm25cli.remote.schema import open_for_search
from bm25cli.remote.search import RemoteIndex

NO_INDEX = 404, {"error": {"type": "index_not_found_exception"}}
SECRETS = {"BM25_REMOTE_USER": "shipper", "BM25_REMOTE_PASSWORD": "hunter2-pw"}
BASIC = base64.b64encode(b"shipper:hunter2-pw").decode()


@pytest.fixture
def remote():
    with closing(Remote()) as index:
        yield index


def with_item_errors(exchange, status_of):
    """Forwards only the items for which `status_of` gives nothing."""
    lines = exchange.body.splitlines(keepends=True)
    items = [action + source for action, source in zip(lines[::2], lines[1::2], strict=True)]
    statuses = [status_of(item) for item in items]
    if taken := b"".join(item for item, status in zip(items, statuses, strict=True) if not status):
        exchange.forward(taken)
    failure = {"error": {"type": "some_exception", "reason": "not today"}}
    return 200, {"errors": True, "items": [{"index": {"status": s or 201, **(failure if s else {})}} for s in statuses]}


@needs_server
def test_passing_faults_are_retried(tree, remote):
    released = threading.Event()
    faults = [
        lambda exchange: (429, {"error": "slow down"}),
        lambda exchange: exchange.forward() and None,
        lambda exchange: with_item_errors(exchange, lambda item: 429 if b"ERROR" in item else 0),
        lambda exchange: released.wait(60) and None,
        lambda exchange: with_item_errors(exchange, lambda item: 503 if b"job 10" in item else 0),
    ]
    root = tree({"app.log": log(0, 30)})
    with proxy(
        lambda exchange: faults.pop(0)(exchange) if exchange.is_passages and faults else exchange.forward()
    ) as url:
        report = remote.push(root, via=url, timeout=2)
        released.set()
    assert (report.problems, faults) == ([], [])
    assert remote.passages() == local_passages(root)


@needs_server
def test_a_refused_item_is_reported_and_its_file_stays_due(tree, remote, bm25):
    def answer(exchange):
        return (
            with_item_errors(exchange, lambda item: 400 * (b"bad" in item))
            if exchange.is_passages
            else exchange.forward()
        )

    root = tree({"bad.txt": "one\n", "good.txt": "two\n"})
    with proxy(answer) as url:
        outcome = bm25("push", f"{url}/{remote.name}", "--host", "web1")
    assert (outcome.status, outcome.stderr) == (2, "bm25: bad.txt: the cluster refused it: not today\n")
    assert remote.push(root).passages == 1
    assert remote.passages() == local_passages(root)


@needs_server
def test_failed_shards_are_retried_then_reported_and_stop_a_push(tree, remote, bm25):
    root = tree({"a.txt": "alpha\n"})
    remote.push(root)
    failures_left = 2

    def answer(exchange):
        nonlocal failures_left
        status, reply = exchange.forward()
        if "/_search?" in exchange.path and failures_left:
            failures_left -= 1
            reply["_shards"] = {"total": 3, "successful": 2, "failed": 1, "failures": [{"reason": "disk \x1b[2J"}]}
        return status, reply

    with proxy(answer) as url, closing(Cluster(f"{url}/{remote.name}")) as cluster:
        results = RemoteIndex(cluster).search("alpha", SearchOptions())
        assert (len(list(results)), results.problems, failures_left) == (1, [], 0)
        failures_left = -1
        outcome = bm25("--remote", f"{url}/{remote.name}", "alpha")
        assert (outcome.status, len(outcome.lines)) == (2, 1)
        assert outcome.stderr == "bm25: hits may be missing: 1 of 3 shards did not answer: disk \\x1b[2J\n"
        with pytest.raises(UnavailableError, match="1 of 3 shards"):
            remote.push(root, via=url, timeout=1)


@needs_server
def test_a_second_node_takes_over_and_credentials_stay_out_of_the_cache(tree, remote, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    root = tree({"a.txt": "alpha\n"})

    def guarded(exchange):
        return exchange.forward() if exchange.headers.get("authorization") == f"Basic {BASIC}" else (401, {})

    with proxy(lambda exchange: None) as dead, proxy(guarded) as alive:
        remote.push(root, via=f"{dead},{alive.removeprefix('http://')}")
    assert remote.passages() == local_passages(root)
    kept = b"".join(path.read_bytes() for path in Path(os.environ["BM25_CACHE_DIR"]).rglob("*") if path.is_file())
    assert kept and b"hunter2" not in kept and BASIC.encode() not in kept


def test_a_lasting_fault_ends_in_an_error():
    for outcome, message in (((429, {"error": "full"}), r"busy or unavailable \(429\): full"), (None, "cannot reach")):
        with proxy(lambda exchange, outcome=outcome: outcome) as url, pytest.raises(UnavailableError, match=message):
            open_for_search(Cluster(f"{url}/logs"))
    with (
        proxy(lambda exchange: (200, ["other"])) as url,
        pytest.raises(Bm25Error, match="did not answer as OpenSearch"),
    ):
        open_for_search(Cluster(f"{url}/logs"))


def test_tls_is_verified(tmp_path, bm25):
    authority = pytest.importorskip("trustme", reason="needs trustme to make certificates").CA()
    authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    seen = []

    def serving(name):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        return proxy(lambda exchange: seen.append(exchange) or NO_INDEX, context)

    with serving("other.invalid") as url, pytest.raises(Bm25Error, match="not trusted"):
        open_for_search(Cluster(f"{url}/logs", str(ca_file)))
    with serving("127.0.0.1") as url:
        assert "--ca-cert FILE" in bm25("--remote", f"{url}/logs", "x").stderr
        assert not seen
        outcome = bm25("--remote", f"{url}/logs", "--ca-cert", ca_file, "x", env={"BM25_REMOTE_TOKEN": "t0ken"})
        assert "has no index logs" in outcome.stderr
        assert seen[0].headers["authorization"] == "Bearer t0ken"
        with pytest.raises(Bm25Error, match="as a CA's certificate"):
            Cluster(f"{url}/logs", str(tmp_path / "missing.pem"))


def test_credentials_that_a_server_quotes_are_hidden(bm25):
    with proxy(lambda exchange: (403, {"error": f"no: {exchange.headers['authorization']} hunter2-pw"})) as url:
        outcome = bm25("push", f"{url}/logs", env=SECRETS)
    assert (outcome.status, outcome.stderr) == (2, f"bm25: {url} refused the request (403): no: Basic *** ***\n")


def test_credentials_need_tls_beyond_this_machine(monkeypatch):
    monkeypatch.setenv("BM25_REMOTE_TOKEN", "t0ken")
    assert Credentials(Address("http://[::1]:9200/logs")).headers
    with pytest.raises(Bm25Error, match="not sent over http"):
        Credentials(Address("http://localhost,node.invalid/logs"))


@pytest.mark.parametrize(
    "url",
    [
        *(
            "https://me:hunter2@node.invalid/logs",
            "node.invalid/logs",
            "https://node.invalid",
            "ftp://node.invalid/logs",
        ),
        *("https://node.invalid/_all", "https://node.invalid/logs?key=hunter2", "https://node.invalid:hunter2/logs"),
        *("https://node.invalid/Logs", "https:///logs", "https://node.invalid/.."),
    ],
)
def test_a_malformed_url_is_refused_without_being_repeated(url):
    with pytest.raises(Bm25Error) as caught:
        Address(url)
    assert "hunter2" not in str(caught.value)


def test_what_cannot_work_is_refused_by_name_before_any_request(bm25):
    seen = []
    with proxy(seen.append) as url:
        for flag in (["-F"], ["--unit", "file"], ["--hidden"], ["--tail"]):
            outcome = bm25("--remote", f"{url}/logs", *flag, "x")
            assert outcome.status == 2 and flag[0] in outcome.stderr and "cannot work with --remote" in outcome.stderr
        assert "one index" in bm25("push", f"{url}/logs-*").stderr
    assert "applies only with --remote" in bm25("--host", "web1", "x").stderr
    assert not seen
