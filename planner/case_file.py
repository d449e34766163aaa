"""A consultation as one file that needs nothing else and shows the same surfaces again."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from formats.archive import ArchiveFormat
from meshing.breast import Breast, checked_cells, checked_points
from meshing.mri import Lesion
from meshing.nearest import Attachment
from meshing.rigid import RigidMotion
from meshing.scan import SIDES, Side, Surface
from meshing.torso import Markup
from planner.case import Case
from planner.change import Change, OutcomeRange
from planner.follow_up import FollowUp, follow_up_summary
from planner.outcome import Outcome
from planner.placement import Placement, place
from planner.plan import Plan
from planner.result_names import result_names
from planner.source import Kind
from regress.regressor import Prediction
from simulate.body.prepared import PreparedBreast
from simulate.body.site import QUADRANTS, Site
from simulate.body.tissue import DENSITIES, Tissue
from simulate.operation import SIMULATOR_VERSION
from simulate.operations.excision import Excision
from simulate.physics import Physics

CASE_FORMAT = ArchiveFormat("case", 2)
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

    def summary(self) -> dict[str, Any]:
        """That of the current outcome, with her later scan's figures if there is one."""
        assert self.current
        summary = self.current.summary()
        if self.follow_up:
            summary["follow_up"] = follow_up_summary(self.current, self.follow_up)
            summary["files"] = result_names(bool(self.current.simulated), bool(summary["range"]), True)
        return summary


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
        "physics": case.physics.to_dict(),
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
    breasts = [Breast.from_arrays(arrays, name) for name in ("breast", "other") if f"{name}.side" in arrays]
    case = Case(
        kinds[kinds.index(header["kind"])],
        arrays["breast.side"].item(),
        {breast.side: breast for breast in breasts},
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
        physics=Physics.from_dict(header.get("physics", {})),
    )
    for breast in breasts:
        for density in DENSITIES:
            if f"{breast.side}.{density}.unloaded" in arrays:
                prepared = PreparedBreast.from_arrays(
                    breast, Tissue(density, case.physics), arrays, f"{breast.side}.{density}"
                )
                case.sites[breast.side, density] = Site(prepared)
    return case


def _stored(outcome: Outcome, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """Adds the outcome's arrays to ``arrays``, and returns its header."""
    changes = {
        side: _stored_change(change, prefix if side == outcome.case.side else f"{prefix}.other", arrays)
        for side, change in outcome.changes.items()
    }
    return {
        "plan": asdict(outcome.plan),
        "predicted_by": outcome.predicted_by,
        "warnings": outcome.warnings,
        "changes": changes,
    }


def _stored_change(change: Change, prefix: str, arrays: Arrays) -> dict[str, Any]:
    prediction, placement, span = change.prediction, change.placement, change.range
    named = {
        "predicted": change.predicted_mm,
        "simulated": change.simulated_nodes_mm,
        "tumor_nodes": placement.tumor.nodes,
        "tumor_weights": placement.tumor.weights,
    }
    if span:
        named |= {"milder": span.milder.points_mm, "stronger": span.stronger.points_mm}
    if prediction:
        named |= {
            "spread": prediction.spread_mm,
            "interval": prediction.interval_mm,
            "features": prediction.features,
        }
    arrays |= {f"{prefix}.{name}": array for name, array in named.items() if array is not None}
    arrays |= placement.excision.to_arrays(prefix)
    return {"quadrant": placement.quadrant, "feature_names": prediction and prediction.feature_names}


def _outcome(case: Case, stored: Mapping[str, Any], prefix: str, arrays: Arrays) -> Outcome:
    plan = Plan(**stored["plan"])
    headers = stored.get("changes", {case.side: stored})  # Format 1 knows one breast.
    changes = {
        side: _change(case, side, plan, headers[side], prefix + ".other" * (side != case.side), arrays)
        for side in SIDES
        if side in headers or side == case.side
    }
    seconds: dict[str, float | None] = dict.fromkeys(("mesh", "prepare", "predict", "simulate"), 0.0)
    return Outcome(
        case, plan, changes, str(stored["predicted_by"]), tuple(map(str, stored["warnings"])), seconds
    )


def _change(
    case: Case, side: Side, plan: Plan, stored: Mapping[str, Any], prefix: str, arrays: Arrays
) -> Change:
    site = case.sites[side, plan.density]
    own = {
        name.removeprefix(f"{prefix}."): np.asarray_chkfinite(array)
        for name, array in arrays.items()
        if name.startswith(f"{prefix}.")
    }
    pre, breast = site.prepared.skin(), site.prepared.breast
    count = len(pre.points_mm)
    if "quadrant" in stored:
        tumor = Attachment(
            checked_cells(own["tumor_nodes"], 4, len(breast.nodes_mm)),
            own["tumor_weights"].astype(float).reshape(own["tumor_nodes"].shape),
        )
        excision = Excision.from_arrays(
            arrays, prefix, plan.months, plan.radiotherapy, len(breast.tetrahedra)
        )
        placement = Placement(excision, QUADRANTS[QUADRANTS.index(stored["quadrant"])], tumor)
    else:  # Format 1 holds only the plan and the poses, from which these follow.
        placement = place(case, site, plan)
    change = Change(site, placement, checked_points(own["predicted"], count))
    if names := stored["feature_names"]:
        prediction = Prediction(
            change.predicted_mm - pre.points_mm,
            own["spread"].reshape(count),
            own["interval"].reshape(count) if "interval" in own else None,
            own["features"].reshape(count, len(names)),
            tuple(map(str, names)),
        )
        change = replace(change, prediction=prediction)
    if "simulated" in own:
        change = replace(change, simulated_nodes_mm=checked_points(own["simulated"], len(breast.nodes_mm)))
    if "milder" in own:
        skins = (Surface(checked_points(own[name], count), pre.triangles) for name in ("milder", "stronger"))
        change = replace(change, range=OutcomeRange(*skins))
    return change
