import json

import numpy as np
import pytest
import pyvista as pv

from cli.main import main
from formats.volumes import read_label_volume
from planner import open_case

POSES = ("prone", "supine", "upright")


def run(*arguments):
    return main(list(map(str, arguments)))


def test_poses_writes_the_breast_three_times_with_its_nipple_and_tumor(
    kept_case_path, kept_consultation, tmp_path
):
    for _ in range(2):  # The second run replaces the first.
        assert run("poses", kept_case_path, "--out", tmp_path) == 0
    figures = json.loads((tmp_path / "poses.json").read_text())
    assert set(figures) == set(POSES)
    for pose in POSES:
        skin = pv.read(tmp_path / f"{pose}.vtp")
        assert np.linalg.norm(skin.points - figures[pose]["nipple_mm"], axis=1).min() < 6
        assert skin.field_data["SHAPE"] == ["scanned" if pose == "upright" else "simulated"]
        # An 18 mm tumor with its 10 mm margin.
        assert figures[pose]["specimen_length_mm"] > 38
    np.testing.assert_allclose(
        pv.read(tmp_path / "upright.vtp").points, kept_consultation.current.pre.points_mm, atol=1e-4
    )
    assert figures["supine"]["tumor_to_wall_mm"] < figures["prone"]["tumor_to_wall_mm"]


def test_without_a_tumor_there_is_only_the_nipple_and_a_users_file_is_safe(tmp_path, capsys):
    assert run("body", "--volume", 300, "--out", tmp_path / "body.vtp") == 0
    command = ["poses", tmp_path / "body.vtp", "--side", "right", "--density", "C", "--out", tmp_path]
    (tmp_path / "prone.vtp").write_text("mine")
    assert run(*command) == 2
    assert "in the way" in capsys.readouterr().err
    (tmp_path / "prone.vtp").unlink()
    assert run(*command) == 0
    assert set(json.loads((tmp_path / "poses.json").read_text())["supine"]) == {"nipple_mm", "simulated"}


def test_labelled_gland_is_a_material_of_its_own_and_proposes_the_density(real_data, tmp_path):
    path = real_data / "mri-labels" / "exam15_detailed.mha"
    side = "left"
    volume, case = read_label_volume(path), open_case(path, side, "prone")
    breast = case.breast
    grid = pv.UnstructuredGrid({pv.CellType.TETRA: breast.tetrahedra}, breast.nodes_mm)
    voxels = np.argwhere((volume.labels != 0) & (volume.labels != -1))[::23]
    inside = grid.find_containing_cell(volume.positions_mm(voxels)) >= 0
    assert breast.gland_share == pytest.approx(
        np.mean(np.isin(volume.labels[tuple(voxels[inside].T)], (-4, -3, 1, 2, 3, 4))), abs=0.03
    )
    shear = case.site("B").prepared.standing_body.stiffening[: len(breast.gland)]
    # Table 2 of the shape paper: a c1 of 120 Pa for gland, and 80 Pa for fat.
    assert shear[breast.gland == 1].mean() / shear[breast.gland == 0].mean() == pytest.approx(1.5, rel=0.02)

    assert (
        run(
            "predict",
            path,
            "--side",
            side,
            "--pose",
            "prone",
            "--quadrant",
            "UOQ",
            "--size",
            "small",
            "--out",
            tmp_path,
        )
        == 0
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["plan"]["density"] == "ABCD"[int(4 * summary["gland_share"])]
