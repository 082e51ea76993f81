"""Compiles the kernels. Without a C compiler the install goes on and they run interpreted.

They are joined into one extension module. That lets the C compiler inline calls between them, and a search load one
library instead of a dozen. Names at the top level of a kernel must therefore be unique.
"""

import ast
import graphlib
import marshal
import re
import shutil
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

KERNELS = Path("bm25cli/kernels")
PACKAGE = "bm25cli.kernels"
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
FLAGS = ["-O3", "-g0", "-ffp-contract=off"]


class Joiner(ast.NodeTransformer):
    """Drops the imports between kernels, and writes small constants in place so that C sees them as such."""

    def __init__(self, kernels: list[str]) -> None:
        self.kernels = kernels
        self.constants: dict[str, int] = {}
        self.owners: dict[str, str] = {}
        self.modules: set[str] = set()  # the kernels that the current one imports whole

    def body_of(self, kernel: str) -> list[ast.stmt]:
        body = []
        for statement in ast.parse((KERNELS / f"{kernel}.py").read_text("utf-8")).body:
            text = ast.unparse(statement)
            if isinstance(statement, ast.Expr) or text.startswith(("TYPE_CHECKING", "if TYPE_CHECKING", "from __")):
                continue
            if (kept := self.visit(statement)) is not None:
                self._note_names(kernel, kept)
                body.append(kept)
        return body

    def _note_names(self, kernel: str, statement: ast.stmt) -> None:
        names = [statement.name] if isinstance(statement, ast.FunctionDef | ast.ClassDef) else []
        if isinstance(statement, ast.Assign):
            names = [node.id for node in ast.walk(statement.targets[0]) if isinstance(node, ast.Name)]
            is_number = not any(isinstance(node, ast.Name) for node in ast.walk(statement.value))
            value = eval(ast.unparse(statement.value)) if is_number else None
            if type(value) is int and abs(value) < 2**31:
                self.constants[names[0]] = value
        for name in names:
            if self.owners.setdefault(name, kernel) != kernel:
                raise SystemExit(f"the kernels {self.owners[name]} and {kernel} both define {name}")

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return (
            None if node.module == PACKAGE or (node.module or "").removeprefix(f"{PACKAGE}.") in self.kernels else node
        )

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self.modules:
            return self.visit(ast.Name(node.attr, node.ctx))
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Load) and node.id in self.constants:
            return ast.Constant(self.constants[node.id])
        return node


def imported_kernels(kernel: str, pattern: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(re.findall(pattern, (KERNELS / f"{kernel}.py").read_text("utf-8"), re.M))))


def join_kernels(folder: Path) -> Path:
    # system.pxd is inlined into its users; system.py stands in for it when they run interpreted.
    kernels = sorted(path.stem for path in KERNELS.glob("*.pxd") if path.stem != "system")
    whole = {kernel: imported_kernels(kernel, rf"^from {PACKAGE} import (.*)") & set(kernels) for kernel in kernels}
    needs = {kernel: whole[kernel] | imported_kernels(kernel, rf"^from {PACKAGE}\.(\w+)") for kernel in kernels}
    joiner = Joiner(kernels)
    code = ["from __future__ import annotations", f"KERNEL_NAMES = {kernels}"]
    heads = ["cimport cython", f"cimport {PACKAGE}.system as system"]
    declarations = []
    for kernel in graphlib.TopologicalSorter({kernel: sorted(needs[kernel]) for kernel in kernels}).static_order():
        if kernel in kernels:
            joiner.modules = whole[kernel]
            code += map(ast.unparse, joiner.body_of(kernel))
            for line in (KERNELS / f"{kernel}.pxd").read_text("utf-8").splitlines():
                if not line.startswith(f"from {PACKAGE}"):
                    (heads if line.startswith(("cimport", "from", "ctypedef")) else declarations).append(line)
    folder /= KERNELS
    folder.mkdir(parents=True, exist_ok=True)
    for package in (folder, folder.parent):
        (package / "__init__.py").touch()
    shutil.copy(KERNELS / "system.pxd", folder)
    (folder / "_compiled.pxd").write_text("\n".join([*dict.fromkeys(heads), *declarations, ""]), "utf-8")
    (folder / "_compiled.py").write_text("\n".join([*code, ""]), "utf-8")
    return folder / "_compiled.py"


class BuildKernels(build_ext):
    def build_extension(self, extension: Extension) -> None:
        from Cython.Build import cythonize

        joined = Extension(extension.name, [str(join_kernels(Path(self.build_temp)))])
        extension.sources = cythonize([joined], compiler_directives=DIRECTIVES, force=True)[0].sources
        super().build_extension(extension)


class BuildWithBundle(build_py):
    """Adds the file that bm25cli/bundle.py reads."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        table, code = {}, b""
        for source in sorted(Path("bm25cli").rglob("*.py")):
            if source.name != "__main__.py":
                compiled = marshal.dumps(compile(source.read_bytes(), source.as_posix(), "exec", dont_inherit=True))
                name = ".".join(source.with_suffix("").parts).removesuffix(".__init__")
                table[name] = source.as_posix(), len(code), len(compiled)
                code += compiled
        head = marshal.dumps(table)
        bundle = Path(self.build_lib, "bm25cli", f"modules.{sys.implementation.cache_tag}.bundle")
        bundle.write_bytes(len(head).to_bytes(4) + head + code)


if __name__ == "__main__":
    setup(
        ext_modules=[Extension(f"{PACKAGE}._compiled", [], extra_compile_args=FLAGS, optional=True)],
        cmdclass={"build_ext": BuildKernels, "build_py": BuildWithBundle},
    )
