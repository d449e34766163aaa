import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QFileDialog, QLabel

from cli.main import main
from clinical.cohorts import ColumnMapping
from clinical.cohorts.reading import open_table
from clinical.sections import percent
from tests.clinical.simulated import women, write
from viewer.panels.mapping_dialog import MappingDialog
from viewer.panels.recurrence import RecurrencePanel
from viewer.panels.treatment import TreatmentPanel

HER = {"age_years": "47", "tumor_mm": "22,5", "grade": "3", "er": "positive", "her2": "negative"}
both = pytest.mark.parametrize("kind", [TreatmentPanel, RecurrencePanel])


@pytest.fixture
def opened(qtbot):
    def open_panel(kind, details=HER):
        panel = kind()
        qtbot.addWidget(panel, before_close_func=kind.shut_down)
        panel.resize(420, 640)
        panel.show()
        for key, text in details.items():
            enter(qtbot, panel.form.fields[key], text)
        return panel

    return open_panel


def enter(qtbot, field, text):
    if isinstance(field, QComboBox):
        qtbot.keyClick(field, Qt.Key.Key_Home)
        for _ in range(field.findText(text)):
            qtbot.keyClick(field, Qt.Key.Key_Down)
    else:
        field.selectAll()
        qtbot.keyClicks(field, text)


def button(panel, text):
    return next(each for each in panel.activity.buttons if each.text() == text)


def click(qtbot, button):
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def from_command_line(task, tmp_path, capsys, *options):
    table = write(tmp_path / "her.csv", {key: [text] for key, text in HER.items()})
    assert main([task, "predict", str(table), "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)["patients"][0]


def test_the_treatment_panel_shows_the_command_lines_numbers(opened, tmp_path, capsys):
    panel, expected = opened(TreatmentPanel), from_command_line("treatment", tmp_path, capsys)
    assert panel.plans.shown() == {name: percent(share) for name, share in expected["shares"].items()}
    assert list(panel.weights.shown().values()) == [
        f"{100 * each['shift']:.0f} pt" for each in expected["weights"][:4]
    ]
    assert panel.coverage.text() == "Missing: PR, Menopause, Histology."


@pytest.mark.parametrize("model", ["default", "rotterdam"])
def test_the_recurrence_panel_shows_the_command_lines_numbers(qtbot, opened, tmp_path, capsys, model):
    panel, expected = (
        opened(RecurrencePanel),
        from_command_line("recurrence", tmp_path, capsys, "--model", model),
    )
    enter(qtbot, panel.shipped_choice, model)
    for years in (5, 10):
        share, low, high = map(percent, expected[f"at_{years}_years"].values())
        assert f"at {years} years: {share} ({low} to {high})" in panel.figures.text()
    picture = panel.plot.grab().toImage()
    for years, share in list(enumerate(expected["curve_by_year"]["relapse_free"]))[1:-1]:
        assert picture.pixelColor(panel.plot.position_of(years, share).toPoint()).red() < 150
        assert picture.pixelColor(panel.plot.position_of(years, share - 0.05).toPoint()).red() > 150


@both
@pytest.mark.parametrize(
    ("text", "cause"), [("105", "outside the cohort's range"), ("4o", "could not be read")]
)
def test_an_age_beyond_the_cohort_or_mistyped_hides_the_figures(qtbot, opened, kind, text, cause):
    panel = opened(kind)
    assert panel.results.isVisible()
    enter(qtbot, panel.form.fields["age_years"], text)
    assert not panel.results.isVisible()
    assert cause in panel.coverage.text()


@both
def test_age_and_size_are_shared_and_the_echo_does_not_disturb_typing(qtbot, opened, kind):
    panel, shared = opened(kind, {}), []
    panel.shared_edited.connect(lambda *values: shared.append(values))
    panel.shared_edited.connect(panel.show_shared)
    enter(qtbot, panel.form.fields["age_years"], "47")
    enter(qtbot, panel.form.fields["tumor_mm"], "22.5")
    assert shared[-1] == (47, 22.5)
    with qtbot.assertNotEmitted(panel.edited), qtbot.assertNotEmitted(panel.shared_edited):
        panel.show_shared(61, None)
    assert panel.form.texts() == {"age_years": "61"}


@both
def test_a_saved_state_comes_back_silently_and_an_empty_one_clears(qtbot, opened, kind):
    saved, panel = json.loads(json.dumps(opened(kind).state())), opened(kind, {})
    with qtbot.assertNotEmitted(panel.edited), qtbot.assertNotEmitted(panel.shared_edited):
        panel.restore(saved)
        assert (panel.form.texts(), panel.results.isVisible(), panel.activity.message.text()) == (
            HER,
            True,
            "",
        )
        panel.restore(saved | {"model": "<b>Ours", "shipped": ""})
        assert "another model (<b>Ours)" in panel.activity.message.text()
        panel.restore({})
    assert (panel.state(), panel.results.isVisible()) == ({}, False)


@both
def test_a_panel_fits_its_width_and_scrolls_down(qtbot, opened, kind):
    panel = opened(kind)
    qtbot.waitUntil(lambda: panel.scroller.verticalScrollBar().maximum() > 0)
    assert panel.scroller.horizontalScrollBar().maximum() == 0


def answer_dialogs(monkeypatch, table, *saved):
    names = iter(saved)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(table)], ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(table), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(next(names)), ""))


