"""How often similar patients received each treatment plan. It describes practice and advises nothing."""

from clinical.treatment.evaluation import Settings, TreatmentEvaluation, evaluate
from clinical.treatment.model import PlanShares, TreatmentModel
from clinical.treatment.training import train

__all__ = ["PlanShares", "Settings", "TreatmentEvaluation", "TreatmentModel", "evaluate", "train"]
