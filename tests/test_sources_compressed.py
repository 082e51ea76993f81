import bz2
import gzip
import lzma
import os
import random

import msgpack
import pytest

from bm25cli.errors import Bm25Error, DamagedIndexError
from bm25cli.sources import compressed
from bm25cli.sources.compressed import CopySource, CopyWriteError, NotTextError, compression_of, write_copy

PACK = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: compressed._zstd().compress(data),
}
TEXT = b"".join(b"request %d served in %d ms\n" % (number, number**2 % 977) for number in range(15_000))
every_kind = pytest.mark.parametrize("kind", PACK)


@pytest.fixture
def target(tmp_path):
    return tmp_path / "copy"


def copied(target, data):
    """The copy's text, and what was wrong."""
    packed = target.with_name("packed")
    packed.write_bytes(data)
    damage = write_copy(os.fsencode(packed), compression_of(data[:10]), str(target))
    with CopySource(str(target)) as source:
        source.verify()
        return source.read(0, source.size), damage


@every_kind
@pytest.mark.parametrize("text", [b"", TEXT, TEXT[:65_536], bytes(200_000) + TEXT, "a b\n".encode("utf-16")], ids=len)
def test_round_trip(target, kind, text):
    assert copied(target, PACK[kind](text)) == (text, None)
    assert all(isinstance(item, bytes) for item in msgpack.unpackb(target.read_bytes()))
    assert target.stat().st_mode & 0o777 == 0o600


def test_any_range_can_be_read(target):
    copied(target, gzip.compress(TEXT))
    rng = random.Random(1)
    with CopySource(str(target)) as source:
        for _ in range(100):
            offset, count = rng.randrange(len(TEXT) + 1000), rng.choice([0, 1, 500, 150_000])
            assert source.read(offset, count) == TEXT[offset : offset + count]


@every_kind
def test_members_are_joined_and_damage_is_reported(target, kind):
    whole, short = PACK[kind](TEXT), PACK[kind](b"last\n")
    assert copied(target, whole + bytes(4) + short + bytes(512)) == (TEXT + b"last\n", None)
    text, damage = copied(target, whole[:-100])
    assert TEXT.startswith(text) and len(text) > len(TEXT) // 2 and "cut off" in damage
    text, damage = copied(target, whole + b"?" + short[1:])
    assert text == TEXT and "damaged" in damage


def test_text_that_starts_like_bzip2_is_text():
    assert compression_of(b"BZh9 is how a bzip2 file starts") is None


@pytest.mark.parametrize("content", [b"\x7fELF\0" + TEXT, bytes(300_000), bytes(70_000) + b"a\0b" + TEXT], ids=len)
def test_binary_content_leaves_no_copy(target, content):
    with pytest.raises(NotTextError):
        copied(target, gzip.compress(content))
    assert not target.exists()


def test_limits(target, monkeypatch):
    with pytest.raises(Bm25Error, match="expands more than 500 times"):
        copied(target, PACK["zstd"](b"a\n" * 2**21) * 100)
    monkeypatch.setattr(compressed, "SIZE_LIMIT", 100_000)
    with pytest.raises(Bm25Error, match="holds more than"):
        copied(target, gzip.compress(TEXT))
    assert not target.exists()


def test_failing_to_write_is_told_from_failing_to_read(tmp_path, target):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a\n"))
    with pytest.raises(CopyWriteError):
        write_copy(tmp_path / "a.gz", "gzip", str(tmp_path / "absent/copy"))
    with pytest.raises(FileNotFoundError):
        write_copy(tmp_path / "absent.gz", "gzip", str(target))


def test_every_flipped_byte_and_every_truncation_is_caught(target):
    copied(target, gzip.compress(b"one line\n" * 16_000))
    sound = target.read_bytes()
    for at in range(len(sound)):
        for damaged in (sound[:at], sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]):
            target.write_bytes(damaged)
            with pytest.raises(DamagedIndexError), CopySource(str(target)) as source:
                source.verify()
    target.unlink()
    with pytest.raises(DamagedIndexError):
        CopySource(str(target))


@pytest.mark.parametrize("ending", ["zst", "zstd"])
def test_the_name_before_the_ending_tells_the_kind_of_text(bm25, tree, ending):
    tree({f"retry.py.{ending}": PACK["zstd"](b"def backoff():\n    return jitter\n")})
    assert bm25("jitter", "--json").hits[0]["symbol"] == "backoff"
