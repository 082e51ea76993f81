"""What a search's command line asks for: the rules on what is searched, what is cut and which words are required."""

from __future__ import annotations

import os

from bm25cli.cli.grammar import query_text
from bm25cli.cli.streams import stdin_has_text, use_color
from bm25cli.errors import Bm25Error
from bm25cli.options import IndexOptions, SearchOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.cli.grammar import Call

STDIN = "-"
STDIN_NAME = "<stdin>"
RANKED_LIST_LENGTH = 10

# Keys of the options whose output feeds a tool, and so is not cut unless -k says so.
UNCUT = ("all", "syntax", "by_file", "vimgrep", "count", "group", "tail")
# Keys of the options that show no ranking to tell a weak hit from a good one, so every word is required.
UNRANKED = ("quiet", "count", "histogram", "tail")
TEXTLESS = ("quiet", "counts", "paths")  # formats


class Request:
    def __init__(self, call: Call, *, reads_stdin: bool = True) -> None:
        self.call = call
        query, self.paths = _query_and_paths(call)
        self.query = query_text(query)
        if reads_stdin and not self.paths and "files" not in call.values and stdin_has_text():
            self.paths = [STDIN]
        require_paths(self.paths, self.query if "queries" not in call.values else "")
        call.add_settings(next((path for path in self.paths if path != STDIN), "."))
        self.values = values = call.values
        self.index_options = call.options(IndexOptions)
        self.on_terminal = os.isatty(1)
        self.format = self._format()
        self.options = call.options(SearchOptions).but(**self._implied())

        when = values.get("color", "auto")
        self.color = use_color(when, 1) or (when == "auto" and "pretty" in values and not os.environ.get("NO_COLOR"))
        self.every_line = "all" in values or "vimgrep" in values or "count" in values or self.format == "rg-json"
        self.before: int = values.get("before_context", values.get("context", 0))
        self.after: int = values.get("after_context", values.get("context", 0))
        self.with_path: bool = values.get("with_filename", self.paths != [STDIN] or "vimgrep" in values)
        self.with_number: bool = values.get("line_number", True)
        self._refuse_if_idle()

    def _implied(self) -> dict[str, object]:
        values = self.values
        by_score = values.get("sort", "score") == "score"
        lists_all = not any(map(str.isalnum, self.query)) and "relevant" not in values  # as does `->`, like -F
        uncut = not by_score or lists_all or any(key in values for key in UNCUT)
        implied = {
            "top": values.get("top", None if uncut else RANKED_LIST_LENGTH),
            "require_all": values.get("require_all", not by_score or any(key in values for key in UNRANKED)),
            "read_text": self.format not in TEXTLESS,
        }
        if "quiet" in values:
            implied["top"] = 1
            if "syntax" in values:
                implied["sort"] = "path"  # the first line found will do
        elif "count" in values:  # there -k limits the files, whose counts stay whole
            implied["top"], implied["counting"] = None, True
            if "sort" not in values and "top" not in values:
                implied["sort"] = "path"
        return implied

    def _format(self) -> str:
        values = self.values
        if "quiet" in values:
            return "quiet"
        if "count" in values:
            return "counts"
        if "format" in values:
            return str(values["format"])
        if "explain" in values:
            return "cards"
        if "by_file" in values:
            return "paths"
        as_rows = "vimgrep" in values or "null" in values or "only_matching" in values
        if (self.on_terminal or "pretty" in values) and not as_rows:
            return "cards"
        return "groups" if "group" in values and "vimgrep" not in values else "rows"

    def _refuse_if_idle(self) -> None:
        """Refuses the flags that another flag's value rules out. The option table has the simpler cases."""
        given, sort = self.call.given, self.options.sort
        for holds, cause, flags in (
            (self.options.ranking == "plain", "--ranking plain", ("--weight",)),
            (self.format == "trec", "--format trec", ("--context", "--after-context", "--before-context")),
            (self.format == "rg-json", "--format rg-json", ("--files-with-matches", "--query-id")),
            ("explain" in self.values, "--explain", ("--null",)),
            (sort != "score", f"--sort {sort}", ("--hybrid", "--splade", "--rerank", "--colbert")),
            (sort != "path" and "--sort" in given, f"--sort {sort}", ("--files",)),
        ):
            for flag in flags:
                if holds and flag in given:
                    raise Bm25Error(f"{given[flag].label} does not apply with {cause}; leave one of them out")


def require_paths(paths: list[str], query: str = "") -> None:
    for path in paths:
        if path != STDIN and not os.path.exists(path):
            from bm25cli.cli.advice import missing_path

            raise Bm25Error(missing_path(path, paths, query))


def _query_and_paths(call: Call) -> tuple[str, list[str]]:
    values, arguments = call.values, call.arguments
    if "files" in values:
        return "", arguments
    if "queries" not in values:
        if not arguments:
            raise Bm25Error("a search needs a QUERY: bm25 search QUERY [PATH...]\nAn empty one, '', lists everything.")
        return arguments[0], arguments[1:]
    queries = values["queries"]
    if len(queries) == 1 or "syntax" not in values:
        return " ".join(queries), arguments
    if values["syntax"] == "fixed":
        values["syntax"] = "regex"
        escapes = {ord(sign): "\\" + sign for sign in "\\.+*?()|[]{}^$"}
        queries = [query.translate(escapes) for query in queries]
    return "|".join(f"(?:{query})" for query in queries), arguments
