"""The lines of an input file, whatever its encoding and line ends, gzipped or not."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import Any

from bm25cli.errors import Bm25Error
from bm25cli.sources.encoding import detect_encoding
from bm25cli.sources.reader import BytesSource

HEAD_BYTES = 4 << 20  # the encoding is told from these
LONGEST_LINE = 64 << 20


def numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, without their ends. `path` may be a pipe."""
    try:
        with gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb", buffering=0) as file:
            stream = io.BufferedReader(file, HEAD_BYTES)
            encoding = detect_encoding(BytesSource(stream.peek()))
            if encoding is None:
                raise Bm25Error(f"{path} is not text; save it as plain text in UTF-8")
            text = io.TextIOWrapper(stream, encoding)
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise fault(path, number, f"a line may have at most {LONGEST_LINE:,} characters", line)
                line = line.lstrip("\ufeff").rstrip("\n\x1a")
                if line and not line.isspace():
                    yield number, line
    except UnicodeDecodeError as error:
        raise Bm25Error(f"{path} has bytes that are not {error.encoding}; save it as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Bm25Error(f"{path} is not a whole gzip file ({error}); fetch or compress it again") from None


def fault(path: str, number: int, problem: str, line: str) -> Bm25Error:
    return Bm25Error(f"{path}:{number}: {problem}\nThe line reads: {line.strip()[:100]}")


def json_object(path: str, number: int, line: str) -> dict[str, Any]:
    try:
        value = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise fault(path, number, "expected one whole JSON object on each line", line)
    return value


def first_text(record: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    """The first of these members that is text or a number."""
    return next((str(record[key]) for key in keys if type(record.get(key)) in (str, int, float)), None)
