"""`bm25 watch --push`."""

import time
from contextlib import closing

from remote_support import Remote, local_passages, log, needs_server, proxy

pytestmark = needs_server


def test_the_watcher_rides_out_a_cluster_that_is_down_or_loses_the_index(tree, bm25):
    root = tree({"app.log": log(0, 20), "a.txt": "alpha\n"})
    is_up = False

    def hear(word):
        assert any(word in line for line in watcher.stderr)

    def wait_until_equal():
        deadline = time.monotonic() + 100
        while not (remote.client.indices.exists(index=remote.name) and remote.passages() == local_passages(root)):
            assert time.monotonic() < deadline and watcher.poll() is None
            time.sleep(0.1)

    with (
        closing(Remote()) as remote,
        proxy(lambda exchange: exchange.forward() if is_up else None) as url,
        bm25.start("watch", "--push", f"{url}/{remote.name}", "--host", "web1") as watcher,
    ):
        try:
            hear(b"the push is behind")
            is_up = True
            hear(b"the push has caught up")
            wait_until_equal()

            (root / "a.txt").unlink()
            with (root / "app.log").open("a") as file:
                file.write(log(20, 25))
            wait_until_equal()

            remote.delete()
            tree({"b.txt": "beta\n"})
            wait_until_equal()
        finally:
            watcher.terminate()
    assert watcher.returncode == 0


def test_the_watcher_does_not_start_on_a_strangers_index(bm25):
    with closing(Remote()) as remote:
        remote.client.indices.create(index=remote.name)
        outcome = bm25("watch", "--push", remote.url)
    assert outcome.status == 2 and "not created by bm25" in outcome.stderr
