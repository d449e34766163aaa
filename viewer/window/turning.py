"""Buttons that turn a scan until she stands upright and faces the user."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from meshing import frames
from viewer.widgets.controls import say
from viewer.widgets.layouts import button, column, row
from viewer.widgets.style import label

# Each code says where the turn takes the picture's x, y and z.
_HALF_TURNS = {"RPI": "Upside down", "RAS": "Turn around"}
_QUARTER_TURNS = {"IPL": "Clockwise", "PRS": "Sideways", "LSA": "Forward"}
_UNCLEAR = "Several ways of turning this shape fit alike, so check it yourself. Upside down swaps L and R."


def _reflected(axes: str) -> str:
    return axes.translate(str.maketrans("LR", "RL"))


class Turning(QWidget):
    turned = Signal()

    def __init__(self, stated: str | None, fitting: tuple[str, ...]) -> None:
        """It starts from the ``stated`` axes, or else from the first of those ``fitting`` her anatomy."""
        super().__init__()
        self._fitting, self._is_reflected = fitting, False
        self.axes = stated or next(iter(fitting), "LPS")
        self.buttons = {
            turn: button(words, partial(self._turn, turn), "segment")
            for turn, words in (_HALF_TURNS | _QUARTER_TURNS).items()
        }
        self.best_button = button("Turn her as her anatomy fits best", self._turn_to_best)
        self.doubt = label(role="warning")
        halves, quarters = (
            row(*(self.buttons[turn] for turn in turns), spacing=3) for turns in (_HALF_TURNS, _QUARTER_TURNS)
        )
        # The button that comes and goes is last, so that no other moves from under the mouse.
        self.setLayout(
            column(self.doubt, halves, "Or a quarter turn:", quarters, self.best_button, spacing=4)
        )
        say(self.doubt, _UNCLEAR * (stated is None and len(fitting) != 1))
        self.show_axes(self.axes)

    def show_axes(self, axes: str) -> None:
        self.axes = axes
        self.best_button.setVisible(bool(self._fitting) and not {axes, _reflected(axes)} & set(self._fitting))

    def reflect(self, is_reflected: bool) -> None:
        if is_reflected != self._is_reflected:
            self._is_reflected = is_reflected
            self.show_axes(_reflected(self.axes))

    def _turn(self, turn: str) -> None:
        self.show_axes(frames.turned(self.axes, turn))
        self.turned.emit()

    def _turn_to_best(self) -> None:
        best = self._fitting[0]
        self.show_axes(_reflected(best) if frames.is_mirrored(self.axes) else best)
        self.turned.emit()
