"""Files as people really have them, through the real command."""

import gzip
import os
import socket
import subprocess

import pytest

SIMPLIFIED = "第一行没有什么\n数据库连接失败，请检查网络设置以后重新尝试 needle\n"
TRADITIONAL = "第一行沒有什麼\n資料庫連線失敗，請檢查網路設定以後重新嘗試 needle\n"
WESTERN = "first line\nLe café est très chaud, déjà prêt à boire needle\n"
RECORD = "2026-03-01 10:00:00 INFO all is well\n"


def test_one_search_finds_every_encoding(bm25, tree):
    files = {
        "big5": (TRADITIONAL, "big5"),
        "bom": (SIMPLIFIED, "utf-8-sig"),
        "cp1252": (WESTERN, "cp1252"),
        "crlf": (WESTERN.replace("\n", "\r\n"), "utf-8"),
        "gbk": (SIMPLIFIED, "gbk"),
        "utf16": (SIMPLIFIED.replace("\n", "\r\n"), "utf-16"),
        "utf16be": (WESTERN, "utf-16-be"),
    }
    tree({name: text.encode(encoding) for name, (text, encoding) in files.items()})
    assert sorted(bm25("needle").lines) == [f"{name}:2:{text.splitlines()[1]}" for name, (text, _) in files.items()]
    assert sorted(bm25("失败", "-l", "--and").lines) == ["big5", "bom", "gbk", "utf16"]


def test_a_byte_order_mark_is_not_printed(bm25, tree):
    tree({"a": "needle".encode("utf-8-sig"), "b": "needle".encode("utf-16")})
    assert bm25("needle").lines == ["a:1:needle", "b:1:needle"]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_large_file_has_the_right_line_numbers_in_any_encoding(bm25, tree, encoding):
    lines = [f"{number} 数据库连接正常，一切都很顺利\n" for number in range(1, 70_001)]
    tree({"big.txt": "".join(lines).encode(encoding)})
    for number in (1, 26_000, 69_999):
        assert bm25(str(number)).lines == [f"big.txt:{number}:{lines[number - 1].strip()}"]


def test_one_gbk_line_at_the_end_of_an_ascii_log(bm25, tree):
    line = "2026-03-01 10:00:01 ERROR 数据库连接失败，请检查网络设置"
    tree({"app.log": (RECORD * 20_000 + line + "\n").encode("gbk")})
    assert bm25("数据库").lines == [f"app.log:20001:{line}"]


def test_a_stray_byte_does_not_change_the_encoding(bm25, tree):
    tree({"a.txt": b"\xff " + SIMPLIFIED.encode()})
    assert bm25("数据库").lines == [f"a.txt:2:{SIMPLIFIED.splitlines()[1]}"]


@pytest.mark.parametrize("before, hole", [(0, 4096), (3, 4096), (0, 3 << 20)])
def test_records_after_a_run_of_nuls_are_found(bm25, tree, before, hole):
    line = "2026-03-01 11:00:00 ERROR needle"
    tree({"app.log": RECORD * before + "\0" * hole + line + "\n" + RECORD})
    assert bm25("needle").lines == [f"app.log:{before + 1}:{line}"]


def test_a_line_of_fifty_megabytes_shows_a_window(bm25, tree):
    from bm25cli import kernels_compiled

    half = "filler " * (3_600_000 if kernels_compiled() else 160_000)
    tree({"one.txt": f"{half}needle {half}\nlast haystack\n"})
    [row] = bm25("needle").lines
    assert row.startswith("one.txt:1:")
    assert "filler needle filler" in row
    assert len(row) < 2000
    assert bm25("haystack").lines == ["one.txt:2:last haystack"]


def test_odd_names_come_back_exactly(bm25, tree):
    names = [b"a space", b"new\nline", "emoji 🙂".encode(), b"-dash", b"bad\xff", b"dir\xfe/file"]
    tree(dict.fromkeys(names, "needle"))
    assert sorted(bm25("needle", "-l", "-0").raw.split(b"\0")[:-1]) == sorted(names)
    assert len(bm25("needle", "--json").hits) == len(names)


def test_special_files_neither_hang_nor_crash(bm25, tree, monkeypatch):
    root = tree({"a.txt": "needle"})
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to(root)
    (root / "broken").symlink_to(root / "nowhere")
    monkeypatch.chdir(root)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
        for flags in ([], ["--follow"]):
            outcome = bm25("needle", *flags)
            assert (outcome.status, outcome.lines) == (0, ["a.txt:1:needle"])
        assert {"pipe", "socket", "loop"} <= set(bm25("status", "--skipped").stdout.replace(":", " ").split())


def test_a_binary_file_is_skipped_with_its_reason(bm25, tree):
    tree({"a.bin": b"needle\0\1\2\3"})
    assert bm25("needle").status == 1
    assert "binary" in bm25("status", "--skipped").stdout
    assert "binary" in "".join(vars(bm25("explain", "needle", "a.bin")).get(name) for name in ("stdout", "stderr"))


def test_an_ignored_log_is_read_when_its_folder_is_named(bm25, tree):
    record = "2026-03-01 10:00:00 ERROR timeout\n"
    root = tree({".gitignore": "*.log\n", "logs/app.log": record, "logs/app.log.1": record})
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    assert bm25("timeout", "-l").lines == ["logs/app.log.1"]
    assert sorted(bm25("timeout", "logs/", "-l").lines) == ["logs/app.log", "logs/app.log.1"]
    assert bm25("timeout", "-l").lines == ["logs/app.log.1"]


