"""The natural state after an operation: F = Fe Fp, where Fp shrinks tissue evenly or along one direction."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from meshing.triangles import unit
from simulate.body.assembly import ramp
from simulate.body.prepared import PreparedBreast
from simulate.healing import Healing
from simulate.operations.technique import Surgery
from simulate.solver.elastic import ElasticBody
from simulate.solver.skin import Skin

_FIELD_FADE_MM = 30.0  # A sharp edge would emboss a ring on her chest.


@dataclass(frozen=True)
class Tuck:
    """Some elements or skin triangles lose a share of their length along one direction each.

    With D a cell's unloaded edges as columns, its natural ones are D (I − loss · a bᵀ).
    """

    cells: np.ndarray
    outer: np.ndarray  # (cells, edges, edges): a bᵀ
    loss: np.ndarray  # (cells,)

    @classmethod
    def of(cls, prepared: PreparedBreast, corners: np.ndarray, loss: np.ndarray, supine: np.ndarray) -> Self:
        """``supine`` is the direction on the table, for all cells or for each. It moves with the tissue."""
        cells = np.flatnonzero(loss > 1e-4)
        on_table, unloaded = (
            nodes[corners[cells, 1:]] - nodes[corners[cells, :1]]
            for nodes in (prepared.half_chest_mm["supine"], prepared.unloaded_mm)
        )
        direction = np.broadcast_to(supine, (len(corners), 3))[cells, :, None]
        a = np.linalg.solve(on_table @ on_table.transpose(0, 2, 1), on_table @ direction)[..., 0]
        fibre = np.einsum("ce,ced->cd", a, unloaded)
        a /= np.linalg.norm(fibre, axis=1, keepdims=True) + 1e-12
        return cls(
            cells, a[:, :, None] * np.einsum("ced,cd->ce", unloaded, unit(fibre))[:, None], loss[cells]
        )

    def scaled(self, part: float) -> Self:
        return replace(self, loss=part * self.loss)

    def kept(self, count: int) -> np.ndarray:
        """The share of its size that each of ``count`` cells keeps."""
        return 1 - np.bincount(self.cells, self.loss, count)


@dataclass(frozen=True)
class RestChange:
    """Over the state before the operation. It covers the whole half chest."""

    growth: np.ndarray  # (elements,) of volume, with what the tucks take
    stiffening: np.ndarray  # (elements,) of the moduli
    skin_shrinkage: np.ndarray  # (skin triangles,) of length
    tucks: tuple[Tuck, ...] = ()
    skin_tucks: tuple[Tuck, ...] = ()

    def applied_to(self, body: ElasticBody) -> ElasticBody:
        skin = replace(body.term(Skin), shrinkage=self.skin_shrinkage)
        if self.skin_tucks:
            distortion = np.tile(np.eye(2), (len(skin.triangles), 1, 1))
            for tuck in self.skin_tucks:
                distortion[tuck.cells] @= np.eye(2) - tuck.loss[:, None, None] * tuck.outer
            skin = replace(skin, distortion=distortion)
        metrics = body.rest_shapes[1].copy() if self.tucks else None
        for tuck in self.tucks:
            assert metrics is not None
            kept = 1 - tuck.loss[:, None, None]
            undone = np.cbrt(kept) * (np.eye(3) + (1 / kept - 1) * tuck.outer)  # without its change of volume
            metrics[tuck.cells] = undone @ metrics[tuck.cells] @ undone.transpose(0, 2, 1)
        stiffening = body.stiffening * self.stiffening
        return replace(body, growth=self.growth, stiffening=stiffening, metrics=metrics).with_term(skin)


def skin_over(body: ElasticBody, growth: np.ndarray) -> np.ndarray:
    """The shrinkage of skin that follows the even ``growth`` of the tissue beneath it."""
    volumes = body.rest_shapes[0]
    around = body.at_nodes(growth * volumes) / body.at_nodes(volumes)
    return np.cbrt(around[body.term(Skin).triangles].mean(axis=1))


def irradiated_volumes(prepared: PreparedBreast, surgery: Surgery, healing: Healing) -> np.ndarray:
    """Each element's natural volume after radiotherapy, over what it was."""
    from_breast_mm = prepared.assembly.elements_from_breast_mm
    if not surgery.radiotherapy:
        return np.ones(len(from_breast_mm))
    return 1 - ramp(from_breast_mm, _FIELD_FADE_MM, 0) * (1 - healing.irradiated_volume(surgery.months))
