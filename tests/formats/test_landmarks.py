import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.errors import InputError
from formats.landmarks import read_landmarks
from meshing.frames import landmarks_in_file_frame

EXPECTED = {"sternal_notch": [0, 1.5, 160], "left_nipple": [110.25, -70, -20]}


def read(tmp_path, text, name="landmarks.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_landmarks(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y,z\nsternal_notch,0,1.5,160\nleft_nipple,110.25,-70,-20\n",
        "Sternal Notch,0,1.5,160\nNipple (L),110.25,-70,-20",
        "\ufeffMy points\n\nZ;No;Label;X;Y\n160;1;SN;0;1,5\n;;;;\n-20;2;left nipple;110,25;-70\n",
        "label,l,p,s,defined\njugular notch,0,1.5,160,1\nLeftNipple,110.25,-70,-20,1\n",
        "label,l,p,s,defined\nnotch,0,1.5,160,1\nright_nipple,0,0,0,0\nleft_nipple-1,110.25,-70,-20,1\n",
        "name,x,y,z\nnotch,0,1.5,160\n# right nipple,1,2,3\nLeft nipple tip,110.25,-70,-20\n",
        "#,name,x,y,z\n1,notch,0,1.5,160\n2,left nipple,110.25,-70,-20\n",
    ],
)
def test_spellings_and_layouts_give_the_same_landmarks(tmp_path, text):
    assert {name: point.tolist() for name, point in read(tmp_path, text).points.items()} == EXPECTED


def test_a_slicer_list_keeps_its_frame_and_skips_unplaced_points(tmp_path):
    points = [{"label": name, "position": position} for name, position in EXPECTED.items()]
    points.append({"label": "right nipple", "position": [0, 0, 0], "positionStatus": "undefined"})
    points += [{"position": [1, 2, 3]}, {"label": "right nipple"}]
    text = json.dumps({"markups": [{"coordinateSystem": "RAS", "controlPoints": points}]})
    landmarks = read(tmp_path, text, "F.MRK.JSON")
    assert {name: point.tolist() for name, point in landmarks.points.items()} == EXPECTED
    assert landmarks.axes == "RAS"
    with pytest.raises(InputError, match="cut off"):
        read(tmp_path, text[:-9], "F.mrk.json")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("left_nipple,1,2,3\nnipple left,4,5,6", "twice"),
        ("notch,1,2,3\nleft_nipple,1,2", "Line 3"),
        ("left_nipple,1,5,2,5,3,5", "more cells"),
        ("left_nipple,1,nan,3", "non-finite"),
        ("notch,1,2,3\nleft nippel,4,5,6", "left_nippel', which may be a landmark"),
        ("notch,1,2,3\nnipple,4,5,6", "may be a landmark"),
        ("F-1,1,2,3", "no known landmark"),
    ],
)
def test_doubtful_landmarks_are_refused(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"name,x,y,z\n{rows}\n")


@pytest.mark.parametrize(
    ("stated", "axes", "status"),
    [
        ("0", "RAS", ""),
        ("RAS", "RAS", ""),
        ("1", "LPS", ""),
        ("LPS", "LPS", ",2,0"),
        ("LPS", "LPS", "\r,2,0"),
    ],
)
def test_a_slicer_fcsv_of_any_version_keeps_its_frame(tmp_path, stated, axes, status):
    text = f"# Markups fiducial file version = 4.10\n# CoordinateSystem = {stated}\n"
    text += "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
    text += "".join(f"1,{x},{y},{z},0,0,0,1,1,1,0,{name},,{status}\n" for name, (x, y, z) in EXPECTED.items())
    text += "3,0,0,0,0,0,0,1,1,1,0,right nipple,,,0,0\n" if status else ""
    landmarks = read(tmp_path, text, "F.fcsv")
    assert {name: point.tolist() for name, point in landmarks.points.items()} == EXPECTED
    assert landmarks.axes == axes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,z_mri,y_mri,x_mri\nnotch,1,2,3", "not understood"),
        ("name,x,y,z,defined\nnotch,1,2,3,maybe", "'maybe' for defined"),
        ("name,x,y,z,unit\nnotch,1,2,3,cm\nleft nipple,4,5,6,mm", "different units"),
        ("left nipple,4,5,6\nname,x,y,z\nnotch,1,2,3", "above the header"),
    ],
)
def test_a_header_or_column_that_is_not_understood_is_not_passed_over(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "name,x (cm),y (cm),z (cm)\nnotch,1,2,3",
        "name,x,y,z,unit\nnotch,1,2,3,cm",
        "Units: cm\nnotch,1,2,3",
        "name,x,y,z\n,cm,cm,cm\nnotch,1,2,3",
    ],
)
def test_landmarks_that_state_their_unit_are_brought_into_the_scans(tmp_path, text):
    landmarks = read(tmp_path, text)
    assert landmarks_in_file_frame(landmarks, None, "mm")["sternal_notch"].tolist() == [10, 20, 30]


CELLS = st.sampled_from(["x", "y", "z", "notch", "left nipple", "1", "2,5", "nan", '"', "#", ""]) | st.text(
    max_size=2
)
TABLES = st.lists(st.lists(CELLS, max_size=15).map(",".join), max_size=4).map("\n".join)
ANYTHING = st.recursive(st.none() | st.floats() | st.integers() | CELLS, st.lists, max_leaves=4)
POINTS = st.fixed_dictionaries(
    {"label": st.just("notch") | ANYTHING, "position": st.just([1, 2, 3]) | ANYTHING}
)
MARKUPS = st.fixed_dictionaries(
    {"controlPoints": st.lists(POINTS) | ANYTHING}, optional={"coordinateSystem": ANYTHING}
)


@settings(max_examples=200)
@given(
    st.tuples(
        st.sampled_from(["name,x,y,z\n{}", "{}"]).flatmap(lambda form: TABLES.map(form.format)),
        st.just("a.csv"),
    )
    | st.tuples(TABLES.map("# CoordinateSystem = 0\n{}".format), st.just("a.fcsv"))
    | st.tuples(MARKUPS.map(lambda markup: json.dumps({"markups": [markup]})), st.just("a.json"))
)
def test_any_list_is_read_or_refused(tmp_path_factory, file):
    try:
        landmarks = read(tmp_path_factory.getbasetemp(), *file)
    except InputError:
        return
    assert landmarks.axes in (None, "LPS", "RAS")
    assert all(point.shape == (3,) and np.isfinite(point).all() for point in landmarks.points.values())
