"""The way from the surgeon's window to the researcher's workbench, which is a window of its own."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

if TYPE_CHECKING:
    from planner.outcome import Outcome
    from viewer.workbench import Workbench


class Research(QObject):
    model_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._parent = parent
        self.workbench: Workbench | None = None
        self._put_away = self._holds_case = False

    def show(self) -> "Workbench":
        from viewer.workbench import Workbench

        # Closing the workbench shuts down its views, so a closed one is not used again.
        if self.workbench is None or not (self.workbench.isVisible() or self._put_away):
            self.close()
            self.workbench = Workbench()
            self.workbench.model_chosen.connect(self.model_chosen)
        self._put_away = False
        self.workbench.show()
        self.workbench.raise_()
        return self.workbench

    def inspect(self, outcome: "Outcome") -> None:
        self.show().inspect(outcome)
        self._holds_case = True

    def forget_case(self) -> None:
        """The workbench calls what it inspects the open case, which would pass for the next patient's."""
        if self._holds_case:
            self.close()

    def choose_study(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._parent, "Open a study"):
            self.show().open_study(Path(name))

    def put_away(self, away: bool) -> None:
        """Out of the patient's sight, and back afterwards."""
        if self.workbench and away != self._put_away and (self.workbench.isVisible() or not away):
            self._put_away = away
            self.workbench.setVisible(not away)

    def close(self) -> bool:
        """False if the user chose to let a run go on."""
        if self.workbench:
            if not self.workbench.close():
                return False
            self.workbench.deleteLater()
        self.workbench, self._put_away, self._holds_case = None, False, False
        return True
