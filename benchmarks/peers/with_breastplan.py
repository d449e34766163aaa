import numpy as np
from harness import run

from simulate.solver.elastic import ElasticBody, Material, Structure
from simulate.solver.equilibrium import Start, settle


def solve(problem, load_steps):
    nodes, bulk = problem["nodes"], float(problem["bulk"])
    structure = Structure(
        nodes, problem["tetrahedra"], np.repeat(problem["held"][:, None], 3, axis=1), plain=True
    )
    body = ElasticBody(
        structure, nodes, Material(float(problem["shear"]), bulk, bulk), tuple(problem["weight"])
    )
    return settle(body, Start.of(body, nodes, np.zeros(len(nodes)))) - nodes


run(solve, compiles=True)
