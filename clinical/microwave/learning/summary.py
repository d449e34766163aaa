"""An evaluation as tables of text, for the terminal and for the report."""

from collections.abc import Callable

from clinical.microwave.learning.results import PAPER_SPLITS, MicrowaveEvaluation, Performance
from formats.result_table import ResultTable

_RATES = {
    "accuracy": "accuracy",
    "sensitivity": "sens.",
    "specificity": "spec.",
    "ppv": "PPV",
    "npv": "NPV",
    "mcc": "MCC",
    "youden": "Youden",
}
_SPLIT_NOTES = {
    "diagnosis": (
        "By scan is the paper's split: one tumor's scans fall on both sides. By shape tests new tumors in "
        "the training breasts. By breast tests new tumors in a new breast. Intervals: 95 %, from a bootstrap "
        "over tumors."
    ),
    "detection": (
        "By signal is the paper's split: one breast's signals fall on both sides. By woman tests new "
        "women, with one decision for each breast. Training takes 40 %; default is SVM-Q. Intervals "
        "span 95 % of the rounds."
    ),
}


def noise_name(snr_db: float | None) -> str:
    return "no added noise" if snr_db is None else f"noise at {snr_db:g} dB"


def model_name(result: Performance) -> str:
    return result.model + "*" * result.needs_position


def split_name(result: Performance) -> str:
    return f"by {result.split}" + " (paper)" * (result.split in PAPER_SPLITS.values())


def opening(evaluation: MicrowaveEvaluation) -> str:
    notice = (
        " All models are trained on simulated scans, which say little about patients." * evaluation.simulated
    )
    located = " * marks a method that is given the tumor's true position." * any(
        r.needs_position for r in evaluation.results
    )
    return f"{evaluation.task.capitalize()}: {evaluation.summary}.{notice}{located}"


def tables(evaluation: MicrowaveEvaluation) -> list[ResultTable]:
    noise, splits = noise_name(evaluation.snr_db), evaluation.part("splits")
    noisy = [result for result in splits if result.snr_db == evaluation.snr_db]
    found = [
        _pivot(
            "AUC",
            splits,
            lambda r: f"{model_name(r)}, {noise_name(r.snr_db)}",
            split_name,
            _auc,
            _SPLIT_NOTES[evaluation.task],
        ),
        _pivot(
            f"AUC with shuffled labels, {noise}",
            evaluation.part("shuffled"),
            model_name,
            split_name,
            _auc,
            "Mean and span over shuffles. Above 0.5, a split rewards recognising the tumor or the breast.",
        ),
        ResultTable(
            f"Decisions, {noise}",
            ["model", "split", *_RATES.values(), "TN FP FN TP", "AUC per signal", "threshold"],
            [_decisions(result) for result in noisy],
        ),
        _pivot(
            f"AUC by shape, a model for each gland share, {noise}",
            evaluation.part("gland"),
            model_name,
            _variant,
            _auc,
        ),
        _pivot(
            f"AUC by shape before → after antenna grouping, {evaluation.topology_scans}, {noise}",
            evaluation.part("topology"),
            _variant,
            model_name,
            lambda r: f"{r.channel_auc:.2f} → {r.auc:.2f}",
        ),
        _nearest(evaluation),
        ResultTable(
            "Features that contribute most",
            ["model", "share of the fall in impurity"],
            [[name, _leading(shares)] for name, shares in evaluation.contributions.items()],
        ),
    ]
    if shares := evaluation.part("shares"):
        shares += [result for result in noisy if result.model != "default"]
        found.append(
            _pivot(
                f"Accuracy, {noise}",
                shares,
                lambda r: f"{r.model} {split_name(r)}",
                _variant,
                lambda r: _rate(r, "accuracy"),
            )
        )
    return [table for table in found if table.rows]


Text = Callable[[Performance], str]


def _pivot(
    title: str, results: list[Performance], row: Text, column: Text, cell: Text, *notes: str
) -> ResultTable:
    cells = {(row(result), column(result)): cell(result) for result in results}
    rows, columns = (list(dict.fromkeys(map(name, results))) for name in (row, column))
    body = [[r, *(cells.get((r, c), "–") for c in columns)] for r in rows]
    return ResultTable(title, ["model", *columns], body, notes)


def _auc(result: Performance) -> str:
    return f"{result.auc:.2f} ({result.interval[0]:.2f}–{result.interval[1]:.2f})"


def _variant(result: Performance) -> str:
    return result.variant


def _rate(result: Performance, name: str) -> str:
    return "–" if result.rates[name] is None else f"{result.rates[name]:.2f}"


def _decisions(result: Performance) -> list[str]:
    counts = " ".join(str(count) for row in result.confusion for count in row)
    cuts = f"{min(result.thresholds):.2f}–{max(result.thresholds):.2f}" if result.thresholds else "0.50"
    rates = [_rate(result, name) for name in _RATES]
    return [model_name(result), split_name(result), *rates, counts, f"{result.channel_auc:.2f}", cuts]


def _nearest(evaluation: MicrowaveEvaluation) -> ResultTable:
    most = max(map(len, evaluation.nearest.values()), default=0)
    counts = [*(count for count in (1, 2, 3, 5, 10, 20, 40) if count < most), most]
    rows = [
        [name, *(f"{areas[count - 1]:.2f}" for count in counts)] for name, areas in evaluation.nearest.items()
    ]
    return ResultTable(
        "AUC against the number of channels nearest the true position*, all angles combined",
        ["model", *map(str, counts)],
        rows,
    )


def _leading(shares: dict[str, float]) -> str:
    return "; ".join(f"{name} {shares[name]:.1%}" for name in sorted(shares, key=shares.__getitem__)[:-4:-1])
