"""The PLAN options, which several commands share."""

import argparse
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

from cli.options import hour, length, number
from formats.errors import InputError
from planner.case_name import is_saved_case

if TYPE_CHECKING:
    from planner.plan import Plan

# Spelled out, because the simulator's own lists would bring NumPy into `--help`. A test holds them equal.
OPERATIONS = ("lumpectomy", "round-block", "reduction", "flap", "mastectomy", "implant")
SPECIMENS = ("cylinder", "ball", "wedge")
CLOSURES = ("open", "radial", "concentric")
_UNSET = ("none", "all", "usual")  # Each takes back a saved case's setting.
_SECOND_FOCUS = ("second_clock_hour", "second_from_nipple_mm", "second_diameter_mm")
_DISPLACED = {
    "quadrant": ("clock_hour", "from_nipple_mm", "depth_mm"),
    "clock_hour": ("quadrant",),
    "percent": ("diameter_mm",),
    "diameter_mm": ("percent",),
    "notch_to_nipple_mm": ("nipple_lift_mm",),
    "nipple_lift_mm": ("notch_to_nipple_mm",),
}


def word(text: str) -> str:
    return "-".join(text.lower().replace("_", " ").split())


def volume(text: str) -> float | str:
    return "usual" if word(text) == "usual" else number(text.lower().removesuffix("ml").strip())


def distance(text: str) -> str:
    return "usual" if word(text) == "usual" else length(text)


def lesion(text: str) -> int | str:
    """Counted from 0 in a plan."""
    return "all" if word(text) == "all" else int(text) - 1


def focus(text: str) -> tuple[float | str, str, str]:
    if word(text) == "none":
        return "none", "none", "none"
    try:
        clock, from_nipple, diameter = text.split(",")
        return hour(clock), length(from_nipple), length(diameter)
    except ValueError as error:
        raise argparse.ArgumentTypeError(
            f"give its hour, distance from the nipple and diameter, as in 4:30,40,1.2cm, not {text!r}"
        ) from error


def add_plan_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the plan",
        "Lengths are millimetres, or carry a unit, as in 1.8cm. "
        "A tumor label in the file supplies the place or size left out. A mastectomy needs neither.",
    )
    add = group.add_argument
    add("--density", type=str.upper, metavar="A|B|C|D", help="unless labels give gland and fat")
    add("--quadrant", type=str.upper, choices=["UOQ", "UIQ", "LOQ", "LIQ"])
    add("--clock", type=hour, dest="clock_hour", metavar="H", help="as seen facing her: 2 or 2:30")
    add("--from-nipple", type=length, dest="from_nipple_mm", metavar="MM", help="along the skin")
    add("--depth", type=length, dest="depth_mm", metavar="MM", help="of the tumor's centre")
    amount = group.add_mutually_exclusive_group().add_argument
    amount("--size", type=str.lower, choices=["small", "medium", "large"], help="5, 7.5 or 10 %%")
    amount("--excised-percent", type=number, dest="percent", metavar="P", help="of the breast")
    amount("--diameter", type=length, dest="diameter_mm", metavar="MM", help="of the tumor")
    add("--margin", type=length, dest="margin_mm", metavar="MM", help="around it (default: 10)")
    add("--second-focus", type=focus, metavar="HOUR,FROM_NIPPLE,DIAMETER", help="as in 4:30,40,12; or none")
    add("--months", type=number, metavar="N", help="since surgery, up to 24 (default: 12)")
    add("--radiotherapy", action=argparse.BooleanOptionalAction, help="rests on weak evidence")
    add("--lesion", type=lesion, metavar="N|all", help="which labelled tumor; 1 is largest (default: all)")
    _add_operation_options(parser)


def _add_operation_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the operation",
        "A setting that the operation does not have is refused. "
        "For a saved case, 'usual' takes back a volume or the nipple's new place.",
    )
    add = group.add_argument

    def measure(flag: str, field: str, words: str) -> None:
        is_volume = field.endswith("_ml")
        add(flag, type=volume if is_volume else distance, dest=field, metavar=field[-2:].upper(), help=words)

    add("--operation", type=word, choices=OPERATIONS, help="default: lumpectomy")
    add("--specimen", type=word, choices=SPECIMENS, help="default: cylinder")
    add("--closure", type=word, choices=CLOSURES, help="the seam (default: open; radial in a round block)")
    measure("--skin-ellipse", "skin_ellipse_mm", "the width of skin that goes too (default: 0)")
    nipple = group.add_mutually_exclusive_group().add_argument
    nipple("--remove-nipple", action="store_const", const=True, help="the default in a mastectomy")
    nipple(
        "--keep-nipple",
        action="store_const",
        const=False,
        dest="remove_nipple",
        help="the default in all else",
    )
    add("--foci", type=word, choices=["separate", "together"], help="a specimen each (default), or one")
    measure("--ring", "ring_mm", "round block: the width of the ring of skin (default: 15)")
    measure("--flap-volume", "flap_ml", "default: as much as the specimen")
    measure("--keep-volume", "keep_ml", "reduction (default: the mound loses 40 %%)")
    measure("--notch-to-nipple", "notch_to_nipple_mm", "reduction: the nipple's new place")
    measure("--nipple-lift", "nipple_lift_mm", "or how far it rises (default: to the mound's summit)")
    measure("--implant-volume", "implant_ml", "default: as much as is removed")
    add("--other-breast", type=word, choices=["match", "none"], help="lift or reduce it to match")


def plan_from(
    arguments: argparse.Namespace, saved: "Plan | None" = None, density: str | None = None
) -> "Plan":
    """The plan that the options give. They change a ``saved`` one: a new place or size replaces the old.

    ``density`` serves if neither gives one.
    """
    from planner.plan import LENGTH_FIELDS, Plan, typed_lengths_mm
    from simulate.operations.excision import SIZES_PERCENT

    given = _given(arguments)
    unset = {name: getattr(Plan, name) for name, value in given.items() if value in _UNSET}
    lengths = {name: given[name] for name in LENGTH_FIELDS if name in given and name not in unset}
    given |= unset | typed_lengths_mm(lengths)
    if arguments.size:
        given["percent"] = SIZES_PERCENT[arguments.size]
    if saved is None and not given.setdefault("density", density):
        raise InputError("Please say the breast's density (--density A|B|C|D).")
    earlier = asdict(saved.with_operation(arguments.operation or saved.operation)) if saved else {}
    cleared: dict[str, Any] = dict.fromkeys(old for name in given for old in _DISPLACED.get(name, ()))
    plan = Plan(**earlier | cleared | given)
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
    return bool(_given(arguments) or arguments.size)


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    """By the plan's own names for its fields."""
    from planner.plan import Plan

    typed = vars(arguments) | dict(zip(_SECOND_FOCUS, arguments.second_focus or [None] * 3, strict=True))
    return {each.name: typed[each.name] for each in fields(Plan) if typed[each.name] is not None}
