"""A folder of simulated operations: one index file, and one file for each breast."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from formats.archive import Archive, ArchiveFormat
from formats.errors import InputError
from meshing.breast import Breast, checked_points
from meshing.scan import POSES, SIDES, Pose, Side
from simulate.body.prepared import PreparedBreast
from simulate.body.site import QUADRANTS, Quadrant, Site
from simulate.body.tissue import DENSITIES, Density, Tissue
from simulate.healing import MONTHS_RANGE
from simulate.operations import catalogue
from simulate.operations.base import Operation
from simulate.operations.excision import Excision, excise
from simulate.operations.technique import CLOSURES, SPECIMENS, Closure, SpecimenName, Surgery

INDEX_FORMAT = ArchiveFormat("cohort", 1)
BREAST_FORMAT = ArchiveFormat("cohort breast", 2)
INDEX_NAME = "cohort.index"
_SETTINGS = {"design": str, "seed": int, "shapes_from": str, "simulator_version": int}


def breast_file(folder: Path, number: int) -> Path:
    return folder / "breasts" / f"{number:04}.breast"


def file_safe(name: str) -> str:
    """A breast's name with which a file's may begin on any system. Windows reserves ``CON.anything``."""
    return re.sub(r"[^\w =+()&$-]", "_", name)[:50]


@dataclass(frozen=True)
class CaseRecord:
    """What a cohort knows of a case without opening its breast."""

    breast_number: int
    case_number: int  # within that breast
    breast: str
    patient: str
    side: Side
    pose: Pose
    volume_ml: float
    density: Density
    quadrant: Quadrant
    percent: float
    months: float
    radiotherapy: bool
    tumor_mm: list[float]  # supine
    specimen: SpecimenName = "cylinder"
    closure: Closure = "open"
    skin_mm: float = 0.0  # the width of the skin that goes

    def __post_init__(self) -> None:
        """Raises ``TypeError`` or ``ValueError`` for what only a damaged file holds."""
        if not (
            all(type(number) is int and number >= 0 for number in (self.breast_number, self.case_number))
            and all(isinstance(name, str) for name in (self.breast, self.patient))
            and (self.side in SIDES and self.pose in POSES and isinstance(self.radiotherapy, bool))
            and (self.density in DENSITIES and self.quadrant in QUADRANTS)
            and (self.specimen in SPECIMENS and self.closure in CLOSURES and 0 <= self.skin_mm < 1e3)
            and (0 < self.volume_ml < 1e5 and 0 < self.percent < 100)
            and MONTHS_RANGE[0] <= self.months <= MONTHS_RANGE[1]
            and len(self.tumor_mm) == 3
            and all(abs(each) < 1e6 for each in self.tumor_mm)
        ):
            raise ValueError("not a case")

    @property
    def name(self) -> str:
        return f"{file_safe(self.breast)}-{self.case_number + 1:02}"


@dataclass(frozen=True)
class Failure:
    breast: str
    case: str
    reason: str


@dataclass(frozen=True)
class SimulatedCase:
    record: CaseRecord
    site: Site
    excision: Excision
    displacement_mm: np.ndarray  # (nodes, 3) standing, from before surgery to after


@dataclass(frozen=True)
class Cohort:
    folder: Path
    settings: dict[str, Any]  # design, seed, shapes, simulator_version and what else decides its content
    records: tuple[CaseRecord, ...]
    failures: tuple[Failure, ...]

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = folder / INDEX_NAME
        if not path.is_file():
            raise InputError(f"{folder} holds no cohort. Make one with `breastplan study cohort --out DIR`.")
        header = INDEX_FORMAT.read(path).header
        if not header.get("complete"):
            raise InputError(
                f"The cohort in {folder} is unfinished. Repeat its `study cohort` command to resume."
            )
        try:
            return cls.of(folder, header["settings"], [header])
        except (KeyError, TypeError, ValueError) as error:
            raise INDEX_FORMAT.damaged(path) from error

    @classmethod
    def of(cls, folder: Path, settings: dict[str, Any], headers: Iterable[dict[str, Any]]) -> Self:
        """From the ``records`` and ``failures`` of stored headers, which it checks."""
        records: list[CaseRecord] = []
        failures: list[Failure] = []
        for header in headers:
            records += [CaseRecord(**record) for record in header["records"]]
            failures += [Failure(**failure) for failure in header["failures"]]
        places = [(record.breast_number, record.case_number) for record in records]
        typed = all(isinstance(settings[name], kind) for name, kind in _SETTINGS.items())
        if not typed or places != sorted(set(places)):
            raise ValueError("not a cohort")
        return cls(folder, settings, tuple(records), tuple(failures))

    def save_index(self, complete: bool) -> None:
        rows = {"records": list(map(asdict, self.records)), "failures": list(map(asdict, self.failures))}
        INDEX_FORMAT.write(
            self.folder / INDEX_NAME, {"settings": self.settings, "complete": complete, **rows}, {}
        )

    @property
    def files(self) -> list[Path]:
        return [self.folder / INDEX_NAME, *(breast_file(self.folder, n) for n in self.breast_numbers)]

    @property
    def patients(self) -> list[str]:
        return sorted({record.patient for record in self.records})

    @property
    def breast_numbers(self) -> list[int]:
        return sorted({record.breast_number for record in self.records})

    def __iter__(self) -> Iterator[SimulatedCase]:
        """Every case in the order of ``records``, with one breast in memory at a time."""
        for number in self.breast_numbers:
            yield from self.cases_of(number)

    def cases_of(self, breast_number: int) -> list[SimulatedCase]:
        path = breast_file(self.folder, breast_number)
        archive = BREAST_FORMAT.read(path)
        arrays = archive.arrays
        records = [record for record in self.records if record.breast_number == breast_number]
        try:
            breast = Breast.from_arrays(arrays, "breast")
            sites = {
                density: Site(PreparedBreast.from_arrays(breast, Tissue(density), arrays, density))
                for density in {record.density for record in records}
            }
            return [_stored_case(record, sites[record.density], archive) for record in records]
        except (KeyError, TypeError, ValueError) as error:
            raise BREAST_FORMAT.damaged(path) from error


def _stored_case(record: CaseRecord, site: Site, archive: Archive) -> SimulatedCase:
    breast, name, date = (
        site.prepared.breast,
        f"case.{record.case_number}",
        (record.months, record.radiotherapy),
    )
    excision: Operation
    if archive.version == 1:  # It holds only what the cylinder follows from.
        excision = excise(site, Surgery(np.array(record.tumor_mm, float), record.percent, None, *date))
    else:
        excision = catalogue.from_arrays(site, archive.arrays, name)
    if type(excision) is not Excision:
        raise ValueError("not a lumpectomy")
    return SimulatedCase(record, site, excision, checked_points(archive.arrays[name], len(breast.nodes_mm)))
