"""Whatever is changed or lost inside a study's folder, it opens and works or is refused."""

import copy
import json
import shutil
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.archive import ArchiveFormat
from formats.errors import InputError
from planner.study import Study, evaluate
from planner.study_case import Inspection
from planner.study_tables import cases_table, tables
from regress.cohort import BREAST_FORMAT, INDEX_FORMAT
from regress.evaluation.budget import Budget
from regress.evaluation.results import POINTS_FORMAT, SCORES_FORMAT

FORMATS = {
    "cohort/cohort.index": INDEX_FORMAT,
    "cohort/breasts/0000.breast": BREAST_FORMAT,
    "out/results/cohort.link": ArchiveFormat("study", 1),
    "out/results/forest-??????.scores": SCORES_FORMAT,
    "out/results/no-change-*.scores": SCORES_FORMAT,
    "out/results/forest-*.points": POINTS_FORMAT,
}
ODD_VALUES = st.sampled_from([None, -1, 0, 1e300, "x", "\0", [], {}, [1], {"x": 1}, True, float("nan")])
ODD_ARRAYS = st.sampled_from(
    [
        lambda a: a.ravel()[:1],
        lambda a: a[None],
        lambda a: np.zeros_like(a),
        lambda a: np.full(a.shape, np.nan),
        lambda a: np.array("text"),
    ]
)


@pytest.fixture(scope="module")
def folder(small_cohort, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    shutil.copytree(small_cohort.folder, folder / "cohort")
    cohort = replace(small_cohort, folder=folder / "cohort", records=small_cohort.records[::4])
    cohort.save_index(complete=True)
    evaluate(cohort, ["forest"], folder / "out", Budget(500, 1, (1,), 1, 5, 5, 1))
    return folder


def spoil(path, kind, data):
    archive = kind.read(path)
    holder = header = copy.deepcopy(archive.header)
    arrays = dict(archive.arrays)
    if arrays and (not header or data.draw(st.booleans())):
        name = data.draw(st.sampled_from(sorted(arrays)))
        arrays[name] = data.draw(ODD_ARRAYS)(arrays[name])
    else:
        while True:
            key = data.draw(
                st.sampled_from(sorted(holder) if isinstance(holder, dict) else range(len(holder)))
            )
            if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 4))):
                holder[key] = data.draw(ODD_VALUES)
                break
            holder = holder[key]
    kind.write(path, header, arrays)


def use(folder):
    study = Study.open(folder / "out")
    if study.cohort.records:
        case = Inspection.of_study(study, 0)
        assert case.describe()
        assert all(np.isfinite(case.fields(model)["p2p_mm"]).all() for model in case.answers)
    assert json.dumps(
        [study.summary(), [t.rows for t in (*tables(study), cases_table(study))]], allow_nan=False
    )


@pytest.mark.parametrize("pattern", FORMATS)
@settings(max_examples=12)
@given(data=st.data())
def test_a_spoiled_file_works_or_is_refused(folder, pattern, data):
    (path,) = folder.glob(pattern)
    whole = path.read_bytes()
    try:
        spoil(path, FORMATS[pattern], data)
        with suppress(InputError):
            use(folder)
    finally:
        path.write_bytes(whole)


@pytest.mark.parametrize("pattern", [pattern for pattern in FORMATS if "?" not in pattern])
@pytest.mark.parametrize("lost", [True, False])
def test_a_lost_or_cut_off_file_is_refused(folder, pattern, lost):
    (path,) = folder.glob(pattern)
    whole = path.read_bytes()
    try:
        path.unlink() if lost else path.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(InputError):
            use(folder)
    finally:
        path.write_bytes(whole)
