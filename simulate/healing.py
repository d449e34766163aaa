"""How far the wound has shrunk and stiffened at a date.

Cells, their mitotic chemical, capillaries and oxygen spread into the wound from its side. The wound
is a cylinder from skin to muscle, so the fields depend on the distance from its axis alone, and in
units of its radius one solution serves every wound: cavities shrink in proportion to their volume
(PMID 19117693). Where cells have arrived they contract the wound toward its end value.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

DAYS_PER_MONTH = 365.25 / 12
MONTHS_RANGE = (0.03, 24.0)
"""From the day after surgery to two years."""
_FIELD_DAYS = 120  # The cells have long filled the wound by then.
_OUTER_RADIUS = 3.0

# Sherratt and Murray's wound model, dimensionless.
_CHEMICAL_DIFFUSION, _CHEMICAL_DECAY, _A, _H, _CM = 0.45, 30.0, 0.1, 10.0, 40.0
_BETA = (1 + _CM**2 - 2 * _H * _CM) / (1 - _CM) ** 2


@dataclass(frozen=True)
class Fields:
    """Radial profiles, (steps, cells), from 0 in a fresh wound to 1 in healthy tissue."""

    days: np.ndarray
    radius: np.ndarray  # in wound radii
    cells: np.ndarray
    capillaries: np.ndarray
    oxygen: np.ndarray


@dataclass(frozen=True)
class Healing:
    end_volume: float = (
        0.105  # Fitted to three studies, like the next: the healed wound's volume over the cavity's.
    )
    contraction_days: float = 32.3  # The time constant where cells are at their normal density.
    days_per_unit: float = 3.0  # Assumed, like the six below. The model's unit of time.
    cell_diffusion: float = 0.02
    capillary_diffusion: float = 0.02
    capillary_growth: float = 3.0
    oxygen_reach: float = 0.2  # in wound radii
    closing_radii: float = 1.5  # The ring over which the tissue around the cavity shares its loss.
    sinking: float = 0.0  # An open cavity shrinks evenly at 0, and in depth alone at 1.
    flap_survival: float = 0.85  # Assumed, like the next: the share of a flap's volume that lasts.
    sagging: float = 1.0  # A factor on how far a rebuilt breast settles.
    scar_stiffening: float = 2.0  # The healed wound's shear modulus over the tissue's.
    radiotherapy_loss: float = 0.15  # At one year. PMID 39250322 can be read as 12 % or as 19 %.
    radiotherapy_start_months: float = 1.5  # Assumed, like the next.
    radiotherapy_months: float = 6.0

    def maturity(self, months: float) -> float:
        """How much of its whole contraction the wound has done, from 0 to 1."""
        return _maturity(self, months)

    def wound_volume(self, months: float) -> float:
        """The wound's natural volume over the cavity's."""
        return 1 - (1 - self.end_volume) * self.maturity(months)

    def wound_stiffness(self, months: float) -> float:
        return 1 + (self.scar_stiffening - 1) * self.maturity(months)

    def irradiated_volume(self, months: float) -> float:
        """The natural volume of irradiated tissue over what it was."""
        elapsed = np.maximum(np.array([months, 12]) - self.radiotherapy_start_months, 0)
        now, at_one_year = np.expm1(-elapsed / self.radiotherapy_months)
        return float(1 - self.radiotherapy_loss * now / at_one_year)


@lru_cache(maxsize=64)
def _maturity(healing: Healing, months: float) -> float:
    fields = solve_fields(healing)
    day = months * DAYS_PER_MONTH
    # Cell-days at each radius; beyond the solved span the density stays as it is.
    spans = np.clip(day - fields.days, 0, np.append(np.diff(fields.days), np.inf))
    wound = fields.radius < 1
    work = spans @ fields.cells[:, wound]
    return float(np.average(-np.expm1(-work / healing.contraction_days), weights=fields.radius[wound]))


@lru_cache(maxsize=8)
def solve_fields(healing: Healing, cells_per_radius: int = 20, steps_per_day: int = 6) -> Fields:
    """Finite volumes in the radius; diffusion and decay are implicit in time, and growth is explicit."""
    width = 1 / cells_per_radius
    radius = (np.arange(round(_OUTER_RADIUS * cells_per_radius)) + 0.5) * width
    identity = np.eye(len(radius))
    jump = np.diff(identity, axis=0)
    laplacian = -(jump.T * (radius[:-1] + width / 2)) @ jump / (radius[:, None] * width**2)
    dt = 1 / (steps_per_day * healing.days_per_unit)
    spread_cells = np.linalg.inv(identity - dt * healing.cell_diffusion * laplacian)
    spread_capillaries = np.linalg.inv(identity - dt * healing.capillary_diffusion * laplacian)
    spread_chemical = np.linalg.inv(
        (1 + dt * _CHEMICAL_DECAY) * identity - dt * _CHEMICAL_DIFFUSION * laplacian
    )
    supply_oxygen = np.linalg.inv(identity - healing.oxygen_reach**2 * laplacian)

    cells = chemical = capillaries = (radius > 1).astype(float)
    history = []
    for _ in range(_FIELD_DAYS * steps_per_day):
        oxygen = supply_oxygen @ capillaries
        history.append((cells, capillaries, oxygen))
        growth_factor = 1 - oxygen
        sprouting = healing.capillary_growth * growth_factor * capillaries * (1 - capillaries)
        capillaries = spread_capillaries @ (capillaries + dt * sprouting)
        release = cells * (1 + _A**2) / (cells**2 + _A**2)
        chemical = spread_chemical @ (chemical + dt * _CHEMICAL_DECAY * release)
        mitosis = _BETA + 2 * _CM * (_H - _BETA) * chemical / (_CM**2 + chemical**2)
        cells = spread_cells @ (cells + dt * (oxygen * mitosis * cells * (2 - cells) - cells))
    return Fields(np.arange(len(history)) / steps_per_day, radius, *np.array(history).transpose(1, 0, 2))
