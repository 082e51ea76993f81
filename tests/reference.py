"""BM25F written the slow, obvious way, for texts of lower-case words and snake_case identifiers."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

import Stemmer

from bm25cli.analysis.structure import cutter_for
from bm25cli.kernels.cuts import Cuts

stem = Stemmer.Stemmer("english").stemWord
SPAN_FIELDS = {1: "definition", 2: "heading", 3: "title", 4: "tag"}
TEXT_FIELDS = ("body", *SPAN_FIELDS.values())


def words(text):
    return [stem(word) for word in re.findall("[a-z]+", text)]


def terms(text):
    wholes = [stem(word.replace("_", "")) for word in re.findall("[a-z]+(?:_[a-z]+)+", text)]
    return Counter(words(text) + wholes)


@dataclass
class Document:
    path: str
    line: int
    text: str
    is_record: bool = False
    time: str = ""
    counts: dict = field(default_factory=dict)
    lengths: dict = field(default_factory=dict)

    def add(self, name, text):
        self.counts[name] = self.counts.get(name, Counter()) + terms(text)
        self.lengths[name] = self.lengths.get(name, 0) + len(words(text))

    def count(self, name, term):
        count = self.counts.get(name, {}).get(term, 0)
        return count if name in ("body", "folder") else min(count, 7)


def passages_of(path, text):
    if path.endswith(".log"):
        for number, line in enumerate(text.splitlines(), 1):
            record = Document(path, number, line[20:], True, line[:19])
            record.add("body", record.text)
            yield record
        return
    cuts = Cuts()
    cutter_for(path.encode()).cut(text.encode(), cuts)
    starts = [cuts.passages[4 * at] for at in range(cuts.count)]
    spans = [tuple(cuts.spans[3 * at : 3 * at + 3]) for at in range(cuts.span_count)]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        passage = Document(path, text.count("\n", 0, start) + 1, text[start:end])
        passage.add("body", passage.text)
        for first, last, kind in spans:
            if start <= first < end:
                passage.add(SPAN_FIELDS[kind], text[first:last])
        yield passage


def whole_file(passages):
    document = Document(passages[0].path, 1, "\n|\n".join(passage.text for passage in passages))
    for name in TEXT_FIELDS:
        document.counts[name] = sum((passage.counts.get(name, Counter()) for passage in passages), Counter())
        document.lengths[name] = sum(passage.lengths.get(name, 0) for passage in passages)
    return document


class Reference:
    def __init__(self, root, unit="passage"):
        paths = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
        self.documents = []
        for path in paths:
            passages = list(passages_of(path, (root / path).read_text()))
            for document in [whole_file(passages)] if unit == "file" and passages else passages:
                folder, _, name = path.rpartition("/")
                document.add("name", name)
                document.add("folder", folder)
                self.documents.append(document)
        self.path_averages = {
            "name": mean(len(words(path.rpartition("/")[2])) for path in paths),
            "folder": mean(len(words(path.rpartition("/")[0])) for path in paths),
        }

    def search(self, query, k1, weights, b, plain=False):
        """Path, line and score of every hit, best first."""
        documents = self.documents
        averages = {name: mean(d.lengths[name] for d in documents if d.lengths.get(name)) for name in TEXT_FIELDS}
        averages["body"] = mean(d.lengths["body"] for d in documents if plain or not d.is_record)
        averages |= self.path_averages
        frequencies = {term: sum(d.count("body", term) > 0 for d in documents) for term in terms(query)}

        def term_score(document, term, fields):
            tf = 0.0
            for name in fields:
                if count := document.count(name, term):
                    slope = 0 if name == "body" and document.is_record and not plain else b[name]
                    tf += weights[name] * count / (1 - slope + slope * document.lengths[name] / (averages[name] or 1))
            idf = math.log(1 + (len(documents) - frequencies[term] + 0.5) / (frequencies[term] + 0.5))
            return idf * tf * (k1 + 1) / (tf + k1) if tf else 0.0

        hits = []
        for document in documents:
            score, is_hit = 0.0, False
            for word in query.split():
                if holds(document.text, word):
                    fields, is_hit = list(weights), True
                elif not plain and holds(document.path, word):
                    fields = ["name", "folder"]
                    is_named = any(document.count("name", term) for term in terms(word))
                    is_hit |= is_named and document.line == 1 and not document.is_record
                else:
                    continue
                score += sum(term_score(document, term, fields) for term in terms(word))
            if is_hit:
                hits.append((document, score))
        hits.sort(key=lambda hit: hit[0].time, reverse=True)
        hits.sort(key=lambda hit: -round(hit[1], 9))
        return [(document.path, document.line, score) for document, score in hits]


def holds(text, word):
    """Whether the word's whole is there, or its parts are, next to each other on one line."""
    parts = words(word)
    if len(parts) == 1 or (whole := set(terms(word)) - set(parts)) & set(terms(text)):
        return bool((whole if len(parts) > 1 else set(parts)) & set(terms(text)))
    return any(" ".join(["", *parts, ""]) in " ".join(["", *words(line), ""]) for line in text.split("\n"))


def mean(numbers):
    numbers = list(numbers)
    return sum(numbers) / len(numbers) if numbers else 0
