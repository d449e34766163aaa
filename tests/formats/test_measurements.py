import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.errors import InputError
from formats.measurements import MAX_FILE_BYTES, read_measurements
from meshing.body import Measurements

EXPECTED = {"left_notch_to_nipple_mm": 235, "right_notch_to_nipple_mm": 220, "chest_girth_mm": 820}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tapes") / "Maße.txt"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_measurements(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        '{"left_notch_to_nipple_mm": 235, "right_notch_to_nipple_mm": 220, "chest_girth_mm": 820,'
        ' "volume": null}',
        '{"left": {"notchToNipple": 23.5}, "right": {"SN-N": "22 cm"}, "girth": 82, "units": "cm"}',
        '{"notch_to_nipple_mm": {"right": 220, "left": 235}, "chest_girth": {"value": 0.82, "unit": "m"}}',
        '[{"name": "left SN-N", "value": 235}, {"name": "SN-N", "side": "R", "value": 220}, {"girth": 820}]',
        "name,value\nleft notch to nipple,23.5 cm\nright notch to nipple,22cm\nchest girth,820 mm",
        "Clinic visit 2026-03-01\r\nPatient 123\r\n\r\n"
        "SN-N (L);23,5;cm\r\nSN-N (R);22;cm\r\nUnderbust;82;cm\r\n;;",
        "Measurement,Right (cm),Left (cm)\nSternal notch to nipple,22,23.5\nChest girth,82,",
        "left volume,n/a\nSN-N,23.5,cm,left\nright SN-N,22,cm,left is lower\ngirth,82,cm,checked",
        "unit,value,name\ncm,23.5,left notch to nipple\ncm,22,right notch to nipple\nmm,820,girth",
        "Measurement,Left,Right\nNotch-nipple,235,220\nChest girth,820,820",
        "Notch to nipple in cm: R 22, L 23,5\nChest circumference = 82 cm\nWeight 70 kg\nHeight 165 cm",
        "LEFT\n1. Notch to nipple 23.5\nRIGHT\n2. Notch to nipple 22\nGirth\t82",
        "#,Measure,Right,Left,Difference,Notes\n1,SN-N,22,23.5,1.5,2 tapes\n2,Girth,82,,,",
        "Left breast (tumor)\nSN-N 23.5\nRight breast, 2026-03-01\nSN-N 22\nGirth 82",
        "Measured in clinic by Dr R Smith\nSN-N,23.5,left breast\nSN-N,22,right breast\nGirth,82",
        "Patient 12;Right;Left\nSN-N;22;23,5\nGirth;82;",
        "name,value,comment\nSN-N,23.5,left\nright SN-N,22,left\ngirth,82,",
        "Measurements, cm\nLeft SN-N, 23,5\nSN-N, 22, right\nGirth, 82",
    ],
)
def test_files_as_people_type_them_give_the_same_values(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "remark",
    [
        "Comment,right smaller than left",
        "Note,right,left",
        "Ptosis,right more than left",
        "Tumor,right",
        "R > L",
        "right = left",
        "Side,right",
        "Dominant hand,right,",
        "Remark,left larger by 2 cm",
        "Taken in clinic",
    ],
)
def test_a_remark_in_a_table_changes_no_side_or_unit(read, remark, separator):
    text = f"Measure,Left,Right\nSN-N cm,25,22\n{remark}\nVolume mL,600,400\nBase width,,140"
    assert read(text.replace(",", separator)) == {
        "left_notch_to_nipple_mm": 250,
        "right_notch_to_nipple_mm": 220,
        "left_volume_ml": 600,
        "right_volume_ml": 400,
        "right_base_width_mm": 140,
    }


@pytest.mark.parametrize("gap", ["", "-", "n/a", "#N/A", "#VALUE!", "#DIV/0!", "not measured"])
def test_a_missing_value_leaves_the_other_on_its_own_side(read, gap):
    assert read(f"Measure,Left,Right,Unit\nSN-N,{gap},26,cm\nBase width,14,{gap},cm") == {
        "right_notch_to_nipple_mm": 260,
        "left_base_width_mm": 140,
    }


def test_a_columns_unit_serves_only_the_rows_that_it_suits_and_that_name_none(read):
    assert read("Measure,Left (in),Right (cm)\nSN-N,10,2.6E+01\nVolume,600,\nGirth (mm),820,") == {
        "left_notch_to_nipple_mm": 254,
        "right_notch_to_nipple_mm": 260,
        "left_volume_ml": 600,
        "chest_girth_mm": 820,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_does_not_matter(read, encoding):
    assert read("Größen\nnipple–nipple: 21 cm\n", encoding) == {"nipple_to_nipple_mm": 210}


def test_a_value_without_a_side_is_for_both_and_measurements_accepts_it(read):
    tapes = Measurements(**read('volume: 1,200 cm³\nbase width 6"\nN-IMF 9 cm'))
    assert tapes.left_volume_ml == tapes.right_volume_ml == 1200
    assert tapes.left_base_width_mm == tapes.right_base_width_mm == pytest.approx(152.4)
    assert tapes.right_nipple_to_fold_mm == 90


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nipple to fold, 20", "mm or cm"),
        ("nipple to fold, 7", "cm or in"),
        ("notch to nipple 23\ngirth 820", "no one unit"),
        ("notch to nipple, 23 mm", "outside the 120 to 450"),
        ("notch to nipple, -23 cm", "outside"),
        ("notch to nipple: 23 / 22 cm", "which value is which"),
        ("left nocth to nipple, 23 cm\ngirth 82 cm", "nocth"),
        ("left base width, fourteen\ngirth 82 cm", "fourteen"),
        ("bust girth, 95 cm", "bust girth"),
        ("base width 14 cm\nbase width 15 cm", "twice"),
        ('{"girth_mm": 820, "girth_mm": 830}', "twice"),
        ("Volume,600,400", "which value is which"),
        ("Volume 600,400", "Cannot read the number"),
        ("Measure,Links,Rechts\nSN-N cm,25,22", "which value is which"),
        ("Measure,Left,Rihgt\nSN-N cm,25,22", 'column "Rihgt"'),
        ("name,value,previous\nSN-N cm,,22", 'column "previous"'),
        ("name,value,side\nSN-N cm,22,links", "Cannot tell what"),
        ("Right\nSN-N 22 cm\nLeft, with the tumor\nVolume 600", "is a heading"),
        ("Measure,Left,Right\nSN-N cm,25,22\nLater,Right one,Left one\nVolume,400,600", "is a heading"),
        ("Measure,Left,Right\nSN-N cm,25,22\nLarger,right,left\nVolume,600,400", "is a heading"),
        ("Right\nSN-N 22 cm\nTumor side (left)\nVolume 600", "is a heading"),
        ("Volume >600", "Cannot tell what"),
        ("volume 50 cm", "does not suit"),
        ('{"girth_mm": 8', "not valid JSON"),
        ("name,value", "no measurement"),
        pytest.param("a" * (MAX_FILE_BYTES + 1), "100 kB", id="too long"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["left ", "R ", "girth", "volume", "n-n", "cm", "ml", *'2580.,;:"{}[]-½\n ']))
)
def test_any_text_is_read_into_valid_measurements_or_refused(read, pieces):
    try:
        values = read("".join(pieces))
    except InputError:
        return
    assert Measurements(**values).to_dict() == values != {}
