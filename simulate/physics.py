"""Every constant of tissue, skin, support and healing. docs/simulator.md has their origins and effects."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Self

from simulate.healing import Healing


@dataclass(frozen=True)
class Physics:
    # Zolfagharnasab and others 2018, Table 2, is these two mixed: twice the Mooney-Rivlin c1, and the mass.
    fat_shear_pa: float = 160.0
    gland_shear_pa: float = 240.0
    fat_kg_m3: float = 910.0
    gland_kg_m3: float = 1020.0
    bulk_pa: float = 25_000.0  # Assumed: enough to hold the volume within 2 % under gravity.
    skin_young_pa: float = 4000.0  # doi 10.1016/j.clinbiomech.2018.10.020
    skin_thickness_mm: float = 1.44  # doi 10.1118/1.4793257
    skin_stiffening: float = 1.0  # Assumed: b in exp(b (I₁ − 3)).
    contact_pa_mm2: float = 700.0  # Assumed: the chest's pressure on skin, per squared depth.
    healing: Healing = field(default_factory=Healing)

    def to_dict(self) -> dict[str, float]:
        """Flat, with the healing's constants beside the others."""
        values = asdict(self)
        healing = values.pop("healing")
        return values | healing

    @classmethod
    def from_dict(cls, values: Mapping[str, float]) -> Self:
        """Raises ``TypeError`` or ``ValueError`` for an unknown key or an impossible value."""
        numbers = {name: float(value) for name, value in values.items()}
        if not all(0 <= number < math.inf for number in numbers.values()):
            raise ValueError("a constant is negative or not finite")
        healing = {each.name: numbers.pop(each.name) for each in fields(Healing) if each.name in numbers}
        return cls(**numbers, healing=Healing(**healing))
