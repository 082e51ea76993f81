"""Seeded queries, drawn from a folder's own text."""

import random
import re
from pathlib import Path
from zlib import crc32

from benchmarks.peers import texts
from bm25cli.analysis.stop_words import ENGLISH


class Queries:
    def __init__(self, folder: Path, seed: int = 0) -> None:
        self._random = random.Random(seed)
        chosen = sorted((path, text[:20_000]) for path, text in texts(str(folder)) if hash_of(path, folder) % 16 == 0)
        lines = [line for _, text in chosen for line in text.splitlines()[20:]]
        self._prose = [words for line in lines if len(words := re.findall(r"(?<!\S)[a-z]{2,}(?!\S)", line)) >= 6]
        self._identifiers = [name for line in lines[::7] for name in re.findall(r"\b[a-z]+(?:_[a-z0-9]+)+\b", line)]

    def words(self) -> str:
        """Three or four words of one line, without stop words."""
        while True:
            words = [word for word in dict.fromkeys(self._random.choice(self._prose)) if word.encode() not in ENGLISH]
            if len(words) >= 4:
                return " ".join(self._random.sample(words, self._random.choice((3, 4))))

    def compound(self) -> str:
        return self._random.choice(self._identifiers)

    def phrase(self) -> str:
        words = self._random.choice(self._prose)
        start = self._random.randrange(len(words) - 2)
        return '"' + " ".join(words[start : start + 3]) + '"'

    def question(self) -> str:
        return " ".join(["how does the", *self._random.choice(self._prose), *self._random.choice(self._prose)])

    def miss(self) -> str:
        return self._random.choice((self.compound() + "_qzx", "".join(self._random.sample("qzxjvkwy", 7))))

    def mix(self, count: int) -> list[str]:
        kinds = (self.words, self.words, self.compound, self.phrase, self.question, self.miss)
        return [kinds[number % len(kinds)]() for number in range(count)]


def hash_of(path: str, folder: Path) -> int:
    return crc32(path.removeprefix(str(folder)).encode(errors="replace"))
