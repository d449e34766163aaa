"""How well predicted shares match the plans that held-out women received."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinical.auc import auc_within_folds
from clinical.splits import Split, tested
from clinical.treatment.classifiers import log_loss
from clinical.treatment.plans import MIN_TO_SCORE, PLANS

_BIN_EDGES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)


@dataclass(frozen=True)
class HeldOutShares:
    """One pass over the tested women, in the order of their rows."""

    plans: np.ndarray  # (women,)
    folds: np.ndarray  # (women,)
    shares: np.ndarray  # (women, plans)

    @classmethod
    def of(cls, plans: np.ndarray, splits: Sequence[Split], shares: Sequence[np.ndarray]) -> "HeldOutShares":
        rows, folds = tested(splits)
        order = np.argsort(rows)
        return cls(plans[rows[order]], folds[order], np.concatenate(shares)[order])

    def pooled(self) -> "HeldOutShares":
        return HeldOutShares(self.plans, np.zeros_like(self.folds), self.shares)


def auc_by_plan(held_out: HeldOutShares) -> tuple[np.ndarray, np.ndarray]:
    """Each plan against the rest (NaN if nobody received it), and each woman's influence on that AUC."""
    found = [
        auc_within_folds(held_out.plans == plan, held_out.shares[:, plan], held_out.folds)
        for plan in range(PLANS)
    ]
    areas, influences = zip(*found, strict=True)
    return np.array(areas), np.column_stack(influences)


def score(passes: Sequence[HeldOutShares], names: Sequence[str]) -> dict[str, Any]:
    """Scores averaged over passes with different fold seeds. The interval is DeLong's, over women."""
    aucs, influences = (np.array(each) for each in zip(*map(auc_by_plan, passes), strict=True))
    counts = np.bincount(passes[0].plans, minlength=PLANS)
    scored = np.isfinite(aucs).all(axis=0)
    large = scored & (counts >= MIN_TO_SCORE)
    macro = float(aucs[:, scored].mean())
    margin = 1.96 * float(np.linalg.norm(influences[:, :, scored].mean(axis=(0, 2))))
    plans = np.concatenate([each.plans for each in passes])
    shares = np.concatenate([each.shares for each in passes])
    pairs = np.bincount(PLANS * plans + shares.argmax(axis=1), minlength=PLANS**2).reshape(PLANS, PLANS)
    confusion = pairs / len(passes)
    hits, predicted = confusion.diagonal(), confusion.sum(axis=0)
    by_plan = {
        name: {
            "auc": float(aucs[:, plan].mean()) if scored[plan] else None,
            "precision": _ratio(hits[plan], predicted[plan]),
            "recall": _ratio(hits[plan], counts[plan]),
            "f1": _ratio(2 * hits[plan], predicted[plan] + counts[plan]),
        }
        for plan, name in enumerate(names)
    }
    return {
        "auc": macro,
        "auc_interval": [max(macro - margin, 0), min(macro + margin, 1)],
        "auc_pooled": float(np.mean([auc_by_plan(each.pooled())[0][scored] for each in passes])),
        "auc_by_seed": aucs[:, scored].mean(axis=1).tolist(),
        "auc_without_small_plans": float(aucs[:, large].mean()) if large.any() else None,
        "log_loss": log_loss(plans, shares),
        "accuracy": float(hits.sum() / counts.sum()),
        "macro_f1": float(np.mean(2 * hits[scored] / (predicted + counts)[scored])),
        "calibration": _calibration(plans, shares),
        "plans": by_plan,
        "confusion": confusion.tolist(),
    }


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _calibration(plans: np.ndarray, shares: np.ndarray) -> dict[str, Any]:
    """Every share of every woman, binned, against how often that plan was the one received."""
    bins = np.digitize(shares, _BIN_EDGES).ravel()
    counts = np.bincount(bins)
    used = counts > 0
    predicted = np.bincount(bins, shares.ravel())[used] / counts[used]
    observed = np.bincount(bins, np.eye(PLANS)[plans].ravel())[used] / counts[used]
    return {
        "error": float(np.average(np.abs(predicted - observed), weights=counts[used])),
        "predicted": predicted.tolist(),
        "observed": observed.tolist(),
        "count": counts[used].tolist(),
    }


def roc_curves(held_out: HeldOutShares) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """False and true positive rates by plan, with the folds pooled."""
    from sklearn.metrics import roc_curve

    return {
        plan: roc_curve(held_out.plans == plan, held_out.shares[:, plan])[:2]
        for plan in np.unique(held_out.plans).tolist()
    }
