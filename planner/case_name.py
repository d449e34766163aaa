"""Tells a saved case from a source, before any library that either needs is loaded."""

from pathlib import Path

CASE_SUFFIX = ".breastplan"


def is_saved_case(path: Path) -> bool:
    return path.suffix.lower() == CASE_SUFFIX
