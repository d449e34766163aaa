"""The plan in a surgeon's words. A place or an amount given one way clears the other ways of giving it."""

from dataclasses import replace
from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from formats.errors import InputError
from formats.quantities import typed_number
from planner.case import Case
from planner.plan import LENGTH_FIELDS, LooksLikeCentimetres, Plan, typed_lengths_mm
from planner.report_text import ReportReading
from simulate.body.site import Quadrant
from simulate.body.tissue import DENSITIES
from simulate.operations.excision import SIZES_PERCENT
from simulate.operations.technique import MASTECTOMIES
from viewer.widgets.controls import HourField, LengthField, NumberField, Segments
from viewer.widgets.layouts import button, column, row, shares, titled
from viewer.widgets.style import label
from viewer.window.clock_face import ClockFace
from viewer.window.lesion_choice import LesionChoice
from viewer.window.operation_form import OperationForm
from viewer.window.report_dialog import ReportDialog
from viewer.window.second_focus import SecondFocus

_PLACE = ("clock_hour", "from_nipple_mm", "depth_mm")
_DENSITY_WORDS = (
    "Almost entirely fatty",
    "Scattered fibroglandular",
    "Heterogeneously dense",
    "Extremely dense",
)


class Unfinished(InputError):
    """Nothing is wrong yet, but something is still to be said."""


