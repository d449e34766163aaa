"""Small files that claim or unpack to gigabytes, read under a cap on memory, processor time and disk."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

CAPPED = """
import json, resource, sys
from pathlib import Path
for name, cap in {"AS": 2 << 30, "CPU": 20, "FSIZE": 8 << 20}.items():
    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (cap, cap))
from formats.archive import ArchiveFormat
from formats.errors import InputError
from planner.source import read_source
answers = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        (ArchiveFormat("case", 1).read if path.suffix == ".breastplan" else read_source)(path)
        answers[path.name] = "read"
    except InputError as refusal:
        answers[path.name] = str(refusal)
print(json.dumps([answers, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss]))
"""
PLY = "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\n{}end_header\n\0\0\0\0\3"
VTP = '<VTKFile type="PolyData"><PolyData>{}</PolyData></VTKFile>'
VTK = "# vtk DataFile Version 3.0\na\nASCII\nDATASET POLYDATA\nPOINTS {} float\n0 0 0\n{}\n"


def nrrd(side, kind="uchar"):
    return (
        f"NRRD0004\ntype: {kind}\ndimension: 3\nsizes: {side} {side} {side}\nspace: LPS\n"
        "space directions: (1,0,0) (0,1,0) (0,0,1)\nendian: little\nencoding: raw\n\n"
    ).encode()


def nifti(side):
    header = bytearray(352)
    struct.pack_into("<i36x8h14x2h2x4f16xf", header, 0, 348, 3, *[side] * 3, *[1] * 4, 2, 8, *[1] * 4, 352)
    header[252], header[268:272], header[344:347] = 1, struct.pack("<f", -0.5), b"n+1"
    return bytes(header)


def glb(accessors, nodes):
    meshes = [{"primitives": [{"attributes": {"POSITION": 0}}]}]
    accessors = [{"count": count, "componentType": 5126, "type": "VEC3"} for count in accessors]
    scene = {"accessors": accessors, "bufferViews": [], "meshes": meshes, "nodes": [{"mesh": 0}] * nodes}
    text = json.dumps(scene).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


def gzipped(data):
    return zlib.compress(data, wbits=31)


FILES = {
    "points.ply": (PLY.format(4 * 10**9, "").encode(), "limit"),
    "faces.ply": (PLY.format(1, f"element face {10**12}\nproperty list uchar int a\n").encode(), "promises"),
    "faces.stl": (bytes(80) + b"\xff" * 54, "limit"),
    "points.xyz": (b"4000000000\n1 2 3\n", "promises"),
    "points.glb": (glb([4 * 10**9], 1), "limit"),
    "normals.glb": (glb([3, 4 * 10**9], 1), "promises"),
    "copies.glb": (glb([30_000], 1000), "limit"),
    "late.vtp": (VTP.format(" " * 70_000 + '<Piece NumberOfPoints="4000000000"/>').encode(), "limit"),
    "faces.vtp": (VTP.format('<Piece NumberOfPoints="3" NumberOfPolys="4000000000"/>').encode(), "limit"),
    "points.vtk": (VTK.format(4 * 10**9, "").encode(), "limit"),
    "faces.vtk": (VTK.format(1, "POLYGONS 500000000 2000000000\n3 0 0 0").encode(), "damaged"),
    "voxels.nrrd": (nrrd(3000), "limit"),
    "doubles.nrrd": (nrrd(999, "double"), "limit"),
    "hollow.nrrd": (nrrd(999), "promises"),
    "hollow.nii.gz": (gzipped(nifti(999)), "promises"),
    # A gzip file may be many in a row: 20 GB follow these eight voxels.
    "tail.nii.gz": (gzipped(nifti(2) + b"\1" * 8) + gzipped(bytes(10**7)) * 2000, "read"),
}
ZIPS = {
    "voxels.zip": ("a.nrrd", nrrd(3000), zipfile.ZIP_DEFLATED, 20, "limit"),
    "tail.zip": ("a.nrrd", nrrd(2), zipfile.ZIP_DEFLATED, 20, "far longer"),
    "bzip2.zip": ("a.nrrd", nrrd(2), zipfile.ZIP_BZIP2, 1, "rare way"),
    "zeros.breastplan": ("header.json", b"{}", zipfile.ZIP_DEFLATED, 100, "unpacks to over"),
    "bzip2.breastplan": ("header.json", b"{}", zipfile.ZIP_BZIP2, 1, "damaged"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_oversized_files_are_refused_by_their_cause_under_a_cap(tmp_path, monkeypatch):
    for name, (content, _) in FILES.items():
        (tmp_path / name).write_bytes(content)
    for name, (inner, start, packing, megabytes, _) in ZIPS.items():
        with zipfile.ZipFile(tmp_path / name, "w", packing) as archive:
            archive.writestr(inner, start + bytes(megabytes * 10**6))
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"):
        monkeypatch.setenv(name, "1")  # Each thread reserves addresses, which count toward the cap.
    answers, peak_kb = json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path]))
    causes = {name: case[-1] for name, case in (FILES | ZIPS).items()}
    assert {name: answer for name, answer in answers.items() if causes[name] not in answer} == {}
    assert answers.keys() == causes.keys()
    assert peak_kb < 500_000
