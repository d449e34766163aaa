"""Whatever is wrong inside a stored model or evaluation, it is refused or it works."""

import copy
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assets import asset_path
from clinical import microwave, recurrence, treatment
from clinical.microwave.learning.summary import opening, tables
from formats.archive import ArchiveFormat
from formats.errors import InputError
from formats.result_table import as_text

ODD_VALUES = (None, True, -1, 0, 10**400, float("nan"), "", "<b>", [], [1], [[]], {}, {"a": 1})
ARRAY_FAULTS = (
    lambda array: array[:0],
    lambda array: array[:-1],
    lambda array: array[None],
    lambda array: array.T,
    lambda array: array * 0,
    lambda array: array * -1,
    lambda array: array * 1e30,
    lambda array: array * np.nan,
    lambda array: array * 1j,
    lambda array: array.astype("U3"),
    lambda array: np.array(1),
)
HER = {"age_years": 47, "tumor_mm": 22, "grade": "3", "histology": "other"}


def use_treatment(path):
    model = treatment.TreatmentModel.load(path)
    shares = model.answer(HER).shares
    assert shares is None or sum(shares.values()) == pytest.approx(1)
    return model.card.describe(), shares


def use_recurrence(path):
    model = recurrence.RecurrenceModel.load(path)
    curve = model.answer(HER).curve
    assert curve is None or np.all((curve >= 0) & (curve <= 1))
    return model.card.describe(), curve is None or curve.tolist()


def use_microwave(path):
    model = microwave.load_model(path)
    shape = len(model.rig.channels), len(model.rig.frequencies_hz)
    signals = np.random.default_rng(0).normal(0, 1, shape) * model.card.levels[1] * 1j
    reference = signals / 9 if model.card.has_reference else None
    verdict = model.classify(microwave.MicrowaveScan(model.rig, signals, reference))
    return verdict.headline, verdict.as_json()


def use_evaluation(path):
    evaluation = microwave.load_evaluation(path)
    return opening(evaluation), as_text(tables(evaluation))


FILES = {
    "treatment.model": ("treatment model", use_treatment),
    "recurrence.model": ("recurrence model", use_recurrence),
    "microwave-ring.model": ("microwave model", use_microwave),
    "microwave-pair.model": ("microwave model", use_microwave),
    "microwave-pair.evaluation": ("microwave evaluation", use_evaluation),
}


@pytest.fixture(scope="module", params=FILES)
def shipped(request):
    kind, use = FILES[request.param]
    form = ArchiveFormat(kind, 1)
    return form, form.read(asset_path(f"models/{request.param}")), use


def spoil(data, node):
    """Replace or remove one value, at any depth."""
    key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    if isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4)) < 4:
        spoil(data, node[key])
    elif data.draw(st.integers(0, 4)) < 4:
        node[key] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        del node[key]


@given(data=st.data())
def test_a_file_with_one_part_spoilt_is_refused_or_still_answers(shipped, tmp_path_factory, data):
    form, archive, use = shipped
    header, arrays = copy.deepcopy(archive.header), dict(archive.arrays)
    if arrays and data.draw(st.booleans()):
        name = data.draw(st.sampled_from(list(arrays)))
        with np.errstate(all="ignore"):
            arrays[name] = data.draw(st.sampled_from(ARRAY_FAULTS))(arrays[name])
    else:
        spoil(data, header)
    path = tmp_path_factory.getbasetemp() / "spoilt.model"
    form.write(path, header, arrays)
    with suppress(InputError):
        json.dumps(use(path), allow_nan=False)
