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
    skin_thickness_mm: float = 1.44  # doi 10.1118/1.4793257
    skin_stiffening: float = 3.0  # Assumed: b in exp(b (I₁ − 3)).
    wall_lifting_pa_mm: float = 400.0  # Assumed
    contact_pa_mm2: float = 200.0  # Assumed: the chest's pressure on skin, per squared depth.
    # Fitted to how far women's nipples travel from prone to supine, and by eye.
    skin_young_pa: float = 9000.0  # It stands for skin and fascia.
    flank_stiffening: float = 3.0  # of the fat away from the breast, which would otherwise sag in rolls
    wall_sliding_pa_mm: float = 0.5
    breastbone_tether_pa_mm: float = 20.0
    fold_tether_pa_mm: float = 20.0
    supine_tilt_deg: float = 20.0  # of gravity toward her feet; it stands for her lowered arms
    rounding_pa_mm: float = 11_000.0  # the tension that smooths the unloaded shape
    firm_above_ml: float = 360.0  # A larger breast is firmer, by the fifth root of its volume.
    standing_firm_above_ml: float = 600.0  # One that is scanned standing is firmer in proportion.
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
