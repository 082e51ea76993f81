"""What is said about models before any is loaded. These need no extra."""

import shlex
import sys

import pytest

from bm25cli import Bm25Error, Index, extras
from bm25cli.neural import HybridIndex


@pytest.mark.parametrize(("mode", "extra"), [("hybrid", "hybrid"), ("rerank", "neural"), ("splade", "neural")])
def test_a_missing_extra_is_one_line(tree, monkeypatch, mode, extra):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with HybridIndex(tree()) as index, pytest.raises(Bm25Error) as raised:
        index.search("x", **{mode: True})
    said, _, command = str(raised.value).partition(": ")
    assert said == f"--{mode} needs the extra '{extra}'"
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", f"bm25cli[{extra}]"]


@pytest.mark.parametrize(
    "flags",
    ["--hybrid -F", "--hybrid -c", "--hybrid --sort path", "--fusion rrf", "--rerank --colbert", "--rerank-depth 5"],
)
def test_flags_that_cannot_apply_are_refused(bm25, flags):
    outcome = bm25("x", *flags.split())
    assert (outcome.status, outcome.stderr.count("\n")) == (2, 1) and " appl" in outcome.stderr


def test_a_tree_cannot_choose_a_model(bm25, tree):
    tree({".bm25.toml": 'embedding_model = "some/model"\n'})
    assert "a tree may not set 'embedding_model'" in bm25("x", "--hybrid").stderr


def test_a_setting_cannot_name_a_model_in_whatever_folder_is_current(bm25):
    assert "whole path" in bm25("x", "--hybrid", env={"BM25_EMBEDDING_MODEL": "./model"}).stderr


def test_a_plain_index_does_not_ignore_the_options(tree):
    with Index(tree()) as index, pytest.raises(Bm25Error, match="HybridIndex"):
        index.search("x", hybrid=True)
