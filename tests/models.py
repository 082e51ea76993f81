"""Real models for the tests, which skip when an extra or a model cannot be had."""

import pytest

from bm25cli import Bm25Error
from bm25cli.extras import has_extra


def needs_extra(extra):
    if not has_extra(extra):
        pytest.skip(f"the extra {extra} is not installed", allow_module_level=True)


def fetched(name, light=False):
    from bm25cli.neural.models import find_model

    try:
        return find_model(name, light=light)
    except Bm25Error as error:
        if "cannot download" not in str(error):
            raise
        pytest.skip(str(error))


def assert_adds_up(hits):
    assert hits and [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert sum(part.score for part in (*hit.terms, *hit.adjustments)) == pytest.approx(hit.score, abs=1e-8)
        assert sum(stage.share for stage in hit.stages) == pytest.approx(hit.score)
