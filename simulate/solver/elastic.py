"""A soft body's potential energy, with its gradient and tangent. Units: mm, Pa and so µN."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from meshing.triangles import adjacency
from simulate.solver import bulk
from simulate.solver.factor import Factor, Pattern

_EXACTNESS_STEPS = (1.0, 0.8, 0.4, 0.0)
_SINGLE_PRECISION_RATIO = 1000  # Beyond this ratio of bulk to shear modulus, float32 loses the shear.


class Structure:
    """The connectivity and supports of a mesh, which all bodies on it share."""

    def __init__(
        self, points: np.ndarray, tetrahedra: np.ndarray, held: np.ndarray, plain: bool = False
    ) -> None:
        """``held``, (nodes, 3), marks the coordinates that stay as the starting shape has them.

        ``plain`` leaves out the nodal pressures, for a material whose elements carry all of its bulk modulus.
        """
        self.tetrahedra = np.ascontiguousarray(tetrahedra, np.uint32)
        self.free = (~held).astype(float)
        self.neighbours = adjacency(tetrahedra, len(points))
        self.neighbours.sort_indices()
        self._keys = np.ravel_multi_index(self.neighbours.nonzero(), self.neighbours.shape)
        self.places = self.places_of(tetrahedra)
        self.diagonal = self.places_of(np.arange(len(points))[:, None]).ravel()
        self.pattern = Pattern(
            points, self.neighbours, np.column_stack([~held, np.full(len(held), not plain)])
        )

    def places_of(self, cells: np.ndarray) -> np.ndarray:
        """The block for each pair of corners, (cells, corners, corners)."""
        keys = cells[:, :, None].astype(np.int64) * len(self.free) + cells[:, None, :]
        return np.searchsorted(self._keys, keys).astype(np.uint32)


class Term(Protocol):
    """A part of the energy beside that of the tetrahedra, such as skin or a support."""

    def add_gradient(self, rest: np.ndarray, points: np.ndarray, gradient: np.ndarray) -> float:
        """Add its forces, (nodes, 3), and return its energy."""

    def add_tangent(
        self, rest: np.ndarray, points: np.ndarray, structure: Structure, blocks: np.ndarray
    ) -> None: ...


Kind = TypeVar("Kind", bound=Term)


@dataclass(frozen=True)
class Material:
    shear_pa: float
    bulk_pa: float
    element_bulk_pa: float
    """The part of ``bulk_pa`` that each element carries itself. All of it gives plain tetrahedra."""


@dataclass(frozen=True)
class ElasticBody:
    structure: Structure
    rest_mm: np.ndarray  # (nodes, 3) the unloaded shape
    material: Material
    weight_pa_mm: tuple[float, float, float] = (0.0, 0.0, 0.0)  # force per natural volume
    loads: np.ndarray | float = 0.0  # (nodes, 3) dead loads
    growth: np.ndarray | float = 1.0  # (elements,) natural over unloaded volume: det Fp
    stiffening: np.ndarray | float = 1.0  # (elements,) factor on the shear modulus
    heaviness: np.ndarray | float = 1.0  # (elements,) factor on the weight
    terms: tuple[Term, ...] = ()
    preswelling: np.ndarray | float = 0.0  # (nodes,) added to each node's natural volume; see `eased`
    metrics: np.ndarray | None = None  # in place of the unloaded shape's, where Fp is not isotropic

    def term(self, kind: type[Kind]) -> Kind:
        return next(term for term in self.terms if isinstance(term, kind))

    def without(self, kind: type[Term]) -> "ElasticBody":
        return replace(self, terms=tuple(term for term in self.terms if not isinstance(term, kind)))

    def with_term(self, term: Term) -> "ElasticBody":
        """In place of the one of its kind, if there is one."""
        return replace(self, terms=(*self.without(type(term)).terms, term))

    def eased(self, bulk_ratio: float, pressures: np.ndarray) -> "ElasticBody":
        """A more compressible stand-in that agrees with this body wherever it has these pressures.

        It is the augmented Lagrangian: its energy has no narrow valley, so it allows long steps.
        """
        bulk_pa = self.material.element_bulk_pa + bulk_ratio * self.material.shear_pa
        softer = replace(self, material=replace(self.material, bulk_pa=min(bulk_pa, self.material.bulk_pa)))
        return replace(softer, preswelling=pressures * (self._compliance - softer._compliance))

    def energy(self, points: np.ndarray) -> tuple[float, np.ndarray]:
        """The energy and its gradient, (nodes, 3). The energy is infinite if an element is inverted."""
        volumes = bulk.volumes_at(points, self.structure.tetrahedra)
        if not volumes.min() > 0:
            return np.inf, np.zeros_like(points)
        pressures = self._pressures(volumes)
        energy, gradient = self._with_pressures(points, volumes, pressures)
        return energy + float(pressures @ (pressures * self._compliance)) / 2, gradient

    def pressures(self, points: np.ndarray) -> np.ndarray:
        return self._pressures(bulk.volumes_at(points, self.structure.tetrahedra))

    def imbalance(self, points: np.ndarray, pressures: np.ndarray) -> np.ndarray:
        """Residual forces and volumes, (nodes, 4), with the pressures as unknowns of their own."""
        volumes = bulk.volumes_at(points, self.structure.tetrahedra)
        forces = self._with_pressures(points, volumes, pressures)[1]
        return np.column_stack([forces, (self._pressures(volumes) - pressures) * self._compliance])

    def tangent(self, points: np.ndarray, pressures: np.ndarray, exactness: float = 1.0) -> np.ndarray:
        """The derivative of ``imbalance``, as (blocks, 4, 4) at the structure's neighbours."""
        structure = self.structure
        blocks = np.zeros((structure.neighbours.nnz, 4, 4))
        elements = self._elements(points, bulk.volumes_at(points, structure.tetrahedra))
        bulk.add_tangent(*elements, pressures, exactness, structure.places, blocks)
        blocks[structure.diagonal, 3, 3] = -self._compliance
        for term in self.terms:
            term.add_tangent(self.rest_mm, points, structure, blocks)
        return blocks

    def factor(self, points: np.ndarray, pressures: np.ndarray) -> Factor | None:
        """The tangent, factored. Where it is indefinite, the nearest of a few definite stand-ins."""
        single = self.material.bulk_pa < _SINGLE_PRECISION_RATIO * self.material.shear_pa
        for exactness in _EXACTNESS_STEPS:
            blocks = self.tangent(points, pressures, exactness)
            if factor := self.structure.pattern.factor(blocks.astype(np.float32) if single else blocks):
                return factor
        return self.structure.pattern.factor(blocks)

    @cached_property
    def rest_shapes(self) -> tuple[np.ndarray, np.ndarray]:
        return bulk.rest_shapes(self.rest_mm, self.structure.tetrahedra)

    @cached_property
    def _properties(self) -> np.ndarray:
        natural = self.rest_shapes[0] * self.growth
        moduli = (self.material.shear_pa, self.material.element_bulk_pa)
        return np.column_stack([natural, *(np.ones_like(natural) * self.stiffening * m for m in moduli)])

    @cached_property
    def _nodal_volumes(self) -> np.ndarray:
        return self.at_nodes(self.rest_shapes[0] * self.growth)

    @cached_property
    def _compliance(self) -> np.ndarray:
        material = self.material
        return self._nodal_volumes / max(material.bulk_pa - material.element_bulk_pa, 1e-6 * material.bulk_pa)

    @cached_property
    def _external(self) -> np.ndarray:
        masses = self.at_nodes(self.rest_shapes[0] * self.growth * self.heaviness)
        return np.outer(masses, self.weight_pa_mm) + self.loads

    def at_nodes(self, volumes: np.ndarray) -> np.ndarray:
        return bulk.share_among_nodes(volumes, self.structure.tetrahedra, len(self.rest_mm))

    def _pressures(self, volumes: np.ndarray) -> np.ndarray:
        return (self.at_nodes(volumes) - self._nodal_volumes - self.preswelling) / self._compliance

    def _elements(
        self, points: np.ndarray, volumes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        rest_volumes, metrics = self.rest_shapes
        softening = np.cbrt(rest_volumes / volumes) ** 2
        metrics = metrics if self.metrics is None else self.metrics
        return points, self.structure.tetrahedra, metrics, self._properties, softening

    def _with_pressures(
        self, points: np.ndarray, volumes: np.ndarray, pressures: np.ndarray
    ) -> tuple[float, np.ndarray]:
        gradient = -self._external
        energy = float(np.einsum("ij,ij->", gradient, points - self.rest_mm))
        energy += bulk.add_gradient(*self._elements(points, volumes), pressures, gradient)
        energy += sum(term.add_gradient(self.rest_mm, points, gradient) for term in self.terms)
        return energy, gradient * self.structure.free
