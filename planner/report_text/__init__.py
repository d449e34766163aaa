"""Reads an English report into fields for the user to confirm.

A value is filled only where known words tie it to the tumor. Otherwise it stays empty, or gets a question.
The text is cut into terms, the terms into phrases, and each phrase is given its subject.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from formats.errors import InputError
from planner.plan import hour_in_words
from planner.report_text.density import read_density
from planner.report_text.evidence import Evidence
from planner.report_text.lengths import read_lengths
from planner.report_text.phrases import sentences_of
from planner.report_text.place import read_clock
from planner.report_text.plain import Span, plain
from planner.report_text.retraction import ask_if_taken_back
from planner.report_text.side import read_side
from planner.report_text.terms import terms_of
from planner.report_text.tumor import ask_about_the_rest, phrases_on_the_tumor

MAX_CHARACTERS = 20_000
TOO_LONG = f"The text is over {MAX_CHARACTERS:,} characters. Keep only the part on the tumor."
FIELDS = {
    "side": "Side",
    "clock_hour": "Clock",
    "quadrant": "Quadrant",
    "from_nipple_mm": "From the nipple",
    "retroareolar": "Behind the areola",
    "from_skin_mm": "Skin to its edge",
    "depth_mm": "Depth of its centre",
    "diameter_mm": "Diameter",
    "density": "Breast density",
}


@dataclass(frozen=True)
class ReportReading:
    side: Literal["left", "right"] | None = None
    clock_hour: float | None = None  # above 0 and up to 12, as seen facing her; 2:30 is 2.5
    from_nipple_mm: float | None = None
    depth_mm: float | None = None  # of the tumor's centre under the skin
    diameter_mm: float | None = None  # the largest dimension
    quadrant: str | None = None  # UOQ, UIQ, LOQ or LIQ, as stated or as the side and hour imply
    density: str | None = None  # A to D
    from_skin_mm: float | None = None  # to the tumor's edge
    retroareolar: bool | None = None  # True where that is said in place of a distance from the nipple
    questions: tuple[str, ...] = ()  # each must be settled before planning
    spans: Mapping[str, tuple[Span, ...]] = field(default_factory=dict, compare=False)
    """For each filled field, the start and end in the text of the words that it came from."""

    def summary(self) -> dict[str, Any]:
        """What ``read-report --json`` prints."""
        spans = {name: [list(span) for span in each] for name, each in self.spans.items()}
        return {name: getattr(self, name) for name in FIELDS} | {
            "questions": list(self.questions),
            "spans": spans,
        }

    def in_words(self) -> dict[str, tuple[str, str]]:
        """Each field's title and value, as the window and the command line show them."""
        values = {name: getattr(self, name) for name in FIELDS}
        shown = {name: f"{mm:g} mm" for name, mm in values.items() if name.endswith("_mm") and mm is not None}
        shown["side"] = f"Patient's {self.side.upper()}" if self.side else ""
        shown["retroareolar"] = "yes" if self.retroareolar else ""
        shown["clock_hour"] = hour_in_words(self.clock_hour) if self.clock_hour else ""
        return {name: (title, (values | shown)[name] or "not stated") for name, title in FIELDS.items()}


def read_report(text: str) -> ReportReading:
    """What the text states of one tumor. Raises InputError for more than MAX_CHARACTERS."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(TOO_LONG)
    report, evidence = plain(text), Evidence()
    sentences = sentences_of(terms_of(report.text))
    phrases = [phrase for sentence in sentences for phrase in sentence]
    tied = phrases_on_the_tumor(sentences)
    read_side(sentences, tied, report.text, evidence)
    read_clock(tied, report.text, evidence)
    read_lengths(tied, sentences, report.text, evidence)
    read_density(report.text, evidence)
    ask_about_the_rest(phrases, tied, report.text, evidence)
    ask_if_taken_back(tied, report.text, evidence)
    return ReportReading(
        **{name: evidence.value(name) for name in FIELDS},
        questions=tuple(evidence.questions),
        spans={
            name: tuple(map(report.original, spans)) for name in FIELDS if (spans := evidence.spans(name))
        },
    )
