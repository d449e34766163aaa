"""``compare``."""

import argparse
from pathlib import Path

from cli.command import Commands, Reply, add_command, progress_to_stderr


def register(commands: Commands) -> None:
    parser = add_command(commands, "compare", "distances between two surfaces or clouds", _compare)
    parser.add_argument("a", type=Path, metavar="A")
    parser.add_argument("b", type=Path, metavar="B")
    parser.add_argument("--paired", action="store_true", help="the points correspond, row by row")
    parser.add_argument("--align", action="store_true", help="first move A rigidly onto B")
    parser.add_argument("--axes", help="of a file whose header does not say, such as LPS or RAS")
    parser.add_argument(
        "--units", type=str.lower, choices=["mm", "cm", "m", "in"], help="likewise (default: mm)"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a coloured VTP and a CSV for each")


def _compare(arguments: argparse.Namespace) -> Reply:
    from planner.comparison import FILES, compare_files, comparison_folder

    if arguments.out:
        comparison_folder(arguments.out, [arguments.a, arguments.b]).check(FILES)
    options = {name: getattr(arguments, name) for name in ("paired", "align", "axes", "units")}
    comparison = compare_files(arguments.a, arguments.b, **options, progress=progress_to_stderr())
    if arguments.out:
        comparison.write(arguments.out)
    return Reply(comparison.summary(), "\n".join([*comparison.table().lines(), *comparison.remarks()]))
