"""Groups log records that differ only in their variable parts.

A part is variable by its shape (kernels/masking.py), by its place (the value of a key, a thread in brackets, the name
after `user`), or because many messages have differed in that one word. Words that tell an outcome never are.
"""

from __future__ import annotations

import re

from bm25cli.analysis import levels, log_formats
from bm25cli.kernels.masking import STAMP_MARK, Masker

BLANK = "<*>"
MAX_GROUPS = 50_000  # further kinds of message share one last group
_MAX_SLOTS = 300_000
_VALUES_OF_A_VARIABLE = 4

_TELLING_WORDS = frozenset(
    f"""{" ".join(levels.NAMES)} fail fails failure success successful ok done start stop begin end open close up down
    on off in out not no is was has had does did can cannot could will must already login logout logon logoff timeout
    reset lost found full empty ready busy idle dead alive invalid valid unknown unavailable available unreachable
    complete exists read write sent hit miss the a an this all and or with without from for to of by at""".split()
)
_TELLING_KEYS = "msg|message|event|error|err|reason|action|op|operation|logger|exception|@m|@mt"
_NAMED_THINGS = (
    "[uU]ser|[uU]sername|[aA]ccount|[hH]ost|[tT]enant|[cC]ustomer|table|topic|queue|bucket|collection|[jJ]ob"
)
_UNITS = "[kKMGT]i?[bB]|B|bytes?|[nuµm]?s|secs?|seconds?|minutes?|hours?|days?"
_CALENDAR = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_NAME = r"[\w.$-]*\w(?![\w$-]|\.\w)"

_CANDIDATES = re.compile(
    "|".join(
        (
            r"^(?:[\w.-]+|<\*>) (?:[\w()/.-]+\[<\*>\]|kernel)(?=: )",  # who wrote a line of syslog
            rf"<\*>(?: (?:{_UNITS})\b)?",
            r"\[[^][]{0,200}\]",
            rf"(?<![\w@])(?P<kept>(?:{_TELLING_KEYS})(?:=\"?|\": ?\")(?:[\w.]+\"|(?<==)[\w.]+|))",
            r"(?<==)[^\s,;\"'()\[\]{}<]+",
            r"\"[^\s\"]{0,100}\"(?!:)(?<=[^,:{]\")|(?<!\w)'[^\s']{0,100}'",
            r"(?<=\()(?=\))",
            rf"\b(?:true|false|null|True|False|None|{_CALENDAR})\b",
            r"(?<![\w.$-])[a-z-]+(?:\.[a-z-]+)+(?![\w$:(-]|\.\w)",
            rf"\b(?P<cue>(?:{_NAMED_THINGS}):? |(?:for|from|by|as) (?={_NAME}(?: from | port |$))){_NAME}",
        )
    )
)
_WORDS = re.compile(r"([^\W\d]+)")

_STAMP = chr(STAMP_MARK)
_BRACKETS = {"[": "]", "(": ")", "{": "}", "【": "】", '"': '"', "'": "'"}
_SEPARATORS = (",", ":", ";", "|", "- ")


def masked(message: str) -> str:
    """The message with its variable parts blanked."""
    return BLANK.join(_split(Masker().mask(message.encode(errors="replace")))[::2])


def _tells(word: str) -> bool:
    return word.lower() in _TELLING_WORDS or (len(word) > 5 and word.endswith(("ed", "ing", "Error", "Exception")))


def _without_stamp(shape: str) -> str:
    """Takes out the stamp with what is there for its sake: a zone's name, its brackets, its key and a separator."""
    before, mark, after = shape.partition(_STAMP)
    if not mark:
        return shape
    if (zone := re.match(r" (?:([A-Z]{3,4})\b|\([A-Z][\w ]+ Time\))", after)) and (
        not zone[1] or zone[1] in log_formats.ZONE_NAMES.split()
    ):
        after = after[zone.end() :]
    while True:
        head, tail = before.rstrip(), after.lstrip()
        if tail and _BRACKETS.get(head[-1:]) == tail[0]:
            before, after = head[:-1], tail[1:]
        elif key := re.search(r'(?:"[^" ]{1,40}": ?|(?<![^ ])[\w@.]{1,40}=)$', before):
            before = before[: key.start()]
        else:
            break
    separator = next((each for each in _SEPARATORS if tail.startswith(each)), "").strip()
    if not head or head.endswith(("[", "(", "{")) or (separator and head.endswith(separator)):
        return before + tail[len(separator) :].lstrip()
    if not tail or tail.startswith((",", ":", ";", "]", ")", "}")):
        return head.rstrip(",| ") + tail
    if head.endswith(BLANK) and tail.startswith(BLANK):
        return head + tail.removeprefix(BLANK)
    return before + tail if before != head else before + after


