"""A result as a table, made once for the terminal, the window, the reports and CSV."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from formats.atomic import atomic_file
from formats.text import write_csv


@dataclass(frozen=True)
class ResultTable:
    title: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()
    notes: Sequence[str] = ()
    name: str = ""  # of its file

    def column(self, name: str) -> list[Any]:
        place = self.header.index(name)
        return [row[place] for row in self.rows]

    def texts(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.rows]

    def lines(self) -> list[str]:
        """For the terminal, with numbers to the right and text to the left."""
        columns = []
        for heading, *cells in zip(self.header, *self.rows, strict=True) if self.rows else ():
            pad = str.rjust if any(isinstance(cell, int | float) for cell in cells) else str.ljust
            texts = [heading, *map(cell_text, cells)]
            width = max(map(len, texts))
            columns.append([pad(text, width) for text in texts])
        return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]

    def write(self, path: Path) -> None:
        rows = ([round(c, 4) if isinstance(c, float) else c for c in row] for row in self.rows)
        with atomic_file(path) as scratch:
            write_csv(scratch, self.header, rows)


def cell_text(cell: object) -> str:
    return "" if cell is None else f"{cell:z.3f}" if isinstance(cell, float) else str(cell)


def as_text(tables: Iterable[ResultTable]) -> str:
    return "\n\n".join("\n  ".join([table.title, *table.lines(), *table.notes]) for table in tables)
