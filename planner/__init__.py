"""The public Python API. None of it needs Qt or a display.

case = open_case("breast.ply", side="left", pose="prone", axes="LPS", units="mm")
outcome = simulate(predict(case, Plan("B", quadrant="UOQ", percent=7.5)))
outcome.summary()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from formats.errors import InputError
    from planner.case import Case, open_case
    from planner.outcome import Outcome
    from planner.plan import Plan, PlanDoesNotFit
    from planner.predicting import predict, simulate
    from planner.report_text import ReportReading, read_report

__all__ = [
    "Case",
    "InputError",
    "Outcome",
    "Plan",
    "PlanDoesNotFit",
    "ReportReading",
    "open_case",
    "predict",
    "read_report",
    "simulate",
]
_HOMES = ("planner.plan", "planner.report_text", "planner.case", "planner.outcome", "planner.predicting")


def __getattr__(name: str) -> Any:
    # On first use, so that the empty window does not wait for the solver's libraries.
    if name not in __all__:
        raise AttributeError(name)
    return next(getattr(home, name) for home in map(import_module, _HOMES) if hasattr(home, name))
