"""Paste the report's sentence, and confirm what was read. The text itself is never kept."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from formats.errors import InputError
from meshing.scan import Side
from planner.plan import hour_in_words
from planner.report_text import ReportReading, read_report
from viewer.layouts import button, column, row
from viewer.style import label
from viewer.window.controls import TableView, say


class ReportDialog(QDialog):
    def __init__(self, side: Side, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Read the report")
        self._side = side
        self.reading = ReportReading()
        self.text = QPlainTextEdit(
            placeholderText="Left breast, 2 o'clock, 5 cm from the nipple, 18 mm mass. Density B."
        )
        self.text.setAccessibleName("Report text")
        self.text.setTabChangesFocus(True)
        self.text.setFixedHeight(84)
        self.table, self.questions = TableView(), label(role="warning")
        self.use_button = button("&Use these values", self.accept, "primary")
        self.use_button.setDefault(True)
        cancel = button("Cancel", self.reject)
        hint = label("Paste the sentence on the tumor. The text is not saved or exported.", "quiet")
        ending = row(cancel, None, self.use_button)
        self.setLayout(
            column(
                hint, self.text, row(self.table, None), self.questions, None, ending, margin=16, spacing=10
            )
        )
        self.setTabOrder(self.text, self.use_button)
        self.resize(520, 400)
        self.text.textChanged.connect(self._read)
        self._read()

    def _read(self) -> None:
        try:
            self.reading = read = read_report(self.text.toPlainText())
        except InputError as error:
            self.reading = read = ReportReading(questions=(str(error),))
        questions = [*read.questions, "Edit the text to settle this."] if read.questions else []
        if read.side not in (None, self._side):
            questions.insert(
                0,
                f"The report says {str(read.side).upper()}, but this case is of the patient's "
                f"{self._side.upper()} breast. Check the side.",
            )
        lengths = {
            "From the nipple": read.from_nipple_mm,
            "Depth": read.depth_mm,
            "Diameter": read.diameter_mm,
        }
        found = {
            "Clock": read.clock_hour and hour_in_words(read.clock_hour),
            "Quadrant": read.quadrant,
            **{name: None if mm is None else f"{mm:g} mm" for name, mm in lengths.items()},
            "Breast density": read.density,
        }
        side = ["Side", f"Patient's {read.side.upper()}" if read.side else "not stated"]
        self.table.show_rows(
            [
                ["What was read", ""],
                side,
                *([name, str(text or "not stated")] for name, text in found.items()),
            ]
        )
        say(self.questions, "\n".join(questions))
        self.use_button.setEnabled(any(found.values()) and not questions)
