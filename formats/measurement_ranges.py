"""The tape measurements that a generic body takes: their names, units and ranges."""

from numbers import Real

from formats.errors import InputError

RANGES = {
    "notch_to_nipple_mm": (120.0, 450.0),
    "nipple_to_fold_mm": (25.0, 240.0),
    "base_width_mm": (70.0, 260.0),
    "volume_ml": (150.0, 2000.0),
    "nipple_to_nipple_mm": (110.0, 400.0),
    "chest_girth_mm": (600.0, 1400.0),
}


def in_words(name: str) -> str:
    """``left_base_width_mm`` as "left base width"."""
    return name[:-3].replace("_", " ")


def unit_of(name: str) -> str:
    return "mL" if name.endswith("_ml") else "mm"


def range_of(name: str) -> tuple[float, float]:
    return RANGES[name.removeprefix("left_").removeprefix("right_")]


def check_measurement(name: str, value: object) -> None:
    low, high = range_of(name)
    unit = unit_of(name)
    if not isinstance(value, Real):
        raise InputError(f"The {in_words(name)} is {value!r}. Give a number, in {unit}.")
    if not low <= float(value) <= high:
        raise InputError(
            f"A {in_words(name)} of {value:g} {unit} is outside the {low:g} to {high:g} {unit} that the "
            "generic body covers. Check the value and its unit."
        )
