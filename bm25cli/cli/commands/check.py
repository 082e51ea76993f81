"""`bm25 check`."""

from bm25cli.cli import flags
from bm25cli.cli.commands.common import opened
from bm25cli.cli.grammar import Call, Command
from bm25cli.cli.streams import complain, report, show


def run(call: Call) -> int:
    with opened(call, call.arguments) as index:
        faults = index.check()
    if faults:
        report((), faults)
        complain("the index is damaged; bm25 index --rebuild makes a new one")
        return 2
    show("The index is sound.")
    return 0


COMMAND = Command(
    "check",
    "[PATH]",
    "Verify every byte of an index.",
    "It changes nothing. The exit status is 0 if the index is sound, and 2 if it is damaged or missing.",
    {"Which files": flags.INDEX},
    run,
)
