"""Paste the report, and confirm what was read. The text itself is never kept."""

from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTextEdit, QWidget

from formats.errors import InputError
from meshing.scan import Side
from planner.report_text import FIELDS, ReportReading, read_report
from viewer.widgets.controls import TextGrid, say
from viewer.widgets.layouts import button, column, row
from viewer.widgets.style import label

_EXAMPLE = "Left breast, 2 o'clock, 5 cm from the nipple, 18 mm mass. Density B."
_REMEDY = f"Edit the text so that it gives one tumor, as in: {_EXAMPLE}"
_TINTS = {
    "side": "#ffd9d2",
    "clock_hour": "#ffeaa0",
    "quadrant": "#ffeaa0",
    "from_nipple_mm": "#c9e5ff",
    "retroareolar": "#c9e5ff",
    "from_skin_mm": "#e6d9ff",
    "depth_mm": "#e6d9ff",
    "diameter_mm": "#c8f0cd",
    "density": "#e0e3e8",
}


class ReportDialog(QDialog):
    def __init__(self, side: Side, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Read the report")
        self._side = side
        self.reading = ReportReading()
        self.text = QPlainTextEdit(placeholderText=_EXAMPLE)
        self.text.setAccessibleName("Report text")
        self.text.setTabChangesFocus(True)
        self.text.setMinimumHeight(84)
        self.table, self.questions = TextGrid(), label(role="warning")
        self.use_button = button("&Use these values", self.accept, "primary")
        self.use_button.setDefault(True)
        cancel = button("Cancel", self.reject)
        hint = label(
            "Paste the report, and check the marked words. The text is not saved or exported.", "quiet"
        )
        ending = row(cancel, None, self.use_button)
        self.setLayout(
            column(hint, self.text, row(self.table, None), self.questions, ending, margin=16, spacing=10)
        )
        self.setTabOrder(self.text, self.use_button)
        self.resize(560, 480)
        self.text.textChanged.connect(self._read)
        self._read()

    def _read(self) -> None:
        try:
            self.reading = read = read_report(self.text.toPlainText())
        except InputError as error:
            self.reading = read = ReportReading(questions=(str(error),))
        questions = [*read.questions, _REMEDY] if read.questions else []
        if read.side not in (None, self._side):
            questions.insert(
                0,
                f"The report says {str(read.side).upper()}, but this case is of the patient's "
                f"{self._side.upper()} breast. Check the side.",
            )
        self.table.show_rows([["What was read", ""], *map(list, read.in_words().values())])
        self._highlight()
        say(self.questions, "\n".join(questions))
        self.use_button.setEnabled(bool(read.spans.keys() - {"side", "from_skin_mm"}) and not questions)

    def _highlight(self) -> None:
        """A value and the words that it came from share a colour."""
        text, marks = self.text.toPlainText(), []
        for place, name in enumerate(FIELDS, 1):
            self.table.tint(place, _TINTS[name] if name in self.reading.spans else "transparent")
            for span in self.reading.spans.get(name, ()):
                start, end = (len(text[:at].encode("utf-16-le")) // 2 for at in span)  # as Qt counts
                cursor = QTextCursor(self.text.document())
                cursor.setPosition(start)
                cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
                mark = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(QColor(_TINTS[name]))
                marks.append(mark)
        self.text.setExtraSelections(marks)
