"""The SOURCE and PLAN options, which several commands share."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.command import progress_to_stderr
from formats.errors import InputError
from formats.quantities import typed_number
from planner.case_name import is_saved_case

if TYPE_CHECKING:
    from formats.child import Child
    from planner.case_file import Consultation
    from planner.plan import Plan

_SOURCE_OPTIONS = ("side", "pose", "axes", "units", "landmarks", "nipple", "labels", "overrule_anatomy")
_PLAN_FIELDS = (
    "density",
    "quadrant",
    "clock_hour",
    "from_nipple_mm",
    "depth_mm",
    "percent",
    "diameter_mm",
    "margin_mm",
    "months",
    "radiotherapy",
    "lesion",
)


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


def add_plan_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the plan",
        "Lengths are millimetres, or carry a unit, as in 1.8cm. "
        "A tumor label in the file supplies the place or size left out.",
    )
    group.add_argument(
        "--density", type=str.upper, metavar="A|B|C|D", help="unless labels give gland and fat"
    )
    group.add_argument("--quadrant", type=str.upper, choices=["UOQ", "UIQ", "LOQ", "LIQ"])
    group.add_argument(
        "--clock", type=hour, dest="clock_hour", metavar="H", help="as seen facing her: 2 or 2:30"
    )
    group.add_argument(
        "--from-nipple", type=length, dest="from_nipple_mm", metavar="MM", help="along the skin"
    )
    group.add_argument("--depth", type=length, dest="depth_mm", metavar="MM", help="of the tumor's centre")
    amount = group.add_mutually_exclusive_group()
    amount.add_argument(
        "--size", type=str.lower, choices=["small", "medium", "large"], help="5, 7.5 or 10 %%"
    )
    amount.add_argument("--excised-percent", type=number, dest="percent", metavar="P", help="of the breast")
    amount.add_argument("--diameter", type=length, dest="diameter_mm", metavar="MM", help="of the tumor")
    group.add_argument(
        "--margin", type=length, dest="margin_mm", metavar="MM", help="around it (default: 10)"
    )
    group.add_argument("--months", type=number, metavar="N", help="since surgery, up to 24 (default: 12)")
    group.add_argument("--radiotherapy", action=argparse.BooleanOptionalAction, help="rests on weak evidence")
    group.add_argument(
        "--lesion", type=int, metavar="N", help="which labelled tumor (default: 1, the largest)"
    )


def plan_from(
    arguments: argparse.Namespace, saved: "Plan | None" = None, density: str | None = None
) -> "Plan":
    """The plan that the options give. They change a ``saved`` one: a new place or size replaces the old.

    ``density`` serves if neither gives one.
    """
    from dataclasses import asdict

    from planner.plan import LENGTH_FIELDS, Plan, typed_lengths_mm
    from simulate.operations.excision import SIZES_PERCENT

    given = {name: value for name in _PLAN_FIELDS if (value := getattr(arguments, name)) is not None}
    given |= typed_lengths_mm({name: given[name] for name in LENGTH_FIELDS if name in given})
    if arguments.size:
        given["percent"] = SIZES_PERCENT[arguments.size]
    if "lesion" in given:
        given["lesion"] -= 1
    if saved is None and not given.setdefault("density", density):
        raise InputError("Please say the breast's density (--density A|B|C|D).")
    displaced = {
        "quadrant": ("clock_hour", "from_nipple_mm", "depth_mm"),
        "clock_hour": ("quadrant",),
        "percent": ("diameter_mm",),
        "diameter_mm": ("percent",),
    }
    cleared: dict[str, Any] = dict.fromkeys(old for name in given for old in displaced.get(name, ()))
    plan = Plan(**(asdict(saved) if saved else {}) | cleared | given)
    if "margin_mm" in given and plan.percent is not None:
        raise InputError(
            "A margin goes with a tumor's diameter, not with a share of the breast. Leave one out."
        )
    return plan


def check_plan(arguments: argparse.Namespace) -> None:
    """What can be refused before the slow meshing. Only a label volume can supply the density."""
    from formats.volumes import is_volume

    if not is_saved_case(arguments.source):
        plan_from(arguments, density="B" if is_volume(arguments.source) else None)


def has_plan(arguments: argparse.Namespace) -> bool:
    return any(getattr(arguments, name) is not None for name in (*_PLAN_FIELDS, "size"))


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
