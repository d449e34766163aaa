"""Drawings of one microwave scan. Each fills a matplotlib figure and needs no display."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from clinical.microwave import Image, MicrowaveScan, Verdict
from clinical.microwave.rigs import channel_angles_deg, is_pair
from clinical.microwave.signals.preprocessing import (
    TIMES_S,
    analytic_signals,
    difference_signals,
    remove_artifacts,
)
from clinical.microwave.simulator.tissue import Slice, TissueKind
from formats.microwave_index import LABELS

NEGATIVE, POSITIVE, INK = "#2b6cb0", "#c2410c", "#566170"
_TISSUE_COLORS = ("#ffffff", "#f6e7bd", "#d9a5a0", "#7a1f2b", "#a9774f")


def dress(axes: Axes, title: str, x: str, y: str) -> None:
    """Small type, so that a drawing fits a side panel."""
    axes.set_title(title, fontsize=9)
    axes.set_xlabel(x, fontsize=8)
    axes.set_ylabel(y, fontsize=8)
    axes.tick_params(labelsize=8)


def _titled(title: str, simulated: bool) -> str:
    return title + " (simulated)" * simulated


def _extent(x_mm: np.ndarray, y_mm: np.ndarray) -> tuple[float, float, float, float]:
    half = (x_mm[1] - x_mm[0]) / 2
    return x_mm[0] - half, x_mm[-1] + half, y_mm[0] - half, y_mm[-1] + half


def draw_antennas(figure: Figure, scan: MicrowaveScan, tissue: Slice | None = None) -> None:
    axes, rig = figure.subplots(), scan.rig
    handles: list = []
    if tissue is not None:
        extent = _extent(tissue.axis_mm, tissue.axis_mm)
        colors = ListedColormap(_TISSUE_COLORS)
        axes.imshow(
            tissue.labels.T, colors, Normalize(0, 4), origin="lower", extent=extent, interpolation="nearest"
        )
        handles += [
            Patch(color=_TISSUE_COLORS[kind], label=kind.name.lower()) for kind in list(TissueKind)[1:]
        ]
    axes.add_collection(LineCollection(list(rig.ends_mm[..., :2]), colors=INK, linewidths=0.3, alpha=0.25))
    for end, marker, name, color in ((1, "o", "receives", NEGATIVE), (0, "+", "transmits", "black")):
        x, y, _ = rig.antennas_mm[np.unique(rig.channels[:, end])].T
        handles += axes.plot(
            x,
            y,
            marker,
            color=color,
            label=name,
            markerfacecolor="none",
            markersize=6 - 2 * end * (len(x) > 30),
        )
    reach_mm = 1.12 * np.abs(rig.antennas_mm[:, :2]).max()
    axes.set(xlim=(-reach_mm, reach_mm), ylim=(-reach_mm, reach_mm), aspect="equal")
    axes.legend(
        handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8, frameon=False, handlelength=1
    )
    dress(axes, _titled("Antennas and channels", scan.simulated), "x, mm", "y, mm")


def draw_signals(figure: Figure, scan: MicrowaveScan) -> None:
    """The signals as a classifier gets them, one row each."""
    axes, hz = figure.subplots(), scan.rig.frequencies_hz
    if is_pair(scan.rig):
        size = np.abs(difference_signals(scan))
        title, across, down, span = "Difference signals", "frequency, GHz", "signal", hz[[0, -1]] / 1e9
    else:
        size = np.abs(analytic_signals(remove_artifacts(scan), hz))[
            np.argsort(channel_angles_deg(scan.rig), kind="stable")
        ]
        title, across, down, span = (
            "Echoes after artifact removal",
            "time, ns",
            "channel, by angle",
            TIMES_S[[0, -1]] * 1e9,
        )
    decibels = 20 * np.log10(np.maximum(size / (size.max() or 1), 1e-6))
    extent = (span[0], span[1], len(size) + 0.5, 0.5)
    picture = axes.imshow(
        decibels, "magma", Normalize(-40, 0), aspect="auto", extent=extent, interpolation="nearest"
    )
    dress(figure.colorbar(picture).ax, "dB", "", "")
    dress(axes, _titled(title, scan.simulated), across, down)


def draw_image(figure: Figure, image: Image, tissue: Slice | None = None) -> None:
    """The plane through the peak. A simulated tumor's true outline is drawn over it."""
    axes, (x, y, z) = figure.subplots(), image.peak_mm
    plane = image.energy[:, :, image.peak_index[2]].T
    picture = axes.imshow(
        plane, "viridis", Normalize(0, 1), origin="lower", extent=_extent(*image.axes_mm[:2])
    )
    axes.set_autoscale_on(False)
    axes.plot(x, y, "+", color="red", markersize=10)
    title = _titled(f"Delay and sum at z = {z:.0f} mm", image.simulated)
    if tissue is not None and (tumor := tissue.labels.T == TissueKind.TUMOR).any():
        axes.contour(tissue.axis_mm, tissue.axis_mm, tumor, [0.5], colors="white", linewidths=0.8)
        title += "\nwhite: the true tumor"
    dress(figure.colorbar(picture).ax, "", "", "share of the peak's energy")
    dress(axes, title, "x, mm", "y, mm")


def draw_votes(figure: Figure, verdict: Verdict, scan: MicrowaveScan) -> None:
    axes, voters = figure.subplots(), np.flatnonzero(~np.isnan(verdict.votes))
    votes, (no, yes) = verdict.votes[voters], LABELS[verdict.card.task]
    axes.bar(
        np.arange(len(votes)) + 1, votes - 0.5, bottom=0.5, color=np.where(votes > 0.5, POSITIVE, NEGATIVE)
    )
    axes.axhline(0.5, color=INK, linewidth=0.6)
    axes.set(ylim=(0, 1), yticks=[0, 0.5, 1], yticklabels=[no, "½", yes])
    across = "signal"
    if verdict.card.task == "diagnosis" and len(voters) <= 30:
        across = "channel: transmitter–receiver"
        axes.set_xticks(
            np.arange(len(votes)) + 1, [f"{a}–{b}" for a, b in scan.rig.channels[voters] + 1], rotation=90
        )
    dress(axes, f"Votes ({verdict.card.notice})", across, "")
