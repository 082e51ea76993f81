"""Fixtures for every test: a private home and cache, a tree of files, and the real command."""

import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

MODEL_CACHE = os.environ.get("HF_HOME") or os.path.join(
    os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "huggingface"
)
TERMINAL_VARIABLES = (
    *("NO_COLOR", "COLORTERM", "COLUMNS", "LINES", "FORCE_COLOR", "FORCE_HYPERLINK", "GITHUB_ACTIONS"),
    *("TERM_PROGRAM", "VTE_VERSION", "WT_SESSION", "KONSOLE_VERSION", "TMUX", "RIPGREP_CONFIG_PATH"),
)
ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\]8;.*?\x1b\\")
TIMEOUT = 120

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory):
    """No test sees the user's indexes, settings, git configuration or terminal."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("BM25_") or name in TERMINAL_VARIABLES]:
            if name != "BM25_INTERPRETED":
                patch.delenv(name)
        patch.setenv("HF_HOME", MODEL_CACHE)
        patch.setenv("HOME", str(home))
        patch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
        patch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
        patch.setenv("BM25_CACHE_DIR", str(home / "indexes"))
        patch.setenv("TERM", "xterm-256color")
        yield


@pytest.fixture
def tree(tmp_path):
    """`tree({"a/b.txt": text or bytes})` writes files and returns their root, the same one at every call."""
    root = tmp_path / "tree"
    root.mkdir(exist_ok=True)

    def write(files=None):
        for name, content in (files or {}).items():
            path = root / os.fsdecode(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write


@dataclass
class Outcome:
    status: int
    stdout: str  # bytes that are not UTF-8 become surrogates; `raw` has them as they were
    stderr: str

    @property
    def raw(self):
        return self.stdout.encode(errors="surrogateescape")

    @property
    def lines(self):
        return self.stdout.removesuffix("\n").split("\n") if self.stdout else []

    @property
    def hits(self):
        """The objects that --json wrote."""
        return [json.loads(line) for line in self.lines]

    @property
    def screen(self):
        """The output without colours and links."""
        return ESCAPE_CODE.sub("", self.stdout)


@dataclass
class Command:
    """Runs `python -m bm25cli` in the folder of `tree`. `env` adds variables."""

    folder: Path

    def __call__(self, *arguments, stdin=None, cwd=None, env=None):
        """`stdin` is text or bytes to pipe in, or an open file; without it the command reads the null device."""
        piped = stdin.encode() if isinstance(stdin, str) else stdin if isinstance(stdin, bytes) else None
        source = subprocess.PIPE if piped is not None else subprocess.DEVNULL if stdin is None else stdin
        with self.start(*arguments, stdin=source, cwd=cwd, env=env) as process:
            try:
                stdout, stderr = process.communicate(piped, timeout=TIMEOUT)
            finally:
                process.kill()
        return Outcome(process.returncode, stdout.decode(errors="surrogateescape"), stderr.decode(errors="replace"))

    def start(self, *arguments, cwd=None, env=None, **streams):
        """The running process, with pipes of bytes for its output. The caller ends it."""
        return subprocess.Popen(
            [sys.executable, "-m", "bm25cli", *(os.fsdecode(a) if isinstance(a, bytes) else str(a) for a in arguments)],
            cwd=self.folder / (cwd or ""),
            env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    def terminal(self, *arguments, columns=100, cwd=None, env=None, **streams):
        """Runs with stdout and stderr on one pseudo-terminal. All that it showed is in `stdout` and `screen`."""
        termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")
        import select

        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (40, columns))
        shown = b""
        with (
            open(ours, "rb", buffering=0) as screen,
            self.start(*arguments, cwd=cwd, env=env, **{"stdout": theirs, "stderr": theirs, **streams}) as process,
        ):
            os.close(theirs)
            try:
                while select.select([screen], [], [], TIMEOUT)[0] and (chunk := _read_terminal(screen)):
                    shown += chunk
                process.wait(TIMEOUT)
            finally:
                process.kill()
        return Outcome(process.returncode, shown.decode(errors="surrogateescape").replace("\r\n", "\n"), "")


def _read_terminal(screen):
    try:
        return screen.read(65536)
    except OSError:  # Linux says EIO when the other side has closed
        return b""


@pytest.fixture
def bm25(tree):
    """`bm25("retry", "--json").hits`, `bm25.terminal("retry").screen`, `bm25.start("watch")`."""
    return Command(tree())
