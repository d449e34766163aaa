"""The SOURCE options, which several commands share, and how typed values are read."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from cli.command import progress_to_stderr
from formats.errors import InputError
from formats.quantities import typed_number
from planner.case_name import is_saved_case

if TYPE_CHECKING:
    from formats.child import Child
    from planner.case_file import Consultation

_SOURCE_OPTIONS = ("side", "pose", "axes", "units", "landmarks", "nipple", "labels", "overrule_anatomy")


def number(text: str) -> float:
    if (value := typed_number(text)) is None:
        raise ValueError(f"{text!r} is not a number")
    return value


def hour(text: str) -> float:
    from planner.plan import typed_hour

    return typed_hour(text)


def length(text: str) -> str:
    """Stays text, because ``plan_from`` must know whether it had a unit."""
    from planner.plan import typed_length_mm

    typed_length_mm(text)
    return text


def point(text: str) -> tuple[float, float, float]:
    x, y, z = map(float, text.split(","))
    return x, y, z


def add_source_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("about the source")
    group.add_argument("--side", type=str.lower, choices=["left", "right"], help="the patient's own side")
    group.add_argument("--pose", type=str.lower, choices=["upright", "prone", "supine"], help="when scanned")
    group.add_argument("--axes", help="where the file's +x, +y and +z point, such as LPS, RAS or LSA")
    group.add_argument("--units", type=str.lower, choices=["mm", "cm", "m", "in"])
    group.add_argument(
        "--landmarks", type=Path, metavar="FILE", help="CSV (name,x,y,z) or 3D Slicer .mrk.json"
    )
    group.add_argument(
        "--nipple", type=point, metavar="X,Y,Z", help="in the file's own axes and units; for an MRI, LPS mm"
    )
    group.add_argument(
        "--labels", metavar="ROLES", help="an MRI's labels, as 'tissue=1,2 muscle=3 malignant=4'"
    )
    group.add_argument(
        "--overrule-anatomy",
        action="store_true",
        help="keep axes, units or a side that her anatomy contradicts; every picture then says so",
    )


def mesher_for(source: Path) -> AbstractContextManager["Child | None"]:
    """Enter it before importing much: the mesher then loads its libraries on another core meanwhile."""
    from meshing.isolated import meshing_child

    return nullcontext() if is_saved_case(source) else meshing_child()


def consultation_from(
    arguments: argparse.Namespace, mesher: "Child | None" = None, with_flank: bool = True
) -> "Consultation":
    """A saved case as it was, or a new one from the source."""
    from planner.case import open_case
    from planner.case_file import Consultation, load_consultation

    if not is_saved_case(arguments.source):
        options = {name: getattr(arguments, name) for name in _SOURCE_OPTIONS}
        return Consultation(
            open_case(
                arguments.source,
                **options,
                with_flank=with_flank,
                progress=progress_to_stderr(),
                child=mesher,
            )
        )
    consultation = load_consultation(arguments.source)
    if arguments.side not in (None, consultation.case.side):
        raise InputError(
            f"This case is of the patient's {consultation.case.side.upper()} breast. Check the side."
        )
    same = {
        "side": consultation.case.side,
        "pose": consultation.case.breast.pose,
        "axes": "LPS",
        "units": "mm",
    }
    for name in _SOURCE_OPTIONS:
        if getattr(arguments, name) not in (None, False, same.get(name)):
            flag = "--" + name.replace("_", "-")
            raise InputError(
                f"A saved case is already meshed, so {flag} cannot change it. Open its source again."
            )
    return consultation
