"""What each idea in the default model gains, on a cohort's patients of whom every fourth is held out.

All forests here are smaller than the shipped one, and alike. Also times inference against scikit-learn's.
"""

import argparse
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from formats.trees import Trees
from meshing.breast import outward
from regress.cohort import Cohort
from regress.paper_features import paper_features
from regress.wound_features import Description, describe


@dataclass
class Example:
    number: int
    side: float
    truth: np.ndarray
    paper: np.ndarray
    own: Description
    smoothing: object


def examples(cohort):
    for case in cohort:
        breast = case.site.prepared.breast
        skin = breast.skin_nodes
        paper = paper_features(case.site, case.excision)[skin].astype(np.float32)
        own = describe(case.site, case.excision)
        yield Example(
            case.record.breast_number,
            outward(breast.side),
            case.displacement_mm[skin],
            paper,
            own,
            breast.skin_averaging,
        )


def view(example, estimate, wound_frame, mirror):
    """Features, the displacement that is corrected, and the matrices from a correction to millimetres."""
    own = example.own
    if not wound_frame:
        return example.paper, own.estimate_mm * estimate, np.broadcast_to(np.eye(3), own.frames.shape)
    sign = 1 if mirror else example.side
    columns = [
        values * (sign if name.endswith(("across", "outward")) else 1)
        for name, values in own.features.items()
    ]
    return (
        np.column_stack(columns).astype(np.float32),
        own.estimate_mm,
        own.scale_mm * own.frames * [[1], [1], [sign]],
    )


def fitted(training, *options):
    rows, targets = [], []
    for example in training:
        features, base, frames = view(example, *options)
        rows.append(features[::8])
        targets.append(
            np.linalg.solve(
                frames.transpose(0, 2, 1)[::8] + 1e-9 * np.eye(3), (example.truth - base)[::8, :, None]
            )[..., 0]
        )
    forest = RandomForestRegressor(12, max_features=0.33, min_samples_leaf=5, max_samples=0.5, random_state=0)
    return forest.fit(np.vstack(rows), np.vstack(targets))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohort", type=Path)
    everything = list(examples(Cohort.open(parser.parse_args().cohort)))
    held_out, training = ([e for e in everything if (e.number % 4 == 0) == test] for test in (True, False))

    def error(predict):
        return np.mean([np.linalg.norm(predict(e) - e.truth, axis=1).mean() for e in held_out])

    def report(name, predict):
        print(f"{name:58}{error(predict):6.3f} mm {error(predict) / error(lambda e: 0):6.3f}", flush=True)

    def report_forest(name, forest, options, smooth=False):
        def predict(example):
            features, base, frames = view(example, *options)
            correction = np.einsum("pij,pi->pj", frames, forest.predict(features))
            return base + (example.smoothing @ correction if smooth else correction)

        report(name, predict)

    report("no change", lambda e: 0)
    report("the physical estimate alone", lambda e: e.own.estimate_mm)
    few = training[: len(training) // 4]
    for name, cases, options in (
        ("a forest on the paper's features", training, (0, False, False)),
        ("the same, correcting the estimate", training, (1, False, False)),
        ("features in each point's own frame, a quarter of the shapes", few, (1, True, False)),
        ("all shapes", training, (1, True, False)),
        ("mirrored to one side", training, (1, True, True)),
    ):
        forest = fitted(cases, *options)
        report_forest(name, forest, options)
    report_forest("smoothed", forest, options, smooth=True)

    trees, features = Trees.from_sklearn(forest), view(held_out[0], *options)[0]
    ours, theirs = (
        min(timeit.repeat(lambda m=m: m.predict(features), number=1, repeat=50)) for m in (trees, forest)
    )
    print(
        f"inference, {len(features)} points, one thread: "
        f"{1000 * ours:.2f} ms against {1000 * theirs:.2f} ms, {theirs / ours:.1f}x"
    )


if __name__ == "__main__":
    main()
