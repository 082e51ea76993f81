"""Commands and options as data, and the short loop that reads a well-formed command line from them."""

from __future__ import annotations

from bm25cli import settings
from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, TypeVar

    Options = TypeVar("Options")


class Option:
    """One flag, such as `Option("-k --top N", "Show the best N hits.", check=positive)`.

    It stores its value under `key`, which is its long name unless given. A flag without a value stores `sets`.
    When several store under one key the last wins, unless they `repeat`: then lists and tables pile up.
    `needs` lists long flags of which one must be given too, and `excludes` those that must not be.
    """

    def __init__(
        self,
        usage: str,
        help: str,
        *,
        key: str = "",
        sets: object = True,
        check: settings.Check | None = None,
        choices: Sequence[str] = (),
        repeat: bool = False,
        needs: str = "",
        excludes: str = "",
    ) -> None:
        self.flags = usage.split()
        self.metavar = "" if self.flags[-1][0] == "-" else self.flags.pop()
        self.name = self.flags[-1]
        self.help = help
        self.key = key or self.name[2:].replace("-", "_")
        self.sets = sets
        self.check = check
        self.choices = choices
        self.repeat = repeat
        self.needs = needs
        self.excludes = excludes

    def needing(self, flags: str) -> Option:
        """A copy, for a command in which it applies only with one of these flags."""
        copy = object.__new__(Option)
        copy.__dict__ = self.__dict__ | {"needs": flags}
        return copy

    @property
    def label(self) -> str:
        return "/".join(self.flags)

    def value(self, typed: str) -> Any:
        if not self.metavar:
            return self.sets
        check = settings.one_of(*self.choices) if self.choices else self.check
        return settings.checked(check, typed, self.label) if check else typed


class Command:
    """`usage` names the arguments: `QUERY FILE [PATH...]`. `groups` maps a heading to its options.

    `run` returns the exit status. It is handed no fewer and no more arguments than `usage` allows.
    """

    def __init__(
        self,
        name: str,
        usage: str,
        summary: str,
        description: str,
        groups: Mapping[str, Sequence[Option]],
        run: Callable[[Call], int],
        examples: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.name = name
        self.usage = usage
        self.summary = summary
        self.description = description
        self.groups = groups
        self.run = run
        self.examples = examples  # (command line, what it does)
        self.options = [option for group in groups.values() for option in group]
        self.by_flag = {flag: option for option in self.options for flag in option.flags}


class Call:
    """A command line, read. `values` holds only what was set, by flags and then by `add_settings`."""

    def __init__(self, command: Command, arguments: list[str], uses: Iterable[tuple[Option, str]]) -> None:
        self.command = command
        self.arguments = arguments
        self.given: dict[str, Option] = {}  # by long flag
        self.values: dict[str, Any] = {}
        for option, typed in uses:
            self.given[option.name] = option
            value = option.value(typed)
            if option.repeat and isinstance(value, dict):
                self.values.setdefault(option.key, {}).update(value)
            elif option.repeat:
                self.values.setdefault(option.key, []).append(value)
            else:
                self.values[option.key] = value
        for option in self.given.values():
            self._refuse_if_idle(option)

    def _refuse_if_idle(self, option: Option) -> None:
        for name in option.excludes.split():
            if name in self.given:
                raise Bm25Error(f"{option.label} does not apply with {self.given[name].label}; leave one of them out")
        if option.needs and not any(name in self.given for name in option.needs.split()):
            needed = " or ".join(self.command.by_flag[name].label for name in option.needs.split())
            raise Bm25Error(f"{option.label} applies only with {needed}; add one, or leave it out")

    def add_settings(self, path: str = ".") -> None:
        """Puts the settings that hold for `path` under the flags."""
        values = self.values
        unrestricted = len(values.get("unrestricted", ()))
        if unrestricted > 2:
            raise Bm25Error("-uuu does not apply: binary files are never searched; use -uu")
        implied = dict.fromkeys(("no_ignore", "hidden")[:unrestricted], True)
        self.values = settings.merge([settings.load(path, files="no_config" not in values), implied, values])

    def options(self, kind: type[Options]) -> Options:
        """IndexOptions or SearchOptions, from the values whose keys are its attributes."""
        return kind(**{key: value for key, value in self.values.items() if key in kind.__dict__})


def query_text(typed: str) -> str:
    """Under an ASCII locale Python leaves the bytes of other letters undecoded, and they would be no words."""
    return typed.encode(errors="surrogateescape").decode(errors="surrogateescape")


def whole_number(typed: str, least: int = 0) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10 and int(typed) >= least):
        raise ValueError(f"a whole number from {least} to 999,999,999")
    return int(typed)


def positive(typed: str) -> int:
    return whole_number(typed, 1)


def read(command: Command, words: Sequence[str]) -> Call | None:
    """Reads a command line as typer would. None leaves it to typer, which has the help and the error messages."""
    arguments: list[str] = []
    uses: list[tuple[Option, str]] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            arguments += rest
        elif len(word) < 2 or word[0] != "-":
            arguments.append(word)
        else:
            is_long = word[1] == "-"
            name, equals, attached = word.partition("=")
            for end, flag in enumerate([name] if is_long else ["-" + letter for letter in word[1:]], 2):
                option = command.by_flag.get(flag)
                if option is None or (is_long and equals and not option.metavar):
                    return None
                if not option.metavar:
                    uses.append((option, ""))
                    continue
                value = (attached if equals else next(rest, None)) if is_long else word[end:] or next(rest, None)
                if value is None:
                    return None
                uses.append((option, value))
                break
    return Call(command, arguments, uses)
