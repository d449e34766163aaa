"""The files of a result. The command line checks them before any heavy library has loaded."""

CASE, SUMMARY = "case.breastplan", "summary.json"
_ALWAYS = ("pre.vtp", "predicted.vtp", "points.csv", "views.png", "report.pdf", CASE)


def result_names(simulated: bool, ranged: bool, follow_up: bool = False) -> list[str]:
    """Those beside the summary, which lists them."""
    optional = {"simulated.vtp": simulated, "patient.pdf": ranged, "follow_up.vtp": follow_up}
    return sorted([*_ALWAYS, *(name for name, written in optional.items() if written)])
