"""The hot loops: plain Python that Cython compiles with the types in each .pxd.

setup.py joins them into the one module `_compiled`, which stands in for each of them if it was built.
BM25_INTERPRETED=1 runs the sources instead, where every index and every value is checked.
"""

import os
import sys


def _use_compiled() -> bool:
    # Cython imports collections.abc if it can, for a feature that goes unused here. That is a tenth of a search's time.
    is_hidden = "collections" not in sys.modules
    if is_hidden:
        sys.modules["collections.abc"] = None  # type: ignore[assignment]
    try:
        compiled = __import__(f"{__name__}._compiled", fromlist=["KERNEL_NAMES"])
    except ModuleNotFoundError:
        return False
    finally:
        if is_hidden:
            del sys.modules["collections.abc"]
    for name in compiled.KERNEL_NAMES:
        globals()[name] = sys.modules[f"{__name__}.{name}"] = compiled
    return True


COMPILED = not os.environ.get("BM25_INTERPRETED") and _use_compiled()
