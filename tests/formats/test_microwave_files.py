import contextlib
import re
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.errors import InputError
from formats.microwave import MicrowaveScan, write_array_file
from formats.microwave_index import ScanRecord, read_index, write_index
from formats.microwave_measured import RIG_FILES, read_microwave_scan, read_rig, read_touchstone

CHANNELS = [(1, 1), (1, 2), (3, 1), (2, 3)]
GHZ = (1, 2, 3)


def s(receiver, sender, ghz):
    return complex(10 * receiver + sender, -ghz / 4)


EXPECTED = np.array([[s(b, a, ghz) for ghz in GHZ] for a, b in CHANNELS])
CSV = "".join(",".join(f"{v.real}{v.imag:+}i" for v in row) + "\n" for row in EXPECTED.T)


def touchstone(pairs, frequencies=GHZ):
    rows = (
        f"{ghz} " + " ".join(f"{s(*p, ghz).real} {s(*p, ghz).imag}" for p in pairs) for ghz in frequencies
    )
    return "! a comment\n# GHz S RI R 50\n" + "\n".join(rows) + "\n"


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    (folder / "antenna_locations.csv").write_text("x,y,z\n0.07,0,0\n0,0.07,0\n-0.07,0,0.01\n")
    (folder / "channel_names.csv").write_text("".join(f"{a},{b}\n" for a, b in CHANNELS))
    (folder / "frequencies.csv").write_text("1e+09\n2e+09\n3e+09\n")
    return folder


@pytest.fixture
def touchstone_set(tmp_path):
    for a, b in ((1, 2), (1, 3), (2, 3)):
        (tmp_path / f"day7_tx{a}_rx{b}.S2P").write_text(touchstone([(a, a), (b, a), (a, b), (b, b)]))
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        CSV.rstrip(),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t").replace("i", "j").replace("\n", "\r\n\r\n"),
        "\ufeffPhantom 3\nch 1,ch 2,ch 3,ch 4\n" + CSV.replace("-", " - "),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(rig, tmp_path, text):
    (tmp_path / "scan.CSV").write_bytes(text.encode())
    scan = read_microwave_scan(tmp_path / "scan.CSV", rig)
    assert scan.signals == pytest.approx(EXPECTED)
    assert scan.rig.antennas_mm[2] == pytest.approx([-70, 0, 10])
    assert not scan.simulated


def test_a_csv_cut_off_anywhere_is_refused(rig, tmp_path):
    for length in range(len(CSV) - 1):
        (tmp_path / "scan.csv").write_text(CSV[:length])
        with pytest.raises(InputError):
            read_microwave_scan(tmp_path / "scan.csv", rig)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("".join(line.split(",", 1)[1] for line in CSV.splitlines(True)), "3 channels"),
        ("".join(CSV.splitlines(True)[:2]), "2 frequencies .* cut off"),
        (CSV.replace("21.0-0.5i", "NaN"), r"Channel 2 \(antennas 1-2\).* missing"),
        (CSV.replace("21.0-0.5i", ""), "Line 2 .* column 2"),
        ("1,2,3,4\n" * 3, "No phase"),
    ],
)
def test_a_faulty_csv_is_refused_with_the_cause(rig, tmp_path, text, cause):
    (tmp_path / "scan.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_microwave_scan(tmp_path / "scan.csv", rig)


def test_a_scan_without_its_rig_asks_for_one(tmp_path):
    (tmp_path / "scan.csv").write_text(CSV)
    with pytest.raises(InputError, match="--rig"):
        read_microwave_scan(tmp_path / "scan.csv")


def test_a_touchstone_set_gives_each_channel_its_own_direction(rig, touchstone_set):
    assert read_microwave_scan(touchstone_set, rig).signals == pytest.approx(EXPECTED)


def test_one_touchstone_file_may_have_a_port_for_each_antenna(rig, tmp_path):
    (tmp_path / "all.s3p").write_text(touchstone([(row, column) for row in GHZ for column in GHZ]))
    assert read_microwave_scan(tmp_path / "all.s3p", rig).signals == pytest.approx(EXPECTED)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "missing 1 of the rig's 4 channels .*2-3"),
        (touchstone([(1, 1)] * 4, (1, 2, 4)), "1 to 4 GHz, but its rig has .* 1 to 3 GHz"),
        (touchstone([(1, 1)] * 4, (1, 2)), "cut off"),
        (touchstone([(1, 1)] * 4)[:-14], "cut off"),
        (touchstone([(1, 1)] * 4).replace(" S ", " Y "), "Export S-parameters"),
        ("[Version] 2.0\n[Number of Ports] 999999999\n1 2 3\n", "1,000 ports"),
    ],
)
def test_a_faulty_touchstone_set_is_refused_with_the_cause(rig, touchstone_set, text, cause):
    file = touchstone_set / "day7_tx2_rx3.S2P"
    file.unlink()
    if text:
        file.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_microwave_scan(touchstone_set, rig)


