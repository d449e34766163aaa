"""The layouts of the public cohorts: METABRIC, Rotterdam, GBSG and Duke."""

from dataclasses import replace

import numpy as np

from clinical.cohorts.decoding import choice, measure
from clinical.cohorts.layout import Layout, Rule, Source, Values, first_known, squeeze
from clinical.details import DAYS_A_MONTH, UNREAD, VARIABLES
from formats.tables import Table

_FROM_PATHOLOGY = "Size and grade come from surgical pathology; estimates made before surgery may differ."
_DAYS = measure(VARIABLES["months"], 1 / DAYS_A_MONTH)
_FLAG = choice("relapse", {"0": "no", "1": "yes"})

METABRIC = Layout(
    Source(
        "metabric",
        "METABRIC",
        "Curtis and others 2012, Pereira and others 2016, Rueda and others 2019, through cBioPortal; ODbL",
        "1977 to 2005",
        "relapse or death from breast cancer",
        (
            _FROM_PATHOLOGY,
            "The women were treated in the UK and Canada, before HER2 drugs were in general use.",
        ),
    ),
    (
        Rule("age_years", "ageatdiagnosis|diagnosisage"),
        Rule("tumor_mm", "tumorsize"),
        Rule("grade", "grade|neoplasmhistologicgrade"),
        Rule("nodes_positive", "lymphnodesexaminedpositive"),
        Rule("stage", "tumorstage"),
        Rule("er", "erstatus"),
        Rule("pr", "prstatus"),
        Rule("her2", "her2status"),
        Rule("menopause", "inferredmenopausalstate"),
        Rule("histology", "histologicalsubtype|tumorotherhistologicsubtype"),
        Rule("side", "(primarytumor)?laterality"),
        Rule("surgery", "(typeof)?breastsurgery"),
        Rule("radiotherapy", "radiotherapy"),
        Rule("chemotherapy", "chemotherapy"),
        Rule("relapse", "rfsstatus|relapsefreestatus"),
        Rule("months", "rfsmonths|relapsefreestatusmonths"),
        Rule("sex", "sex"),
    ),
    ("neoplasmhistologicgrade|inferredmenopausalstate|lymphnodesexaminedpositive|oncotreecode",),
)

SIZE_BANDS_MM = {"(<=|≤) ?20": 15.0, "20 ?[-–] ?50": 30.0, "> ?50": 70.0}
"""A typical size for each of Rotterdam's bands."""
POSITIVE_FROM_FMOL = 10


def _finish_assays(values: Values) -> Values:
    for receptor in ("er", "pr"):
        if (level := values.get(f"{receptor}_fmol")) is not None:
            values[receptor] = np.where(np.isfinite(level), level >= POSITIVE_FROM_FMOL, level)
    return values


