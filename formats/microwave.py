"""A microwave scan, the rig that took it, and the array file that holds both."""

import zipfile
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import Self

import numpy as np

from formats.atomic import atomic_file
from formats.errors import InputError
from formats.reading import ZIP_DAMAGE
from formats.text import read_bytes

FORMAT_VERSION = 1
MAX_FILE_BYTES = 200_000_000
MAX_CHANNELS = 5_000
MAX_FREQUENCIES = 20_001
_SAME_PLACE_MM = 0.5
_RIG_ARRAYS = ("antennas_mm", "channels", "frequencies_hz")
_DAMAGE = (*ZIP_DAMAGE, MemoryError, OverflowError, SyntaxError, TokenError, TypeError, ValueError)


@dataclass(frozen=True, eq=False)
class Rig:
    """Where the antennas are, which pairs of them are measured, and at which frequencies.

    The breast hangs along the z axis.
    """

    antennas_mm: np.ndarray  # (antennas, 3)
    channels: np.ndarray  # (channels, 2): transmitter and receiver, counted from 0
    frequencies_hz: np.ndarray  # (frequencies,), rising

    def __post_init__(self) -> None:
        antennas, channels, hz = self.antennas_mm, self.channels, self.frequencies_hz
        if antennas.ndim != 2 or antennas.shape[1] != 3 or not np.isfinite(antennas).all():
            raise InputError("Each antenna needs three numbers: x, y and z.")
        if not 10 <= np.abs(antennas).max(initial=0) <= 1000:
            raise InputError(
                f"The antennas reach {np.abs(antennas).max(initial=0):g} mm from the origin, but a breast "
                "rig reaches 10 to 1,000 mm. Check the unit: metres in a rig's folder, millimetres in an "
                "array file."
            )
        if channels.ndim != 2 or channels.shape[1] != 2 or not 0 < len(channels) <= MAX_CHANNELS:
            raise InputError(
                f"A rig needs 1 to {MAX_CHANNELS:,} channels, each a transmitter and a receiver."
            )
        if not np.isin(channels, np.arange(len(antennas))).all():
            raise InputError(f"The channels must name antennas by their numbers, 1 to {len(antennas)}.")
        if hz.ndim != 1 or not 2 <= len(hz) <= MAX_FREQUENCIES or not np.all(hz[1:] > hz[:-1]):
            raise InputError(f"A rig needs a list of 2 to {MAX_FREQUENCIES:,} rising frequencies.")
        if not (hz[0] >= 0 and 1e8 <= hz[-1] <= 1e12):
            raise InputError(f"The frequencies run from {hz[0]:g} to {hz[-1]:g}. Give them in hertz.")
        object.__setattr__(self, "channels", channels.astype(np.int64))

    @property
    def ends_mm(self) -> np.ndarray:
        """Each channel's transmitter and receiver, (channels, 2, 3)."""
        return self.antennas_mm[self.channels]

    def __str__(self) -> str:
        return f"{len(self.channels)} channels, {band(self.frequencies_hz)}"

    def differs(self, other: "Rig") -> str:
        """How this rig is unlike ``other``, or nothing if their scans can be compared."""
        if len(self.channels) != len(other.channels):
            return f"it has {len(self.channels)} channels, not {len(other.channels)}"
        if not same_frequencies(self.frequencies_hz, other.frequencies_hz):
            return f"it has {band(self.frequencies_hz)}, not {band(other.frequencies_hz)}"
        gaps_mm = np.linalg.norm(self.ends_mm - other.ends_mm, axis=-1).max(axis=1)
        if gaps_mm.max() > _SAME_PLACE_MM:
            return f"the antennas of its channel {gaps_mm.argmax() + 1} lie {gaps_mm.max():.1f} mm off"
        return ""


