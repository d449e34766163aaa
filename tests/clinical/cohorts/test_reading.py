import json

import numpy as np
import pandas as pd
import pytest

from clinical.cohorts import ColumnMapping, MappedColumn, NeedsMapping, draft_mapping, read_cohort
from clinical.cohorts.reading import open_table
from clinical.details import VARIABLES
from clinical.treatment.plans import choose_axis, received, select_treated
from formats.errors import InputError
from tests.clinical.simulated import women, write


def shown(cohort, key):
    return [VARIABLES[key].show(value) for value in cohort.column(key)]


def test_metabric_gives_the_same_women_in_all_three_forms(real_data, tmp_path):
    folder = real_data / "cohorts" / "metabric"
    joined = read_cohort(folder / "data_clinical_sample.txt", folder / "data_clinical_patient.txt")
    flat = read_cohort(folder / "Breast Cancer METABRIC.csv")
    download = pd.read_csv(folder / "Breast Cancer METABRIC.csv")
    download.insert(0, "Study ID", "brca_metabric")
    download["Relapse Free Status"] = download["Relapse Free Status"].map(
        {"Recurred": "1:Recurred", "Not Recurred": "0:Not Recurred"}
    )
    download.to_csv(tmp_path / "download.tsv", sep="\t", index=False, na_rep="NA")
    keys = [key for key in flat.values if key != "months"]  # the CSV's months are 1.3 % shorter
    for other in (joined, read_cohort(tmp_path / "download.tsv")):
        np.testing.assert_array_equal(
            other.matrix(keys)[np.argsort(other.ids)], flat.matrix(keys)[np.argsort(flat.ids)]
        )
    treated, intake = select_treated(joined, "type")
    assert (intake.rows, intake.used, intake.left_out) == (2509, 1955, {"with surgery missing": 554})
    assert np.bincount(received(treated, "type")).tolist() == [73, 7, 569, 136, 646, 66, 264, 194]


def test_rotterdam_counts_a_death_without_relapse_at_its_own_time(real_data):
    cohort = read_cohort(real_data / "cohorts" / "rotterdam-gbsg" / "rotterdam.csv")
    assert cohort.column("relapse").sum() == 1518 + 195
    assert np.unique(cohort.column("tumor_mm"), return_counts=True)[1].tolist() == [1387, 1291, 304]
    assert cohort.source.years == "1978 to 1993"


def test_dukes_workbook_is_read_below_its_three_header_rows(real_data):
    cohort = read_cohort(real_data / "cohorts" / "duke" / "Clinical_and_Other_Features.xlsx")
    assert (len(cohort), len(cohort.notes), choose_axis(cohort)) == (922, 1, "type")
    assert "“#REF!” in row 646" in cohort.notes[0]
    counts = pd.Series(shown(cohort, "surgery")).value_counts().to_dict()
    assert counts == {"conserving": 463, "mastectomy": 416, "none": 36, "missing": 7}
    assert shown(cohort, "menopause").count("missing") == 16
    assert shown(cohort, "grade").count("missing") < 20
    assert 50 < cohort.column("age_years").mean() < 55


def test_a_seer_listing_is_read_across_eras_and_its_codes_are_not_measurements(tmp_path):
    blank = "Blank(s)"
    listing = {
        "Age recode with <1 year olds and 90+": ["45-49 years", "90+ years", "60 years", "Unknown"],
        "Grade Recode (thru 2017)": ["Poorly differentiated; Grade III", blank, "Unknown", blank],
        "Derived Summary Grade 2018 (2018+)": [blank, "Site-specific grade system category (1)", blank, "9"],
        "CS tumor size (2004-2015)": ["022", blank, "991", "000"],
        "Tumor Size Summary (2016+)": [blank, "008", blank, "999"],
        "Regional nodes positive (1988+)": ["00", "95", "98", "12"],
        "Derived AJCC T, 7th ed (2010-2015)": ["T1c", blank, "TX", "T4d"],
        "Derived EOD 2018 N Recode (2018+)": ["N0(i+)", "N1mi", "NX", "88"],
        "Derived AJCC M, 6th ed (2004-2015)": ["M0", blank, "MX", "M1"],
        "Derived AJCC Stage Group, 7th ed (2010-2015)": ["IIA", "IIINOS", "UNK Stage", "IV"],
        "Combined Summary Stage (2004+)": [
            "Localized only",
            "Distant site(s)/node(s) involved",
            blank,
            blank,
        ],
        "ER Status Recode Breast Cancer (1990+)": ["Positive", "Borderline/Unknown", "Negative", blank],
        "Breast Subtype (2010+)": ["HR+/HER2- (Luminal A)", "HR-/HER2+", "Recode not available", "Unknown"],
        "Histologic Type ICD-O-3": ["8500", "8520", "8522", "8480"],
        "Laterality": [
            "Left - origin of primary",
            "Right - origin of primary",
            "Bilateral, single primary",
            "",
        ],
        "RX Summ--Surg Prim Site (1998-2022)": ["0", "22", blank, blank],
        "RX Summ--Surg Prim Site 2023 (2023+)": [blank, blank, "A410", "B200"],
        "Radiation recode": [
            "Beam radiation",
            "Refused (1988+)",
            "Recommended, unknown if administered",
            "7",
        ],
        "Chemotherapy recode (yes, no/unk)": ["Yes", "No/Unknown", blank, "Yes"],
    }
    cohort = read_cohort(write(tmp_path / "listing.txt", listing))
    expected = {
        "age_years": "47 90 60 missing",
        "grade": "3 1 missing missing",
        "tumor_mm": "22 8 missing missing",
        "nodes_positive": "0 missing missing 12",
        "t_stage": "1 missing missing 4",
        "n_stage": "0 1 missing missing",
        "metastasis": "no yes missing yes",
        "stage": "2 3 missing 4",
        "er": "positive missing negative missing",
        "her2": "negative positive missing missing",
        "histology": "ductal lobular mixed other",
        "side": "left right missing missing",
        "surgery": "none conserving mastectomy unreadable",
        "radiotherapy": "yes no missing unreadable",
        "chemotherapy": "yes no missing yes",
    }
    assert {key: " ".join(shown(cohort, key)) for key in expected} == expected
    assert choose_axis(cohort) == "any"


