"""A histogram of the overlay, on which a drag chooses a range and a click clears it."""

import numpy as np
from matplotlib.backend_bases import Event, MouseEvent
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PySide6.QtCore import Signal

from viewer.reports.html import literal
from viewer.scenes.colors import ColorScale
from viewer.study.plots import COLOURS, add_legend, plain_axes

_BINS = 40
_CLICK_PX = 4


class Histogram(FigureCanvasQTAgg):
    brushed = Signal(object)
    """The lowest and highest value, or None."""

    def __init__(self) -> None:
        super().__init__(Figure())
        self.setAccessibleName("Histogram")
        self.setMinimumSize(240, 120)
        # Fixed margins and kept artists: a new layout for each case would cost more than its 3D views.
        self.figure.subplots_adjust(0.13, 0.32, 0.97, 0.95)
        self.axes = plain_axes(self.figure)
        self.axes.set_ylabel("Points")
        self.axes.xaxis.set_major_locator(MaxNLocator(6))
        self.axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        self._steps = [
            self.axes.stairs([0], [0, 1], color=COLOURS[0], fill=True, alpha=0.8),
            self.axes.stairs([0], [0, 1], color=COLOURS[1], linewidth=1.5),
        ]
        self._span = self.axes.axvspan(0, 0, color=COLOURS[4], alpha=0.3, linewidth=0, visible=False)
        self._pressed_px: float | None = None
        for name in ("button_press_event", "motion_notify_event", "button_release_event"):
            self.mpl_connect(name, self._drag)

    def show_values(self, fields: dict[str, np.ndarray], scale: ColorScale) -> None:
        """Of one or two models. A locked scale that is too narrow hides no point here."""
        edges = np.histogram_bin_edges(np.concatenate([[scale.low, scale.high], *fields.values()]), _BINS)
        counts = [np.histogram(values, edges)[0] for values in fields.values()]
        for number, steps in enumerate(self._steps):
            steps.set_visible(number < len(counts))
            if number < len(counts):
                steps.set_data(counts[number], edges)
        add_legend(self.axes, self._steps[: len(fields)], fields, "upper right")
        title = literal(scale.title) + f" ({scale.unit})" * bool(scale.unit)
        self.axes.set(xlim=edges[[0, -1]], ylim=(0, 1.05 * np.max(counts or 1)), xlabel=title)
        self.draw_idle()

    def show_brush(self, brush: tuple[float, float] | None) -> None:
        low, high = brush or (0, 0)
        self._span.set(x=low, width=high - low, visible=brush is not None)
        self.draw_idle()

    def _drag(self, event: Event) -> None:
        assert isinstance(event, MouseEvent)
        if event.name == "button_press_event":
            self._pressed_px = event.x
        if self._pressed_px is None:
            return
        ends = self.axes.transData.inverted().transform([[self._pressed_px, 0], [event.x, 0]])[:, 0]
        brush = (
            (float(ends.min()), float(ends.max())) if abs(event.x - self._pressed_px) > _CLICK_PX else None
        )
        self.show_brush(brush)
        if event.name == "button_release_event":
            self._pressed_px = None
            self.brushed.emit(brush)
