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
from meshing.triangles import enclosed_volume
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
from simulate.operations import catalogue
from simulate.operations.marks import Marks
from simulate.physics import Physics

CASE_FORMAT = ArchiveFormat("case", 2)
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
            summary["files"] = result_names(
                bool(self.current.simulated), bool(summary["range"]), True, bool(summary["other_breast"])
            )
        return summary


def save_consultation(consultation: Consultation, path: Path) -> None:
    follow_up = consultation.follow_up
    arrays: Arrays = {}
    # Plans that were kept from an earlier simulator keep the meshes that they were shown on.
    outcomes = filter(None, (consultation.current, *consultation.kept))
    cases = {each.simulator_version: each for each in (consultation.case, *(o.case for o in outcomes))}
    newest, *earlier = sorted(cases, reverse=True)
    header = _stored_case(cases[newest], "", arrays) | {
        "earlier": [_stored_case(cases[version], f"simulator{version}.", arrays) for version in earlier],
        "current": consultation.current and _stored(consultation.current, "current", arrays),
        "kept": [
            _stored(outcome, f"kept{number}", arrays) for number, outcome in enumerate(consultation.kept)
        ],
        "follow_up": follow_up and {"residual_mm": follow_up.residual_mm, "aligned_on": follow_up.aligned_on},
        "label": consultation.label,
        "notes": consultation.notes,
    }
    if follow_up:
        arrays |= {
            "follow_up.points": follow_up.surface.points_mm,
            "follow_up.triangles": follow_up.surface.triangles,
        }
    CASE_FORMAT.write(path, header, arrays)


