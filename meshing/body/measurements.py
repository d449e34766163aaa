"""What a tape measure tells about a standing woman's chest."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from formats.errors import InputError
from formats.measurement_ranges import check_measurement


@dataclass(frozen=True)
class Measurements:
    """Each is optional. One outside the range of `formats.measurement_ranges` raises InputError."""

    left_notch_to_nipple_mm: float | None = None  # a taut tape from the sternal notch
    right_notch_to_nipple_mm: float | None = None
    left_nipple_to_fold_mm: float | None = None  # along the skin, round the underside
    right_nipple_to_fold_mm: float | None = None
    left_base_width_mm: float | None = None  # straight, from the inner to the outer edge of the breast
    right_base_width_mm: float | None = None
    left_volume_ml: float | None = None  # of the Solid
    right_volume_ml: float | None = None
    nipple_to_nipple_mm: float | None = None  # straight
    chest_girth_mm: float | None = None  # round the ribs, just under the folds

    def __post_init__(self) -> None:
        for name, value in self.to_dict().items():
            check_measurement(name, value)

    def to_dict(self) -> dict[str, float]:
        """The measurements that are given, by name."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        for name in values:
            if name not in names:
                raise InputError(f"There is no measurement {name!r}. Use any of: {', '.join(names)}.")
        return cls(**values)