def test_instruments_touchstone_files_are_read(real_data):
    files = sorted((real_data / "microwave" / "touchstone").glob("*.[sS]2[pP]"))
    assert files
    for file in files:
        hz, parameters = read_touchstone(file)
        assert parameters.shape == (len(hz), 2, 2)
        assert np.all(np.diff(hz) > 0)


def test_an_array_file_keeps_the_scan_and_is_refused_when_cut_off(rig, tmp_path):
    path = tmp_path / "scan.npz"
    write_array_file(path, MicrowaveScan(read_rig(rig), EXPECTED, EXPECTED / 4, simulated=True))
    scan = read_microwave_scan(path, rig)
    assert scan.scattered == pytest.approx(0.75 * EXPECTED)
    assert scan.simulated
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="cut off"):
        read_microwave_scan(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"channels": np.array(CHANNELS) - 1}, "1 to 3"),
        ({"antennas_mm": np.eye(3) * 0.07}, "Check the unit"),
        ({"frequencies_hz": GHZ}, "in hertz"),
        ({"signals": EXPECTED.T}, "a row for each channel"),
        ({"signals": EXPECTED.astype(object)}, "not an array file"),
        ({"format_version": 2}, "newer breastplan"),
    ],
)
def test_a_faulty_array_file_is_refused_with_the_cause(tmp_path, change, cause):
    arrays = {
        "antennas_mm": 70 * np.eye(3),
        "channels": CHANNELS,
        "frequencies_hz": [1e9, 2e9, 3e9],
        "signals": EXPECTED,
    }
    np.savez(tmp_path / "scan.npz", **arrays | change)
    with pytest.raises(InputError, match=cause):
        read_microwave_scan(tmp_path / "scan.npz")


@given(st.sampled_from(["csv", "s3p", "npz"]), st.text('0123456789.,;+-ei#![] \n"', max_size=60))
def test_nonsense_is_refused_and_never_read(rig, suffix, text):
    (rig / f"nonsense.{suffix}").write_text(text)
    scan = None
    with contextlib.suppress(InputError):
        scan = read_microwave_scan(rig / f"nonsense.{suffix}")
    assert scan is None


ODD_WORDS = ("", "0", "-1", "9" * 30, "1e999", "nan", "1e300j", "x", "\n", '"', "db", "z", "[Version] 2.0\n")
TEXTS = {
    "scan.csv": CSV,
    "scan.s3p": touchstone([(row, column) for row in GHZ for column in GHZ]),
    "scan.ts": "[Version] 2.0\n[Number of Ports] 3\n[Reference] 50 50 50\n[Network Data]\n"
    + touchstone([(row, column) for row in GHZ for column in GHZ]),
    "scans.csv": "file,label,woman,x_mm,y_mm\na.npz,benign,1,2,3\n",
}


@pytest.mark.parametrize("name", [*TEXTS, *RIG_FILES])
@given(data=st.data())
def test_a_text_file_with_a_word_spoilt_is_refused_or_read(rig, tmp_path_factory, name, data):
    folder = shutil.copytree(rig, tmp_path_factory.getbasetemp() / "spoilt", dirs_exist_ok=True)
    (folder / "scan.csv").write_text(CSV)
    words = re.split(r"([ ,\n])", TEXTS.get(name) or (rig / name).read_text())
    words[data.draw(st.integers(0, len(words) - 1))] = data.draw(st.sampled_from(ODD_WORDS))
    (folder / name).write_text("".join(words))
    with contextlib.suppress(InputError):
        if name == "scans.csv":
            assert read_index(folder)
        else:
            assert 0 < read_microwave_scan(folder / (name if name in TEXTS else "scan.csv")).level < np.inf


