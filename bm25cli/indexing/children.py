"""How child processes start. They are plain subprocesses: a fork is unsafe beside threads."""

import os
import sys

from bm25cli import errors


def command_to_call(module: str, function: str, *arguments: str) -> list[str]:
    """The child is isolated, so that no module is ever imported from the folder that is being searched."""
    home = os.path.dirname(os.path.dirname(errors.__file__))
    paths = [path for path in sys.path if path == home or (os.path.isabs(path) and path != os.getcwd())]
    program = f"import sys; sys.path[:] = {[*paths, home]!a}; from {module} import {function}; {function}()"
    return [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", "-c", program, *arguments]
