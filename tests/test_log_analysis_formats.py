"""One line of each format: is it a log without a name, and what are its time and level?"""

import re
from datetime import UTC, datetime, timedelta

import pytest

from bm25cli.analysis.levels import LEVELS, parse_level
from bm25cli.analysis.logs import detect_log, record_cutter
from bm25cli.errors import Bm25Error
from bm25cli.kernels import clock
from bm25cli.kernels.cuts import Cuts

EPOCH = datetime(1970, 1, 1)
MS = timedelta(milliseconds=1)

# «» marks the stamp. All were written on 2026-03-14 at 15:09:26; then come milliseconds, Z if zoned, and the level.
LINES = """\
«2026-03-14T15:09:26Z» started => 0 Z unknown
«2026-03-14T23:09:26.5+08:00» WARN low disk => 500 Z warning
«2026-03-14 10:09:26.535 -0500» [INF] Serilog => 535 Z info
«2026-03-14 15:09:26,535» - app.db - ERROR - Python => 535 - error
«2026-03-14 15:09:26,535»:CRITICAL:root:Python => 535 - fatal
«Mar 14, 2026, 3:09:26 PM» INFO Java 9 => 0 - info
«Saturday, March 14, 2026 3:09:26 PM» ERROR .NET => 0 - error
«March 14, 2026 at 3:09:26 PM» ERROR Apple => 0 - error
«14-Mar-26 15:09:26» - WARNING - Python => 0 - warning
«2026-03-14 3:09:26 p.m.» ERROR Canada => 0 - error
«2026/3/14 下午3:09:26» ERROR Taiwan => 0 - error
«2026-03-14 15.09.26» ERROR Finland => 0 - error
«2026-03-14T15-09-26» ERROR dashes => 0 - error
【«2026-03-14 15:09:26»】 WARN 中文 => 0 - warning
«2026-03-14 15:09:26,535» [MainThread  ] [WARNI]  cut to five letters => 535 - warning
«2026-03-14T15:09:26Z» stdout F {"of":{"level":"info"},"level":"error"} => 0 Z error
«2026-03-14T15:09:26Z» stderr F E0314 15:09:26.535 1 a.go:1] klog in a pod => 0 Z error
«2026-03-14T15:09:26Z» {"level":50,"msg":"kubectl --timestamps"} => 0 Z error
«2026-03-14T15:09:26Z» received {"level":"error"} => 0 Z unknown
«Mar 14 15:09:26» web app[1]: {"msg":"level","level":"warn"} => 0 - warning
web-1  | {"level":"error","time":"«2026-03-14T15:09:26Z»"} => 0 Z error
{"log":"{\\"level\\":\\"warn\\"}\\n","time":"«2026-03-14T15:09:26Z»"} => 0 Z warning
timestamp='«2026-03-14T15:09:26Z»' level='error' event='structlog' => 0 Z error
{"time":"«2026-03-14T15:09:26Z»","level":" WARN"} => 0 Z warning
«2026-03-14 15:09:26,535» myapp DEBUG Python => 535 - debug
«2026-03-14 15:09:26.535» | SUCCESS  | app:main:3 - loguru => 535 - info
«2026-03-14 15:09:26.535» [pool-1 thread error] WARN  c.e.Foo - logback => 535 - warning
«2026-03-14 15:09:26.535»  INFO 1 --- [  main] o.s.b.Tomcat : Spring ERROR => 535 - info
[«2026-03-14T15:09:26,535»][WARN ][o.e.c.Node] [node-1] Elasticsearch => 535 - warning
[«2026-03-14 15:09:26,535»: ERROR/MainProcess] Celery => 535 - error
[«2026-03-14 15:09:26»] production.ERROR: Laravel => 0 - error
[«2026-03-14 15:09:26 +0000»] [7] [INFO] Gunicorn => 0 Z info
[«2026-03-14T15:09:26Z» WARN  app::db] env_logger => 0 Z warning
ERROR «2026-03-14 15:09:26,535» views Django => 535 - error
[INFO] [«2026-03-14 15:09:26»] level first => 0 - info
INFO  [main] «2026-03-14 15:09:26,535» Daemon.java:1 - Cassandra => 535 - info
web_1  | «2026-03-14 15:09:26» ERROR compose => 0 - error
E, [«2026-03-14T15:09:26.535897» #12] ERROR -- : Ruby => 535 - error
Started GET "/a" for 127.0.0.1 at «2026-03-14 15:09:26 +0000» => 0 Z unknown
«2026/03/14 15:09:26» error opening the file => 0 - unknown
«2026/03/14 15:09:26» Got ERROR from the peer => 0 - unknown
«2026/03/14 15:09:26» request failed with ERROR 5 => 0 - unknown
«2026/03/14 15:09:26» ERROR_COUNT is 0 => 0 - unknown
«2026/03/14 15:09:26» opened /var/log/ERROR => 0 - unknown
«2026/03/14 15:09:26» [crit] 7#7: *1 nginx => 0 - fatal
«2026-03-14T15:09:26.535Z»\tinfo\tapp/main.go:3\tzap error => 535 Z info
«2026-03-14T15:09:26.535Z» error: winston => 535 Z error
«2026-03-14T15:09:26.535897Z» 0 [Warning] [MY-010068] [Server] MySQL => 535 Z warning
«2026-03-14 15:09:26» 0 [Note] InnoDB: MariaDB => 0 - info
«2026-03-14 15:09:26.535 UTC» [77] LOG:  checkpoint starting => 535 Z info
«2026-03-14 15:09:26.535» CET [77] app@shop FATAL:  PostgreSQL => 535 - fatal
«2026-03-14T15:09:26.535897932Z» stderr F ERROR from a container => 535 Z error
«2026-03-14T15:09:26.535897932Z» stdout F plain words => 535 Z unknown
«2026-03-14 15:09:26» 10.0.0.1 GET /error - 80 - 10.0.0.2 IIS - 200 0 0 => 0 - unknown
«2026-03-14 15:09:26», Warning               CBS    Windows => 0 - warning
\x1b[2m«2026-03-14T15:09:26.535Z»\x1b[0m \x1b[33m WARN\x1b[0m tracing => 535 Z warning
«2026-03-14 15:09:26» \x1b[31merror\x1b[39m: colours => 0 - error
«Mar 14 15:09:26» web sshd[7]: error: no level in syslog => 0 - unknown
«Mar 14 15:09:26» web logrotate: ALERT exited => 0 - unknown
«Mar 14 15:09:26» web NetworkManager[7]: <warn>  link down => 0 - warning
«Mar 14 15:09:26» web dockerd[7]: time="2020-01-01T00:00:00Z" level=error msg="x" => 0 - error
«2026-03-14T15:09:26+0000» web systemd[1]: Failed with ERROR => 0 Z unknown
<11>«Mar 14 15:09:26» web app: RFC 3164 => 0 - error
<165>1 «2026-03-14T15:09:26.535Z» web app - ID47 RFC 5424 => 535 Z notice
[«Sat Mar 14 15:09:26 2026»] usb 1-1: dmesg error => 0 - unknown
[«Sat Mar 14 15:09:26.535897 2026»] [core:error] [pid 7] Apache => 535 - error
«Sat Mar 14 15:09:26 UTC 2026» backup done => 0 Z unknown
10.0.0.1 - bob [«14/Mar/2026:08:09:26 -0700»] "GET /ERROR HTTP/1.1" 500 2 => 0 Z unknown
[«14/Mar/2026 15:09:26»] "GET / HTTP/1.1" 200 5 => 0 - unknown
«14-Mar-2026 15:09:26.535» SEVERE [main] Tomcat => 535 - error
«Mar 14, 2026 3:09:26 PM» com.example.App main => 0 - unknown
W«0314 15:09:26.535897»    7 main.go:3] glog error => 535 - warning
E«20260314 15:09:26.535897» 7 main.cc:3] glog => 535 - error
7:M «14 Mar 2026 15:09:26.535» # Redis => 535 - warning
«03-14 15:09:26.535»  1702  2395 E Tag: Android => 535 - error
«260314 150926» 148 WARN dfs.DataNode: HDFS => 0 - warning
«26/03/14 15:09:26» INFO executor.Executor: Spark => 0 - info
[I «260314 15:09:26» web:1] Tornado => 0 - info
«14.03.2026 15:09:26» INFO German => 0 - info
«03/14/2026 03:09:26 PM» ERROR American => 0 - error
«14/03/2026 16:09:26 +0100» ERROR British => 0 Z error
«2026年3月14日 15:09:26» [错误] 连接超时 => 0 - error
«2026年03月14日 15时09分26秒» WARN 磁盘 => 0 - warning
«2026年3月14日 下午3:09:26» 启动 => 0 - unknown
«1773500966.535» INFO epoch => 535 Z info
«1773500966535» ERROR epoch => 535 Z error
type=SYSCALL msg=audit(«1773500966.535»:42): arch=c000003e => 535 Z unknown
time="«2026-03-14T15:09:26Z»" level=warning msg="level=error" => 0 Z warning
msg="a level=error" lvl=dbug ts=«2026-03-14T15:09:26.535Z» => 535 Z debug
{"level":"error","ts":«1773500966.5358»,"msg":"zap"} => 535 Z error
{"level":"info","ts":«1.7735009665358e+09»,"msg":"zap"} => 535 Z info
{"level":40,"time":«1773500966535»,"msg":"pino"} => 535 Z warning
{"user": {"level": "error", "time": 1600000000}, "@timestamp": "«2026-03-14T15:09:26Z»"} => 0 Z unknown
{"msg":"\\"level\\":\\"error\\"","log":{"level":"debug"},"time":"«2026-03-14 15:09:26»"} => 0 - debug
{"t":{"$date":"«2026-03-14T15:09:26.535+00:00»"},"s":"W","c":"NETWORK"} => 535 Z warning
{"@t":"«2026-03-14T15:09:26Z»","@mt":"Serilog"} => 0 Z info
{"__REALTIME_TIMESTAMP":"«1773500966535897»","PRIORITY":"3"} => 535 Z error
{"log":"2020-01-01 00:00:00 WARN x\\n","stream":"stdout","time":"«2026-03-14T15:09:26Z»"} => 0 Z warning"""


