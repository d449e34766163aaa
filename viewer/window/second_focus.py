"""A second tumor in the same breast, whose fields show only when there is one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from planner.plan import Plan
from viewer.widgets.controls import HourField, LengthField, NumberField
from viewer.widgets.layouts import column, framed, titled

_TITLES = ("O'clock", "From nipple", "Tumor, mm")


class SecondFocus(QWidget):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.present = QCheckBox("A second focus")
        self.fields: dict[str, NumberField] = {
            "second_clock_hour": HourField("Second focus's clock hour"),
            "second_from_nipple_mm": LengthField(
                "second_from_nipple_mm", "Second focus's distance from the nipple", "mm"
            ),
            "second_diameter_mm": LengthField("second_diameter_mm", "Second focus's diameter"),
        }
        self._place = framed(titled(*zip(_TITLES, self.fields.values(), strict=True)), "")
        self.setLayout(column(self.present, self._place, spacing=2))
        self._place.hide()
        self.present.toggled.connect(self._place.setVisible)
        self.present.clicked.connect(lambda: self.edited.emit(""))
        for name, field in self.fields.items():
            field.textEdited.connect(lambda _, name=name: self.edited.emit(name))

    @property
    def fields_in_use(self) -> dict[str, NumberField]:
        return self.fields if self.present.isChecked() else {}

    def show_plan(self, plan: Plan | None) -> None:
        self.present.setChecked(plan is not None and plan.second_clock_hour is not None)
        for name, field in self.fields.items():
            field.show_value(getattr(plan or Plan, name))
