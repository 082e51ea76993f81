import sys
from pathlib import Path

from bm25cli.cli.reference import generated_files

if __name__ == "__main__":
    if not Path("bm25cli/cli/reference").is_dir():
        sys.exit("Run this at the root of the checkout.")
    for name, text in generated_files().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8", newline="\n")
