"""The look that all windows share."""

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QLabel

from assets import asset_path

INK, QUIET, RULE, ACCENT = "#1d2733", "#566170", "#dde2e8", "#1c6bab"


def apply_style(application: QApplication) -> None:
    """The same light look on every system, whatever its own theme."""
    QDir.setSearchPaths("icons", [str(asset_path("icons"))])
    application.setStyle("Fusion")
    palette = QPalette(QColor("#ffffff"), QColor("#f4f6f8"))
    for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
        for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
            palette.setColor(group, role, QColor(INK))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("#8a94a0"))
    application.setPalette(palette)
    font = application.font()
    font.setPixelSize(12)
    application.setFont(font)
    application.setWindowIcon(QIcon("icons:app.svg"))
    application.setStyleSheet(asset_path("style.qss").read_text(encoding="utf-8"))


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """A label that never takes its text for markup. The style sheet lists the roles."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget
