"""The element against exact solutions and published benchmarks."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from meshing.triangles import area_vectors, boundary_faces, incidence, tetrahedron_volumes
from simulate.body.tissue import ELEMENT_BULK_RATIO, Tissue
from simulate.solver.elastic import ElasticBody, Material, Structure
from simulate.solver.equilibrium import Start, settle
from simulate.solver.skin import Skin
from simulate.solver.unloading import unload

TISSUE = Tissue("B")
RUBBER = Material(80.194, 400_942.0, ELEMENT_BULK_RATIO * 80.194)


def unit_cube(*cells):
    nodes = np.stack(np.meshgrid(*(np.linspace(0, 1, n + 1) for n in cells), indexing="ij"), -1).reshape(
        -1, 3
    )
    first = np.indices(cells).reshape(3, -1).T
    walks = [np.cumsum([np.zeros(3, int), *np.eye(3, dtype=int)[list(p)]], 0) for p in permutations(range(3))]
    # Neighbouring cells mirror each other, so that the diagonals favour no direction.
    corners = (first[:, None, None] + np.abs(np.array(walks) - first[:, None, None] % 2)).reshape(-1, 4, 3)
    tetrahedra = np.ravel_multi_index(corners.T, np.add(cells, 1)).T
    flipped = tetrahedron_volumes(nodes, tetrahedra) < 0
    tetrahedra[flipped] = tetrahedra[flipped][:, [1, 0, 2, 3]]
    return nodes, tetrahedra


def traction(nodes, tetrahedra, loaded, per_area):
    faces = boundary_faces(tetrahedra)
    faces = faces[loaded[faces].all(axis=1)]
    return np.outer(
        incidence(faces, len(nodes)) @ np.linalg.norm(area_vectors(nodes, faces), axis=1) / 3, per_area
    )


def at_rest(body, points=None):
    points = body.rest_mm if points is None else points
    return settle(body, Start.of(body, points, np.zeros(len(points))))


def skinned_block(cells=3):
    nodes, tetrahedra = unit_cube(cells, cells, cells)
    faces = boundary_faces(tetrahedra)
    held = np.repeat(nodes[:, [1]] == 1, 3, axis=1)
    skin = Skin(faces[~held[faces, 0].all(axis=1)], TISSUE.skin_modulus_pa_mm, TISSUE.physics.skin_stiffening)
    rest = nodes * [90, 40, 90]
    return ElasticBody(Structure(rest, tetrahedra, held), rest, TISSUE.material, terms=(skin,))


def test_a_distorted_patch_reproduces_a_uniform_deformation():
    nodes, tetrahedra = unit_cube(4, 4, 4)
    outside = ((nodes == 0) | (nodes == 1)).any(axis=1)
    rng = np.random.default_rng(0)
    rest = 50 * (nodes + ~outside[:, None] * rng.uniform(-0.06, 0.06, nodes.shape))
    exact = rest @ np.array([[1.2, 0.1, 0], [0.05, 0.9, 0.2], [0, 0, 0.94]]).T
    body = ElasticBody(Structure(rest, tetrahedra, np.repeat(outside[:, None], 3, 1)), rest, TISSUE.material)
    assert np.abs(body.energy(exact)[1]).max() < 1e-7
    disturbed = exact + ~outside[:, None] * rng.uniform(-1, 1, nodes.shape)
    np.testing.assert_allclose(at_rest(body, disturbed), exact, atol=2e-3)


@given(st.integers(0, 1000))
def test_gradient_and_tangent_match_finite_differences(seed):
    rng = np.random.default_rng(seed)
    body = skinned_block()
    count, skin = len(body.structure.tetrahedra), body.term(Skin)
    body = replace(
        body,
        weight_pa_mm=(1, -2, -9),
        growth=rng.uniform(0.5, 1, count),
        stiffening=rng.uniform(1, 2, count),
        terms=(replace(skin, shrinkage=rng.uniform(0.8, 1.1, len(skin.triangles))),),
    )
    points = body.rest_mm + rng.uniform(-2, 2, body.rest_mm.shape)
    pressures = rng.uniform(-500, 500, len(points))
    free = np.column_stack([body.structure.free, np.ones(len(points))])
    nudge = 1e-6 * rng.normal(size=free.shape) * free
    move, squeeze = nudge[:, :3], nudge[:, 3]

    rise = (body.energy(points + move)[0] - body.energy(points - move)[0]) / 2
    assert np.sum(body.energy(points)[1] * move) == pytest.approx(rise, rel=1e-4)
    change = body.imbalance(points + move, pressures + squeeze) - body.imbalance(
        points - move, pressures - squeeze
    )
    links = body.structure.neighbours
    tangent = sparse.bsr_array((body.tangent(points, pressures), links.indices, links.indptr))
    np.testing.assert_allclose((tangent @ nudge.ravel()).reshape(-1, 4) * free, change / 2, atol=1e-6)


def test_the_factor_solves_what_superlu_solves():
    body = skinned_block(6)
    blocks = body.tangent(body.rest_mm, np.zeros(len(body.rest_mm)))
    links, unknowns = body.structure.neighbours, body.structure.pattern.order
    matrix = sparse.bsr_array((blocks, links.indices, links.indptr)).tocsr()[unknowns][:, unknowns]
    loads = np.random.default_rng(0).normal(size=(len(body.rest_mm), 4))
    expected = sparse.linalg.spsolve(matrix.tocsc(), loads.ravel()[unknowns])
    solved = body.structure.pattern.factor(blocks).solve(loads)
    np.testing.assert_allclose(solved.ravel()[unknowns], expected, atol=1e-9)
    blocks[body.structure.diagonal[0], 0, 0] = -1e6
    assert body.structure.pattern.factor(blocks) is None


def test_skin_stiffens_with_stretch_and_does_not_push():
    square = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    skin = Skin(np.array([[0, 1, 2], [0, 2, 3]]), 1000.0, 1.0)

    def pull(stretch):
        forces = np.zeros((4, 3))
        skin.add_gradient(square, square * [stretch, 0.5, 1], forces)
        return forces[1:3, 0].sum()

    assert pull(0.8) == 0
    assert pull(1.001) == pytest.approx(3 * 1000 * 0.001, rel=0.01)  # Young's modulus is 3 G.
    assert pull(1.6) > 2 * pull(1.3)


def test_cooks_membrane_rises_6_9_mm():
    cube, tetrahedra = unit_cube(32, 32, 1)
    s, t, z = cube.T
    nodes = np.column_stack([48 * s, 44 * s + t * (44 - 28 * s), z])
    held = np.column_stack([s == 0, s == 0, np.ones(len(s), bool)])
    loads = traction(nodes, tetrahedra, s == 1, (0, 100 / 16, 0))
    moved = at_rest(ElasticBody(Structure(nodes, tetrahedra, held), nodes, RUBBER, loads=loads)) - nodes
    assert moved[(s == 1) & (t == 1), 1].mean() == pytest.approx(6.9, rel=0.03)


def test_the_reese_block_sinks_0_695_of_its_height():
    cube, tetrahedra = unit_cube(12, 12, 12)
    x, y, z = cube.T
    nodes = 100 * cube  # The solver's tolerance is set for a body of a breast's size.
    held = np.column_stack([(x == 0) | (z == 1), (y == 0) | (z == 1), z == 0])
    loads = traction(nodes, tetrahedra, (z == 1) & (x < 0.51) & (y < 0.51), (0, 0, -320))
    moved = at_rest(ElasticBody(Structure(nodes, tetrahedra, held), nodes, RUBBER, loads=loads)) - nodes
    assert -moved[(x == 0) & (y == 0) & (z == 1), 2].item() / 100 == pytest.approx(0.695, rel=0.03)


@pytest.mark.parametrize("pose", ["prone", "supine", "upright"])
def test_a_known_shape_loaded_and_then_unloaded_comes_back(pose):
    body = replace(skinned_block(6), weight_pa_mm=TISSUE.weight_pa_mm(pose))
    loaded = at_rest(body)
    assert np.abs(loaded - body.rest_mm).max() > 3
    unloaded, share = unload(replace(body, rest_mm=loaded))
    assert share == 1
    assert np.linalg.norm(unloaded - body.rest_mm, axis=1).max() < 0.1
