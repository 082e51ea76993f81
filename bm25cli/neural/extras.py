"""The optional packages, and the one line that says how to get them."""

from importlib.util import find_spec

from bm25cli.errors import Bm25Error

_PACKAGES = {
    "hybrid": ("huggingface_hub", "numpy", "onnxruntime", "tokenizers"),
    "neural": ("huggingface_hub", "numpy", "sentence_transformers"),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(package) for package in _PACKAGES[extra])


def require_extra(extra: str, what: str) -> None:
    if not has_extra(extra):
        raise Bm25Error(f"{what} needs the extra '{extra}': pip install 'bm25cli[{extra}]'")
