"""Finds the level in a log line's header, and tells the header from the message."""

from __future__ import annotations

from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.characters import ESCAPE, after_escape, after_space, is_digit, is_letter, is_word_byte
from bm25cli.kernels.clock import LEVEL_MASK
from bm25cli.kernels.outline import starts_with

# Added to a level whose name is also an everyday word or a component's name: any surer level in the header wins.
DOUBTFUL = 8
# In place of a level: a word that names the level's field, as in `level=warn`.
LEVEL_FIELD = 16

HEADER_BYTES = 200
SLOTS = 512
HASH_MASK = (1 << 56) - 1


class Vocabulary:
    """A number for each of up to a few hundred words, looked up without regard to case and without a copy."""

    def __init__(self, words: dict[bytes, int]) -> None:
        self.table = zeros("q", 2 * SLOTS)  # hash, number
        for word, number in words.items():
            self.add(word, number)

    def add(self, word: bytes, number: int) -> None:
        code = self.hash_of(word, 0, len(word))
        slot = self.slot_of(code)
        self.table[slot] = code
        self.table[slot + 1] = number

    def hash_of(self, data: bytes, start: int, end: int) -> int:
        code = 1
        for at in range(start, end):
            code = (code * 127 + (data[at] | 32)) & HASH_MASK
        return code

    def slot_of(self, code: int) -> int:
        slot = (code ^ code >> 9) & (SLOTS - 1)
        while self.table[2 * slot] != code and self.table[2 * slot] != 0:
            slot = (slot + 1) & (SLOTS - 1)
        return 2 * slot

    def find(self, data: bytes, start: int, end: int) -> int:
        """The number of the word data[start:end], or 0."""
        if end - start > 24:
            return 0
        return self.table[self.slot_of(self.hash_of(data, start, end)) + 1]


def level_vocabulary(sure: list[bytes], doubtful: list[bytes], fields: bytes) -> Vocabulary:
    """The lists hold each level's names, with blanks between them, from level 0 up."""
    words = dict.fromkeys(fields.split(), LEVEL_FIELD)
    words.update({word: level + DOUBTFUL for level, names in enumerate(doubtful) for word in names.split()})
    words.update({word: level for level, names in enumerate(sure) for word in names.split()})
    return Vocabulary(words)


def named_level(levels: Vocabulary, data: bytes, at: int, end: int) -> int:
    """The level that a field's value names, in words or as a number, or 0."""
    start = at
    number = 0
    while at < end and at - start < 4 and is_digit(data[at]):
        number = number * 10 + data[at] - ord("0")
        at += 1
    if at > start:
        return numbered_level(number)
    while at < end and (is_letter(data[at]) or (data[at] >= 128 and after_space(data, at, end) == at)):
        at += 1
    return levels.find(data, start, at) & LEVEL_MASK


