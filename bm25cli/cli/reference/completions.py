"""Completion scripts. A command line that names no command is a search, and no file is offered for a QUERY."""

from collections.abc import Sequence

from bm25cli.cli.grammar import Command, Option
from bm25cli.cli.reference.manuals import NOTICE
from bm25cli.options import FIELDS

LIST_TYPES = "bm25 --type-list | cut -d: -f1"
# By metavar, for values that are not a closed choice.
SUGGESTIONS = {
    "LEVEL": ("debug", "info", "warn", "error", "fatal"),
    "TIME": ("1h", "2h", "today", "yesterday"),
    "FIELD=W": tuple(f"{field}=" for field in FIELDS),
    "[FIELD=]B": tuple(f"{field}=" for field in FIELDS),
}
PATH_METAVARS = ("FILE", "PATH", "FOLDER", "RUN")


def _values(option: Option) -> Sequence[str]:
    return option.choices or SUGGESTIONS.get(option.metavar, ())


def _takes_path(option: Option) -> bool:
    return option.metavar.startswith(PATH_METAVARS)


def _starts_with_text(command: Command) -> bool:
    return not command.usage.lstrip("[").startswith(PATH_METAVARS)


def _summary(option: Option) -> str:
    return option.help.split(". ")[0].rstrip(".")


def bash(commands: Sequence[Command]) -> str:
    flags, values = [], []
    for command in commands:
        valued = [flag for option in command.options if option.metavar for flag in option.flags]
        flags.append(
            f"        {command.name})\n"
            f"            flags='{' '.join(command.by_flag)} --help'\n"
            f"            valued=' {' '.join(valued)} '\n"
            f"            texts={int(_starts_with_text(command))} ;;"
        )
        for option in command.options:
            pattern = "|".join(f"{command.name}:{flag}" for flag in option.flags)
            if option.metavar == "TYPE":
                values.append(f"            {pattern}) words=$({LIST_TYPES}) ;;")
            elif _takes_path(option):
                values.append(f"            {pattern}) compopt -o default ;;")
            elif _values(option):
                values.append(f"            {pattern}) words='{' '.join(_values(option))}' ;;")
    names = [command.name for command in commands]
    newline = "\n"
    return f"""\
# {NOTICE}
_bm25() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}}
    local command=search at=1 flags valued texts words= word
    if ((COMP_CWORD > 1)); then
        case ${{COMP_WORDS[1]}} in {"|".join(names)}) command=${{COMP_WORDS[1]}} at=2 ;; esac
    fi
    case $command in
{newline.join(flags)}
    esac
    # Bash splits --sort=path into three words.
    if [[ $current == = ]]; then current=
    elif [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD-2]}}
    fi
    if [[ $valued == *" $previous "* ]]; then
        case $command:$previous in
{newline.join(values)}
        esac
    elif [[ $current == -* ]]; then
        words=$flags
        ((COMP_CWORD == 1)) && words+=' --version'
    elif ((COMP_CWORD == 1)); then
        words='{" ".join(names)}'
    else
        for ((; at < COMP_CWORD; at++)); do
            word=${{COMP_WORDS[at]}}
            [[ $word == -e || $word == --query || $word == --files || $word != -* ]] && texts=0
            if [[ $valued == *" $word "* ]]; then
                ((at++))
                [[ ${{COMP_WORDS[at]}} == = ]] && ((at++))
            fi
        done
        ((texts)) || compopt -o default
    fi
    COMPREPLY=()
    for word in $words; do
        [[ $word == "$current"* ]] && COMPREPLY+=("$word")
    done
    [[ ${{COMPREPLY[0]-}} == *= ]] && compopt -o nospace
    return 0
}}
complete -F _bm25 bm25
"""


def zsh(commands: Sequence[Command]) -> str:
    cases = []
    for command in commands:
        specs = [_zsh_spec(option, flag) for option in command.options for flag in option.flags]
        specs.append("'(- *)--help[Show the options]'")
        if _starts_with_text(command):
            specs.append("'1: :->text'")
        lines = "".join(f" \\\n        {spec}" for spec in [*specs, "'*:path:_files'"])
        cases.append(f"    {command.name}) _arguments -s -S{lines} && return ;;")
    listed = "".join(f"\n    {_quoted(command.name + ':' + command.summary.rstrip('.'))}" for command in commands)
    newline = "\n"
    return f"""\
#compdef bm25
# {NOTICE}
local command=search context state state_descr line
local -A opt_args
local -a commands=({listed}
)
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe 'command, or a query' commands
    return
fi
if ((CURRENT > 2)) && [[ $words[2] == ({"|".join(command.name for command in commands)}) ]]; then
    command=$words[2]
    shift words
    ((CURRENT--))
fi
case $command in
{newline.join(cases)}
esac
[[ $state == text ]] || return 1
if ((${{+opt_args[-e]}} || ${{+opt_args[--query]}} || ${{+opt_args[--files]}})); then
    _files
else
    _message 'text'
fi
"""


def _zsh_spec(option: Option, flag: str) -> str:
    summary = _summary(option).translate({ord(sign): "\\" + sign for sign in "[]:"})
    repeat = "*" if option.repeat else ""
    if not option.metavar:
        return _quoted(f"{repeat}{flag}[{summary}]")
    if option.metavar == "TYPE":
        action = f"{{compadd -- $({LIST_TYPES})}}".replace(":", "\\:")
    elif values := _values(option):
        action = f'{{compadd -S "" -- {" ".join(values)}}}' if values[0].endswith("=") else f"({' '.join(values)})"
    else:
        action = "_files" if _takes_path(option) else " "
    joined = "=" if flag.startswith("--") else "+"
    return _quoted(f"{repeat}{flag}{joined}[{summary}]:{option.metavar.replace(':', ' ')}:{action}")


def _quoted(text: str) -> str:
    """Single quotes, in a way that zsh and fish both read."""
    return "'" + text.replace("'", "'\\''") + "'"


def fish(commands: Sequence[Command]) -> str:
    lines = [
        f"# {NOTICE}",
        "function __bm25_runs",
        "    set -l words (commandline -opc) search",
        f"    contains -- $words[2] {' '.join(command.name for command in commands)}; or set words[2] search",
        "    test $words[2] = $argv[1]",
        "end",
        "function __bm25_at_start",
        "    test (count (commandline -opc)) = 1",
        "end",
        "complete -c bm25 -n __bm25_at_start -f",
        "complete -c bm25 -n __bm25_at_start -s V -l version -d 'Show the version'",
        "complete -c bm25 -s h -l help -d 'Show the options'",
    ]
    for command in commands:
        lines.append(f"complete -c bm25 -n __bm25_at_start -a {command.name} -d {_quoted(command.summary.rstrip('.'))}")
        for option in command.options:
            parts = [f"-l {flag[2:]}" if flag.startswith("--") else f"-s {flag[1]}" for flag in option.flags]
            if option.metavar:
                values = f"({LIST_TYPES})" if option.metavar == "TYPE" else " ".join(_values(option))
                parts.append("-r -F" if _takes_path(option) else f"-x -a '{values}'" if values else "-x")
            parts.append(f"-d {_quoted(_summary(option))}")
            lines.append(f"complete -c bm25 -n '__bm25_runs {command.name}' {' '.join(parts)}")
    return "\n".join([*lines, ""])
