"""A coronal slice of one breast, cut from a label volume."""

from itertools import product

import numpy as np
from scipy import ndimage

from clinical.microwave.simulator.phantoms import SKIN_MM
from clinical.microwave.simulator.tissue import Slice, TissueKind, centred_axis
from formats.errors import InputError
from formats.segment_names import contents_named
from formats.volumes import LabelVolume

MAX_RADIUS_MM = 90.0
_SNUG_RADIUS_MM = 57.0  # fits the paper's ring
_LEAST_AREA_MM2 = 700
_SEARCH_MM, _PIXEL_MM = 2.0, 0.5
_ONE_BREAST_WIDTH_MM = 180.0
_MUSCLE = len(TissueKind)
_BY_CONTENTS: dict[str, int] = {
    **dict.fromkeys(("tissue", "fat"), TissueKind.FAT),
    "gland": TissueKind.GLAND,
    "skin": TissueKind.SKIN,
    **dict.fromkeys(("malignant", "benign", "lesion"), TissueKind.TUMOR),
    **dict.fromkeys(("muscle", "inside chest"), _MUSCLE),
}
# Pelicano and others' repository of breast models. Its transitional tissue, 4, counts as gland here.
_PELICANO = {-4: TissueKind.TUMOR, -3: TissueKind.TUMOR, -2: TissueKind.SKIN, -1: _MUSCLE}
_PELICANO_DETAILED = dict.fromkeys((1, 2, 3, 4), TissueKind.GLAND) | dict.fromkeys((5, 6, 7), TissueKind.FAT)


def slice_volume(volume: LabelVolume, side: str) -> tuple[Slice, list[str]]:
    """The plane with the most tumor among those where the breast hangs free, with notes on what was assumed.

    Without a tumor it is the largest such plane that fits the ring. The slice is centred on the rig's axis.
    """
    if side not in ("left", "right"):
        raise InputError("Say which breast to cut the slice from: left or right (--side).")
    meanings = _meanings(volume)
    corners = volume.positions_mm(np.array(list(product(*((0, n - 1) for n in volume.labels.shape)))))
    if np.ptp(corners, axis=0).max() > 2500:
        raise InputError("The volume is over 2.5 m long. Check that its spacing is in millimetres.")
    x, y, z = (
        np.arange(low, high, _SEARCH_MM) for low, high in zip(corners.min(0), corners.max(0), strict=True)
    )
    planes = np.array([_sample(volume, meanings, x, depth, z) for depth in y])
    occupied = x[planes.any(axis=(0, 2))]
    if not occupied.size:
        raise InputError("The volume holds no tissue. Open a segmentation of the breast.")
    notes, on_side = [], (x > occupied[[0, -1]].mean()) == (side == "left")
    if np.ptp(occupied) < _ONE_BREAST_WIDTH_MM:
        on_side[:] = True
        notes.append("The volume holds one breast, so its side could not be checked.")
    candidates = [
        (merit, depth, centre)
        for depth, plane in zip(y, planes, strict=True)
        for merit, centre in _islands(plane, x, z, on_side)
    ]
    if not candidates:
        raise InputError(
            f"No coronal plane shows the {side} breast clear of the chest and at most "
            f"{2 * MAX_RADIUS_MM:.0f} mm wide. Use a volume taken prone."
        )
    _, depth, (centre_x, centre_z) = max(candidates)
    axis = centred_axis(int(2 * (MAX_RADIUS_MM + 6) / _PIXEL_MM), _PIXEL_MM)
    labels = _dressed(_sample(volume, meanings, centre_x + axis, depth, centre_z + axis))
    notes.append(
        f"Coronal slice at y = {depth:.0f} mm, centred on x = {centre_x:.0f}, z = {centre_z:.0f} (LPS)."
    )
    if TissueKind.GLAND not in meanings.values():
        notes.append("The volume does not mark gland, so the tissue is taken as fat.")
    if not (labels == TissueKind.TUMOR).any():
        missed = (planes[:, on_side] == TissueKind.TUMOR).any()
        notes.append(
            "The tumor lies too near the chest to be in the slice." if missed else "The slice holds no tumor."
        )
    return Slice(labels, _PIXEL_MM), notes


def _meanings(volume: LabelVolume) -> dict[int, int]:
    values = set(volume.values()) - {0}
    named = {value: contents_named(volume.names.get(value, "")) for value in values}
    known = {value: _BY_CONTENTS[contents] for value, contents in named.items() if contents}
    if len(values) == 1:
        if {TissueKind.TUMOR, _MUSCLE} & set(known.values()):
            raise InputError(f"The only segment is {volume.names[min(values)]}. Add one for the breast.")
        return dict.fromkeys(values, TissueKind.FAT) | known
    if not volume.names and min(values, default=0) < 0:
        known = {**_PELICANO, **(_PELICANO_DETAILED if max(values) > 1 else {1: TissueKind.FAT})}
    if unknown := sorted(values - set(known)):
        raise InputError(
            f"The tissue of label {volume.names.get(unknown[0], unknown[0])} is unknown. Name the segments "
            "fat, gland, tumor, skin and muscle, and save them as .seg.nrrd."
        )
    return known


def _sample(
    volume: LabelVolume, meanings: dict[int, int], x: np.ndarray, y: float, z: np.ndarray
) -> np.ndarray:
    points = np.stack(np.broadcast_arrays(x[:, None], y, z, 1.0))
    indices = np.tensordot(np.linalg.inv(volume.affine_mm)[:3], points, 1)
    values = ndimage.map_coordinates(volume.labels, indices, order=0, mode="grid-constant")
    plane = np.zeros(values.shape, np.uint8)
    for value, tissue in meanings.items():
        plane[values == value] = tissue
    return plane


def _islands(
    plane: np.ndarray, x: np.ndarray, z: np.ndarray, on_side: np.ndarray
) -> list[tuple[tuple, tuple]]:
    """The merit and the centre of each patch of tissue that could be the hanging breast."""
    found = []
    patches, count = ndimage.label(plane)
    for number in range(1, count + 1):
        i, k = np.nonzero(patches == number)
        centre = (x[i].min() + x[i].max()) / 2, (z[k].min() + z[k].max()) / 2
        radius_mm = np.hypot(x[i] - centre[0], z[k] - centre[1]).max() + _SEARCH_MM
        is_free = on_side[i].all() and _MUSCLE not in plane[i, k] and radius_mm <= MAX_RADIUS_MM
        if is_free and len(i) * _SEARCH_MM**2 >= _LEAST_AREA_MM2:
            found.append(
                ((np.sum(plane[i, k] == TissueKind.TUMOR), radius_mm <= _SNUG_RADIUS_MM, len(i)), centre)
            )
    return found


def _dressed(plane: np.ndarray) -> np.ndarray:
    """The patch nearest the middle alone, its holes filled with fat, and skin wherever none was marked."""
    patches, _ = ndimage.label(ndimage.binary_fill_holes(plane))
    pixels = np.argwhere(patches)
    body = patches == patches[tuple(pixels[np.abs(pixels - len(plane) / 2).sum(axis=1).argmin()])]
    labels = np.where(np.isin(plane, (TissueKind.OUTSIDE, _MUSCLE)), TissueKind.FAT, plane)
    if not (labels[body] == TissueKind.SKIN).any():
        labels[ndimage.distance_transform_edt(body) * _PIXEL_MM <= SKIN_MM] = TissueKind.SKIN
    return (labels * body).astype(np.uint8)
