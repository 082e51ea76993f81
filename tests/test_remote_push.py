"""What is on the cluster after a push is what a local search finds, whatever happened before."""

import gzip
import os
import random
import shutil
from contextlib import closing

import pytest
from remote_support import Remote, local_passages, log, needs_server, proxy

from bm25cli import IndexOptions
from bm25cli.errors import Bm25Error
from bm25cli.remote import files, rounds

pytestmark = needs_server


@pytest.fixture
def remote():
    with closing(Remote()) as index:
        yield index


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_only_changes_are_sent_and_what_went_is_removed(tree, remote):
    code = "".join(f"def function_{n}():\n    return {n}\n\n" for n in range(60))
    root = tree({"a.py": code, "b.txt": "beta\n", "c.txt": "gamma\n", "d.txt": "delta\n", "e.txt": "kept\n"})
    tree(
        {
            "100%s.txt.gz": gzip.compress(b"packed\n"),
            "gbk.txt": ("请填写身份证号码，然后重启服务。\n" * 9).encode("gbk"),
        }
    )
    assert len(remote.push(root).files) == 7
    assert remote.passages() == local_passages(root)

    shutil.rmtree(os.environ["BM25_CACHE_DIR"])
    os.utime(root / "e.txt")
    assert remote.push(root).passages == 0

    (root / "b.txt").unlink()
    tree({"a.py": "def only():\n    pass\n", "c.txt": "", ".ignore": "d.txt\n"})
    report = remote.push(root)
    assert (report.passages, report.removed, report.problems) == (1, 3, [])
    assert remote.passages() == local_passages(root)


def test_no_glob_in_the_settings_sends_an_ignored_or_hidden_file(tree, bm25, remote):
    settings = {".bm25.toml": 'globs = ["*"]\n', ".ignore": "secret.py\n"}
    root = tree({**settings, "a.py": "alpha\n", "secret.py": "alpha\n", ".env": "alpha\n"})
    assert len(bm25("-l", "alpha").lines) == 3
    assert bm25("push", remote.url, "--host", "web1").status == 0
    assert [path for path, _, _ in remote.passages()] == [str(root / "a.py")]


def test_what_another_format_pushed_is_sent_again(tree, remote, monkeypatch):
    root = tree({"a.txt": "alpha\n", "app.log": log(0, 5)})
    remote.push(root)
    monkeypatch.setattr(files, "FORMAT", files.FORMAT + 1)
    assert [remote.push(root).passages for _ in range(2)] == [6, 0]
    assert remote.passages() == local_passages(root)


def test_a_log_that_grew_sends_its_new_records_and_its_former_last(tree, remote, monkeypatch):
    monkeypatch.setattr(files, "_ALWAYS_CHECKED", 8192)
    root = tree({"app.log": log(0, 2000)})
    remote.push(root)
    append(root / "app.log", log(2000, 2010))
    assert remote.push(root).passages == 11
    assert remote.passages() == local_passages(root)

    tree({"app.log": log(0, 2100, "failed")})  # truncated, and grown past its old size
    assert remote.push(root).passages == 2100
    tree({"app.log": log(0, 1000, "failed") + log(1000, 1001, "fabled") + log(1001, 2100, "failed")})
    remote.push(root)
    assert remote.passages() == local_passages(root)


def test_a_log_pushed_at_any_byte_ends_up_as_if_pushed_once(tree, remote):
    trace = "java.lang.IllegalStateException: no\n\tat a.B.c(B.java:1)\n"
    text = log(0, 20) + trace + log(20, 22) + trace + log(22, 24)
    for end in [*sorted(random.Random(1).sample(range(len(log(0, 19)), len(text)), 8)), len(text)]:
        root = tree({"app.log": text[:end]})
        remote.push(root)
        assert remote.passages() == local_passages(root), end


def test_large_files_go_in_rounds_even_when_cut_inside_a_line(tree, remote, monkeypatch):
    monkeypatch.setattr(rounds, "ROUND_BYTES", 1)
    long_line = "2026-03-01T01:00:00Z INFO " + ("-" * 999 + " ") * 2300 + "x" * 40_000 + " needle\n"
    root = tree({"app.log": log(0, 50) + long_line + log(50, 60)})
    remote.push(root)
    append(root / "app.log", log(60, 62))
    assert remote.push(root).passages == 3
    assert remote.passages() == local_passages(root)
    assert [[hit.line for hit in remote.search(word)] for word in ("needle", "x" * 40)] == [[51], []]