@given(data=st.data())
def test_an_array_file_spoilt_anywhere_is_refused_or_read(rig, tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "spoilt.npz"
    write_array_file(path, MicrowaveScan(read_rig(rig), EXPECTED, EXPECTED / 4))
    with zipfile.ZipFile(path) as archive:
        parts = {name: bytearray(archive.read(name)) for name in archive.namelist()}
    part = parts[data.draw(st.sampled_from(list(parts)))]
    part[data.draw(st.integers(0, len(part) - 1))] = data.draw(st.sampled_from(b"\0\x7f\xff(,'9USOVbc"))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, bytes(content))
    with contextlib.suppress(InputError):
        assert 0 < read_microwave_scan(path).level < np.inf


def test_the_list_of_scans_holds_no_formula(tmp_path):
    write_index(tmp_path, [ScanRecord("=1+1", "benign", "@w", "-t", tumor_mm=(-1.5, 2, 0))])
    assert (tmp_path / "scans.csv").read_text().splitlines()[1] == "'=1+1,benign,'@w,'-t,,,-1.5,2,0"


def test_the_list_of_scans_reads_back_and_reads_as_typed(tmp_path):
    records = [
        ScanRecord("A.npz", "benign", "w 1", "t", 5.5, 9, (-1.5, 2, 0)),
        ScanRecord("b.npz", "malignant", "w2"),
    ]
    write_index(tmp_path, records)
    assert read_index(tmp_path) == records
    (tmp_path / "scans.csv").write_text(
        "My scans\n\nWoman;File;Label;Shape;Gland percent;Diameter (mm);X mm;Y mm\n"
        "W  1;A.npz;Benign ;T;5,5;9;-1,5;2\n"
        "w2;b.npz;MALIGNANT\n"
    )
    assert read_index(tmp_path) == records


def test_a_name_typed_on_a_mac_and_on_windows_is_one_woman(tmp_path):
    text = "file,label,woman\na,benign,Zo\u00eb\nb,benign,ZOE\u0308\u200b\n"
    (tmp_path / "scans.csv").write_text(text, encoding="utf-8")
    assert [record.woman for record in read_index(tmp_path)] == ["zoë", "zoë"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na,benign\n", "lacks the column woman"),
        ("file,label,woman\na,maybe,1\n", "Row 2 .*maybe"),
        ("file,label,woman\na,benign,1\na,benign,2\n", "second time"),
        ("file,label,woman,x_mm\na,benign,1,far\n", "far.* for x_mm"),
        ("file,label,woman,x_mm\na,benign,1,5\n", "both x_mm and y_mm"),
        ("file,label,woman,Diameter (cm)\na,benign,1,2\n", "If it holds diameter_mm"),
    ],
)
def test_a_faulty_list_of_scans_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "scans.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_index(tmp_path)


@pytest.mark.parametrize("options", ["S RI GHz R 50", "R 50 RI", "ri ghz ! a remark"])
def test_touchstone_options_may_stand_in_any_order(tmp_path, options):
    (tmp_path / "a.s1p").write_text(f"# {options}\n1 0.11 0.5\n")
    hz, parameters = read_touchstone(tmp_path / "a.s1p")
    assert (hz.tolist(), parameters.tolist()) == ([1e9], [[[0.11 + 0.5j]]])


def test_half_of_a_two_port_matrix_is_refused(tmp_path):
    (tmp_path / "a.ts").write_text(
        "[Version] 2.0\n# GHz S RI R 50\n[Number of Ports] 2\n[Two-Port Data Order] 21_12\n"
        "[Number of Frequencies] 1\n[Matrix Format] Upper\n[Network Data]\n2 0.1 0 0.2 0 0.3 0\n[End]\n"
    )
    with pytest.raises(InputError, match="full matrix"):
        read_touchstone(tmp_path / "a.ts")
