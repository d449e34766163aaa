"""Measured microwave scans: MERIT's CSV files and Touchstone files, with their rig's folder."""

import csv
import io
import re
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.microwave import MicrowaveScan, Rig, band, check_size, read_array_file, same_frequencies
from formats.quantities import with_decimal_points
from formats.text import read_text

RIG_FILES = ("antenna_locations.csv", "channel_names.csv", "frequencies.csv")
_TOUCHSTONE = re.compile(r"\.(s\d+p|ts)", re.IGNORECASE)
_OPTION_LINE = re.compile(r"(?m)^[ \t]*#([^!\r\n]*)")
_OPTIONS = {"[kmg]?hz": "ghz", "[syzgh]": "s", "db|ma|ri": "ma", r"r\s+\S+": "r 50"}
_OVER_999_PORTS = re.compile(r"\A\.s\d{4}|\[number of ports\]\s*\S{4}", re.IGNORECASE)


def read_microwave_scan(path: Path, rig_folder: Path | None = None) -> MicrowaveScan:
    """Read an array file, a CSV file, a Touchstone file with a port for each antenna, or a folder of them.

    An array file holds its rig. The others need ``rig_folder``, unless its files lie beside the scan.
    """
    if not path.exists():
        raise InputError(f"Cannot open {path}: there is no such file or folder. Check the path.")
    if path.suffix.lower() == ".npz":
        scan = read_array_file(path)
        if rig_folder is not None and (difference := scan.rig.differs(read_rig(rig_folder))):
            raise InputError(f"{path.name} was not taken with the rig in {rig_folder}: {difference}.")
        return scan
    if path.is_dir():
        read = _read_touchstone_set
    elif _TOUCHSTONE.fullmatch(path.suffix):
        read = _read_multiport
    elif path.suffix.lower() in (".csv", ".tsv", ".txt"):
        read = _read_merit
    else:
        raise InputError(f"{path.name} is not a microwave scan. Give a .npz, .csv or Touchstone file.")
    rig = read_rig(rig_folder or _rig_beside(path))
    signals = read(path, rig)
    try:
        return MicrowaveScan(rig, signals)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def needs_rig_folder(path: Path) -> bool:
    """Whether the scan neither holds its rig nor has the rig's files beside it."""
    return path.suffix.lower() != ".npz" and not (_rig_beside(path) / RIG_FILES[0]).is_file()


def _rig_beside(path: Path) -> Path:
    return path if (path / RIG_FILES[0]).is_file() else path.parent


def read_rig(folder: Path) -> Rig:
    """Antennas in metres, channels as antenna numbers from 1, and frequencies in hertz."""
    if absent := [name for name in RIG_FILES if not (folder / name).is_file()]:
        raise InputError(
            f"{folder} has no {' or '.join(absent)}. Name the folder that describes the rig (--rig)."
        )
    antennas_m, channels, hz = (_read_numbers(folder / name).real for name in RIG_FILES)
    try:
        return Rig(antennas_m * 1000, channels - 1, hz.squeeze())
    except InputError as error:
        raise InputError(f"The rig in {folder}: {error}") from error


def _read_merit(path: Path, rig: Rig) -> np.ndarray:
    values = _read_numbers(path)
    rows, columns = values.shape
    if columns != len(rig.channels):
        raise InputError(
            f"{path.name} has {columns} channels (columns), but its rig has {len(rig.channels)}. "
            "Export every channel, or name the right rig."
        )
    if rows != len(rig.frequencies_hz):
        raise InputError(
            f"{path.name} has {rows} frequencies (rows), but its rig has {len(rig.frequencies_hz)}. "
            "The file is cut off, or was measured at other frequencies."
        )
    return values.T


def _read_numbers(path: Path) -> np.ndarray:
    """A grid of real or complex numbers. Rows of text above it and empty rows are passed over."""
    check_size(path)
    lines = read_text(path).splitlines()
    last = next((line for line in reversed(lines) if re.search(r"\d", line)), "")
    separator = next((mark for mark in ";\t|" if mark in last), ",")
    rows: dict[int, list[complex]] = {}
    try:
        table = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table of numbers ({error}). Save it again as CSV.") from error
    for line, cells in enumerate(table, 1):
        while cells and not cells[-1].strip():
            cells.pop()
        values = [_number(cell) for cell in cells]
        numbers = [value for value in values if value is not None]
        if not cells or (not rows and 2 * len(numbers) <= len(cells)):
            continue
        if len(numbers) < len(cells):
            column = values.index(None)
            raise InputError(
                f"Line {line} of {path.name} has “{cells[column][:30]}” in column {column + 1}, which is "
                "not a number. A value is missing, or the file is cut off."
            )
        if rows and len(numbers) != (width := len(next(iter(rows.values())))):
            raise InputError(
                f"Line {line} of {path.name} has {len(numbers)} values where the first has {width}. "
                "A value is missing, or the file is cut off."
            )
        rows[line] = numbers
    if not rows:
        raise InputError(f"{path.name} holds no numbers. Export it again.")
    grid = np.array(list(rows.values()))
    if not grid.imag.any():
        return grid.real
    if grid.imag[:-1].all() and not grid.imag[-1, -1]:
        raise InputError(f"{path.name} is cut off: its last value has no imaginary part. Use another copy.")
    return grid


