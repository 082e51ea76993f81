"""Whatever is done to a tree, in whatever order, its index answers as a new one does."""

import gzip
import os
import shutil
import tempfile
from pathlib import Path
from random import Random

import pytest
from changing import EFFORT, SEED, answer, answer_of, answer_of_a_new_index, append, prose, records
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from bm25cli import Index
from bm25cli.indexing.freshness import Changes
from bm25cli.indexing.keeper import Keeper, Update
from bm25cli.store.location import Location

FOLDERS = st.sampled_from(["a", "a/b", "a.b", "c"])
NAMES = st.sampled_from(["x.txt", "y.py", "app.log", "app.log.1", "z.log.gz", "b"])
PATHS = st.builds(os.path.join, st.just("") | FOLDERS, NAMES)
CHOICES = st.integers(0, 1000)


class Tree(RuleBasedStateMachine):
    is_watched = False

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        (self.root / "app.log").write_text(records(Random(0), 1100))
        self.index = Index(self.root)
        self.watcher = self.index.watcher().__enter__() if self.is_watched else None

    def teardown(self):
        if self.watcher:
            self.watcher.__exit__()
        self.index.close()
        shutil.rmtree(self.root)

    def some_file(self, choice):
        files = sorted(path for path in self.root.rglob("[!.]*") if path.is_file())
        return files[choice % len(files)] if files else None

    def vacated(self, path):
        target = self.root / path
        for above in target.parents:
            if above.is_file():
                above.unlink()
        if target.is_dir():
            shutil.rmtree(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    @rule(path=PATHS, choice=CHOICES, lines=st.sampled_from([0, 3, 90, 1100]))
    def write(self, path, choice, lines):
        text = (records(Random(choice), lines) if ".log" in path else prose(Random(choice), lines)).encode()
        self.vacated(path).write_bytes(gzip.compress(text) if path.endswith(".gz") else text)

    @rule(choice=CHOICES, size=st.integers(1, 400))
    def grow(self, choice, size):
        if file := self.some_file(choice):
            append(file, records(Random(choice), 8).encode()[:size])

    @rule(choice=CHOICES, tenths=st.integers(0, 9))
    def truncate(self, choice, tenths):
        if file := self.some_file(choice):
            os.truncate(file, file.stat().st_size * tenths // 10)

    @rule(choice=CHOICES, path=PATHS)
    def rename(self, choice, path):
        target = self.vacated(path)
        if file := self.some_file(choice):
            file.replace(target)

    @rule(source=FOLDERS, place=st.sampled_from(["c", "a.b"]))
    def move_folder(self, source, place):
        if source != place and (self.root / source).is_dir():
            (self.root / source).rename(self.vacated(place))

    @rule(choice=CHOICES)
    def delete(self, choice):
        if file := self.some_file(choice):
            file.unlink()

    @rule(pattern=st.sampled_from(["", "*.txt", "a", "app.log"]))
    def ignore(self, pattern):
        (self.root / ".ignore").write_text(pattern)

    @rule()
    def merge(self):
        self.index.update()
        keeper = Keeper(Location(os.fsencode(self.root.resolve()), self.index.options), self.index.analyzer)
        keeper.apply(Update(), lambda _: Changes(), always=True)

    @rule(folder=FOLDERS)
    def search_a_folder(self, folder):
        if (self.root / folder).is_dir():
            assert answer_of(self.root / folder, top=30) == answer_of_a_new_index(self.root / folder, top=30)

    @rule()
    def search(self):
        assert answer(self.index, top=30) == answer_of_a_new_index(self.root, top=30)
        assert self.index.check() == []

    @invariant()
    def update_now_and_then(self):
        if len(os.listdir(self.root)) % 2:
            self.index.update()


class WatchedTree(Tree):
    is_watched = True


@pytest.mark.parametrize("machine", [Tree, WatchedTree])
def test_history_does_not_matter(machine):
    effort = settings(
        max_examples=4 * EFFORT, stateful_step_count=25, deadline=None, database=None, suppress_health_check=HealthCheck
    )
    run_state_machine_as_test(seed(SEED)(lambda: machine()), settings=effort)
