"""A search that the watcher's stand-in answers is the search that the command would have done itself."""

import marshal
import os
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path
from random import Random
from unittest import mock

import pytest
from changing import (
    EFFORT,
    SEED,
    WORDS,
    append,
    children_of,
    eventually,
    has_ended,
    index_folder,
    linux_only,
    prose,
    records,
    watching,
)

import bm25cli
from bm25cli.cli.shortcut import caller

pytestmark = linux_only

# The command, which also notes whether it had to load the engine.
NOTING = """
import os, sys
from bm25cli.cli.main import run
status = run(sys.argv[1:])
with open(os.environ["NOTE"], "w") as note:
    note.write("" if "bm25cli.api" in sys.modules or "bm25cli.cli.grammar" in sys.modules else "served")
sys.exit(status)
"""


@pytest.fixture
def noting(bm25, tmp_path, monkeypatch):
    """The command. `was_served` tells of its last run, and `prefix` is a program that starts it."""
    note = tmp_path / "note"
    monkeypatch.setenv("NOTE", str(note))

    class Noting(type(bm25)):
        prefix = ()

        def start(self, *arguments, **options):
            start = subprocess.Popen

            def start_noting(command, **rest):
                return start([*self.prefix, command[0], "-c", NOTING, *command[3:]], **rest)

            note.write_text("")
            with mock.patch("subprocess.Popen", start_noting):
                return super().start(*arguments, **options)

        @property
        def was_served(self):
            return note.read_text() == "served"

        def served(self, *arguments, **options):
            return eventually(lambda: (done := self(*arguments, **options)) and self.was_served and done)

    return Noting(bm25.folder)


def address():
    return Path(os.environ["BM25_CACHE_DIR"], caller.SOCKET)


TRIES = 100  # a busy machine can make any one search miss the short cut
FLAGS = [
    *(["--json"], ["--explain"], ["-p"], ["-q"], ["-k3"], ["-l", "-k2"], ["--vimgrep", "-k4"], ["-C1"], ["--and"]),
    *(["-g", "*.py"], ["--color=always"], ["--sort=time", "-k5"], ["--ranking=plain"], ["--no-config"], ["--expand"]),
    *(["--since", "2024-03-19T12:00Z", "--json"], ["--since", "2031-01-01"], ["--level=error"], ["--format=trec"]),
]
VARIABLES = [
    *({"TZ": "XXX-9"}, {"TZ": "YYY7"}, {"BM25_TZ": "+03:00"}, {"BM25_K1": "0.3"}, {"BM25_COLOR": "always"}),
    *({"NO_COLOR": "1"}, {"COLUMNS": "60"}, {"TERM": "xterm-kitty"}, {"BM25_SYNONYMS": "alpha,zulu"}),
]
PLACES = [("", []), ("", ["src"]), ("src", []), ("src", [".."]), ("", ["src/app.log"]), ("src", ["../docs", "app.log"])]


def english(text):
    """Each process that indexes Chinese spends half a second on its dictionary, so only one file has any."""
    return text.encode("ascii", "ignore").decode()


def test_a_mix_of_searches_comes_out_the_same(bm25, noting, tree, tmp_path):
    random = Random(SEED)
    names = ["src/a.py", "src/b.py", "src/deep/c.c", "docs/größe.md", "docs/odd\udcff.txt"]
    root = tree({name: english(prose(random, 30)) for name in names} | {"src/zh.md": prose(random, 30)})
    tree({"src/app.log": english(records(random, 60))})
    config = Path(os.environ["XDG_CONFIG_HOME"], "bm25cli/config.toml")
    config.parent.mkdir(parents=True)
    edits = [
        lambda: tree({random.choice(names): english(prose(random, 20))}),
        lambda: tree({f"src/new{random.randrange(3)}.py": english(prose(random, 5))}),
        lambda: append(root / "src/app.log", english(records(random, 5))),
        lambda: tree({".ignore": random.choice(["b.py", "deep", ""])}),
        lambda: tree({random.choice(["", "src/"]) + ".bm25.toml": f"k1 = {random.random()}"}),
        lambda: config.write_text(f"b = {random.random()}"),
        lambda: None,
    ]
    with watching(bm25):
        for flags in random.sample(FLAGS * EFFORT, len(FLAGS) * EFFORT) + [[]] * 6 * EFFORT:
            random.choice(edits)()
            cwd, paths = random.choice(PLACES)
            words = [" ".join(random.sample([*WORDS, "zulu", "alhpa"], random.randint(1, 3))), *paths, *flags]
            env = random.choice(VARIABLES) | random.choice(VARIABLES)
            options = {"columns": random.randint(50, 130)} if random.random() < 0.4 else {}
            ours, theirs = (noting.terminal, bm25.terminal) if options else (noting, bm25)
            expected = theirs(*words, cwd=cwd, env=env | {"BM25_CACHE_DIR": tmp_path / "unwatched"}, **options)
            assert expected.status < 2, expected
            for _ in range(TRIES):
                assert ours(*words, cwd=cwd, env=env, **options) == expected, (words, cwd, env)
                if noting.was_served:
                    break
            assert noting.was_served, (words, cwd, env)