def numbered_level(number: int) -> int:
    if number <= 7:  # syslog
        return min(7, 9 - number)
    if number < 100:  # pino, bunyan
        return max(1, number // 10) if number < 40 else min(7, number // 10 + 1)
    if number < 250:  # Monolog
        return 2 if number < 200 else 3
    return 4 if number < 300 else min(7, number // 100 + 2)


def header_level(levels: Vocabulary, data: bytes, start: int, end: int) -> int:
    """The level among the names and numbers that start at `start`, or 0. The search ends where a sentence begins."""
    end = min(end, start + HEADER_BYTES)
    at = start
    spaced = start  # the place after the last space
    opener = 0  # the last mark before this word
    depth = 0  # of brackets
    plain_words = 0
    tokens = 0
    in_tag = False  # this token began with a letter, so a colon at its end introduces the message
    past_tag = False
    fallback = 0
    while at < end:
        if after_space(data, at, end) > at:
            at = spaced = after_space(data, at, end)
            in_tag = in_tag and depth > 0
            continue
        byte = data[at]
        if not is_word_byte(byte):
            at += 1
            if byte == ord("\t"):
                in_tag = in_tag and depth > 0
            elif byte == ESCAPE:
                at = after_escape(data, at - 1, end)
            elif byte in b"[(<":
                depth += 1
            elif byte in b"])>":
                depth = max(depth - 1, 0)
            elif byte == ord(":") and in_tag and depth == 0 and after_space(data, at, end) > at:
                past_tag = True
            elif byte == ord("{"):
                break
            opener = byte
            continue

        first = at
        lower = 0
        others = 0
        while at < end and is_word_byte(data[at]) and after_space(data, at, end) == at:
            byte = data[at]
            lower += ord("a") <= byte <= ord("z")
            others += byte < ord("A") or byte == ord("_")
            at += 1
        before = data[first - 1] if first > spaced else ord(" ")
        after = data[at] if at < end and data[at] < 128 else ord(" ")
        found = levels.find(data, first, at) if others == 0 else 0
        if after == ord("="):
            if found == LEVEL_FIELD:
                return named_level(levels, data, at + 2 if at + 1 < end and data[at + 1] in b"\"'" else at + 1, end)
            at = value_end(data, at + 1, end)
            opener = 0
            continue
        if tokens == 0 and at - first == 3 and lower == 0 and php_level(data, first, end):
            return php_level(data, first, end)
        if found != 0 and found != LEVEL_FIELD:
            if is_set_off(data, at, end, opener, before):
                sure = (at - first > 1 or (lower == 0 and opener == ord("["))) and (not past_tag or depth > 0)
            elif past_tag or at - first == 1:
                sure = False
            elif lower == 0:
                sure = is_whole_word(before, after) and (found < DOUBTFUL or after == ord(":") or tokens == 0)
            else:
                sure = found < DOUBTFUL and plain_words == 0 and before == ord(" ") and is_label(data, at, end)
            if sure and found < DOUBTFUL:
                return found
            if sure and fallback == 0:
                fallback = found & LEVEL_MASK
        if past_tag or (opener == ord('"') and after == ord(" ")):
            break
        if depth == 0 and (before == ord(" ") or before == ord("\t")):
            tokens += 1
            in_tag = is_letter(data[first])
            if lower > 0 and others == 0 and after == ord(" ") and not is_separated(data, at, end):
                # One such word may be a logger's name. Two, or one with a capital, start a sentence.
                plain_words += 2 if data[first] < ord("a") and lower == at - first - 1 else 1
            if plain_words > 2 or tokens > 7 or (plain_words == 2 and not is_tag(data, at + 1, end)):
                break
        opener = 0
    return fallback


def php_level(data: bytes, at: int, end: int) -> int:
    """Of PHP's own labels that are not simply a level's name, or 0."""
    if end - at < 16 or not starts_with(data, at, b"php "):
        return 0
    if starts_with(data, at + 4, b"fatal error:") or starts_with(data, at + 4, b"parse error:"):
        return 7
    return 6 if starts_with(data, at + 4, b"recoverable ") else 4 if starts_with(data, at + 4, b"deprecated:") else 0


def value_end(data: bytes, at: int, end: int) -> int:
    """The end of the logfmt value that starts at `at`."""
    if at < end and data[at] == ord('"'):
        return min(string_end(data, at + 1, end) + 1, end)
    while at < end and data[at] not in b" \t])":
        at += 1
    return at


def string_end(data: bytes, at: int, end: int) -> int:
    """The place of the quotation mark that closes a string, or `end`."""
    while at < end and data[at] != ord('"'):
        at += 2 if data[at] == ord("\\") else 1
    return min(at, end)


def is_set_off(data: bytes, at: int, end: int, opener: int, before: int) -> bool:
    """Whether the word that ends at `at` is a column of its own: `[warn]`, `| info |`, `- info -`, `[core:error]`."""
    closer_at = at
    while closer_at < end and data[closer_at] == ord(" "):
        closer_at += 1
    closer = data[closer_at] if closer_at < end else 0
    if opener == ord("[") or opener == ord(":"):
        return closer == ord("]") or closer == ESCAPE
    if opener == ESCAPE:
        return closer == ESCAPE or closer == ord("]")
    if opener == ord("<") or opener == ord("("):
        return closer == ord(">") or closer == ord(")")
    if opener == ord("-"):
        return closer == opener and before == ord(" ") and closer_at > at
    return closer == opener and opener in b'|\t",;'


def is_whole_word(before: int, after: int) -> bool:
    """Not part of a name or a path, though Monolog writes `app.ERROR:` and Celery `ERROR/MainProcess`."""
    if before == ord("."):
        return after == ord(":")
    if before == ord("/"):
        return after == ord("]")
    return before != ord("-") and after not in b"-.'"


def is_label(data: bytes, at: int, end: int) -> bool:
    """Whether the word that ends at `at` is followed by `: ` or by padding."""
    if at + 1 >= end:
        return False
    return data[at] == ord("\t") or (data[at] in b": " and data[at + 1] == ord(" "))


def is_separated(data: bytes, at: int, end: int) -> bool:
    """Whether more than a blank divides the word that ends at `at` from the next."""
    return at + 1 < end and data[at + 1] in b" -|[:"


def is_tag(data: bytes, at: int, end: int) -> bool:
    """Whether the token at `at` ends in a colon and is no shout: `sshd[7]:` after a host's name."""
    if at >= end or not ord("a") <= data[at] <= ord("z"):
        return False
    while at < end and data[at] != ord(" "):
        at += 1
    return data[at - 1] == ord(":")
