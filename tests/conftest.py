import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = Path(os.environ.get("BREASTPLAN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real data: set BREASTPLAN_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def small_cohort(tmp_path_factory):
    """Three generated patients with four operations each. Copy its folder before writing into it."""
    from regress.simulation import CohortSettings, simulate_cohort

    return simulate_cohort(tmp_path_factory.mktemp("cohort"), CohortSettings(limit=12))


@pytest.fixture(scope="session")
def generated_cloud():
    """A closed cloud of a prone left breast of 700 mL on a slab of chest, in LPS mm."""
    import numpy as np

    from regress.shapes import mound_on_slab

    return mound_on_slab(np.random.default_rng(4), 700, "left", "prone").boundary_mm + np.array([80, 0, 0])


@pytest.fixture(scope="session")
def cloud_cases(generated_cloud, tmp_path_factory):
    """That cloud opened as a left breast, and its mirror image opened as a right one."""
    import numpy as np

    from planner import open_case

    cases = {}
    for side, mirror in (("left", 1), ("right", -1)):
        path = tmp_path_factory.mktemp("cloud") / f"{side}.xyz"
        np.savetxt(path, generated_cloud * [mirror, 1, 1], fmt="%.5f")
        cases[side] = open_case(path, side, "prone", "LPS", "mm")
    return cases


@pytest.fixture(scope="session")
def kept_case_path(tmp_path_factory):
    """A saved case: a generic body of 550 mL, with an 18 mm tumor at left 2 o'clock, simulated."""
    from meshing.body import body_of_volume
    from planner import Plan, predict, simulate
    from planner.case import case_from
    from planner.case_file import Consultation, save_consultation
    from planner.source import Answers, draft_from

    case = case_from(draft_from(body_of_volume(550), Answers("left")))
    outcome = simulate(predict(case, Plan("B", clock_hour=2, from_nipple_mm=50, diameter_mm=18)))
    path = tmp_path_factory.mktemp("kept") / "generic.breastplan"
    save_consultation(Consultation(case, outcome, label="Kept", notes={"age_years": 58}), path)
    return path


@pytest.fixture(scope="session")
def kept_consultation(kept_case_path):
    from planner.case_file import load_consultation

    return load_consultation(kept_case_path)
