"""Finds a model's files in a folder, in the hub's cache or on the hub. Only data is fetched: no code and no pickle."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any

from bm25cli.errors import Bm25Error
from bm25cli.extras import has_extra, require_extra
from bm25cli.settings import is_model_folder

ALIASES = {"multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
# In order of preference. The first holds 8-bit weights: a quarter of the size, and twice as fast.
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_SETTINGS_FILES = ["*.json", "*.txt", "*.model", "artifact.metadata"]
_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


class Model:
    """`graph` is the ONNX file to run; without one, sentence-transformers loads the folder."""

    def __init__(self, name: str, folder: str) -> None:
        self.name = name
        self.folder = Path(folder)
        self.graph: str | None = None

    def files(self) -> list[str]:
        found = [path for pattern in ("*", "*/*") for path in self.folder.glob(pattern) if path.is_file()]
        names = sorted(path.relative_to(self.folder).as_posix() for path in found)
        return [name for name in names if not name.startswith(".")]

    def config(self, file: str, default: Any = None) -> Any:
        path = self.folder / file
        return json.loads(path.read_bytes()) if path.is_file() else {} if default is None else default

    def pooling(self) -> str | None:
        """How token vectors become one. None if the model does more than take their mean or the first."""
        modules = {each["type"].rpartition(".")[2]: each["path"] for each in self.config("modules.json", [])}
        if not modules:
            return "mean"
        if modules.keys() - {"Normalize"} != {"Transformer", "Pooling"}:
            return None
        config = self.config(modules["Pooling"] + "/config.json")
        modes = [_POOLINGS.get(key) for key, value in config.items() if key.startswith("pooling_mode_") and value]
        mode = config.get("pooling_mode") or (modes[0] if len(modes) == 1 else None)
        return mode if mode in _POOLINGS.values() and config.get("include_prompt", True) else None

    def choose_graph(self, files: Collection[str]) -> None:
        can_run = "tokenizer.json" in files and has_extra("hybrid") and self.pooling()
        self.graph = next((graph for graph in _GRAPHS if graph in files), None) if can_run else None

    def fingerprint(self, *recipe: object) -> str:
        """Changes whenever the same text could give another vector."""
        if is_model_folder(self.name):
            statuses = [(name, (self.folder / name).stat()) for name in self.files()]
            version: object = [(name, status.st_size, status.st_mtime_ns) for name, status in statuses]
        else:
            version = self.name, self.folder.name  # the commit
        return blake2b(ascii((version, self.graph, recipe)).encode(), digest_size=8).hexdigest()


@contextmanager
def blamed_on(name: str, failure: str = "cannot be used") -> Iterator[None]:
    """The libraries raise many kinds of error, with long messages, for a model that is broken or of another kind."""
    try:
        yield
    except (Bm25Error, MemoryError, BrokenPipeError):
        raise
    except Exception as error:
        cause = next((line for line in str(error).splitlines() if line.strip()), type(error).__name__)
        raise Bm25Error(f"the model {name} {failure}: {cause[:200].rstrip('.')}; name another") from error


def find_model(name: str, *, light: bool = False) -> Model:
    """With `light`, ONNX weights are preferred. A model that is in the cache costs no request."""
    name = ALIASES.get(name, name)
    if is_model_folder(name):
        if not os.path.isdir(folder := os.path.expanduser(name)):
            raise Bm25Error(f"the model {name} is not a folder; name a folder, or a model on the hub as OWNER/NAME")
        model = Model(name, os.path.abspath(folder))
    else:
        model = _cached(name, light) or _download(name, light)
    with blamed_on(name):
        files = model.files()
        if light:
            model.choose_graph(files)
    if not model.graph:
        _require_safe_weights(name, files)
    return model


def _require_safe_weights(name: str, files: Collection[str]) -> None:
    safe = {os.path.dirname(file) for file in files if file.endswith(".safetensors")}
    pickled = {os.path.dirname(file) for file in files if os.path.basename(file).startswith("pytorch_model")}
    if not safe or pickled - safe:
        raise Bm25Error(
            f"the model {name} lacks usable safetensors weights, and pickles are never loaded; name another"
        )
    require_extra("neural", f"the model {name} has no ONNX weights that can be run alone, so it")


def _cached(name: str, light: bool) -> Model | None:
    from huggingface_hub import try_to_load_from_cache

    with blamed_on(name, "is neither OWNER/NAME nor a folder that starts with ./ or /"):
        config = try_to_load_from_cache(name, "config.json") or try_to_load_from_cache(name, "modules.json")
    if not isinstance(config, str):
        return None
    model = Model(name, os.path.dirname(config))
    files = model.files()
    if light:
        with blamed_on(name):
            model.choose_graph(files)
    return model if model.graph or (has_extra("neural") and _has_all(model, files.__contains__)) else None


def _has_all(model: Model, exists: Callable[[str], bool]) -> bool:
    """Whether a download of the safetensors weights ran to its end."""
    with blamed_on(model.name):
        shards = model.config("model.safetensors.index.json").get("weight_map", {}).values()
    return all(map(exists, shards or ["model.safetensors"]))


def _download(name: str, light: bool) -> Model:
    from huggingface_hub import list_repo_files, snapshot_download

    try:
        files = list_repo_files(name)
        model = Model(name, snapshot_download(name, allow_patterns=_SETTINGS_FILES))
        if light:
            model.choose_graph(files)
        if not model.graph:
            _require_safe_weights(name, files)
        # The main weights come last, so that having them means having all.
        rounds = (
            [[model.graph + "?data"], [model.graph]] if model.graph else [["*/*.safetensors"], ["model*.safetensors"]]
        )
        for patterns in rounds:
            snapshot_download(name, allow_patterns=patterns)
    except Bm25Error:
        raise
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answered {status}" if status else str(error).strip().partition("\n")[0][:100].rstrip(".")
        fix = (
            f"write ./{name} for the folder"
            if os.path.isdir(name)
            else "check its name and the network, or name a folder"
        )
        raise Bm25Error(f"cannot download the model {name} ({cause}); {fix}") from error
    return model


def load_with_library(kind: str, model: Model) -> Any:
    """One of the model classes of sentence-transformers."""
    with blamed_on(model.name):
        import sentence_transformers
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        return getattr(sentence_transformers, kind)(
            str(model.folder), trust_remote_code=False, local_files_only=True, model_kwargs={"use_safetensors": True}
        )


def require_kind(model: Model, kind: str, model_types: Collection[str], architectures: tuple[str, ...]) -> None:
    """Given a model of another kind, the library would add a layer of random weights and rank by noise."""
    with blamed_on(model.name):
        saved_as = model.config("config_sentence_transformers.json").get("model_type")
        fits = any(each.endswith(architectures) for each in model.config("config.json").get("architectures") or ())
    if not (fits or saved_as in model_types):
        raise Bm25Error(f"the model {model.name} is not {kind}; name one that is")