def test_she_retrains_on_her_own_table_after_explaining_its_codes(qtbot, opened, tmp_path, monkeypatch):
    columns = women(120)
    columns["Rezidiv"] = ["R" if each == "yes" else "F" for each in columns.pop("relapse")]
    answer_dialogs(
        monkeypatch, write(tmp_path / "own.csv", columns), tmp_path / "own.model", tmp_path / "map.json"
    )
    panel = opened(RecurrencePanel)
    click(qtbot, button(panel, "Train on my table…"))
    qtbot.waitUntil(lambda: panel.findChild(MappingDialog) is not None, timeout=60_000)
    dialog = panel.findChild(MappingDialog)
    row = dialog.rows["relapse"]
    enter(qtbot, row.column, "Rezidiv")
    enter(qtbot, row.codes["R"], "yes")
    enter(qtbot, row.codes["F"], "no")
    click(qtbot, dialog.save_button)
    with qtbot.waitSignal(panel.edited, timeout=60_000):
        click(qtbot, dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    assert panel.model_title.text() == "Model: Own table, 120 women"
    assert not panel.form.fields["her2"].isVisible()
    assert panel.load_model(tmp_path / "own.model").card == panel.model.card
    assert ColumnMapping.load(tmp_path / "map.json").columns["relapse"].values == {"F": "no", "R": "yes"}


def test_a_refused_table_or_model_is_explained_and_the_old_model_stays(qtbot, opened, tmp_path, monkeypatch):
    table = write(tmp_path / "few.csv", women(20))
    answer_dialogs(monkeypatch, table, table, tmp_path / "own.model")
    panel = opened(TreatmentPanel)
    click(qtbot, button(panel, "Train on my table…"))
    assert "files being read" in panel.activity.message.text()
    with qtbot.waitSignal(panel.worker.failed, timeout=60_000):
        click(qtbot, button(panel, "Train on my table…"))
    assert "50 usable rows" in panel.activity.message.text()
    with qtbot.waitSignal(panel.worker.failed):
        click(qtbot, button(panel, "Open model…"))
    assert "not a breastplan treatment model" in panel.activity.message.text()
    assert "METABRIC" in panel.model_title.text()
    assert not (tmp_path / "own.model").exists()


def test_closing_in_mid_training_leaves_no_file(qtbot, opened, tmp_path, monkeypatch):
    table = write(tmp_path / "own.csv", women(200))
    answer_dialogs(monkeypatch, table, tmp_path / "own.model")
    panel = opened(TreatmentPanel, {})
    with qtbot.waitSignal(panel.worker.progressed, timeout=60_000):
        click(qtbot, button(panel, "Train on my table…"))
    panel.shut_down()
    assert list(tmp_path.iterdir()) == [table]


def test_a_mapping_is_not_saved_over_its_table(qtbot, opened, tmp_path, monkeypatch):
    path = write(tmp_path / "own.csv", {"age": [50]})
    before, dialog = (
        path.read_bytes(),
        MappingDialog(open_table(path), "", opened(TreatmentPanel, {}), [path]),
    )
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    dialog.show()
    click(qtbot, dialog.save_button)
    assert "files being read" in dialog.message.text() and path.read_bytes() == before


def test_column_names_and_codes_stay_text_in_the_mapping_dialog(qtbot, opened, tmp_path):
    name = "<b>a&b</b> 乳 " + "x" * 300
    table = open_table(write(tmp_path / "own.csv", {"age": [50], name: ["<i>y"]}))
    dialog = MappingDialog(table, name, opened(TreatmentPanel, {}))
    dialog.show()
    enter(qtbot, dialog.rows["er"].column, name)
    marked = [each for each in dialog.findChildren(QLabel) if "<" in each.text()]
    assert [each.textFormat() for each in marked] == [Qt.TextFormat.PlainText] * 2
    assert dialog.rows["er"].column.sizeHint().width() < 300
    assert dialog.mapping().columns["er"].column == name
