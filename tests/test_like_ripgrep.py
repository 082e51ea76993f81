"""The order of paths, what globs and types bring back, and columns, against ripgrep."""

import random
import shutil
import subprocess

import pytest

from bm25cli.api import Index
from bm25cli.kernels import COMPILED
from bm25cli.options import SearchOptions

pytestmark = pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")


def rg(folder, *arguments):
    done = subprocess.run(
        ["rg", "-Hn", "--sort", "path", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return done.stdout.splitlines()


def rows(hits):
    return [f"{hit.path}:{hit.line}:{hit.text}" for hit in hits]


@pytest.mark.parametrize("paths", [(), ("b", "a.txt", "a", "a b.txt"), ("a/a.txt", "a-b", "a.txt", "a/a")])
def test_path_order(tree, monkeypatch, paths):
    rng = random.Random(1)
    folders = ["a", "a-b", "a b", "a.d", "a0", "b"]
    names = ["/".join([*rng.choices(folders, k=rng.randint(0, 3)), rng.choice(folders) + ".txt"]) for _ in range(90)]
    names += ["a.txt", "a b.txt", "a/a.txt", "a/a/b.txt", "a-b/b.txt", "b/b.txt"]
    root = tree(dict.fromkeys(names, "hay_stack needle\n"))
    monkeypatch.chdir(root)
    expected = rg(root, "needle", *paths)
    with Index(*paths) as index:
        for options in ({}, {"syntax": "fixed"}, {"unit": "file"}, {"ranking": "plain"}, {"by_file": True}):
            assert rows(index.search("needle", sort="path", top=None, **options)) == expected, options
        scores = {hit.path: hit.score for hit in index.search("needle stack_hay", top=None)}
        assert {hit.path: hit.score for hit in index.search("needle stack_hay", top=None, sort="path")} == scores
        assert index.files() == rg(root, "--files", *paths)


HIDING = {
    ".ignore": "*.gen.py\nbuild\n/notes.md\n",
    **dict.fromkeys(["a.py", "a.gen.py", ".b.py", "notes.md", "z.md", ".env", ".hid/c.py", "build/d.py"], "needle\n"),
    **dict.fromkeys(["build/e.gen.py", "build/sub/f.py", "build/.g/h.py", "src/i.gen.py", "src/j.py"], "needle\n"),
    "src/.k.gen.py": "needle\n",
    "src/binary.gen.py": b"\0\1needle\n",
}


@pytest.mark.parametrize(
    "flags",
    [
        *("-g *.py", "-g *", "-g .env", "-g build -g *.py", "-g build/**", "-g *.py -g !src", "-g !a.py", "-t py"),
        *("-t py -g !.b.py", "-t py -T py", "-g *.md -t py", "-g *.py src", "-g src/*.gen.py src", "--hidden -g *.py"),
        *("-g !src src", "-g !build build/sub"),
    ],
)
def test_what_globs_and_types_bring_back(bm25, tree, flags):
    root = tree(HIDING)
    expected = rg(root, "needle", *flags.split())
    for syntax in ((), ("-F",)):
        outcome = bm25("--sort", "path", *syntax, "needle", *flags.split())
        assert (outcome.lines, outcome.stderr) == (expected, "")


def test_what_a_glob_brings_back_is_fresh_counts_once_and_stays_out_of_other_searches(bm25, tree):
    root = tree(HIDING)
    before = bm25("--json", "needle").hits
    assert bm25("-l", "needle", "-g", "i.gen.py", ".", "src", "src/i.gen.py").lines == ["src/i.gen.py"]
    assert bm25("explain", "needle", "a.gen.py", "-g", "*.py").status == 0
    tree({"src/i.gen.py": "hay\n", "new.gen.py": "needle\n"})
    (root / "a.gen.py").unlink()
    assert bm25("--sort", "path", "needle", "-g", "*.gen.py").lines == rg(root, "needle", "-g", "*.gen.py")
    assert bm25("--json", "needle").hits == before


def test_selections_below_a_wider_index_while_entries_come_and_go(tree, monkeypatch):
    rng = random.Random(2)
    root = tree({".ignore": "*.gen.py\nbuild\n", "src/a.py": "needle\n", "src2/a.py": "needle\n"})
    monkeypatch.chdir(root)
    globs = ["*.py", "*.gen.py", "build", "src/**", "src/*/*.md", ".*", "!build/", "!t", "!*.md", "!src/t/", "[!a]*"]
    with Index() as whole:
        for _ in range(60):
            folders = [rng.choice(["src", "src2"]), *rng.choices(["t", "build", ".h"], k=rng.randint(0, 2))]
            tree({"/".join([*folders, rng.choice(["b.py", ".c.py", "d.gen.py", "e.md", "f\n.md"])]): "needle\n"})
            if rng.random() < 0.2:
                shutil.rmtree(root / rng.choice(["src", "src2"]) / rng.choice(["t", "build"]), ignore_errors=True)
            whole.update()
            chosen, types = rng.sample(globs, rng.randint(0, 3)), rng.choice([[], ["py"]])
            paths = rng.choice([(), ("src",), ("src2", "src")])
            flags = [*(f"--glob={glob}" for glob in chosen), *(f"-t{name}" for name in types)]
            with Index(*paths) as index:
                found = index.files(SearchOptions(globs=chosen, types=types))
            assert "\n".join(found).splitlines() == rg(root, "--files", *flags, *paths), (flags, paths)


@pytest.mark.skipif(not COMPILED, reason="indexes megabytes")
@pytest.mark.parametrize("head", ["", "\ufeff", "top\n" * 70])
def test_columns_in_a_line_of_several_passages(bm25, tree, head):
    root = tree({"a.txt": head + ("wörd " * 150_000 + "needle ") * 4 + "\nthe needle\n"})
    expected = {tuple(row.split(":")[:3]) for row in rg(root, "--vimgrep", "-o", "needle")}
    assert {tuple(row.split(":")[:3]) for row in bm25("--vimgrep", "needle").lines} == expected
    found = {(hit["line"], match["start"] + 1) for hit in bm25("--json", "needle").hits for match in hit["matches"]}
    assert found <= {(int(line), int(column)) for _, line, column in expected}
