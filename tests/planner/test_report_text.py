import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.errors import InputError
from planner.report_text import MAX_CHARACTERS, ReportReading, read_report

USUAL = ReportReading("left", 2, 50, None, 18, "UOQ")


@pytest.mark.parametrize(
    "text",
    [
        "left, 2 o'clock, 5 cm from the nipple, 18 mm",
        "LEFT BREAST 2:00, 5cm FN, 1,8 cm",
        "An 18 x 12 mm mass in the left upper outer quadrant at 2 o’clock, 50 mm from nipple.",
        "Lt breast two o'clock N+5 cm: 1.2 × 1.8 × 0.9 cm hypoechoic lesion. No additional mass.",
        "Side: left\nPosition: 02:00\nDistance from nipple: 5 cm\nSize: 12mm x 1.8cm",
        "12/03/2026, age 54: left 2 oclock 5 cm from nipple 18 mm, 9 mm from the chest wall, grade 2 tumor",
        "Left 2:00 posterior depth 18 mm mass at middle depth 5 cm from the nipple",
        "Left 2:00 mass measuring 18 mm (previously 14 mm), 5 cm from the nipple; 8 mm axillary node",
        "Left 2:00, 18 mm, nipple-to-lesion distance 5 cm, 3 cm from the scar; skin thickening 4 mm",
        "Left 2:00, 18 mm with a 3 cm hematoma, 5 cm nipple distance. Reported at 11:45",
    ],
)
def test_the_usual_sentence_is_read_however_it_is_written(text):
    assert read_report(text) == USUAL


@pytest.mark.parametrize(
    "text",
    [
        "5 cm from the nipple, 12 mm deep, 18 mm",
        "18 mm, depth 1.2 cm, 5 cm from nipple",
        "18 mm depth 12 mm from nipple: 5 cm",
    ],
)
def test_three_lengths_each_find_their_field(text):
    assert read_report(text) == ReportReading(from_nipple_mm=50, depth_mm=12, diameter_mm=18)


@pytest.mark.parametrize(
    "text",
    [
        "size 18 mm 5 cm from nipple 12 mm below the skin",
        "18 mm, 12 mm to the skin, 5 cm from the nipple",
        "18 mm, distance to skin: 12 mm, 5 cm from the nipple",
        "18 mm, skin to lesion distance 12 mm, nipple distance 5 cm",
    ],
)
def test_the_centre_lies_half_a_diameter_below_the_edge(text):
    assert read_report(text) == ReportReading(None, None, 50, 12 + 18 / 2, 18, from_skin_mm=12)


def test_each_value_keeps_the_words_that_it_came_from():
    text = "İ ﬁnd:\r\n  RIGHT clear.\r\n"
    text += "Lt breast, 2\u00a0o’clock,  N+5, 1½ cm mass 6 mm from the skin. Extremely dense"
    spans = read_report(text).spans
    assert {name: [text[slice(*span)] for span in each] for name, each in spans.items()} == {
        "side": ["Lt"],
        "clock_hour": ["2\u00a0o’clock"],
        "from_nipple_mm": ["N+5"],
        "diameter_mm": ["1½ cm"],
        "from_skin_mm": ["6 mm from the skin"],
        "depth_mm": ["6 mm from the skin"],
        "density": ["Extremely dense"],
    }


@pytest.mark.parametrize("category", ["BI-RADS 5", "BIRADS 4c", "ACR BI-RADS category 6", "BI-RADS: IV"])
def test_a_category_of_suspicion_is_no_density_and_no_obstacle(category):
    assert read_report(f"Left 2:00, 5 cm FN, 18 mm mass, {category}") == USUAL


@pytest.mark.parametrize(
    ("text", "hour", "quadrant"),
    [
        ("right 2 o'clock", 2, "UIQ"),
        ("right 10:30", 10.5, "UOQ"),
        ("right 7 o'clock", 7, "LOQ"),
        ("left 7 o'clock", 7, "LIQ"),
        ("left 12 o'clock", 12, None),
        ("left 12 o'clock, upper inner", 12, "UIQ"),
        ("right inferolateral", None, "LOQ"),
        ("2 o'clock", 2, None),
    ],
)
def test_the_clock_is_seen_facing_the_patient(text, hour, quadrant):
    reading = read_report(text)
    assert (reading.clock_hour, reading.quadrant, reading.questions) == (hour, quadrant, ())


