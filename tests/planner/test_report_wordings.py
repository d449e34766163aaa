"""One tumor, left 2 o'clock, 50 mm from the nipple and 18 mm across, among what else a report holds."""

import pytest

from planner.report_text import ReportReading, read_report

USUAL = ReportReading("left", 2, 50, None, 18, "UOQ")
PLACED = "Left breast mass at 2 o'clock, 5 cm from the nipple"
WHOLE = f"{PLACED}, measuring 18 mm."
WORDINGS = [
    "L breast 2:00 N+5 18x12mm spiculated mass U5",
    "LB 2 o/c 5FN 1.8cm hypoechoic lesion",
    "LUOQ 2:00 5 cfn 18 mm IDC",
    "(L) breast lump @ 2 oclock, 50mm FN, 18mm, P4 M5 U5",
    "Left breast, 2:00, 5\ncm from the nipple: 18 mm mass",
    "L2:00 5cmFN 18mm mass",
    "Left 2:00 5cm 18 mm mass",
    "left breast two o'clock five centimeters from the nipple mass measuring one point eight centimeters",
    "In the left breast at the 2:00 position, 5 cm from the nipple, there is an irregular, hypoechoic, "
    "non-parallel mass with spiculated margins and posterior shadowing measuring 1.8 x 1.2 x 1.1 cm.",
    "Targeted ultrasound of the left breast was performed at 2:00, 5 cm from the nipple. There is an "
    "irregular mass. It measures 18 x 11 mm.",
    "LEFT BREAST:\nAt 2 o'clock, 5 cm from the\nnipple, is a mass that measures 1.8\ncm.\n\n"
    "RIGHT BREAST:\nNormal.",
    "RIGHT: 6 mm cyst at 9:00, 2 cm FN.\nLEFT: 18 mm mass at 2:00, 5 cm FN.\nIMPRESSION: Suspicious mass.",
    "Laterality: Left\nTumor site: 2 o'clock\nDistance from nipple (cm): 5\nTumor size: 18 mm\n"
    "Margins: anterior 2 mm, posterior 6 mm\nLymph nodes: 0/3",
    "Thank you for referring this pleasant lady with a three week history of a left breast lump. Imaging "
    "shows an 18 mm grade 2 invasive ductal carcinoma of no special type at 2 o'clock, 5 cm from the nipple, "
    "ER positive, HER2 negative.",
    "In left breast it is seen hypoechoic lesion of size 18x9 mm at 2 o clock position at distance of 5 cm "
    "from nipple.",
    "A well defined lesion measuring approx. 1.8 x 1.0 cms is noted at 2'o clock position in left breast, "
    "about 5 cms away from the nipple.",
    "The left 2:00 mass, 5 cm from the nipple, has decreased from 32 mm to 18 mm.",
    "The left 2:00 mass, 5 cm from the nipple, has grown from 11 x 8 mm to 18 x 12 mm.",
    "The previously seen 11 mm mass at left 2:00, 5 cm FN, now measures 18 mm.",
    "Left 2:00 5 cm FN mass measured 25 mm on the prior study and measures 18 mm today.",
    "Left 2:00 5 cm FN mass, 18 mm (was 12 mm)",
    "No change in the 18 mm left breast mass at 2:00, 5 cm FN.",
    "Left 2:00, 5 cm FN, mass without shadowing or calcification measuring 18 mm",
    "Left 2:00, 5 cm FN, mass containing a biopsy clip, measuring 18 mm",
    "Left 2:00, 5 cm FN, mass 12 mm AP x 18 mm transverse x 9 mm craniocaudal",
    "Left 2:00, 5 cm FN, mass 12 mm wide, 18 mm long and 9 mm deep",
    "Left 2:00, 5 cm FN, 18 mm mass with an adjacent 6 mm cyst",
    "Left 2:00, 5 cm FN, 18 mm mass, right breast clear",
    "Left 2:00, 5 cm FN, 18 mm, axillary nodes normal",
    "Right breast NAD, left breast 18 mm mass 2:00 N+5",
    "S/p right mastectomy, now with an 18 mm mass in the left breast at 2:00, 5 cm FN",
    "Left breast: a cyst at 9:00, 2 cm FN, and at 2:00, 5 cm FN, an 18 mm mass.",
    "Left breast 18 mm mass 2:00 5 cm FN, 3 cm from the cyst and 12 mm anterior to the pectoral muscle",
    "Left breast 18 mm mass 2:00 5 cm FN with no axillary lymphadenopathy. BI-RADS 5.",
    "Ultrasound-guided 14G core biopsy of the 18 mm mass in the left breast at 2:00, 5 cm FN.",
    "Left breast, 2:00, 5 cm FN: 18 mm mass, suspicious for malignancy. Plan: left WLE and SLNB, then RT.",
    "Bilateral mammogram and ultrasound show an 18 mm mass in the left breast at 2:00, 5 cm from the nipple.",
    "Left breast mass, 18 mm, with nipple retraction, at 2:00, 5 cm from the nipple",
]
ASIDES = [
    "The right breast is unremarkable.",
    "Right breast: no suspicious mass, distortion or calcification.",
    "No mammographic evidence of malignancy in the right breast.",
    "Right: BI-RADS 1.",
    "The contralateral breast is normal.",
    "No other lesions are seen.",
    "There is no evidence of multifocal or multicentric disease.",
    "Her mother had right breast cancer at 52, a 3 cm tumor.",
    "Family history: sister with bilateral breast cancer.",
    "History of right breast cancer, treated with lumpectomy and radiation.",
    "Right lumpectomy in 2012 for a 9 mm carcinoma at 10 o'clock.",
    "Mother: right breast cancer.",
    "Dense tissue may obscure small masses.",
    "Right breast ultrasound. No abnormality.",
    "\nRIGHT BREAST:\nNormal.\n",
    "Previous right breast cancer.",
    "There is a simple cyst in the right breast at 9 o'clock, 3 cm from the nipple. It measures 7 mm.",
    "A 9 mm oval mass at 7:00 in the right breast, 2 cm FN, is consistent with a fibroadenoma.",
    "Stable benign 6 mm mass at 8:00.",
    "Multiple bilateral cysts, the largest 12 mm at 6:00.",
    "Axilla: one abnormal node, 22 x 11 mm, cortex 5 mm.",
    "A left axillary node holds a 4 mm deposit of metastatic carcinoma.",
    "Sentinel node: positive, with tumor measuring 3 mm.",
    "The clip lies 4 mm lateral to the mass.",
    "The specimen measures 60 x 45 x 30 mm.",
    "The tumor is 2 mm from the closest margin.",
    "Skin thickening measures 4 mm.",
    "A dilated duct measures 3 mm.",
    "An oleogranuloma at 7 o'clock measures 9 mm.",
    "Benign calcifications at 5:00.",
    "Results were discussed with Dr. Wright at 11:30.",
    "Exam date: 04/05/2026 10:30.",
    "Signed 3:00 PM.",
    "She is right-handed, and 165 cm tall.",
    "Sternal notch to nipple distance 23 cm.",
    "A 12 mm liver lesion is noted.",
    "Stage cT1c N0 M0, Ki-67 20 %.",
]


