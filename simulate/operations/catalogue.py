"""Every operation by its name: planned, stored and read back."""

import json
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from meshing.breast import checked_points
from simulate.body.site import Site
from simulate.operations.base import Operation
from simulate.operations.excision import Excision
from simulate.operations.flap import Flap
from simulate.operations.mastectomy import Implant, Mastectomy
from simulate.operations.matching import Match
from simulate.operations.reduction import Reduction
from simulate.operations.round_block import RoundBlock
from simulate.operations.specimen import Specimen
from simulate.operations.technique import Surgery, Technique

_KINDS: dict[str, type[Operation]] = {
    "lumpectomy": Excision,
    "round-block": RoundBlock,
    "reduction": Reduction,
    "flap": Flap,
    "mastectomy": Mastectomy,
    "implant": Implant,
    "match": Match,
}


def planned(site: Site, surgery: Surgery) -> Operation:
    """Raises ``InputError``, with the reason, if it does not suit the breast."""
    return _KINDS[surgery.technique.operation].planned(site, surgery)


def to_arrays(operation: Operation, prefix: str) -> dict[str, np.ndarray]:
    surgery = operation.surgery
    sizes = {"percent": operation.percent, "added_ml": operation.added_ml}
    specimens = [asdict(each) for each in operation.specimens]
    described = {"surgery": asdict(surgery), "specimens": specimens, **sizes}
    return {
        f"{prefix}.operation": np.array(json.dumps(described, default=np.ndarray.tolist).encode()),
        f"{prefix}.shares": np.array([operation.shares, operation.wound]),
    }


def from_arrays(site: Site, arrays: Mapping[str, np.ndarray], prefix: str) -> Operation:
    """Raises ``KeyError``, ``TypeError`` or ``ValueError`` for what only a damaged file holds."""
    described = json.loads(arrays[f"{prefix}.operation"].item())
    stored = described["surgery"]
    surgery = Surgery(
        _vector(stored["tumor_mm"]),
        stored["percent"] and _number(stored["percent"]),
        stored["reach_mm"] and _number(stored["reach_mm"]),
        _number(stored["months"]),
        bool(stored["radiotherapy"]),
        Technique(**stored["technique"]),
        tuple(map(_balls, stored["foci"])),
    )
    specimens = tuple(
        Specimen(
            _vector(each["centre_mm"]), _vector(each["axis"]), _balls(each["balls_mm"]), bool(each["through"])
        )
        for each in described["specimens"]
    )
    kind, percent = _KINDS[surgery.technique.operation], _number(described["percent"])
    both = np.asarray(arrays[f"{prefix}.shares"], float).reshape(2, len(site.prepared.breast.tetrahedra))
    if not (
        np.all((both >= 0) & (both <= 1))
        and 0 <= percent <= 100
        and (specimens or not issubclass(kind, Excision))
    ):
        raise ValueError("not an operation")
    return kind(site, surgery, specimens, both[0], both[1], percent, _number(described["added_ml"]))


def _number(value: float) -> float:
    return float(np.asarray_chkfinite(value, float))


def _vector(values: list[float]) -> np.ndarray:
    return checked_points(np.array([values]))[0]


def _balls(values: list[list[float]]) -> np.ndarray:
    return np.asarray_chkfinite(values, float).reshape(max(len(values), 1), 4)
