"""What is read off each stored file: once by the release that wrote it, and since then by the tests.

When a name changes, change it here. ``expected.json`` never changes.
"""

from dataclasses import asdict

import numpy as np

WOMEN = (
    {"age_years": 47, "tumor_mm": 22, "grade": 2, "nodes_positive": 0, "pr": "positive"},
    {"age_years": 68, "tumor_mm": 45, "grade": 3},
)
SUMMARY = (
    "side source generic scanned_pose plan quadrant breast_volume_ml excised_ml excised_percent "
    "cylinder_radius_mm nipple_mm tumor_mm lesions predicted_by distances"
)


def of_rows(rows):
    """The mean notices any row that moves, and the samples any change of order."""
    rows = np.asarray(rows, float)
    return {"count": len(rows), "mean": rows.mean(axis=0), "samples": rows[:: len(rows) // 4 + 1]}


def of_surface(surface):
    return surface and {"points_mm": of_rows(surface.points_mm), "triangles": of_rows(surface.triangles)}


def of_excision(excision):
    return {
        "centre_mm": excision.surgery.tumor_mm,
        "axis": excision.specimens[0].axis,
        "radius_mm": excision.half_width_mm,
        "volume_ml": excision.volume_ml,
    }


def of_outcome(outcome):
    summary = outcome.summary()
    return {
        "pre": of_surface(outcome.pre),
        "predicted": of_surface(outcome.predicted),
        "simulated": of_surface(outcome.simulated),
        "excision": of_excision(outcome.excision),
        "summary": {name: summary[name] for name in SUMMARY.split()},
    }


def of_consultation(consultation):
    case, later = consultation.case, consultation.follow_up
    return {
        "label": consultation.label,
        "notes": consultation.notes,
        "chest": of_surface(case.chest),
        "other_volume_ml": case.other and case.other.volume_ml,
        "current": of_outcome(consultation.current),
        "kept": [of_outcome(each) for each in consultation.kept],
        "follow_up": later and {"surface": of_surface(later.surface), "residual_mm": later.residual_mm},
    }


def of_body(body):
    return {"surface": of_surface(body.surface()), "measurements": asdict(body.measure())}


def of_cohort(cohort):
    return [
        {
            "record": asdict(case.record),
            "skin": of_surface(case.site.prepared.skin()),
            "excision": of_excision(case.excision),
            "displacement_mm": of_rows(case.displacement_mm),
        }
        for case in cohort
    ]


def of_study(study):
    names = ("p2p_mean_mm", "p2p_worst_mm", "ratio_to_no_change", "worst_case")
    return {
        model: {
            "scores": {name: scores[name] for name in names},
            "errors_mm": study.errors_mm(model),
            "last_answer_mm": of_rows(study.answer(model, len(study.cohort.records) - 1).displacement_mm),
        }
        for model, scores in study.summary()["models"].items()
    }


def of_shape_model(model, features):
    """Its trees' answers to fixed rows of features, which no simulator has a part in."""
    forests = model.forests if model.card["kind"] == "paper" else [model.trees]
    answers = np.hstack([trees.predict(np.array(features, np.float32)) for trees in forests])
    return {"card": model.card, "features": features, "answers": answers}


def of_shape_prediction(model, case):
    return of_rows(model.predict(case.site, case.excision).displacement_mm)


def of_treatment_model(model):
    return {"title": model.card.title, "shares": [model.answer(woman).shares for woman in WOMEN]}


def of_recurrence_model(model):
    estimates = [asdict(model.answer(woman).at(years)) for woman in WOMEN for years in (5, 10)]
    return {"title": model.card.title, "estimates": estimates}


def of_scan(scan):
    signals = scan.signals.ravel() / np.abs(scan.signals).max()
    return {
        "simulated": scan.simulated,
        "antennas_mm": of_rows(scan.rig.antennas_mm),
        "frequencies_hz": of_rows(scan.rig.frequencies_hz),
        "peak_db": 20 * np.log10(np.abs(scan.signals).max()),
        "signals": of_rows(np.column_stack([signals.real, signals.imag])),
    }


def of_microwave_model(model, scan):
    return {"threshold": model.card.threshold, "votes": of_rows(np.nan_to_num(model.votes(scan), nan=-1))}


def of_microwave_evaluation(evaluation):
    return {name: result.auc for name, result in evaluation.headline.items()}
