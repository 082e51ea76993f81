"""The built-in log formats, as data. docs/log-formats.md explains the notation. Earlier patterns win a tie."""

# Read in every log, so that a file which mixes formats still falls into records.
COMMON = (
    "%F%t%T",  # ISO 8601, log4j, Python, Go, nginx's error log, PostgreSQL, MySQL, IIS, CRI
    "%b %d %T",  # syslog, journalctl
    "%l%m%d %T",  # glog, klog
    "%w %w %w [%d/%b/%Y:%T",  # access logs of Apache and nginx
    "%a %b %d %T%Z %Y",  # Apache's error log, dmesg -T, date
)

# The value of a time key in JSON and logfmt. Also read in every log.
KEYED = ("%F%t%T", "%s")

# Looked for in a file's head: at the start of a line or as the value of a time key, and failing that anywhere.
STAMPS = (
    "%F%t%T",
    "%F-%H.%M.%S",  # Db2, Blue Gene
    "%F%t%p%T",  # Windows in Chinese
    "%Y年%m月%d日 %T",
    "%Y年%m月%d日%p%T",
    "%Y年%m月%d日 %H时%M分%S秒",
    "%Y年%m月%d日%H时%M分%S秒",
    "%d/%b/%Y%t%T",  # access logs, Django
    "%d-%b-%Y %T",  # Tomcat, PHP, BIND
    "%Y-%b-%d %T",  # Boost
    "%a %b %d %T%Z %Y",
    "%a %b %d %Y %T",  # JavaScript
    "%a, %d %b %Y %T",  # HTTP, mail
    "%a %d %b %Y %T",
    "%a %F %T",  # journalctl -o short-full
    "%d %b %Y %T",
    "%b %d, %Y %T",  # java.util.logging
    "%b %d, %Y, %T",  # Java since 9, ICU
    "%b %d, %Y at %T",
    "%a, %b %d, %Y %T",  # .NET
    "%a, %b %d, %Y at %T",
    "%d %b %Y, %T",
    "%d-%b-%y %T",  # Oracle
    "%b %d %Y %T",  # Cisco
    "%Y %b %d %T",
    "%b %d %T",
    "%a %b %d %T",
    "%d %b %T",
    "%d.%m.%Y%t%T",
    "%o/%o/%Y%t%T",
    "%o-%o-%Y%t%T",
    "%Y%m%d%t%T",
    "%Y%m%d%t%H%M%S%z",
    "%l%Y%m%d %T",  # glog since 0.5
    "%l%m%d %T",
    "%o/%o/%y%t%T",
    "%y/%m/%d %T",
    "%y-%m-%d %T",
    "%d.%m.%y %T",
    "%y%m%d %T",  # MySQL 5.5, Tornado
    "%m-%d %T",
    "%m/%d %T",
    "%m.%d %T",
    "%m月%d日 %T",
    "%m月 %d %T",  # journalctl in Chinese
)

# Whole headers, for the start of a line only. They come before STAMPS.
HEADERS = (
    "<%P>%w %F%t%T",  # RFC 5424
    "<%P>%F%t%T",
    "<%P>%b %d %T",  # RFC 3164
    "%w:%w %d %b %Y %T %v ",  # Redis
    "%w:%w %d %b %T %v ",
    "%m-%d %T %w %w %l ",  # Android
    "%m-%d %T %l/",
    "【%F%t%T】【%l】",
    "【%F%t%T",
    "[%l %F%t%T",  # Jupyter
    "[%l %y%m%d %T",  # Tornado
    "%y/%m/%d %T %l %w:",  # Spark
    "%y%m%d %H%M%S %w %l ",  # HDFS
    "type=%w msg=audit(%s",  # auditd
    'Started %w "%w" for %w at %F %T',  # Rails
)

# Other text starts like this too, so these need more evidence: a log's name, or levels.
WEAK = (
    "%s",
    "%Y%m%d%H%M%S",
    "%y%m%d %H%M%S",
    "%F%t%H:%M",
    "%F%t%H.%M.%S",  # or a date and a version
    "%F%t%H-%M-%S",
    "%Y年%m月%d日 %H:%M",
    "%o/%o/%Y %H:%M",
    "%m-%d %H:%M",  # Python's logging cookbook
    "%F",
    "%Y年%m月%d日",
    "%T",
)

# Names that may follow a stamp. They give no offset, as one name can mean several zones.
ZONE_NAMES = (
    "EST EDT CST CDT MST MDT PST PDT AKST AKDT HST AST ADT NST NDT BRT WET WEST BST IST IDT CET CEST EET EEST MSK SAST "
    "PKT WIB SGT HKT JST KST AWST ACST ACDT AEST AEDT NZST NZDT"
)

# Keys of JSON and logfmt, in any case.
TIME_KEYS = (
    "time ts t timestamp @timestamp _time datetime date asctime eventtime event_time logtime log_time time_local "
    "time_iso8601 timemillis instant timeunixnano start_time startutc __realtime_timestamp 时间"
)
LEVEL_KEYS = (
    "level lvl severity levelname level_name loglevel log_level log.level severitytext severity_text @l @level 级别"
)
SPARE_LEVEL_KEYS = "priority s l"  # the journal, MongoDB, zap
WRAPPER_KEYS = "log record"
INFO_TIME_KEYS = "@t"  # Serilog

# Files that are never logs, whatever they hold, unless they have a log's name.
SOURCE_EXTENSIONS = (
    "c h cc cpp cxx hpp hh m mm s asm rs go zig swift java kt kts scala groovy gradle clj cs fs vb py pyi pyx pxd rb "
    "php pl pm lua r jl ex exs erl hs ml dart js jsx mjs cjs ts tsx vue svelte css scss less html htm xml svg xsl sh "
    "bash zsh fish ps1 bat sql proto tf nix el vim mk cmake dts dtsi yaml yml toml ini cfg conf lock ipynb md markdown "
    "mdx rst adoc org tex bib po pot srt vtt ics eml diff patch"
)
# Tables often start each row with a time. They are logs only if their rows have levels too.
TABLE_EXTENSIONS = "csv tsv"
CHANGELOG_NAMES = "changelog changes news history releases"
