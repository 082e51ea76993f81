import time
from datetime import UTC, datetime, timedelta

import pytest

from bm25cli.errors import Bm25Error
from bm25cli.search.logs.moments import parse_moment
from bm25cli.search.logs.zones import zone

NOW = datetime(2026, 3, 14, 20, 30, tzinfo=UTC)  # the 15th in the zone below


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("now", "2026-03-15T04:30+08:00"),
        ("2h", "2026-03-15T02:30+08:00"),
        ("90m", "2026-03-15T03:00+08:00"),
        ("1h 30min", "2026-03-15T03:00+08:00"),
        ("3 days ago", "2026-03-12T04:30+08:00"),
        ("2小时前", "2026-03-15T02:30+08:00"),
        ("Today", "2026-03-15T00:00+08:00"),
        ("yesterday 2:00 pm", "2026-03-14T14:00+08:00"),
        ("14:00", "2026-03-15T14:00+08:00"),
        ("2026-03-01", "2026-03-01T00:00+08:00"),
        ("2026/3/1", "2026-03-01T00:00+08:00"),
        ("2026年3月1日", "2026-03-01T00:00+08:00"),
        ("2026年3月1日14时05分", "2026-03-01T14:05+08:00"),
        ("2026-03-01 14:00", "2026-03-01T14:00+08:00"),
        ("2026-03-01 14:00:05,250", "2026-03-01T14:00:05.250+08:00"),
        ("2026-03-01T14:00:05Z", "2026-03-01T14:00:05Z"),
        ("2026-03-01T14:00:05-05:00", "2026-03-01T19:00:05Z"),
        ("last week", "2026-03-08T04:30+08:00"),
        ("past 2 hours", "2026-03-15T02:30+08:00"),
        ("an hour ago", "2026-03-15T03:30+08:00"),
        ("2 months ago", "2026-01-14T04:30+08:00"),
        ("1y", "2025-03-15T04:30+08:00"),
        ("2026-02", "2026-02-01T00:00+08:00"),
        ("yesterday noon", "2026-03-14T12:00+08:00"),
        ("midnight", "2026-03-15T00:00+08:00"),
        ("friday", "2026-03-13T00:00+08:00"),
        ("Mon 9am", "2026-03-09T09:00+08:00"),
        ("２０２６－０３－０１", "2026-03-01T00:00+08:00"),
        ("Mar  1 14:00:05", "2026-03-01T14:00:05+08:00"),
        ("dec 31 23:00", "2025-12-31T23:00+08:00"),
        ("1 March 2026", "2026-03-01T00:00+08:00"),
        ("March 1, 2026", "2026-03-01T00:00+08:00"),
        ("[01/Mar/2026:14:00:05 +0000]", "2026-03-01T14:00:05Z"),
        ("Sun, 01 Mar 2026 14:00:05 GMT", "2026-03-01T14:00:05Z"),
        ("13/02/2026", "2026-02-13T00:00+08:00"),
        ("20260301", "2026-03-01T00:00+08:00"),
        ("@1773500966", "2026-03-14T15:09:26Z"),
    ],
)
def test_moments(text, expected):
    assert parse_moment(text, zone("+08:00"), end=False, now=NOW) == datetime.fromisoformat(expected)


def test_an_end_includes_the_whole_day_but_no_more_of_a_time():
    assert parse_moment("yesterday", UTC, end=True, now=NOW) == datetime(2026, 3, 13, 23, 59, 59, 999_000, UTC)
    assert parse_moment("2026-02", UTC, end=True) == datetime(2026, 2, 28, 23, 59, 59, 999_000, UTC)
    assert parse_moment("2026-03-01 14:00", UTC, end=True) == datetime(2026, 3, 1, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["", "soon", "last ago", "5", "2 moons", "2026-02-30", "2026-13", "25:00", "9" * 30 + "d", "0001-01-01"]
)
def test_nonsense_is_refused_with_examples(text):
    with pytest.raises(Bm25Error, match="2026-03-01"):
        parse_moment(text, zone("+08:00"), end=False)


def test_an_ambiguous_date_offers_both_readings():
    with pytest.raises(Bm25Error, match="2026-01-02 or 2026-02-01"):
        parse_moment("01/02/2026", UTC, end=False)


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "../etc", "Europe", "+25:00"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(Bm25Error, match="time zone"):
        zone(name)


@pytest.fixture
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield
    time.tzset()


def test_the_local_zone_follows_daylight_saving(in_berlin):
    local, berlin = zone(None), zone("Europe/Berlin")
    for start in (datetime(2026, 3, 28, 22, tzinfo=UTC), datetime(2026, 10, 24, 22, tzinfo=UTC)):
        for moment in (start + timedelta(minutes=30 * step) for step in range(12)):
            assert moment.astimezone(local).isoformat() == moment.astimezone(berlin).isoformat()
    after_the_change = datetime(2026, 3, 29, 2, tzinfo=UTC)
    assert parse_moment("2h", local, end=False, now=after_the_change).isoformat() == "2026-03-29T01:00:00+01:00"
