import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshing.breast import Breast
from meshing.chest_wall import ChestWall
from meshing.mesher import mesh_cloud
from meshing.nearest import nearest_on_surface
from meshing.solid import Region
from meshing.triangles import edges_with_counts, tetrahedron_volumes


@pytest.fixture(scope="module")
def breast(cloud_cases):
    return cloud_cases["left"].breast


@given(st.floats(110, 160), st.floats(75, 105), st.integers(0, 100))
def test_the_wall_fits_an_elliptic_trunk_and_its_plan_leads_back_to_each_point(half_width, depth, seed):
    rng, origin = np.random.default_rng(seed), np.array([3.0, 40, -70])
    angles, levels = rng.uniform([0, -120], [1.8, 120], (400, 2)).T
    points = origin + np.c_[half_width * np.sin(angles), -depth * np.cos(angles), levels]
    wall = ChestWall.fitted(origin, points, np.ones(len(points)))
    assert np.abs(wall.height_mm(points)).mean() < 2
    np.testing.assert_allclose(wall.point_mm(wall.plan_mm(points), wall.height_mm(points)), points, atol=1e-9)


def test_the_breast_keeps_its_volume_and_skin_and_the_flank_is_no_part_of_it(breast, generated_cloud):
    alone = mesh_cloud(generated_cloud, "left", "prone")
    half = breast.half_chest
    assert breast.volume_ml == pytest.approx(alone.volume_ml, rel=0.002)
    assert half.volume_ml > breast.volume_ml + 500
    assert nearest_on_surface(alone.skin, breast.skin.points_mm).distance_mm.mean() < 0.7
    assert np.array_equal(half.skin_nodes[: len(breast.skin_nodes)], breast.skin_nodes)
    assert tetrahedron_volumes(half.nodes_mm, half.tetrahedra).min() > 0
    assert not breast.held[: len(breast.nodes_mm)].any()


def test_the_flank_reaches_behind_her_side_and_is_coarser_than_the_breast(breast):
    half = breast.half_chest
    edges = edges_with_counts(half.faces_of(Region.SKIN))[0]
    lengths = np.linalg.norm(np.subtract(*half.nodes_mm[edges.T]), axis=1)
    is_behind = half.nodes_mm[edges[:, 0], 1] > half.wall.origin_mm[1]
    assert lengths[is_behind].mean() > 1.5 * lengths[(edges < len(breast.skin_nodes)).all(axis=1)].mean()


def test_a_right_breast_gets_the_mirror_image_of_a_left_ones_half_chest(cloud_cases):
    left, right = (cloud_cases[side].breast for side in ("left", "right"))
    np.testing.assert_allclose(right.mirrored().half_chest.nodes_mm, left.half_chest.nodes_mm, atol=1e-6)
    assert np.array_equal(left.held, right.held)


def test_a_stored_breast_that_is_not_the_core_of_its_half_chest_is_refused(breast):
    arrays = breast.to_arrays("b")
    assert Breast.from_arrays(arrays, "b").half_chest.volume_ml == breast.half_chest.volume_ml
    with pytest.raises(ValueError, match="core"):
        Breast.from_arrays(arrays | {"b.nodes_mm": breast.nodes_mm + 1}, "b")