def _split(shape: bytes) -> list[str]:
    """Constant and variable stretches by turns, with a constant one at each end."""
    text = _without_stamp(shape.decode(errors="ignore"))
    pieces: list[str] = []
    done = at = 0
    while found := _CANDIDATES.search(text, at):
        start, at = found.end("cue") if found["cue"] else found.start(), found.end()
        part = text[start:at]
        if found["kept"] or (_tells(part) if found["cue"] else _is_constant(part)):
            at = start + 1 if part.startswith("[") else at
            continue
        if pieces and not text[done:start].strip(" ,"):
            pieces[-1] += text[done:at]
        else:
            pieces += [text[done:start], text[start:at]]
        done = at
        at += not part
    return [*pieces, text[done:]]


def _is_constant(part: str) -> bool:
    """Whether text in a variable's place says what happened all the same: `[error]`, `state=failed`, `code=EPIPE`."""
    words = _WORDS.findall(part)
    if part.startswith("[") and " " in part:
        return any(word.isupper() and _tells(word) for word in words) or (len(words) > 1 and _tells(words[-1]))
    if part.startswith("["):
        words = words[-1:]
    if len(words) != 1 or part.startswith(BLANK):
        return False
    return _tells(words[0]) or (words[0].isupper() and BLANK not in part)


class Grouper:
    """Numbers the groups from 0 as they appear. A shape keeps its number."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, ...], int] = {}
        self._pieces: list[list[str]] = []
        # A slot is a message less one word. It counts the words seen there until there are enough to give it a group.
        self._slot_values: dict[int, int] = {}
        self._slot_groups: dict[int, int] = {}

    def template(self, group: int) -> str:
        """What the group's messages have in common, with `<*>` for the rest."""
        return "".join(self._pieces[group]) if group < MAX_GROUPS else BLANK

    def add(self, shape: bytes) -> int:
        """The group of a shape that kernels/masking.py made."""
        pieces = _split(shape)
        constants = tuple(pieces[::2])
        group = self._groups.get(constants)
        if group is None:
            slots = _slots(constants)
            group = min((self._slot_groups[slot] for slot in slots if slot in self._slot_groups), default=None)
            if group is None:
                return self._new_group(pieces, slots)
        self._pieces[group] = list(map(_common, self._pieces[group], pieces))
        return group

    def _new_group(self, pieces: list[str], slots: list[int]) -> int:
        group = len(self._pieces)
        if group == MAX_GROUPS:
            return group
        self._groups[tuple(pieces[::2])] = group
        self._pieces.append(pieces)
        for slot in slots:
            if slot in self._slot_values or len(self._slot_values) < _MAX_SLOTS:
                self._slot_values[slot] = self._slot_values.get(slot, 0) + 1
                if self._slot_values[slot] == _VALUES_OF_A_VARIABLE:
                    self._slot_groups[slot] = group
        return group


def _slots(constants: tuple[str, ...]) -> list[int]:
    words = _WORDS.split("\0".join(constants))
    if not 3 <= len(words) // 2 <= 40:
        return []
    return [
        hash((at, *words[:at], *words[at + 1 :]))
        for at in range(1, len(words), 2)
        if words[at].isascii() and not (words[at].isupper() or _tells(words[at]))
    ]


def _common(old: str, new: str) -> str:
    if old == new:
        return old
    old_words, new_words = old.split(" "), new.split(" ")
    if len(old_words) != len(new_words):
        return BLANK
    return " ".join(word if word == other else BLANK for word, other in zip(old_words, new_words, strict=True))