class PlanForm(QWidget):
    edited = Signal(str)
    """With the name of the field that is being typed in, or nothing after a click."""

    def __init__(self, case: Case, lesion: int | None = None) -> None:
        super().__init__()
        self._case = case
        self.report_button = button("Paste the &report…", self._ask_report)
        self.density = Segments({density: density for density in DENSITIES}, "Breast density")
        self.lesion = LesionChoice("Tumor in the MRI")
        self.lesion.show_tumors(case.tumors, lesion)
        self.face = ClockFace(case.side)
        self.sizes = Segments({percent: name.title() for name, percent in SIZES_PERCENT.items()}, "Size")
        self.fields = {
            "clock_hour": HourField("Clock hour"),
            "from_nipple_mm": LengthField("from_nipple_mm", "Distance from the nipple"),
            "depth_mm": LengthField("depth_mm", "Depth", "usual"),
            "diameter_mm": LengthField("diameter_mm", "Tumor diameter"),
            "margin_mm": LengthField("margin_mm", "Margin"),
            "percent": NumberField("Share of the breast"),
            "months": NumberField("Months since surgery"),
        }
        self.fields["margin_mm"].show_value(Plan.margin_mm)
        self.fields["months"].show_value(Plan.months)
        self.radiotherapy = QCheckBox("Radiotherapy (weak evidence)")
        self.second, self.operation = SecondFocus(), OperationForm(case.other is not None)
        self._lay_out()
        self._echo(None)
        self.density.chosen.connect(lambda: self.edited.emit(""))
        self.radiotherapy.clicked.connect(lambda: self.edited.emit(""))
        self.lesion.activated.connect(self._choose_lesion)
        self.face.chosen.connect(self._choose_quadrant)
        self.sizes.chosen.connect(self._choose_size)
        self.second.edited.connect(self._changed)
        self.operation.edited.connect(self._changed)
        for name, field in self.fields.items():
            field.textEdited.connect(lambda _, name=name: self._typed(name))

    def plan(self) -> Plan:
        """Raises ``Unfinished`` or another ``InputError``, which says what to do next."""
        fields = self.fields | self.second.fields_in_use
        values: dict[str, Any] = {name: field.value() for name, field in fields.items()}
        hour, distance_mm = values["clock_hour"], values["from_nipple_mm"]
        optional = bool(self._case.tumors) or self.operation.name in MASTECTOMIES
        missing = {
            "breast density": self.density.value is None,
            "the tumor's place": not (optional or self.face.quadrant)
            and hour is None
            and distance_mm is None,
            "the clock hour": hour is None and distance_mm is not None,
            "the distance from the nipple": distance_mm is None and hour is not None,
            "its size": not optional and values["percent"] is None and values["diameter_mm"] is None,
            "the second focus's hour, distance and size": any(
                values[name] is None for name in self.second.fields_in_use
            ),
            "the margin": values["margin_mm"] is None,
            "the months": values["months"] is None,
        }
        if any(missing.values()):
            raise Unfinished(f"Still needed: {', '.join(name for name, lacks in missing.items() if lacks)}.")
        settings = self.operation.values()
        typed = {
            name: field.text()
            for name, field in (fields | self.operation.fields_in_use).items()
            if name in LENGTH_FIELDS and field.text().strip() and field.isEnabled()
        }
        try:
            typed_lengths_mm(typed)
        except LooksLikeCentimetres as doubt:
            raise Unfinished(str(doubt)) from doubt  # No error: she may be halfway through typing 50.
        return Plan(
            self.density.value,
            self.face.quadrant,
            radiotherapy=self.radiotherapy.isChecked(),
            lesion=self.lesion.number,
            **values | settings,
        )

    def show_plan(self, plan: Plan | None) -> None:
        """None clears the tumor's place and size."""
        for name, field in self.fields.items():
            field.show_value(getattr(plan or Plan, name))
        self.face.show_place(plan.quadrant if plan else None)
        self.density.show_value(plan.density if plan else self._case.proposed_density)
        self.radiotherapy.setChecked(bool(plan and plan.radiotherapy))
        self.lesion.show_tumors(self._case.tumors, plan.lesion if plan else None)
        self.second.show_plan(plan)
        self.operation.show_plan(plan)
        self._echo(plan)

    def _lay_out(self) -> None:
        for each, words in zip(self.density.buttons.values(), _DENSITY_WORDS, strict=True):
            each.setToolTip(words)
        for percent, each in self.sizes.buttons.items():
            each.setToolTip(f"{percent:g} % of the breast")
        place = column(spacing=1)
        for name, title in zip(_PLACE, ("O'clock", "From nipple, mm", "Depth, mm"), strict=True):
            place.addWidget(label(title, "quiet", wrap=False))
            place.addWidget(self.fields[name])
            place.addSpacing(2)
            self.fields[name].setFixedWidth(104)
            self.fields[name].setToolTip("As at ultrasound, with her lying on her back")
        titles = {"diameter_mm": "Tumor, mm", "margin_mm": "Margin, mm", "percent": "or share, %"}
        amount = titled(*((title, self.fields[name]) for name, title in titles.items()))
        self.setLayout(
            column(
                self.report_button,
                2,
                shares(row(label("Density", "heading", wrap=False), self.density), 0, 1),
                2,
                label("Where the tumor is", "heading"),
                self.lesion,
                row(self.face, None, place),
                label("How much is removed", "heading"),
                amount,
                self.sizes,
                self.second,
                2,
                label("Operation", "heading"),
                self.operation,
                2,
                row(label("Healing", "heading", wrap=False), self.fields["months"], "months", None),
                self.radiotherapy,
                spacing=5,
            )
        )
        self.lesion.setVisible(bool(self._case.tumors))

    def _clear(self, *names: str) -> None:
        for name in names:
            self.fields[name].clear()

    def _typed(self, name: str) -> None:
        if name in _PLACE:
            self.face.show_place(None)
        self._clear(*{"percent": ["diameter_mm"], "diameter_mm": ["percent"]}.get(name, []))
        self._changed(name)

    def _choose_quadrant(self, quadrant: Quadrant) -> None:
        self._clear(*_PLACE)
        self.face.show_place(quadrant)
        self._changed()

    def _choose_size(self, percent: float) -> None:
        self._clear("diameter_mm")
        self.fields["percent"].show_value(percent)
        self._changed()

    def _choose_lesion(self) -> None:
        self._clear(*_PLACE, "diameter_mm", "percent")
        self.face.show_place(None)
        self._changed()

    def _ask_report(self) -> None:
        dialog = ReportDialog(self._case.side, self)
        dialog.accepted.connect(lambda: self._use_reading(dialog.reading))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _use_reading(self, reading: ReportReading) -> None:
        """What the report leaves out is cleared, so that no earlier tumor's figure passes for hers."""
        if reading.retroareolar:  # Behind the nipple, every hour is the same place.
            reading = replace(reading, from_nipple_mm=0, clock_hour=reading.clock_hour or 12)
        for name in (*_PLACE, "diameter_mm"):
            self.fields[name].show_value(getattr(reading, name))
        self._clear("percent")
        self.second.show_plan(None)
        by_quadrant = (
            reading.clock_hour is None and reading.from_nipple_mm is None and reading.depth_mm is None
        )
        self.face.show_place(cast(Quadrant | None, reading.quadrant) if by_quadrant else None)
        self.density.show_value(reading.density or self.density.value)
        self._changed()

    def _changed(self, name: str = "") -> None:
        try:
            self._echo(self.plan())
        except InputError:
            self._echo(None)
        self.edited.emit(name)

    def _echo(self, plan: Plan | None) -> None:
        """Keep the diagram and the size buttons in step with the fields."""
        self.face.show_place(
            self.face.quadrant, plan.clock_hour if plan else None, plan.from_nipple_mm if plan else None
        )
        share = self.fields["percent"].text()
        self.sizes.show_value(typed_number(share))
        # The MRI supplies a place or a size only while none is given.
        placed = self.face.quadrant or any(self.fields[name].text() for name in _PLACE)
        for name, is_given in (("clock_hour", placed), ("from_nipple_mm", placed), ("diameter_mm", share)):
            self.fields[name].setPlaceholderText("MRI" if self._case.tumors and not is_given else "")
        has_several = len(self._case.tumors) > 1 and self.lesion.number is None and not placed
        self.operation.show_foci(has_several or self.second.present.isChecked())
        self.fields["margin_mm"].setEnabled(not share or not self.fields["margin_mm"].text())
