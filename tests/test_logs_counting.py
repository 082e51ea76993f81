"""--group, --histogram and the footers that count."""

import gzip
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from bm25cli import Index
from bm25cli.search.logs import counting, groups, histogram, occurrences

START = datetime(2026, 3, 1, tzinfo=UTC)
KINDS = {
    "refused": "ERROR connection to 10.0.{}.7 refused",
    "slow": "WARN slow query took {} ms",
    "served": "INFO served order {} to 10.7.0.0",
}


def line(seconds, text):
    return f"{START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ} {text}\n"


@pytest.fixture
def events(tree):
    """The second and the kind of each record, in a live log and a rotated one."""
    rng = random.Random(5)
    chosen = list(zip(range(0, 6000, 3), rng.choices(list(KINDS), (1, 3, 9), k=2000), strict=True))
    lines = [line(second, KINDS[kind].format(rng.randrange(2))) for second, kind in chosen]
    tree({"app.log.1.gz": gzip.compress("".join(lines[:1200]).encode()), "app.log": "".join(lines[1200:])})
    return chosen


def test_groups_count_everything_with_their_first_and_last_time(bm25, events):
    hits = bm25("", "--group", "--json", "--tz", "UTC").hits
    for hit, kind in zip(hits, ("served", "slow", "refused"), strict=True):
        times = [(START + timedelta(seconds=second)).isoformat() for second, each in events if each == kind]
        assert (hit["count"], hit["first"], hit["last"], hit["time"]) == (len(times), times[0], times[-1], times[-1])
    assert hits[1]["template"] == "WARN slow query took <*> ms"
    assert bm25("", "--group", "--json", "--tz", "UTC", "-k", "1").hits == hits[:1]


def test_a_group_has_the_score_of_its_best_record(bm25, events):
    best = bm25("connection refused slow", "--json").hits[0]
    first, second = bm25("connection refused slow", "--json", "--group").hits
    assert {key: first[key] for key in best} == best
    assert "slow" in second["text"]


def test_a_group_in_a_pipe_and_on_a_terminal(bm25):
    text = line(0, "ERROR disk 1 failed") + line(60, "ERROR disk 2 failed")
    row = "2:2026-03-01T00:01:00Z ERROR disk 2 failed\tcount=2"
    row += "\tfirst=2026-03-01T00:00:00+00:00\tlast=2026-03-01T00:01:00+00:00"
    assert bm25("disk", "--group", "--tz", "UTC", stdin=text).lines == [row]
    screen = bm25("disk", "--group", "--tz", "UTC", "-p", stdin=text).screen
    for part in ("2×", "first 2026-03-01 00:00:00, last 2026-03-01 00:01:00 UTC", "disk * failed", "disk 2 failed"):
        assert part in screen


def test_levels_and_exceptions_keep_groups_apart(bm25):
    traces = ["KeyError: 1", "OSError: 2", "KeyError: 3"]
    text = "".join(line(1, f"ERROR failed\nTraceback (most recent call last):\n  x\n{each}") for each in traces)
    assert [hit["count"] for hit in bm25("failed", "--group", "--json", stdin=text).hits] == [2, 1]
    text = "".join(f'{{"level":{level},"time":1773500966535,"msg":"retry"}}\n' for level in (30, 50, 30))
    assert [hit["level"] for hit in bm25("retry", "--group", "--json", stdin=text).hits] == ["info", "error"]


def test_the_last_cause_keeps_groups_apart(bm25):
    causes = ["a.IOException: 1", "a.DiskError$Full", "a.IOException: 2", "a.NoErrors"]
    text = "".join(line(1, f"ERROR failed\na.WrapperException\n\tat b\nCaused by: {each}") for each in causes)
    assert sorted(hit["count"] for hit in bm25("failed", "--group", "--json", stdin=text).hits) == [1, 1, 2]


