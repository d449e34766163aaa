"""Simulate a whole study into a folder, and pick it up again after an interruption."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from clinical.microwave.rigs import RIGS
from clinical.microwave.scanner import scan_slice
from clinical.microwave.simulator.designs import NOISE_STREAM, PAPER_SCANS, pair_case, ring_case
from clinical.microwave.simulator.fdtd import SIMULATOR_VERSION
from formats.atomic import atomic_file
from formats.errors import InputError
from formats.microwave import check_snr, read_array_file, write_array_file
from formats.microwave_index import INDEX_NAME, ScanRecord, write_index
from formats.progress import Progress, silent
from formats.text import read_text
from formats.writable import only_run_in

SETTINGS_NAME = "simulation.json"
_MAX_SCANS = {"ring": PAPER_SCANS["ring"], "pair": 2000}


@dataclass(frozen=True)
class Settings:
    rig: str = "ring"
    seed: int = 0
    snr_db: float | None = None  # None stores the scans without noise


def simulate_study(
    folder: Path,
    settings: Settings,
    scans: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[ScanRecord]:
    """Write the design's first ``scans``, by default the paper's number. Finished scans are kept."""
    if settings.rig not in RIGS or settings.seed < 0 or (jobs is not None and jobs < 1):
        raise InputError("Choose the rig ring or pair, a seed of 0 or more, and at least one job.")
    count = PAPER_SCANS[settings.rig] if scans is None else scans
    if not 1 <= count <= _MAX_SCANS[settings.rig]:
        raise InputError(
            f"Ask for 1 to {_MAX_SCANS[settings.rig]:,} scans of the {settings.rig}, not {count:,}."
        )
    check_snr(settings.snr_db)
    with only_run_in(folder):
        _claim(folder, settings)
        return _fill(folder, settings, count, jobs, progress)


def _fill(
    folder: Path, settings: Settings, count: int, jobs: int | None, progress: Progress
) -> list[ScanRecord]:
    count = max([count, *(int(file.stem[4:]) for file in folder.glob("scan[0-9][0-9][0-9][0-9].npz"))])

    def make(number: int) -> ScanRecord:
        tissue, record = (ring_case if settings.rig == "ring" else pair_case)(number, settings.seed)
        if not _is_whole(folder / record.file):
            rng = np.random.default_rng([settings.seed, NOISE_STREAM, number])
            write_array_file(
                folder / record.file, scan_slice(tissue, settings.rig).with_noise(settings.snr_db, rng)
            )
        return record

    records: list[ScanRecord] = []
    pool = ThreadPoolExecutor(jobs or os.cpu_count())
    try:
        with threadpool_limits(1):
            progress(0, f"Simulated 0 of {count} scans")
            for record in pool.map(make, range(count)):
                records.append(record)
                shown = (
                    len(records) if len(records) == count else len(records) - len(records) % (count // 50 + 1)
                )
                progress(len(records) / count, f"Simulated {shown} of {count} scans")
    finally:
        pool.shutdown(cancel_futures=True)
    write_index(folder, records)
    return records


def _claim(folder: Path, settings: Settings) -> None:
    """Mark the folder as this study's, so that two studies never mix and no measured scan is replaced."""
    path = folder / SETTINGS_NAME
    snr_db = None if settings.snr_db is None else float(settings.snr_db)
    wanted = json.dumps(
        {"format_version": 1, "simulator": SIMULATOR_VERSION, **asdict(settings), "snr_db": snr_db}
    )
    if path.is_file():
        if (found := read_text(path).strip()) != wanted:
            raise InputError(
                f"{folder} holds a study with other settings: {found[:200]}. Repeat them or use a new folder."
            )
        return
    if (folder / INDEX_NAME).exists() or any(folder.glob("scan*.npz")):
        raise InputError(f"{folder} already holds other scans. Choose a new folder.")
    with atomic_file(path) as scratch:
        scratch.write_text(wanted, encoding="utf-8")


def _is_whole(path: Path) -> bool:
    try:
        read_array_file(path)
    except InputError:
        return False
    return True
