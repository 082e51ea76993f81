"""The options of `search`: the one definition behind parsing, help, completions, man pages and the reference.

An option whose key is an attribute of IndexOptions or SearchOptions reaches the engine with no further code.
"""

from bm25cli import settings
from bm25cli.cli.grammar import Option, positive, query_text, whole_number
from bm25cli.options import CHOICES

EXACT = "--fixed-strings --regex"
NO_LINES = "--files-with-matches --count --files"
STRUCTURED = "--json --format"
SCORING = "--ranking --variant --unit --k1 --b --weight --relevant --expand"

NO_CONFIG = Option("--no-config", "Read neither .bm25.toml nor the user's config file.")
# These choose the index, so every command that opens one takes them.
INDEX = [
    Option("--hidden", "Search hidden files and folders too."),
    Option("--no-hidden", "Leave hidden files out, whatever the settings say.", key="hidden", sets=False),
    Option("--no-ignore", "Disregard .gitignore, .ignore and .bm25ignore."),
    Option("--ignore", "Obey ignore files, whatever the settings say.", key="no_ignore", sets=False),
    Option("-u --unrestricted", "-u is --no-ignore, and -uu adds --hidden.", repeat=True),
    Option("-L --follow", "Follow symbolic links."),
    Option("--no-follow", "Follow no links, whatever the settings say.", key="follow", sets=False),
    Option("--encoding NAME", "Read every file in this encoding instead of detecting it.", check=settings.text),
    NO_CONFIG,
]
FILTERS = [
    Option("-g --glob GLOB", "Only files that match GLOB; !GLOB leaves them out.", key="globs", repeat=True),
    Option("-t --type TYPE", "Only files of this type, such as py or c.", key="types", repeat=True),
    Option("-T --type-not TYPE", "No files of this type.", key="types_not", repeat=True),
]
MUST = [
    Option("--and", "Require every word of the query.", key="require_all", excludes=EXACT),
    Option(
        "--any",
        "Let any one word make a hit, even with -q, -c and --sort.",
        key="require_all",
        sets=False,
        excludes=EXACT,
    ),
    Option("--must TEXT", "Only hits that hold TEXT. With -l, files that do.", check=query_text, repeat=True),
    Option(
        "--not TEXT",
        "No hits that hold TEXT. With -l, no files that do.",
        key="must_not",
        check=query_text,
        repeat=True,
    ),
]
DATE_ORDER = Option(
    "--date-order ORDER", "Whether 01/02/2026 has its day or its month first.", choices=CHOICES["date_order"]
)
LOGS = [
    Option("--since TIME", "Only records from TIME on: 2h, yesterday, 2026-03-01, '2026-03-01 14:00'."),
    Option("--until TIME", "Only records up to TIME. A date alone includes that day."),
    Option("--tz ZONE", "The zone of time stamps that name none, such as UTC or Asia/Shanghai."),
    Option("--level LEVEL", "Only records of this level or worse, such as warn or error."),
    DATE_ORDER,
]
NO_VIEW = NO_LINES + " --format --after-context --before-context --context"
LOG_VIEWS = [
    Option(
        "--group",
        "Fold records that differ only in their variable parts, with a count and the first and last time.",
        excludes=NO_VIEW + " --only-matching --histogram --tail",
    ),
    Option(
        "--histogram",
        "Count the matching records over time.",
        excludes=f"{NO_VIEW} {SCORING} --only-matching --tail --top --sort --explain --vimgrep --null",
    ),
    Option(
        "--tail",
        "Print new hits as they are written, through rotation, until Ctrl-C or the end of the pipe.",
        excludes=NO_VIEW + " --sort --explain --no-refresh --ranking --variant --unit --b --weight --relevant --expand",
    ),
]
RANKING = [
    Option("--ranking NAME", "plain is textbook BM25 on the body alone.", choices=CHOICES["ranking"]),
    Option("--variant NAME", "The formula. The default is lucene.", choices=CHOICES["variant"]),
    Option(
        "--unit UNIT",
        "What BM25 takes for a document. The default is passage.",
        choices=CHOICES["unit"],
        excludes=EXACT,
    ),
    Option("--k1 K1", "How slowly the repeats of a word stop adding to the score.", check=settings.number),
    Option(
        "--b [FIELD=]B",
        "How much length counts, from 0 to 1. FIELD is body unless named.",
        check=settings.field_b,
        repeat=True,
    ),
    Option(
        "--weight FIELD=W",
        "The weight of body, definition, heading, title, tag, name or folder.",
        key="weights",
        check=settings.field_weights,
        repeat=True,
    ),
    Option("--relevant FILE[:LINE]", "Learn weights and new terms from this passage.", repeat=True, excludes=EXACT),
    Option("--expand", "Add terms from the best hits to the query (RM3).", excludes=EXACT),
]
NO_MODELS = EXACT + " --count --quiet --files --group --histogram --tail"
FUSING, RERANKING = "--hybrid --splade", "--rerank --colbert"
RETRIEVERS = [
    Option("--hybrid", "Also find passages by meaning, with an embedding model.", excludes=NO_MODELS),
    Option(
        "--embedding-model MODEL",
        "OWNER/NAME on the hub, ./FOLDER, or multilingual.",
        check=settings.text,
        needs="--hybrid",
    ),
    Option("--splade", "Also find passages by the terms that a SPLADE model expands them to.", excludes=NO_MODELS),
    Option("--splade-model MODEL", "OWNER/NAME on the hub, or ./FOLDER.", check=settings.text, needs="--splade"),
]
FUSION = Option("--fusion NAME", "How the lists are merged. The default is zscore.", choices=CHOICES["fusion"])
MODELS = [
    *RETRIEVERS,
    FUSION.needing(FUSING),
    Option(
        "--fusion-weight W", "From 0, for BM25 alone, to 1. The default is 0.5.", check=settings.fraction, needs=FUSING
    ),
    Option("--rerank", "Reorder the best hits with a cross-encoder.", excludes=NO_MODELS + " --colbert"),
    Option("--rerank-model MODEL", "OWNER/NAME on the hub, or ./FOLDER.", check=settings.text, needs="--rerank"),
    Option("--colbert", "Reorder the best hits by late interaction, token against token.", excludes=NO_MODELS),
    Option("--colbert-model MODEL", "OWNER/NAME on the hub, or ./FOLDER.", check=settings.text, needs="--colbert"),
    Option("--rerank-depth N", "How many hits are reordered. The default is 50.", check=positive, needs=RERANKING),
]
COLOR = Option(
    "--color WHEN", "When to use colour. auto means on a terminal, unless NO_COLOR is set.", choices=settings.WHEN
)
NO_REFRESH = Option("--no-refresh", "Answer from the index as it stands.", key="refresh", sets=False)
# How to reach a cluster. Its credentials come from the environment.
CONNECTION = [
    Option("--ca-cert FILE", "Trust the cluster's certificate only if this private CA signed it.", check=settings.text),
    Option("--timeout SECONDS", "How long to wait for the cluster. The default is 60.", check=positive),
]

