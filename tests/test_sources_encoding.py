import io
import os
import random
import struct
import tarfile

import pytest

from bm25cli.errors import Bm25Error
from bm25cli.sources.encoding import checked_encoding, detect_encoding, newline_of, to_utf8
from bm25cli.sources.reader import BytesSource, FileSource
from bm25cli.sources.signature import signature_of

RECORD = b"2026-03-01 12:00:00 INFO request served\n"
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def detect(data):
    return detect_encoding(BytesSource(data))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("", "utf-8"),
        ("\ufeffcafé 数据库\r\n", "utf-8"),
        ("数据库连接失败\n", "gbk"),
        ("ERROR 磁盘已满", "gbk"),
        ("你好\n", "gbk"),
        ("資料庫連線失敗\r\n", "big5"),
        ("café", "cp1252"),
        ("naïve résumé\n", "cp1252"),
        ("Straße\n", "cp1252"),
        ("it costs 5€, “they” say\n", "cp1252"),
        ("設定ファイルの読み込みに失敗しました。\n", "cp932"),
        ("파일을 찾을 수 없습니다\n", "cp949"),
        ("Не удалось открыть файл\n", "cp1251"),
        ("Nie można otworzyć pliku, ponieważ wystąpił błąd\n", "cp1250"),
        *[(text, wide) for wide in WIDE for text in ("\ufeff数据库", "disk full\r\n", "磁盘已满，请清理。\n第二行\n")],
    ],
)
def test_short_files_are_read_back(text, encoding):
    data = text.encode(encoding)
    assert to_utf8(data, detect(data)).decode() == text


@pytest.mark.parametrize("before", [RECORD * 20_000, b"x" * 300_000, *(b"x" * (65_530 + n) for n in range(7))], ids=len)
@pytest.mark.parametrize(("text", "encoding"), [("数据库连接失败", "gb18030"), ("数据库连接失败", "utf-8")])
def test_one_late_line_decides_and_more_ascii_changes_nothing(before, text, encoding):
    data = before + text.encode(encoding) + b"\n"
    assert detect(data) == detect(data + RECORD * 5000) == encoding


def test_utf8_with_a_stray_byte_or_cut_short_is_utf8():
    assert detect("连接".encode() + b"\xff" + "失败\n".encode()) == "utf-8"
    assert detect("连接失败".encode()[:-1]) == "utf-8"
    assert detect("café\n".encode() + b"\x92\n") == "utf-8"


@pytest.mark.parametrize("hole", [16, 4096, 65_535, 65_536, 3_000_000])
def test_a_log_with_a_hole_is_text(hole):
    assert detect(bytes(hole) + RECORD) == "utf-8"
    assert detect(RECORD * 3 + bytes(hole) + RECORD) == "utf-8"
    assert detect(bytes(hole) + RECORD + "数据库连接失败\n".encode("gbk")) == "gb18030"


def test_binary_files():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        member = tarfile.TarInfo("app.log")
        member.size = len(RECORD)
        tar.addfile(member, io.BytesIO(RECORD))
    noise = random.Random(1).randbytes(5000)
    numbers = struct.pack("<300H", *range(1, 301))
    binaries = [b"a\0b\n", b"one\0two\0", bytes(200_000), noise, bytes(70_000) + noise, numbers, archive.getvalue()]
    assert [detect(data) for data in binaries] == [None] * len(binaries)


@pytest.mark.parametrize("encoding", ["gb18030", "cp950", "cp932", "euc_jis_2004", "cp949", "cp1252", *WIDE])
def test_conversion_keeps_the_lines_of_any_bytes(encoding):
    rng = random.Random(1)
    newline = newline_of(encoding)
    for _ in range(300):
        units = [bytes(rng.choices(b"\x81\x8f\x30\xd8\xdc\xff\0a", k=len(newline))) for _ in range(6)]
        chosen = rng.choices([*units, newline, newline], k=rng.randint(0, 12))
        assert to_utf8(b"".join(chosen), encoding).decode().count("\n") == chosen.count(newline)


def test_named_encodings():
    names = ["UTF8", "GBK", "latin1", "utf-16", "UTF-16BE", "windows-1251", "Shift_JIS"]
    expected = ["utf-8", "gb18030", "cp1252", "utf-16-le", "utf-16-be", "cp1251", "cp932"]
    assert list(map(checked_encoding, names)) == expected
    for name in ("klingon", "", "base64", "rot13", "idna", "a\0"):
        with pytest.raises(Bm25Error, match="name an encoding"):
            checked_encoding(name)


def test_a_file_is_read_up_to_the_size_it_had_when_opened(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"abcdef")
    with FileSource(path) as source:
        assert source.signature == signature_of(path)
        path.write_bytes(b"abcdefgh")
        assert (source.read(2, 100), source.read(9, 1)) == (b"cdef", b"")
        path.write_bytes(b"abc")
        assert source.read(1, 5) == b"bc"


def test_only_regular_files_open(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(OSError, match="Not a regular file"):
            FileSource(path)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", ["app.log", "notes.txt"])
def test_lines_that_end_in_carriage_returns_are_found_as_in_a_clean_file(bm25, tree, name, encoding):
    text = RECORD.decode() * 3 + "2026-03-01 12:00:01 ERROR 数据库连接失败 timeout\n  at a.b\n" + RECORD.decode()
    answers = []
    for end in "\n\r":
        data = text.replace("\n", end).encode(encoding)
        tree({name: data})
        queries = (["timeout", "--json"], ["-F", "timeout", "--json"], ["-F", "timeout", "--vimgrep"])
        answers.append([bm25(*query).stdout for query in queries])
        answers[-1].append(bm25("-F", "timeout", "-n", "-C1", stdin=data).stdout)
    assert answers[0] == answers[1]
    assert all("timeout" in answer for answer in answers[1])


def test_a_large_file_of_carriage_returns_keeps_its_lines_and_offsets(bm25, tree):
    data = (RECORD * 60_000 + b"2026-03-01 12:00:01 ERROR timeout\n").replace(b"\n", b"\r")
    tree({"app.log": data})
    assert bm25("-F", "timeout", "--vimgrep").lines == ["app.log:60001:27:2026-03-01 12:00:01 ERROR timeout"]
    assert bm25("served", "-c").lines == ["app.log:60000"]


@pytest.mark.parametrize("data", [b"1%\r2%\rdone\n", b"1%\r" * 50_000 + b"\n", b"half a line end\r"])
def test_a_progress_bar_is_one_line(data):
    assert detect(data) == "utf-8"


def test_a_first_line_feed_makes_a_long_progress_bar_one_line(bm25, tree):
    path = tree({"app.log": b"loading 1%\r" * 20_000}) / "app.log"
    bm25("ready")
    with path.open("ab") as file:
        file.write(b"done\nready\n")
    assert bm25("ready").lines == ["app.log:2:ready"]
