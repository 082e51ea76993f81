"""Exact search and phrases against ripgrep: python -m benchmarks.grep LINUX_TREE"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import BM25, fresh_cache, medians, once, report, ripgrep

# The work, our arguments and ripgrep's.
IN_THE_TREE = (
    ("a rare identifier", ["-F", "tcp_cubic_kfunc_set"], ["-F", "tcp_cubic_kfunc_set"]),
    ("a phrase with many hits, top 10", ['"out of memory"'], ["-iF", "out of memory"]),
    ("a phrase of common words with no hit", ['"the of to if"'], ["-iF", "the of to if"]),
    ("-F spin_lock_irqsave, all lines", ["-F", "spin_lock_irqsave"], ["-F", "spin_lock_irqsave"]),
    ("a regex with no literal", ["-E", "[A-Z]{12}[0-9]{4}"], ["[A-Z]{12}[0-9]{4}"]),
    ("a regex with no literal and no long run of one kind", ["-E", r"\w\s\d\s\w\s\d$"], [r"\w\s\d\s\w\s\d$"]),
)
PIPED_BYTES = 100_000_000
SMALL_PROJECT = 50


def main() -> None:
    tree, rg = Path(sys.argv[1]), ripgrep()
    sources = sorted(tree.rglob("*.c"))
    with fresh_cache(), tempfile.TemporaryDirectory() as scratch:
        subprocess.run([BM25, "index", tree], check=True)
        for work, ours, theirs in IN_THE_TREE:
            times = medians([[BM25, "search", "--no-refresh", *ours], [rg, "-n", *theirs]], tree, 5)
            report(work, times[0], times[1], "ripgrep")

        piped = Path(scratch, "input")
        with piped.open("wb") as text:
            for path in sources:
                if text.tell() < PIPED_BYTES:
                    text.write(path.read_bytes())
        for work, flags in (("in order", ["--sort", "path"]), ("counted", ["-c"]), ("ranked", [])):
            commands = [[*program, *flags, "-F", "spin_lock_irqsave"] for program in ([BM25, "search"], [rg, "-n"])]
            times = [statistics.median(once(command, stdin=piped) for _ in range(3)) for command in commands]
            report(f"a file of 100 MB as standard input, {work}", times[0], times[1], "ripgrep")
        through_pipe = ["sh", "-c", 'cat "$0" | "$@" --sort path -F spin_lock_irqsave', str(piped)]
        times = medians([[*through_pipe, BM25, "search"], [*through_pipe, rg, "-n"]], runs=3)
        report("100 MB through a pipe, in order", times[0], times[1], "ripgrep")

        project = Path(scratch, "project")
        project.mkdir()
        for at, path in enumerate(sources[:: max(len(sources) // SMALL_PROJECT, 1)][:SMALL_PROJECT]):
            shutil.copy(path, project / f"{at}-{path.name}")
        times = medians([[BM25, "search", "-F", "kfree"], [rg, "-n", "-F", "kfree"]], project)
        report("a 50-file project, with the check for changes", times[0], times[1], "ripgrep")


if __name__ == "__main__":
    main()
