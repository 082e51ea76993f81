"""Where git keeps the ignore rules that are not in .gitignore."""

from __future__ import annotations

import os
from codecs import BOM_UTF8

from bm25cli.sources.reader import FileSource

REPOSITORY_MARKS = (b".git", b".jj")
RULE_FILE_LIMIT = 4 << 20


def read_rule_file(path: bytes) -> bytes:
    """One byte more than the limit at most. As for git, a file that cannot be read is an empty one."""
    try:
        with FileSource(path) as source:
            return source.read(0, RULE_FILE_LIMIT + 1).removeprefix(BOM_UTF8)
    except OSError:
        return b""


def exclude_files(repository: bytes) -> list[bytes]:
    """The files that lead to a repository's info/exclude, which is the last. `repository` ends with a slash."""
    mark = repository + b".git"
    files = [mark + b"/info/exclude"]
    pointer = _first_line(mark)
    if pointer.startswith(b"gitdir: "):  # a linked worktree or a submodule
        git_folder = os.path.join(repository, pointer.removeprefix(b"gitdir: "))
        common_pointer = os.path.join(git_folder, b"commondir")
        exclude = os.path.join(git_folder, _first_line(common_pointer), b"info/exclude")
        files += [mark, os.path.realpath(common_pointer), os.path.realpath(exclude)]
    return files


def global_exclude_files() -> list[bytes]:
    """The user's git settings, and last the file of excludes that they name."""
    home = os.path.expanduser(b"~")
    git_folder = os.path.join(os.fsencode(os.environ.get("XDG_CONFIG_HOME", "")) or home + b"/.config", b"git")
    chosen = os.fsencode(os.environ.get("GIT_CONFIG_GLOBAL", ""))
    settings = [chosen] if chosen else [os.path.join(git_folder, b"config"), os.path.join(home, b".gitconfig")]
    excludes = os.path.join(git_folder, b"ignore")
    for path in settings:
        for line in read_rule_file(path).splitlines():
            key, _, value = line.partition(b"=")
            if key.strip().lower() == b"excludesfile" and b"\0" not in value:
                excludes = os.path.join(home, os.path.expanduser(_setting_value(value.strip())))
    return [os.path.abspath(path) for path in (*settings, excludes)]


def _setting_value(text: bytes) -> bytes:
    if text.startswith(b'"'):
        return text[1:].partition(b'"')[0]
    return text.partition(b"#")[0].partition(b";")[0].rstrip()


def _first_line(path: bytes) -> bytes:
    return read_rule_file(path).partition(b"\n")[0].partition(b"\0")[0].strip()
