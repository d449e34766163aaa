"""The layout of a SEER*Stat case listing exported with labels. Years in column names are ignored."""

import math
import re
from collections.abc import Sequence

import numpy as np

from clinical.cohorts.decoding import choice, measure, plain
from clinical.cohorts.layout import Layout, Rule, Source, Values, first_known
from clinical.details import VARIABLES

_YEARS = r"(thru)?\d*"
_TNM = (
    r"(derived|breastadjusted|seercombined)(ajcc|seercombined|seercmb|eod)?(6th|2018)?{}(recode)?(\dthed)?\d*"
)
_NO_ANSWER = {"recode not available|not applicable.*|88|99|.*unknown.*|not documented.*|test ordered.*": None}


def _ages(labels: Sequence[str]) -> np.ndarray:
    """A band such as "45-49 years" is read as its middle, and "90+ years" as 90."""

    def middle(label: str) -> str:
        band = re.fullmatch(r"(\d+)(?:-(\d+)|\+)? years", plain(label))
        return str((int(band[1]) + int(band[2] or band[1])) / 2) if band else label

    return measure(VARIABLES["age_years"])(list(map(middle, labels)))


def _receptor(key: str) -> Rule:
    names = {
        "er": "erstatusrecodebreastcancer|estrogenreceptorsummary",
        "pr": "prstatusrecodebreastcancer|progesteronereceptorsummary",
        "her2": "derivedher2recode|her2overallsummary(recode)?",
    }
    words = {f"({key} )?{level}.*": level for level in ("positive", "negative")}
    return Rule(key, f"({names[key]}){_YEARS}", choice(key, {**words, **_NO_ANSWER}))


_GRADES = {
    r"well differentiated.*|site-specific grade system category \(1\)|low grade": "1",
    r"moderately differentiated.*|site-specific grade system category \(2\)|intermediate grade": "2",
    r"(poorly |un)differentiated.*|site-specific grade system category \(3\)|high grade": "3",
    "9": None,
    **_NO_ANSWER,
}
_SURGERY = {
    "00?|a000": "none",
    "2[0-4]|a2[0-4]0": "conserving",
    r"[3-7]\d|80|a([3-7]\d|80)0": "mastectomy",
    "90|a900": "unspecified",
    "99|a990": None,
}
_RADIATION = {
    "(beam radiation|radioactive implants|radioisotopes|combination of beam|radiation, nos).*": "yes",
    "none/unknown.*|refused.*": "no",
    "recommended, unknown.*": None,
}
_HISTOLOGY = {
    r"8500\b.*": "ductal",
    r"8520\b.*": "lobular",
    r"852[234]\b.*": "mixed",
    r"[89]\d{3}\b.*": "other",
}
_SUMMARY = {"localized.*": "localized", "regional.*": "regional", "distant.*": "distant", **_NO_ANSWER}
_SIDES = {
    "left -.*": "left",
    "right -.*": "right",
    "(bilateral|paired site|only one side|not a paired).*": None,
}
_T = {rf"[cp]?t?{digit}([a-d(].*|mic?| ?nos.*)?": digit for digit in "1234"}
_N = {rf"[cp]?n?{digit}([a-c( ].*|mi|nos)?": digit for digit in "0123"}
_M = {r"[cp]?m?0(\(.*)?": "no", "[cp]?m?1.*": "yes", "[cp]?m?x": None}
_NO_T = {r"[cp]?t?(0|x.*|is.*)|any t.*": None}
# Sizes of 0 and from 989 up, and node counts from 90 up, are codes.
_SIZE = measure(VARIABLES["tumor_mm"], special={r"0+|989|99\d": math.nan})
_NODES = measure(VARIABLES["nodes_positive"], special={r"9\d": math.nan})


def _finish(values: Values) -> Values:
    if (summary := values.get("summary_stage")) is not None:
        distant = np.where(np.isfinite(summary), summary == 3, np.nan)
        values["metastasis"] = first_known(values.get("metastasis", distant), distant)
    return values


SEER = Layout(
    Source(
        "seer",
        "SEER",
        "The SEER Program of the National Cancer Institute",
        limits=(
            "SEER records radiotherapy and chemotherapy as yes or no/unknown, so both are undercounted.",
        ),
    ),
    (
        Rule("age_years", "agerecodewithsingleages.*|ageatdiagnosis", _ages),
        Rule("age_years", "agerecode(?!withsingle).*", _ages),
        Rule("tumor_mm", f"(cstumorsize|tumorsizesummary|tumorsizeovertimerecode|eod10size){_YEARS}", _SIZE),
        Rule("grade", f"(grade(recode)?|derivedsummarygrade){_YEARS}", choice("grade", _GRADES)),
        Rule("grade", f"grade(clinical|pathological){_YEARS}", choice("grade", _GRADES)),
        Rule("nodes_positive", f"regionalnodespositive{_YEARS}", _NODES),
        Rule("nodes_examined", f"regionalnodesexamined{_YEARS}", _NODES),
        Rule("t_stage", _TNM.format("t"), choice("t_stage", {**_T, **_NO_T, **_NO_ANSWER})),
        Rule("n_stage", _TNM.format("n"), choice("n_stage", {**_N, "[cp]?n?x.*": None, **_NO_ANSWER})),
        Rule("metastasis", _TNM.format("m"), choice("metastasis", _M | _NO_ANSWER)),
        Rule(
            "stage",
            _TNM.format("(stage|stagegroup|stggrp)"),
            choice("stage", {"unk stage": None, **_NO_ANSWER}),
        ),
        Rule("summary_stage", "(seer)?(combined)?summarystage.*", choice("summary_stage", _SUMMARY)),
        *map(_receptor, ("er", "pr", "her2")),
        Rule(
            "her2",
            f"breastsubtype{_YEARS}",
            choice(
                "her2", {r".*her2\+.*": "positive", ".*her2-.*|triple negative": "negative", **_NO_ANSWER}
            ),
        ),
        Rule(
            "histology",
            "histologictypeicdo[23]|icdo3histbehav.*|histologyicdo2",
            choice("histology", _HISTOLOGY),
        ),
        Rule("side", "laterality", choice("side", _SIDES)),
        Rule("surgery", f"rxsummsurgprimsite{_YEARS}", choice("surgery", _SURGERY)),
        Rule("radiotherapy", f"radiationrecode{_YEARS}", choice("radiotherapy", _RADIATION)),
        Rule("chemotherapy", "chemotherapyrecode.*", choice("chemotherapy", {"no/unknown": "no"})),
        Rule("sex", "sex"),
        Rule("year", "yearofdiagnosis"),
    ),
    ("agerecode.*|rxsumm.*|radiationrecode.*|erstatusrecode.*",),
    finish=_finish,
    by_era=True,
)
