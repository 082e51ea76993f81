"""Speed, memory and size on logs, beside tantivy and ripgrep: python -m benchmarks.logs FOLDER

FOLDER holds the output of benchmarks/generate_logs.py, which is run first if FOLDER does not exist.
`--huge FILE` also indexes one file of 10 GB, which is generated if it does not exist.
"""

import argparse
import gzip
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import generate_logs, peers
from benchmarks.measure import BM25, fresh_cache, medians, report, ripgrep, size_of, with_peak_memory

RARE_CODE = "ERR_CARD_4417"
COMMON_WORDS = "connection refused"
FILTERS = ("--since", "2026-03-07", "--level", "warn", "--tz", "UTC")  # the generated week's last day
MEMORY_GOAL = 600e6


def plain(folder: Path, runs: int) -> None:
    rg = ripgrep()
    their_seconds, their_peak, their_size = peers.index_with("tantivy-lines", folder)
    peers.warm(folder)
    with fresh_cache() as cache:
        seconds, peak = with_peak_memory([BM25, "index", folder])
        report("First index, times and levels included", seconds, their_seconds, "tantivy", "s")
        report("Peak memory", peak, their_peak, "tantivy", "MB")
        report("Peak memory", peak, MEMORY_GOAL, "the goal", "MB")
        report("Index on disk", size_of(cache), size_of(folder), "the text", "MB")
        report("Index on disk", size_of(cache), their_size, "tantivy", "MB")
        for work, query, flags in (
            ("A rare code, freshness check included", RARE_CODE, ()),
            ("Common words with --since and --level, top 10", COMMON_WORDS, FILTERS),
            ("Common words, -c", COMMON_WORDS, ("-c",)),
            ("Common words, every record with --sort time", COMMON_WORDS, ("--sort", "time")),
            ("Common words, --histogram", COMMON_WORDS, ("--histogram",)),
            ("Common words, --group", COMMON_WORDS, ("--group", "--and")),
        ):
            ours, grep = medians([[BM25, query, folder, *flags], [rg, "-F", query, folder]], runs=runs)
            report(work, ours, grep, "rg -F")


def gzipped(folder: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as packed, fresh_cache() as cache:
        for path in folder.iterdir():
            with path.open("rb") as source, gzip.open(Path(packed, path.name + ".gz"), "wb", 6) as target:
                shutil.copyfileobj(source, target, 1 << 20)
        seconds, peak = with_peak_memory([BM25, "index", packed])
        ours, grep = medians([[BM25, RARE_CODE, packed], [ripgrep(), "-z", "-F", RARE_CODE, packed]], runs=min(runs, 3))
        report("Gzipped: first index", seconds, grep, "one rg -z -F", "s")
        report("Gzipped: peak memory", peak, MEMORY_GOAL, "the goal", "MB")
        report("Gzipped: index on disk, with its copy of the text", size_of(cache), size_of(folder), "the text", "MB")
        report("Gzipped: a rare code, freshness check included", ours, grep, "rg -z -F")


def huge(path: Path, megabytes: float) -> None:
    if not path.exists():
        with path.open("wb") as file:
            file.writelines(
                generate_logs.batches(generate_logs.TEXT_LAYOUTS[0], int(megabytes * 1e6), random.Random(1))
            )
    size = path.stat().st_size
    with fresh_cache() as cache:
        seconds, peak = with_peak_memory([BM25, "index", path])
        report(f"One file of {size / 1e9:.3g} GB: first index", seconds, size / 1e9, "its gigabytes", "s")
        report(f"One file of {size / 1e9:.3g} GB: peak memory", peak, MEMORY_GOAL, "the goal", "MB")
        report(f"One file of {size / 1e9:.3g} GB: index on disk", size_of(cache), size, "the text", "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=float, default=1000, help="to generate; the huge file gets ten times that")
    parser.add_argument("--huge", type=Path, metavar="FILE")
    parser.add_argument("--runs", type=int, default=11)
    arguments = parser.parse_args()
    if not arguments.folder.exists():
        generator = [sys.executable, generate_logs.__file__, arguments.folder, f"--megabytes={arguments.megabytes}"]
        subprocess.run(generator, check=True)
    plain(arguments.folder, arguments.runs)
    gzipped(arguments.folder, arguments.runs)
    if arguments.huge:
        huge(arguments.huge, 10 * arguments.megabytes)


if __name__ == "__main__":
    main()
