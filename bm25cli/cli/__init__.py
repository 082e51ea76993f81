"""The command line: commands, the option table and output formats."""

from bm25cli.bundle import use_bundle

use_bundle()
