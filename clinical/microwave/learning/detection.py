"""The detection paper's seven classifiers, as plain arrays that can be stored."""

from dataclasses import dataclass

import numpy as np

from clinical.microwave.learning.perceptron import respond, train_perceptron
from clinical.microwave.signals.preprocessing import band_means, difference_signals
from formats.microwave import MicrowaveScan

CLASSIFIERS = ("1NN", "3NN", "5NN", "MLP-LM", "MLP-BR", "SVM-L", "SVM-Q")
DEFAULT_CLASSIFIER = "SVM-Q"
_BANDS = 40
_DEGREES = {"SVM-L": 1, "SVM-Q": 2}


def patterns(scan: MicrowaveScan) -> np.ndarray:
    """(signals, bands): each difference signal's magnitude, in bands of 200 MHz on the pair."""
    return band_means(np.abs(difference_signals(scan)), _BANDS)


@dataclass(frozen=True)
class Detector:
    name: str
    arrays: dict[str, np.ndarray]

    def score(self, rows: np.ndarray) -> np.ndarray:
        """From 0 to 1 for each row; above ½ is a vote for a lesion."""
        held = self.arrays
        x = (rows - held["mean"]) / held["scale"]
        if self.name in _DEGREES:
            kernel = (1 + x @ held["rows"].T / x.shape[1]) ** _DEGREES[self.name]
            return (1 + np.tanh((kernel @ held["weights"] + held["bias"]) / 2)) / 2
        if self.name.startswith("MLP"):
            return (1 + respond(held["weights"], x)) / 2
        from scipy.spatial.distance import cdist

        k = min(int(self.name[0]), len(held["rows"]))
        return held["positive"][np.argpartition(cdist(x, held["rows"]), k - 1)[:, :k]].mean(axis=1)


def fit_classifier(name: str, rows: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> Detector:
    """Standardise on these rows alone, then fit."""
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    scale = np.where(spread > 0, spread, 1)
    x = (rows - mean) / scale
    if name in _DEGREES:
        from sklearn.svm import SVC

        svm = SVC(kernel="poly", degree=_DEGREES[name], gamma="auto", coef0=1).fit(x, positive)
        held = {
            "rows": svm.support_vectors_.astype("f4"),
            "weights": svm.dual_coef_[0],
            "bias": svm.intercept_,
        }
    elif name.startswith("MLP"):
        held = {"weights": train_perceptron(x, 2.0 * positive - 1, name == "MLP-BR", rng)}
    else:
        held = {"rows": x, "positive": positive}
    return Detector(name, {"mean": mean, "scale": scale, **held})


def decision_plane(
    name: str, points: np.ndarray, positive: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A classifier refitted on 2D points, for drawing: x and y of a lattice, and the scores (y, x) on it."""
    x, y = np.linspace(points.min(axis=0), points.max(axis=0), 100).T
    lattice = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    classifier = fit_classifier(name, points, positive, np.random.default_rng(0))
    return x, y, classifier.score(lattice).reshape(len(y), len(x))
