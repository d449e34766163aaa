"""What can be scored: the study's models, a stored model, a researcher's regressor, a folder of surfaces."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.geometry import GEOMETRY_SUFFIXES, read_geometry
from formats.progress import Progress
from meshing.frames import to_lps_mm
from regress.cohort import Cohort, SimulatedCase
from regress.evaluation.budget import Budget
from regress.evaluation.results import EXPLAINED, HAUSDORFF
from regress.evaluation.rows import Pool, Rows
from regress.evaluation.scores import Answer, hidden_nodes
from regress.models import load_model, train
from regress.regressor import Regressor

NO_CHANGE = "no-change"
TUNED = ("forest", "weighted-forest", "boosting", "boosting-fair", "multi-output")
USUAL_MODELS = (NO_CHANGE, "heuristic", *TUNED, "default")
MODELS = (*USUAL_MODELS, "paper")
STORED = " (stored)"
_SHAPES_DEPEND_ON = ("design", "seed", "shapes_from")


@dataclass(frozen=True)
class HeldOut:
    """A held-out case, whose features the models share."""

    case: SimulatedCase

    @cached_property
    def surface_rows(self) -> Rows:
        """The skin first, and then the hidden surface."""
        site = self.case.site
        return Rows.of(self.case)[np.concatenate([site.prepared.breast.skin_nodes, hidden_nodes(site)])]


@dataclass(frozen=True)
class Fold:
    cohort: Cohort
    training: list[str]
    held_out: list[str]
    budget: Budget
    pool: Callable[[], Pool]
    progress: Progress

    @cached_property
    def search(self) -> Any:
        from regress.evaluation.tuning import Search

        return Search(self.pool().of(self.training), self.training, self.budget, self.progress)


Predictor = Callable[[HeldOut], Answer]
Fit = tuple[Predictor, dict[str, Any]]


@dataclass(frozen=True)
class Entrant:
    label: str
    fit: Callable[[Fold], Fit]  # also says what it chose in that fold
    protocol: str = "refitted in each fold"
    notes: list[str] = field(default_factory=list)
    learns: bool = True


def study_model(name: str) -> list[Entrant]:
    """One of ``MODELS``. A tuned one enters twice, once for each objective."""
    if name == NO_CHANGE:
        return [Entrant(name, lambda fold: (_unchanged, {}), "nothing to fit", learns=False)]
    if name == "heuristic":
        return [Entrant(name, _heuristic)]
    if name in TUNED:
        return [
            Entrant(name, lambda fold: _tuned(fold, name, "average")),
            Entrant(name + HAUSDORFF, lambda fold: _tuned(fold, name, "hausdorff")),
        ]
    if name in ("default", "paper"):
        return [Entrant(name, lambda fold: _retrained(fold, name))]
    raise InputError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")


def stored_model(name: str | Path, cohort: Cohort) -> Entrant:
    """``default``, ``paper`` or a file, as it is."""
    model = load_model(name)
    if cohort.settings["simulator_version"] != model.card["simulator_version"]:
        raise InputError(f"{cohort.folder} comes from another simulator version. Simulate it again.")
    source = model.card.get("cohort", {})
    keys = _SHAPES_DEPEND_ON if cohort.settings["shapes_from"] == "generated" else ("scans_digest",)
    seen = all(source.get(key) == cohort.settings.get(key) for key in keys)
    notes = ["This model was fitted on shapes of this cohort, so its errors here are too low."] * seen
    return Entrant(
        Path(name).name + STORED, lambda fold: (_shown(model), {}), "stored, not refitted", notes, False
    )


def own_regressor(name: str, regressor: Any, joint: bool = False) -> Entrant:
    """Anything with ``fit(X, y)`` and ``predict(X)``: a copy for each axis, or with ``joint`` one for all."""
    from regress.evaluation.learners import Copies

    if not all(callable(getattr(regressor, method, None)) for method in ("fit", "predict")):
        raise InputError(f"{name} is not a regressor. It needs the methods fit(X, y) and predict(X).")
    return Entrant(
        name, lambda fold: (_raw(Copies.fit(fold.pool().of(fold.training).fitting, regressor, joint)), {})
    )


def own_surfaces(name: str, folder: Path, cohort: Cohort, paired: bool = False) -> Entrant:
    """A file for each case, named like it, that holds its predicted skin."""
    files: dict[str, Path] = {}
    names = {record.name for record in cohort.records}
    for path in sorted(folder.glob("*")):
        wanted = path.suffix.lower() in GEOMETRY_SUFFIXES and path.stem in names
        if wanted and files.setdefault(path.stem, path) != path:
            raise InputError(f"{folder} holds both {files[path.stem].name} and {path.name}. Keep one.")
    if missing := [record.name for record in cohort.records if record.name not in files]:
        raise InputError(
            f"{folder} lacks {len(missing)} of the {len(cohort.records)} cases, such as {missing[0]}.vtp. "
            "Give a predicted surface for each."
        )

    def predict(held: HeldOut) -> Answer:
        path, pre = files[held.case.record.name], held.case.site.prepared.skin()
        shape = read_geometry(path)
        same = shape.triangles is not None and np.array_equal(shape.triangles, pre.triangles)
        if len(shape.points) != len(pre.points_mm) or not (same or paired):
            raise InputError(
                f"The points of {path.name} do not correspond to the case's skin. Move the points of its "
                "surface from `study export` and keep the triangles, or, for bare points in that order, "
                "add --paired."
            )
        return Answer(to_lps_mm(shape.points, shape.axes or "LPS", shape.units or "mm") - pre.points_mm)

    note = "Predicted elsewhere. Whether its training kept to these folds cannot be checked here."
    return Entrant(name, lambda fold: (predict, {}), "surfaces from files", [note], False)


def _unchanged(held: HeldOut) -> Answer:
    return Answer(np.zeros((len(held.case.site.prepared.breast.skin_nodes), 3)))


def _shown(model: Regressor) -> Predictor:
    """The surface as the window shows it, but with no simulator to step in outside the trained range."""

    def predict(held: HeldOut) -> Answer:
        prediction = model.predict(held.case.site, held.case.excision)
        return Answer(prediction.displacement_mm, prediction.spread_mm, prediction.interval_mm)

    return predict


def _raw(fitted: Any) -> Predictor:
    """The paper's protocol: each point as the learner puts it, without smoothing."""

    def predict(held: HeldOut) -> Answer:
        skin = len(held.case.site.prepared.breast.skin_nodes)
        moves, spread = fitted.predict(held.surface_rows)
        return Answer(moves[:skin], None if spread is None else spread[:skin], None, moves[skin:])

    return predict


def _retrained(fold: Fold, kind: Any) -> Fit:
    return _shown(train(fold.cohort, kind, fold.training, lambda *_: fold.progress(0, kind))), {}


def _heuristic(fold: Fold) -> Fit:
    from regress.evaluation.learners import Heuristic

    return _raw(Heuristic.fit(fold.pool().of(fold.training).fitting)), {}


def _tuned(fold: Fold, name: str, objective: str) -> Fit:
    from regress.evaluation.learners import permutation_importance

    fitted, chosen = fold.search.fit(name, objective)
    if name in EXPLAINED and objective == "average":
        pool = fold.pool()
        chosen["impurity"] = fitted.importance.tolist()
        chosen["permutation_mm"] = permutation_importance(fitted, pool.of(fold.held_out).skin, pool.skin)
    return _raw(fitted), chosen
