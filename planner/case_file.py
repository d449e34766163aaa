"""A consultation as one file that needs nothing else and shows the same surfaces again."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from formats.archive import ArchiveFormat
from meshing.breast import Breast, checked_cells, checked_points
from meshing.mri import Lesion
from meshing.rigid import RigidMotion
from meshing.scan import Surface
from meshing.torso import Markup
from planner.case import Case
from planner.follow_up import FollowUp
from planner.outcome import Outcome
from planner.placement import place
from planner.plan import Plan
from planner.source import Kind
from regress.regressor import Prediction
from simulate.operation import SIMULATOR_VERSION
from simulate.prepared import PreparedBreast
from simulate.site import Site
from simulate.tissue import DENSITIES, Tissue

CASE_FORMAT = ArchiveFormat("case", 1)
_OTHER_SIMULATOR = (
    "This case was prepared by another version of the simulator. Import its source again to plan on it."
)
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Consultation:
    case: Case
    current: Outcome | None = None
    kept: tuple[Outcome, ...] = ()  # the plans set aside for comparison
    follow_up: FollowUp | None = None
    label: str = ""  # typed by the user; the only text about the patient
    notes: dict[str, Any] = field(default_factory=dict)  # JSON values, such as the side panels' state


def save_consultation(consultation: Consultation, path: Path) -> None:
    case, follow_up = consultation.case, consultation.follow_up
    arrays = case.breast.to_arrays("breast") | (case.other.to_arrays("other") if case.other else {})
    if case.chest:
        arrays |= {"chest.points": case.chest.points_mm, "chest.triangles": case.chest.triangles}
    for (side, density), site in list(case.sites.items()):
        arrays |= site.prepared.to_arrays(f"{side}.{density}")
    if follow_up:
        arrays |= {
            "follow_up.points": follow_up.surface.points_mm,
            "follow_up.triangles": follow_up.surface.triangles,
        }
    header = {
        "kind": case.kind,
        "simulator_version": SIMULATOR_VERSION,
        "markup": case.markup.to_json(),
        "tumors": [asdict(tumor) | {"centroid_mm": tumor.centroid_mm.tolist()} for tumor in case.tumors],
        "side_verified": case.side_verified,
        "to_source": case.to_source.to_json(),
        "overruled": case.overruled,
        "warnings": case.warnings,
        "current": consultation.current and _stored(consultation.current, "current", arrays),
        "kept": [
            _stored(outcome, f"kept{number}", arrays) for number, outcome in enumerate(consultation.kept)
        ],
        "follow_up": follow_up and {"residual_mm": follow_up.residual_mm, "aligned_on": follow_up.aligned_on},
        "label": consultation.label,
        "notes": consultation.notes,
    }
    CASE_FORMAT.write(path, header, arrays)


def load_consultation(path: Path) -> Consultation:
    archive = CASE_FORMAT.read(path)
    header, arrays = archive.header, archive.arrays
    try:
        case = _case(header, arrays)
        later = header.get("follow_up")
        return Consultation(
            case,
            _outcome(case, header["current"], "current", arrays) if header["current"] else None,
            tuple(_outcome(case, stored, f"kept{n}", arrays) for n, stored in enumerate(header["kept"])),
            FollowUp(_surface(arrays, "follow_up"), float(later["residual_mm"]), str(later["aligned_on"]))
            if later
            else None,
            str(header["label"]),
            dict(header["notes"]),
        )
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise CASE_FORMAT.damaged(path) from error


def _surface(arrays: Arrays, prefix: str) -> Surface:
    points = checked_points(arrays[f"{prefix}.points"])
    return Surface(points, checked_cells(arrays[f"{prefix}.triangles"], 3, len(points)))


def _case(header: Mapping[str, Any], arrays: Arrays) -> Case:
    kinds = get_args(Kind)
    is_older = header.get("simulator_version", 1) != SIMULATOR_VERSION
    case = Case(
        kinds[kinds.index(header["kind"])],
        Breast.from_arrays(arrays, "breast"),
        Breast.from_arrays(arrays, "other") if "other.side" in arrays else None,
        _surface(arrays, "chest") if "chest.points" in arrays else None,
        Markup.from_json(header["markup"]),
        tuple(
            Lesion(**tumor | {"centroid_mm": np.array(tumor["centroid_mm"], float)})
            for tumor in header["tumors"]
        ),
        bool(header["side_verified"]),
        tuple(dict.fromkeys([*map(str, header["warnings"]), *[_OTHER_SIMULATOR] * is_older])),
        to_source=RigidMotion.from_json(header["to_source"]) if "to_source" in header else RigidMotion(),
        overruled=bool(header.get("overruled")),
    )
    for breast in filter(None, (case.breast, case.other)):
        for density in DENSITIES:
            if f"{breast.side}.{density}.unloaded" in arrays:
                prepared = PreparedBreast.from_arrays(
                    breast, Tissue(density), arrays, f"{breast.side}.{density}"
                )
                case.sites[breast.side, density] = Site(prepared)
    return case


def _stored(outcome: Outcome, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """Adds the outcome's arrays to ``arrays``, and returns its header."""
    prediction = outcome.prediction
    named = {"predicted": outcome.predicted_mm, "simulated": outcome.simulated_nodes_mm}
    if prediction:
        named |= {
            "spread": prediction.spread_mm,
            "interval": prediction.interval_mm,
            "features": prediction.features,
        }
    arrays |= {f"{prefix}.{name}": array for name, array in named.items() if array is not None}
    return {
        "plan": asdict(outcome.plan),
        "predicted_by": outcome.predicted_by,
        "feature_names": prediction and prediction.feature_names,
        "warnings": outcome.warnings,
    }


def _outcome(case: Case, stored: Mapping[str, Any], prefix: str, arrays: Arrays) -> Outcome:
    plan = Plan(**stored["plan"])
    site = case.sites[case.side, plan.density]
    placement = place(case, site, plan)
    pre_mm = site.prepared.skin().points_mm
    predicted_mm = checked_points(arrays[f"{prefix}.predicted"], len(pre_mm))
    seconds: dict[str, float | None] = dict.fromkeys(("mesh", "prepare", "predict", "simulate"), 0.0)
    warnings = tuple(map(str, stored["warnings"]))
    outcome = Outcome(
        case, plan, site, placement, predicted_mm, str(stored["predicted_by"]), None, None, warnings, seconds
    )
    if names := stored["feature_names"]:
        interval = arrays.get(f"{prefix}.interval")
        prediction = Prediction(
            predicted_mm - pre_mm,
            arrays[f"{prefix}.spread"].reshape(len(pre_mm)),
            None if interval is None else interval.reshape(len(pre_mm)),
            arrays[f"{prefix}.features"].reshape(len(pre_mm), len(names)),
            tuple(map(str, names)),
        )
        outcome = replace(outcome, prediction=prediction)
    if f"{prefix}.simulated" in arrays:
        nodes = checked_points(arrays[f"{prefix}.simulated"], len(case.breast.nodes_mm))
        outcome = replace(outcome, simulated_nodes_mm=nodes)
    return outcome
