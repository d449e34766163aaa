"""The operation, and only the settings that it has. An empty field shows its default."""

from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from planner.plan import OPERATION_TITLES, SETTINGS, Plan
from simulate.operations.technique import MASTECTOMIES, OperationName
from viewer.widgets.choice import Choice
from viewer.widgets.controls import LengthField, NumberField
from viewer.widgets.layouts import column, form, row

_SPECIMENS = {"cylinder": "Cylinder", "ball": "Ball", "wedge": "Wedge"}
_CLOSURES = {"open": "Left open", "radial": "Radial seam", "concentric": "Concentric seam"}
_ROUND_BLOCK_CLOSURES = {"open": "Radial seam", "concentric": "Concentric seam"}  # It is always sewn.
_FOCI = {"separate": "Each apart", "together": "One specimen"}
_CHOICES = {"specimen": ("Specimen", _SPECIMENS), "closure": ("Cavity", _CLOSURES), "foci": ("Foci", _FOCI)}
_FIELDS = {  # the words beside it, its name in a message, and its default
    "skin_ellipse_mm": ("Skin ellipse, mm", "Width of the ellipse of skin", "none"),
    "ring_mm": ("Skin ring, mm", "Width of the ring of skin", f"{Plan.ring_mm:g}"),
    "flap_ml": ("Flap, mL", "Volume of the flap", "as the specimen"),
    "keep_ml": ("Keep, mL", "Volume to keep", "60 % of mound"),
    "notch_to_nipple_mm": ("Notch–nipple, mm", "New distance from notch to nipple", "on the summit"),
    "nipple_lift_mm": ("or lift, mm", "Lift of the nipple", "on the summit"),
    "implant_ml": ("Implant, mL", "Volume of the implant", "as removed"),
}
_RIVALS = {"notch_to_nipple_mm": "nipple_lift_mm", "nipple_lift_mm": "notch_to_nipple_mm"}
_LEAST_WIDTH_PX, _MOST_WIDTH_PX = 90, 200


class OperationForm(QWidget):
    edited = Signal(str)
    """With the name of the field that is being typed in, or nothing after a click."""

    def __init__(self, has_other_breast: bool) -> None:
        super().__init__()
        self._has_foci = False
        titles = {str(name): title[0].upper() + title[1:] for name, title in OPERATION_TITLES.items()}
        self.operation = Choice("Operation", titles)
        self.choices = {name: Choice(words, keys) for name, (words, keys) in _CHOICES.items()}
        self.fields = {
            name: LengthField(name, *words[1:]) if name.endswith("_mm") else NumberField(*words[1:])
            for name, words in _FIELDS.items()
        }
        self.remove_nipple, self.match = QCheckBox("Remove nipple"), QCheckBox("Match other side")
        self.match.setEnabled(has_other_breast)
        self.match.setToolTip(
            "Lift or reduce the other breast to match" if has_other_breast else "The source shows one breast"
        )
        self._rows = form(
            *((_CHOICES[name][0], each) for name, each in self.choices.items()),
            *((_FIELDS[name][0], each) for name, each in self.fields.items()),
        )
        self.setLayout(
            column(
                self.operation, self._rows, row(self.remove_nipple, self.match, None, spacing=4), spacing=4
            )
        )
        for each in (*self.choices.values(), *self.fields.values()):
            each.setMinimumWidth(_LEAST_WIDTH_PX)
            each.setMaximumWidth(_MOST_WIDTH_PX)
        self._show_settings()
        self.operation.activated.connect(self._choose_operation)
        for choice in self.choices.values():
            choice.activated.connect(lambda: self.edited.emit(""))
        for box in (self.remove_nipple, self.match):
            box.clicked.connect(lambda: self.edited.emit(""))
        for name, field in self.fields.items():
            field.setToolTip(field.accessibleName())
            field.textEdited.connect(lambda _, name=name: self._typed(name))

    @property
    def name(self) -> OperationName:
        return cast(OperationName, self.operation.key)

    @property
    def fields_in_use(self) -> dict[str, NumberField]:
        return {name: field for name, field in self.fields.items() if name in self._settings}

    def values(self) -> dict[str, Any]:
        """The plan's fields that differ from their defaults. Raises ``InputError`` for unreadable text."""
        removes = self.remove_nipple.isChecked()
        values = {
            **{name: choice.key for name, choice in self.choices.items()},
            **{name: field.value() for name, field in self.fields_in_use.items()},
            "remove_nipple": None if removes == (self.name in MASTECTOMIES) else removes,
            "other_breast": "match" if self.match.isChecked() else None,
        }
        return {"operation": self.name} | {n: values[n] for n in self._settings if values[n] is not None}

    def show_plan(self, plan: Plan | None) -> None:
        """None stands for the defaults."""
        self.operation.show_key((plan or Plan).operation)
        self._show_settings()
        for name, choice in self.choices.items():
            choice.show_key(getattr(plan or Plan, name))
        for name, field in self.fields.items():
            value = getattr(plan or Plan, name)
            field.show_value(None if value == getattr(Plan, name) else value)
        self.remove_nipple.setChecked(bool(plan and plan.removes_nipple))
        self.match.setChecked(bool(plan and plan.other_breast))

    def show_foci(self, has_several: bool) -> None:
        if has_several != self._has_foci:
            self._has_foci = has_several
            self._show_settings()

    @property
    def _settings(self) -> list[str]:
        return [name for name in SETTINGS[self.name] if name != "foci" or self._has_foci]

    def _show_settings(self) -> None:
        self._shown = self.name
        self.choices["closure"].offer(_ROUND_BLOCK_CLOSURES if self.name == "round-block" else _CLOSURES)
        for name, widget in (*self.choices.items(), *self.fields.items()):
            self._rows.setRowVisible(widget, name in self._settings)
        self.remove_nipple.setVisible("remove_nipple" in self._settings)
        self.match.setVisible("other_breast" in self._settings)

    def _choose_operation(self) -> None:
        if self.name != self._shown:
            self.remove_nipple.setChecked(self.name in MASTECTOMIES)
            self._show_settings()
            self.edited.emit("")

    def _typed(self, name: str) -> None:
        if name in _RIVALS:
            self.fields[_RIVALS[name]].clear()
        self.edited.emit(name)
