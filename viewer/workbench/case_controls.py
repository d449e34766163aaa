"""The switches that decide how a case is shown."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QWidget

from viewer.scenes.colors import ColorScale
from viewer.scenes.inspection import CUT_FIELDS, PLANES, Cut
from viewer.widgets.choice import Choice
from viewer.widgets.layouts import column, row


class CaseControls(QWidget):
    content_changed = Signal()
    """Another model or overlay."""
    look_changed = Signal()
    plane_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.model = Choice("Model", (), self.content_changed.emit, 135)
        self.beside = Choice("Second model", (), self.content_changed.emit, 135)
        self.overlay = Choice("Overlay", (), self.content_changed.emit, 200)
        self.lock = QCheckBox("Lock colors")
        self.lock.setToolTip("Keep this range for other models and cases")
        self.low, self.high = (QDoubleSpinBox(minimum=-1e4, maximum=1e4) for _ in range(2))
        factors = {"1": "True size"} | {factor: f"Exaggerated ×{factor}" for factor in ("2", "5", "10")}
        self.exaggeration = Choice("Exaggeration", factors, self.look_changed.emit, 135)
        self.arrows = QCheckBox("Arrows")
        self.cut_field = Choice("Cut", {"": "None"} | CUT_FIELDS, self._cut_changed, 135)
        self.plane = Choice("Cut plane", PLANES, self._cut_changed, 90)
        self.offset = QSlider(Qt.Orientation.Horizontal)
        self.offset.setRange(-100, 100)
        self.offset.setAccessibleName("Cut plane's distance from the tumor")
        self.offset.setFixedWidth(130)
        for spin, name in ((self.low, "Lowest color"), (self.high, "Highest color")):
            spin.setAccessibleName(name)
            spin.setKeyboardTracking(False)
            spin.setEnabled(False)
            spin.setFixedWidth(72)
            self.lock.toggled.connect(spin.setEnabled)
        changes = self.low.valueChanged, self.high.valueChanged, self.offset.valueChanged
        for signal in (*changes, self.lock.toggled, self.arrows.toggled):
            signal.connect(lambda _: self.look_changed.emit())
        self._locked_title = ""
        colors = self.lock, self.low, self.high
        first = row("Model", self.model, "beside", self.beside, "Overlay", self.overlay, None, *colors)
        second = row(
            "Shape", self.exaggeration, self.arrows, None, "Cut", self.cut_field, self.plane, self.offset
        )
        self.setLayout(column(first, second))
        self._cut_changed()

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.model.key, self.beside.key])))

    @property
    def cut(self) -> Cut | None:
        return Cut(self.cut_field.key, self.plane.key, self.offset.value()) if self.cut_field.key else None

    def ranged(self, scale: ColorScale) -> ColorScale:
        """``scale`` with the locked range, which holds until the overlay shows another quantity."""
        if self.lock.isChecked() and scale.title == self._locked_title:
            return replace(scale, low=self.low.value(), high=max(self.high.value(), self.low.value() + 0.01))
        self._locked_title = scale.title
        for spin, value in ((self.low, scale.low), (self.high, scale.high)):
            with QSignalBlocker(spin):
                spin.setValue(value)
        return scale

    def _cut_changed(self) -> None:
        for part in (self.plane, self.offset):
            part.setEnabled(self.cut is not None)
        self.plane_changed.emit()
