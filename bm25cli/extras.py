"""The optional packages, and the one line that says how to get them."""

import shlex
import sys
from importlib.util import find_spec

from bm25cli.errors import Bm25Error

_PACKAGES = {
    "eval": ("pytrec_eval", "scipy", "tomlkit"),
    "hybrid": ("huggingface_hub", "numpy", "onnxruntime", "tokenizers"),
    "neural": ("huggingface_hub", "numpy", "sentence_transformers"),
    "remote": ("opensearchpy",),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(package) for package in _PACKAGES[extra])


def require_extra(extra: str, what: str) -> None:
    if not has_extra(extra):
        # Under pipx, or in an environment that is not active, a bare `pip` belongs to another Python.
        python = shlex.quote(sys.executable)
        raise Bm25Error(f"{what} needs the extra '{extra}': {python} -m pip install 'bm25cli[{extra}]'")