SEARCH = {
    "Query": [
        Option(
            "-e --query QUERY",
            "Take any text as the query, even one that starts with a dash.",
            key="queries",
            repeat=True,
            excludes="--files",
        ),
    ],
    "How many": [
        Option("-k --top N", "Show the best N hits. A ranked list shows 10.", check=positive),
        Option("--all", "Show every hit, and every matching line of each."),
        Option("-m --max-count N", "At most N hits from each file.", check=positive),
    ],
    "Must and must not": MUST,
    "Exact, as grep": [
        Option(
            "-F --fixed-strings",
            "Find the lines that hold QUERY as typed.",
            key="syntax",
            sets="fixed",
            excludes="--regex",
        ),
        Option("-E --regex", "Find the lines that match the regular expression QUERY.", key="syntax", sets="regex"),
        Option("-i --ignore-case", "Ignore case, as a ranked search always does.", key="case", sets="ignore"),
        Option("-s --case-sensitive", "Match case. This is the default.", key="case", sets="sensitive", needs=EXACT),
        Option("-S --smart-case", "Ignore case unless QUERY has a capital.", key="case", sets="smart", needs=EXACT),
        Option("-w --word-regexp", "Match whole words only.", key="whole_word", needs=EXACT),
        Option(
            "-o --only-matching",
            "Print each match alone, without its line.",
            needs=EXACT,
            excludes="--invert-match --files-with-matches --explain --json --format",
        ),
        Option("-v --invert-match", "Find the lines that do not match.", key="invert", needs=EXACT),
    ],
    "Which files": [
        *FILTERS,
        Option("--type-list", "List the file types and their globs."),
        Option(
            "--files",
            "List the files that would be searched. It takes no QUERY.",
            excludes=f"{EXACT} {STRUCTURED} --files-with-matches --count --vimgrep --explain --top --must --not "
            f"--and --any --max-count --since --until --level {SCORING}",
        ),
        *INDEX,
        Option("-r --recursive", "Accepted and already true: folders are searched to any depth."),
        Option("-z --search-zip", "Accepted and already true: compressed files are searched in place."),
    ],
    "Logs": [*LOGS, *LOG_VIEWS],
    "Order": [Option("--sort KEY", "The order of hits. The default is score.", choices=CHOICES["sort"])],
    "Ranking": RANKING,
    "Models": MODELS,
    "Clusters": [
        Option("--remote URL", "Search the OpenSearch index that `bm25 push` fills, instead of local files."),
        Option(
            "--host NAME",
            "Only what this host pushed. A final * stands for any ending.",
            key="hosts",
            repeat=True,
            needs="--remote",
        ),
        *(option.needing("--remote") for option in CONNECTION),
    ],
    "Output": [
        Option("--explain", "Show every input of the formula.", excludes="--count --vimgrep --format"),
        Option(
            "--json", "Write one JSON object for each hit.", key="format", sets="json", excludes="--vimgrep --format"
        ),
        Option("--vimgrep", "Write path:line:column:text for each match.", excludes="--format " + NO_LINES),
        Option(
            "--format NAME",
            "Write ripgrep's JSON events, or a TREC run.",
            choices=("rg-json", "trec"),
            excludes="--count",
        ),
        Option(
            "--query-id ID", "The first column of a TREC run. The default is 1.", check=settings.text, needs="--format"
        ),
        Option("-l --files-with-matches", "List files, each once, ranked by their best passage.", key="by_file"),
        Option(
            "-c --count", "Print path:count of matching lines, or of records in a log.", excludes="--files-with-matches"
        ),
        Option("-q --quiet", "Print nothing. The exit status tells whether there is a hit."),
        Option("-0 --null", "End each path with a NUL byte.", excludes=STRUCTURED),
        Option("-n --line-number", "Print line numbers. This is the default."),
        Option("-N --no-line-number", "Print no line numbers.", key="line_number", sets=False, excludes=STRUCTURED),
        Option("-H --with-filename", "Print paths, even for standard input."),
        Option(
            "-I --no-filename",
            "Print no paths.",
            key="with_filename",
            sets=False,
            excludes="--files-with-matches --files " + STRUCTURED,
        ),
        Option("-A --after-context N", "Show N lines after each matching line.", check=whole_number, excludes=NO_LINES),
        Option(
            "-B --before-context N", "Show N lines before each matching line.", check=whole_number, excludes=NO_LINES
        ),
        Option(
            "-C --context N", "Show N lines before and after each matching line.", check=whole_number, excludes=NO_LINES
        ),
        Option(
            "-M --max-columns N",
            "Omit lines of over N bytes; in a ranked list, cut them around the match. 0 lifts the limit.",
            check=whole_number,
            excludes="--format",
        ),
        COLOR,
        Option(
            "-p --pretty",
            "Use the terminal's layout and colours in a pipe too.",
            excludes="--vimgrep --null " + STRUCTURED,
        ),
    ],
    "Freshness": [NO_REFRESH],
}
