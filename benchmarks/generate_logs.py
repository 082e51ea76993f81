"""Writes seeded, realistic logs: python benchmarks/generate_logs.py OUT --megabytes 1000 --files 4 --seed 1

The files take turns among four formats (log4j, Python logging, logfmt, glog), or are all JSON lines with --json.
Each covers the same week. About one record in 200,000 holds the code ERR_CARD_4417.
"""

from __future__ import annotations

import argparse
import json
import random
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

END = datetime(2026, 3, 8, tzinfo=UTC)
SPAN = timedelta(days=7)
RARE_EVERY_BYTES = 28_000_000
BATCH = 2000

# Most frequent first: level, logger, message.
EVENTS = """\
INFO http.access {method} {route} status={status} bytes={number} took={ms}ms client={ip} request={hex}
INFO http.access {method} {route}/{id} status={status} took={ms}ms client={ip} user={user}
DEBUG cache.store cache hit for key session:{hex} with {small} seconds left to live
INFO orders.service order {id} created for user {user} with {small} items, total {price} EUR
DEBUG db.pool acquired connection {small} to {host}:5432 after waiting {ms} ms
INFO auth.session user {user} signed in from {ip} with session {uuid}
INFO queue.consumer processed message from topic {topic} partition {small} at offset {id} in {ms} ms
DEBUG cache.store cache miss for key product:{number}, loading it from the database
INFO payments.gateway payment of {price} EUR for order {id} authorised, reference {hex}
WARN db.query slow query on table {table} took {number} ms and read {id} rows
INFO storage.blocks received block blk_{long} of size {id} from {ip}:{port}
INFO scheduler.jobs job {job} finished in {ms} ms, next run in {small} minutes
WARN http.client request to {host} timed out after {number} ms, retrying (attempt {small})
INFO mail.sender sent the receipt for order {id} to {user}@example.com
DEBUG grpc.channel keepalive ping to {ip}:{port} acknowledged in {ms} ms
INFO inventory.stock reserved {small} units of sku-{number} in warehouse {region}
WARN auth.session failed password for user {user} from {ip} port {port}
INFO search.indexer indexed {number} documents into shard {small} of {table}
ERROR http.client connection refused by {ip}:{port} errno=111 while calling {route}
INFO runtime.gc young collection freed {ms} MB in a pause of {small} ms
WARN limits.rate rate limit exceeded for client {ip}: {number} requests in the last minute
INFO storage.files uploaded /var/data/{table}/{hex}.parquet to the bucket in {region}
ERROR http.proxy upstream {host} answered HTTP 503 for {method} {route} request={hex}
INFO cluster.members node {host} joined the cluster in {region} with {small} peers
WARN queue.consumer consumer lag on topic {topic} has grown to {number} messages
ERROR orders.service unhandled exception while processing order {id} request={hex}
INFO auth.tokens refreshed the access token of user {user}, valid for {number} seconds
WARN db.pool pool exhausted: {small} callers are waiting for a connection to {host}
ERROR db.query deadlock detected on table {table}, transaction {id} rolled back
INFO config.loader reloaded the configuration from /etc/shop/{job}.yaml at revision {hex}
ERROR payments.gateway card declined for order {id}: ERR_CARD_4410 insufficient funds
WARN storage.disk disk usage on {host} is above the soft limit, {number} MB remain
ERROR db.query E11000 duplicate key error in collection {table} for id {hex}
WARN tls.certificates the certificate of {host} expires in {small} days
ERROR reports.export ORA-00942: table or view does not exist in job {job}
INFO orders.service 订单 {id} 已发货，仓库 {region}，耗时 {ms} 毫秒
ERROR storage.files access denied (0x80070005) opening /mnt/share/{table}/{number}.csv
WARN cluster.members heartbeat from {ipv6} missed {small} times, marking it suspect
ERROR scheduler.jobs unhandled exception in job {job} after {number} ms
FATAL runtime.memory out of memory: could not allocate {id} bytes, shutting down worker {small}"""
RARE_EVENT = "ERROR payments.gateway card declined for order {id}: ERR_CARD_4417 issuer unavailable"

JAVA_TRACE = """
java.lang.IllegalStateException: the order could not be loaded
\tat com.example.shop.orders.OrderService.load(OrderService.java:214)
\tat com.example.shop.orders.OrderController.show(OrderController.java:58)
\tat java.base/java.lang.Thread.run(Thread.java:840)
Caused by: java.net.SocketTimeoutException: Read timed out
\tat com.example.shop.db.Connection.read(Connection.java:131)
\t... 3 more"""
PYTHON_TRACE = """
Traceback (most recent call last):
  File "/srv/shop/worker.py", line 88, in run
    result = handler(message)
  File "/srv/shop/orders.py", line 41, in handle
    customer = customers[order.customer_id]
KeyError: 'customer_id'"""
GO_TRACE = """
goroutine 118 [running]:
example.com/shop/orders.(*Service).Load(0xc000132000, 0x0)
\t/src/shop/orders/service.go:214 +0x1d
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3285 +0x4b4"""

# File name, strftime pattern up to the minute, line, stack trace. `\0` stands for the time.
Layout = tuple[str, str, Callable[[str, str, str], str], str]
TEXT_LAYOUTS: list[Layout] = [
    ("shop", "%Y-%m-%d %H:%M:", lambda level, name, text: f"\0 {level:5} [exec-{{small}}] {name}: {text}", JAVA_TRACE),
    ("worker", "%Y-%m-%d %H:%M:", lambda level, name, text: f"\0 - {name} - {level} - {text}", PYTHON_TRACE),
    (
        "gateway",
        "%Y-%m-%dT%H:%M:",
        lambda level, name, text: f'ts=\0Z level={level.lower()} at={name} msg="{text}"',
        "",
    ),
    (
        "agent",
        "%m%d %H:%M:",
        lambda level, name, text: f"{glog_letter(level)}\0 {{port}} {name}.go:73] {text}",
        GO_TRACE,
    ),
]