@pytest.mark.parametrize("text", WORDINGS)
def test_the_tumor_is_found_in_any_style(text):
    assert read_report(text) == USUAL


@pytest.mark.parametrize("aside", ASIDES)
def test_what_is_said_of_other_things_changes_nothing(aside):
    assert read_report(f"{WHOLE} {aside}") == read_report(f"{aside} {WHOLE}") == USUAL


@pytest.mark.parametrize("aside", ASIDES)
def test_what_is_said_of_other_things_fills_no_gap(aside):
    for text in (f"There is an irregular mass. {aside}", f"{aside} There is an irregular mass."):
        reading = read_report(text)
        assert ReportReading(questions=reading.questions) == reading


@pytest.mark.parametrize(
    "rest",
    [
        ", with a 4 mm echogenic halo",
        " with a cystic component measuring 6 mm",
        ", with a central lacuna, 6 mm",
        ", 12 mm from the chest wall",
        ", distance to pectoralis 12 mm",
        ", chest wall distance: 12 mm",
        ", previously 12 mm",
        ", muscle distance 9 mm",
        ", 8 mm superficial to the pectoralis",
        ", 12 mm on the prior study",
        ". Core biopsy: invasive carcinoma, 9 mm",
        ". Margins: superior 5 mm, inferior 8 mm",
        ". Breast thickness 45 mm",
        ". Excise with 10 mm clearance",
        "; axillary mass, 25 mm",
        ", 4 mm smaller",
        ", has increased 4 mm",
        ", growth of 4 mm",
        ", of radius 8 mm",
        ", 9 mm in short axis",
        ", lying 3 cm lateral",
        ", at 3 cm",
        ", seen on 1 mm tomo views",
    ],
)
def test_a_length_that_nothing_ties_to_the_tumor_is_not_its_size(rest):
    assert read_report(PLACED + rest) == ReportReading("left", 2, 50, quadrant="UOQ")


