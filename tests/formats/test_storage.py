import io
import itertools
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from formats import archive
from formats.archive import ArchiveFormat
from formats.atomic import atomic_file, atomic_folder
from formats.errors import InputError
from formats.geometry import read_geometry
from formats.surfaces import write_surface
from formats.text import read_text, write_csv
from formats.trees import Trees

FORMAT = ArchiveFormat("sample", 2)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "sample.zip"
    FORMAT.write(path, {"name": "Zoë"}, {"values": np.arange(12.0).reshape(3, 4)})
    return path


@given(st.integers(0, 10_000), st.integers(1, 255), st.booleans())
def test_a_damaged_archive_is_refused_or_read_unchanged(stored, place, flip, cut):
    data = bytearray(stored.read_bytes())
    data[place % len(data)] ^= flip
    damaged = stored.with_name("damaged.zip")
    damaged.write_bytes(data[: place % len(data)] if cut else data)
    try:
        read = FORMAT.read(damaged)
    except InputError as refusal:
        assert "damaged.zip" in str(refusal)
    else:
        assert read.header == {"name": "Zoë"}
        assert all(np.array_equal(array.ravel(), np.arange(12)) for array in read.arrays.values())


def test_an_archive_of_another_kind_or_a_newer_version_is_refused_by_name(stored):
    with pytest.raises(InputError, match="holds a sample, but a case"):
        ArchiveFormat("case", 2).read(stored)
    with pytest.raises(InputError, match=r"newer breastplan \(sample format 2"):
        ArchiveFormat("sample", 1).read(stored)


@pytest.mark.parametrize("header", [{"descr": "<f8", "shape": (10**12,)}, {"descr": "|O", "shape": (1,)}])
def test_an_array_that_claims_terabytes_or_holds_objects_is_refused(tmp_path, header):
    member = io.BytesIO()
    np.lib.format.write_array_header_1_0(member, header | {"fortran_order": False})
    with zipfile.ZipFile(tmp_path / "odd.zip", "w") as file:
        file.writestr("header.json", json.dumps({"kind": "sample", "version": 1, "header": {}}))
        file.writestr("values.npy", member.getvalue() + bytes(8))
    with pytest.raises(InputError, match="damaged"):
        FORMAT.read(tmp_path / "odd.zip")


def test_an_archive_that_unpacks_past_the_limit_is_refused(stored, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        FORMAT.read(stored)


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    (tmp_path / "case").write_text("old")
    with pytest.raises(raised), atomic_file(tmp_path / "case") as scratch:
        scratch.write_text("half")
        raise failure
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("case", "old")]


@pytest.mark.parametrize("failing_move", range(7))
@pytest.mark.parametrize(
    ("failure", "raised"),
    [(PermissionError(13, "In use"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_result_is_never_half_replaced(tmp_path, monkeypatch, failing_move, failure, raised):
    old = {"a": "old", "b": "old", "stale": "old"}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    moves, move = itertools.count(), Path.replace

    def failing(source, target):
        if next(moves) == failing_move:
            raise failure
        return move(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(raised), atomic_folder(tmp_path, lambda _: ["stale"]) as scratch:
        for name in ("a", "b", "c"):
            (scratch / name).write_text("new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == old


def test_earlier_files_survive_even_if_they_cannot_be_put_back(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).write_text(f"old {name}")
    moves, move = itertools.count(), Path.replace

    def failing_for_good(source, target):
        if next(moves) >= 3:
            raise OSError(5, "Input/output error")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", failing_for_good)
    with pytest.raises(InputError), atomic_folder(tmp_path) as scratch:
        for name in "ab":
            (scratch / name).write_text("new")
    assert {path.read_text() for path in tmp_path.glob("earlier-*/[ab]")} == {"old a", "old b"}


def test_a_folder_in_the_way_or_an_impossible_name_is_refused(tmp_path):
    (tmp_path / "pre" / "hers").mkdir(parents=True)
    with pytest.raises(InputError, match="is a folder"), atomic_folder(tmp_path) as scratch:
        (scratch / "pre").touch()
    with (
        pytest.raises(InputError, match="Could not write"),
        atomic_file(tmp_path / ("a" * 300) / "b") as scratch,
    ):
        scratch.touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["pre", "hers"]


def test_a_table_with_more_than_ascii_is_marked_for_excel(tmp_path):
    write_csv(tmp_path / "t.csv", ["label"], [["乳房"]])
    assert (tmp_path / "t.csv").read_bytes() == "\ufefflabel\r\n乳房\r\n".encode()


def test_a_new_result_removes_the_old_ones_leftovers_but_not_the_users_files(tmp_path):
    for name in ("pre", "simulated", "notes"):
        (tmp_path / name).write_text("old")
    with atomic_folder(tmp_path, lambda _: ["simulated"]) as scratch:
        (scratch / "pre").write_text("new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"pre": "new", "notes": "old"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("x;−1", "utf-8"), ("x;−1", "utf-8-sig"), ("Größe;1", "cp1252"), ("Größe;1", "utf-16")],
)
def test_short_text_reads_back_from_the_encodings_that_spreadsheets_use(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_text(text, encoding)
    assert read_text(tmp_path / "t.csv") == text


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", ["label", "mm"], [["=1+1", -2.5]])
    assert (tmp_path / "t.csv").read_text().splitlines() == ["label,mm", "'=1+1,-2.5"]


@pytest.mark.parametrize("suffix", [".vtp", ".ply", ".stl"])
def test_a_written_surface_states_its_frame_and_reads_back(tmp_path, suffix):
    points, triangles = (
        np.array([[0, 0, 0], [90, 0, 0], [0, 80, 0], [0, 0, 70.5]]),
        np.array([[0, 1, 2], [0, 3, 1]]),
    )
    write_surface(tmp_path / f"ßkin{suffix}", points, triangles, fields={"SHAPE": "simulated"})
    read = read_geometry(tmp_path / f"ßkin{suffix}")
    assert (read.axes, read.units) == ("LPS", "mm")
    np.testing.assert_allclose(read.points[read.triangles], points[triangles])


@given(st.integers(0, 1000))
def test_stored_trees_predict_what_scikit_learn_predicts(seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(120, 4)).astype(np.float32)
    regressor = RandomForestRegressor(3, random_state=0).fit(features[:80], rng.normal(size=(80, 3)))
    classifier = RandomForestClassifier(3, random_state=0).fit(features[:80], rng.integers(3, size=80))
    features[80:, 0] = regressor.estimators_[0].tree_.threshold[0]
    for model, expected in ((regressor, regressor.predict), (classifier, classifier.predict_proba)):
        trees = Trees.from_arrays(Trees.from_sklearn(model).to_arrays("t"), "t")
        np.testing.assert_allclose(trees.predict(features), expected(features), atol=1e-6)


@pytest.mark.parametrize("link", [0, 10**6])
def test_a_tree_that_loops_or_points_outside_itself_is_refused(link):
    trees = Trees.from_sklearn(RandomForestRegressor(1, random_state=0).fit(np.eye(9), np.arange(9)))
    trees.link[0] = link
    with pytest.raises(ValueError, match="outside"):
        Trees.from_arrays(trees.to_arrays("t"), "t")
