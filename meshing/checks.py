"""What points must be like to be a breast, a chest or a body."""

import numpy as np

from formats.errors import InputError

FEWEST_POINTS = 200
# The longest side of a small breast, a large breast and a tall body.
SMALLEST_MM, LARGEST_BREAST_MM, LARGEST_BODY_MM = 70.0, 500.0, 2200.0


def thinned(points: np.ndarray) -> np.ndarray:
    """Enough of the points to judge their extent by."""
    return points[:: len(points) // 50_000 + 1]


def extents(points: np.ndarray) -> np.ndarray:
    """Along x, y and z, without strays."""
    return np.subtract(*np.percentile(thinned(points), [99, 1], axis=0))


def check_cloud(points: np.ndarray) -> None:
    """Refuse, by its cause, what cannot be a breast in any unit."""
    if len(points) < FEWEST_POINTS:
        raise InputError(
            f"The scan has too few points: {len(points)}, and {FEWEST_POINTS} are needed. "
            "Export the whole scan, at a higher resolution."
        )
    if not np.isfinite(points).all():
        raise InputError("The scan has coordinates that are not finite (NaN or infinity). Export it again.")
    sample = thinned(points)
    spread = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(sample.T / max(np.abs(sample).max(), 1.0)))))
    if spread[0] <= 0.02 * spread[2]:
        raise InputError(
            "The scan is flat and encloses no volume, or has points very far from the rest. "
            "Export all slices of the scan, in 3D and without strays."
        )


def check_size(points_mm: np.ndarray, largest_mm: float = LARGEST_BODY_MM) -> None:
    if not SMALLEST_MM <= extents(points_mm).max() <= largest_mm:
        raise wrong_size(points_mm)


def wrong_size(points_mm: np.ndarray) -> InputError:
    return InputError(
        f"With these units the scan would be {extents(points_mm).max():.4g} mm across, which no breast is. "
        "Check the units."
    )
