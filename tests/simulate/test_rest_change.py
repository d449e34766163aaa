from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshing.solid import Region
from meshing.triangles import tetrahedron_volumes, unit
from simulate.operations.rest_change import RestChange, Tuck
from simulate.solver.pins import Pins
from simulate.solver.skin import Skin


@pytest.fixture(scope="module")
def lying(cloud_cases):
    """A breast whose shape on the table is its unloaded one, so that a direction means the same in both."""
    prepared = cloud_cases["left"].site("A").prepared
    return replace(prepared, half_chest_mm=prepared.half_chest_mm | {"supine": prepared.unloaded_mm})


def squeezed(points, direction, loss):
    return points - loss * np.outer(points @ direction, direction)


@given(st.integers(0, 1000), st.floats(0.05, 0.7))
def test_tissue_tucked_along_a_direction_is_free_of_stress_when_squeezed_along_it(lying, seed, loss):
    directions, tetrahedra = (
        np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0],
        lying.breast.simulated.tetrahedra,
    )
    body, ones = replace(lying.standing_body, weight_pa_mm=(0.0, 0.0, 0.0)), np.ones(len(tetrahedra))
    tucks = tuple(
        Tuck.of(lying, tetrahedra, each * ones, n) for each, n in zip((loss, 0.2), directions, strict=False)
    )
    tissue = replace(RestChange((1 - loss) * 0.8 * ones, ones, np.ones(1), tucks).applied_to(body), terms=())
    natural = squeezed(squeezed(lying.unloaded_mm, directions[0], loss), directions[1], 0.2)
    shrunk_evenly = lying.unloaded_mm * np.cbrt((1 - loss) * 0.8)
    assert abs(tissue.energy(natural)[0]) < 1e-6 * tissue.energy(shrunk_evenly)[0]
    assert tetrahedron_volumes(natural, tetrahedra).min() > 0


def test_tucked_skin_is_stretched_by_just_what_was_taken(lying):
    triangles, body = lying.breast.simulated.faces_of(Region.SKIN), lying.standing_body
    first = np.arange(len(triangles)) == 0
    along = unit(np.subtract(*lying.unloaded_mm[triangles[0, :2]]))
    tuck = Tuck.of(lying, triangles, 0.2 * first, along)
    tucked = RestChange(np.ones(1), np.ones(1), np.ones(1), (), (tuck,)).applied_to(body).term(Skin)
    alone = replace(body.term(Skin), triangles=triangles[:1])
    rest, scratch = lying.unloaded_mm, np.zeros_like(lying.unloaded_mm)
    expected = alone.add_gradient(squeezed(rest, along, 0.2), rest, scratch)
    assert tucked.add_gradient(rest, rest, scratch) == pytest.approx(expected, rel=1e-6)


def test_pins_pull_with_the_slope_of_their_energy():
    rng = np.random.default_rng(0)
    points, step = rng.normal(size=(2, 5, 3))
    pins, gradient = Pins(np.array([1, 3]), rng.normal(size=(2, 3)), np.array([2.0, 5.0])), np.zeros((5, 3))
    pins.add_gradient(points, points, gradient)
    ahead, behind = (pins.add_gradient(points, points + h * step, np.zeros((5, 3))) for h in (1e-4, -1e-4))
    assert (ahead - behind) / 2e-4 == pytest.approx(np.sum(gradient * step))
