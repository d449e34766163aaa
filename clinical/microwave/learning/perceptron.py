"""A perceptron with one hidden layer, trained by Levenberg-Marquardt with or without Bayesian regularisation.

Weights are one vector: the hidden layer (units, inputs + 1), then the output layer (units + 1).
"""

import numpy as np

MAX_EPOCHS = 1000
_TOLERANCE = 1e-3


def respond(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Between −1 and 1, for each of (rows, inputs)."""
    return _forward(weights, _with_bias(rows))[1]


def jacobian(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of ``respond``, (rows, weights)."""
    inputs = _with_bias(rows)
    hidden, output = _forward(weights, inputs)
    slope = (1 - output**2)[:, None]
    back = slope * weights[-hidden.shape[1] - 1 : -1] * (1 - hidden**2)
    return np.hstack(
        [(back[:, :, None] * inputs[:, None]).reshape(len(rows), -1), slope * _with_bias(hidden)]
    )


def train_perceptron(
    rows: np.ndarray, targets: np.ndarray, bayesian: bool, rng: np.random.Generator
) -> np.ndarray:
    """Minimise the squared error plus ``decay`` × the squared weights.

    With ``bayesian``, each epoch sets the decay by MacKay's evidence rule from the number of weights
    that the data determine. The hidden layer's size is the detection paper's rule, with its constant at 3.
    """
    count, inputs = rows.shape
    units = round((inputs + 1) ** 0.5) + 3
    weights = rng.normal(0, (inputs + 1) ** -0.5, units * (inputs + 2) + 1)
    damping, decay = 0.1, 0.01 if bayesian else 0.0
    errors = respond(weights, rows) - targets
    for _ in range(MAX_EPOCHS):
        slopes = jacobian(weights, rows)
        gram = slopes @ slopes.T if count < len(weights) else slopes.T @ slopes
        gradient = slopes.T @ errors + decay * weights
        before = errors @ errors + decay * weights @ weights
        while damping < 1e10:
            trial = weights - _solve(slopes, gram, damping + decay, gradient)
            errors = respond(trial, rows) - targets
            after = errors @ errors + decay * trial @ trial
            if after < before:
                break
            damping *= 10
        else:
            break
        weights, damping = trial, max(damping / 10, 1e-7)
        if after < 1e-4 * count or after > (1 - _TOLERANCE) * before:
            break
        if bayesian:
            determined = determined_weights(gram, decay)
            ratio = determined / max(count - determined, 1) * (errors @ errors) / (weights @ weights + 1e-12)
            decay = float(np.clip(ratio, 1e-6, 1e6))
    return weights


def determined_weights(gram: np.ndarray, decay: float) -> float:
    """The sum of s / (s + decay) over the eigenvalues s of ``gram``."""
    from scipy.linalg import lapack

    inverse = lapack.dtrtri(np.linalg.cholesky(gram + decay * np.eye(len(gram))), lower=True)[0]
    return float(len(gram) - decay * np.sum(inverse**2))


def _solve(slopes: np.ndarray, gram: np.ndarray, ridge: float, gradient: np.ndarray) -> np.ndarray:
    """(JᵀJ + ridge)⁻¹ gradient; through JJᵀ, by Woodbury's identity, if rows are fewer than weights."""
    from scipy.linalg import cho_factor, cho_solve

    factor = cho_factor(gram + ridge * np.eye(len(gram)), check_finite=False)
    if len(gram) == len(gradient):
        return cho_solve(factor, gradient, check_finite=False)
    return (gradient - slopes.T @ cho_solve(factor, slopes @ gradient, check_finite=False)) / ridge


def _forward(weights: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    units = (len(weights) - 1) // (inputs.shape[1] + 1)
    hidden = np.tanh(inputs @ weights[: -units - 1].reshape(units, -1).T)
    return hidden, np.tanh(_with_bias(hidden) @ weights[-units - 1 :])


def _with_bias(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, np.ones(len(rows))])
