"""Holds what was read from a file's header to the types that its dataclass declares."""

from dataclasses import is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints


def check_types(stored: object) -> None:
    """Raises ``TypeError`` unless every field has its declared type, and every number is finite."""
    if not _fits(stored, type(stored)):
        raise TypeError(f"a field of {type(stored).__name__} has another type")


def _fits(value: Any, hint: Any) -> bool:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return any(_fits(value, part) for part in parts)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(each, parts[1]) for each in value.values())
    if origin is list:
        return isinstance(value, list) and all(_fits(each, parts[0]) for each in value)
    if origin is tuple:  # JSON gives it back as a list
        return isinstance(value, list) and len(value) == len(parts) and all(map(_fits, value, parts))
    if is_dataclass(hint):
        return all(_fits(getattr(value, name), part) for name, part in get_type_hints(hint).items())
    if hint is float:
        return isinstance(value, int | float) and abs(value) < 1e300
    return isinstance(value, hint)
