"""The typer application, built from the commands' definitions. It has the help and reads all but a plain search."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from bm25cli import __version__
from bm25cli.cli.advice import aside
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.main import COMMANDS, load_command
from bm25cli.cli.streams import show
from bm25cli.errors import Bm25Error

SUMMARY = "Ranked, explained search of code, text and logs."
DESCRIPTION = (
    "bm25 QUERY [PATH...] is short for bm25 search QUERY [PATH...], unless QUERY is a command's name. There is "
    "nothing to set up: the first search of a folder builds its index, outside the folder."
)
# Habits from grep and ripgrep, for which typer would suggest whatever is spelled alike.
FOREIGN_FLAGS = {
    "--include": "use -g GLOB",
    "--exclude": "use -g '!GLOB'",
    "--exclude-dir": "use -g '!NAME/'",
    "--column": "use --vimgrep",
    "--heading": "use --pretty",
    "--no-heading": "a pipe gets no headings, so leave it out",
    "--regexp": "use -E -e PATTERN",
    "-P": "use -E, which has no look-around or back-references",
    "-R": "use -L to follow links; folders are always searched to any depth",
    "-x": "use -E '^(PATTERN)$'",
}


def run(words: list[str]) -> int:
    if not words:
        read(["--help"])
        return 2
    call = read(words)
    if call is None:
        return 0
    status = call.command.run(call)
    if _may_be_a_search(call):
        aside(_how_to_search(words))
    return status


def read(words: list[str]) -> Call | None:
    """None means that typer has answered, with help or the version."""
    names = [words[0]] if words[0] in COMMANDS else COMMANDS
    try:
        call = build(map(load_command, names))(words, prog_name="bm25", standalone_mode=False)
    except typer.TyperException as error:
        flag = getattr(error, "option_name", "")
        if words[0] == "search" and flag in FOREIGN_FLAGS:
            raise Bm25Error(f"there is no {flag} here; {FOREIGN_FLAGS[flag]}") from None
        raise Bm25Error(f"{error.format_message()}\n{_usage_advice(words)}") from None
    if call == 130:
        raise KeyboardInterrupt
    return call if isinstance(call, Call) else None


def build(commands: Iterable[Command]) -> typer.Typer:
    app = typer.Typer(
        cls=_Program,
        help=_literal(f"{SUMMARY}\n\n{DESCRIPTION}"),
        epilog="bm25 COMMAND --help lists a command's options; man bm25 has the rest.",
        add_completion=False,  # the scripts in completions/ start no Python on each Tab
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    for command in commands:
        examples = "\n\n".join(
            f"[bold]{_literal(line)}[/]\n  [dim]{_literal(does)}[/]" for line, does in command.examples
        )
        app.command(
            command.name,
            cls=_command_class(command),
            help=_literal(f"{command.summary}\n\n{command.description}"),
            short_help=command.summary,
            epilog=examples or None,
        )(_callback(command))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from bm25cli.api import kernels_compiled

        show(f"bm25 {__version__} ({'compiled' if kernels_compiled() else 'interpreted'} kernels)")
        raise typer.Exit


def _program(
    version: Annotated[
        bool,
        typer.Option(
            "--version", "-V", help="Show the version and the kind of kernels.", callback=_show_version, metavar=""
        ),
    ] = False,
) -> None:
    """The program's own options."""


class _PlainHelpFlag:
    """Keeps typer from showing <bool> beside --help."""

    def get_help_option(self, ctx: Any) -> Any:
        option = super().get_help_option(ctx)  # type: ignore[misc]
        option.metavar = ""
        return option


class _Program(_PlainHelpFlag, TyperGroup):
    pass


def _command_class(command: Command) -> type[TyperCommand]:
    class OrderedCommand(_PlainHelpFlag, TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            # Of -i and -s the last wins, and only the parser knows which that was.
            ctx.meta["order"] = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
            return super().parse_args(ctx, args)

        def collect_usage_pieces(self, ctx: Any) -> list[str]:
            return ["[OPTIONS]", command.usage]

    return OrderedCommand


def _callback(command: Command) -> Callable[..., Call]:
    options = {f"option_{number}": option for number, option in enumerate(command.options)}
    headings = {option: heading for heading, group in command.groups.items() for option in group}

    def callback(context: typer.Context, arguments: list[str] | None, **typed: Any) -> Call:
        values = {name: iter(typed[name] or ()) for name, option in options.items() if option.metavar}
        order = [name for name in context.meta["order"] if name in options]
        uses = [(options[name], next(values[name]) if name in values else "") for name in order]
        _count_arguments(command, arguments or [])
        return Call(command, list(arguments or ()), uses)

    parameters = [
        _parameter("context", typer.Context, inspect.Parameter.empty),
        _parameter("arguments", list[str] | None, typer.Argument(None, hidden=True)),
        *(_option_parameter(name, option, headings[option]) for name, option in options.items()),
    ]
    callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def _parameter(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _option_parameter(name: str, option: Option, heading: str) -> inspect.Parameter:
    declared = typer.Option(
        None if option.metavar else False,
        *option.flags,
        help=_literal(described(option)),
        metavar=option.metavar,
        show_default=False,
        rich_help_panel=heading,
    )
    return _parameter(name, list[str] | None if option.metavar else bool, declared)


def described(option: Option) -> str:
    choices = f" One of {', '.join(option.choices)}." if option.choices else ""
    return option.help + choices + (" Repeatable." if option.repeat and option.metavar else "")


def _literal(text: str) -> str:
    from rich.markup import escape

    return escape(text)


def _count_arguments(command: Command, arguments: list[str]) -> None:
    names = command.usage.split()
    required = [name for name in names if not name.startswith("[")]
    if len(arguments) < len(required):
        raise typer.TyperException(f"{required[len(arguments)]} is missing: bm25 {command.name} {command.usage}")
    if len(arguments) > len(names) and "..." not in command.usage:
        raise typer.TyperException(f"too many arguments: bm25 {command.name} {command.usage}")


def _usage_advice(words: list[str]) -> str:
    if words[0] == "search" or words[0] not in COMMANDS:
        return "To find that text, put -- before it. bm25 search --help lists the options."
    return f"See bm25 {words[0]} --help. {_how_to_search(words)}"


def _may_be_a_search(call: Call) -> bool:
    """`bm25 status src/` is also how someone would look for that word."""
    is_bare = call.command.name != "search" and not call.given
    return is_bare and bool(call.arguments) and all(map(os.path.exists, call.arguments))


def _how_to_search(words: list[str]) -> str:
    return f"To find the word “{words[0]}”: bm25 search {shlex.join(words)}"
