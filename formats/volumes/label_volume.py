"""A segmentation, placed in the patient's frame."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class LabelVolume:
    labels: np.ndarray  # (i, j, k) integers
    affine_mm: np.ndarray  # (4, 4) from a voxel's (i, j, k, 1) to its centre in LPS
    names: dict[int, str] = field(default_factory=dict)  # by label value, where the file names its segments

    @property
    def spacing_mm(self) -> np.ndarray:
        return np.linalg.norm(self.affine_mm[:3, :3], axis=0)

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine_mm[:3, :3]))) / 1000

    def positions_mm(self, indices: np.ndarray) -> np.ndarray:
        """(..., 3) voxel indices to LPS."""
        return indices @ self.affine_mm[:3, :3].T + self.affine_mm[:3, 3]

    def values(self) -> list[int]:
        """The labels that occur, in rising order."""
        return distinct_values(self.labels)


def distinct_values(labels: np.ndarray) -> list[int]:
    """Labels come in long runs, so only the first voxel of each run is sorted."""
    runs = labels.ravel(order="K")
    return np.unique(np.append(runs[1:][runs[1:] != runs[:-1]], runs[0])).tolist()
