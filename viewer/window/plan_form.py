"""The plan in a surgeon's words. A place or an amount given one way clears the other ways of giving it."""

from dataclasses import replace
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from formats.errors import InputError
from formats.quantities import typed_number
from planner.case import Case
from planner.plan import LENGTH_FIELDS, LooksLikeCentimetres, Plan, typed_lengths_mm
from planner.report_text import ReportReading
from simulate.body.site import Quadrant
from simulate.body.tissue import DENSITIES
from simulate.operations.excision import SIZES_PERCENT
from viewer.model.wording import lesion_titles
from viewer.widgets.choice import Choice
from viewer.widgets.controls import HourField, LengthField, NumberField, Segments
from viewer.widgets.layouts import button, column, row
from viewer.widgets.style import label
from viewer.window.clock_face import ClockFace
from viewer.window.report_dialog import ReportDialog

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

    def __init__(self, case: Case, lesion: int = 0) -> None:
        super().__init__()
        self._case = case
        self.report_button = button("Paste the &report…", self._ask_report)
        self.density = Segments({density: density for density in DENSITIES}, "Breast density")
        self.lesion = Choice("Tumor in the MRI", lesion_titles(case.tumors))
        self.lesion.setCurrentIndex(lesion)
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
        self._lay_out()
        self._echo(None)
        self.density.chosen.connect(lambda: self.edited.emit(""))
        self.radiotherapy.clicked.connect(lambda: self.edited.emit(""))
        self.lesion.activated.connect(self._choose_lesion)
        self.face.chosen.connect(self._choose_quadrant)
        self.sizes.chosen.connect(self._choose_size)
        for name, field in self.fields.items():
            field.textEdited.connect(lambda _, name=name: self._typed(name))

    def plan(self) -> Plan:
        """Raises ``Unfinished`` or another ``InputError``, which says what to do next."""
        values = {name: field.value() for name, field in self.fields.items()}
        hour, distance_mm = values["clock_hour"], values["from_nipple_mm"]
        labelled = bool(self._case.tumors)
        missing = {
            "breast density": self.density.value is None,
            "the tumor's place": not (labelled or self.face.quadrant)
            and hour is None
            and distance_mm is None,
            "the clock hour": hour is None and distance_mm is not None,
            "the distance from the nipple": distance_mm is None and hour is not None,
            "its size": not labelled and values["percent"] is None and values["diameter_mm"] is None,
            "the margin": values["margin_mm"] is None,
            "the months": values["months"] is None,
        }
        if any(missing.values()):
            raise Unfinished(f"Still needed: {', '.join(name for name, lacks in missing.items() if lacks)}.")
        lengths = [
            name for name in LENGTH_FIELDS if values[name] is not None and self.fields[name].isEnabled()
        ]
        try:
            typed_lengths_mm({name: self.fields[name].text() for name in lengths})
        except LooksLikeCentimetres as doubt:
            raise Unfinished(str(doubt)) from doubt  # No error: she may be halfway through typing 50.
        return Plan(
            self.density.value,
            self.face.quadrant,
            radiotherapy=self.radiotherapy.isChecked(),
            lesion=max(self.lesion.currentIndex(), 0),
            **values,  # type: ignore[arg-type]
        )

    def show_plan(self, plan: Plan | None) -> None:
        """None clears the tumor's place and size."""
        for name, field in self.fields.items():
            field.show_value(getattr(plan or Plan, name))
        self.face.show_place(plan.quadrant if plan else None)
        self.density.show_value(plan.density if plan else self._case.proposed_density)
        self.radiotherapy.setChecked(bool(plan and plan.radiotherapy))
        self.lesion.setCurrentIndex(plan.lesion if plan else 0)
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
        amount = QGridLayout()
        amount.setVerticalSpacing(1)
        amount.setHorizontalSpacing(3)
        titles = {"diameter_mm": "Tumor, mm", "margin_mm": "Margin, mm", "percent": "or share, %"}
        for place_across, (name, title) in enumerate(titles.items()):
            amount.addWidget(label(title, "quiet", wrap=False), 0, place_across)
            amount.addWidget(self.fields[name], 1, place_across)
            self.fields[name].setMaximumWidth(120)
        self.setLayout(
            column(
                self.report_button,
                5,
                label("Breast density", "heading"),
                self.density,
                5,
                label("Where the tumor is", "heading"),
                self.lesion,
                row(self.face, None, place),
                5,
                label("How much is removed", "heading"),
                amount,
                self.sizes,
                5,
                label("Healing", "heading"),
                row(self.fields["months"], label("months after surgery", wrap=False), None),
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
        self.fields["margin_mm"].setEnabled(not share or not self.fields["margin_mm"].text())
