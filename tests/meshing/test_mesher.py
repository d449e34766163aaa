import os
import subprocess
import sys
import time

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from formats.errors import Cancelled, InputError
from meshing import isolated
from meshing.breast import Breast, as_left
from meshing.isolated import run_isolated
from meshing.mesher import mesh_cloud, with_nipple
from meshing.nearest import attach_to_tetrahedra, nearest_on_surface
from meshing.remeshing import tetrahedra_in
from meshing.scan import Surface
from meshing.solid import Region
from meshing.triangles import area_vectors, boundary_faces, edges_with_counts, tetrahedron_volumes, unit


def half_ellipsoid(radii, count=3000):
    """A dome that points forward, closed by a flat back."""
    rng = np.random.default_rng(0)
    dome = unit(rng.normal(size=(2 * count // 3, 3)))
    dome[:, 1] = -np.abs(dome[:, 1])
    angle, reach = rng.uniform(0, 2 * np.pi, count // 3), np.sqrt(rng.uniform(size=count // 3))
    return (
        np.vstack([dome, np.column_stack([reach * np.cos(angle), 0 * angle, reach * np.sin(angle)])]) * radii
    )


def test_a_dome_with_strays_and_duplicates_gets_its_exact_volume_and_summit():
    cloud = half_ellipsoid([60, 70, 75])
    strays = [[200, 0, 0], [0, -150, 90], [-140, 60, 0]]
    breast = mesh_cloud(np.vstack([cloud, cloud[:500], strays]), "left", "prone")
    assert breast.volume_ml == pytest.approx(2 / 3 * np.pi * 60 * 70 * 75 / 1000, rel=0.02)
    assert np.linalg.norm(breast.nipple_mm - [0, -70, 0]) < 4
    assert np.abs(breast.nodes_mm[breast.faces_of(Region.CHEST_WALL)][..., 1]).mean() < 1
    assert breast.nodes_mm[breast.anchored, 1].min() > -12


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_mesh_is_closed_sound_and_labelled(generated_cloud, cloud_cases, side):
    def facing(breast, region):
        return unit(area_vectors(breast.nodes_mm, breast.faces_of(region)))[:, 1]

    alone, joined = mesh_cloud(generated_cloud * as_left(side), side, "prone"), cloud_cases[side].breast
    for breast in (alone, joined):
        assert breast.volume_ml == pytest.approx(700, rel=0.02)
        assert tetrahedron_volumes(breast.nodes_mm, breast.tetrahedra).min() > 0
        assert np.all(edges_with_counts(breast.faces)[1] == 2)
        assert facing(breast, Region.SKIN).mean() < -0.3
        assert facing(breast, Region.CHEST_WALL).mean() > 0.8
    assert np.abs(facing(alone, Region.CUT)).mean() < 0.35
    # In a half chest the cut is no smooth band: it is the faces that the breast shares with the flank.
    flank = boundary_faces(joined.half_chest.tetrahedra[len(joined.tetrahedra) :])
    cut, own, flanks = (
        set(map(frozenset, each)) for each in (joined.faces_of(Region.CUT), joined.faces, flank)
    )
    assert cut == own & flanks


def test_a_real_cloud_meshes_to_its_listed_volume(real_data):
    breast = mesh_cloud(np.loadtxt(real_data / "breast-clouds" / "exam55_right.xyz"), "right", "prone")
    assert breast.volume_ml == pytest.approx(975.2, rel=0.02)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda cloud: cloud[:0], "too few points"),
        (lambda cloud: cloud * [1, 0, 1], "flat"),
        (lambda cloud: np.vstack([cloud, [np.nan, 0, 0]]), "not finite"),
        (lambda cloud: cloud / 1000, "units"),
        (lambda cloud: cloud[cloud[:, 2] < 10], "cut off"),
    ],
)
def test_a_cloud_that_is_no_whole_breast_is_refused_by_its_cause(generated_cloud, spoil, cause):
    with pytest.raises(InputError, match=cause):
        mesh_cloud(spoil(generated_cloud[::3]), "left", "prone")


def test_a_nipple_far_from_the_skin_is_refused(cloud_cases):
    breast = cloud_cases["left"].breast
    with pytest.raises(InputError, match="from the skin of the left breast"):
        with_nipple(breast, breast.nipple_mm * [-1, 1, 1])


def test_a_stored_mesh_that_names_a_missing_node_is_refused(cloud_cases):
    arrays = cloud_cases["left"].breast.to_arrays("b")
    assert Breast.from_arrays(arrays, "b").volume_ml == cloud_cases["left"].breast.volume_ml
    with pytest.raises(ValueError, match="missing point"):
        Breast.from_arrays(arrays | {"b.tetrahedra": arrays["b.tetrahedra"] + 1}, "b")


def test_a_crash_in_the_child_becomes_a_refusal():
    with pytest.raises(InputError, match="mesher stopped"):
        run_isolated(os._exit, 139)


def test_a_surface_that_crosses_itself_leaves_no_file_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ball = trimesh.creation.icosphere(2)
    points = np.array(ball.vertices)
    points[0] *= -1.5
    assert run_isolated(tetrahedra_in, Surface(points, np.array(ball.faces)), 100.0) is None
    assert not list(tmp_path.iterdir())


def test_loading_the_code_for_sources_loads_no_heavy_library():
    code = "import sys, planner.source, meshing.mesher; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {
        "scipy.sparse",
        "scipy.spatial",
        "scipy.ndimage",
        "scipy.interpolate",
        "vtkmodules",
        "trimesh",
        "numba",
    }
    assert not loaded & heavy


def test_a_hanging_child_is_stopped_by_the_time_limit_or_by_cancelling(monkeypatch):
    def cancel(fraction, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        run_isolated(time.sleep, 600, progress=cancel)
    monkeypatch.setattr(isolated, "TIME_LIMIT_S", 0.3)
    with pytest.raises(InputError, match="took over"):
        run_isolated(time.sleep, 600)


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_the_nearest_point_on_a_surface_is_the_one_trimesh_finds(seed, count):
    rng = np.random.default_rng(seed)
    corners, points = rng.normal(size=(count, 3, 3)), 2 * rng.normal(size=(20, 3))
    found = nearest_on_surface(Surface(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)), points)
    expected = [
        np.linalg.norm(
            trimesh.triangles.closest_point(corners, np.tile(point, (count, 1))) - point, axis=1
        ).min()
        for point in points
    ]
    np.testing.assert_allclose(found.distance_mm, expected, atol=1e-9)


@given(st.integers(0, 10_000))
def test_an_attached_point_follows_an_affine_motion(cloud_cases, seed):
    breast, rng = cloud_cases["left"].breast, np.random.default_rng(seed)
    point = rng.dirichlet(np.ones(4)) @ breast.nodes_mm[rng.choice(breast.tetrahedra)]
    attachment = attach_to_tetrahedra(breast.nodes_mm, breast.tetrahedra, point[None])
    motion = rng.normal(size=(3, 3))
    assert attachment.weights.min() > -1e-9
    np.testing.assert_allclose(attachment.at(breast.nodes_mm @ motion)[0], point @ motion, atol=1e-6)
