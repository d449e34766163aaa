import base64
import re

from matplotlib.figure import Figure

from viewer.reports.html import HtmlPage, literal


def test_text_stays_text_in_every_part_of_a_page():
    page = HtmlPage("<b>title")
    page.heading("<b>heading")
    page.text("<b>text")
    page.table(["<b>head"], [["<b>cell"]])
    assert "<b>" not in page.render()
    assert page.render().count("&lt;b&gt;") == 6


def test_a_figure_is_embedded_in_the_one_file_written(tmp_path):
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, literal(r"$\notacommand$"))
    page = HtmlPage("Report")
    page.figure(figure, 'a "caption"')
    page.write(tmp_path / "report.html")
    (file,) = tmp_path.iterdir()
    (encoded,) = re.findall(r'src="data:image/png;base64,([^"]+)"', file.read_text(encoding="utf-8"))
    assert base64.b64decode(encoded).startswith(b"\x89PNG")
