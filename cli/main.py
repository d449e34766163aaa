"""The ``breastplan`` program."""

import argparse
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Sequence

from cli import compare, info, microwave, poses, predict, read_report, recurrence, study, treatment, window
from formats.errors import InputError
from formats.memory import OUT_OF_MEMORY, is_out_of_memory

_MODULES = (window, predict, poses, read_report, compare, study, treatment, recurrence, microwave, info)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="breastplan",
        description="Shows how a breast may look after breast-conserving surgery. For research use.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _MODULES:
        module.register(commands)
    return parser


def _set_up_process() -> None:
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # At its usual rate the collector takes a tenth of the time that the libraries need to load.
    gc.set_threshold(30_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0 when done, 2 when the input was refused, and 1 otherwise."""
    if argv is None:
        _set_up_process()
    arguments = build_parser().parse_args(list(sys.argv[1:] if argv is None else argv) or ["open"])
    try:
        reply = arguments.run(arguments)
    except InputError as error:
        print(f"breastplan: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("breastplan: interrupted", file=sys.stderr)
        return 1
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print(f"breastplan: {OUT_OF_MEMORY}", file=sys.stderr)
        return 1
    try:
        if text := json.dumps(reply.data, indent=2, allow_nan=False) if arguments.json else reply.text:
            print(text, flush=True)
    except BrokenPipeError:  # The reader has seen enough, as `head` does. Python would try again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