@pytest.mark.parametrize(
    ("text", "density"),
    [
        ("Breast density: C. BI-RADS 5", "C"),
        ("ACR b", "B"),
        ("density category A, left", "A"),
        ("The breasts are extremely dense", "D"),
        ("density: a mass is seen", None),
        ("not extremely dense", None),
    ],
)
def test_density_is_a_letter_or_its_standard_wording(text, density):
    assert read_report(text).density == density


@pytest.mark.parametrize(
    ("text", "field", "cause"),
    [
        ("left 2:00, 18 mm; a mass in the right breast", "side", "both sides"),
        ("No finding in the left breast. 18 mm mass at 2:00", "side", "without the tumor"),
        ("18 mm mass at 2:00, contralateral to the right scar", "side", "other breast"),
        ("bilateral cancer", "side", "both sides"),
        ("left 2:00 and 7:00", "clock_hour", "2 and 7 o'clock"),
        ("left 2-3 o'clock", "clock_hour", "2 and 3 o'clock"),
        ("left 14 o'clock", "clock_hour", "not an hour"),
        ("left, an 18 mm mass and a 7 mm mass", "diameter_mm", "more than one lesion"),
        ("multifocal cancer on the left", "diameter_mm", "more than one lesion"),
        ("left 2:00, 5 from the nipple", "from_nipple_mm", "no unit"),
        ("left 2:00, 18 x 12", "diameter_mm", "no unit"),
        ("left, 2 o'clock, 5 cm from the nipple, 18", "diameter_mm", "no unit"),
        ("4-5 cm from the nipple", "from_nipple_mm", "range"),
        ("18 cm mass", "diameter_mm", "outside"),
        ("right 2 o'clock, upper outer", "quadrant", "is UIQ, but the text says UOQ"),
        ("left, ACR 4", "density", "suspicion category"),
        ("density 3", "density", "suspicion category"),
        ("density B, heterogeneously dense", "density", "B and C"),
    ],
)
def test_a_doubt_empties_its_field_and_asks(text, field, cause):
    reading = read_report(text)
    assert getattr(reading, field) is None
    assert [cause in question for question in reading.questions] == [True]


@settings(max_examples=100, derandomize=True)
@given(
    st.sampled_from(["left", "right"]), st.integers(1, 12), st.integers(0, 150), st.integers(1, 99), st.data()
)
def test_fields_come_back_in_any_order_and_unit(side, hour, distance, size, data):
    def written(mm):
        in_cm = f"{mm / 10} cm"
        return data.draw(
            st.sampled_from([f"{mm} mm", f"{mm / 10}cm", in_cm.replace(".", ","), in_cm.lstrip("0")])
        )

    parts = [side, f"{hour} o'clock", f"{written(distance)} from the nipple", written(size)]
    reading = read_report(
        data.draw(st.sampled_from([", ", " ", "\n"])).join(data.draw(st.permutations(parts)))
    )
    assert (reading.side, reading.clock_hour) == (side, hour)
    assert (reading.from_nipple_mm, reading.diameter_mm, reading.questions) == (distance, size, ())


WORDS = [
    " mass ",
    " no ",
    " cyst ",
    " with ",
    "(",
    "\n",
    "N+",
    "/",
    " one ",
    " from ",
    " to ",
    "left",
    "right",
    " o'clock",
    " cm",
    "mm",
    " from nipple",
    "depth ",
    "UOQ",
    "density ",
    *"0129.,:x- ",
]


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3)).map("".join))
def test_any_text_gives_values_in_range(text):
    reading = read_report(text)
    assert reading.clock_hour is None or 0 < reading.clock_hour <= 12
    assert reading.diameter_mm is None or 1 <= reading.diameter_mm <= 150
    assert all(0 <= start < end <= len(text) for each in reading.spans.values() for start, end in each)
    assert not ("left" in text.split() and reading.side == "right")


def test_a_clip_that_was_left_in_place_names_no_side():
    assert read_report("18 mm mass; a clip was left in place").side is None


def test_text_past_the_limit_is_refused():
    assert read_report("1" * MAX_CHARACTERS) == ReportReading()
    with pytest.raises(InputError, match="20,000 characters"):
        read_report("1" * (MAX_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("upper outer and inner", "UOQ and UIQ"),
        ("upper and lower outer", "UOQ and LOQ"),
        ("lower inner/outer", "LOQ and LIQ"),
    ],
)
def test_two_quadrants_that_share_a_word_become_a_question(words, named):
    reading = read_report(f"Left breast, 18 mm mass in the {words} quadrants.")
    assert reading.quadrant is None and named in reading.questions[0]
