"""The microwave simulator's form: a rig, a breast and a tumor."""

from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from clinical.microwave.rigs import RIGS
from clinical.microwave.scenes import TUMOR_KINDS, Scene
from clinical.microwave.simulator.designs import POSITIONS_MM
from formats.errors import InputError
from formats.quantities import typed_number
from viewer.widgets.choice import Choice
from viewer.widgets.layouts import form

_NUMBERS = {
    "gland_percent": "Gland, %",
    "diameter_mm": "Diameter, mm",
    "snr_db": "Signal to noise, dB",
    "seed": "Breast number",
}


class SceneForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        options = {"rig": RIGS, "tumor": TUMOR_KINDS, "position": tuple(POSITIONS_MM)}
        self.choices = {key: Choice(key.capitalize(), each) for key, each in options.items()}
        self.numbers = {key: QLineEdit() for key in _NUMBERS}
        self.numbers["snr_db"].setPlaceholderText("no noise")
        fields = [(key.capitalize(), choice) for key, choice in self.choices.items()]
        self.setLayout(form(*fields, *zip(_NUMBERS.values(), self.numbers.values(), strict=True)))
        for choice in self.choices.values():
            choice.activated.connect(self.edited)
        for field in self.numbers.values():
            field.textEdited.connect(self.edited)
        self.show_texts({})
        self._defaults = self._texts()

    def changes(self) -> dict[str, str]:
        return {key: text for key, text in self._texts().items() if text != self._defaults[key]}

    def show_texts(self, changes: dict[str, Any]) -> None:
        defaults = asdict(Scene())
        for key, choice in self.choices.items():
            choice.show_key(str(changes.get(key, defaults[key])))
        for key, field in self.numbers.items():
            field.setText(str(changes.get(key, "" if defaults[key] is None else f"{defaults[key]:g}")))

    def scene(self) -> Scene:
        values: dict[str, Any] = self._texts()
        for key, label in _NUMBERS.items():
            text = values[key].strip()
            values[key] = typed_number(text)
            if values[key] is None and (text or key != "snr_db"):
                raise InputError(f"“{label}” needs a number.")
        if not values["seed"].is_integer():
            raise InputError(f"“{_NUMBERS['seed']}” needs a whole number.")
        values["seed"] = int(values["seed"])
        return Scene(**values)

    def _texts(self) -> dict[str, str]:
        chosen = {key: choice.key for key, choice in self.choices.items()}
        return chosen | {key: field.text() for key, field in self.numbers.items()}
