"""How long similar patients stayed free of relapse, and the paper's swarm-tuned forest for the time to it."""

from clinical.recurrence.evaluation import RecurrenceEvaluation, Settings, evaluate
from clinical.recurrence.indicators import read_indicators
from clinical.recurrence.model import Prognosis, RecurrenceModel
from clinical.recurrence.training import train

__all__ = [
    "Prognosis",
    "RecurrenceEvaluation",
    "RecurrenceModel",
    "Settings",
    "evaluate",
    "read_indicators",
    "train",
]
