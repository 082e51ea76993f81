"""Reads the parts of a time stamp, and puts them together.

Each reader takes a place in the line and returns the place after what it read, or -1.
"""

from __future__ import annotations

from bm25cli.kernels import clock
from bm25cli.kernels.characters import after_space, digit_at, letter_at

MONTHS = b"janfebmaraprmayjunjulaugsepoctnovdec"
WEEKDAYS = b"montuewedthufrisatsun"


def two_digits(data: bytes, at: int) -> int:
    return (data[at] - ord("0")) * 10 + data[at + 1] - ord("0")


def three_letters(data: bytes, at: int) -> int:
    return data[at] << 16 | data[at + 1] << 8 | data[at + 2] | 0x202020


def after_joint(data: bytes, at: int, end: int) -> int:
    """Passes the one to three characters between a date and a time."""
    first = at
    for _ in range(3):
        at = at + 1 if at < end and data[at] in b"T_-,:\t" else after_space(data, at, end)
    return at if at > first else -1


class StampParts:
    """After `finish`, `stamp` and `kind` are as clock.py describes them."""

    def __init__(self) -> None:
        self.value = self.stamp = self.kind = 0
        self.reset()

    def reset(self) -> None:
        self.year = self.month = self.day = self.epoch = -1
        self.hour = self.minute = self.second = self.ms = self.offset = self.half_day = 0
        self.zoned = self.either_order = False

    def finish(self) -> bool:
        """False if the parts make no date."""
        if self.epoch >= 0:
            self.stamp = self.epoch
            self.kind = clock.UTC
            return True
        hour = self.hour
        if self.half_day != 0 and hour <= 12:
            hour = hour % 12 + 12 * (self.half_day - 1)
        time_ms = ((hour * 60 + self.minute) * 60 + self.second) * 1000 + self.ms
        if self.month < 0 or self.day < 0:
            self.stamp = 0
            self.kind = clock.UNDATED
        elif self.year < 0:
            if self.month > 12:
                self.month, self.day = self.day, self.month
            self.stamp = clock.as_written(0, self.month, self.day, time_ms)
            self.kind = clock.NO_YEAR
        elif self.either_order:
            self.stamp = clock.as_written(self.year, self.month, self.day, time_ms - self.offset)
            self.kind = clock.EITHER_ORDER_UTC if self.zoned else clock.EITHER_ORDER
        else:
            days = clock.days_since_1970(self.year, self.month, self.day)
            self.stamp = max(days * 86_400_000 + time_ms - self.offset, 0)
            self.kind = clock.UTC if self.zoned else clock.WALL_CLOCK
        return self.month <= 12 or self.day <= 12

    def number(self, data: bytes, at: int, end: int, digits: int, low: int, high: int) -> int:
        """Reads a number of `digits` to two digits into `value`."""
        if at < 0 or not digit_at(data, at, end):
            return -1
        if digit_at(data, at + 1, end):
            self.value = two_digits(data, at)
            at += 2
        elif digits == 1:
            self.value = data[at] - ord("0")
            at += 1
        else:
            return -1
        return at if low <= self.value <= high else -1

    def read_time(self, code: int, data: bytes, at: int, end: int, digits: int) -> int:
        """Reads what the directive `code` stands for."""
        if code == ord("F"):
            return self.read_date(data, at, end)
        if code == ord("T"):
            return self.read_clock(data, at, end)
        if code == ord("t"):
            return after_joint(data, at, end)
        if code == ord("Y"):
            return self.read_year(data, at, end)
        if code == ord("b") or code == ord("a"):
            return self.read_name(code, data, at, end)
        if code == ord("s"):
            return self.read_epoch(data, at, end)
        if code == ord("z") or code == ord("Z"):
            return self.read_zone(data, at, end, code == ord("Z"))
        if code == ord("p"):
            return self.read_half_day(data, at, end)
        if code == ord("f"):
            return self.read_fraction(data, at, end)
        if code == ord("y"):
            at = self.number(data, at, end, 2, 0, 99)
            self.year = self.value + (2000 if self.value < 69 else 1900)
        elif code == ord("m"):
            at = self.number(data, at, end, digits, 1, 12)
            self.month = self.value
        elif code == ord("o") and not self.either_order:
            at = self.number(data, at, end, digits, 1, 31)
            self.month = self.value
            self.either_order = True
        elif code == ord("d") or code == ord("o"):
            at = self.number(data, at, end, digits, 1, 31)
            self.day = self.value
        elif code == ord("H"):
            at = self.number(data, at, end, digits, 0, 23)
            self.hour = self.value
        elif code == ord("M"):
            at = self.number(data, at, end, digits, 0, 59)
            self.minute = self.value
        else:
            at = self.read_seconds(data, at, end, digits)
        return at

    def read_year(self, data: bytes, at: int, end: int) -> int:
        if self.number(data, self.number(data, at, end, 2, 19, 21), end, 2, 0, 99) < 0:
            return -1
        self.year = two_digits(data, at) * 100 + self.value
        return at + 4

    def read_date(self, data: bytes, at: int, end: int) -> int:
        at = self.read_year(data, at, end)
        if at < 0 or at >= end or data[at] not in b"-/.":
            return -1
        separator = data[at]
        at = self.number(data, at + 1, end, 1, 1, 12)
        self.month = self.value
        if at < 0 or at >= end or data[at] != separator:
            return -1
        at = self.number(data, at + 1, end, 1, 1, 31)
        self.day = self.value
        return at

    def read_clock(self, data: bytes, at: int, end: int) -> int:
        at = self.number(data, at, end, 1, 0, 23)
        self.hour = self.value
        if at < 0 or at >= end or data[at] != ord(":"):
            return -1
        at = self.number(data, at + 1, end, 1, 0, 59)
        self.minute = self.value
        if at < 0 or at >= end or data[at] != ord(":"):
            return -1
        at = self.read_seconds(data, at + 1, end, 1)
        if at < 0:
            return -1
        return self.read_zone(data, self.read_half_day(data, at, end), end, False)

    def read_seconds(self, data: bytes, at: int, end: int, digits: int) -> int:
        at = self.number(data, at, end, digits, 0, 60)
        self.second = self.value
        if at < 0 or not digit_at(data, at + 1, end):
            return at
        if data[at] == ord(".") or (data[at] in b",:" and digit_at(data, at + 2, end) and digit_at(data, at + 3, end)):
            return self.read_fraction(data, at + 1, end)
        return at

    def read_fraction(self, data: bytes, at: int, end: int) -> int:
        first = at
        ms = 0
        for _ in range(3):
            ms *= 10
            if digit_at(data, at, end):
                ms += data[at] - ord("0")
                at += 1
        self.ms = ms
        while digit_at(data, at, end):
            at += 1
        return at if at > first else -1

    def read_half_day(self, data: bytes, at: int, end: int) -> int:
        """Optional: AM, PM, a.m. or p.m. after the time, 上午 or 下午 before it."""
        word = after_space(data, at, end)
        if word + 2 > end:
            return at
        if data[word] in b"AaPp":
            is_dotted = word + 4 <= end and three_letters(data, word + 1) == 0x2E6D2E  # .m.
            if is_dotted or (data[word + 1] | 32 == ord("m") and not letter_at(data, word + 2, end)):
                self.half_day = 1 if data[word] in b"Aa" else 2
                return word + (4 if is_dotted else 2)
        if word + 6 <= end and data[word] == 0xE4 and data[word + 1] == 0xB8 and data[word + 2] | 1 == 0x8B:
            if data[word + 3] == 0xE5 and data[word + 4] == 0x8D and data[word + 5] == 0x88:
                self.half_day = data[word + 2] - 0x89
                return word + 6
        return at

    def read_zone(self, data: bytes, at: int, end: int, any_name: bool) -> int:
        """Optional. Names other than UTC and GMT mean different zones in different places, so they give no offset."""
        if at < end and data[at] == ord("Z") and not letter_at(data, at + 1, end):
            self.zoned = True
            return at + 1
        word = after_space(data, at, end)
        if word + 3 > end:
            return at
        if data[word] in b"UG" and three_letters(data, word) in (0x757463, 0x676D74):  # utc, gmt
            if letter_at(data, word + 3, end):
                return at
            self.zoned = True
            at = word = word + 3
        elif any_name and ord("A") <= data[word] <= ord("Z"):
            while word < end and ord("A") <= data[word] <= ord("Z"):
                word += 1
            return at if letter_at(data, word, end) else word
        if word >= end or data[word] not in b"+-":
            return at
        stop = self.number(data, word + 1, end, 1 if self.zoned else 2, 0, 14)
        if stop < 0:
            return at
        minutes = self.value * 60
        finer = self.number(data, stop + 1 if stop < end and data[stop] == ord(":") else stop, end, 2, 0, 45)
        if finer >= 0 and self.value % 15 == 0:
            minutes += self.value
            stop = finer
        elif word > at and data[word] == ord("-") and not any_name:  # more likely a negative number
            return at
        if digit_at(data, stop, end) or letter_at(data, stop, end):
            return at
        self.offset = minutes * (60_000 if data[word] == ord("+") else -60_000)
        self.zoned = True
        return stop

    def read_name(self, code: int, data: bytes, at: int, end: int) -> int:
        """A month or a weekday in English, short or in full."""
        first = at
        while letter_at(data, at, end) and at - first < 10:
            at += 1
        if not 3 <= at - first <= 9:
            return -1
        name = three_letters(data, first)
        names = MONTHS if code == ord("b") else WEEKDAYS
        for index in range(12 if code == ord("b") else 7):
            if three_letters(names, 3 * index) == name:
                if code == ord("b"):
                    self.month = index + 1
                return at
        return -1

    def read_epoch(self, data: bytes, at: int, end: int) -> int:
        """Seconds, or their thousandths, millionths or billionths, from 2001 to 2096. Zap writes 1.77e+09."""
        first = at
        ms = 0
        scientific = digit_at(data, at, end) and at + 1 < end and data[at + 1] == ord(".")
        digits = 0
        while digit_at(data, at, end):
            if digits < 13:
                ms = ms * 10 + data[at] - ord("0")
            digits += 1
            at += 2 if scientific and at == first else 1
        for _ in range(digits, 13):
            ms *= 10
        if not 1000 <= ms // 1_000_000_000 < 4000:
            return -1
        if scientific:
            if at + 4 > end or data[at] | 32 != ord("e") or three_letters(data, at + 1) != 0x2B3039:  # +09
                return -1
            at += 4
        elif digits not in (10, 13, 16, 19):
            return -1
        elif digit_at(data, at + 1, end) and data[at] == ord("."):
            at = self.read_fraction(data, at + 1, end)
            ms += self.ms if digits == 10 else 0
        self.epoch = ms
        return at