@pytest.mark.parametrize("folder", [".secret", "build"])
def test_a_named_folder_is_searched_without_changing_its_parents_results(bm25, tree, folder):
    tree({".ignore": "build\n", "a.txt": "needle", f"{folder}/b.txt": "needle"})
    before = bm25("needle", "--json").hits
    assert bm25("needle", folder).lines == bm25("needle", f"{folder}/b.txt", "-H").lines == [f"{folder}/b.txt:1:needle"]
    assert len(bm25("needle", "-uu", "-l").lines) == 2
    assert bm25("needle", "--json").hits == before


def test_nothing_is_written_in_the_folder_and_the_index_is_private(bm25, tree):
    root = tree({"a.txt": "needle", "b.txt.gz": gzip.compress(b"needle")})
    assert len(bm25("needle").lines) == 2
    assert sorted(os.listdir(root)) == ["a.txt", "b.txt.gz"]
    for folder, _, names in os.walk(os.environ["BM25_CACHE_DIR"]):
        assert not any(os.stat(os.path.join(folder, name)).st_mode & 0o077 for name in (".", *names))


def test_without_a_refresh_a_printed_line_is_still_the_present_text(bm25, tree):
    root = tree({"kept": "needle one\n", "edited": "needle two\n", "emptied": "needle three\n", "gone": "needle\n"})
    bm25("index")
    tree({"edited": "a needle, rewritten\n", "emptied": "nothing\n", "new": "needle\n"})
    (root / "gone").unlink()
    assert sorted(bm25("needle", "--no-refresh").lines) == ["edited:1:a needle, rewritten", "kept:1:needle one"]
    assert sorted(bm25("needle", "-l").lines) == ["edited", "kept", "new"]


def test_several_processes_build_what_one_does(tree, monkeypatch):
    from bm25cli import Index
    from bm25cli.indexing import build

    records = "".join(f"2026-03-01 10:00:00 INFO job {number} done\n  at line {number % 7}\n" for number in range(3000))
    root = tree({"app.log": records, **{f"src/{number}.py": f"def job_{number}(): done" for number in range(50)}})

    def rows():
        index = Index(root)
        index.update(rebuild=True)
        return [(hit.path, hit.line, hit.score) for hit in index.search("job 42 done", top=200)]

    alone = rows()
    monkeypatch.setattr(build, "usable_cores", lambda: 3)
    monkeypatch.setattr(build, "_BYTES_FOR_A_PROCESS", 1)
    monkeypatch.setattr(build, "_TASK_BYTES", 20_000)
    monkeypatch.delattr(build, "LocalPool")
    assert rows() == alone


def test_a_searched_folders_modules_are_never_run(bm25, tree):
    tree({f"{name}.py": "raise SystemExit('needle ran')" for name in ("Stemmer", "msgpack", "mmap")})
    outcome = bm25("needle")
    assert (outcome.status, len(outcome.lines), outcome.stderr) == (0, 3, "")


def test_an_index_of_more_segments_than_the_limit_on_open_files_is_searched(bm25, tree, monkeypatch):
    from bm25cli import Index
    from bm25cli.store import segment_writer

    resource = pytest.importorskip("resource")
    monkeypatch.setattr(segment_writer, "_MOST_PASSAGES", 0)
    Index(tree({f"{number}.txt": "needle" for number in range(300)})).update()
    limits = 256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with bm25.start(
        "needle", "-l", "--no-refresh", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    ) as process:
        found, errors = process.communicate()
    assert (len(found.split()), errors) == (300, b"")


@pytest.mark.parametrize("name, pack", [("app.log", bytes), ("app.log.1.gz", gzip.compress)])
def test_a_log_with_a_stray_nul_is_read_but_other_text_with_one_is_binary(bm25, tree, name, pack):
    line = "2026-03-01 11:00:00 ERROR needle"
    log = pack(f"{RECORD}2026-03-01 10:30:00 WARN bad user root\0\n{line}\n".encode())
    tree({name: log, "data": pack(b"one\ntwo\0\nneedle\n")})
    for flags in ([], ["-F"], ["--encoding", "utf-8"]):
        assert bm25("needle", *flags).lines == [f"{name}:3:{line}"]
        assert bm25("needle", *flags, stdin=log).lines == [f"3:{line}"]
    assert bm25("check").status == 0


@pytest.mark.parametrize("name", ["a.md", "a.py", "a.log"])
def test_the_way_a_file_is_saved_changes_no_hit_or_score(tree, name):
    from bm25cli import Index

    piece = {
        "a.md": "# 连接 {0}\n\n数据库连接失败，请检查网络设置 retry {0}\n\n",
        "a.py": "def retry_{0}():\n    return '数据库连接失败，请检查网络设置'\n\n",
        "a.log": "2026-03-01 10:00:{0:02} ERROR retry 数据库连接失败\n  at main\n",
    }[name]
    text = "".join(map(piece.format, range(50)))
    answers = []
    for encoding, ending in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gbk", "\r\n")]:
        root = tree({name: text.replace("\n", ending).encode(encoding)})
        hits = Index(root).search("retry 连接 7", top=None)
        answers.append([(hit.line, hit.text, hit.score) for hit in hits])
    assert answers[0]
    assert answers[1:] == answers[:1] * 3
