"""The detection paper's Monte Carlo validation: signals split at random as it did, and split by woman."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np

from clinical.auc import auc
from clinical.microwave.learning import metrics
from clinical.microwave.learning.detection import CLASSIFIERS, DEFAULT_CLASSIFIER, fit_classifier, patterns
from clinical.microwave.learning.diagnosis import vote_share
from clinical.microwave.learning.nested import Effort
from clinical.microwave.learning.results import MicrowaveEvaluation, Performance
from clinical.microwave.learning.splits import draw_training
from clinical.microwave.learning.study import ScanStudy
from formats.progress import Progress

TRAINING_SHARES = (0.1, 0.2, 0.3, 0.4)
_PLOTTED_SIGNALS = 1000


def evaluate_detection(study: ScanStudy, effort: Effort, progress: Progress) -> MicrowaveEvaluation:
    levels = list(dict.fromkeys([None, effort.snr_db]))
    rows = {
        level: np.array([patterns(scan) for scan in study.with_noise(level, effort.seed).scans])
        for level in levels
    }
    splits, most = ("signal", "woman"), TRAINING_SHARES[-1]
    plan = [
        *product(["splits"], levels, [most], CLASSIFIERS, splits),
        *product(["shuffled"], levels[-1:], [most], [DEFAULT_CLASSIFIER], splits),
        *product(["shares"], levels[-1:], () if effort.brief else TRAINING_SHARES[:-1], CLASSIFIERS, splits),
    ]
    results = []
    for number, (part, snr_db, share, name, split) in enumerate(plan):
        progress(number / len(plan), f"{name}, trained on {share:.0%}")
        result = monte_carlo(study, rows[snr_db], name, split, share, effort, shuffled=part == "shuffled")
        results.append(replace(result, part=part, snr_db=snr_db))
    defaults = [
        replace(r, model="default") for r in results if (r.part, r.model) == ("splits", DEFAULT_CLASSIFIER)
    ]
    plane = _plane(rows[effort.snr_db], study.positive)
    return MicrowaveEvaluation(
        "detection", study.simulated, study.summary, effort.snr_db, defaults + results, plane=plane
    )


def monte_carlo(
    study: ScanStudy,
    rows: np.ndarray,
    name: str,
    split: str,
    share: float,
    effort: Effort,
    shuffled: bool = False,
) -> Performance:
    """By signal, each is a decision. By woman, a breast's signals vote, and a tie counts as a lesion."""
    scans, signals, width = rows.shape
    flat, women, labels = rows.reshape(-1, width), study.women, study.positive

    def one_round(number: int) -> Performance:
        # Every classifier meets the same draws.
        rng = np.random.default_rng([effort.seed, number])
        of_scan = rng.permutation(labels) if shuffled else labels
        positive = of_scan.repeat(signals)
        if split == "signal":
            train = draw_training(np.arange(scans * signals), positive, share, rng)
        else:
            train = draw_training(women, of_scan, share, rng).repeat(signals)
        truth = positive[~train]
        scores = fit_classifier(name, flat[train], positive[train], rng).score(flat[~train])
        channel_auc = auc(truth, scores)
        if split != "signal":
            truth, scores = truth[::signals], vote_share(scores.reshape(-1, signals))
        area, matrix = auc(truth, scores), metrics.confusion(truth, scores >= 0.5).tolist()
        curve = metrics.roc(truth, scores).tolist()
        return Performance(
            "",
            name,
            split,
            None,
            area,
            (area, area),
            curve,
            matrix,
            {},
            channel_auc,
            f"{share * 100:.0f} % for training",
        )

    with ThreadPoolExecutor(effort.jobs) as pool:
        return metrics.pooled(list(pool.map(one_round, range(effort.rounds))))


def _plane(rows: np.ndarray, positive: np.ndarray) -> list[tuple[float, float, bool]]:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import scale

    points = PCA(2, svd_solver="full").fit_transform(scale(rows.reshape(-1, rows.shape[2]))).round(3)
    kept = np.random.default_rng(0).permutation(len(points))[:_PLOTTED_SIGNALS]
    return [(float(points[at, 0]), float(points[at, 1]), bool(positive[at // rows.shape[1]])) for at in kept]
