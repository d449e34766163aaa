"""How long women like her stayed free of relapse: a curve with its interval."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from clinical.cohorts import Patients
from clinical.recurrence import Prognosis, RecurrenceModel, train
from clinical.recurrence.model import DISCLAIMER, SHIPPED
from clinical.recurrence.summary import answer_lines
from formats.progress import Progress
from viewer.panels.cohort import CohortPanel
from viewer.widgets.layouts import column
from viewer.widgets.style import ACCENT, QUIET, RULE, label

_YEARS = 10


class CurvePlot(QWidget):
    """Painted by Qt, so that it follows each key press and the panel opens without matplotlib."""

    def __init__(self) -> None:
        super().__init__()
        self.curve = np.empty((3, 0))
        self.setFixedHeight(220)
        self.setAccessibleName("Share free of relapse, by year")

    def show_curve(self, curve: np.ndarray) -> None:
        self.curve = curve
        self.update()

    def position_of(self, years: float, share: float) -> QPointF:
        area = QRectF(self.rect()).adjusted(46, 10, -12, -40)
        return QPointF(area.left() + area.width() * years / _YEARS, area.bottom() - area.height() * share)

    def paintEvent(self, event: QEvent) -> None:
        at = self.position_of
        with QPainter(self) as painter:
            for share in (0, 0.25, 0.5, 0.75, 1):
                _rule(painter, at(0, share), at(_YEARS, share), f"{100 * share:.0f} %", QPointF(-24, 0))
            for years in range(_YEARS + 1):
                _rule(painter, at(years, 0), at(years, 1), str(years), QPointF(0, 12))
            _write(painter, at(_YEARS / 2, 0) + QPointF(0, 30), "Years")
            estimate, low, high = (
                [at(month / 12, share) for month, share in enumerate(line)] for line in self.curve.tolist()
            )
            band = QColor(ACCENT)
            band.setAlphaF(0.2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(band)
            painter.drawPolygon(low + high[::-1])
            painter.setPen(QPen(QColor(ACCENT), 2))
            painter.drawPolyline(estimate)


def _rule(painter: QPainter, start: QPointF, end: QPointF, text: str, offset: QPointF) -> None:
    painter.setPen(QColor(RULE))
    painter.drawLine(start, end)
    _write(painter, start + offset, text)


def _write(painter: QPainter, centre: QPointF, text: str) -> None:
    painter.setPen(QColor(QUIET))
    painter.drawText(QRectF(-40, -10, 80, 20).translated(centre), Qt.AlignmentFlag.AlignCenter, text)


class RecurrencePanel(CohortPanel):
    def __init__(self, parent: QWidget | None = None) -> None:
        self.figures, self.plot, self.meaning = label(role="heading"), CurvePlot(), label(role="quiet")
        results = QWidget()
        results.setLayout(column(4, self.figures, self.plot, self.meaning))
        super().__init__(results, DISCLAIMER, list(SHIPPED), parent)

    def load_model(self, source: Path | str) -> RecurrenceModel:
        return RecurrenceModel.load(source)

    def train_model(self, cohort: Patients, progress: Progress) -> RecurrenceModel:
        return train(cohort, progress=progress)

    def show_answer(self, answer: Prognosis) -> None:
        self.figures.setText("\n".join(answer_lines(answer)))
        self.meaning.setText(
            f"The event is {self.model.card.outcome}. The band and brackets are 95 % intervals."
        )
        if answer.curve is not None:
            self.plot.show_curve(answer.curve)
