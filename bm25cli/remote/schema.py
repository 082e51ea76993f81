"""What our indexes look like on a cluster, and how one is created and recognised."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import Stemmer

from bm25cli.errors import Bm25Error
from bm25cli.options import FIELDS, IndexOptions, SearchOptions
from bm25cli.ranking.model import Model
from bm25cli.remote.cluster import Cluster, Json, RefusedError

# Raise this when the mapping, a file's state, or the terms that any text gives change.
FORMAT = 1
PRODUCT = "bm25cli"

# Kinds of document.
PASSAGE, RECORD, FILE = "passage", "record", "file"
BODY = FIELDS[0]
TERM_FIELDS = {field: "terms" if field == BODY else field for field in FIELDS}
TERMS = TERM_FIELDS[BODY]

# The terms are stored too, so that the cluster's own reindexing keeps them, but a hit does not need them.
SHOWN = {"excludes": list(TERM_FIELDS.values())}


@dataclass(frozen=True)
class Layout:
    """For an index that is yet to be created. None leaves the choice to the cluster."""

    shards: int | None = None
    replicas: int | None = None


@dataclass(frozen=True)
class Target:
    """One or more indexes of ours."""

    name: str  # what requests are addressed to
    analysis: Json
    k1: float
    b: float


def analysis_of(options: IndexOptions) -> Json:
    """Everything besides FORMAT that decides which terms a text has."""
    words = hashlib.sha256(Path(options.dictionary).read_bytes()).hexdigest()[:12] if options.dictionary else "built-in"
    return {"language": options.language.lower(), "stemmer": Stemmer.version().split(".")[0], "dictionary": words}


def definition(analysis: Json, model: Model, layout: Layout) -> Json:
    bm25 = {"k1": model.k1, "b": model.b[0]}
    counts = {"number_of_shards": layout.shards, "number_of_replicas": layout.replicas}
    stacks = {"type": "pattern_capture", "preserve_original": False, "patterns": ["([^|]+)"]}
    settings = {
        **{name: count for name, count in counts.items() if count is not None},
        "codec": "best_compression",
        # Lucene's average length counts stacked tokens whatever this says, so a passage's length must too.
        "similarity": {"default": {"type": "BM25", "discount_overlaps": False, **bm25}},
        "analysis": {  # see kernels/tokens.py
            "tokenizer": {"positions": {"type": "whitespace", "max_token_length": 1 << 16}},
            "filter": {"stacks": stacks},
            "analyzer": {"tokens": {"tokenizer": "positions", "filter": ["stacks"]}},
        },
    }
    tokens = {"type": "text", "analyzer": "tokens"}
    unsearched = {"type": "object", "enabled": False}
    properties = {
        **{field: {**tokens, "index_options": "freqs"} for field in TERM_FIELDS.values()},
        TERMS: tokens,
        **{field: {"type": "keyword"} for field in ("kind", "file", "host", "path", "level")},
        **{field: {"type": "long"} for field in ("generation", "line", "end_line")},
        "offset": {"type": "long", "index": False},
        "time": {"type": "date", "format": "epoch_millis"},
        "text": {"type": "text", "index": False},
        **dict.fromkeys(("path_bytes", "stamp", "state"), unsearched),
    }
    mappings = {
        "_meta": {"product": PRODUCT, "format": FORMAT, "analysis": analysis, **bm25},
        "dynamic": "strict",
        "properties": properties,
    }
    return {"settings": settings, "mappings": mappings}


def open_for_search(cluster: Cluster) -> Target:
    name = cluster.address.index
    found = _described(cluster)
    if not found:
        raise Bm25Error(f"{cluster.address.label} has no index {name}; `bm25 push` creates it")
    first, *others = (_recognised(index, about, name) for index, about in found.items())
    if any(other != first for other in others):
        raise Bm25Error(f"the indexes of {name} differ in language, dictionary, k1 or b; search them one at a time")
    return first


def open_for_push(
    cluster: Cluster, options: IndexOptions, ranking: SearchOptions, layout: Layout, notes: list[str]
) -> Target:
    """The target's name is an alias that only this very index has. Should the index be deleted or replaced, writes
    then fail, where under the index's own name they would create another or land in a stranger's."""
    name, analysis = cluster.address.index, analysis_of(options)
    found = _described(cluster)
    if not found:
        body = definition(analysis, Model(ranking.but(ranking="plain", variant="lucene")), layout)
        try:
            cluster.persist(lambda: cluster.client.indices.create(index=name, body=body))
        except RefusedError as error:
            if error.kind != "resource_already_exists_exception":  # another host was first
                raise
        found = _described(cluster)
    if list(found) != [name]:
        raise Bm25Error(f"{name} is an alias, and a push needs an index's own name")
    settings = found[name]["settings"]["index"]
    alias = f"{name}-push-{hashlib.sha256(settings['uuid'].encode()).hexdigest()[:12]}"
    target = _recognised(name, found[name], alias)
    for key, value in analysis.items():
        if (theirs := target.analysis.get(key)) != value:
            raise Bm25Error(
                f"the index {name} was made with the {key} {cluster.reason(theirs)}, and this push has {value}\n"
                f"Use the same {key} on every host, or push to an index of another name."
            )
    for what, wanted in (("shards", layout.shards), ("replicas", layout.replicas)):
        if wanted is not None and settings[f"number_of_{what}"] != str(wanted):
            notes.append(f"--{what} is not applied: the index {name} exists already")
    if alias not in found[name]["aliases"]:
        cluster.persist(lambda: cluster.client.indices.put_alias(index=name, name=alias))
    return target


def _described(cluster: Cluster) -> Json:
    try:
        found = cluster.persist(lambda: cluster.client.indices.get(index=cluster.address.index))
    except RefusedError as error:
        if error.kind != "index_not_found_exception":
            raise
        return {}
    if not (isinstance(found, dict) and all(isinstance(each, dict) and "mappings" in each for each in found.values())):
        raise Bm25Error(f"{cluster.address.label} did not answer as OpenSearch does; check the URL")
    return found


def _recognised(index: str, about: Json, name: str) -> Target:
    meta = about["mappings"].get("_meta", {})
    if meta.get("product") != PRODUCT:
        raise Bm25Error(f"the index {index} was not created by bm25, so it is left alone; give another name")
    if meta.get("format") != FORMAT:
        raise Bm25Error(
            f"the index {index} has format {meta.get('format')!r:.20}, and this bm25 has format {FORMAT}\n"
            "Use the version of bm25 that created it, or push to an index of another name."
        )
    return Target(name, meta["analysis"], float(meta["k1"]), float(meta["b"]))
