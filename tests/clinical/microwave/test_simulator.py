import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinical.microwave.rigs import channel_angles_deg, pair_rig, ring_rig
from clinical.microwave.scanner import ring_grid, scan_slice
from clinical.microwave.signals.preprocessing import difference_signals
from clinical.microwave.simulator.designs import ring_case
from clinical.microwave.simulator.exact import cylinder, direct_field, scattered_field
from clinical.microwave.simulator.fdtd import Grid, Simulation
from clinical.microwave.simulator.pulse import pulse, pulse_spectrum
from clinical.microwave.simulator.tissue import AIR, EMPTY, FAT, TUMOR, TissueKind, centred_axis
from formats.errors import InputError

ANTENNAS_MM = ring_rig().antennas_mm


def worst_error(found, exact):
    return (np.linalg.norm(found - exact, axis=0) / np.linalg.norm(exact, axis=0)).max()


def cylinder_error(cell_mm, top_hz):
    grid, hz = ring_grid(cell_mm=cell_mm), np.arange(1e9, top_hz + 1, 1e9)
    full, empty = (
        Simulation(grid, s).ping(ANTENNAS_MM[0], ANTENNAS_MM) for s in (cylinder(10, TissueKind.TUMOR), EMPTY)
    )
    exact = scattered_field(10, TUMOR, FAT, ANTENNAS_MM[0], ANTENNAS_MM, hz)
    return worst_error((full - empty) @ grid.transform(hz), exact)


def test_a_lossy_cylinder_matches_the_series_to_15_ghz_at_half_a_millimetre():
    assert cylinder_error(0.5, 15e9) < 0.05


def test_a_lossy_cylinder_matches_the_series_to_9_ghz_on_the_default_grid():
    assert cylinder_error(1.0, 9e9) < 0.05


def test_the_rings_reference_run_is_the_field_of_a_line_current():
    scan = scan_slice(cylinder(5, TissueKind.TUMOR, 0.25), "ring")
    hz, gaps_mm = (
        scan.rig.frequencies_hz[3:36],
        np.linalg.norm(np.diff(scan.rig.ends_mm, axis=1)[:, 0], axis=1),
    )
    apart = gaps_mm > 0
    assert worst_error(scan.reference[apart, 3:36], direct_field(gaps_mm[apart], FAT, hz)) < 0.02
    assert scan.simulated


def test_the_pairs_relays_stand_for_a_transmitter_at_200_mm_and_differences_cancel_a_round_breast():
    scan = scan_slice(cylinder(45, TissueKind.FAT, 0.25), "pair")
    hz, ends = scan.rig.frequencies_hz[::200], scan.rig.ends_mm[28:32]
    exact = scattered_field(45, FAT, AIR, ends[0, 0], ends[:, 1], hz)
    exact += direct_field(np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1), AIR, hz)
    assert worst_error(scan.signals[28:32, ::200], exact) < 0.01
    assert difference_signals(scan).shape == (40, 1601)
    assert np.linalg.norm(difference_signals(scan)) < 1e-3 * np.linalg.norm(scan.signals)


def test_swapping_transmitter_and_receiver_in_a_dense_breast_changes_nothing():
    simulation = Simulation(ring_grid(), ring_case(5, 0)[0])
    there, back = (simulation.ping(ANTENNAS_MM[a], ANTENNAS_MM[[b]]) for a, b in ((1, 5), (5, 1)))
    assert np.linalg.norm(there - back) < 1e-3 * np.linalg.norm(there)


@pytest.mark.parametrize("medium", [FAT, AIR])
def test_the_border_reflects_under_minus_40_db(medium):
    points_mm = np.array([[20.0, 0], [20, 20], [-20, 20], [0, 0]])
    near, far = (
        Simulation(Grid(reach, medium, 1, 0.7e-9), EMPTY).ping(points_mm[0], points_mm) for reach in (20, 130)
    )
    assert (np.abs(near - far).max(axis=1) / np.abs(far).max(axis=1)).max() < 0.01


@given(st.floats(-20, 20), st.floats(-20, 20))
def test_a_probe_reads_a_cubic_field_exactly(x, y):
    grid = Grid(20, AIR)
    axis = centred_axis(grid.cells, 1) / 20
    cells, weights = grid.stencil(np.array([[x, y]]))
    field = axis[:, None] ** 3 + 2 * axis[:, None] * axis**2
    assert weights @ field.ravel()[cells] == pytest.approx((x**3 + 2 * x * y**2) / 8000, abs=1e-5)


def test_cells_share_out_a_tissue_by_area():
    infinite = cylinder(7, TissueKind.TUMOR).on_grid(30, 0.7, AIR)[0]
    assert (infinite - 1).sum() * 0.49 / (TUMOR.infinite - 1) == pytest.approx(np.pi * 49, rel=1e-3)


def test_the_pulses_spectrum_peaks_at_6_ghz():
    times_s, hz = np.arange(-300, 300) * 1e-12, np.arange(1, 16) * 1e9
    spectrum = pulse(times_s) @ np.exp(-2j * np.pi * np.outer(times_s, hz))
    assert np.abs(spectrum).argmax() == 5
    assert spectrum / np.abs(spectrum).max() == pytest.approx(pulse_spectrum(hz))


def test_the_rigs_are_laid_out_as_in_their_papers():
    assert np.bincount(channel_angles_deg(ring_rig()) // 30).tolist() == [12] * 6 + [6]
    ends = pair_rig().ends_mm @ [1, 1j, 0]
    assert np.abs(ends) == pytest.approx(np.tile([200, 70], (60, 1)))
    assert np.angle(ends[:, 1] / ends[:, 0], deg=True) % 360 == pytest.approx([45, 135, 225, 315] * 15)
    assert np.angle(ends[12:24:4, 0], deg=True) == pytest.approx([67.5, 72, 76.5])


def test_a_breast_that_would_hit_the_pairs_receiver_is_refused():
    with pytest.raises(InputError, match="Use the ring"):
        scan_slice(cylinder(69, TissueKind.FAT, 1), "pair")
