"""For trials that go through a window."""


def application():
    from PySide6.QtWidgets import QApplication

    from viewer.window.app import set_up

    made = QApplication([])
    set_up(made)
    return made


def run_until(done):
    """Runs the event loop until `done()`, and then paints what is pending."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: done() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    QApplication.processEvents()
