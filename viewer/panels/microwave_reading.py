"""What the microwave panel makes of one scan: its score, its image and its pictures."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from clinical import microwave
from clinical.microwave.simulator.tissue import Slice
from formats.errors import InputError
from formats.microwave import MicrowaveScan
from viewer.widgets.layouts import column
from viewer.widgets.plot import Drawing, Plot
from viewer.widgets.style import label


@dataclass(frozen=True)
class NotedScan:
    """A scan, with whatever else is known of it."""

    scan: MicrowaveScan
    notes: list[str]
    tissue: Slice | None = None
    rotated: MicrowaveScan | None = None


@dataclass(frozen=True)
class ScanReading:
    subject: NotedScan
    headline: str
    cautions: str
    peak: str
    drawings: dict[str, Drawing]


def read(subject: NotedScan, model: microwave.MicrowaveModel | None) -> ScanReading:
    """Runs off the GUI thread. A scan that gets no score may still get an image, and the other way round."""
    from viewer.reports import microwave_plots as plots

    scan, tissue = subject.scan, subject.tissue
    drawings: dict[str, Drawing] = {
        "antennas": partial(plots.draw_antennas, scan=scan, tissue=tissue),
        "signals": partial(plots.draw_signals, scan=scan),
    }
    try:
        image = microwave.form_image(scan, subject.rotated)
        peak = " ".join([image.headline, *image.warnings])
        drawings["image"] = partial(plots.draw_image, image=image, tissue=tissue)
    except InputError as error:
        peak = str(error)
    try:
        verdict = (model or microwave.shipped_model(scan.rig)).classify(scan)
        headline, cautions = verdict.headline, " ".join([*verdict.card.lines(), *verdict.warnings])
        drawings["votes"] = partial(plots.draw_votes, verdict=verdict, scan=scan)
    except InputError as error:
        headline, cautions = "No score", str(error)
    return ScanReading(subject, headline, cautions, peak, drawings)


class ReadingView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.source, self.verdict = label(role="quiet"), label(role="heading")
        self.cautions, self.peak = label(role="warning"), label(role="quiet")
        self.plots = {"votes": Plot(190), "antennas": Plot(270), "signals": Plot(220), "image": Plot(290)}
        self.setLayout(column(self.source, self.verdict, self.cautions, *self.plots.values(), self.peak))

    def show_reading(self, reading: ScanReading) -> None:
        scan = reading.subject.scan
        kind = "Simulated" if scan.simulated else "Measured"
        self.source.setText(" ".join([f"{kind} scan: {scan.rig}.", *reading.subject.notes]))
        self.verdict.setText(reading.headline)
        self.cautions.setText(reading.cautions)
        self.peak.setText(reading.peak)
        for name, plot in self.plots.items():
            if name in reading.drawings:
                plot.show_drawing(reading.drawings[name])
            plot.setVisible(name in reading.drawings)
