"""Leaving a case or the window, also in the middle of work."""

import signal
import threading
import weakref

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from formats.errors import InputError
from formats.memory import OUT_OF_MEMORY
from viewer.window.app import run_window, wait_until_idle

Key = Qt.Key


def test_closing_in_mid_solve_stops_every_worker_and_writes_nothing(user, case_view, tmp_path):
    stages, saved = [], user.file.read_bytes()
    case_view.slow.progressed.connect(lambda _, stage: stages.append(stage))
    user.type(case_view.plan_page.form.fields["diameter_mm"], "30")
    user.qtbot.waitUntil(lambda: "Simulating the healing" in stages, timeout=60_000)
    running = threading.active_count()
    assert case_view.slow.busy and user.window.close()
    assert threading.active_count() == running - 3  # the loader, the predictor and the simulator
    assert list(tmp_path.iterdir()) == [user.file] and user.file.read_bytes() == saved


def test_ctrl_c_in_a_slot_ends_the_wait_for_a_screenshot(user):
    QTimer.singleShot(0, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        wait_until_idle(user.window)


def test_a_pdf_that_is_being_written_is_finished_before_the_case_closes(user, case_view, tmp_path):
    user.file = tmp_path / "her.pdf"
    user.ctrl(Key.Key_P)
    assert case_view.writer.busy
    user.ctrl(Key.Key_W)
    assert user.window.case_view is None and user.file.read_bytes().rstrip().endswith(b"%%EOF")


def test_a_case_stays_open_and_says_so_if_its_last_file_cannot_be_written(
    user, case_view, tmp_path, monkeypatch
):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("viewer.reports.pages.write_pdf", refuse)
    user.file = tmp_path / "her.pdf"
    user.ctrl(Key.Key_P)
    user.ctrl(Key.Key_W)
    user.wait()
    assert user.window.case_view is case_view and "Permission denied" in user.window.message.text()
    assert len(list(tmp_path.iterdir())) == 1


def test_a_save_that_fails_keeps_the_case_open(user, case_view, monkeypatch):
    def refuse(*_):
        raise InputError("The folder is read-only.")

    monkeypatch.setattr("viewer.window.case_files.save_consultation", refuse)
    user.type(case_view.plan_page.case_label, "=1+1")
    user.answer = QMessageBox.StandardButton.Save
    assert not user.window.close()
    assert case_view.session.unsaved and "not saved" in user.window.message.text()


def test_nothing_of_a_closed_case_stays_in_memory(user, kept_case_path):
    cases, widget_counts = [], []
    for _ in range(3):
        user.open(kept_case_path)
        cases.append(weakref.ref(user.window.case_view.session.case))
        user.window.menu_actions["treatment"].trigger()
        user.press(Key.Key_F5)
        user.press(Key.Key_F5)
        user.ctrl(Key.Key_W)
        user.qtbot.waitUntil(lambda: cases[-1]() is None, timeout=5000)
        widget_counts.append(len(QApplication.allWidgets()))
    assert widget_counts[0] == widget_counts[-1]


def test_running_out_of_memory_after_a_click_is_said_plainly(user, monkeypatch, capsys):
    def exhaust(*_):
        raise MemoryError

    def event_loop():
        user.click(user.window.start_page.tiles["tape"])

    monkeypatch.setattr("viewer.window.tape_page.TapePage", exhaust)
    monkeypatch.setattr("viewer.window.app.MainWindow", lambda: user.window)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(QApplication, "exec", event_loop)
    run_window()
    assert user.window.message.isVisible() and user.window.message.text() == OUT_OF_MEMORY
    assert "Traceback" not in capsys.readouterr().err
