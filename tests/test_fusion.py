"""The arithmetic of fusion."""

import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bm25cli.options import CHOICES
from bm25cli.ranking.fusion import fuse, shares, total


def test_reciprocal_rank_fusion_counts_ranks_from_one():
    fused = fuse([("x", 1, {"a": 9, "b": 5}), ("y", 1, {"c": 0.2, "b": 0.9})], "rrf")
    assert [(item, total(stages)) for item, stages in fused] == [("b", 1 / 62 + 1 / 61), ("a", 1 / 61), ("c", 1 / 62)]


def test_minmax_spans_the_weight():
    assert shares([10, 4, 2], "minmax", 0.5) == [0.5, 0.125, 0]


def test_zscore_is_measured_from_the_lowest():
    scores = [9.0, 4.0, 3.5, -1.0]
    z = [(score - statistics.mean(scores)) / statistics.pstdev(scores) for score in scores]
    assert shares(scores, "zscore") == pytest.approx([each - z[-1] for each in z])


@pytest.mark.parametrize("method", ["minmax", "zscore"])
def test_a_whole_list_keeps_its_last_hit_well_above_an_absent_one(method):
    first, second = shares([10, 9.9], method, zeros=1)
    assert second / first == pytest.approx(0.99)


@pytest.mark.parametrize("method", ["minmax", "zscore"])
def test_equal_scores_all_count(method):
    assert shares([3, 3], method, 0.5) == [0.5, 0.5]
    assert shares([], method) == []


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=8), st.sampled_from(CHOICES["fusion"]))
def test_shares_are_finite_and_keep_the_order(scores, method):
    found = shares(sorted(scores, reverse=True), method)
    assert found == sorted(found, reverse=True)
    assert len(found) == len(scores) and all(0 <= share < 10 for share in found)


@given(st.lists(st.integers(-99, 99), max_size=8), st.sampled_from(CHOICES["fusion"]))
def test_the_scale_of_a_list_does_not_matter(scores, method):
    scores.sort(reverse=True)
    assert shares([7 * score - 1000 for score in scores], method) == pytest.approx(shares(scores, method))
