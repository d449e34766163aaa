import re
from dataclasses import replace

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from planner.follow_up import FollowUp
from planner.outcome import DISCLAIMER, LEFT_OUT
from viewer import wording
from viewer.findings import USUAL_STEPS, Findings
from viewer.reports.pages import Report, patient_pages, record_pages, write_pdf

LABEL = r"=1+1 <b>$\frac$</b>"


@pytest.fixture(scope="module")
def findings(kept_consultation):
    return Findings.of(kept_consultation.current).after(*USUAL_STEPS)


@pytest.fixture(scope="module")
def pages(findings):
    """The patient's page, and then the longest record."""
    wordy = replace(findings, outcome=replace(findings.outcome, warnings=("A long warning. " * 9,) * 5))
    report = Report(wordy, LABEL, [findings] * 4, FollowUp(findings.outcome.after, 0.4))
    return patient_pages(report) + record_pages(report)


def words(sheet):
    return " ".join(" ".join(text.get_text().split()) for text in sheet.figure.texts)


def test_every_page_and_every_picture_names_the_side_and_says_it_is_a_simulation(pages):
    for sheet in pages:
        pictures = sum(axes.images[0].get_array().shape[0] > 1 for axes in sheet.figure.axes)
        assert pictures >= 3
        assert words(sheet).count("Patient's LEFT") == words(sheet).count(DISCLAIMER) == pictures + 1
        assert words(sheet).count("generic body") >= pictures


def test_both_documents_list_what_is_left_out(pages):
    assert LEFT_OUT in words(pages[0]) and LEFT_OUT in words(pages[1])


def test_her_page_is_one_page_with_a_range_and_no_colour_scale(findings, pages):
    assert len(patient_pages(Report(findings))) == 1
    assert re.search(r"may move \d+ to \d+ mm", words(pages[0]))
    assert "Displacement" not in words(pages[0])


def test_no_page_speaks_of_deformity_eligibility_or_a_smaller_margin(pages):
    assert not re.search(
        "deform|eligib|(smaller|narrower|reduce the) margin", " ".join(map(words, pages)), re.I
    )


def test_clinical_lengths_are_whole_millimetres(findings):
    cells = [
        cell
        for table in (wording.change_table(findings), wording.symmetry_table(findings.measures))
        for row in table
        for cell in row
    ]
    assert sum("mm" in cell for cell in cells) > 15
    assert not re.search(r"\d\.\d", " ".join(cells))


def test_the_label_stays_text_and_nothing_runs_off_a_page(pages):
    for sheet in pages:
        renderer = FigureCanvasAgg(sheet.figure).get_renderer()
        assert LABEL in words(sheet)
        assert sheet.y < 281
        assert (
            max(text.get_window_extent(renderer).x1 for text in sheet.figure.texts)
            < 0.96 * sheet.figure.bbox.x1
        )


@pytest.mark.parametrize("label", ["Müller-Ω Ярослава", "山田" * 30, "case\U0010fffd"])
def test_a_label_in_any_script_is_printed_or_spelled_out_and_never_logged(findings, tmp_path, caplog, label):
    (sheet,) = patient_pages(Report(findings, label))
    write_pdf([sheet], tmp_path / "her.pdf")  # A missing letter would be a warning, and so an error.
    read_back = re.sub(r"\[U\+(\w+)\]", lambda code: chr(int(code[1], 16)), words(sheet).replace(" ", ""))
    assert label.replace(" ", "") in read_back
    assert label[-1] not in caplog.text and sheet.y < 281