def load_consultation(path: Path) -> Consultation:
    archive = CASE_FORMAT.read(path)
    header, arrays = archive.header, archive.arrays
    try:
        case = _case(header, arrays)
        cases = {case.simulator_version: case}
        for each in header.get("earlier", []):
            version = int(each["simulator_version"])
            cases[version] = _case(each, _under(f"simulator{version}.", arrays))

        def outcome(stored: Mapping[str, Any], prefix: str) -> Outcome:
            return _outcome(
                cases[stored.get("simulator_version", case.simulator_version)], stored, prefix, arrays
            )

        later = header.get("follow_up")
        return Consultation(
            case,
            outcome(header["current"], "current") if header["current"] else None,
            tuple(outcome(stored, f"kept{n}") for n, stored in enumerate(header["kept"])),
            FollowUp(_surface(arrays, "follow_up"), float(later["residual_mm"]), str(later["aligned_on"]))
            if later
            else None,
            str(header["label"]),
            dict(header["notes"]),
        )
    except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise CASE_FORMAT.damaged(path) from error


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _stored_case(case: Case, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """Adds the case's arrays to ``arrays``, and returns its header."""
    own = case.breast.to_arrays("breast") | (case.other.to_arrays("other") if case.other else {})
    if case.chest:
        own |= {"chest.points": case.chest.points_mm, "chest.triangles": case.chest.triangles}
    for (side, density), site in list(case.sites.items()):
        own |= site.prepared.to_arrays(f"{side}.{density}")
    arrays |= {prefix + name: array for name, array in own.items()}
    return {
        "kind": case.kind,
        "simulator_version": case.simulator_version,
        "physics": case.physics.to_dict(),
        "markup": case.markup.to_json(),
        "tumors": [
            asdict(tumor) | {"centroid_mm": tumor.centroid_mm.tolist(), "balls_mm": tumor.shape_mm.tolist()}
            for tumor in case.tumors
        ],
        "side_verified": case.side_verified,
        "to_source": case.to_source.to_json(),
        "overruled": case.overruled,
        "warnings": case.warnings,
    }


def _surface(arrays: Arrays, prefix: str) -> Surface:
    points = checked_points(arrays[f"{prefix}.points"])
    return Surface(points, checked_cells(arrays[f"{prefix}.triangles"], 3, len(points)))


def _lesion(stored: Mapping[str, Any]) -> Lesion:
    arrays = {"centroid_mm": np.array(stored["centroid_mm"], float)}
    if "balls_mm" in stored:
        arrays["balls_mm"] = np.asarray_chkfinite(stored["balls_mm"], float).reshape(-1, 4)
    return Lesion(**{**stored, **arrays})


def _case(header: Mapping[str, Any], arrays: Arrays) -> Case:
    kinds = get_args(Kind)
    breasts = [Breast.from_arrays(arrays, name) for name in ("breast", "other") if f"{name}.side" in arrays]
    case = Case(
        kinds[kinds.index(header["kind"])],
        arrays["breast.side"].item(),
        {breast.side: breast for breast in breasts},
        _surface(arrays, "chest") if "chest.points" in arrays else None,
        Markup.from_json(header["markup"]),
        tuple(map(_lesion, header["tumors"])),
        bool(header["side_verified"]),
        tuple(map(str, header["warnings"])),
        to_source=RigidMotion.from_json(header["to_source"]) if "to_source" in header else RigidMotion(),
        overruled=bool(header.get("overruled")),
        physics=Physics.from_dict(header.get("physics", {})),
        simulator_version=int(header.get("simulator_version", 1)),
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
        "simulator_version": outcome.case.simulator_version,
        "predicted_by": outcome.predicted_by,
        "warnings": outcome.warnings,
        "changes": changes,
    }


def _stored_change(change: Change, prefix: str, arrays: Arrays) -> dict[str, Any]:
    prediction, placement, span = change.prediction, change.placement, change.range
    named = {
        "predicted": change.predicted_mm,
        "simulated": change.simulated_nodes_mm,
        "flank": change.flank_mm,
    }
    if placement.tumor:
        named |= {"tumor_nodes": placement.tumor.nodes, "tumor_weights": placement.tumor.weights}
    if span:
        named |= {"milder": span.milder_mm, "stronger": span.stronger_mm}
    if prediction:
        named |= {
            "spread": prediction.spread_mm,
            "interval": prediction.interval_mm,
            "features": prediction.features,
        }
    arrays |= {f"{prefix}.{name}": array for name, array in named.items() if array is not None}
    arrays |= catalogue.to_arrays(placement.excision, prefix) | change.marks.to_arrays(f"{prefix}.marks")
    return {
        "quadrant": placement.quadrant,
        "predicted_gain_ml": change.predicted_gain_ml,
        "feature_names": prediction and prediction.feature_names,
    }


def _outcome(case: Case, stored: Mapping[str, Any], prefix: str, arrays: Arrays) -> Outcome:
    plan = Plan(**stored["plan"])
    headers = stored.get("changes", {case.side: stored})  # Format 1 knows one breast.
    changes = {
        side: _change(case, side, plan, headers[side], prefix + ".other" * (side != case.side), arrays)
        for side in SIDES
        if side in headers or side == case.side
    }
    seconds: dict[str, float | None] = dict.fromkeys(("mesh", "prepare", "predict", "simulate"), 0.0)
    warnings = list(map(str, stored["warnings"]))
    if case.simulator_version != SIMULATOR_VERSION:
        warnings.append(
            f"This result is simulator {case.simulator_version}'s. A changed plan uses the current one."
        )
    return Outcome(case, plan, changes, str(stored["predicted_by"]), tuple(dict.fromkeys(warnings)), seconds)


def _change(
    case: Case, side: Side, plan: Plan, stored: Mapping[str, Any], prefix: str, arrays: Arrays
) -> Change:
    site = case.sites[side, plan.density]
    own = {name: np.asarray_chkfinite(array) for name, array in _under(f"{prefix}.", arrays).items()}
    pre, breast = site.prepared.skin(), site.prepared.breast
    count = len(pre.points_mm)
    predicted_mm = checked_points(own["predicted"], count)
    flank_mm = None
    if "flank" in own:
        flank_mm = checked_points(own["flank"], len(breast.simulated.skin_nodes) - count)
    if "quadrant" in stored:
        gain_ml = float(np.asarray_chkfinite(stored["predicted_gain_ml"], float))
        placement = Placement(catalogue.from_arrays(site, arrays, prefix), None, None)
        if stored["quadrant"]:
            tumor = Attachment(
                checked_cells(own["tumor_nodes"], 4, len(breast.nodes_mm)),
                own["tumor_weights"].astype(float).reshape(own["tumor_nodes"].shape),
            )
            placement = Placement(placement.excision, QUADRANTS[QUADRANTS.index(stored["quadrant"])], tumor)
        marks = Marks.from_arrays(own, "marks", count + (0 if flank_mm is None else len(flank_mm)))
    else:  # Format 1 holds only the plan and the poses, from which these follow.
        placement, marks = place(case, site, plan, as_stored=True), Marks.unchanged(site.prepared)
        # Its outline never moved, so the two skins enclose the difference.
        both = np.vstack([pre.triangles, pre.triangles[:, ::-1] + count])
        gain_ml = enclosed_volume(np.vstack([predicted_mm, pre.points_mm]), both) / 1000
    change = Change(site, placement, marks, predicted_mm, gain_ml, flank_mm=flank_mm)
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
        ends = (checked_points(own[name], len(breast.nodes_mm)) for name in ("milder", "stronger"))
        change = replace(change, range=OutcomeRange(*ends))
    return change