@dataclass(frozen=True, eq=False)
class MicrowaveScan:
    """Complex signals, (channels, frequencies), in which a delay t shows as exp(−jωt)."""

    rig: Rig
    signals: np.ndarray
    reference: np.ndarray | None = None  # the same measurement of the empty rig
    simulated: bool = False

    def __post_init__(self) -> None:
        shape = len(self.rig.channels), len(self.rig.frequencies_hz)
        for name, values in (("signals", self.signals), ("reference", self.reference)):
            if values is None:
                continue
            if values.shape != shape:
                raise InputError(
                    f"The rig has {shape[0]} channels and {shape[1]} frequencies, but the shape of the "
                    f"{name} is {values.shape}. Give a row for each channel and a column for each frequency."
                )
            if not np.iscomplexobj(values):
                raise InputError(f"No phase is given in the {name}. Export complex values.")
            missing = np.flatnonzero(~np.isfinite(values).all(axis=1) | ~values.any(axis=1))
            if missing.size:
                pair = "-".join(map(str, self.rig.channels[missing[0]] + 1))
                raise InputError(
                    f"Channel {missing[0] + 1} (antennas {pair}) of the {name} is missing: it is all zero or "
                    "has a value that is not a number. Measure it again."
                )
            # Scans are squared in single precision.
            if not 1e-15 <= (largest := max(np.abs(values.real).max(), np.abs(values.imag).max())) <= 1e15:
                raise InputError(f"The largest value in the {name} is {largest:.3g}. Check its unit.")

    @property
    def scattered(self) -> np.ndarray:
        """The signals less the reference run, if there is one."""
        return self.signals if self.reference is None else self.signals - self.reference

    @property
    def level(self) -> float:
        """The root mean square of ``scattered``."""
        return float(np.sqrt(np.mean(np.abs(self.scattered) ** 2, dtype=np.float64)))

    def with_noise(self, snr_db: float | None, rng: np.random.Generator) -> Self:
        """Add white, complex Gaussian noise that lies ``snr_db`` below ``level``."""
        if snr_db is None:
            return self
        check_snr(snr_db)
        noise = rng.standard_normal((*self.signals.shape, 2), np.float32).view(np.complex64)[..., 0]
        return replace(self, signals=self.signals + noise * (self.level * 10 ** (-snr_db / 20) / 2**0.5))


def band(frequencies_hz: np.ndarray) -> str:
    first_ghz, last_ghz = frequencies_hz[[0, -1]] / 1e9
    return f"{len(frequencies_hz)} frequencies from {first_ghz:g} to {last_ghz:g} GHz"


def same_frequencies(a_hz: np.ndarray, b_hz: np.ndarray) -> bool:
    return a_hz.shape == b_hz.shape and np.allclose(a_hz, b_hz, rtol=1e-4, atol=0)


def check_snr(snr_db: float | None) -> None:
    if snr_db is not None and not -20 <= snr_db <= 200:
        raise InputError(f"A signal-to-noise ratio of {snr_db:g} dB is out of range. Give −20 to 200.")


def check_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is over 200 MB. Give one scan a file.")


def write_array_file(path: Path, scan: MicrowaveScan) -> None:
    if path.suffix.lower() != ".npz":
        raise InputError(f"A scan is saved as an array file. Give a name that ends in .npz, not {path.name}.")
    arrays: dict = {
        "format_version": FORMAT_VERSION,
        "antennas_mm": scan.rig.antennas_mm,
        "channels": scan.rig.channels + 1,
        "frequencies_hz": scan.rig.frequencies_hz,
        "signals": scan.signals,
        "simulated": scan.simulated,
    }
    if scan.reference is not None:
        arrays["reference"] = scan.reference
    with atomic_file(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def read_array_file(path: Path) -> MicrowaveScan:
    check_size(path)
    content = BytesIO(read_bytes(path))
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(content).infolist()) > MAX_FILE_BYTES:
            raise InputError("It unpacks to over 200 MB. Give one scan a file.")
        content.seek(0)
        with np.load(content, allow_pickle=False) as file:
            # A member that is no array comes back as bytes.
            arrays = {name: each for name, each in file.items() if isinstance(each, np.ndarray)}
            if len(arrays) < len(file.files):
                raise ValueError("a member is not an array")
        if arrays.get("format_version", 1) > FORMAT_VERSION:
            raise InputError("It was saved by a newer breastplan. Update breastplan to open it.")
        if absent := {*_RIG_ARRAYS, "signals"} - set(arrays):
            raise InputError(f"It has no {' or '.join(sorted(absent))}. See docs/microwave.md.")
        antennas_mm, channels, hz = (arrays[name].astype(float, casting="same_kind") for name in _RIG_ARRAYS)
        rig = Rig(antennas_mm, channels - 1, hz.squeeze())
        return MicrowaveScan(
            rig, arrays["signals"], arrays.get("reference"), bool(arrays.get("simulated", 0))
        )
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} is cut off, damaged or not an array file. Use another copy."
        ) from error
