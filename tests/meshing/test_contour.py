import numpy as np
import pytest
from scipy.spatial import Delaunay

from meshing.contour import Contour
from meshing.scan import Surface

X, Z = (each.ravel() for each in np.meshgrid(*[np.arange(-120.0, 121, 4)] * 2))
SHEET = Surface(np.column_stack([X, 0 * X, Z]), Delaunay(np.column_stack([X, Z])).simplices)
CONTOUR = Contour(SHEET)


def sunk_by(depths_mm):
    return CONTOUR.defect(SHEET.points_mm + np.outer(depths_mm, [0, 1, 0]))


def test_skin_that_only_slides_or_sinks_as_a_whole_shows_no_hollow():
    assert CONTOUR.defect(SHEET.points_mm + np.array([7, 0, 3])).deepest_dent_mm == pytest.approx(0, abs=1e-9)
    shallow_bowl = sunk_by(6 * np.cos(X / 80) * np.cos(Z / 80))
    assert shallow_bowl.deepest_dent_mm == pytest.approx(6)
    assert shallow_bowl.hollow_mm < 1
    assert shallow_bowl.turned_cm2 == 0


def test_a_gaussian_dent_is_as_hollow_as_its_blur_leaves():
    defect = sunk_by(8 * np.exp(-(X**2 + Z**2) / (2 * 15**2)))
    assert defect.hollow_mm == pytest.approx(8 * (1 - 15**2 / (15**2 + 30**2)), rel=0.01)


@pytest.mark.parametrize(("slope_deg", "shows"), [(10, False), (25, True)])
def test_a_cone_turns_its_whole_side_if_it_is_steeper_than_15_degrees(slope_deg, shows):
    slope = np.radians(slope_deg)
    defect = sunk_by(np.tan(slope) * (60 - np.hypot(X, Z)).clip(0))
    assert defect.turned_cm2 == pytest.approx(shows * np.pi * 6**2 / np.cos(slope), rel=0.05)
