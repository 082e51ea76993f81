"""Queries, judgments and the files that they are about, matched with each other."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

from bm25cli.errors import Bm25Error
from bm25cli.evaluation import beir
from bm25cli.evaluation.inputs import Judgments, read_judgments, read_queries
from bm25cli.evaluation.runs import Run, from_column, read_run
from bm25cli.options import IndexOptions, SearchOptions


class Collection:
    """`queries` and `judgments` have the same keys. A document is a BEIR id, or a path below the user's folder."""

    def __init__(
        self,
        folder: str,
        queries: str | None = None,
        judgments: str | None = None,
        split: str | None = None,
        progress: Callable[[int], None] = lambda written: None,
    ) -> None:
        if not os.path.isdir(folder):
            raise Bm25Error(f"{folder} is not a folder; name a BEIR folder, or the folder that the queries search")
        corpus = beir.member(folder, "corpus.jsonl")
        if corpus:
            queries = queries or beir.member(folder, "queries.jsonl")
            judgments = judgments or beir.split_file(folder, split)
            if not queries:
                raise Bm25Error(f"{folder} has no queries.jsonl; name the queries with --queries FILE")
        elif not queries or not judgments:
            raise Bm25Error(
                f"{folder} has no corpus.jsonl, so it is no BEIR folder\n"
                "To measure a search of its own files, give --queries FILE and --qrels FILE."
            )
        self.folder = folder
        self.is_beir = corpus is not None
        self.queries_file, self.judgments_file = queries, judgments
        self.notes: list[str] = []
        self.queries, self.judgments = self._paired(read_queries(queries), read_judgments(judgments))
        self.root, self._ids = beir.unpack(folder, corpus, progress) if corpus else (folder, {})
        self._prefix = os.path.join(self.root, "")
        self._documents: set[str] = set()
        self._composed: dict[str, str] = {}

    def index_options(self, options: IndexOptions) -> IndexOptions:
        return options.but(no_ignore=True, encoding="utf-8") if self.is_beir else options

    def search_options(self, options: SearchOptions) -> SearchOptions:
        """The files of a BEIR corpus have no names to filter by, and its ids stand for them."""
        if not self.is_beir:
            return options
        paths = {name: self._prefix + path for path, name in self._ids.items()} if options.relevant else {}
        relevant = [paths.get(name, name) for name in options.relevant]
        weights = {**options.weights, "name": 0.0, "folder": 0.0}  # or the word "txt" would find them all
        return options.but(globs=(), types=(), types_not=(), relevant=relevant, weights=weights)

    def document(self, path: str) -> str:
        """What a hit's path is called in judgments and runs."""
        path = path.removeprefix(self._prefix).replace(os.sep, "/")
        return self._ids[path] if self.is_beir else path

    def _paired(self, queries: dict[str, str], judgments: Judgments) -> tuple[dict[str, str], Judgments]:
        unpadded = {_unpadded(query): text for query, text in queries.items() if query not in judgments}
        texts = {query: text for query in judgments if (text := queries.get(query) or unpadded.get(_unpadded(query)))}
        if not texts:
            raise Bm25Error(
                f"no query id in {self.judgments_file} is in {self.queries_file}; use the same ids in both\n"
                f"The judgments have {examples(judgments)}; the queries have {examples(queries)}."
            )
        if unknown := [query for query in judgments if query not in texts]:
            self._note(f"judged ids that are not in {self.queries_file}, left out", unknown)
        judged = {_unpadded(query) for query in texts}
        unjudged = [query for query in queries if _unpadded(query) not in judged]
        if unjudged and not self.is_beir:  # there they belong to the other splits
            self._note("queries with no judgments, left out", unjudged)
        hopeless = [query for query in texts if not any(judgments[query].values())]
        if len(hopeless) == len(texts):
            raise Bm25Error(f"{self.judgments_file} calls no document relevant; give those that are a grade above 0")
        if hopeless:
            self._note("queries with no relevant document, which score 0", hopeless)
        return texts, {query: judgments[query] for query in texts}

    def match(self, paths: Iterable[str]) -> None:
        """Ties the judgments to the files that are searched. What names none still counts, as never found."""
        self._documents = set(self._ids.values() if self.is_beir else map(self.document, paths))
        self._composed = {unicodedata.normalize("NFC", name): name for name in self._documents if not name.isascii()}
        self.judgments = {query: self._renamed(grades) for query, grades in self.judgments.items()}
        judged = dict.fromkeys(name for grades in self.judgments.values() for name in grades)
        absent = [name for name in judged if name not in self._documents]
        unsearched = [name for name in absent if not self.is_beir and os.path.isfile(self._prefix + name)]
        advice = "bm25 status --skipped gives the reasons, unless -g, -t or -T left them out"
        if len(unsearched) == len(judged):
            raise Bm25Error(f"none of the judged files is searched: {examples(absent)}\n{advice}.")
        if len(absent) == len(judged):
            wanted = "ids of the corpus" if self.is_beir else f"paths below {self.folder}"
            raise Bm25Error(
                f"no judgment in {self.judgments_file} names a document that is searched; use {wanted}\n"
                f"The judgments have {examples(absent)}; the folder has {examples(sorted(self._documents))}."
            )
        if unsearched:
            self._note(f"judged files that are not searched ({advice}), counted as not found", unsearched)
        if missing := sorted(set(absent) - set(unsearched)):
            kind = "document of the corpus" if self.is_beir else f"file in {self.folder}"
            self._note(f"judgments that name no {kind}, counted as not found", missing)

    def read_run(self, path: str) -> Run:
        """A run from elsewhere, in the collection's names. Call `match` first."""
        saved = read_run(path)
        run: Run = {}
        for query in self.queries:
            best: dict[str, float] = {}
            for name, score in saved.get(query, ()):
                best.setdefault(self._known_as(name), score)
            run[query] = list(best.items())
        if not any(run.values()):
            raise Bm25Error(
                f"no query id in {path} is judged; use the same ids in both\n"
                f"The run has {examples(saved)}; the judgments have {examples(self.queries)}."
            )
        names = dict.fromkeys(name for ranking in run.values() for name, _ in ranking)
        if unknown := [name for name in names if name not in self._documents]:
            self._note(f"documents in {path} that are not in {self.folder}", unknown)
        return run

    def _renamed(self, grades: Mapping[str, int]) -> dict[str, int]:
        renamed: dict[str, int] = {}
        for name, grade in grades.items():
            name = self._known_as(name)
            renamed[name] = max(grade, renamed.get(name, 0))
        return renamed

    def _known_as(self, name: str) -> str:
        if name not in self._documents:
            for spelling in self._spellings(name):
                if spelling in self._documents:
                    return spelling
                if known := self._composed.get(unicodedata.normalize("NFC", spelling)):
                    return known
        return name

    def _spellings(self, name: str) -> Iterator[str]:
        for text in (name, from_column(name), name.strip("\"'")):
            yield text
            if self.is_beir or "\0" in text:
                continue
            for path in (text, re.sub(r":\d+(-\d+)?$", "", text)):
                path = os.path.normpath(path.replace("\\", "/"))
                yield path.replace(os.sep, "/")
                for resolve in (os.path.abspath, os.path.realpath):  # as typed from the current folder, or in full
                    yield resolve(path).removeprefix(os.path.join(resolve(self.root), "")).replace(os.sep, "/")

    def _note(self, what: str, names: list[str]) -> None:
        self.notes.append(f"{what}: {examples(names)}" + (f" ({len(names):,} in all)" if len(names) > 3 else ""))


def _unpadded(query: str) -> str:
    """TREC's topic 051 is 51 in its judgments, and a spreadsheet may make it 51.0."""
    match = re.fullmatch(r"(\d+)(\.0)?", query)
    return match[1].lstrip("0") if match else query


def examples(names: Iterable[str]) -> str:
    return ", ".join(f"{name!r:.80}" for name in islice(names, 3)) or "none"
