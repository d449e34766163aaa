"""The most ordinary body that has the given measurements."""

from functools import cache

import numpy as np
import scipy

from formats.errors import InputError
from formats.measurement_ranges import check_measurement, in_words, unit_of
from meshing.body import proportions, tape
from meshing.body.body import Body, girth_height_mm
from meshing.body.measurements import Measurements
from meshing.body.mound import Mound
from meshing.body.patch import Patch
from meshing.body.proportions import BREAST_TRAITS, TORSO_TRAITS, TRAIT_LIMIT
from meshing.body.torso import Torso
from meshing.breast import as_left
from meshing.scan import SIDES

_TOLERANCE_MM = 2.0
_TOLERANCE_OF_VOLUME = 0.01
_COARSE_RANGE_ML = (148.0, 1940.0)  # the range of volumes, as the coarse mesh reads them
_STIFFNESS = 12.0  # a miss by the tolerance costs as much as a trait of this size
_COSTS = np.r_[0.6, np.ones(BREAST_TRAITS - 1)]  # of each trait; size varies most freely


def body_of_volume(ml: float) -> Body:
    """A symmetric body of ordinary proportions."""
    return _sized(np.zeros(TORSO_TRAITS), np.zeros((2, BREAST_TRAITS)), ml)


def random_body(rng: np.random.Generator, volume_ml: float) -> Body:
    """A body of any build and droop. Both breasts have this volume, and differ a little in shape."""
    torso = rng.uniform(-1.5, 1.8, TORSO_TRAITS)
    breasts = rng.uniform(-1.8, 1.8, BREAST_TRAITS) + rng.uniform(-0.3, 0.3, (2, BREAST_TRAITS))
    return _sized(torso, breasts, volume_ml)


def _sized(torso_traits: np.ndarray, breast_traits: np.ndarray, volume_ml: float) -> Body:
    check_measurement("volume_ml", volume_ml)
    torso = proportions.torso_of(torso_traits, proportions.size_of_volume(volume_ml))

    def mound(traits: np.ndarray) -> Mound:
        def of_size(size: float) -> Mound:
            return proportions.mound_of(np.r_[size, traits[1:]], torso)

        return of_size(
            scipy.optimize.brentq(
                lambda size: tape.volume_ml(Patch(torso, of_size(size))) - volume_ml, -6, 6, xtol=1e-4
            )
        )

    return Body(torso, *map(mound, breast_traits))


def fit_body(measurements: Measurements) -> Body:
    """Raises InputError, naming the measurements at odds, if no body comes within 2 mm and 1 % of them."""
    given = measurements.to_dict()
    search = _Search(given)
    traits, bias = search.start(), np.zeros(len(given))
    # The search measures a coarse mesh. Each further round corrects it by what the real surface reads.
    for _ in range(3):
        traits = search.run(traits, bias)
        body = search.body(traits)
        readings = body.readings()
        misses = search.misses(readings)
        bias = misses - search.misses(search.coarse_readings(body))
        if np.all(np.abs(misses) < 0.15):
            break
    if np.any(np.abs(misses) > 1):
        raise InputError(_refusal(given, readings, misses))
    return body


class _Search:
    """Traits are the torso's, the left breast's and, where the sides differ, the right's."""

    def __init__(self, given: dict[str, float]) -> None:
        self._given = given
        left, right = (
            {name.removeprefix(side): value for name, value in given.items() if name.startswith(side)}
            for side in SIDES
        )
        self._shapes = 2 if left and right and left != right else 1
        volumes = [f"{side}_volume_ml" for side in SIDES]
        self._free_volumes = [name for name in volumes if name not in given]
        if self._shapes == 1 and self._free_volumes != volumes:
            self._free_volumes = []
        self._coarse_breast = cache(_coarse_breast)
        self._coarse_girth_mm = cache(_coarse_girth_mm)

    def start(self) -> np.ndarray:
        traits = np.zeros(TORSO_TRAITS + self._shapes * BREAST_TRAITS)
        volumes = [value for name, value in self._given.items() if name.endswith("_ml")]
        if volumes:
            traits[TORSO_TRAITS::BREAST_TRAITS] = proportions.size_of_volume(float(np.mean(volumes)))
        return traits

    def run(self, traits: np.ndarray, bias: np.ndarray) -> np.ndarray:
        def residuals(traits: np.ndarray) -> np.ndarray:
            readings = self.coarse_readings(self.body(traits))
            volumes = np.array([readings[name] for name in self._free_volumes])
            beyond = np.log(volumes / volumes.clip(*_COARSE_RANGE_ML)) / _TOLERANCE_OF_VOLUME
            misses = np.r_[self.misses(readings) + bias, beyond]
            torso, left, right = _split(traits)
            return np.r_[_STIFFNESS * misses, torso, _COSTS * (left + right) / 2, _COSTS * (left - right)]

        bounds = (-TRAIT_LIMIT, TRAIT_LIMIT)
        return scipy.optimize.least_squares(
            residuals, traits, bounds=bounds, method="dogbox", ftol=3e-2, max_nfev=20
        ).x

    def body(self, traits: np.ndarray) -> Body:
        torso_traits, left, right = _split(traits)
        torso = proportions.torso_of(torso_traits, float(left[0] + right[0]) / 2)
        return Body(torso, proportions.mound_of(left, torso), proportions.mound_of(right, torso))

    def coarse_readings(self, body: Body) -> dict[str, float]:
        left, left_nipple = self._coarse_breast(body.torso, body.left)
        right, right_nipple = self._coarse_breast(body.torso, body.right)
        return {
            **{f"left_{name}": value for name, value in left.items()},
            **{f"right_{name}": value for name, value in right.items()},
            "nipple_to_nipple_mm": tape.length_mm(np.array([left_nipple, right_nipple * as_left("right")])),
            "chest_girth_mm": self._coarse_girth_mm(body.torso, girth_height_mm(body.left, body.right)),
        }

    def misses(self, readings: dict[str, float]) -> np.ndarray:
        """For each given measurement, in tolerances."""
        return np.array(
            [
                np.log(readings[name] / value) / _TOLERANCE_OF_VOLUME
                if name.endswith("_ml")
                else (readings[name] - value) / _TOLERANCE_MM
                for name, value in self._given.items()
            ]
        )


def _split(traits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return traits[:TORSO_TRAITS], traits[TORSO_TRAITS:][:BREAST_TRAITS], traits[-BREAST_TRAITS:]


def _coarse_girth_mm(torso: Torso, z_mm: float) -> float:
    return tape.length_mm(torso.skin_mm(np.linspace(-2, 2, 49), np.array(z_mm)))


def _coarse_breast(torso: Torso, mound: Mound) -> tuple[dict[str, float], np.ndarray]:
    patch = Patch(torso, mound, fineness=1)
    return tape.breast_measures(patch, patch.skin()), patch.nipple_mm


def _refusal(given: dict[str, float], readings: dict[str, float], misses: np.ndarray) -> str:
    names = list(given)
    at_odds = [names[i] for i in np.argsort(-np.abs(misses)) if abs(misses[i]) > np.abs(misses).max() / 3]
    listed = "; ".join(
        f"{in_words(name)} {given[name]:g} {unit_of(name)} (the nearest body has {readings[name]:.0f})"
        for name in at_odds
    )
    return f"No generic body has all these measurements: {listed}. Measure them again, or leave one out."