def test_each_row_is_used_or_left_out_for_one_reason(tmp_path):
    table = {name: list(cells) for name, cells in women(60).items()} | {"sex": ["F"] * 59 + ["M"]}
    table["id"][1] = table["id"][0]
    table["chemotherapy"][2:5] = ["", "maybe", "maybe"]
    table["surgery"][4] = "none"
    _, intake = select_treated(read_cohort(write(tmp_path / "own.csv", table)), "type")
    assert intake.used == 55
    assert intake.left_out == {
        "repeating an earlier patient": 1,
        "male": 1,
        "with chemotherapy missing": 1,
        "with an unknown code for chemotherapy": 2,
    }
    assert "“maybe” in row 5" in intake.notes[0]


def test_two_clinics_that_both_count_from_one_keep_their_women_but_a_copy_does_not(tmp_path):
    first, second = (
        write(tmp_path / f"{age}.csv", {"id": [1, 2], "age": [age, age + 1]}) for age in (40, 60)
    )
    assert read_cohort(first, second, first).repeated.tolist() == [False] * 4 + [True] * 2


def test_a_saved_mapping_explains_names_units_and_codes(tmp_path):
    (tmp_path / "own.csv").write_text("Nr;Größe;Chemo\n7;2,5;2\n8;9,9;1\n9;1;3\n", encoding="cp1252")
    ColumnMapping(
        {
            "tumor_mm": MappedColumn("GRÖSSE", "cm", {"9,9": None}),
            "chemotherapy": MappedColumn("Chemo", values={"1": "no", "2": "yes"}),
        },
        "Nr",
    ).save(tmp_path / "mapping.json")
    cohort = read_cohort(tmp_path / "own.csv", mapping=ColumnMapping.load(tmp_path / "mapping.json"))
    assert cohort.ids.tolist() == ["7", "8", "9"]
    assert shown(cohort, "tumor_mm") == ["25", "missing", "10"]
    assert shown(cohort, "chemotherapy") == ["yes", "no", "unreadable"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 1"),
        ({"columns": []}, "not a valid"),
        ({"columns": {"shoe": {"column": "a"}}}, "no variable"),
        ({"columns": {"tumor_mm": {"column": "a"}}}, "unit"),
        ({"columns": {"er": {"column": "a", "values": {"1": "strong"}}}}, "strong"),
    ],
)
def test_a_faulty_mapping_is_refused_with_its_cause(tmp_path, change, cause):
    content = {"format": "breastplan column mapping", "version": 1, "columns": {}} | change
    (tmp_path / "mapping.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        ColumnMapping.load(tmp_path / "mapping.json")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"Alter": [50, 60], "OP": [1, 2]}, "No patient's details"),
        ({"age": [50] * 20, "tumor_mm": [2.2] * 20}, "unit seems wrong"),
        ({"age": [50] * 6, "chemo": [1, 2] * 3}, "not understood"),
        ({"age": [50], "Age (years)": [60]}, "disagree"),
        (
            {"Age": [50, 60], "ER": [1, 0], "PgR": [1, 0], "Meno": [0, 1], "Hormon": [1, 0]},
            "seem to be codes",
        ),
    ],
)
def test_an_unclear_table_asks_for_a_mapping(tmp_path, table, cause):
    with pytest.raises(NeedsMapping, match=cause):
        read_cohort(write(tmp_path / "own.csv", table))


def test_a_line_of_units_is_no_patient(tmp_path):
    cohort = read_cohort(write(tmp_path / "own.csv", {"age": ["(years)", 50], "tumor_mm": ["(mm)", 20]}))
    assert cohort.ids.tolist() == ["row 3"]


def test_a_clinics_table_is_not_taken_for_rotterdam_because_it_says_pgr_and_meno(tmp_path):
    table = {"Age": [50, 60], "ER": [1, 0], "PgR": [1, 0], "Meno": [0, 1], "Chemo": [1, 0]}
    cohort = read_cohort(write(tmp_path / "own.csv", table))
    assert (cohort.source.name, shown(cohort, "er")) == ("Own table", ["positive", "negative"])


def test_a_mapping_tells_columns_apart_that_differ_only_in_punctuation(tmp_path):
    path = write(tmp_path / "own.csv", {"ER": ["pos", "neg"], "ER %": [90, 0], "N": [12, 9], "N+": [3, 0]})
    columns = {**draft_mapping(open_table(path)).columns, "nodes_positive": MappedColumn("N+")}
    cohort = read_cohort(path, mapping=ColumnMapping(columns))
    assert (shown(cohort, "er"), shown(cohort, "nodes_positive")) == (["positive", "negative"], ["3", "0"])


def test_tables_are_joined_though_one_writes_its_identifiers_with_a_point(tmp_path):
    ages = write(tmp_path / "a.csv", {"id": [1, 2], "age": [40, 60]})
    grades = write(tmp_path / "b.csv", {"id": [2.0, 1.0], "grade": [3, 1]})
    assert shown(read_cohort(ages, grades), "grade") == ["1", "3"]
