"""Sources: reading each kind of scan and MRI labels, meshing them, the generic body, and report text."""

from pathlib import Path

from benchmarks.speed import inputs
from benchmarks.speed.trial import SIZES, command, job

SCAN_POINTS = dict(zip(SIZES, (20_000, 200_000, 2_000_000), strict=True))
CLOUD_POINTS = dict(zip(SIZES, (2_000, 20_000, 200_000), strict=True))
# Each voxel of 2 mm is split this often along x, y and z.
SPLITS = dict(zip(SIZES, ((1, 1, 1), (2, 2, 2), (5, 4, 4)), strict=True))
FORMATS = ("ply", "obj", "stl", "glb", "vtp", "xyz")
STANDING = ("left", "upright", "LPS", "mm")
SENTENCE = "Left breast, 2 o'clock, 5 cm from the nipple, 18 x 12 mm mass, 11 mm deep. Density B. "
TAPES = {
    "small: 1 length": "Notch to nipple, 22 cm",
    "usual: 8 lengths": "Notch to nipple: L 24.5 cm, R 23.5 cm\nNipple to fold: L 9 cm, R 8.5 cm\n"
    "Base width: L 14.5 cm, R 14 cm\nNipple to nipple 22 cm\nChest girth 86 cm",
}


def write_scan(count, path):
    """Two mounds on a curved chest, with a scanner's noise."""
    import numpy as np
    import trimesh

    from formats.surfaces import write_surface

    rows = round((count / 1.25) ** 0.5)
    x, z = np.meshgrid(np.linspace(-170, 170, count // rows), np.linspace(-150, 170, rows), indexing="ij")
    y = x**2 / 340 - 58 * (1 - ((np.abs(x) - 90) ** 2 + z**2) / 75**2).clip(0) ** 1.3
    points = np.dstack([x, y, z]).reshape(-1, 3) + np.random.default_rng(count).normal(0, 0.2, (x.size, 3))
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, rows, 1, 1, rows, rows + 1])).reshape(-1, 3)
    if path.suffix == ".xyz":
        np.savetxt(path, points, fmt="%.3f")
    elif path.suffix == ".vtp":
        write_surface(path, points, triangles)
    else:
        trimesh.Trimesh(points, triangles, process=False).export(path)
    return path


def write_labels(splits, path):
    """A generic body with muscle behind its breasts and a tumor in the left. Returns the number of voxels."""
    import numpy as np
    import SimpleITK

    from meshing.body import random_body
    from meshing.solid import voxels_inside

    body = random_body(np.random.default_rng(2027), 600)
    origin, shape = np.array([-240.0, -190, -470]), np.array([240, 190, 300])
    inside = voxels_inside(body.surface(), origin, 2.0, shape)[:, :130, 75:185]
    origin[2] += 2 * 75
    x, y, z = (low + 2 * steps for low, steps in zip(origin, np.indices(inside.shape), strict=True))
    tumor = body.landmarks_mm["left_nipple"] + [10, 30, 15]
    labels = inside.astype(np.uint8)
    labels[inside & (y > x**2 / 330 - 45)] = 2
    labels[(x - tumor[0]) ** 2 + (y - tumor[1]) ** 2 + (z - tumor[2]) ** 2 < 9**2] = 3
    for axis, times in enumerate(splits):
        labels = labels.repeat(times, axis)
    image = SimpleITK.GetImageFromArray(labels.T)
    image.SetSpacing([2 / times for times in splits])
    image.SetOrigin(origin)
    SimpleITK.WriteImage(image, path, useCompression=True)
    return labels.size


def reading(path):
    def step():
        from planner.source import read_source

        read_source(Path(path))

    return step


def reading_with_trimesh(path):
    """It too merges equal points."""

    def step():
        import trimesh

        trimesh.load(path)

    return step


def meshing(path, side, pose, axes, units, labels=None):
    def step():
        from planner import open_case

        open_case(path, side, pose, axes, units, labels=labels)

    return step


def fitting(path):
    def step():
        from formats.measurements import read_measurements
        from meshing.body import Measurements, fit_body

        fit_body(Measurements(**read_measurements(Path(path)))).surface()

    return step


def reading_report(times):
    def step():
        from planner.report_text import read_report

        read_report(SENTENCE * times)

    return step


def mesh_command(feature, size, source, *more):
    return command(
        feature, size, "mesh", *inputs.options(source), *more, "--out", source[0].with_name("out.vtu")
    )


def scan_trials(folder):
    for name, count in SCAN_POINTS.items():
        size = f"{name}: {count:,} points"
        for kind in FORMATS:
            path = write_scan(count, folder / f"scan.{kind}")
            yield job(f"Read {kind.upper()}", "Python", size, reading, path, repeats=1)
            if name == "usual" and kind != "vtp":
                yield job(f"Read {kind.upper()}", "trimesh", size, reading_with_trimesh, path, repeats=1)
            if kind == "ply":
                yield job("Mesh a chest, PLY", "Python", size, meshing, path, *STANDING, repeats=1)
            if kind == "ply" or (name == "tenfold" and kind in ("obj", "stl")):
                yield mesh_command(f"Mesh a chest, {kind.upper()}", size, (path, *STANDING))
            path.unlink()


def label_trials(folder):
    roles = "tissue=1 muscle=2 malignant=3"
    for name, splits in SPLITS.items():
        for kind, suffix in {"NRRD": "nrrd", "NIfTI": "nii.gz", "MetaImage": "mha"}.items():
            if name == "usual" or kind == "NRRD":
                path = folder / f"labels.{suffix}"
                size = f"{name}: {write_labels(splits, path) / 1e6:.0f} million voxels"
                yield job(f"Read {kind}", "Python", size, reading, path, repeats=1)
        source = folder / "labels.nrrd", *STANDING
        yield job("Mesh an MRI", "Python", size, meshing, *source, roles, repeats=int(name != "tenfold"))
        yield mesh_command("Mesh an MRI", size, source, "--labels", roles)


def trials(folder):
    for name, count in CLOUD_POINTS.items():
        source, size = inputs.cloud(folder, count, 700), f"{name}: {count:,} points"
        yield job("Mesh a cloud", "Python", size, meshing, *source, repeats=1)
        yield mesh_command("Mesh a cloud", size, source)
    yield from scan_trials(folder)
    yield from label_trials(folder)
    yield command("Generic body", "a volume", "body", "--volume", 500, "--out", folder / "body.vtp")
    for size, text in TAPES.items():
        (tape := folder / "tape.txt").write_text(text)
        yield job("Generic body", "Python", size, fitting, tape, repeats=1)
        yield command("Generic body", size, "body", "--measurements", tape, "--out", folder / "body.vtp")
    for name, times in zip(SIZES, (1, 20, 200), strict=True):
        yield job(
            "Report text", "Python", f"{name}: {len(SENTENCE) * times:,} characters", reading_report, times
        )