def glog_letter(level: str) -> str:
    return "I" if level == "DEBUG" else level[0]


def json_line(level: str, name: str, text: str) -> str:
    fields = {"level": level.lower(), "logger": name, "msg": text}
    if "unhandled" in text:
        fields["stack"] = JAVA_TRACE.strip()
    return '{"time":"\0Z",' + json.dumps(fields, ensure_ascii=False, separators=(",", ":"))[1:]


JSON_LAYOUT: Layout = ("events", "%Y-%m-%dT%H:%M:", json_line, "")


def value_makers(rng: random.Random) -> dict[str, Callable[[], object]]:
    bits, uniform = rng.getrandbits, rng.random

    def skewed(values: list[str]) -> Callable[[], str]:
        return lambda: values[int(len(values) * uniform() ** 3)]

    def uuid() -> str:
        digits = f"{bits(128):032x}"
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"

    syllables = [
        "al",
        "be",
        "cor",
        "da",
        "el",
        "fi",
        "gus",
        "ha",
        "ir",
        "jo",
        "ka",
        "li",
        "mar",
        "no",
        "os",
        "pe",
        "ru",
    ]
    routes = ["orders", "products", "cart", "users", "search", "payments", "reviews", "shipments", "coupons"]
    return {
        "method": skewed(["GET", "GET", "POST", "PUT", "DELETE"]),
        "route": skewed([f"/api/v{version}/{route}" for version in (2, 1) for route in routes]),
        "status": skewed(["200"] * 12 + ["201", "204", "302", "304", "400", "401", "404", "500"]),
        "ip": skewed([f"10.{bits(4)}.{bits(8)}.{bits(8)}" for _ in range(20_000)]),
        "ipv6": skewed([f"2001:db8:{bits(16):x}::{bits(12):x}" for _ in range(200)]),
        "user": skewed(["".join(rng.choices(syllables, k=3)) + rng.choice(["", str(bits(6))]) for _ in range(20_000)]),
        "host": skewed([f"{role}-{number:02}.internal" for number in range(30) for role in ("db", "api", "cache")]),
        "topic": skewed(["orders.created", "payments.settled", "stock.changed", "mail.outgoing"]),
        "table": skewed(routes),
        "job": skewed(["expire_carts", "sync_stock", "send_digests", "rebuild_sitemap", "daily_report"]),
        "region": skewed(["eu-west-1", "eu-central-1", "us-east-2", "ap-south-1"]),
        "small": lambda: 1 + bits(5),
        "ms": lambda: 1 + int(900 * uniform() ** 4),
        "number": lambda: 100 + bits(14),
        "port": lambda: 32768 + bits(14),
        "id": lambda: 1_000_000 + bits(23),
        "long": lambda: bits(64) - (1 << 63),
        "price": lambda: f"{bits(15) / 100:.2f}",
        "hex": lambda: f"{bits(48):012x}",
        "uuid": uuid,
    }


def batches(layout: Layout, size: int, rng: random.Random) -> Iterator[bytes]:
    """Whole records, `size` bytes of them or a record more."""
    _, minute_pattern, line_of, trace = layout
    makers = value_makers(rng)

    def prepared(event: str) -> tuple[str, list[Callable[[], object]]]:
        line = line_of(*event.split(" ", 2)) + (trace if "unhandled" in event else "") + "\n"
        return re.sub(r"\{\w+\}", "%s", line), [makers[name] for name in re.findall(r"\{(\w+)\}", line)]

    events = [prepared(event) for event in EVENTS.splitlines()]
    weights = list(accumulate(rank**-1.25 for rank in range(1, len(events) + 1)))
    span_ms = SPAN // timedelta(milliseconds=1)
    written, minute, minute_text = 0, -1, ""
    next_rare = rng.randrange(min(size, RARE_EVERY_BYTES) // 2 + 1)
    while written < size:
        records = []
        for event in rng.choices(events, cum_weights=weights, k=BATCH):
            if written >= size:
                break
            if written >= next_rare:
                event = prepared(RARE_EVENT)
                next_rare += RARE_EVERY_BYTES // 2 + rng.randrange(RARE_EVERY_BYTES)
            this_minute, ms = divmod(written * span_ms // size, 60_000)
            if this_minute != minute:
                minute = this_minute
                minute_text = (END - SPAN + timedelta(minutes=minute)).strftime(minute_pattern)
            line = event[0] % tuple([make() for make in event[1]])
            records.append(line.replace("\0", f"{minute_text}{ms // 1000:02}.{ms % 1000:03}").encode())
            written += len(records[-1])
        yield b"".join(records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--files", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    layouts = [JSON_LAYOUT] if arguments.json else TEXT_LAYOUTS
    size = int(arguments.megabytes * 1_000_000 / arguments.files)
    for number in range(arguments.files):
        copy, turn = divmod(number, len(layouts))
        name = f"{layouts[turn][0]}{f'-{copy + 1}' if copy else ''}.{'jsonl' if arguments.json else 'log'}"
        with (arguments.out / name).open("wb") as file:
            file.writelines(batches(layouts[turn], size, random.Random(f"{arguments.seed}/{number}")))


if __name__ == "__main__":
    main()
