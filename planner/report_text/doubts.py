"""A report may give a field twice. That becomes a question, never a guess."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Ask = Callable[[str], None]
_T = TypeVar("_T")


def only(found: Iterable[_T], on_several: Callable[[list[_T]], None]) -> _T | None:
    distinct = list(dict.fromkeys(found))
    if len(distinct) > 1:
        on_several(distinct[:4])
    return distinct[0] if len(distinct) == 1 else None


def listed(numbers: list[float]) -> str:
    return " and ".join(f"{number:g}" for number in numbers)
