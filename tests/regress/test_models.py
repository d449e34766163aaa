import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assets import asset_path
from formats.errors import InputError
from meshing.triangles import area_vectors
from regress import corrector, paper_model
from regress.models import MODEL_FORMAT, SHIPPED, load_model, save_model, train
from regress.paper_features import FEATURE_NAMES, paper_features, standing_cylinder
from regress.regressor import without_flips
from simulate.operation import SIMULATOR_VERSION


@pytest.fixture(scope="module")
def case(small_cohort):
    return small_cohort.cases_of(2)[0]


def test_the_papers_23_features_measure_the_distance_to_the_solid_cylinder(case):
    features = paper_features(case.site, case.excision)
    assert features.shape[1] == len(FEATURE_NAMES) == 23
    np.testing.assert_allclose(features[:, :3].mean(axis=0), 0, atol=1e-9)
    assert np.all(features[:, 10:].sum(axis=1) == 4)
    base, axis, length, radius = standing_cylinder(case.site, case.excision)
    across = np.linalg.svd(axis[None])[2][1:]
    h, r, a = (
        v.ravel()
        for v in np.meshgrid(
            np.linspace(0, length, 70), np.linspace(0, radius, 20), np.linspace(0, 6.28, 120)
        )
    )
    solid = base + np.outer(h, axis) + np.column_stack([r * np.cos(a), r * np.sin(a)]) @ across
    nodes = case.site.prepared.poses_mm["upright"][::60]
    brute = [np.linalg.norm(solid - node, axis=1).min() for node in nodes]
    np.testing.assert_allclose(features[::60, FEATURE_NAMES.index("distance")], brute, atol=1)


@pytest.mark.parametrize("kind", SHIPPED)
def test_a_trained_model_beats_no_change_on_a_new_patient_and_survives_saving(
    small_cohort, case, tmp_path, monkeypatch, kind
):
    for module in (corrector, paper_model):
        monkeypatch.setattr(module, "_MOST_ROWS", 4000)
    model = train(small_cohort, kind, small_cohort.patients[:2])
    save_model(model, tmp_path / "own.model")
    fitted, loaded = (
        m.predict(case.site, case.excision).displacement_mm
        for m in (model, load_model(tmp_path / "own.model"))
    )
    np.testing.assert_array_equal(fitted, loaded)
    truth = case.displacement_mm[case.site.prepared.breast.skin_nodes]
    assert np.linalg.norm(fitted - truth, axis=1).mean() < np.linalg.norm(truth, axis=1).mean()


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_models_were_fitted_to_this_simulator_on_generated_shapes(name):
    card = load_model(name).card
    assert (card["kind"], card["simulator_version"]) == (name, SIMULATOR_VERSION)
    assert card["cohort"]["shapes_from"] == "generated"
    assert card["cases"] >= 288


def test_all_shipped_models_together_take_25_mb_at_most():
    assert sum(path.stat().st_size for path in asset_path("models").iterdir()) <= 25e6


def test_a_cut_off_or_foreign_model_is_refused(tmp_path):
    model, path = load_model("paper"), tmp_path / "x.model"
    path.write_bytes(asset_path("models/shape-paper.model").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
    MODEL_FORMAT.write(path, model.card, {})
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@given(st.integers(0, 1000))
def test_a_rough_displacement_is_smoothed_until_no_triangle_is_flipped(case, seed):
    skin = case.site.prepared.skin()
    moved = skin.points_mm + without_flips(
        skin, np.random.default_rng(seed).normal(0, 4, skin.points_mm.shape)
    )
    assert (
        np.sum(
            area_vectors(moved, skin.triangles) * area_vectors(skin.points_mm, skin.triangles), axis=1
        ).min()
        > 0
    )
