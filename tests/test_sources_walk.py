import os
import random
import shutil
import socket
import subprocess

import pytest

from bm25cli.errors import Bm25Error
from bm25cli.options import IndexOptions
from bm25cli.sources.names import is_log_name
from bm25cli.sources.signature import MISSING, signature_of
from bm25cli.sources.walk import Walker

needs_rg = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "RIPGREP_CONFIG_PATH", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    return folder


def make(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(os.fsencode(text))


def walker(root, **options):
    return Walker(os.fsencode(root), IndexOptions(**options))


def listed(root, **options):
    return {os.fsdecode(path) for path in walker(root, **options).walk().files}


def random_tree(root, rng):
    names = ["a", "b", "gen", "out", "a.c", "b.c", "keep.txt", ".h", "x y", "é.c", "\udcff.c", "[a", "#a"]
    parts = [*names[:-3], "*", "*.c", "**", "?", "[ab]*", "[!a].c", "{a,gen}", "*.{c,txt}", "[a", "\\#a", "a**"]
    folders = [root]
    for _ in range(60):
        path = rng.choice(folders) / rng.choice(names)
        if not path.exists():
            if rng.random() < 0.35:
                path.mkdir()
                folders.append(path)
            else:
                path.touch()
    for folder in folders:
        rule_files = [name for name in (".gitignore", ".ignore", ".rgignore") if rng.random() < 0.25]
        if rng.random() < (0.8 if folder == root else 0.1):
            rule_files.append(".git/info/exclude")
        for name in rule_files:
            lines = [
                rng.choice(["", "", "!"])
                + rng.choice(["", "", "/"])
                + "/".join(rng.choices(parts, k=rng.choice([1, 1, 2, 3])))
                + rng.choice(["", "", "/", " ", "\r"])
                for _ in range(rng.randint(1, 4))
            ]
            make(folder, {name: "\n".join(lines)})


@needs_rg
@pytest.mark.parametrize("seed", range(40))
def test_random_trees_are_listed_as_ripgrep_lists_them(tmp_path, seed):
    random_tree(tmp_path, random.Random(seed))
    for flags, options in [([], {}), (["--hidden"], {"hidden": True}), (["--no-ignore"], {"no_ignore": True})]:
        output = subprocess.run(["rg", "--files", "-0", *flags], cwd=tmp_path, capture_output=True).stdout
        assert set(walker(tmp_path, **options).walk().files) == set(output.split(b"\0")[:-1])


@pytest.mark.parametrize("seed", range(20))
def test_a_walk_equals_its_folders_walked_one_by_one_and_as_roots(tmp_path, seed):
    random_tree(tmp_path, random.Random(seed))
    tree = walker(tmp_path)
    whole = tree.walk()
    files, folders, rule_files, pending = [], {}, {}, [b""]
    while pending:
        part = tree.walk(pending.pop(), recursive=False)
        files += part.files
        folders |= part.folders
        rule_files |= part.rule_files
        pending += part.subfolders
    assert (sorted(files), folders, rule_files) == (sorted(whole.files), whole.folders, whole.rule_files)
    for folder in filter(None, folders):
        own = walker(tmp_path / os.fsdecode(folder)).walk().files
        assert {folder + b"/" + path for path in own} == {path for path in files if path.startswith(folder + b"/")}
    for path in tmp_path.rglob("*"):
        relative = os.fsencode(path.relative_to(tmp_path))
        assert (tree.why_left_out(relative) is None) == (relative in files or relative in folders)


@needs_git
def test_awkward_rules_agree_with_git(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    names = [
        "first",
        "out/keep.txt",
        "keep.txt",
        "src/gen/a",
        "src/x/gen/b",
        "src/c",
        "\udcff/a.o",
        "\udcff/a",
        "\udcfe",
    ]
    make(tmp_path, dict.fromkeys(names, "") | {".gitignore": "\ufefffirst\nout\n!keep.txt\n**/gen/*\n\udcfe\n*.o\n"})
    for folder in (tmp_path, tmp_path / "src", tmp_path / "\udcff"):
        output = subprocess.check_output(["git", "ls-files", "-oz", "--exclude-standard"], cwd=folder)
        assert listed(folder) == set(os.fsdecode(output).split("\0")) - {"", ".gitignore"}


@needs_git
def test_a_worktree_takes_the_excludes_of_its_repository(tmp_path):
    main, linked = tmp_path / "main", tmp_path / "linked"
    git = ["git", "-C", main, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    main.mkdir()
    for command in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", linked]):
        subprocess.run(git + command, check=True, capture_output=True)
    make(tmp_path, {"main/.git/info/exclude": "*.tmp", "linked/s/a.tmp": "", "linked/s/b": ""})
    assert listed(linked) == {"s/b"}
    assert b"../main/.git/info/exclude" in walker(linked).walk().rule_files
    assert os.fsencode(main / ".git/info/exclude") in walker(linked / "s").outside_rule_files()


def test_global_excludes(tmp_path, home):
    make(tmp_path, {".git/HEAD": "", "a.x": "", "a.y": ""})
    make(home, {".config/git/ignore": "*.x", "my rules": "*.y"})
    assert listed(tmp_path) == {"a.y"}
    make(home, {".gitconfig": '[core]\n\texcludesFile = "~/my rules" # mine\n'})
    assert listed(tmp_path) == {"a.x"}
    outside = set(walker(tmp_path).outside_rule_files())
    expected = [home / ".gitconfig", home / "my rules", tmp_path.parent / ".git", tmp_path.parent / ".ignore"]
    assert outside >= set(map(os.fsencode, expected))


def test_bm25ignore_is_strongest_and_a_kept_walker_sees_it_change(tmp_path):
    make(tmp_path, {".bm25ignore": "!a\nb", "s/.ignore": "a\n!b", "s/a": "", "s/b": ""})
    tree = walker(tmp_path)
    assert tree.walk(b"s").files == [b"s/a"]
    make(tmp_path, {".bm25ignore": "!b\na"})
    assert tree.walk(b"s").files == [b"s/b"]


def test_git_hides_logs_only_from_a_search_of_the_whole_repository(tmp_path):
    make(tmp_path, {".git/HEAD": "", ".gitignore": "*.log\n*.o", ".ignore": "mine.log"})
    make(tmp_path / "logs", dict.fromkeys(["app.log", "app.log.1", "a.o", "mine.log", ".h.log"], ""))
    whole = walker(tmp_path).walk()
    assert (whole.files, whole.hides_logs) == ([b"logs/app.log.1"], {b"logs"})
    assert whole.rule_files[b".git/info/exclude"] == MISSING
    assert whole.rule_files[b".gitignore"] == signature_of(tmp_path / ".gitignore")
    assert listed(tmp_path / "logs") == {"app.log", "app.log.1"}


@pytest.mark.parametrize("rule", ["build", "build/", "*", "build/**", "/build/*"])
def test_a_named_folder_is_searched_though_a_rule_above_ignores_it(tmp_path, rule):
    make(tmp_path, {".git/HEAD": "", ".gitignore": f"*.o\n{rule}", "build/x/a": "", "build/x/a.o": ""})
    assert listed(tmp_path) == set()
    assert listed(tmp_path / "build/x") == {"a"}


def test_everything_left_out_has_a_reason(tmp_path, monkeypatch):
    make(tmp_path, {".ignore": "# ours\nout/", "out/a": "", "s/a": ""})
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    os.mkfifo("s/.ignore")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
    for link, target in {"s/up": "..", "broken": "nowhere", "self": "self", "alias": "s/a"}.items():
        os.symlink(target, link)
    assert listed(tmp_path) == {"s/a"}
    assert walker(tmp_path).why_left_out(b"alias").startswith("symbolic link")
    tree = walker(tmp_path, follow=True, hidden=True)
    assert set(tree.walk().files) == {b".ignore", b"s/a", b"alias"}
    reasons = dict(tree.left_out())
    assert reasons.pop(b"self").startswith("cannot be read")
    assert reasons == {
        b"out": "ignored by .ignore:2 (out/)",
        b"pipe": "named pipe",
        b"s/.ignore": "named pipe",
        b"socket": "socket",
        b"s/up": "link loop",
        b"broken": "broken link",
    }
    assert tree.why_left_out(b"s/up") == "link loop"
    assert tree.why_left_out(b"out/a") == "in out/: ignored by .ignore:2 (out/)"
    assert tree.why_left_out(b"s/a/b") == "no such file"


def test_folders_that_vanish_or_cannot_be_listed(tmp_path, monkeypatch):
    make(tmp_path, {"gone/a": "", "locked/a": "", "a": ""})
    scandir = os.scandir

    def failing(path):
        if path.endswith(b"/locked/"):
            raise PermissionError(13, "Permission denied")  # chmod does not stop root
        if path.endswith(b"/gone/"):
            os.remove(path + b"a")
            os.rmdir(path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", failing)
        listing = walker(tmp_path).walk()
    assert (listing.files, listing.unreadable) == ([b"a"], [(b"locked", "Permission denied")])
    assert listing.folders[b"gone"] == MISSING != listing.folders[b"locked"]


def test_an_oversized_ignore_file_is_refused_by_name(tmp_path):
    make(tmp_path, {".ignore": "a\n" * 3_000_000})
    with pytest.raises(Bm25Error, match=r"\.ignore.*4 MiB"):
        listed(tmp_path)


def test_log_names():
    logs = (
        b"app.log APP.LOG app.log.1 app.log.2.gz app.log-20260301 app.log.2026-03-01.zst syslog.1 nohup.out error_log"
    )
    others = b"log.py catalog changelog.gz a.out syslog.c logo.png blog app.log.swp 2026"
    assert [name for name in (logs + b" " + others).split() if is_log_name(name)] == logs.split()
