"""The classifiers that can be stored as plain arrays, and the choice between them.

Each takes a design: an encoder's inputs followed by their spline terms.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from clinical.encoding import Encoder
from clinical.splits import MAX_STUDY_ROWS, sample_rows, stratified_folds
from clinical.treatment.plans import DECISIONS, PLANS
from formats.progress import Progress, silent

if TYPE_CHECKING:
    from formats.trees import Trees

_ROWS_PER_TREE = 100_000
_FACTORED = np.column_stack([DECISIONS - 0.5, 0.15 * np.eye(PLANS)])
"""A detail acts on each of the three decisions, and only weakly on one plan alone. A rare plan then
borrows strength from those that share its surgery, radiotherapy or chemotherapy."""


def frequencies(plans: np.ndarray) -> np.ndarray:
    """Each plan's share, with half a woman added so that none is impossible."""
    counts = np.bincount(plans, minlength=PLANS) + 0.5
    return counts / counts.sum()


def softened(shares: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """A leaf without some plan does not make that plan impossible."""
    return 0.98 * shares + 0.02 * prior


def log_loss(plans: np.ndarray, shares: np.ndarray) -> float:
    return float(-np.log(np.maximum(shares[np.arange(len(plans)), plans], 1e-12)).mean())


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Logistic:
    weights: np.ndarray  # (leading columns of the design, plans)
    intercepts: np.ndarray  # (plans,)

    def predict(self, design: np.ndarray) -> np.ndarray:
        return _softmax(design[:, : len(self.weights)] @ self.weights + self.intercepts)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights, "intercepts": self.intercepts}


@dataclass(frozen=True)
class PlanForest:
    trees: "Trees"
    prior: np.ndarray  # (plans,)

    def predict(self, design: np.ndarray) -> np.ndarray:
        chunks = np.array_split(design, len(design) // 10_000 + 1)
        return softened(np.concatenate([self.trees.predict(chunk) for chunk in chunks]), self.prior)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"prior": self.prior, **self.trees.to_arrays("forest")}


Classifier = Logistic | PlanForest


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Classifier:
    if "weights" in arrays:
        return Logistic(arrays["weights"], arrays["intercepts"])
    from formats.trees import Trees

    return PlanForest(Trees.from_arrays(arrays, "forest"), arrays["prior"])


def fit_logistic(design: np.ndarray, plans: np.ndarray, loadings: np.ndarray) -> Logistic:
    """Multinomial regression whose weights are ``effects @ loadings.T``, with a unit ridge on the effects."""
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    start = np.log(frequencies(plans))
    rows = np.arange(len(plans))

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, Logistic]:
        effects = parameters[PLANS:].reshape(design.shape[1], -1)
        return effects, Logistic(effects @ loadings.T, start + parameters[:PLANS])

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        effects, model = unpack(parameters)
        shift = 0.01 * parameters[:PLANS]  # keeps the intercept of an absent plan finite
        residuals = model.predict(design)
        loss = log_loss(plans, residuals) * len(plans) + ((effects**2).sum() + shift @ parameters[:PLANS]) / 2
        residuals[rows, plans] -= 1
        gradient = np.append(residuals.sum(axis=0) + shift, design.T @ residuals @ loadings + effects)
        return loss / len(plans), gradient / len(plans)

    zeros = np.zeros(PLANS + design.shape[1] * loadings.shape[1])
    options = {"maxiter": 300, "ftol": 1e-8}
    # numpy and scipy each bring a pool of threads, and the two fight over these small products.
    with threadpool_limits(1, "blas"):
        return unpack(minimize(objective, zeros, jac=True, method="L-BFGS-B", options=options).x)[1]


def leaf_size(rows: int) -> int:
    return max(15, min(rows, _ROWS_PER_TREE) // 2000)


def forest_estimator(rows: int, seed: int, trees: int = 100, leaf_factor: float = 1) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(
        trees,
        min_samples_leaf=round(leaf_size(rows) * leaf_factor),
        max_features=0.4,
        max_samples=min(rows, _ROWS_PER_TREE),
        random_state=seed,
        # Small trees are all Python, and threads would only wait for each other.
        n_jobs=-1 if rows >= 5_000 else 1,
    )


def _fit_forest(inputs: np.ndarray, plans: np.ndarray, seed: int) -> PlanForest:
    from formats.trees import Trees

    estimator = forest_estimator(len(plans), seed).fit(inputs, plans)
    trees = Trees.from_sklearn(estimator)
    values = trees.values @ np.eye(PLANS, dtype="f4")[estimator.classes_]
    return PlanForest(replace(trees, values=values), frequencies(plans))


@dataclass(frozen=True)
class Candidate:
    description: str
    fit: Callable[[Encoder, np.ndarray, np.ndarray, int], Classifier]
    """From the encoder, its inputs, the plans and a seed."""


CANDIDATES = {
    "logistic": Candidate(
        "multinomial logistic regression",
        lambda encoder, inputs, plans, seed: fit_logistic(inputs, plans, np.eye(PLANS)),
    ),
    "factored": Candidate(
        "logistic regression with splines, its weights shared between plans with a treatment in common",
        lambda encoder, inputs, plans, seed: fit_logistic(encoder.with_splines(inputs), plans, _FACTORED),
    ),
    "forest": Candidate(
        "random forest", lambda encoder, inputs, plans, seed: _fit_forest(inputs, plans, seed)
    ),
}


def choose(
    encoder: Encoder, inputs: np.ndarray, plans: np.ndarray, seed: int, progress: Progress = silent
) -> str:
    """The candidate with the least log loss in three folds of these women: the shares are what is shown."""
    rows = sample_rows(len(plans), MAX_STUDY_ROWS, seed)
    inputs, plans = inputs[rows], plans[rows]
    losses = dict.fromkeys(CANDIDATES, 0.0)
    for index, split in enumerate(stratified_folds(plans, seed, 3)):
        progress(index / 3, "Choosing a model")
        design = encoder.with_splines(inputs[split.test])
        for name, candidate in CANDIDATES.items():
            fitted = candidate.fit(encoder, inputs[split.train], plans[split.train], seed)
            losses[name] += log_loss(plans[split.test], fitted.predict(design))
    return min(losses, key=losses.__getitem__)
