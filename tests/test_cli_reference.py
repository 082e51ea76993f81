"""The generated completions, man pages and reference: up to date, and read by the real programs."""

import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bm25cli.cli.reference import generated_files
from bm25cli.settings import SETTINGS

ROOT = Path(__file__).parent.parent
COMPLETIONS = ROOT / "completions"
CASES = [
    ("bm25 sta", "status"),
    ("bm25 --vimg", "--vimgrep"),
    ("bm25 retry --sort ti", "time"),
    ("bm25 search retry --variant ro", "robertson"),
    ("bm25 status --sk", "--skipped"),
    ("bm25 retry -t rus", "rust"),
    ("bm25 -k 3 retry not", "notes.txt"),
    ("bm25 index not", "notes.txt"),
]
END = "THE-END"


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.fixture
def folder(tree, tmp_path, monkeypatch):
    launcher = tmp_path / "bm25"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m bm25cli "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return tree({"notes.txt": ""})


def test_generated_files_are_up_to_date():
    files = generated_files()
    stale = [name for name, text in files.items() if (ROOT / name).read_text(encoding="utf-8") != text]
    stale += [page.name for page in (ROOT / "man").iterdir() if f"man/{page.name}" not in files]
    assert not stale, "run: python -m bm25cli.cli.reference"


def test_every_setting_is_documented():
    manual = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [key for key in SETTINGS if f"`{key}`" not in manual] == []


def test_man_renders_the_pages_without_warnings():
    require("groff")
    pages = sorted((ROOT / "man").iterdir())
    done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", *pages], capture_output=True, text=True)
    assert done.stderr == ""
    assert "-F, --fixed-strings" in done.stdout


def test_fish_completes(folder):
    require("fish")
    script = f"source '{COMPLETIONS}/bm25.fish'" + "".join(f"; complete -C '{typed}'" for typed, _ in CASES)
    done = subprocess.run(["fish", "--no-config", "-c", script], cwd=folder, capture_output=True, text=True)
    assert {word for _, word in CASES} <= {line.split("\t")[0] for line in done.stdout.splitlines()}


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc", "--noprofile", "-i"], f"source '{COMPLETIONS}/bm25.bash'"),
        (["zsh", "-f", "-i"], f"fpath=('{COMPLETIONS}' $fpath); autoload compinit; compinit -u -D"),
    ],
    ids=["bash", "zsh"],
)
def test_tab_completes(folder, shell, setup):
    require(shell[0])
    if shell[0] == "bash" and subprocess.run(["bash", "-c", "type compopt"], capture_output=True).returncode:
        pytest.skip("needs bash 4 or later")
    ours, theirs = os.openpty()

    def enter(keys):
        # The marker is printed by the shell, and its echo as typed does not hold it.
        os.write(ours, f"{keys}; echo {END[:3]}''{END[3:]}\n".encode())
        shown = b""
        while END.encode() not in shown and select.select([ours], [], [], 30)[0]:
            shown += os.read(ours, 65536)

    with subprocess.Popen(
        shell, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as process:
        try:
            enter(f"{setup}; bindkey -e")
            for typed, _ in CASES:
                enter(f"{typed}\t\x01echo \x05 >> ../completed")  # Ctrl-A and Ctrl-E go to the line's ends
        finally:
            process.kill()
            os.close(theirs)
            os.close(ours)
    completed = (folder.parent / "completed").read_text().splitlines()
    assert [line.split()[-1] for line in completed] == [word for _, word in CASES]
