"""Files that are not in memory are asked for ahead of their turn."""

import os
import resource

import pytest

from bm25cli import Index
from bm25cli.indexing import read_ahead


@pytest.mark.skipif(not hasattr(os, "posix_fadvise"), reason="needs posix_fadvise")
def test_files_that_vanish_or_become_pipes_before_their_turn_lose_no_other(tree, monkeypatch):
    root = tree({f"{number:02}.txt": f"alpha {number}" for number in range(20)})
    asked, advise = [], os.posix_fadvise

    def disk_is_in_use(_):
        (root / "03.txt").unlink(missing_ok=True)
        (root / "04.txt").unlink()
        os.mkfifo(root / "04.txt")
        return resource.struct_rusage([1] * 16)

    monkeypatch.setattr(resource, "getrusage", disk_is_in_use)
    monkeypatch.setattr(read_ahead.os, "posix_fadvise", lambda *arguments: asked.append(advise(*arguments)))
    assert len(list(Index(root).search("alpha", top=None))) == len(asked) == 18
