import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from viewer.widgets.style import apply_style
from viewer.window.main_window import MainWindow


class User:
    """Clicks and types in the window, answers its dialogs, and counts the actions other than typing."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.actions, self.file, self.questions = qtbot, 0, "", []
        self.answer = QMessageBox.StandardButton.Discard
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (self._choose(), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: self._choose())
        monkeypatch.setattr(
            QMessageBox, "question", lambda *asked: self.questions.append(asked[2]) or self.answer
        )
        self.window = MainWindow()
        self.window.show()
        self.activate()

    def _choose(self):
        self.actions += 1
        return str(self.file)

    def activate(self):
        """Without a window manager, nothing hands the keyboard back after a dialog."""
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow, timeout=30_000)

    def click(self, widget, at=None):
        assert widget.isVisible() and widget.isEnabled()
        self.actions += 1
        self.qtbot.mouseClick(
            widget, Qt.MouseButton.LeftButton, pos=at.toPoint() if at else widget.rect().center()
        )

    def drag(self, widget, *positions):
        self.qtbot.mousePress(widget, Qt.MouseButton.LeftButton, pos=positions[0].toPoint())
        for position in positions[1:]:
            self.qtbot.mouseMove(widget, position.toPoint())
        self.qtbot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=positions[-1].toPoint())

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.actions += 1
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def ctrl(self, key):
        self.press(key, Qt.KeyboardModifier.ControlModifier)

    def tab_to(self, widget):
        for _ in range(80):
            if widget.hasFocus():
                return
            self.press(Qt.Key.Key_Tab)
        pytest.fail(f"The keyboard cannot reach {widget}")

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)

    def wait(self):
        """Also for the keyboard, which the window loses for a moment when it gets its first views."""
        was_active = self.window.isActiveWindow()
        self.qtbot.waitUntil(lambda: not self.window.status.busy, timeout=300_000)
        self.qtbot.waitUntil(
            lambda: QApplication.activeWindow() is not None or not was_active, timeout=30_000
        )

    def open(self, path):
        self.file = path
        self.ctrl(Qt.Key.Key_O)
        self.wait()

    def pixels(self, widget):
        """(height, width, 3), in the widget's own coordinates whatever the screen's scaling."""
        image = widget.grab().toImage().scaled(widget.size()).convertToFormat(QImage.Format.Format_RGBA8888)
        return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


@pytest.fixture(scope="package")
def styled(qapp):
    apply_style(qapp)
    yield
    qapp.setStyleSheet("")


@pytest.fixture
def user(qtbot, monkeypatch, styled):
    user = User(qtbot, monkeypatch)
    yield user
    user.answer = QMessageBox.StandardButton.Discard
    user.window.close()
    user.window.deleteLater()


@pytest.fixture
def case_view(user, kept_case_path, tmp_path):
    """The kept case, opened from a copy. The simulator may still be working on its range."""
    user.file = tmp_path / "Jane Doe.breastplan"
    user.file.write_bytes(kept_case_path.read_bytes())
    user.ctrl(Qt.Key.Key_O)
    user.qtbot.waitUntil(lambda: user.window.case_view is not None, timeout=300_000)
    user.activate()
    return user.window.case_view
