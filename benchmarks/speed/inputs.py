"""Generated scans for the consultation's trials, from seeds that nothing was tuned on."""

import subprocess

from benchmarks.speed.trial import BREASTPLAN

PLAN = ["--density", "B", "--clock", "2", "--from-nipple", "30", "--excised-percent", "8"]


def cloud(folder, points, volume_ml):
    """A closed cloud of one prone breast. Returns the arguments of `open_case`."""
    import numpy as np

    from regress.shapes import generated_breast

    breast = generated_breast(np.random.default_rng(points + 2027), volume_ml, "left", "prone")
    path = _sampled(
        breast.nodes_mm + np.array([80, 0, 0]), breast.faces, points, folder / f"cloud-{points}.ply"
    )
    return path, "left", "prone", "LPS", "mm"


def torso(folder, points):
    """The front of a standing chest, as a scanner sees it."""
    import numpy as np

    from meshing.body import random_body
    from meshing.triangles import area_vectors, unit

    body = random_body(np.random.default_rng(points + 2027), 600).surface()
    seen = unit(area_vectors(body.points_mm, body.triangles))[:, 1] < 0.5
    path = _sampled(body.points_mm, body.triangles[seen], points, folder / f"torso-{points}.ply")
    return path, "left", "upright", "LPS", "mm"


def options(source):
    path, side, pose, axes, units = source
    return [str(path), "--side", side, "--pose", pose, "--axes", axes, "--units", units]


def saved_case(source):
    folder = source[0].with_suffix("")
    command = [BREASTPLAN, "predict", *options(source), *PLAN, "--simulate", "--out", folder]
    subprocess.run(command, check=True, capture_output=True)
    return folder / "case.breastplan"


def _sampled(points_mm, triangles, count, path):
    import numpy as np
    import trimesh

    points = trimesh.sample.sample_surface(trimesh.Trimesh(points_mm, triangles), count, seed=count)[0]
    trimesh.PointCloud(points + np.random.default_rng(count).normal(0, 0.15, points.shape)).export(path)
    return path
