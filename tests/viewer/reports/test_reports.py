import re
import subprocess
import sys
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pypdfium2
import pytest
from fontTools.subset import Subsetter
from fontTools.ttLib import TTFont
from matplotlib.font_manager import fontManager
from PIL import Image
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

from planner.follow_up import FollowUp
from planner.outcome import DISCLAIMER, LEFT_OUT
from viewer.model import tables
from viewer.model.findings import USUAL_STEPS, Findings
from viewer.model.view_sets import plan_views
from viewer.reports import fonts
from viewer.reports.pages import Report, patient_pages, record_pages, write_picture
from viewer.reports.sheet import Sheet

LABEL = r"=1+1 <b>$\frac$</b> **a** [b](c) {nb}"
WARNINGS = tuple(f"Warning {number}. " + "It is a long one. " * 12 + "Ends." for number in range(25))
MM = 72 / 25.4


@dataclass
class HtmlPage:
    """As PDFium reads it. A box is left, bottom, right and top, in points."""

    words: str
    pictures: list
    lines: list


def read(document):
    pages = []
    with pypdfium2.PdfDocument(document) as pdf:
        for page in pdf:
            text = page.get_textpage()
            images = [each for each in page.get_objects([FPDF_PAGEOBJ_IMAGE]) if each.get_px_size()[1] > 1]
            lines = [text.get_rect(number) for number in range(text.count_rects())]
            pages.append(
                HtmlPage(
                    " ".join(text.get_text_range().split()), [each.get_bounds() for each in images], lines
                )
            )
    return pages


@pytest.fixture(scope="module")
def findings(kept_consultation):
    return Findings.of(kept_consultation.current).after(*USUAL_STEPS)


@pytest.fixture(scope="module")
def pages(findings):
    """The patient's page, and then the longest record."""
    wordy = replace(findings, outcome=replace(findings.outcome, warnings=WARNINGS))
    report = Report(wordy, LABEL, [findings] * 4, FollowUp(findings.outcome.levelled.after, 0.4))
    return read(patient_pages(report)) + read(record_pages(report))


def test_every_page_and_every_picture_names_the_side_and_says_it_is_a_simulation(pages):
    assert sum(len(page.pictures) for page in pages) == 5 + 3 + 3 + 4 + 3
    for page in pages:
        assert page.words.count("Patient's LEFT") == page.words.count(DISCLAIMER) == len(page.pictures) + 1
        assert page.words.count("generic body") >= len(page.pictures)


def test_every_picture_has_her_right_marked_on_its_left(findings):
    sheet = Sheet("", "", margin_mm=8)
    sheet.section("")
    sheet.views(plan_views(findings).scenes, findings.body.camera(), 40)
    with pypdfium2.PdfDocument(sheet.finished()) as pdf:
        text = pdf[0].get_textpage()
        for left, bottom, right, top in (
            each.get_bounds() for each in pdf[0].get_objects([FPDF_PAGEOBJ_IMAGE])
        ):
            middle = (left + right) / 2
            assert text.get_text_bounded(left, bottom, middle, top).strip() == "R"
            assert text.get_text_bounded(middle, bottom, right, top).strip() == "L"


def test_both_documents_list_what_is_left_out(pages):
    assert LEFT_OUT in pages[0].words and LEFT_OUT in pages[1].words


def test_her_page_is_one_page_with_a_range_and_no_colour_scale(findings, pages):
    assert len(read(patient_pages(Report(findings, "W" * 200)))) == 1
    assert re.search(r"may move \d+ to \d+ mm", pages[0].words)
    assert "Displacement" not in pages[0].words


def test_no_page_speaks_of_deformity_eligibility_or_a_smaller_margin(pages):
    assert not re.search(
        "deform|eligib|(smaller|narrower|reduce the) margin", " ".join(page.words for page in pages), re.I
    )


def test_clinical_lengths_are_whole_millimetres(findings):
    cells = [
        cell
        for table in (
            tables.change_table(findings),
            tables.symmetry_table(findings.measures, findings.outcome.plan),
        )
        for row in table
        for cell in row
    ]
    assert sum("mm" in cell for cell in cells) > 15
    assert not re.search(r"\d\.\d", " ".join(cells))


def test_the_label_stays_text_on_every_page(pages):
    assert all(LABEL in page.words for page in pages)


def test_warnings_that_fill_a_page_go_on_to_the_next_and_the_pages_are_counted(pages):
    record = pages[1:]
    words = " ".join(page.words for page in record)
    assert re.findall(r"Warning (\d+)\.", words) == list(map(str, range(25))) and words.count("Ends.") == 25
    assert len(record) == 4
    assert all(re.search(rf"{number} of ?4", page.words) for number, page in enumerate(record, 1))


def test_no_text_runs_into_a_margin_or_over_other_text(pages):
    for page in pages:
        boxes = np.array(page.lines) / MM
        assert (boxes.min(axis=0)[:2] > (15.5, 10)).all() and (boxes.max(axis=0)[2:] < (194.5, 281.5)).all()
        for first, second in combinations(boxes, 2):
            assert (np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).min() < 0.5


@pytest.mark.parametrize("label", ["Müller-Ω Ярослава", "山田" * 30, "case\U0010fffd"])
def test_a_label_in_any_script_is_printed_or_spelled_out_and_never_logged(findings, caplog, label):
    (page,) = read(patient_pages(Report(findings, label)))
    read_back = re.sub(r"\[U\+(\w+)\]", lambda code: chr(int(code[1], 16)), page.words.replace(" ", ""))
    assert label.replace(" ", "") in read_back
    assert not caplog.text


@pytest.mark.parametrize(("family", "printed"), [("Just Installed", "\u0378"), ("DejaVu Sans", "[U+0378]")])
def test_a_new_font_prints_a_label_unless_another_has_its_name(tmp_path, monkeypatch, family, printed):
    font, subsetter, letter = TTFont(fonts.font_file(fonts.USUAL_FAMILY)[0]), Subsetter(), "\u0378"
    subsetter.populate(text="A")
    subsetter.subset(font)
    table = type(font["cmap"].tables[0]).newSubtable(12)
    table.platformID, table.platEncID, table.language, table.cmap = 3, 10, 0, {ord(letter): "A"}
    font["cmap"].tables = [table]
    for name in font["name"].names:
        name.string = family
    font.save(tmp_path / "new.ttf")
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: [str(tmp_path / "new.ttf")])
    fonts._list_new_fonts.cache_clear()
    sheet = Sheet(f"Case {letter}", "")
    sheet.section("Title")
    assert f"Case {printed}" in read(sheet.finished())[0].words


def test_the_picture_ends_under_its_last_line(findings, tmp_path):
    write_picture(Report(findings), plan_views(findings), findings.body.camera(), tmp_path / "views.png")
    is_inked = (np.asarray(Image.open(tmp_path / "views.png").convert("L")) < 128).any(axis=1)
    assert is_inked.mean() > 0.5 and 10 < is_inked[::-1].argmax() < 80


def test_reports_need_no_qt_and_no_opengl():
    code = "import sys, viewer.reports.pages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "fpdf" in loaded and not re.search("PySide6|OpenGL", loaded)