def _number(cell: str) -> complex | None:
    text = re.sub(r"[iIJ](?=\)?$)", "j", with_decimal_points("".join(cell.split())))
    try:
        # complex() would drop the brackets with which a spreadsheet marks a negative number.
        return complex(text) if "j" in text else float(text)
    except ValueError:
        return None


def read_touchstone(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in hertz, and S-parameters (frequencies, receiving port, transmitting port)."""
    # Not skrf.Network, which first tries to unpickle what it is given.
    from skrf.io.touchstone import Touchstone

    check_size(path)
    text = read_text(path)
    # The parser allocates for as many ports as the file claims.
    if _OVER_999_PORTS.search(f"{path.suffix}\n{text}"):
        raise InputError(f"{path.name} claims 1,000 ports or more. Export it again.")
    # scikit-rf gives zeros for the one transmission that such a file holds.
    if re.search(r"(?i)\[number of ports\]\s*2\b", text) and re.search(r"(?i)\[matrix format\]\s*[lu]", text):
        raise InputError(f"{path.name} holds half of a two-port matrix. Export the full matrix.")
    stream = io.StringIO(_OPTION_LINE.sub(_options_in_order, text), newline=None)
    stream.name = path.name
    try:
        with np.errstate(all="ignore"):
            file = Touchstone(stream)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path.name} is cut off or is not a Touchstone file ({error}). Export it again."
        ) from error
    # scikit-rf converts the other kinds, but multiplies version 1's admittances by Z0 where it should divide.
    if file.parameter != "s":
        raise InputError(f"{path.name} holds {str(file.parameter).upper()}-parameters. Export S-parameters.")
    hz, parameters = file.get_sparameter_arrays()
    if not len(hz):
        raise InputError(f"{path.name} holds no measurements. Export it again.")
    return hz, parameters


def _options_in_order(line: re.Match[str]) -> str:
    """Touchstone allows any order and has a default for each; scikit-rf reads them by position."""
    rest, chosen = line[1].lower(), []
    for pattern, default in _OPTIONS.items():
        found = re.search(rf"\b({pattern})(?!\S)", rest)
        chosen.append(found[0] if found else default)
        rest = rest[: found.start()] + rest[found.end() :] if found else rest
    return line[0] if rest.strip() else f"# {' '.join(chosen)}"


def _parameters(path: Path, rig: Rig) -> np.ndarray:
    hz, parameters = read_touchstone(path)
    if not same_frequencies(hz, rig.frequencies_hz):
        is_start = same_frequencies(hz, rig.frequencies_hz[: len(hz)])
        raise InputError(
            f"{path.name} has {band(hz)}, but its rig has {band(rig.frequencies_hz)}. "
            + ("The file looks cut off." if is_start else "Measure at the rig's frequencies.")
        )
    return parameters


def _read_multiport(path: Path, rig: Rig) -> np.ndarray:
    parameters = _parameters(path, rig)
    if parameters.shape[1] != len(rig.antennas_mm):
        raise InputError(
            f"{path.name} has {parameters.shape[1]} ports, but its rig has {len(rig.antennas_mm)} antennas. "
            "If each channel has a file of its own, give their folder."
        )
    return parameters[:, rig.channels[:, 1], rig.channels[:, 0]].T


def _read_touchstone_set(path: Path, rig: Rig) -> np.ndarray:
    """The last two numbers in a file's name are the antennas on ports 1 and 2. A one-port file needs one."""
    files: dict[tuple[int, int], Path] = {}
    for file in sorted(path.iterdir()):
        ports = {".s1p": 1, ".s2p": 2}.get(file.suffix.lower(), 0)
        numbers = [int(number) for number in re.findall(r"\d+", file.stem)]
        if ports and len(numbers) >= ports and not file.name.startswith("."):
            pair = numbers[-ports], numbers[-1]
            if pair in files:
                raise InputError(f"{files[pair].name} and {file.name} both name antennas {pair}. Keep one.")
            files[pair] = file
    signals, missing = [], []
    for sender, listener in (rig.channels + 1).tolist():
        # A reflection is also held by each two-port file of that antenna.
        holders = (pair for pair in files if sender in pair and listener in pair)
        held = (sender, listener) if (sender, listener) in files else next(holders, None)
        if held is None:
            missing.append(f"{sender}-{listener}")
            continue
        signals.append(_parameters(files[held], rig)[:, held.index(listener), held.index(sender)])
    if missing:
        raise InputError(
            f"{path} is missing {len(missing)} of the rig's {len(rig.channels)} channels (antennas "
            f"{', '.join(missing[:8])}). Give each a Touchstone file with a name like tx1_rx2.s2p."
        )
    return np.array(signals)