def _either(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Yes if one is yes, no if both are no, and otherwise not known."""
    return np.where((first == 1) | (second == 1), 1.0, first + second)


def _finish_rotterdam(values: Values) -> Values:
    """The event is relapse or death, as in GBSG and in McLernon and others (2023)."""
    if {"_recur", "_death", "_rtime", "_dtime"} <= values.keys():
        values["relapse"] = _either(values["_recur"], values["_death"])
        died_first = (values["_recur"] == 0) & (values["_death"] == 1)
        months = np.where(died_first, values["_dtime"], values["_rtime"])
        values["months"] = np.where(np.isfinite(values["_recur"]), months, np.nan)
    return _finish_assays(values)


_ASSAY_RULES = (
    Rule("age_years", "age"),
    Rule("tumor_mm", "t?size", measure(VARIABLES["tumor_mm"], special=SIZE_BANDS_MM)),
    Rule("grade", "t?grade"),
    Rule("nodes_positive", "p?nodes"),
    Rule("er_fmol", "er|estrec"),
    Rule("pr_fmol", "pgr|progrec"),
    Rule("menopause", "meno(stat)?"),
)
_ASSAY_SIGNATURE = ("pgr|progrec", "meno(stat)?")
_ASSAY_CREDIT = "Royston and Altman 2013, through the R package survival"
_ASSAY_LIMIT = f"Receptors were measured by assay; {POSITIVE_FROM_FMOL} fmol or more counts as positive."

ROTTERDAM = Layout(
    Source(
        "rotterdam",
        "Rotterdam",
        _ASSAY_CREDIT,
        "1978 to 1993",
        "relapse or death",
        (_FROM_PATHOLOGY, _ASSAY_LIMIT, "Size was recorded in three bands, read as 15, 30 and 70 mm."),
        {"tumor_mm": (5, 100)},
    ),
    (
        *_ASSAY_RULES,
        Rule("year", "year"),
        Rule("_recur", "recur", _FLAG),
        Rule("_death", "death", _FLAG),
        Rule("_rtime", "rtime", _DAYS),
        Rule("_dtime", "dtime", _DAYS),
    ),
    (*_ASSAY_SIGNATURE, "rtime|dtime|recur|chemo", "rtime|dtime|hormon"),
    finish=_finish_rotterdam,
)

GBSG = Layout(
    Source(
        "gbsg",
        "GBSG",
        _ASSAY_CREDIT,
        "1984 to 1989",
        "relapse or death",
        (_FROM_PATHOLOGY, _ASSAY_LIMIT, "Every woman had positive nodes."),
    ),
    (*_ASSAY_RULES, Rule("relapse", "status|cens"), Rule("months", "rfstime|time", _DAYS)),
    (*_ASSAY_SIGNATURE, "hormon|horth|rfstime"),
    finish=_finish_assays,
)


def _name_grade_parts(table: Table) -> Table:
    """The three parts of Duke's grade are named only in the header's third row, which is no patient."""
    if not any(squeeze(column.labels[column.codes[0]]).startswith("tumorgrade") for column in table.columns):
        return table
    rows = np.arange(1, len(table.row_numbers))
    columns = []
    for column in table.columns:
        legend = column.labels[column.codes[0]]
        name = legend if squeeze(legend).startswith("tumorgrade") else column.name
        columns.append(replace(column.take(rows), name=name))
    return Table(table.file_name, tuple(columns), table.row_numbers[rows])


def _finish_duke(values: Values) -> Values:
    absent = np.full(len(next(iter(values.values()))), np.nan)

    def part(name: str) -> np.ndarray:
        return values.get(name, absent)

    points = part("_tubules") + part("_nuclei") + part("_mitoses") + 3
    summed = np.where(np.isfinite(points), np.digitize(points, [6, 8]), points)
    relapse_months = np.fmin(part("_local"), part("_distant"))
    free_months = np.fmin(part("_local_free"), part("_distant_free"))
    days_since_birth = part("_born")
    age = np.where(np.isfinite(days_since_birth), -days_since_birth / 365.25, days_since_birth)
    return values | {
        "age_years": np.where((age < 10) | (age > 115), UNREAD, age),
        "grade": first_known(part("grade"), summed),
        "surgery": np.where(part("_operated") == 0, 0, part("surgery")),
        "radiotherapy": _either(part("_radiation_before"), part("_radiation_after")),
        "chemotherapy": _either(part("_chemo_before"), part("_chemo_after")),
        "months": np.where(part("relapse") == 1, relapse_months, free_months),
    }


_DUKE_STATUS = {"0": "negative", "1": "positive", "2": None}

DUKE = Layout(
    Source(
        "duke",
        "Duke",
        "Saha and others 2018; non-commercial use only",
        "2000 to 2014",
        limits=("One hospital's patients who had an MRI; size is known only as a T stage.",),
    ),
    (
        Rule("_born", "dateofbirthdays", measure(replace(VARIABLES["months"], possible=(-50_000, 0)))),
        Rule("t_stage", "stagingtumorsizet"),
        Rule("n_stage", "stagingnodes.*", choice("n_stage", {"-1": None})),
        Rule("metastasis", "metastaticatpresentation.*"),
        Rule("grade", "nottinghamgrade"),
        Rule("_tubules", "tumorgradettubule", choice("grade")),
        Rule("_nuclei", "tumorgradennuclear", choice("grade")),
        Rule("_mitoses", "tumorgrademmitotic", choice("grade")),
        *(Rule(key, key, choice(key, _DUKE_STATUS)) for key in ("er", "pr", "her2")),
        Rule("menopause", "menopauseatdiagnosis", choice("menopause", {"0": "pre", "1": "post", "2": None})),
        Rule(
            "histology",
            "histologictype",
            choice("histology", {"1": "ductal", "2": "lobular", "6": "mixed", "[0345789]|10": "other"}),
        ),
        Rule("side", "tumorlocation"),
        Rule("_operated", "surgery", _FLAG),
        Rule("surgery", "definitivesurgerytype", choice("surgery", {"0": "conserving", "1": "mastectomy"})),
        Rule("_radiation_before", "neoadjuvantradiationtherapy", _FLAG),
        Rule("_radiation_after", "adjuvantradiationtherapy", _FLAG),
        Rule("_chemo_before", "neoadjuvantchemotherapy", _FLAG),
        Rule("_chemo_after", "adjuvantchemotherapy", _FLAG),
        Rule("relapse", "recurrenceevents", _FLAG),
        Rule("_local", "daystolocalrecurrence.*", _DAYS),
        Rule("_distant", "daystodistantrecurrence.*", _DAYS),
        Rule("_local_free", "daystolastlocalrecurrencefree.*", _DAYS),
        Rule("_distant_free", "daystolastdistantrecurrencefree.*", _DAYS),
    ),
    ("dateofbirthdays", "stagingtumorsizet|definitivesurgerytype"),
    prepare=_name_grade_parts,
    finish=_finish_duke,
)
