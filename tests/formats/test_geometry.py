import json
import struct

import numpy as np
import pytest
import pyvista as pv
import trimesh
from hypothesis import example, given, settings
from hypothesis import strategies as st

from formats.errors import InputError
from formats.geometry import read_geometry
from formats.geometry.kernels import obj_records

BALL = trimesh.creation.icosphere(2, radius=40).apply_translation([10, -20, 30])
POINTS = np.random.default_rng(0).uniform(-99, 99, (40, 3)).round(2)
EXPORTS = {
    "binary.ply": BALL.export(file_type="ply"),
    "text.ply": BALL.export(file_type="ply", encoding="ascii"),
    "binary.stl": BALL.export(file_type="stl"),
    "text.stl": BALL.export(file_type="stl_ascii").encode(),
    "ball.obj": BALL.export(file_type="obj").encode(),
    "ball.glb": BALL.export(file_type="glb"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Müller 乳房")

    def read(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_geometry(folder / name)

    return read


def rows(template, decimal="."):
    return "".join(
        template.format(*(f"{v:.2f}".replace(".", decimal) for v in p), i=i) for i, p in enumerate(POINTS)
    )


def assert_is_the_ball(geometry):
    mesh = trimesh.Trimesh(geometry.points, geometry.triangles, process=False)
    assert mesh.is_watertight
    assert len(mesh.vertices) == len(BALL.vertices)
    assert mesh.volume == pytest.approx(BALL.volume, rel=1e-5)
    assert mesh.centroid == pytest.approx([10, -20, 30], abs=1e-3)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_mesh_from_another_library_comes_back_welded_even_with_a_capital_suffix(read, name):
    assert_is_the_ball(read(name.upper(), EXPORTS[name]))


@pytest.mark.parametrize("name", ["text.ply", "text.stl", "ball.obj"])
def test_a_byte_order_mark_crlf_and_decimal_commas_change_nothing(read, name):
    head, mark, body = EXPORTS[name].rpartition(b"end_header")
    assert_is_the_ball(
        read(name, b"\xef\xbb\xbf" + (head + mark + body.replace(b".", b",")).replace(b"\n", b"\r\n"))
    )


@pytest.mark.parametrize("name", [name for name in EXPORTS if name != "ball.obj"])
@given(share=st.floats(0.01, 0.98))
def test_a_file_that_states_its_length_is_refused_wherever_it_is_cut(read, name, share):
    with pytest.raises(InputError, match="cut off"):
        read(name, EXPORTS[name][: int(share * len(EXPORTS[name])) + 4])


@pytest.mark.parametrize("ending", [b"\nf 3", b"\nv 1.5"])
def test_an_obj_that_stops_inside_a_line_is_refused(read, ending):
    with pytest.raises(InputError, match="cut off"):
        read("cut.obj", EXPORTS["ball.obj"].rstrip() + ending)


def test_an_obj_that_lost_most_of_its_faces_is_refused(read):
    lines = EXPORTS["ball.obj"].splitlines(keepends=True)
    with pytest.raises(InputError, match="faces stop"):
        read("cut.obj", b"".join(lines[:-220]))


def test_an_obj_may_lack_its_mtl_count_backward_and_hold_quads(read):
    text = "# SPACE=RAS\nmtllib gone.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\n"
    text += "vt 0 0\nv 0 1 0\nf -4/1 -3/1 -2/1 -1/1\n"
    geometry = read("quad.obj", text)
    assert geometry.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert (geometry.axes, geometry.units) == ("RAS", "mm")


def test_a_big_endian_coloured_ply_with_mixed_polygons_is_read(read):
    header = (
        "ply\nformat binary_big_endian 1.0\ncomment Größe SPACE=LPS\nelement vertex 5\nproperty uchar red\n"
        "property double z\nproperty double x\nproperty double y\nelement face 2\n"
        "property list uchar int vertex_indices\nend_header\n"
    )
    body = b"".join(struct.pack(">B3d", 10, z, x, y) for x, y, z in POINTS[:5])
    geometry = read("big.ply", header.encode() + body + struct.pack(">B3iB4i", 3, 0, 1, 2, 4, 1, 2, 3, 4))
    assert np.array_equal(geometry.points, POINTS[:5])
    assert geometry.triangles.tolist() == [[0, 1, 2], [1, 2, 3], [1, 3, 4]]
    assert geometry.axes == "LPS"


def test_a_glb_node_carries_its_transform(read):
    scene = trimesh.Scene()
    scene.add_geometry(
        trimesh.creation.icosphere(2, radius=40),
        transform=trimesh.transformations.translation_matrix([10, -20, 30]),
    )
    assert_is_the_ball(read("moved.glb", scene.export(file_type="glb")))


@pytest.mark.parametrize(
    "text",
    [
        rows("{} {} {}\n"),
        rows("{} {} {}\n").rstrip(),
        "40\n" + rows("  {}   {}\t{} 255 0 0\r\n"),
        "\ufeffScan of 3 May\n\nX;Y;Z\n" + rows("{};{};{}\r\n;;\r\n", ","),
        rows("{} {} {}\n", ","),
        rows("{}\t{}\t{}\n", ","),
        "x,y,z\n" + rows('"{}","{}","{}"\n', ","),
        "id,Z (mm),nx,X (mm),Y (mm),note\n" + rows("{i},{2},0.5,{0},{1},ok\n"),
        '"Points:0","Points:1","Points:2"\n' + rows("{},{},{}\n"),
        "//X Y Z R G B\n40\n" + rows("{} {} {} 1 2 3\n"),
        "# x y z\n" + rows("{} {} {}\n"),
        rows("{i}, {}, {}, {}\n"),
        "#,x,y,z\n" + rows("{i},{},{},{}\n"),
        '"x" "y" "z"\n' + rows('"{i}" {} {} {}\n'),
        "x y z\n" + rows("{i} {} {} {}\n"),
        "x y z\n" + rows("{} {} {} 7\n"),
        "X (mm) Y (mm) Z (mm) R G B\n" + rows("{} {} {} 1 2 3\n"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_table_as_people_save_it_gives_the_same_points(read, text):
    assert np.array_equal(read("points.csv", text).points, POINTS)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xyz", "", "empty"),
        ("a.csv", "x,y,z\n", "empty"),
        ("a.xyz", "hello\n", "no line holds three numbers"),
        ("a.xyz", rows("{} {} {}\n") + "1 nan 3\n", "non-finite"),
        ("a.xyz", rows("{} {} {}\n") + "1.00 2.0", "cut off"),
        ("a.xyz", rows("{} {} {}\n")[:-2], "cut off"),
        ("a.xyz", "41\n" + rows("{} {} {}\n"), "cut off"),
        ("a.csv", "x,y,z\n1,2,3\n1,,3\n4,5,6\n", "Line 3"),
        ("a.csv", rows("{},{},{}\n", ","), "commas|first may not be x"),
        ("a.csv", "x,y,z\n1,2,3\n#VALUE!,2,3\n4,5,6\n", "Line 3"),
        ("a.csv", "x (cm),y (mm),z (mm)\n1,2,3\n", "different units"),
        ("a.xyz", "Point X Point Y Point Z\n" + rows("{} {} {} 1 2\n"), "more words"),
        ("a.vtk", "# vtk DataFile Version 3.0\na\nASCII\nDATASET STRUCTURED_POINTS\n", "voxels"),
        ("a.obj", "v 1 2 3\nv 1 2x 3\n", "line 2"),
        ("a.obj", "v 1 2 3\nv 1 -nan(ind) 3\n", "non-finite"),
        ("a.ply", "solid", "not a PLY"),
        ("a.ply", "ply\nformat ascii 1.0\nelement vertex 20000001\nproperty float x\nend_header\n", "limit"),
        ("a.vtp", '<VTKFile><Piece NumberOfPoints="20000001">', "limit"),
        ("a.fbx", "anything", "not a kind of scan"),
    ],
    ids=lambda text: ascii(text[-12:]),
)
def test_a_bad_file_is_refused_with_its_cause(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


@pytest.mark.parametrize("start", ["", "7\t", "P7\t"])
def test_a_hash_in_its_own_cell_heads_a_column_only_if_the_rows_have_one(read, start):
    text = f"#\tx\ty\tz\tnx\n{start}1.5\t2\t3\t0\n{start}4\t5\t6\t0\n"
    assert read("scan.txt", text).points.tolist() == [[1.5, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize("first", [[7, 2, 5], [*range(150), *range(150)]])
def test_an_unnamed_column_is_refused_if_the_first_could_be_x_or_row_numbers(read, first):
    with pytest.raises(InputError, match="may not be x"):
        read("scan.csv", "x,y,z\n" + "".join(f"{each},1.5,2.5,3.5\n" for each in first))


@given(st.lists(st.sampled_from([*"vf\n\r\t#/ne-.,x", "f 1 2 3 ", "v 1 2 3 ", "1 "])), st.integers(0, 2))
@example(["f 1 2 3 ", "x"], 1)
def test_the_obj_kernel_stays_inside_its_arrays(pieces, room):
    # Compiled, it checks no bounds; as plain Python it does.
    text = np.frombuffer("".join([*pieces, "\n"]).encode(), np.uint8)
    assert obj_records.py_func(text, np.empty((room, 3)), np.empty((room, 3), np.int64))[2] < len(text)


def test_x_that_counts_up_along_a_grid_is_no_row_number(read):
    grid = [(x, y, x % 7) for y in range(3) for x in range(120)]
    text = "".join(f"{x} {y} {z} 0.0 0.0 1.0\n" for x, y, z in grid)
    assert np.array_equal(read("grid.xyz", text).points, grid)


@pytest.mark.parametrize("name", ["binary.stl", "binary.ply"])
def test_a_header_that_declares_too_few_faces_is_refused(read, name):
    count, half = len(BALL.faces), len(BALL.faces) // 2
    spelled = (lambda n: struct.pack("<I", n)) if name == "binary.stl" else (lambda n: b"face %d" % n)
    with pytest.raises(InputError, match="more"):
        read(name, EXPORTS[name].replace(spelled(count), spelled(half), 1))


@given(
    st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=3), st.sampled_from(["", ".6f", "+.9E", ".25f", "g"])
)
def test_the_numbers_of_an_obj_are_those_that_python_reads(read, values, style):
    words = [format(value, style) for value in values]
    point = read("a.obj", f"v {' '.join(words)} # a remark\n").points[0]
    assert point == pytest.approx([float(word) for word in words], rel=1e-15, abs=1e-290)


def test_an_obj_of_very_short_and_continued_lines_is_read_whole(read):
    geometry = read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 \\\n0\nv 0 0 1\nf 1//1 2//1 3//1\nf 1 2 4\nf 1 3 4\n")
    assert geometry.triangles.tolist() == [[0, 1, 2], [0, 1, 3], [0, 2, 3]]


def glb_with(edit):
    data = EXPORTS["ball.glb"]
    end = 20 + int.from_bytes(data[12:16], "little")
    scene = json.loads(data[20:end])
    edit(scene, scene["accessors"][scene["meshes"][0]["primitives"][0]["attributes"]["POSITION"]])
    text = json.dumps(scene).encode()
    size = 20 + len(text) + len(data) - end
    return struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text + data[end:]


def test_a_glb_node_is_scaled_then_turned_then_moved_and_a_mirrored_one_still_faces_out(read):
    def edit(scene, positions):
        node = next(node for node in scene["nodes"] if "mesh" in node)
        node.pop("matrix", None)
        node.update(scale=[-1, 1, 1], rotation=[0, 0, 0.5**0.5, 0.5**0.5], translation=[1, 2, 3])

    geometry = read("turned.glb", glb_with(edit))
    mesh = trimesh.Trimesh(geometry.points, geometry.triangles, process=False)
    assert mesh.centroid == pytest.approx([20 + 1, -10 + 2, 30 + 3], abs=1e-3)
    assert mesh.volume > 0


@pytest.mark.parametrize("rarity", [{"sparse": {"count": 1}}, {"normalized": True}])
def test_a_glb_that_trimesh_would_misread_is_refused(read, rarity):
    with pytest.raises(InputError, match="rare way"):
        read("rare.glb", glb_with(lambda scene, positions: positions.update(rarity)))


def read_or_refused(read, name, content):
    try:
        geometry = read(name, content)
    except InputError as refusal:
        assert name in str(refusal)
    else:
        assert geometry.points.shape[1:] == (3,)
        assert np.isfinite(geometry.points).all()
        assert geometry.triangles is None or geometry.triangles.max() < len(geometry.points)


SPLINTERS = [b"", b"9", b"-", b" ", b"\n", b"\xff\xff", b"\0", b"e999", b"nan", b"list uchar ", b"[]", b"/"]


@pytest.mark.parametrize("name", EXPORTS)
@settings(max_examples=60)
@given(
    place=st.integers(0, 900) | st.integers(0, 10**5), lost=st.integers(0, 6), new=st.sampled_from(SPLINTERS)
)
def test_a_damaged_mesh_is_read_or_refused(read, name, place, lost, new):
    data, place = EXPORTS[name], place % len(EXPORTS[name])
    read_or_refused(read, name, data[:place] + new + data[place + lost :])


CELLS = ["x", "y", "Z (cm)", "l", "p", "s", "1", "2,5", "-3.5", "inf", "1e999", "٣", "²", '"', "#", "", "\0"]


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(CELLS) | st.text(max_size=2), max_size=6)), st.sampled_from(",; \t"))
def test_any_table_is_read_or_refused(read, table, separator):
    read_or_refused(read, "any.csv", "\n".join(map(separator.join, table)))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        read_geometry(tmp_path / "gone.ply")


def test_a_vtp_states_its_frame_in_field_data(tmp_path):
    mesh = pv.PolyData.from_regular_faces(np.array(BALL.vertices), np.array(BALL.faces))
    mesh.field_data["SPACE"] = ["RAS"]
    mesh.save(tmp_path / "ball.vtp")
    geometry = read_geometry(tmp_path / "ball.vtp")
    assert_is_the_ball(geometry)
    assert geometry.axes == "RAS"


@pytest.mark.parametrize(("name", "binary"), [("box.vtk", False), ("box.vtk", True), ("box.vtu", True)])
def test_a_volume_mesh_gives_its_boundary_and_is_refused_when_cut(read, tmp_path, name, binary):
    pv.ImageData(dimensions=(4, 4, 4)).cast_to_unstructured_grid().save(tmp_path / name, binary=binary)
    geometry = read_geometry(tmp_path / name)
    assert len(geometry.points) == 4**3 - 2**3
    assert trimesh.Trimesh(geometry.points, geometry.triangles).volume == pytest.approx(27)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match="cut off"):
        read(name, content[: len(content) // 2])
