"""Any table, mapping or list of indicators gives a result or a refusal."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinical.cohorts import ColumnMapping, read_cohort
from clinical.details import VARIABLES
from clinical.recurrence import RecurrenceModel, read_indicators
from formats.errors import InputError

HEADERS = (
    "id,age,size (cm),grade,er,her2,stage,year,relapse,months",
    "pid,year,size,pgr,er,meno,hormon,rtime,recur,dtime,death",
    "PATIENT_ID,TUMOR_SIZE,ONCOTREE_CODE,ER_STATUS,RFS_STATUS",
    "Patient ID,Date of Birth (Days),Staging (Tumor Size) T,Tumor grade,Surgery,Recurrence event(s)",
    "Age recode,CS tumor size,Summary stage,Radiation recode,Year of diagnosis",
    "indicator,item,weight",
)
WORDS = ("", "0", "1", "2", "50", "1999", "-20000", "1e999", "2.5", "-", "+", "yes", "45-49 years", "total")
cells = st.sampled_from([*WORDS, '"1,838"', "Tumor Grade (T) Tubule"]) | st.text(max_size=4)
json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "age", "cm", "yes", "(", "1"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["column", "unit", "values", "1"]), inner)
    ),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@st.composite
def tables(draw):
    names = [name for name in draw(st.sampled_from(HEADERS)).split(",") if draw(st.integers(0, 7)) < 7]
    rows = draw(st.lists(st.lists(cells, min_size=len(names), max_size=len(names)), min_size=1, max_size=4))
    return "\n".join(map(",".join, [names, *rows])).encode()


@given(st.lists(tables() | st.binary(max_size=40), min_size=1, max_size=2))
def test_any_tables_are_refused_or_answered_row_by_row(folder, contents):
    paths = [folder / f"{number}.csv" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    with suppress(InputError):
        assert read_indicators(paths[0])
    with suppress(InputError):
        cohort = read_cohort(*paths)
        assert len(RecurrenceModel.load().predict(cohort)) == len(cohort) > 0


@given(
    st.dictionaries(st.sampled_from(list(VARIABLES)), st.just({"column": "age"}) | json_values, max_size=2),
    st.fixed_dictionaries({}, optional=dict.fromkeys(["id_column", "version"], json_values)),
)
def test_any_mapping_is_refused_or_applied(folder, columns, more):
    content = {"format": "breastplan column mapping", "version": 1, "columns": columns} | more
    (folder / "mapping.json").write_text(json.dumps(content))
    (folder / "own.csv").write_text("id,age\na,1\nb,50\n")
    with suppress(InputError):
        assert len(read_cohort(folder / "own.csv", mapping=ColumnMapping.load(folder / "mapping.json"))) <= 2
