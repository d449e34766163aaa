"""Scores the tool against scans taken after surgery, and fits the healing's end value to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from formats.errors import InputError
from formats.progress import Progress, silent
from formats.result_table import ResultTable
from meshing.alignment import align_rigidly, shift_by
from meshing.distances import statistics
from planner.case import open_case
from planner.follow_up import ON_CHEST, FollowUp, follow_up_distances, load_follow_up
from planner.outcome import Outcome
from planner.pairs_index import Pair
from planner.predicting import predict, simulate
from regress.evaluation.entrants import NO_CHANGE
from regress.evaluation.folds import interval_over_patients, patient_folds
from regress.models import load_model
from simulate.operation import USUAL_HEALING, operate

FITTED = "simulator, fitted healing"
_END_VOLUMES = np.array([0.05, 0.2, 0.4, 0.6, 0.8, 1.0])
_FINE_VOLUMES = np.linspace(_END_VOLUMES[0], _END_VOLUMES[-1], 191)
Scores = dict[str, dict[str, float]]


@dataclass(frozen=True)
class _Loaded:
    pair: Pair
    outcome: Outcome
    later: FollowUp

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "operation": self.pair.plan.operation,
            "predicted_by": self.outcome.predicted_by,
            "aligned_on": self.later.aligned_on,
            "alignment_residual_mm": self.later.residual_mm,
        }

    def distances(self, skin_mm: np.ndarray) -> dict[str, np.ndarray]:
        if self.later.aligned_on != ON_CHEST:
            # Without shared chest, one alignment would favour the shape it was made on, so each gets its own.
            skin_mm = align_rigidly(skin_mm, self.later.surface, shift_by(np.zeros(3))).apply(skin_mm)
        found = follow_up_distances(self.outcome.with_change(predicted_mm=skin_mm), self.later)
        return {"to_scan": found["predicted_to_follow_up"], "from_scan": found["follow_up_to_predicted"]}

    def scores(self, skin_mm: np.ndarray) -> Scores:
        return {name: statistics(values) for name, values in self.distances(skin_mm).items()}

    def healed(self, end_volume: float) -> np.ndarray:
        prepared, healing = self.outcome.site.prepared, replace(USUAL_HEALING, end_volume=end_volume)
        return operate(prepared, self.outcome.excision, healing)[prepared.breast.skin_nodes]

    def misfit(self) -> np.ndarray:
        """The mean squared distance at each of ``_FINE_VOLUMES``; smooth, so a few simulations give it."""
        squares = [np.mean(self.distances(self.healed(v))["to_scan"] ** 2) for v in _END_VOLUMES]
        return CubicSpline(_END_VOLUMES, squares)(_FINE_VOLUMES)


@dataclass(frozen=True)
class Validation:
    pairs: list[Pair]  # those that could be scored
    scores: list[dict[str, Scores]]  # for each pair, by model and direction
    facts: list[dict[str, Any]]  # for each pair: who answered, and how the scans were aligned
    failures: list[dict[str, str]]
    healing: dict[str, Any] | None

    def summary(self) -> dict[str, Any]:
        patients = np.array([pair.patient for pair in self.pairs])

        def figures(model: str) -> dict[str, Any]:
            """Over the pairs that it answered: the fitted healing has only the open lumpectomies."""
            own = [number for number, each in enumerate(self.scores) if model in each]

            def column(name: str, way: str = "to_scan", key: str = "mean_mm") -> np.ndarray:
                return np.array([self.scores[number][name][way][key] for number in own])

            ways = self.scores[own[0]][model]
            return {
                f"global_{way}_{key}": float(column(model, way, key).mean())
                for way in ways
                for key in ways[way]
            } | {
                "ratio_to_no_change": float(column(model).sum() / column(NO_CHANGE).sum()),
                "ratio_95_interval": interval_over_patients(patients[own], column(model), column(NO_CHANGE)),
            }

        models = {model: figures(model) for model in max(self.scores, key=len)}
        return {
            "models": models,
            "pairs": len(self.pairs),
            "patients": len(set(patients)),
            "answered_by_simulator": sum(each["predicted_by"] == "simulator" for each in self.facts),
            "healing": self.healing,
            "failures": self.failures,
            "errors_measured_against": "the surfaces of the later scans in the index",
        }

    def table(self) -> ResultTable:
        rows = [
            [pair.patient, pair.after.name, model, way, *found.values(), *facts.values()]
            for pair, scores, facts in zip(self.pairs, self.scores, self.facts, strict=True)
            for model, ways in scores.items()
            for way, found in ways.items()
        ]
        header = [
            "patient",
            "after",
            "model",
            "direction",
            *self.scores[0][NO_CHANGE]["to_scan"],
            *self.facts[0],
        ]
        return ResultTable("Distances to the later scans (mm)", header, rows, name="pairs")


def validate(
    pairs: Sequence[Pair],
    model: str | Path = "default",
    fit_healing: bool = False,
    progress: Progress = silent,
) -> Validation:
    """A pair that cannot be read, planned or aligned is listed with its cause, and the others go on."""
    load_model(model)  # A wrong name is refused now, not once for each pair.
    if fit_healing:
        _need_two_patients([pair for pair in pairs if _is_open_lumpectomy(pair)])
    label = Path(model).name + " (file)" * (Path(model).name in (NO_CHANGE, "simulator"))
    scored, scores, facts, failures, loaded, misfits, fitted_scores = [], [], [], [], [], [], []
    for number, pair in enumerate(pairs):
        progress(number / len(pairs), f"Pair {number + 1} of {len(pairs)}")
        is_fitted = fit_healing and _is_open_lumpectomy(pair)
        try:
            outcome = simulate(predict(open_case(pair.before, **pair.source), pair.plan, model))
            each = _Loaded(
                pair, outcome, load_follow_up(outcome, pair.after, pair.after_axes, pair.after_units)
            )
            skins = {
                NO_CHANGE: outcome.levelled.pre,
                label: outcome.levelled.predicted,
                "simulator": outcome.levelled.after,
            }
            found = {name: each.scores(skin.points_mm) for name, skin in skins.items()}
            misfits += [each.misfit()] if is_fitted else []
        except InputError as error:
            failures.append({"patient": pair.patient, "after": pair.after.name, "reason": str(error)})
            continue
        scored.append(pair)
        scores.append(found)
        facts.append(each.facts)
        if is_fitted:  # Only then are her meshes needed again.
            loaded.append(each)
            fitted_scores.append(found)
    if not scored:
        raise InputError(f"No pair could be scored. {failures[0]['reason'] if failures else 'Give one.'}")
    healing = _fit_healing(loaded, np.array(misfits), fitted_scores, progress) if fit_healing else None
    return Validation(scored, scores, facts, failures, healing)


def _is_open_lumpectomy(pair: Pair) -> bool:
    """Only an open cavity keeps a share of its volume."""
    return (pair.plan.operation, pair.plan.closure) == ("lumpectomy", "open")


def _need_two_patients(pairs: Sequence[Pair]) -> None:
    if len({pair.patient for pair in pairs}) < 2:
        raise InputError(
            "Fitting the healing needs usable open lumpectomies of at least two patients. Add some."
        )


def _fit_healing(
    loaded: list[_Loaded], misfits: np.ndarray, scores: list[dict[str, Scores]], progress: Progress
) -> dict[str, Any]:
    """Adds to ``scores`` each pair's distances under the value that the other patients gave."""
    patients = np.array([each.pair.patient for each in loaded])
    _need_two_patients([each.pair for each in loaded])
    folds = []
    for held_out in patient_folds(patients.tolist()):
        progress(1, "Scoring the fitted healing on held-out patients")
        held = np.isin(patients, held_out)
        value = float(_FINE_VOLUMES[misfits[~held].sum(axis=0).argmin()])
        folds.append({"held_out": held_out, "end_volume": value})
        for number in np.flatnonzero(held):
            scores[number][FITTED] = loaded[number].scores(loaded[number].healed(value))
    best = int(misfits.sum(axis=0).argmin())
    return {
        "end_volume": float(_FINE_VOLUMES[best]),
        "at_limit": best in (0, len(_FINE_VOLUMES) - 1),
        "usual_end_volume": USUAL_HEALING.end_volume,
        "pairs": len(loaded),
        "folds": folds,
    }
