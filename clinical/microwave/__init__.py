"""Microwave breast scans: simulate, read, image, classify, train and evaluate. See docs/microwave.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clinical.microwave.generate import Settings, simulate_study
    from clinical.microwave.learning.model import (
        MicrowaveModel,
        Verdict,
        load_model,
        save_model,
        shipped_model,
    )
    from clinical.microwave.learning.nested import Effort
    from clinical.microwave.learning.results import MicrowaveEvaluation, load_evaluation, save_evaluation
    from clinical.microwave.learning.study import ScanStudy, load_study
    from clinical.microwave.learning.training import evaluate, score_model, train
    from clinical.microwave.scenes import Scene, simulate_scan, simulate_volume
    from clinical.microwave.signals.imaging import Image, form_image
    from formats.microwave import MicrowaveScan, Rig, write_array_file
    from formats.microwave_measured import read_microwave_scan

__all__ = [
    "Effort",
    "Image",
    "MicrowaveEvaluation",
    "MicrowaveModel",
    "MicrowaveScan",
    "Rig",
    "ScanStudy",
    "Scene",
    "Settings",
    "Verdict",
    "evaluate",
    "form_image",
    "load_evaluation",
    "load_model",
    "load_study",
    "read_microwave_scan",
    "save_evaluation",
    "save_model",
    "score_model",
    "shipped_model",
    "simulate_scan",
    "simulate_study",
    "simulate_volume",
    "train",
    "write_array_file",
]
_HOMES = (
    "formats.microwave",
    "formats.microwave_measured",
    *(
        f"{__name__}.{name}"
        for name in (
            "learning.model",
            "learning.results",
            "learning.study",
            "scenes",
            "signals.imaging",
            "generate",
            "learning.training",
        )
    ),
)
"""The lightest first."""


def __getattr__(name: str) -> Any:
    # On first use, so that a verdict does not wait for the simulator's and the learners' libraries.
    if name not in __all__:
        raise AttributeError(name)
    return next(getattr(home, name) for home in map(import_module, _HOMES) if hasattr(home, name))
