import json

import numpy as np
import pandas as pd
import pytest
import pyvista as pv
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from cli.main import main
from formats.errors import InputError
from formats.geometry import Geometry, read_geometry
from formats.surfaces import write_surface
from planner.comparison import compare, compare_files


def sphere(radius_mm):
    mesh = trimesh.creation.icosphere(3, radius_mm)
    return Geometry(np.array(mesh.vertices), np.array(mesh.faces))


def sheet(count, reach_mm, height):
    plane = pv.Plane(
        i_size=2 * reach_mm, j_size=2 * reach_mm, i_resolution=count, j_resolution=count
    ).triangulate()
    x, y = np.array(plane.points, float).T[:2]
    return Geometry(np.column_stack([x, y, height(x, y)]), np.array(plane.regular_faces))


def test_spheres_about_one_centre_lie_their_radii_apart():
    summary = compare(sphere(53), sphere(50)).summary()
    for name in ("p2p", "global_a_to_b", "global_b_to_a", "surface_a_to_b", "surface_b_to_a"):
        assert summary[name]["mean_mm"] == pytest.approx(3, abs=0.02)
    assert summary["hausdorff_mm"] == pytest.approx(3)


def test_a_shifted_sphere_lies_half_its_shift_away_on_average():
    moved = Geometry(sphere(50).points + np.array([4, 0, 0]), sphere(50).triangles)
    summary = compare(moved, sphere(50)).summary()
    assert summary["p2p"]["mean_mm"] == pytest.approx(4)
    assert summary["surface_a_to_b"]["mean_mm"] == pytest.approx(2, abs=0.05)
    assert summary["surface_a_to_b"]["p95_mm"] == pytest.approx(0.95 * 4, abs=0.15)
    assert summary["hausdorff_mm"] == pytest.approx(4, abs=0.05)


def test_the_distance_to_a_tilted_plane_grows_with_the_sine_of_its_tilt():
    flat, tilted = sheet(10, 40, lambda x, y: 0 * x), sheet(3, 90, lambda x, y: x * np.tan(0.2))
    distances = compare(flat, tilted).distances_mm
    np.testing.assert_allclose(distances["surface_a_to_b"], -flat.points[:, 0] * np.sin(0.2), atol=1e-9)
    assert "p2p" not in distances


def test_clouds_with_equal_counts_correspond_only_when_the_user_says_so():
    a, b = Geometry(sphere(50).points), Geometry(sphere(52).points)
    assert compare(a, b).summary()["p2p"] is None
    assert compare(sphere(50), Geometry(b.points, sphere(50).triangles[::-1, ::-1])).summary()["p2p"] is None
    assert compare(a, b, paired=True).summary()["p2p"]["max_mm"] == pytest.approx(2)
    with pytest.raises(InputError, match="cannot be paired"):
        compare(a, Geometry(b.points[1:]), paired=True)


@pytest.mark.parametrize("kind", ["same triangles", "cloud on surface", "cloud on cloud"])
def test_alignment_undoes_a_rigid_move(kind):
    fixed = sheet(40, 60, lambda x, y: 40 * np.exp(-(x**2) / 900 - (y - x / 2) ** 2 / 400) + 500)
    turn = Rotation.from_rotvec(np.radians(8) * np.array([0.6, 0, 0.8]))
    moved = Geometry(
        turn.apply(fixed.points) + np.array([9, -4, 6]), fixed.triangles if kind == "same triangles" else None
    )
    found = compare(moved, Geometry(fixed.points) if kind == "cloud on cloud" else fixed, align=True)
    np.testing.assert_allclose(found.a.points, fixed.points, atol=0.05)
    assert found.alignment["turn_degrees"] == pytest.approx(8, abs=0.05)


def test_the_same_triangles_with_a_spare_point_do_not_correspond():
    spare = Geometry(np.vstack([sphere(50).points, [0, 0, 0]]), sphere(50).triangles)
    assert compare(spare, sphere(50)).summary()["p2p"] is None


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=6), st.booleans(), st.booleans())
def test_degenerate_shapes_give_finite_distances_or_a_refusal(points, paired, with_triangle):
    a = Geometry(30.0 * np.array(points))
    b = Geometry(a.points + 1, np.array([[0, 1, 2]]) % len(points) if with_triangle else None)
    try:
        assert json.dumps(compare(a, b, paired, align=True).summary(), allow_nan=False)
    except InputError as refusal:
        assert "align" in str(refusal)


def test_headers_bring_both_files_into_one_frame(tmp_path):
    shape = sheet(6, 60, lambda x, y: x * y / 99 + x)
    write_surface(tmp_path / "a.ply", shape.points, shape.triangles)
    in_ras_metres = shape.points * [-1e-3, -1e-3, 1e-3]
    write_surface(tmp_path / "b.vtp", in_ras_metres, shape.triangles, fields={"SPACE": "RAS", "UNITS": "m"})
    np.savetxt(tmp_path / "c.xyz", in_ras_metres)
    assert compare_files(tmp_path / "a.ply", tmp_path / "b.vtp").summary()["p2p"]["max_mm"] < 1e-4
    assert "Check the units" in compare_files(tmp_path / "a.ply", tmp_path / "c.xyz").notes[0]
    told = compare_files(tmp_path / "a.ply", tmp_path / "c.xyz", axes="ras", units="m")
    assert told.summary()["hausdorff_mm"] < 1e-4


def test_the_command_prints_json_and_writes_coloured_shapes_and_tables(tmp_path, capsys):
    write_surface(tmp_path / "a.stl", sphere(50).points, sphere(50).triangles)
    np.savetxt(tmp_path / "b.xyz", sphere(52).points)
    files = [str(tmp_path / name) for name in ("a.stl", "b.xyz")]
    assert main(["compare", *files, "--json", "--out", str(tmp_path / "out")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["p2p"] is None
    assert printed["global_b_to_a"]["mean_mm"] == pytest.approx(2, abs=1e-4)
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out" / "b_to_a.csv")["surface_b_to_a_mm"], 2, atol=1e-3
    )
    assert pv.read(tmp_path / "out" / "a_to_b.vtp")["RGB"].shape == (642, 3)
    assert len(read_geometry(tmp_path / "out" / "b_to_a.vtp").points) == 642
    assert main(["compare", files[0], str(tmp_path / "absent.ply")]) == 2
