"""What the patient sees: her body in one matte colour, plain words and large type, and nothing else."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from simulate.healing import MONTHS_RANGE
from viewer.model import view_sets, wording
from viewer.model.findings import Findings
from viewer.model.session import Session
from viewer.scenes.camera import PRESETS
from viewer.scenes.scene import Scene3D
from viewer.widgets.controls import Segments
from viewer.widgets.layouts import button, column, row
from viewer.widgets.style import label
from viewer.widgets.views import LinkedViews
from viewer.window.menus import Actions

_LAYOUTS = {"pair": "Side by side", "fade": "Fade", "range": "Milder to stronger"}
_FADE_STEPS = 20


class PatientPage(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("patient")
        self._session = session
        self._shown: object = None
        self.arrangement = Segments(_LAYOUTS, "Arrangement")
        self.arrangement.show_value("pair")
        self.preset = Segments(PRESETS, "View")
        self.views = LinkedViews()
        self.views.text_px = 16
        self.words, self.when = label(), label(wrap=False)
        self.fade = _slider("From before to after", _FADE_STEPS)
        self.months = _slider("Months of healing", int(MONTHS_RANGE[1]))
        self.radiotherapy = QCheckBox("With radiotherapy (a rough estimate)")
        self.blank_button = button("Hide (B)", actions["blank"].trigger)
        self.back_button = button("Back (Esc)", actions["patient"].trigger)
        self._fading = QWidget()
        self._lay_out()
        self.arrangement.chosen.connect(lambda: self.refresh())
        self.fade.valueChanged.connect(lambda: self.refresh())
        self.preset.chosen.connect(self.aim)
        self.months.valueChanged.connect(lambda months: self._change("months", months=float(months)))
        self.radiotherapy.clicked.connect(lambda given: self._change("", radiotherapy=given))
        self.setFocusProxy(self.months)

    def aim(self, preset: int = 0) -> None:
        if findings := self._session.findings:
            self.preset.show_value(preset)
            self.views.look(findings.body.camera().preset(preset, findings.body.side))

    def refresh(self) -> None:
        session, findings, plan = self._session, self._session.findings, self._session.plan
        state = findings, plan, session.problem, session.halted, self.arrangement.value, self.fade.value()
        if not (findings and plan) or state == self._shown:
            return
        self._shown = state
        self.months.blockSignals(True)
        self.months.setValue(round(plan.months))
        self.months.blockSignals(False)
        self.radiotherapy.setChecked(plan.radiotherapy)
        self.when.setText(f"Healing: {plan.months:g} month{'s' * (plan.months != 1)}")
        self._fading.setVisible(self.arrangement.value == "fade")
        stuck = session.problem or (session.halted and not (session.fresh and findings.has("range")))
        self.words.setText(
            "This picture could not be worked out in full." if stuck else wording.for_patient(findings)
        )
        if stuck and not session.fresh:
            self.views.show_scenes([findings.body.scene("Before", findings.body.before)])
        else:
            self.views.show_scenes(self._scenes(findings))

    def _scenes(self, findings: Findings) -> list[Scene3D]:
        """Each title names the date of its own picture, which can be a moment behind the slider."""
        if self.arrangement.value == "fade":
            return [view_sets.fading(findings, self.fade.value() / _FADE_STEPS)]
        if self.arrangement.value == "range":
            when = wording.when(findings.outcome.plan)
            return [
                replace(scene, caption=f"{scene.caption}\n{when}")
                for scene in view_sets.range_views(findings).scenes
            ]
        return view_sets.before_and_after(findings)

    def _lay_out(self) -> None:
        self._fading.setLayout(
            row(label("Before", wrap=False), self.fade, label("After", wrap=False), spacing=12)
        )
        self.when.setFixedWidth(180)
        self.words.setMinimumHeight(46)
        top = row(self.arrangement, None, self.preset, None, self.blank_button, self.back_button)
        healing = row(self.when, self.months, 16, self.radiotherapy)
        self.setLayout(column(top, self.views, self._fading, healing, self.words, margin=12, spacing=8))

    def _change(self, gesture: str, **change: float | bool) -> None:
        if plan := self._session.plan:
            self._session.set_plan(replace(plan, **change), gesture)  # type: ignore[arg-type]


def _slider(name: str, steps: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setAccessibleName(name)
    slider.setMaximum(steps)
    slider.setValue(steps)
    slider.setPageStep(steps // 4)
    return slider
