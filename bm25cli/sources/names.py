"""What a file's name says about it."""

from __future__ import annotations

COMPRESSED_ENDINGS = (b".gz", b".zst", b".zstd", b".xz", b".bz2")
_ROTATION_MARKS = b"0123456789.-_:"
_LOG_ENDINGS = (b".log", b"_log", b".log.txt", b".log.json", b".log.jsonl")
_NOT_LOG_ENDINGS = (b"change_log", b"change.log")
_LOG_NAMES = (b"log", b"log.txt", b"syslog", b"messages", b"maillog", b"dmesg", b"nohup.out", b"catalina.out")


def is_log_name(name: bytes) -> bool:
    """Whether a file's name (without its folder) is that of a log: live, rotated or compressed."""
    name = name.lower()
    if name.endswith(COMPRESSED_ENDINGS):
        name = name[: name.rindex(b".")]
    name = name.removesuffix(b".old").rstrip(_ROTATION_MARKS)
    return name in _LOG_NAMES or (name.endswith(_LOG_ENDINGS) and not name.endswith(_NOT_LOG_ENDINGS))
