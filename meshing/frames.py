"""From a file's axes and units to LPS millimetres.

An axes code says where the file's +x, +y and +z point: L or R, P or A, S or I, in any order. Of the 48 codes,
24 are rotations of LPS (RAS, LSA and RSP among them). The other 24 (LAS, say) are left-handed: they declare
that the file is a mirror image, which no scanner writes, so they are used only when someone states them.
"""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from formats.errors import InputError
from formats.landmarks import Landmarks
from meshing.checks import LARGEST_BODY_MM, SMALLEST_MM, extents, thinned

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
_DIRECTIONS = {
    "L": (1, 0, 0),
    "R": (-1, 0, 0),
    "P": (0, 1, 0),
    "A": (0, -1, 0),
    "S": (0, 0, 1),
    "I": (0, 0, -1),
}
ROTATIONS = tuple(
    "".join(code)
    for code in product(_DIRECTIONS, repeat=3)
    if np.linalg.det([_DIRECTIONS[letter] for letter in code]) > 0.5
)
"""The 24 right-handed codes, LPS first."""
_LANDMARKS = ("sternal_notch", "left_nipple", "right_nipple")


def checked_axes(axes: str) -> str:
    """The code in capitals, if it is one."""
    code = axes.strip().upper()
    if len(code) != 3 or not all(set(code) & set(pair) for pair in ("LR", "PA", "SI")):
        raise InputError(
            f"'{axes}' does not name three axes. Give one letter each from L/R, P/A and S/I, in the order "
            "of the file's x, y and z, such as LPS or RAS."
        )
    return code


def axes_matrix(axes: str) -> np.ndarray:
    """(3, 3), whose rows are the file's axes in LPS."""
    return np.array([_DIRECTIONS[letter] for letter in checked_axes(axes)], dtype=float)


def is_mirrored(axes: str) -> bool:
    return bool(np.linalg.det(axes_matrix(axes)) < 0)


def nearest_rotation(matrix: np.ndarray) -> str:
    """The right-handed code whose ``axes_matrix`` is most like that one."""
    return max(ROTATIONS, key=lambda code: float((axes_matrix(code) * matrix).sum()))


def turned(axes: str, turn: str) -> str:
    """The file's axes, if the points that ``axes`` gave have the axes ``turn``."""
    letters = {direction: letter for letter, direction in _DIRECTIONS.items()}
    return "".join(
        letters[tuple(row)] for row in (axes_matrix(axes) @ axes_matrix(turn)).astype(int).tolist()
    )


def to_lps_mm(points: np.ndarray, axes: str, units: str) -> np.ndarray:
    """(..., 3) in the file's frame to LPS millimetres, about the same origin."""
    if units not in MM_PER_UNIT:
        raise InputError(f"'{units}' is not a known unit. Use mm, cm, m or in.")
    return np.asarray(points, dtype=float) @ (axes_matrix(axes) * MM_PER_UNIT[units])


def to_lps_winding(triangles: np.ndarray, axes: str) -> np.ndarray:
    """The triangles, wound so that their normals face the same way after ``to_lps_mm``."""
    return triangles[:, ::-1].copy() if is_mirrored(axes) else triangles


def propose_units(points: np.ndarray) -> list[str]:
    """The units in which the points are the size of a breast, a chest or a body; the likeliest first.

    Centimetres and inches differ too little for size to tell them apart, so both are usually offered.
    """
    sides = extents(points)
    size = float(sides.max())
    plausible = [unit for unit, mm in MM_PER_UNIT.items() if SMALLEST_MM <= size * mm <= LARGEST_BODY_MM]
    # Nothing over 90 cm long is as stout as a breast, so a breast in mm is not taken for a body in cm.
    is_stout = np.median(sides) > 0.62 * size or sides.min() > 0.28 * size
    return [unit for unit in plausible if not (is_stout and size * MM_PER_UNIT[unit] > 900)] or plausible


def landmarks_in_file_frame(
    landmarks: Landmarks, header_axes: str | None, units: str | None = None
) -> dict[str, np.ndarray]:
    """The landmarks in the coordinates of a scan whose header states ``header_axes``, or none, in ``units``.

    3D Slicer takes a model that states no axes for LPS, however the patient lies in it. So the axes of its
    point lists say how to match the scan's numbers, and nothing about her anatomy.
    """
    turn = axes_matrix(landmarks.axes) @ axes_matrix(header_axes or "LPS").T if landmarks.axes else np.eye(3)
    if landmarks.units and units in MM_PER_UNIT:
        turn *= MM_PER_UNIT[landmarks.units] / MM_PER_UNIT[units]
    return {name: point @ turn for name, point in landmarks.points.items()}


def has_all_landmarks(names: Iterable[str]) -> bool:
    return set(_LANDMARKS) <= set(names)


def axes_from_landmarks(landmarks: Mapping[str, np.ndarray], points: np.ndarray | None = None) -> str:
    """The right-handed code nearest to the frame of the notch and both nipples, all in the file's frame.

    Three points cannot tell a chest from its mirror image. With the scan's ``points``, landmarks whose
    left and right put her back in front are refused, rather than the scan being reflected.
    """
    missing = [name.replace("_", " ") for name in _LANDMARKS if name not in landmarks]
    if missing:
        raise InputError(f"The landmarks lack the {' and '.join(missing)}, so give the axes as well.")
    notch, left, right = (np.asarray(landmarks[name], dtype=float) for name in _LANDMARKS)
    middle, across = (left + right) / 2, left - right
    back = np.cross(notch - middle, across)
    if np.linalg.norm(back) <= 0.1 * across @ across:
        raise InputError("The sternal notch and the nipples lie on one line. Place them again.")
    across, back = across / np.linalg.norm(across), back / np.linalg.norm(back)
    if points is not None:
        _check_body_is_behind(points, middle, back, reach=float(np.linalg.norm(left - right)))
    # The notch lies behind the nipples: their plane leans back by about 25° (standing) to 50° (prone).
    lean, up = np.radians(30), np.cross(across, back)
    back, up = np.cos(lean) * back + np.sin(lean) * up, np.cos(lean) * up - np.sin(lean) * back
    return nearest_rotation(np.column_stack([across, back, up]))


def check_landmark_sides(landmarks_mm: Mapping[str, np.ndarray]) -> None:
    """Refuse landmarks, already in LPS, that contradict the axes that brought them there."""
    notch, left, right = (landmarks_mm.get(name) for name in _LANDMARKS)
    from_right_to_left = [point[0] for point in (right, notch, left) if point is not None]
    if from_right_to_left != sorted(from_right_to_left):
        raise InputError(
            "With these axes, the landmarks' left and right are the wrong way round. The scan may be "
            "mirrored, or the axes or the landmarks' names wrong. Check which side is the patient's left."
        )
    if notch is not None and any(nipple[2] > notch[2] for nipple in (left, right) if nipple is not None):
        raise InputError("With these axes, a nipple lies above the sternal notch. Check the axes.")


def _check_body_is_behind(points: np.ndarray, middle: np.ndarray, back: np.ndarray, reach: float) -> None:
    offsets = thinned(points) - middle
    near = offsets[np.linalg.norm(offsets, axis=1) < reach]
    if len(near) == 0:
        raise InputError("The landmarks do not lie on the scan. Save them in the scan's frame and units.")
    if np.median(near @ back) < 0:
        raise InputError(
            "The landmarks imply a mirror image: with this left and right, the breasts would point backward. "
            "Check the nipples' names. If the scan really is mirrored, state its left-handed axes yourself."
        )
