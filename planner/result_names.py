"""The files of a result. The command line checks them before any heavy library has loaded."""

CASE, SUMMARY, INCISIONS = "case.breastplan", "summary.json", "incisions.vtp"
_ALWAYS = ("pre.vtp", "predicted.vtp", INCISIONS, "points.csv", "views.png", "report.pdf", CASE)


def result_names(simulated: bool, ranged: bool, follow_up: bool = False, matched: bool = False) -> list[str]:
    """Those beside the summary, which lists them. ``matched`` says that the other breast is operated on."""
    optional = {
        "simulated.vtp": simulated,
        "patient.pdf": ranged,
        "follow_up.vtp": follow_up,
        "other_pre.vtp": matched,
        "other_simulated.vtp": matched,
    }
    return sorted([*_ALWAYS, *(name for name, written in optional.items() if written)])
