"""`bm25 forget`."""

import os

from bm25cli.cli.commands.common import opened, printable
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.streams import complain, show
from bm25cli.errors import Bm25Error


def run(call: Call) -> int:
    from bm25cli.evaluation.beir import forget_documents
    from bm25cli.inventory import forget_missing

    path = call.arguments[0] if call.arguments else "."
    if "missing" in call.values:
        if call.arguments:
            raise Bm25Error("--missing looks at every index and takes no PATH; leave one of them out")
        corpora, roots = forget_documents(None), forget_missing()
        if not roots and not corpora:
            show("Every index still has its folder.")
    elif not os.path.lexists(path):
        raise Bm25Error(
            f"{path}: no such file or folder\nbm25 forget --missing deletes the indexes of those that are gone."
        )
    else:
        call.values["no_config"] = True  # every index of the path goes, whatever its options
        with opened(call, call.arguments) as index:
            roots = index.forget()
        corpora = forget_documents(path)
        if not roots and not corpora:
            complain(f"{os.path.abspath(path)} has no index of its own. bm25 status --all lists those that exist.")
            return 1
    for root in dict.fromkeys(roots):
        show(printable(f"Deleted the index of {root}"))
    for corpus in corpora:
        show(printable(f"Deleted the cached documents of {corpus}"))
    return 0


COMMAND = Command(
    "forget",
    "[PATH]",
    "Delete an index.",
    "It deletes PATH's indexes, under whichever options they were built, and the documents that bm25 eval "
    "cached for it. Your files are not touched. The exit status is 1 if PATH has none.",
    {"Which indexes": [Option("--missing", "Delete every index whose folder is gone.")]},
    run,
)
