"""How slow work reports progress and learns that it was cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and the stage's name. It may raise ``Cancelled``."""


def silent(fraction: float, stage: str) -> None:
    """The listener that ignores progress."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A listener for a step that fills ``start`` to ``end`` of the whole."""
    return lambda fraction, stage: progress(start + (end - start) * fraction, stage)


def line_by_line(write: Callable[[str], object]) -> Progress:
    """A listener that writes a line whenever the stage changes."""
    last = ""

    def report(fraction: float, stage: str) -> None:
        nonlocal last
        if stage != last:
            last = stage
            write(f"{fraction:4.0%} {stage}")

    return report
