"""What was decided about a file as a whole."""

from __future__ import annotations

import os

from bm25cli.sources.names import COMPRESSED_ENDINGS

Fields = tuple[str, str, str, str, str, int, int, int]
FIELD_COUNT = 8

BINARY = "binary"  # a reason for being skipped


class Traits:
    __slots__ = ("checksum", "copy", "encoding", "is_generated", "log_format", "problem", "resume", "skipped")

    def __init__(
        self,
        encoding: str = "",
        log_format: str = "",
        skipped: str = "",
        problem: str = "",
        copy: str = "",
        checksum: int = 0,
        resume: int = 0,
        is_generated: int = 0,
    ) -> None:
        self.encoding = encoding
        self.log_format = log_format  # empty unless it is a log
        self.skipped = skipped  # why none of it is indexed
        self.problem = problem  # what every search must report about it
        self.copy = copy  # for a compressed file, the index's copy of its text
        self.checksum = checksum  # of a compressed file's bytes
        self.resume = resume  # for a log, where its last record starts: appending changes nothing before that
        self.is_generated = is_generated

    def content_name(self, path: bytes) -> bytes:
        """The name that tells the kind of text: that of notes.md.gz is notes.md."""
        name = path[path.rfind(b"/") + 1 :]
        return name.rpartition(b".")[0] if self.copy and name.endswith(COMPRESSED_ENDINGS) else name

    def fields(self) -> Fields:
        texts = self.encoding, self.log_format, self.skipped, self.problem, self.copy
        return *texts, self.checksum, self.resume, int(self.is_generated)


def encode_traits(fields: Fields) -> list[bytes]:
    return [os.fsencode(str(field).replace("\0", " ")) for field in fields]


def decode_traits(strings: list[bytes]) -> Traits:
    encoding, log_format, skipped, problem, copy, checksum, resume, is_generated = map(os.fsdecode, strings)
    return Traits(encoding, log_format, skipped, problem, copy, int(checksum), int(resume), int(is_generated))
