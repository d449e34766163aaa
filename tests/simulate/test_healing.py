import numpy as np
import pytest

from planner.variations import MILDER, STRONGER
from simulate.healing import DAYS_PER_MONTH, Healing, solve_fields

HEALING = Healing()


def test_healthy_tissue_stays_healthy_and_the_wound_fills_from_its_side():
    fields = solve_fields(HEALING)
    day_five = fields.cells[np.searchsorted(fields.days, 5)]
    assert day_five[0] < 0.05 < day_five[fields.radius < 1][-1]
    np.testing.assert_allclose(fields.cells[:, -1], 1, atol=0.01)
    np.testing.assert_allclose(fields.cells[-1], 1, atol=0.02)


def test_without_new_vessels_the_wound_heals_more_slowly():
    assert Healing(capillary_growth=0.0).maturity(2) < 0.8 * HEALING.maturity(2)


def test_the_fields_converge_under_refinement():
    def wound_means(level):
        fields = solve_fields(HEALING, 20 * level, 6 * level)
        inside, daily = fields.radius < 1, slice(None, None, 6 * level)
        profiles = np.array([fields.cells, fields.capillaries, fields.oxygen])[:, daily][..., inside]
        return np.average(profiles, axis=2, weights=fields.radius[inside])

    coarse, middle, fine = map(wound_means, (1, 2, 4))
    assert np.abs(fine - middle).max() < 0.6 * np.abs(middle - coarse).max()
    assert np.abs(fine - coarse).max() < 0.03


def test_the_wound_shrinks_and_stiffens_steadily_from_the_day_after_surgery():
    months = np.linspace(0.03, 24, 60)
    assert HEALING.wound_volume(0.03) > 0.99
    assert np.all(np.diff([HEALING.wound_volume(month) for month in months]) < 0)
    assert np.all(np.diff([HEALING.wound_stiffness(month) for month in months]) > 0)


def half_life_days(healing):
    """From the third week, when the studies first saw the cavity."""
    volumes = np.array([healing.wound_volume(day / DAYS_PER_MONTH) for day in range(21, 365)])
    return np.argmax(volumes < volumes[0] / 2)


def test_the_cavity_shrinks_as_fast_as_the_studies_do_together_and_the_range_spans_them():
    # PMID 19117693: half-lives of 16 to 54 days across studies, and 62 % in 37 days.
    assert HEALING.wound_volume(58 / DAYS_PER_MONTH) / HEALING.wound_volume(
        21 / DAYS_PER_MONTH
    ) == pytest.approx(0.38, abs=0.06)
    assert (
        half_life_days(Healing(**STRONGER))
        <= 16
        < half_life_days(HEALING)
        < 54
        <= half_life_days(Healing(**MILDER))
    )


def test_radiotherapy_takes_between_the_two_readings_of_its_source():
    # PMID 39250322: 19.3 % at one year, which may or may not include the 8.3 % lost at surgery.
    milder, usual, stronger = (
        1 - h.irradiated_volume(12) for h in (Healing(**MILDER), HEALING, Healing(**STRONGER))
    )
    assert milder == pytest.approx(1 - (1 - 0.193) / (1 - 0.083), abs=0.005)
    assert stronger == pytest.approx(0.193, abs=0.005)
    assert milder < usual < stronger
    assert HEALING.irradiated_volume(1) == 1
