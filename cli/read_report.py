"""``read-report``."""

import argparse
from pathlib import Path

from cli.command import Commands, Reply, add_command
from formats.errors import InputError


def register(commands: Commands) -> None:
    parser = add_command(commands, "read-report", "what a report's text states of the tumor", _read_report)
    parser.add_argument("file", type=Path, metavar="FILE", help="plain text, in English")


def _read_report(arguments: argparse.Namespace) -> Reply:
    from formats.reading import file_size, first_bytes
    from formats.text import read_text
    from planner.report_text import MAX_CHARACTERS, TOO_LONG, read_report

    size = file_size(arguments.file)
    if first_bytes(arguments.file, 5).startswith((b"%PDF", b"{\\rtf", b"PK\3\4")):
        raise InputError(
            f"{arguments.file.name} is a document, not plain text. Copy its text into a .txt file."
        )
    if size > 4 * MAX_CHARACTERS:
        raise InputError(TOO_LONG)
    text = read_text(arguments.file)
    reading = read_report(text)
    lines = []
    for name, (title, value) in reading.in_words().items():
        quoted = dict.fromkeys(
            " ".join(text[start:end].split()) for start, end in reading.spans.get(name, ())
        )
        lines.append((f"{title:<21}{value:<17}" + ", ".join(f'"{words}"' for words in quoted)).rstrip())
    return Reply(reading.summary(), "\n".join([*lines, *(f"Question: {each}" for each in reading.questions)]))
