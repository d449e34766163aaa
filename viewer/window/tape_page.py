"""The form for a patient without a scan."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from formats.errors import InputError
from formats.measurement_ranges import range_of
from viewer.widgets.controls import SIDE_CHOICES, NumberField, Segments, say
from viewer.widgets.layouts import button, column, framed, row, scrolling
from viewer.widgets.style import label

_EACH_SIDE = {
    "notch_to_nipple_mm": ("Sternal notch to nipple", "tape taut"),
    "nipple_to_fold_mm": ("Nipple to fold", "along the skin"),
    "base_width_mm": ("Base width", "straight, inner to outer edge"),
    "volume_ml": ("Volume", "if known"),
}
_ONCE = {
    "nipple_to_nipple_mm": ("Nipple to nipple", "straight"),
    "chest_girth_mm": ("Chest girth", "just under the folds"),
}


class TapePage(QWidget):
    confirmed = Signal(str, object)
    """The side, and the measurements in millimetres and millilitres by name."""
    edited = Signal()
    """A body that is being made no longer matches the form."""
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.side = Segments(SIDE_CHOICES, "Breast to be operated on")
        self.side.chosen.connect(self.edited)
        self.fields: dict[str, NumberField] = {}
        self.message = label(role="warning")
        self.message.hide()
        self.confirm_button = button("Make the body", self._confirm, "primary")
        card = framed(
            column(
                label("Tape measurements", "title"),
                label(
                    "Measure her standing. Give what you have: the rest takes ordinary "
                    "proportions, and an empty side mirrors the other.",
                    "quiet",
                ),
                6,
                label("Breast to be operated on", "heading"),
                self.side,
                6,
                self._grid(),
                self.message,
                8,
                row(button("Cancel", self.cancelled.emit), None, self.confirm_button),
                margin=24,
            )
        )
        card.setFixedWidth(600)
        self.setLayout(column(scrolling(column(None, row(None, card, None), None, margin=12))))
        self.setFocusProxy(self.side.buttons["right"])

    def _grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(1, 1)
        for place, side in enumerate(SIDE_CHOICES, 2):
            grid.addWidget(
                label(f"Her {side}", "heading", wrap=False), 0, place, Qt.AlignmentFlag.AlignCenter
            )
        for line, (name, (title, how)) in enumerate((_EACH_SIDE | _ONCE).items(), 1):
            grid.addWidget(label(title, wrap=False), line, 0)
            grid.addWidget(label(how, "quiet", wrap=False), line, 1)
            grid.addWidget(label(_unit(name)[0], "quiet", wrap=False), line, 4)
            for place, side in enumerate(SIDE_CHOICES if name in _EACH_SIDE else [""], 2):
                field = self.fields[f"{side}_{name}".lstrip("_")] = NumberField(
                    title + f", {side}" * bool(side)
                )
                field.textEdited.connect(self.edited)
                field.returnPressed.connect(self._confirm)
                if not side:
                    field.setFixedWidth(134)
                grid.addWidget(field, line, place, 1, 1 if side else 2)
        return grid

    def _confirm(self) -> None:
        try:
            measurements = self._measurements()
        except InputError as error:
            say(self.message, str(error))
        else:
            say(self.message, "")
            self.confirmed.emit(self.side.value, measurements)

    def _measurements(self) -> dict[str, float]:
        if not self.side.value:
            raise InputError("Choose the breast that is to be operated on.")
        given = {}
        for name, field in self.fields.items():
            if (value := field.value()) is not None:
                (unit, factor), (low, high) = _unit(name), range_of(name)
                if not low <= factor * value <= high:
                    raise InputError(
                        f"{field.accessibleName()}: give {low / factor:g} to "
                        f"{high / factor:g} {unit}, not {value:g}."
                    )
                given[name] = factor * value
        if not given:
            raise InputError("Give at least one measurement.")
        return given


def _unit(name: str) -> tuple[str, float]:
    return ("mL", 1.0) if name.endswith("_ml") else ("cm", 10.0)
