from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshing.solid import Region
from meshing.triangles import tetrahedron_volumes
from simulate.estimate import estimate_terms
from simulate.operation import USUAL_HEALING, operate
from simulate.operations.excision import excise
from simulate.operations.technique import Surgery
from simulate.solver import equilibrium
from simulate.solver.equilibrium import NotConverged


@pytest.fixture(scope="module")
def site(cloud_cases):
    return cloud_cases["left"].site("A")


def surgery_in(site, quadrant="UOQ", percent=7.5, **options):
    points, weights = site.tissue_in(quadrant)
    return Surgery(weights @ points, percent, **options)


def skin_change(site, surgery):
    prepared = site.prepared
    return (operate(prepared, excise(site, surgery)) - prepared.poses_mm["upright"])[
        prepared.breast.skin_nodes
    ]


def mean_length(vectors):
    return np.linalg.norm(vectors, axis=1).mean()


def volume_ml(site, nodes):
    return tetrahedron_volumes(nodes, site.prepared.breast.tetrahedra).sum() / 1000


@given(st.integers(0, 10_000), st.floats(1, 25))
def test_the_cylinder_holds_the_asked_share_wherever_it_is(site, seed, percent):
    tumor_mm = np.random.default_rng(seed).choice(site.samples_mm.reshape(-1, 3))
    excision = excise(site, Surgery(tumor_mm, percent))
    assert excision.percent == pytest.approx(percent, abs=0.01)
    assert excision.wound @ site.volumes_mm3 / 1000 == pytest.approx(excision.volume_ml)


def test_the_cylinder_runs_from_muscle_to_skin_with_a_cylinders_volume(site):
    excision = excise(site, Surgery(site.samples_mm.mean(axis=(0, 1)), reach_mm=15))
    ends = site.ends_along(excision.surgery.tumor_mm, excision.specimens[0].axis)
    breast = site.prepared.breast
    assert np.isin(ends.nodes[0], breast.faces_of(Region.CHEST_WALL)).all()
    assert np.isin(ends.nodes[1], breast.skin_nodes).all()
    length_mm = np.linalg.norm(np.subtract(*ends.at(site.nodes_mm)))
    assert excision.volume_ml == pytest.approx(np.pi * 15**2 * length_mm / 1000, rel=0.06)


def test_no_excision_gives_no_change(site):
    assert np.abs(skin_change(site, surgery_in(site, percent=0))).max() < 0.02


def test_larger_excisions_move_more_and_denser_breasts_less(site, cloud_cases):
    small, medium, large = (mean_length(skin_change(site, surgery_in(site, percent=p))) for p in (5, 7.5, 10))
    assert small < medium < large
    dense = cloud_cases["left"].site("D")
    assert mean_length(skin_change(dense, surgery_in(dense))) < medium


@pytest.mark.parametrize("radiotherapy", [False, True])
def test_the_breast_loses_the_volume_that_healing_takes(site, radiotherapy):
    healed = operate(site.prepared, excise(site, surgery_in(site, percent=10, radiotherapy=radiotherapy)))
    left = 0.9 * (0.85 if radiotherapy else 1) + 0.1 * USUAL_HEALING.wound_volume(12)
    assert volume_ml(site, healed) / volume_ml(site, site.prepared.poses_mm["upright"]) == pytest.approx(
        left, abs=0.01
    )


def test_moving_the_tumor_by_a_millimetre_never_makes_the_surface_jump(site):
    start = surgery_in(site, "LOQ")
    shapes = [
        skin_change(site, replace(start, tumor_mm=start.tumor_mm + np.array([0.6, 0, 0.8]) * k))
        for k in range(6)
    ]
    steps = np.diff(shapes, axis=0)
    assert np.linalg.norm(steps, axis=2).max() < 1.5
    assert np.linalg.norm(np.diff(steps, axis=0), axis=2).max() < 0.5


def test_the_quick_estimate_is_exact_for_a_slight_wound(site):
    surgery = surgery_in(site, months=0.3)
    estimate = estimate_terms(site.prepared, excise(site, surgery))[0].sum(axis=0)[
        site.prepared.breast.skin_nodes
    ]
    exact = skin_change(site, surgery)
    assert mean_length(estimate - exact) < 0.03 * mean_length(exact)


def test_a_solve_that_does_not_converge_gives_no_shape(site, monkeypatch):
    monkeypatch.setattr(equilibrium, "_FINE_STEPS", 1)
    monkeypatch.setattr(equilibrium, "_MOST_FINAL_ROUNDS", 1)
    with pytest.raises(NotConverged, match="no shape is shown"):
        operate(site.prepared, excise(site, surgery_in(site)))
