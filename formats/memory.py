"""Running out of memory, which each library reports in its own way."""

import re

OUT_OF_MEMORY = (
    "There is not enough memory for this step. Close other programs and try again, or use a smaller input."
)
# In turn: Python, C++, ENOMEM, ITK, VTK, OpenBLAS, Numba, a library that cannot load and a thread's stack.
_SIGNS = re.compile(
    "MemoryError|bad.alloc|Cannot allocate memory|Failed to allocate memory|Unable to allocate"
    "|Memory allocation still failed|Allocation failed|failed to map segment|can't start new thread"
)


def tells_of_no_memory(words: str) -> bool:
    return bool(_SIGNS.search(words))


def is_out_of_memory(error: BaseException | None) -> bool:
    """A library may wrap the cause in an error of its own."""
    return error is not None and (
        isinstance(error, MemoryError)
        or tells_of_no_memory(str(error))
        or is_out_of_memory(error.__context__)
    )
