"""Shell completions, man pages and the command reference, made from the commands' definitions.

`python -m bm25cli.cli.reference`, run in the checkout, writes them all.
"""

from bm25cli.cli.main import COMMANDS, load_command
from bm25cli.cli.reference import completions, manuals


def generated_files() -> dict[str, str]:
    """The text of each file, by its path in the checkout."""
    commands = [load_command(name) for name in COMMANDS]
    return {
        "completions/bm25.bash": completions.bash(commands),
        "completions/_bm25": completions.zsh(commands),
        "completions/bm25.fish": completions.fish(commands),
        "docs/commands.md": manuals.markdown(commands),
        "man/bm25.1": manuals.program_page(commands),
        **{f"man/bm25-{command.name}.1": manuals.command_page(command) for command in commands},
    }
