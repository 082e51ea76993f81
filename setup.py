"""Compiles the kernels. Without a C compiler the install goes on and they run interpreted."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
}
# Fused multiply-add would make compiled scores differ from interpreted ones in the last bit.
FLAGS = [] if os.name == "nt" else ["-O3", "-g0", "-ffp-contract=off"]
# system.pxd is inlined into its users; system.py stands in for it when they run interpreted.
KERNELS = sorted(path.stem for path in Path("bm25cli/kernels").glob("*.pxd") if path.stem != "system")

extensions = cythonize(
    [Extension(f"bm25cli.kernels.{name}", [f"bm25cli/kernels/{name}.py"], extra_compile_args=FLAGS) for name in KERNELS],
    compiler_directives=DIRECTIVES,
    build_dir="build",
)
for extension in extensions:
    extension.optional = True

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
