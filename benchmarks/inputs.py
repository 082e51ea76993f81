"""Writes seeded inputs of awkward shapes: python -m benchmarks.inputs SHAPE OUT [--megabytes N]"""

import argparse
import itertools
import random
from pathlib import Path


def chinese_words() -> tuple[list[str], list[int]]:
    """jieba's dictionary, with its running frequencies."""
    import jieba

    rows = [line.split() for line in jieba.get_dict_file().read().decode().splitlines()]
    return [row[0] for row in rows], list(itertools.accumulate(int(row[1]) for row in rows))


def chinese(out: Path, megabytes: int, rng: random.Random) -> None:
    """Files of 50 KB, with words as frequent as they are in real prose."""
    words, weights = chinese_words()
    for number in range(20 * megabytes):
        drawn = iter(rng.choices(words, cum_weights=weights, k=9500))
        clauses = ["".join(clause) + rng.choice("，，，。") for clause in zip(*[drawn] * 7, strict=False)]
        paragraphs = ["".join(clauses[start : start + 12]) for start in range(0, len(clauses), 12)]
        write(out / f"{number // 100}/{number}.txt", "\n\n".join(paragraphs))


def made_up_words(rng: random.Random) -> tuple[list[str], list[float]]:
    syllables = [first + second for first in "bcdfghklmnprstvz" for second in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(100_000)]
    return words, list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))


def tiny(out: Path, megabytes: int, rng: random.Random) -> None:
    """A thousand files for each "megabyte", of thirty words each."""
    words, weights = made_up_words(rng)
    for number in range(1000 * megabytes):
        write(out / f"{number // 500}/{number}.txt", " ".join(rng.choices(words, cum_weights=weights, k=30)))


def huge(out: Path, megabytes: int, rng: random.Random) -> None:
    """One file of prose."""
    words, weights = made_up_words(rng)
    out.mkdir(parents=True, exist_ok=True)
    with open(out / "huge.txt", "w") as file:
        while file.tell() < megabytes * 1_000_000:
            drawn = iter(rng.choices(words, cum_weights=weights, k=12_000))
            file.writelines(
                " ".join(line) + rng.choice(("\n",) * 7 + ("\n\n",)) for line in zip(*[drawn] * 12, strict=True)
            )


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", "utf-8")


def main() -> None:
    shapes = {"chinese": chinese, "tiny": tiny, "huge": huge}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=shapes)
    parser.add_argument("out", type=Path)
    parser.add_argument("--megabytes", type=int, default=100)
    arguments = parser.parse_args()
    shapes[arguments.shape](arguments.out, arguments.megabytes, random.Random(0))


if __name__ == "__main__":
    main()
