"""Reads the time and level of JSON and logfmt, and the level of a line that another program has wrapped."""

from __future__ import annotations

from bm25cli.kernels import severity, stamps
from bm25cli.kernels.characters import after_blanks, is_digit, is_word_byte
from bm25cli.kernels.traces import has_one_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.severity import Vocabulary
    from bm25cli.kernels.stamps import Patterns, Reading

INFO_LEVEL = 3
STREAM_TAGS = b"stdout F \nstderr F \nstdout P \nstderr P \n"  # what a container runtime writes after its stamp
STREAM_TAG_BYTES = 9
PREFIX_ENDS = b"| \n] \n]: \n"  # of Compose, kubectl and syslog

# What a key of JSON or logfmt holds.
TIME_KEY = 1
LEVEL_KEY = 2
WRAPPER_KEY = 3  # an object with more keys, or a line of another log
SPARE_LEVEL_KEY = 4  # the level unless another key gives it
INFO_TIME_KEY = 5  # the time, in a format that leaves the level out when it is info


def key_vocabulary(time: bytes, level: bytes, wrapper: bytes, spare_level: bytes, info_time: bytes) -> Vocabulary:
    """Each argument lists keys, with blanks between them."""
    lists = enumerate((time, level, wrapper, spare_level, info_time), TIME_KEY)
    return severity.Vocabulary({key: meaning for meaning, keys in lists for key in keys.split()})


class KeyedFields:
    def __init__(self, at_start: Patterns, keyed: Patterns, levels: Vocabulary, keys: Vocabulary) -> None:
        self.at_start = at_start
        self.keyed = keyed
        self.levels = levels
        self.keys = keys

    def read_json(self, reading: Reading, data: bytes, at: int, end: int) -> bool:
        """Reads the time and level of an object, without descending into what the application put there."""
        depth = level = spare = key = inherited = 0
        foreign_from = 0  # the depth at which a value that is of no interest began
        timed = False
        while at < end and not (timed and level != 0):
            byte = data[at]
            at += 1
            if byte == ord("{") or byte == ord("["):
                depth += 1
                if foreign_from == 0 and depth > 1 and (key == 0 or byte == ord("[")):
                    foreign_from = depth
                inherited = key if key != WRAPPER_KEY else 0  # "t": {"$date": ...}
                key = 0
                continue
            if byte == ord("}") or byte == ord("]"):
                if depth == foreign_from:
                    foreign_from = 0
                depth -= 1
                inherited = key = 0
                continue
            first = at
            if byte == ord('"'):
                stop = severity.string_end(data, at, end)
                at = stop + 1
                if at < end and data[at] == ord(":"):
                    key = 0 if foreign_from != 0 else inherited or self.keys.find(data, first, stop)
                    if key == SPARE_LEVEL_KEY and data[first] == ord("p"):  # the journal's PRIORITY is in capitals
                        key = 0
                    continue
            elif is_digit(byte):
                first -= 1
                while at < end and data[at] not in b",}]":
                    at += 1
                stop = at
            else:
                continue
            if key == LEVEL_KEY and level == 0:
                level = severity.named_level(self.levels, data, after_blanks(data, first, stop), stop)
            elif key == SPARE_LEVEL_KEY:
                spare = severity.named_level(self.levels, data, first, stop) or spare
            elif key == WRAPPER_KEY and spare == 0:
                spare = self.wrapped_level(data, first, stop)
            elif (key == TIME_KEY or key == INFO_TIME_KEY) and not timed:
                timed = self.keyed.match(reading, data, first, stop) >= 0
                if key == INFO_TIME_KEY:
                    spare = INFO_LEVEL
            key = 0
        reading.level = level or spare
        return timed

    def wrapped_level(self, data: bytes, start: int, end: int) -> int:
        """The level of a line that Docker or a shipper put in a string."""
        if start < end and data[start] == ord("{"):
            return self.object_level(data, start, end)
        inner = stamps.Reading(self.levels)
        stop = self.at_start.match(inner, data, start, end)
        return inner.level or severity.header_level(self.levels, data, max(stop, start), end)

    def prefixed_level(self, data: bytes, start: int, stamp_stop: int, end: int) -> int:
        """The level of another program's line that follows a prefix. An object in a sentence is not taken for one."""
        message = after_blanks(data, stamp_stop, end)
        if message < end and data[message] == ord("s") and has_one_of(STREAM_TAGS, data, message, end, False):
            return self.wrapped_level(data, message + STREAM_TAG_BYTES, end)
        if data[end - 1] != ord("}") and (end - start < 2 or data[end - 2] != ord("}")):
            return 0
        at = start
        while at < end and data[at] != ord("{"):
            at += 1
        is_whole_message = at in (start, message) or has_one_of(PREFIX_ENDS, data, start, at, True)
        return self.object_level(data, at, end) if is_whole_message else 0

    def object_level(self, data: bytes, at: int, end: int) -> int:
        """The level among an object's own keys. Its quotation marks may be single, or escaped."""
        depth = 0
        while at < end:
            byte = data[at]
            at += 1
            depth += (byte == ord("{")) - (byte == ord("}"))
            if depth == 1 and byte in b"\"'":
                first = at
                while at < end and (is_word_byte(data[at]) or data[at] in b"@."):
                    at += 1
                value = after_quotes(data, at, end)
                if value < end and data[value] == ord(":") and self.keys.find(data, first, at) == LEVEL_KEY:
                    return severity.named_level(self.levels, data, after_quotes(data, value + 1, end), end)
        return 0

    def read_logfmt(self, reading: Reading, data: bytes, at: int, end: int) -> bool:
        level = 0
        timed = False
        while at < end and not (timed and level != 0):
            first = at
            while at < end and data[at] > ord(" ") and data[at] != ord("="):
                at += 1
            if at + 1 >= end or data[at] != ord("="):
                break
            key = self.keys.find(data, first, at)
            value = at + 2 if data[at + 1] in b"\"'" else at + 1
            at = severity.value_end(data, at + 1, end)
            if key == LEVEL_KEY:
                level = severity.named_level(self.levels, data, value, end)
            elif key == TIME_KEY and not timed:
                stop = self.keyed.match(reading, data, value, end)
                timed = stop >= 0
                at = max(at, stop)
            while at < end and data[at] > ord(" "):
                at += 1
            while at < end and data[at] <= ord(" "):
                at += 1
        reading.level = level
        return timed


def after_quotes(data: bytes, at: int, end: int) -> int:
    while at < end and data[at] in b"\"'\\ ":
        at += 1
    return at
