"""`bm25 push`, and what `bm25 watch --push` shares with it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from bm25cli import settings
from bm25cli.cli import flags
from bm25cli.cli.commands.common import counted, opened, summary
from bm25cli.cli.grammar import Call, Command, Option, positive, whole_number
from bm25cli.cli.progress import IndexingBar
from bm25cli.cli.streams import complain, report, show
from bm25cli.options import IndexOptions, SearchOptions

if TYPE_CHECKING:
    from bm25cli.remote.cluster import Cluster
    from bm25cli.remote.push import Pusher

CLUSTER = [
    Option("--host NAME", "The name that this machine has in the index. The default is its own."),
    *flags.CONNECTION,
    Option("--shards N", "The shards of a new index.", check=positive),
    Option("--replicas N", "The replicas of a new index.", check=whole_number),
    Option("--k1 K1", "BM25's k1 in a new index.", check=settings.number),
    Option("--b B", "BM25's b in a new index.", check=settings.field_b),
    Option("--tz ZONE", "The zone of time stamps that name none. The default is this machine's."),
    flags.DATE_ORDER,
]


def connect(call: Call, url: str) -> "Cluster":
    from bm25cli.remote.cluster import TIMEOUT_SECONDS, Cluster

    # A CA in the settings is for whichever cluster needs one; only the flag insists on TLS.
    ca_file = call.values.get("ca_cert") if url.startswith("https:") or "--ca-cert" in call.given else None
    return Cluster(url, ca_file, call.values.get("timeout", TIMEOUT_SECONDS))


def _pusher(call: Call, cluster: "Cluster", progress: IndexingBar | None = None) -> "Pusher":
    from bm25cli.remote.push import Pusher
    from bm25cli.remote.schema import Layout

    layout = Layout(call.values.get("shards"), call.values.get("replicas"))
    return Pusher(cluster, call.values.get("host"), call.options(SearchOptions), layout, progress)


def run(call: Call) -> int:
    started = monotonic()
    url, *paths = call.arguments
    with (
        opened(call, paths) as index,
        closing(connect(call, url)) as cluster,
        IndexingBar("Pushing", in_bytes=True) as bar,
    ):
        done = _pusher(call, cluster, bar).push(index)
    report(done.notes, done.problems)
    changes = []
    if done.passages:
        changes.append(f"sent {counted(done.passages, 'passage')} of {counted(len(done.files), 'file')}")
    if done.removed:
        changes.append(f"removed {counted(done.removed, 'file')}")
    if "quiet" not in call.values and (changes or not done.problems):
        show(summary(changes, started) if changes else "The cluster is up to date.")
    return 2 if done.problems else 0


@contextmanager
def pushing(call: Call, paths: Sequence[str]) -> Iterator[Callable[[], None]]:
    """For `watch --push`: gives the function to call after each commit."""
    if "push" not in call.values:
        yield lambda: None
        return
    from bm25cli.api import Index
    from bm25cli.remote.following import Follower

    pusher, options = _pusher(call, connect(call, call.values["push"])), call.options(IndexOptions)
    with Follower(pusher, lambda: Index(*paths, options=options), complain) as follower:
        yield follower.notify


COMMAND = Command(
    "push",
    "URL [PATH]",
    "Keep an OpenSearch index in step with a folder.",
    "URL ends in the index's name. The first push creates the index; later ones send what changed and remove what "
    "went away. A push can be killed and run again, and many hosts can push to one index. Search it with "
    "bm25 search --remote URL.\n\n"
    "Credentials come from BM25_REMOTE_USER and BM25_REMOTE_PASSWORD, or from BM25_REMOTE_TOKEN.",
    {
        "Cluster": CLUSTER,
        "Output": [Option("-q --quiet", "Print no summary.")],
        "Which files": flags.INDEX,
    },
    run,
    (("bm25 push https://search.example.org:9200/logs /var/log/shop", "Send this machine's logs."),),
)
