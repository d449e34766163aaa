"""The microwave simulator's accuracy. Run: python benchmarks/microwave_simulator.py"""

import numpy as np

from clinical.auc import auc
from clinical.microwave.rigs import ring_rig
from clinical.microwave.scanner import ring_grid
from clinical.microwave.simulator.designs import TUMORS, ring_case, ring_tumor
from clinical.microwave.simulator.exact import cylinder, scattered_field
from clinical.microwave.simulator.fdtd import Grid, Simulation
from clinical.microwave.simulator.tissue import AIR, EMPTY, FAT, GLAND, TUMOR, TissueKind

ANTENNAS_MM = ring_rig().antennas_mm
GHZ = np.arange(1, 15.1, 0.5)


def cylinders() -> None:
    print("Largest error of the scattered field at 12 antennas against the series solution")
    for name, radius_mm, tissue, inside, outside in (
        ("20 mm tumor in fat", 10, TissueKind.TUMOR, TUMOR, FAT),
        ("60 mm gland in fat", 30, TissueKind.GLAND, GLAND, FAT),
        ("90 mm fat in air", 45, TissueKind.FAT, FAT, AIR),
    ):
        exact = scattered_field(radius_mm, inside, outside, ANTENNAS_MM[0], ANTENNAS_MM, GHZ * 1e9)
        for cell_mm in (1.0, 0.5):
            grid = ring_grid(cell_mm=cell_mm) if outside is FAT else Grid(60, AIR, cell_mm)
            full, empty = (
                Simulation(grid, s).ping(ANTENNAS_MM[0], ANTENNAS_MM)
                for s in (cylinder(radius_mm, tissue), EMPTY)
            )
            errors = np.linalg.norm(
                (full - empty) @ grid.transform(GHZ * 1e9) - exact, axis=0
            ) / np.linalg.norm(exact, axis=0)
            print(
                f"  {name}, {cell_mm} mm:",
                *(f"{errors[top >= GHZ].max():.1%} to {top} GHz;" for top in (9, 10, 15)),
            )


def border_and_reciprocity() -> None:
    for name, medium, wide_mm in (("fat", FAT, 190), ("air", AIR, 290)):
        near, far = (
            Simulation(Grid(reach, medium, 1, 1.5e-9), EMPTY).ping(ANTENNAS_MM[0], ANTENNAS_MM)
            for reach in (60, wide_mm)
        )
        echo = (np.abs(near - far).max(axis=1) / np.abs(far).max(axis=1)).max()
        print(f"Border in {name}: {20 * np.log10(echo):.0f} dB")
    simulation = Simulation(ring_grid(), ring_case(5, 0)[0])
    records = np.array([simulation.ping(antenna, ANTENNAS_MM) for antenna in ANTENNAS_MM])
    gap = np.linalg.norm(records - records.swapaxes(0, 1), axis=2) / np.linalg.norm(records, axis=2)
    print(f"Reciprocity, worst of 66 pairs in the 27 % breast: {gap.max():.1e}")


def sizes() -> None:
    tumors = [ring_tumor(number, 0) for number in range(TUMORS)]
    malignant = np.array([tumor.malignant for tumor in tumors])
    print(f"AUC of a tumor's area alone: {auc(malignant, np.array([t.diameter_mm for t in tumors])):.2f}")
    print(
        f"AUC of its longest radius alone: {auc(malignant, np.array([t.radii_mm.max() for t in tumors])):.2f}"
    )


if __name__ == "__main__":
    cylinders()
    border_and_reciprocity()
    sizes()
