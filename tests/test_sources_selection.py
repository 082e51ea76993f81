import itertools
import os
import random
import shutil
import subprocess

import pytest

from bm25cli.errors import Bm25Error
from bm25cli.sources.filetypes import FILE_TYPES
from bm25cli.sources.selection import FileSelector

needs_rg = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
FOLDERS = ["", "a/", "a/b/", "b/", "b/a/c/", "d.c/"]
NAMES = ["x.c", "y.h", "ab.py", "Makefile", "中.md", "a-b", "x,y", "[x]"]
PATHS = [folder + name for folder, name in itertools.product(FOLDERS, NAMES)]
PIECES = (
    "* * * ** **/ /** / / a b c x .c .py ? [a-c] [!x] []x] [a-] {a,b} {*.c,b/**} {,a} {a,{x,y}} {**/b,c} , \\[ [ } 中"
)


@needs_rg
def test_random_selections_agree_with_ripgrep(tmp_path, monkeypatch):
    monkeypatch.delenv("RIPGREP_CONFIG_PATH", raising=False)
    for path in PATHS:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    rng = random.Random(1)
    for _ in range(300):
        globs = [
            rng.choice(["", "!"]) + "".join(rng.choices(PIECES.split(), k=rng.randint(1, 3)))
            for _ in range(rng.randint(0, 3))
        ]
        types, types_not = (rng.sample(["c", "h", "py", "make", "md", "all"], rng.choice([0, 0, 1, 2])) for _ in "tT")
        flags = [*(f"--glob={g}" for g in globs), *(f"-t{t}" for t in types), *(f"-T{t}" for t in types_not)]
        ripgrep = subprocess.run(["rg", "--files", "-u", *flags], cwd=tmp_path, capture_output=True, encoding="utf-8")
        if "error parsing glob" in ripgrep.stderr:
            with pytest.raises(Bm25Error, match="bad glob"):
                FileSelector(globs, types, types_not)
        else:
            accepted = set(accepted_of(FileSelector(globs, types, types_not), PATHS))
            assert accepted == set(ripgrep.stdout.splitlines()), flags


def accepted_of(selector, paths):
    return list(map(os.fsdecode, selector.select([os.fsencode(path) for path in paths])))


def test_the_last_glob_wins_but_not_inside_an_excluded_folder():
    selector = FileSelector(["*.c", "!x*", "xy.c", "!vendor/"], [], [])
    paths = ["a.c", "s/x.c", "s/xy.c", "a.h", "s/vendor/t/a.c", "\udcff\n.c"]
    assert accepted_of(selector, paths) == ["a.c", "s/xy.c", "\udcff\n.c"]


def test_globs_that_would_make_a_backtracking_matcher_hang():
    assert not FileSelector(["*a" * 40 + "b", "{a,b}" * 60 + "c", "**/a/" * 30 + "b"]).select([b"a/" * 60 + b"a" * 200])


def test_the_log_type_takes_rotated_files():
    logs = [b"a.log", b"s/a.log.2.gz", b"syslog.1"]
    assert FileSelector(types=["log"]).select([b"log.py", *logs, b"log/a.c"]) == logs
    assert FileSelector(types=FILE_TYPES).select([b"a.rs"])


@pytest.mark.parametrize(("typed", "meant"), [("pyton", "python"), ("rs", "rust"), ("yml", "yaml")])
def test_an_unknown_type_names_the_nearest(typed, meant):
    with pytest.raises(Bm25Error, match=f"did you mean '{meant}'"):
        FileSelector(types_not=[typed])