@pytest.mark.parametrize("every", [1, 10, 100])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_records_are_grouped_however_they_are_read(tree, every, encoding):
    text = "".join(line(at, f"WARN slow {at}" if at % every == 0 else "INFO served") for at in range(1000))
    with Index(tree({"a.log": text.encode(encoding)})) as index:
        groups = [hit.group for hit in index.search("slow", group=True)]
    assert [(group.template, group.count) for group in groups] == [("WARN slow <*>", 1000 // every)]


@pytest.mark.parametrize("count", [3, 1000])
def test_records_that_have_changed_since_indexing_are_left_out(tree, count):
    text = "".join(line(at, f"WARN slow {at}") for at in range(count))
    with Index(tree({"a.log": text, "b.log": text})) as index:
        assert [hit.group.count for hit in index.search("slow", group=True)] == [2 * count]
        tree({"a.log": text.replace("slow", "fast"), "b.log": text + line(count, "WARN slow 0")})
        results = index.search("slow", group=True, refresh=False)
        assert [hit.group.count for hit in results] == [count]
        assert "a.log: it has changed" in results.notes[0]


def test_lines_that_are_no_log_are_grouped_too(bm25):
    (hit,) = bm25("copied", "--group", "--json", stdin="copied 1 file\nnothing\ncopied 2 file\n").hits
    assert (hit["count"], hit["first"]) == (2, None)


def test_groups_past_the_limit_are_still_counted(tree, monkeypatch):
    monkeypatch.setattr(groups, "MAX_GROUPS", 2)
    root = tree({"a.log": "".join(line(0, "INFO " + "word " * count) for count in range(1, 6))})
    results = Index(root).search("word", group=True)
    assert sorted(hit.group.count for hit in results) == [1, 1, 3]
    assert "kinds of record" in results.notes[0]


@pytest.mark.parametrize("query", ["", "slow", "10.0.0.7", '"query took 1"'])
def test_counting_in_stretches_agrees_with_the_search(tree, events, monkeypatch, query):
    monkeypatch.setattr(counting, "_FIRST_STRETCH", 1)
    monkeypatch.setattr(counting, "_ROUND", 4)
    monkeypatch.setattr(counting, "_LARGEST_ROUND", 64)
    monkeypatch.setattr(groups, "_MAX_REMEMBERED_BYTES", 300)
    window = {"since": "2026-03-01 00:10Z", "require_all": True, "top": None}
    with Index(tree()) as index:
        times = [hit.time for hit in index.search(query, sort="time", **window)]
        found = index.occurrences(query, **window)
        assert (found.count, found.first, found.last) == (len(times), times[0], times[-1])
        assert sum(hit.group.count for hit in index.search(query, group=True, **window)) == len(times)
        for bucket in index.histogram(query, **window).buckets:
            assert bucket.count == sum(bucket.start <= time < bucket.end for time in times)


def test_a_file_found_by_its_name_counts_once(tree, events, monkeypatch):
    monkeypatch.setattr(counting, "_FIRST_STRETCH", 1)
    monkeypatch.setattr(counting, "_ROUND", 1)
    hits = Index(tree({"slow.md": "notes"})).search("slow", group=True)
    assert [hit.group.count for hit in hits if not hit.is_record] == [1]


@pytest.mark.parametrize(
    "search",
    [
        ["refused"],
        ['"slow query"'],
        ["10.7"],
        ["notes", "--any"],
        ["", "--level", "warn"],
        ["order", "--not", "10.7.0"],
    ],
)
def test_counts_by_runs_of_records_agree_with_the_rows(bm25, tree, events, search):
    notes = "refused\nquery slow\na slow query, refused\norder 10.7\n"
    tree({"app/notes.txt": notes, "app/b.log": line(0, "WARN slow query refused order") * 3, "z.txt": notes})
    rows = Counter(row.partition(":")[0] for row in bm25(*search, "--sort", "path", "--all").lines)
    assert bm25(*search, "-c").lines == [f"{path}:{count}" for path, count in rows.items()] != []


def test_exact_patterns_are_counted_too(bm25, events):
    count = sum(kind == "slow" for _, kind in events)
    for view in ("--group", "--histogram"):
        assert sum(hit["count"] for hit in bm25("-F", "slow query", view, "--json").hits) == count


def test_histogram_rows_and_json(bm25, events):
    counts = Counter(second // 300 for second, kind in events if kind == "slow")
    rows = [f"{(START + timedelta(minutes=5 * at)).isoformat()}\t{counts[at]}" for at in range(20)]
    assert bm25("slow query", "--histogram", "--tz", "UTC").lines == rows
    first = bm25("slow", "--histogram", "--json", "--tz", "+05:45").hits[0]
    assert first == {
        "start": "2026-03-01T05:45:00+05:45",
        "end": "2026-03-01T05:50:00+05:45",
        "count": counts[0],
        "levels": {"warning": counts[0]},
    }
    nothing = bm25("slow refused", "--histogram")
    assert (nothing.status, nothing.stdout) == (1, "")


@pytest.mark.parametrize("columns", [60, 80, 160])
def test_the_drawing_fits_the_terminal(bm25, events, columns):
    screen = bm25.terminal("", "--histogram", "--tz", "UTC", columns=columns).screen.splitlines()
    assert screen[0].startswith("2,000 hits")
    assert screen[2].startswith("Sun 2026-03-01 00:00  100 │███")
    assert max(map(len, screen[2:-1])) <= columns
    assert "5 minutes a row" in screen[-1]


@pytest.mark.parametrize("seconds", [0, 20, 4000, 90_000, 9e5, 4e6, 3e7, 2e8, 9e8])
def test_buckets_tile_any_span(tree, seconds):
    root = tree({"a.log": "".join(line(seconds * at // 99, "INFO x") for at in range(100))})
    buckets = Index(root).histogram("", tz="Europe/Berlin").buckets
    assert len(buckets) <= histogram.MOST_BUCKETS + 1
    assert [each.end for each in buckets[:-1]] == [each.start for each in buckets[1:]]
    times = [START + timedelta(seconds=seconds * at // 99) for at in range(100)]
    assert [each.count for each in buckets] == [
        sum(each.start <= time < each.end for time in times) for each in buckets
    ]


def test_a_repeated_hour_has_two_rows(bm25):
    text = "".join(f"2026-10-25T{hour:02}:10:00Z INFO x\n" for hour in range(20))
    rows = bm25("x", "--histogram", stdin=text, env={"TZ": "Europe/Berlin"}).lines
    assert rows[:2] == ["2026-10-25T02:00:00+02:00\t1", "2026-10-25T02:00:00+01:00\t1"]


def test_a_window_shows_its_quiet_stretches(bm25):
    text = line(0, "INFO up") + line(300, "ERROR boom") + line(1200, "INFO up")
    counts = [hit["count"] for hit in bm25("boom", "--histogram", "--json", "--since", "2020-01-01", stdin=text).hits]
    assert counts == [0] * 5 + [1] + [0] * 15


def test_a_histogram_needs_times(bm25, tree):
    tree({"notes.txt": "boom"})
    assert "recognised as a log" in bm25("boom", "--histogram").stderr
    tree({"a.log": line(0, "ERROR boom"), "b.log": "ERROR boom\n"})
    outcome = bm25("boom", "--histogram")
    assert (outcome.status, len(outcome.lines), "1 hit that has no time" in outcome.stderr) == (0, 1, True)


def test_a_code_lookup_ends_with_how_often_and_when(bm25, tree):
    tree({"a.log": "".join(line(60 * at, f"ERROR ERR_CARD_441{7 + at % 2} declined") for at in range(30))})
    screen = bm25.terminal("ERR_CARD_4417", "--tz", "UTC").screen
    assert screen.endswith("It occurred 15 times: first 2026-03-01 00:00:00, last 2026-03-01 00:28:00 UTC.\n")


def test_quick_counting_stops_early(tree, events, monkeypatch):
    monkeypatch.setattr(occurrences, "_QUICK_COUNT", 100)
    found = Index(tree()).occurrences("served", quick=True)
    assert (found.count, found.is_complete, found.last) == (100, False, None)


def test_an_empty_result_shows_the_window_beside_the_range(bm25, events):
    arguments = ("refused", "--since", "2026-03-02", "--until", "2026-03-03", "--tz", "UTC")
    for said in (bm25(*arguments).stderr, bm25.terminal(*arguments).screen, bm25(*arguments, "--histogram").stderr):
        assert "from 2026-03-02 00:00:00 to 2026-03-03 23:59:59 UTC" in said
        assert "from 2026-03-01 00:00:00 to 2026-03-01 01:39:57 UTC" in said
    count = sum(kind == "refused" for _, kind in events)
    assert f"Outside the window: {count} hits" in bm25.terminal(*arguments).screen
    assert bm25(*arguments, "-q").stderr == ""


def test_a_path_in_place_of_the_query_is_pointed_out(bm25, events):
    assert "put an empty query" in bm25.terminal("app.log", "--level", "error").screen
