"""One gravity solve by breastplan, FElupe, CalculiX and FEniCSx: same mesh, material, load and one thread.

The peers have no nodal-pressure tetrahedron, so all four use plain ones. Each runs in a process of its own,
is warmed up where it compiles code, and is timed from the mesh in memory to the answer (CalculiX: its run).
FENICSX_PYTHON names an interpreter that has dolfinx.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from meshing.mesher import ELEMENTS_ACROSS, mesh_solid
from regress.shapes import mound_on_slab
from simulate.body.tissue import Tissue

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", default="breastplan,felupe,calculix,fenicsx")
    parser.add_argument("--elements", type=float, default=1, help="a factor on the default element count")
    arguments = parser.parse_args()
    solid = mound_on_slab(np.random.default_rng(4), 700, "left", "prone")
    breast = mesh_solid(solid, "left", "prone", elements_across=ELEMENTS_ACROSS * np.cbrt(arguments.elements))
    tissue = Tissue("D")
    shear = tissue.material.shear_pa
    print(f"{len(breast.tetrahedra)} tetrahedra, {3 * np.count_nonzero(~breast.anchored)} displacements")
    with tempfile.TemporaryDirectory() as folder:
        problem = {"nodes": breast.nodes_mm, "tetrahedra": breast.tetrahedra, "held": breast.anchored}
        np.savez(
            Path(folder) / "problem.npz",
            **problem,
            shear=shear,
            bulk=20 * shear,
            weight=tissue.weight_pa_mm("upright"),
        )
        ours = None
        for solver in arguments.solvers.split(","):
            python = Path(
                os.environ.get("FENICSX_PYTHON", "python3") if solver == "fenicsx" else sys.executable
            )
            script = Path(__file__).parent.resolve() / "peers" / f"with_{solver}.py"
            environment = (
                os.environ | ONE_THREAD | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
            )
            run = subprocess.run(
                [python, script], cwd=folder, env=environment, capture_output=True, text=True
            )
            if run.returncode:
                print(f"{solver:11} did not run: {run.stderr.strip().splitlines()[-1:]}")
                continue
            result = json.loads(run.stdout.splitlines()[-1])
            moved = np.load(Path(folder) / "answer.npy")
            ours = ours or (result["seconds"], moved)
            print(
                f"{solver:11}{result['seconds']:8.2f} s {result['seconds'] / ours[0]:6.1f}x "
                f"{result['peak_mb']:6.0f} MB  {result['load_steps']} load steps, "
                f"largest move {np.linalg.norm(moved, axis=1).max():.2f} mm, "
                f"differs by {100 * np.abs(moved - ours[1]).max() / np.abs(moved).max():.3f} %",
                flush=True,
            )


if __name__ == "__main__":
    main()