def first_record(text, name=b"", patterns=()):
    cuts = Cuts()
    record_cutter(detect_log(name, text, patterns)).cut(text, cuts)
    _, _, stamp, marks = cuts.passages[:4]
    return text[cuts.spans[0] : cuts.spans[1]].decode(), stamp, marks >> clock.KIND_SHIFT, LEVELS[marks & 7]


def moment(stamp, kind, modified=datetime(2026, 6, 1), day_first=False):
    return EPOCH + MS * clock.instant(stamp, kind, (modified - EPOCH) // MS, day_first)


@pytest.mark.parametrize("case", LINES.split("\n"))
def test_format(case):
    marked, expected = case.split(" => ")
    ms, zoned, expected_level = expected.split()
    span, stamp, kind, level = first_record(marked.replace("«", "").replace("»", "").encode() + b"\n")
    assert span == marked[marked.index("«") + 1 : marked.index("»")]
    assert moment(stamp, kind) == datetime(2026, 3, 14, 15, 9, 26, 1000 * int(ms))
    assert (kind in (clock.UTC, clock.EITHER_ORDER_UTC), level) == (zoned == "Z", expected_level)


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
@pytest.mark.parametrize("case", LINES.split("\n"))
def test_a_no_break_space_in_a_stamp_is_a_space(case, space):
    before, stamp, after = re.split("[«»]", case.partition(" => ")[0])
    unbroken = stamp.replace(" ", space)
    plain = first_record(f"{before}{stamp}{after}\n".encode())
    assert first_record(f"{before}{unbroken}{after}\n".encode()) == (unbroken, *plain[1:])


def test_a_line_copied_from_a_web_page_keeps_its_level():
    line = "web 2026-03-14 15:09:26 [main] WARN low disk\n".replace(" ", "\xa0")
    assert first_record(line.encode())[::3] == ("2026-03-14\xa015:09:26", "warning")


def test_a_time_of_day_alone_starts_a_record_without_a_time():
    assert first_record(b"[15:09:26 WRN] Serilog\n") == ("15:09:26", 0, clock.UNDATED, "warning")


def test_java_util_logging_has_the_level_on_the_second_line():
    header = b"Mar 14, 2026 3:09:26 PM com.example.App main\n"
    assert first_record(header + b"SEVERE: it broke\n")[3] == "error"
    assert first_record(header + b"Error: it broke\n")[3] == "unknown"


@pytest.mark.parametrize(
    ("label", "level"),
    [
        *(("Fatal error:", "fatal"), ("Parse error:", "fatal"), ("Recoverable fatal error:", "error")),
        *(("Warning:", "warning"), ("Deprecated:", "notice"), ("parse errors are", "unknown"), ("", "unknown")),
    ],
)
def test_the_labels_of_php(label, level):
    assert first_record(f"[14-Mar-2026 15:09:26 UTC] PHP {label}  x\n".encode())[3] == level


def test_a_column_of_levels_is_learnt_from_the_head():
    text = b"".join(b"2026-03-14 15:09:26 %s said so\n" % level for level in (b"error", b"info", b"info", b"warn"))
    assert first_record(text)[3] == "error"
    assert first_record(b"2026-03-14 15:09:26 error opening it\n" * 4)[3] == "unknown"


@pytest.mark.parametrize(
    ("line", "modified", "year"),
    [
        (b"Dec 31 23:59:59", datetime(2026, 1, 3), 2025),
        (b"Jan  1 00:00:01", datetime(2026, 1, 3), 2026),
        (b"Jan  1 07:00:00", datetime(2025, 12, 31, 23), 2026),  # east of Greenwich
        (b"Feb 29 12:00:00", datetime(2026, 3, 3), 2024),
    ],
)
def test_the_year_comes_from_the_mtime(line, modified, year):
    _, stamp, kind, _ = first_record(line + b" web cron[1]: ran\n")
    assert moment(stamp, kind, modified) == datetime.strptime(f"{year} {line.decode()}", "%Y %b %d %H:%M:%S")


def test_day_and_month_are_decided_at_query_time():
    stamps = [first_record(date + b"/2026 10:00:00 x\n")[1:3] for date in (b"01/02", b"01/13", b"13/01")]
    assert [clock.order_evidence(stamp) for stamp, _ in stamps] == [0, 1, 2]
    assert moment(*stamps[0]) == datetime(2026, 1, 2, 10)
    assert moment(*stamps[0], day_first=True) == datetime(2026, 2, 1, 10)


def test_the_calendar_agrees_with_the_standard_library():
    for days in range(0, 60_000, 7):
        day = datetime.fromtimestamp(0, UTC) + timedelta(days)
        assert clock.days_since_1970(day.year, day.month, day.day) == days


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("%d|%m|%Y %I.%M.%S %p", b"14|03|2026 03.09.26 PM x"),
        ("%*at=%Y%m%d.%H%M%S", b"job 7 at=20260314.150926 x"),
        ("<%l> %B %e %Y, %H:%M:%S.%f %z", b"<warn> March 14 2026, 16:09:26.000 +0100 x"),
        ("%k%d~%m~%y %T", b'{"time": "14~03~26 15:09:26"}'),
    ],
)
def test_a_users_pattern(pattern, line):
    assert moment(*first_record(line, patterns=[pattern])[1:3]) == datetime(2026, 3, 14, 15, 9, 26)


@pytest.mark.parametrize("pattern", ["", "text", "%Q", "%Y %", "%d %T", "%o %T", "%T %*", "%F\n%T", "%T" * 200])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(Bm25Error, match="log format"):
        detect_log(b"main.c", b"", [pattern])


def test_level_names():
    assert [parse_level(name) for name in LEVELS[1:]] == list(range(1, 8))
    assert [parse_level(name) for name in ("WARN", "err", "Critical", "errors")] == [5, 6, 7, 6]
    with pytest.raises(Bm25Error, match="warning"):
        parse_level("loud")
