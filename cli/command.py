"""What every command shares: its place in the parser, its reply and its progress line."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from formats.progress import Progress, line_by_line

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


@dataclass(frozen=True)
class Reply:
    """A command's result: ``data`` is printed under ``--json``, and ``text`` otherwise."""

    data: dict[str, Any]
    text: str


def add_command(
    commands: Commands, name: str, summary: str, run: Callable[[argparse.Namespace], Reply]
) -> argparse.ArgumentParser:
    """Add a command. ``run`` imports what it needs itself, which keeps ``--help`` quick."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.set_defaults(run=run)
    return parser


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    """Add a command that only holds further commands, such as ``study``."""
    parser = commands.add_parser(name, help=summary, description=summary)
    return parser.add_subparsers(required=True, metavar="COMMAND")


def files_read(arguments: argparse.Namespace, *outputs: str) -> list[Path]:
    """Every file that the options name, but for ``--out`` and ``outputs``. A new option needs no entry."""

    def paths_in(value: object) -> list[Path]:
        if isinstance(value, list | tuple):
            return [path for each in value for path in paths_in(each)]
        return [Path(value)] if isinstance(value, Path | str) else []  # A model's file is given as text.

    return paths_in([value for name, value in vars(arguments).items() if name not in ("out", *outputs)])


def progress_to_stderr() -> Progress:
    return line_by_line(lambda line: print(line, file=sys.stderr, flush=True))