def test_the_callers_zone_is_read_afresh(bm25, noting, tree, tmp_path):
    zones = Path("/usr/share/zoneinfo")
    if not (zones / "Asia/Tokyo").exists():
        pytest.skip("needs the system's time zones")
    tree({"app.log": "2024-03-10 12:00:00 INFO apple\n" * 3})
    with watching(bm25):
        for zone, offset in (("Asia/Tokyo", "+09:00"), ("America/Lima", "-05:00")):
            shutil.copy(zones / zone, tmp_path / "zone")
            assert offset in noting.served("apple", "--json", env={"TZ": f":{tmp_path}/zone"}).stdout


def test_what_it_does_not_serve(bm25, noting, tree, tmp_path):
    tree({"a.txt": "apple\n", ".hidden": "apple\n"})
    (tmp_path / "other").mkdir()
    (tmp_path / "other/b.txt").write_text("apple\n")
    (tmp_path / "input").symlink_to("/dev/stdin")
    cases = [
        (["apple"], {"stdin": "an apple\n"}),
        (["apple", "/dev/stdin"], {"stdin": "an apple\n"}),
        (["apple", "../input"], {"stdin": "an apple\n"}),
        (["apple", "--all"], {}),
        (["apple", "-F", "-k1"], {}),
        (["apple", "--hidden"], {}),
        (["apple"], {"cwd": "../other"}),
        (["apple", "missing"], {}),
        (["apple", "--jsno"], {}),
        (["apple"], {"env": {"BM25_K1": "many"}}),
        (["apple"], {"env": {"PYTHONTZPATH": "/elsewhere"}}),
    ]
    expected = [bm25(*words, **options) for words, options in cases]
    with watching(bm25):
        for (words, options), outcome in zip(cases, expected, strict=True):
            assert noting.served("apple", ".", stdin="ignored").lines == ["./a.txt:1:apple"]
            assert (noting(*words, **options), noting.was_served) == (outcome, False), words


def test_output_fails_as_it_does_without_it(bm25, noting, tree):
    tree({"a.txt": "apple"})
    unread, closed = os.pipe()
    os.close(unread)

    def ending(stdout):
        with noting.start("apple", stdout=stdout) as process:
            return process.stderr.read(), process.wait(60)

    with watching(bm25), open("/dev/full", "wb") as full, open(closed, "wb") as pipe:
        for stdout, expected in ((pipe, (b"", 0)), (full, (b"bm25: No space left on device\n", 2))):
            assert (
                eventually(lambda stdout=stdout: (ended := ending(stdout)) and noting.was_served and ended) == expected
            )


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("victim", ["watcher", "stand-in"])
def test_a_killed_or_stopped_process_only_loses_the_short_cut(bm25, noting, tree, victim, number):
    tree({"a.txt": "apple"})
    with watching(bm25) as watcher:
        noting.served("apple")
        (stand_in,) = children_of(watcher.pid, "stand_in")
        pid = watcher.pid if victim == "watcher" else stand_in
        os.kill(pid, number)
        try:
            for fruit in ("mango", "peach"):
                tree({"a.txt": fruit})
                done = bm25(fruit)
                assert (done.lines, done.stderr) == ([f"a.txt:1:{fruit}"], "")
        finally:
            if number == signal.SIGSTOP:
                os.kill(pid, signal.SIGCONT)
        if (victim, number) == ("watcher", signal.SIGKILL):
            eventually(lambda: has_ended(stand_in))
        else:
            assert noting.served("peach").lines == ["a.txt:1:peach"]


