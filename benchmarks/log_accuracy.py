"""Times, levels and groups against loghub's labels: python -m benchmarks.log_accuracy FOLDER

FOLDER holds NAME_2k.log and NAME_2k.log_structured.csv from https://github.com/logpai/loghub. Needs drain3.
Grouping accuracy is the share of lines whose group holds exactly the lines of their labelled template.
"""

from __future__ import annotations

import argparse
import csv
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

from drain3 import TemplateMiner
from drain3.masking import MaskingInstruction
from drain3.template_miner_config import TemplateMinerConfig

from bm25cli.analysis.levels import parse_level
from bm25cli.analysis.logs import detect_log, record_cutter
from bm25cli.kernels import clock
from bm25cli.kernels.cuts import Cuts
from bm25cli.search.logs.groups import Tallies

# How each system's labels spell the time. Those without a year get that of MODIFIED.
LABELLED_TIMES = {
    "Android": ("2020-{Date} {Time}", "%Y-%m-%d %H:%M:%S.%f"),
    "Apache": ("{Time}", "%a %b %d %H:%M:%S %Y"),
    "BGL": ("{Time}", "%Y-%m-%d-%H.%M.%S.%f"),
    "HDFS": ("{Date} {Time}", "%y%m%d %H%M%S"),
    "Hadoop": ("{Date} {Time}", "%Y-%m-%d %H:%M:%S,%f"),
    "Linux": ("2020 {Month} {Date} {Time}", "%Y %b %d %H:%M:%S"),
    "OpenSSH": ("2020 {Date} {Day} {Time}", "%Y %b %d %H:%M:%S"),
    "OpenStack": ("{Date} {Time}", "%Y-%m-%d %H:%M:%S.%f"),
    "Spark": ("{Date} {Time}", "%y/%m/%d %H:%M:%S"),
    "Windows": ("{Date} {Time}", "%Y-%m-%d %H:%M:%S"),
}
WITHOUT_LEVELS = ("Linux", "OpenSSH")  # Linux's "Level" is a host name. Here the right answer is no level.
MODIFIED = datetime(2020, 12, 25)
# Drain3 masks nothing by default, which would be no contest: addresses, hexadecimal and decimal numbers.
DRAIN_MASKS = (r"\d{1,3}(\.\d{1,3}){3}", r"0x[0-9a-fA-F]+", r"[0-9a-fA-F]{8,}", r"[-+]?\d+")


def milliseconds(moment: datetime) -> int:
    return (moment.replace(tzinfo=UTC) - datetime.fromtimestamp(0, UTC)) // timedelta(milliseconds=1)


def read_records(text: bytes) -> list[tuple[int, int, str, Hashable]]:
    """Each record's time, level, first line less the stamp, and group. The format is found without the file's name."""
    log_format = detect_log(b"", text[:16384])
    if log_format is None:
        raise SystemExit("A sample was not recognised as a log.")
    cuts = Cuts()
    record_cutter(log_format).cut(text, cuts)
    spans = {text.rfind(b"\n", 0, cuts.spans[at]) + 1: at for at in range(0, 3 * cuts.span_count, 3)}
    records: list[tuple[int, int, str, Hashable]] = []
    tallier = Tallies().tallier
    for at in range(0, 4 * cuts.count, 4):
        start, _, stamp, marks = cuts.passages[at : at + 4]
        first, last = cuts.spans[spans[start] : spans[start] + 2] if start in spans else (start, start)
        rest = text[last : last + 65536].partition(b"\n")[0]
        message = text[start:first] + rest
        group = tallier.tally_of(text[start:last] + rest, 0, first - start, last - start)
        time = clock.instant(stamp, marks >> clock.KIND_SHIFT, milliseconds(MODIFIED), False)
        records.append((time, marks & clock.LEVEL_MASK, message.decode(errors="replace").rstrip(), group))
    return records


def grouping_accuracy(found: Iterable[Hashable], labelled: Iterable[Hashable]) -> float:
    def groups(labels: Iterable[Hashable]) -> set[tuple[int, ...]]:
        members = defaultdict(list)
        for line, label in enumerate(labels):
            members[label].append(line)
        return set(map(tuple, members.values()))

    truth = groups(labelled)
    return sum(map(len, groups(found) & truth)) / sum(map(len, truth))


def drain_groups(messages: Sequence[str], masks: Sequence[str]) -> list[int]:
    config = TemplateMinerConfig()
    config.masking_instructions = [MaskingInstruction(f"(?<![A-Za-z0-9]){mask}(?![A-Za-z0-9])", "*") for mask in masks]
    miner = TemplateMiner(config=config)
    return [miner.add_log_message(message)["cluster_id"] for message in messages]


def measure(folder: Path, system: str) -> list[float]:
    records = read_records((folder / f"{system}_2k.log").read_bytes())
    with (folder / f"{system}_2k.log_structured.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    layout, pattern = LABELLED_TIMES[system]
    times = [milliseconds(datetime.strptime(layout.format(**row), pattern)) for row in rows]
    levels = [0 if system in WITHOUT_LEVELS else parse_level(row["Level"]) for row in rows]
    lines, contents = [record[2] for record in records], [row["Content"] for row in rows]
    groupings = [
        [record[3] for record in records],
        drain_groups(lines, ()),
        drain_groups(lines, DRAIN_MASKS),
        drain_groups(contents, ()),
        drain_groups(contents, DRAIN_MASKS),
    ]
    return [
        mean(record[0] == time for record, time in zip(records, times, strict=True)),
        mean(record[1] == level for record, level in zip(records, levels, strict=True)),
        *(grouping_accuracy(groups, (row["EventId"] for row in rows)) for groups in groupings),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    results = {system: measure(folder, system) for system in LABELLED_TIMES}
    results["Mean"] = [mean(column) for column in zip(*results.values(), strict=True)]
    print("| System | Time | Level | Groups | Drain3, lines | with masks | Drain3, Content | with masks |")
    print("|---" * 8 + "|")
    for system, figures in results.items():
        print(f"| {system} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
