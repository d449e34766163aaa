"""Fills a cohort, one breast at a time, on local cores or a Dask cluster."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, silent
from meshing.breast import Breast
from meshing.isolated import meshing_child
from meshing.mesher import mesh_cloud, with_half_chest
from meshing.orientation import judge
from meshing.scan import Scan
from regress.cohort import (
    BREAST_FORMAT,
    INDEX_FORMAT,
    INDEX_NAME,
    CaseRecord,
    Cohort,
    Failure,
    breast_file,
    file_safe,
)
from regress.design import DesignName, Draw, Subject, draws, generated_subjects
from regress.parallel import run_jobs
from regress.shapes import generated_breast
from simulate.body.posing import prepare
from simulate.body.site import Site
from simulate.body.tissue import Tissue
from simulate.operation import SIMULATOR_VERSION, operate
from simulate.operations import catalogue
from simulate.operations.excision import excise

_Result = tuple[int, dict[str, Any], dict[str, np.ndarray]]  # a breast's number, header and arrays
_USUAL_SHAPES = {"paper": 6, "wide": 24}
_MOST = {"shapes": 10_000, "plans": 1_000, "limit": 10_000_000}


@dataclass(frozen=True)
class CohortSettings:
    design: DesignName = "paper"
    seed: int = 0
    shapes: int | None = None  # how many breasts to generate
    plans: int = 12  # per breast, in the wide design
    limit: int | None = None  # cases in all, spread over the patients

    def __post_init__(self) -> None:
        if self.design not in _USUAL_SHAPES:
            raise InputError(f"The design is paper or wide, not {self.design!r}.")
        for name, most in _MOST.items():
            if (count := getattr(self, name)) is not None and not 1 <= count <= most:
                raise InputError(f"The {name} must be from 1 to {most:,}, not {count:,}.")


@dataclass(frozen=True)
class _Job:
    number: int
    subject: Subject
    draws: list[Draw]
    seed: int
    simulator_version: int


def simulate_cohort(
    folder: Path,
    settings: CohortSettings,
    subjects: Sequence[Subject] | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Cohort:
    """Simulate what ``folder`` still lacks. The same settings give the same cohort, wherever it runs."""
    if subjects is not None and (settings.shapes or not subjects):
        raise InputError("Give a number of shapes to generate, or your own breasts, but not both.")
    described = asdict(settings) | {
        "shapes_from": "generated" if subjects is None else "scanned",
        "scans_digest": subjects and _digest(subjects),
        "simulator_version": SIMULATOR_VERSION,
    }
    _claim(folder, described)
    jobs = _jobs(settings, subjects)
    headers = {job.number: _finished(folder, job.number, described) for job in jobs}
    missing = [job for job in jobs if headers[job.number] is None]

    def keep(result: _Result) -> None:
        number, header, arrays = result
        BREAST_FORMAT.write(breast_file(folder, number), header, arrays)
        headers[number] = header

    def report(count: int) -> None:
        done = len(jobs) - len(missing) + count
        progress(done / len(jobs), f"Simulated {done} of {len(jobs)} breasts")

    run_jobs(_simulate_breast, missing, keep, report, scheduler)
    cohort = Cohort.of(folder, described, filter(None, headers.values()))
    cohort.save_index(complete=True)
    return cohort


def _claim(folder: Path, described: dict[str, Any]) -> None:
    """Marks a new folder as this cohort's, and refuses one that is another's."""
    index = folder / INDEX_NAME
    if index.is_file():
        if INDEX_FORMAT.read(index).header.get("settings") != described:
            raise InputError(
                f"{folder} holds a cohort with other settings or breasts. Choose another folder."
            )
    elif any(breast_file(folder, 0).parent.glob("*.breast")):
        raise InputError(f"{folder} holds breasts of a cohort whose index is gone. Choose another folder.")
    else:
        Cohort(folder, described, (), ()).save_index(complete=False)


def _finished(folder: Path, number: int, described: dict[str, Any]) -> dict[str, Any] | None:
    """The header of a breast's file; None if the breast must be simulated.

    One without any case is tried again, as the cause may have been a killed mesher or a busy machine.
    """
    try:
        header = BREAST_FORMAT.read(breast_file(folder, number)).header
        cohort = Cohort.of(folder, described, [header])
        return header if cohort.breast_numbers == [number] and cohort.cases_of(number) else None
    except (KeyError, TypeError, ValueError):
        return None


def _digest(subjects: Sequence[Subject]) -> str:
    digest = hashlib.sha256()
    for subject in subjects:
        digest.update(f"{subject.name} {subject.patient} {subject.side} {subject.pose}".encode())
        digest.update(np.asarray(subject.points_mm).tobytes())
    return digest.hexdigest()


def _jobs(settings: CohortSettings, subjects: Sequence[Subject] | None) -> list[_Job]:
    if subjects is None:
        count = settings.shapes or _USUAL_SHAPES[settings.design]
        subjects = generated_subjects(settings.design, count, np.random.default_rng([settings.seed, 0]))
    subjects = _named_apart(subjects)
    quotas: dict[int, int | None] = dict.fromkeys(range(len(subjects)))

    def plans(number: int) -> list[Draw]:
        return draws(settings.design, settings.plans, np.random.default_rng([settings.seed, 1, number]))

    if limit := settings.limit:
        # One breast of each patient comes before any second one, so that a small cohort still has folds.
        patients = [subject.patient for subject in subjects]
        numbers = sorted(quotas, key=lambda number: patients[:number].count(patients[number]))
        numbers = numbers[: min(limit, max(3, -(-limit // min(len(plans(0)), 6))))]
        quotas = {number: len(range(place, limit, len(numbers))) for place, number in enumerate(numbers)}
    return [
        _Job(n, subjects[n], plans(n)[: quotas[n]], settings.seed, SIMULATOR_VERSION) for n in sorted(quotas)
    ]


def _named_apart(subjects: Sequence[Subject]) -> Sequence[Subject]:
    """Cases are exported and scored by file name, so if any two would share one, all are numbered."""
    if len({file_safe(subject.name).casefold() for subject in subjects}) == len(subjects):
        return subjects
    return [replace(subject, name=f"{number}-{subject.name}") for number, subject in enumerate(subjects, 1)]


def _simulate_breast(job: _Job) -> _Result:
    """Runs on a worker, which needs no file: all goes in and out as values."""
    if job.simulator_version != SIMULATOR_VERSION:
        raise InputError("A worker of the cluster has another simulator. Install the same breastplan on all.")
    arrays: dict[str, np.ndarray] = {}
    results = list(_results(job, arrays))
    header = {
        "records": [asdict(result) for result in results if isinstance(result, CaseRecord)],
        "failures": [asdict(result) for result in results if isinstance(result, Failure)],
    }
    return job.number, header, arrays


def _meshed(subject: Subject, rng: np.random.Generator) -> Breast:
    with meshing_child() as child:
        if subject.points_mm is None:
            return generated_breast(rng, subject.volume_ml, subject.side, subject.pose, child)
        if contradiction := judge(Scan(subject.points_mm, subject.pose), subject.side).contradiction:
            raise InputError(contradiction)
        return with_half_chest(
            mesh_cloud(subject.points_mm, subject.side, subject.pose, child=child), child=child
        )


def _results(job: _Job, arrays: dict[str, np.ndarray]) -> Iterator[CaseRecord | Failure]:
    subject = job.subject
    rng = np.random.default_rng([job.seed, 2, job.number])

    def failure(draw: Draw, error: InputError) -> Failure:
        case = f"density {draw.density}, {draw.quadrant or 'central'}, {draw.percent:.1f} %"
        return Failure(subject.name, case, str(error))

    try:
        breast = _meshed(subject, rng)
    except InputError as error:
        yield from (failure(draw, error) for draw in job.draws)
        return
    arrays |= breast.to_arrays("breast")
    for density, cases in groupby(enumerate(job.draws), lambda case: case[1].density):
        try:
            site = Site(prepare(breast, Tissue(density)))
        except InputError as error:
            yield from (failure(draw, error) for _, draw in cases)
            continue
        arrays |= site.prepared.to_arrays(density)
        for number, draw in cases:
            surgery = draw.surgery(site, rng)
            excision = excise(site, surgery)
            try:
                healed = operate(site.prepared, excision)
            except InputError as error:
                yield failure(draw, error)
                continue
            arrays[f"case.{number}"] = (healed - site.prepared.poses_mm["upright"]).astype(np.float32)
            arrays |= catalogue.to_arrays(excision, f"case.{number}")
            yield CaseRecord(
                job.number,
                number,
                subject.name,
                subject.patient,
                subject.side,
                subject.pose,
                breast.volume_ml,
                density,
                site.quadrant_at(surgery.tumor_mm),
                draw.percent,
                draw.months,
                draw.radiotherapy,
                surgery.tumor_mm.tolist(),
                surgery.technique.specimen,
                surgery.technique.closure,
                surgery.technique.skin_mm,
            )