def test_hosts_and_folders_share_an_index_without_touching_each_other(tree, remote):
    root = tree({"a.txt": "alpha\n", ".ignore": "logs/\n", "logs/app.log": log(0, 5), "logs2/b.txt": "beta\n"})
    for path, host in ((root, "web1"), (root, "web2"), (root / "logs", "web1"), (root / "a.txt", "web3")):
        remote.push(path, host)
    (root / "a.txt").unlink()
    assert remote.push(root, "web1").removed == 1
    assert remote.passages("web1") == local_passages(root / "logs") + local_passages(root)
    assert [len(remote.passages(host)) for host in ("web2", "web3")] == [2, 1]


def test_a_push_that_is_cut_off_after_any_request_is_completed_by_the_next(tree, remote):
    """The request reaches the server and its reply does not, as when the process is killed. Then the files move on."""
    cut_at = 0
    writes = []

    def answer(exchange):
        outcome = exchange.forward()
        if "_bulk" in exchange.path or "_delete_by_query" in exchange.path:
            writes.append(exchange)
        return (400, {"error": "cut off"}) if len(writes) == cut_at else outcome

    def write(version, lines):
        for old in tree().glob("only-*"):
            old.unlink()
        text = "".join(f"paragraph {n} of version {version}\n\n" for n in range(lines))
        return tree({"a.txt": text, f"only-{version}.txt": "x\n", "app.log": log(0, 10 + version)})

    remote.push(write(0, 50))
    with proxy(answer) as url:
        for cut_at in range(1, 5):
            writes.clear()
            with pytest.raises(Bm25Error, match="cut off"):
                remote.push(write(2 * cut_at - 1, 150), via=url)
            root = write(2 * cut_at, 50)
            remote.push(root)
            assert remote.passages() == local_passages(root)
            for late in writes if cut_at < 4 else ():
                if late.is_passages:
                    late.forward()
            assert remote.passages() == local_passages(root)


def test_an_index_that_is_replaced_during_a_push_is_not_written_to(tree, remote):
    def answer(exchange):
        if exchange.is_passages:
            remote.delete()
            remote.client.indices.create(index=remote.name)
        return exchange.forward()

    root = tree({"a.txt": "alpha\n"})
    with proxy(answer) as url, pytest.raises(Bm25Error, match="deleted during the push"):
        remote.push(root, via=url)
    with pytest.raises(Bm25Error, match="not created by bm25"):
        remote.push(root)
    remote.cluster.refresh(remote.name)
    assert remote.client.count(index=remote.name + "*")["count"] == 0
    assert remote.client.indices.get(index=remote.name)[remote.name]["aliases"] == {}

    remote.delete()
    remote.push(root)
    assert remote.passages() == local_passages(root)


def test_another_analysis_or_format_is_refused(tree, remote):
    root = tree({"a.txt": "Häuser\n"})
    remote.push(root, index_options=IndexOptions(language="german"))
    assert len(list(remote.search("Haus"))) == 1
    with pytest.raises(Bm25Error, match="made with the language german, and this push has english"):
        remote.push(root)
    remote.client.indices.put_mapping(index=remote.name, body={"_meta": {"product": "bm25cli", "format": 99}})
    for use in (lambda: remote.push(root), lambda: remote.search("Haus")):
        with pytest.raises(Bm25Error, match="has format 99"):
            use()


def test_times_follow_the_zone_and_date_order_of_the_push(tree, remote):
    root = tree({"app.log": "".join(f"01/02/2026 10:00:0{n} INFO started\n" for n in range(5))})
    assert "month first" in remote.push(root, tz="UTC").notes[0]
    assert remote.push(root, tz="Asia/Shanghai", date_order="dmy").notes == []
    times = [hit.time.isoformat() for hit in remote.search("started", tz="UTC", sort="time")]
    assert times == [f"2026-02-01T02:00:0{n}+00:00" for n in range(5)]


def test_a_log_that_is_rewritten_as_it_is_pushed_is_read_again(tree, remote):
    root = tree({"app.log": log(0, 30)})
    versions = [log(100, 140, "rotated")]

    def answer(exchange):
        if "_bulk" in exchange.path and versions:
            tree({"app.log": versions.pop()})
        return exchange.forward()

    with proxy(answer) as url:
        assert remote.push(root, via=url).problems == []
    assert remote.passages() == local_passages(root)
