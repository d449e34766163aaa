"""Reports as one HTML file that needs no other file, no script and no network."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from formats.atomic import atomic_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2530; max-width: 64em; margin: 2em auto }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { border-bottom: 1px solid #d5dae1; padding: .25em .8em; text-align: left }
figure { margin: 1em 0 } img { max-width: 100% } figcaption { color: #566170 }
"""


class HtmlPage:
    """A page built from top to bottom. All text is escaped."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts = [f"<h1>{self._title}</h1>"]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level}>{escape(text)}</h{level}>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        """Cells are shown as ``str`` gives them, so format numbers first."""
        lines = [_row("th", header), *(_row("td", row) for row in rows)]
        self._parts.append("<table>\n" + "\n".join(lines) + "\n</table>")

    def figure(self, figure: "Figure", caption: str) -> None:
        """Embed the figure as it is now. The caption is also its alternative text."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110)
        source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
        self._parts.append(
            f'<figure><img src="{source}" alt="{escape(caption)}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def render(self) -> str:
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        body = "\n".join(self._parts)
        return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'

    def write(self, path: Path) -> None:
        """Save atomically."""
        with atomic_file(path) as scratch:
            scratch.write_text(self.render(), encoding="utf-8")


def literal(text: str) -> str:
    """A user's text for a matplotlib label, which would read ``$...$`` as mathematics."""
    return text.replace("$", r"\$")


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
