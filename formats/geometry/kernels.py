"""The loops over every byte or corner of a scan. Imported on first use, as numba is slow to load."""

import numba
import numpy as np

_SPACE, _TAB, _LF, _CR, _HASH, _SLASH, _PLUS, _MINUS, _POINT, _COMMA, _ZERO = b" \t\n\r#/+-.,0"
_V, _F, _E, _N, _I = b"vfeni"
_SMALL_LETTER = 0x20  # the bit that tells it from a capital
_POWERS = np.array([float(10**power) for power in range(309)])


@numba.njit(cache=True, nogil=True)
def first_equal_rows(bits: np.ndarray) -> np.ndarray:
    """For each row of (rows, 3) unsigned integers, the first row that equals it. Uses a hash table."""
    width = int(np.log2(len(bits) + 1)) + 2
    table, first = np.full(1 << width, -1, np.int32), np.empty(len(bits), np.int32)
    for row in range(len(bits)):
        key = np.uint64(0)
        for axis in range(3):
            key = (key ^ key >> np.uint64(32) ^ np.uint64(bits[row, axis])) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(key >> np.uint64(64 - width))
        while True:
            if table[slot] < 0:
                table[slot] = row
            seen = first[row] = table[slot]
            if (
                bits[seen, 0] == bits[row, 0]
                and bits[seen, 1] == bits[row, 1]
                and bits[seen, 2] == bits[row, 2]
            ):
                break
            slot = (slot + 1) & (len(table) - 1)
    return first


@numba.njit(cache=True, nogil=True)
def obj_records(text: np.ndarray, points: np.ndarray, triangles: np.ndarray) -> tuple[int, int, int]:
    """Fill in as many points and triangles as there is room for, from bytes that end in a line feed.

    Returns how many of each the text holds, and where its first faulty record starts, or -1.
    """
    at = point_count = triangle_count = 0
    while at < len(text):
        start = at = _after_blanks(text, at)
        kind = text[at]
        if (kind == _V) | (kind == _F) and text[at + 1] <= _SPACE:
            at, found, first, previous = _after_blanks(text, at + 1), 0, 0, 0
            while text[at] > _SPACE and text[at] != _HASH and (kind == _F or found < 3):
                value, at = _number(text, at)
                if at < 0:
                    return 0, 0, start
                if kind == _F:
                    if not (1 <= abs(value) < 2**31 and value == int(value)):
                        return 0, 0, start
                    # Corners count from 1, or back from the last point so far.
                    corner = int(value) + (point_count if value < 0 else -1)
                    if found >= 2 and triangle_count < len(triangles):
                        triangles[triangle_count, 0], triangles[triangle_count, 1] = first, previous
                        triangles[triangle_count, 2] = corner
                    triangle_count += found >= 2
                    first, previous = corner if found == 0 else first, corner
                    if text[at] == _SLASH:
                        while text[at] > _SPACE:
                            at += 1
                elif point_count < len(points):
                    points[point_count, found] = value
                if text[at] > _SPACE and text[at] != _HASH:
                    return 0, 0, start
                at, found = _after_blanks(text, at), found + 1
            if found < 3:
                return 0, 0, start
            point_count += kind == _V
        while (text[at] != _LF) & (text[at] != _CR):
            at += 1
        at += 1
    return point_count, triangle_count, -1


@numba.njit(cache=True, nogil=True, inline="always")
def _after_blanks(text: np.ndarray, at: int) -> int:
    while (text[at] == _SPACE) | (text[at] == _TAB):
        at += 1
    return at


@numba.njit(cache=True, nogil=True, inline="always")
def _number(text: np.ndarray, at: int) -> tuple[float, int]:
    """The value, with a decimal point or comma, and where it ends; -1 if there is none.

    Up to 15 digits and 22 decimal places it is rounded exactly, and beyond that to the last few bits.
    """
    sign = -1.0 if text[at] == _MINUS else 1.0
    at += (text[at] == _MINUS) | (text[at] == _PLUS)
    if (text[at] | _SMALL_LETTER == _N) | (text[at] | _SMALL_LETTER == _I):  # nan or inf
        while text[at] > _SPACE:
            at += 1
        return np.nan, at
    digits, count, power, is_fraction = 0, 0, 0, False
    while True:
        if _ZERO <= text[at] <= _ZERO + 9:
            has_room = digits < 10**17
            digits = digits * 10 + int(text[at] - _ZERO) if has_room else digits
            count, power = count + 1, power + (not has_room) - is_fraction
        elif (text[at] == _POINT) | (text[at] == _COMMA) and not is_fraction:
            is_fraction = True
        else:
            break
        at += 1
    if count and text[at] | _SMALL_LETTER == _E:
        step, exponent, count = -1 if text[at + 1] == _MINUS else 1, 0, 0
        at += 1 + ((text[at + 1] == _MINUS) | (text[at + 1] == _PLUS))
        while _ZERO <= text[at] <= _ZERO + 9:
            exponent, count, at = min(exponent * 10 + int(text[at] - _ZERO), 999), count + 1, at + 1
        power += step * exponent
    scale = _POWERS[abs(power)] if abs(power) < len(_POWERS) else np.inf
    return sign * (digits / scale if power < 0 else digits * scale), at if count else -1
