"""The simulator beside Meep: one antenna of the ring, a 20 mm tumor in fat, one thread each.

Errors: python benchmarks/microwave_meep.py PYTHON_WITH_MEEP
Times: MEEP_PYTHON=PYTHON_WITH_MEEP python -m benchmarks.speed panels --only antenna
Meep comes from conda-forge (pymeep) or Debian (python3-meep), and is no dependency of the product.

Both get the same cells, time step, duration, border thickness, pulse and probes. Meep has no Debye pole,
so a fitted Lorentz pole stands in. Meep's time leaves out its set-up and its probes; ours includes the
probes. It is also timed without dispersion.
"""

import json
import subprocess
import sys
import time

import numpy as np

RADIUS_MM = 10
HZ = np.arange(1, 9.1, 0.5) * 1e9
MM_PER_S = 299_792_458e3
POLE = 0.12  # cycles a millimetre; much higher is unstable at this time step


def run_meep(problem: dict) -> dict:
    import meep as mp

    mp.verbosity(0)

    def medium(infinite, step, damping, loss, dispersive):
        poles = [mp.LorentzianSusceptibility(frequency=POLE, gamma=damping, sigma=step)] * dispersive
        return mp.Medium(epsilon=infinite, D_conductivity=2 * np.pi * loss, E_susceptibilities=poles)

    def run(tumor, dispersive):
        times, pulse = np.array(problem["times_s"]) * MM_PER_S, np.array(problem["pulse"])
        antennas = [mp.Vector3(*point) for point in problem["antennas_mm"]]
        source = mp.CustomSource(lambda t: np.interp(t, times, pulse), end_time=120)
        simulation = mp.Simulation(
            cell_size=mp.Vector3(problem["cells"], problem["cells"]),
            resolution=1,
            Courant=problem["step_s"] * MM_PER_S,
            boundary_layers=[mp.PML(problem["border"])],
            default_material=medium(*problem["fat"], dispersive),
            geometry=[mp.Cylinder(RADIUS_MM, material=medium(*problem["tumor"], dispersive))] * tumor,
            sources=[mp.Source(source, mp.Ez, center=antennas[0])],
        )
        simulation.init_sim()
        record, stepping = [], 0.0
        for _ in times:
            start = time.process_time()
            simulation.fields.step()
            stepping += time.process_time() - start
            record.append([simulation.get_field_point(mp.Ez, point).real for point in antennas])
        return np.array(record).T * 376.730313e3, stepping

    (full, seconds), (empty, _) = run(True, True), run(False, True)
    return {
        "version": mp.__version__,
        "scattered": (full - empty).tolist(),
        "seconds": seconds,
        "plain": run(True, False)[1],
    }


def lorentz_fit(debye) -> list[float]:
    """Meep's ε = (1 + i·loss/f)(infinite + step·POLE² / (POLE² − f² − i·f·damping)), fitted over the band."""
    from scipy.optimize import least_squares

    f, wanted = HZ / MM_PER_S, debye.permittivity(HZ).conj()

    def misfit(p):
        fitted = (1 + 1j * p[3] / f) * (p[0] + p[1] * POLE**2 / (POLE**2 - f**2 - 1j * f * p[2]))
        return np.abs(fitted / wanted - 1)

    fit = least_squares(misfit, [debye.infinite, debye.step, 0.35, 1e-3], bounds=(0, np.inf), x_scale="jac")
    print(f"Meep's medium is within {fit.fun.max():.2%} of the Debye one")
    return fit.x.tolist()


def ours():
    """The step that sends one pulse, with or without the tumor, and returns the 12 antennas' records."""
    from clinical.microwave.rigs import ring_rig
    from clinical.microwave.scanner import ring_grid
    from clinical.microwave.simulator.exact import cylinder
    from clinical.microwave.simulator.fdtd import Simulation
    from clinical.microwave.simulator.tissue import EMPTY, TissueKind

    antennas = ring_rig().antennas_mm
    empty, full = (
        Simulation(ring_grid(), tissue) for tissue in (EMPTY, cylinder(RADIUS_MM, TissueKind.TUMOR))
    )
    return lambda tumor=True: (full if tumor else empty).ping(antennas[0], antennas)


def ask_meep(python: str) -> dict:
    from clinical.microwave.rigs import ring_rig
    from clinical.microwave.scanner import ring_grid
    from clinical.microwave.simulator.fdtd import BORDER_CELLS
    from clinical.microwave.simulator.kernel import MARGIN
    from clinical.microwave.simulator.tissue import FAT, TUMOR

    grid = ring_grid()
    problem = {
        "cells": grid.cells - 2 * MARGIN,
        "border": BORDER_CELLS,
        "step_s": grid.step_s,
        "times_s": grid.times_s.tolist(),
        "pulse": grid.pulse_a.tolist(),
        "antennas_mm": ring_rig().antennas_mm.tolist(),
        "fat": lorentz_fit(FAT),
        "tumor": lorentz_fit(TUMOR),
    }
    reply = subprocess.run(
        [python, __file__, "--meep"], input=json.dumps(problem), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(next(line for line in reply.stdout.splitlines() if line.startswith("{")))


def meep(python: str, which: str):
    """A step for `benchmarks.speed`, which gives Meep's stepping time: "seconds", or "plain"."""
    return lambda: ask_meep(python)[which]


def compare(python: str) -> None:
    from clinical.microwave.rigs import ring_rig
    from clinical.microwave.scanner import ring_grid
    from clinical.microwave.simulator.exact import scattered_field
    from clinical.microwave.simulator.tissue import FAT, TUMOR

    ping, theirs, antennas = ours(), ask_meep(python), ring_rig().antennas_mm
    exact = scattered_field(RADIUS_MM, TUMOR, FAT, antennas[0], antennas, HZ)
    for name, scattered in (
        ("ours", ping() - ping(False)),
        (f"Meep {theirs['version']}", theirs["scattered"]),
    ):
        gap = np.array(scattered) @ ring_grid().transform(HZ) - exact
        error = (np.linalg.norm(gap, axis=0) / np.linalg.norm(exact, axis=0)).max()
        print(f"Largest error from 1 to 9 GHz, {name}: {error:.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--meep":
        print(json.dumps(run_meep(json.load(sys.stdin))))
    else:
        compare(sys.argv[1])