def test_watchers_share_one_stand_in_which_outlives_the_cache(bm25, noting, tree):
    tree({"one/a.txt": "apple", "two/b.txt": "apple"})
    with watching(bm25, "one") as first:
        noting.served("apple", "one")
        with watching(bm25, "two") as second:
            assert noting.served("apple", "two").lines == ["two/b.txt:1:apple"]
            assert (len(children_of(first.pid, "stand_in")), children_of(second.pid, "stand_in")) == (1, [])
            first.terminate()
            first.wait(60)
            noting.served("apple", "two")
            shutil.rmtree(address().parent, ignore_errors=True)
            noting.served("apple", "two")
            (stand_in,) = children_of(second.pid, "stand_in")
            second.terminate()
            second.wait(60)
            assert (has_ended(stand_in), address().exists()) == (True, False)


def test_damage_to_a_page_that_it_has_verified_is_caught(bm25, noting, tree):
    tree({"a.txt": "apple"})
    with watching(bm25):
        noting.served("apple")
        for segment in index_folder().glob("*.segment"):
            with open(segment, "r+b") as file:
                file.write(bytes(segment.stat().st_size // 2))
        assert (noting("apple").lines, noting.was_served) == (["a.txt:1:apple"], False)


def test_another_installation_or_an_upgrade_is_not_answered_for(bm25, noting, tree, tmp_path):
    tree({"a.txt": "apple"})
    copy = shutil.copytree(Path(bm25cli.__file__).parent, tmp_path / "copy/bm25cli")
    env = {"PYTHONPATH": copy.parent}
    with watching(bm25, env=env):
        noting.served("apple", env=env)
        assert (noting("apple").status, noting.was_served) == (0, False)
        append(copy / "cli/search.py", "\npresent = lambda *arguments: 7\n")
        for bundle in copy.glob("*.bundle"):
            bundle.unlink()
        append(copy / "__init__.py", "\n")
        assert noting("apple", env=env).status == noting.served("apple", env=env).status == 7


@pytest.mark.parametrize(
    "prefix",
    [("setpriv", "--groups=4242"), ("setpriv", "--bounding-set=-dac_override"), ("unshare", "--mount")],
    ids=" ".join,
)
def test_a_caller_with_other_rights_searches_for_itself(bm25, noting, tree, prefix):
    if os.geteuid() or not shutil.which(prefix[0]) or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip(f"needs root and {prefix[0]}")
    tree({"a.txt": "apple"})
    with watching(bm25):
        noting.served("apple")
        noting.prefix = prefix
        assert (noting("apple").lines, noting.was_served) == (["a.txt:1:apple"], False)


@pytest.mark.parametrize("fault", ["none", "cut short", "another user"])
def test_only_a_whole_answer_from_the_same_user_counts(fault, capfd, monkeypatch):
    answer = marshal.dumps((1, [(2, b"said\n")]))
    monkeypatch.setattr(caller, "TAKING_SECONDS", 60)
    monkeypatch.setattr(caller, "SEARCH_SECONDS", 60)
    if fault == "another user":
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    address().parent.mkdir()
    monkeypatch.chdir(address().parent)
    requests = []

    def serve():
        with listener.accept()[0] as line:
            requests.append(caller.read_to_end(line))
            if requests[0]:
                line.sendall(caller.TAKEN + (answer[:-3] if fault == "cut short" else answer))

    with socket.create_server(caller.SOCKET, family=socket.AF_UNIX) as listener:
        server = threading.Thread(target=serve)
        server.start()
        status = caller.search_by_shortcut(["apple"])
        server.join()
    assert (status, capfd.readouterr().err) == ((1, "said\n") if fault == "none" else (None, ""))
    assert bool(requests[0]) == (fault != "another user")  # a stranger is not told the environment
