import os
import sys

if __name__ == "__main__":
    # `python -m` looks for modules in the current folder first, and the folder being searched may be a stranger's.
    if sys.path and not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]

    from bm25cli.cli.main import main

    main()
