"""Looks for spellings in the segments' vocabularies: for prefixes, for narrowing exact searches, and for hints."""

from __future__ import annotations

from bm25cli.analysis.analyzer import term_number
from bm25cli.errors import Bm25Error
from bm25cli.kernels.inverter import LONGEST_LISTED, UNLISTED
from bm25cli.kernels.postings import Cursor
from bm25cli.kernels.scanner import is_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.search.files.snapshot import Snapshot, View

MOST_EXPANSIONS = 100_000


def may_be_in_an_id(piece: bytes) -> bool:
    """Then the vocabulary of a log does not tell all the words that hold it."""
    return not piece.strip(b"0123456789abcdef")


def spellings_with(vocabulary: bytes, piece: bytes) -> Iterator[bytes]:
    """Those that hold `piece`. A newline in it stands for a spelling's start or end."""
    found = vocabulary.find(piece)
    while 0 <= found < len(vocabulary) - 1:
        start = vocabulary.rfind(b"\n", 0, found + 1) + 1
        end = vocabulary.find(b"\n", start)
        if end < 0:
            break
        yield vocabulary[start:end]
        found = vocabulary.find(piece, end)


def live_vocabularies(snapshot: Snapshot) -> Iterator[tuple[View, int, bytes]]:
    for view in snapshot.views:
        for number, shard in enumerate(view.shards):
            if shard.live_extents:
                yield view, number, view.catalog.segments[number].vocabulary()


def terms_with_prefix(snapshot: Snapshot, analyzer: Analyzer, prefix: bytes) -> list[int]:
    """The terms of the spellings that start with `prefix` in the files as they are, whatever was there before."""
    terms: set[int] = set()
    doubtful: list[tuple[View, int, bytes]] = []
    # Letters alone are meant as the start of a word, and not of an id.
    wants_ids = not prefix.isalpha()

    def check_limit() -> None:
        if max(len(terms), len(doubtful)) > MOST_EXPANSIONS:
            raise Bm25Error(
                f"{prefix.decode()}* stands for more than {MOST_EXPANSIONS:,} words; type more of it, or use -E"
            )

    for view, shard, vocabulary in live_vocabularies(snapshot):
        for spelling in spellings_with(vocabulary, b"\n" + prefix):
            if wants_ids or not is_id(spelling, len(spelling)):
                if view.shards[shard].gap_count:
                    doubtful.append((view, shard, analyzer.stem(spelling)))
                else:
                    terms.add(term_number(analyzer.stem(spelling)))
                check_limit()
    if wants_ids and snapshot.totals["records"] and may_be_in_an_id(prefix):
        for spelling in _ids_in_logs(snapshot, analyzer, prefix):
            terms.add(term_number(spelling))
            check_limit()
    cursor = Cursor()
    # A SHA-512, or a SHA-256 after 0x, is too long for a vocabulary.
    for view in snapshot.views if wants_ids and may_be_in_an_id(prefix.removeprefix(b"0x")) else ():
        for shard in range(len(view.shards)):
            for spelling in _spellings_beside(view, shard, cursor, analyzer, UNLISTED, prefix):
                if len(spelling) > LONGEST_LISTED and may_be_in_an_id(spelling.removeprefix(b"0x")):
                    terms.add(term_number(spelling))
                    check_limit()
    for view, shard, stem in doubtful:
        spellings = _spellings_beside(view, shard, cursor, analyzer, stem, prefix)
        if term_number(stem) not in terms and any(analyzer.stem(spelling) == stem for spelling in spellings):
            terms.add(term_number(stem))
    return sorted(terms)


def _ids_in_logs(snapshot: Snapshot, analyzer: Analyzer, prefix: bytes) -> Iterator[bytes]:
    for view in snapshot.views:
        for file in view.logs():
            for text in view.reader.chunks(file):
                if prefix in text.data or (not prefix.isdigit() and prefix in text.data.lower()):
                    analyzer.scanner.scan(text.data, 0, len(text.data))
                    yield from (each for each in analyzer.scanner.spellings_from(prefix) if is_id(each, len(each)))


def _spellings_beside(
    view: View, number: int, cursor: Cursor, analyzer: Analyzer, stem: bytes, prefix: bytes
) -> Iterator[bytes]:
    """Those that start with `prefix`, in the passages of a shard that count and hold `stem`."""
    shard, scanner = view.shards[number], analyzer.scanner
    if not shard.frequency(cursor, term_number(stem)):
        return
    shard.segment.load()
    for block in range(cursor.blocks):
        for passage in list(cursor.passages[: cursor.enter(block)]):
            file = shard.owner_of(passage)
            text = view.reader.passage(file, number, passage) if file >= 0 else None
            if text is not None:
                scanner.scan(text.data, 0, len(text.data))
                yield from scanner.spellings_from(prefix)


def longer_words(snapshot: Snapshot, analyzer: Analyzer, word: bytes) -> list[str]:
    """The most frequent words that hold `word` and are no mere inflection of it."""
    stem = analyzer.stem(word)
    found: set[bytes] = set()
    for _, _, vocabulary in live_vocabularies(snapshot):
        found.update(spelling for spelling, _ in zip(spellings_with(vocabulary, word), range(200), strict=False))
    return _most_frequent(snapshot, analyzer, [spelling for spelling in found if analyzer.stem(spelling) != stem])


def near_spellings(snapshot: Snapshot, analyzer: Analyzer, word: bytes) -> list[str]:
    """The most frequent words that one slip of the keyboard would turn into `word`."""
    if not (word.isascii() and 2 < len(word) <= 40):
        return []
    letters = [bytes([letter]) for letter in (b"0123456789" if word.isdigit() else b"abcdefghijklmnopqrstuvwxyz")]
    slips: set[bytes] = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        slips.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        slips.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
    known = {slip for slip in slips - {word} if snapshot.frequency(term_number(analyzer.stem(slip)))}
    spelled = {
        slip for _, _, vocabulary in (live_vocabularies(snapshot) if known else ()) for slip in known
        if b"\n%s\n" % slip in vocabulary
    }  # fmt: skip
    return _most_frequent(snapshot, analyzer, list(spelled))


def _most_frequent(snapshot: Snapshot, analyzer: Analyzer, spellings: list[bytes]) -> list[str]:
    by_stem = {analyzer.stem(spelling): spelling for spelling in sorted(spellings, key=lambda s: (-len(s), s))}
    counted = sorted((-snapshot.frequency(term_number(stem)), spelling) for stem, spelling in by_stem.items())
    return [spelling.decode(errors="replace") for count, spelling in counted[:3] if count]
