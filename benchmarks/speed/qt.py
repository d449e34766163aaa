"""For trials that go through a window."""


def application():
    from viewer.window.app import start_application

    return start_application()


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