@pytest.mark.parametrize(
    "text",
    [
        f"{WHOLE} A second mass lies 2 cm medial to it.",
        f"{WHOLE} There is a 5 mm satellite nodule.",
        f"{WHOLE} Right breast: 9 mm spiculated mass.",
        f"{WHOLE} On MRI it measures 26 mm.",
        f"{WHOLE} Pleomorphic calcifications extend over 45 mm.",
        f"{WHOLE} Suspicious calcifications are seen at 8 o'clock.",
        f"{WHOLE} Impression: right breast cancer.",
        f"{PLACED}, 18 mm, with calcifications spanning 4 cm.",
        f"{PLACED}, at least 25 mm.",
        f"{PLACED}, 2-3 cm.",
        f"{WHOLE} Plan: right wide local excision.",
        f"{WHOLE} Correction: right breast.",
        f"{WHOLE} An irregular hypoechoic structure lies at 8 o'clock.",
        f"Right breast ultrasound. {WHOLE}",
        "Left mastectomy. There is an 18 mm mass at 2:00.",
        "Left breast: 9 mm cyst at 2:00, 5 cm FN.",
        "Left breast mass between 2 and 3 o'clock.",
        "Left breast mass from 2:00 to 4:00.",
        "Left breast mass at 2 o'clock, 3 cm.",
        "The mass at left 2:00 is no longer seen.",
        "Left breast: two irregular masses, the larger 18 mm.",
        "1. 2 cm mass in the left breast",
        f"{PLACED}, 1.7 x 12 mm.",
        f"{PLACED}, 1.7 x 1.2 mm.",
        f"{WHOLE} Biopsy showed a fibroadenoma.",
        f"{WHOLE} It has resolved.",
        f"{PLACED} does not persist on spot views.",
        "A 2 cm lump at left 3 o'clock. No mass is seen.",
        f"{PLACED}, with a thickening at 6 o'clock.",
    ],
)
def test_what_one_plan_cannot_hold_gets_a_question(text):
    assert read_report(text).questions


@pytest.mark.parametrize(
    "rest",
    [
        ", incision at 6 o'clock",
        " with a tattoo at 6 o'clock",
        ", wire enters at 3 o'clock, 6 cm from the nipple",
        " with a duct 2 cm from the nipple",
        " extending to 1 cm from the nipple",
        ", not at 6 o'clock",
        ", previously at 2 o'clock",
        " imaged 2 h after injection",
        " booked for 8 o'clock",
        " seen at 2 o'clock in the afternoon",
    ],
)
def test_a_place_that_nothing_ties_to_the_tumor_is_not_its_place(rest):
    assert read_report(f"18 mm left breast cancer{rest}.") == ReportReading("left", diameter_mm=18)


@pytest.mark.parametrize(
    "rest",
    [
        "and left knee pain",
        "in a woman with a left hip replacement",
        "in the right lower lobe",
        "to the left of the nipple",
        "just right of the scar",
    ],
)
def test_the_side_of_another_thing_is_not_the_breasts(rest):
    assert read_report(f"An 18 mm mass {rest}.").side is None


@pytest.mark.parametrize(
    "rest",
    ["Vascularity is absent.", "The haematoma has resolved.", "No other mass.", "No sonographic correlate."],
)
def test_what_is_absent_beside_the_mass_does_not_take_it_back(rest):
    assert read_report(f"{WHOLE} {rest}") == USUAL


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Right retroareolar mass, 14 mm", ReportReading("right", diameter_mm=14, retroareolar=True)),
        ("Right subareolar mass, 1 cm FN", ReportReading("right", from_nipple_mm=10)),
        ("Right mass that extends to the retroareolar region", ReportReading("right")),
        ("14 mm mass in the right axillary tail", ReportReading("right", diameter_mm=14, quadrant="UOQ")),
        ("Mass in the upper outer right breast", ReportReading("right", quadrant="UOQ")),
        ("Mass right behind the nipple", ReportReading(retroareolar=True)),
        ("Mass with dilated retroareolar ducts", ReportReading()),
        ("Mass at half past two o'clock", ReportReading(clock_hour=2.5)),
        ("Mass 3 cm behind the nipple", ReportReading()),
        ("18 mm mass, 6 mm from the skin", ReportReading(depth_mm=15, diameter_mm=18, from_skin_mm=6)),
        ("Mass 6 mm deep to the skin", ReportReading(from_skin_mm=6)),
        ("18 mm mass, its centre 20 mm below the skin", ReportReading(depth_mm=20, diameter_mm=18)),
    ],
)
def test_places_other_than_the_clock_are_understood(text, reading):
    assert read_report(text) == reading
