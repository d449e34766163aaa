"""A treatment evaluation or answer in words and tables."""

from typing import Any

from clinical.details import DETAILS
from clinical.sections import interval, number, patients_section, percent
from clinical.treatment.model import PlanShares, Weight
from clinical.treatment.plans import MIN_TO_SCORE
from formats.result_table import ResultTable

LETTERS = "ABCDEFGH"


def evaluation_sections(result: dict[str, Any]) -> list[ResultTable]:
    sections = [patients_section(result), _models(result), _plans(result), _confusion(result)]
    if result.get("selection"):
        sections.append(_selection(result))
    importances = {
        name: each["importances"] for name, each in result["models"].items() if "importances" in each
    }
    if importances:
        sections.append(_by_detail("Importances, as each library measures them", result, importances))
    if shap := result.get("shap"):
        by_letter = dict(zip(LETTERS, shap["mean_absolute"].values(), strict=True))
        sections.append(
            _by_detail(f"Mean absolute SHAP value ({shap['model']}, {shap['unit']})", result, by_letter)
        )
    return sections


def _models(result: dict[str, Any]) -> ResultTable:
    header = ["Model", "Macro AUC", "95 % interval", "Without small plans", "Log loss", "Calibration error"]
    rows = [
        [
            name,
            number(scores["auc"]),
            interval(scores["auc_interval"]),
            number(scores["auc_without_small_plans"]),
            number(scores["log_loss"]),
            number(scores["calibration"]["error"]),
            number(scores["macro_f1"]),
            number(scores["published_auc"], ".2f"),
        ]
        for name, scores in result["models"].items()
    ]
    notes = ["Published: the paper's AUC on SEER, with other classes and details; beside default, its best."]
    pooled = result["models"]["default"]["auc_pooled"]
    if chosen := result["models"]["default"].get("chosen"):
        picks = ", ".join(f"{name} {count}×" for name, count in chosen.items())
        notes.append(f"Averaged over {len(result['seeds'])} seed(s). In training, default chose {picks}.")
    notes.append(f"AUCs compare women within a fold. With the folds pooled, default has {pooled:.3f}.")
    notes += [f"Skipped {name}: {why}." for name, why in result["skipped"].items()]
    return ResultTable(
        f"Models, scored by {result['design']}", [*header, "Macro F1", "Published"], rows, notes
    )


def _plans(result: dict[str, Any]) -> ResultTable:
    rows = [
        [
            f"{letter} {name}",
            f"{result['class_counts'][name]}{' *' * (name in result['too_small_to_score'])}",
            *(number(scores[measure]) for measure in ("auc", "precision", "recall", "f1")),
        ]
        for letter, (name, scores) in zip(LETTERS, result["models"]["default"]["plans"].items(), strict=True)
    ]
    notes = [f"* Under {MIN_TO_SCORE} women: too small to score."] if result["too_small_to_score"] else []
    return ResultTable(
        "Plans (default model)", ["Plan", "Women", "AUC", "Precision", "Recall", "F1"], rows, notes
    )


def _confusion(result: dict[str, Any]) -> ResultTable:
    counts = result["models"]["default"]["confusion"]
    rows = [[letter, *(f"{count:.0f}" for count in row)] for letter, row in zip(LETTERS, counts, strict=True)]
    return ResultTable("Confusion (default model): received down, likeliest across", ["", *LETTERS], rows)


def _selection(result: dict[str, Any]) -> ResultTable:
    rows = [
        [
            name,
            method,
            number(result["models"][name]["auc_by_seed"][0]),
            number(scores["auc"]),
            ", ".join(f"{DETAILS[key].label} ({n})" for key, n in scores["dropped_in_folds"].items())
            or "none",
        ]
        for name, methods in result["selection"].items()
        for method, scores in methods.items()
    ]
    header = ["Model", "Method", "AUC before", "AUC after", "Dropped (in how many folds)"]
    return ResultTable("Selection of details, on the first seed's folds", header, rows)


def _by_detail(title: str, result: dict[str, Any], columns: dict[str, dict[str, float]]) -> ResultTable:
    rows = [
        [DETAILS[key].label, *(number(each[key]) for each in columns.values())] for key in result["details"]
    ]
    return ResultTable(title, ["Detail", *columns], rows)


def _describe_weight(weight: Weight) -> str:
    label = DETAILS[weight.detail].label
    return f"{label}: {100 * weight.shift:.0f} points, most toward {weight.toward.lower()}"


def answer_lines(answer: PlanShares) -> list[str]:
    return [
        *(f"{percent(share):>6}  {name}" for name, share in (answer.shares or {}).items()),
        *(f"Weighs most: {_describe_weight(weight)}" for weight in answer.weights[:3]),
    ]
