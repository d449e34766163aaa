"""What the values of a label volume stand for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

from formats.errors import InputError
from formats.segment_names import contents_named
from formats.volumes import LabelVolume


@dataclass(frozen=True)
class LabelRoles:
    """The label values of each role. A value without a role counts as air."""

    tissue: tuple[int, ...]
    skin: tuple[int, ...] = ()
    muscle: tuple[int, ...] = ()
    malignant: tuple[int, ...] = ()
    benign: tuple[int, ...] = ()
    gland: tuple[int, ...] = ()  # With this, ``tissue`` is the fat.

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Iterable[int]]) -> Self:
        if unknown := sorted(set(mapping) - set(ROLES)):
            raise InputError(f"'{unknown[0]}' is not a role for a label. Use {', '.join(ROLES)}.")
        roles = {role: tuple(sorted(set(mapping.get(role, ())))) for role in ROLES}
        values = [value for role in ROLES for value in roles[role]]
        if twice := [value for value in values if values.count(value) > 1]:
            raise InputError(f"Label {twice[0]} has two roles. Give it one.")
        if not roles["tissue"] + roles["gland"]:
            raise InputError("No label is mapped to breast tissue. Name one, as in 'tissue=1'.")
        return cls(**roles)

    @classmethod
    def parse(cls, text: str) -> Self:
        """From text such as ``tissue=1,2 muscle=3 malignant=-3``."""
        entry = r"([a-z]+)\s*[=:]\s*(-?\d{1,9}(?:\s*,\s*-?\d{1,9})*)"
        text = text.lower().replace("−", "-")
        if re.sub(entry, "", text).strip(" ,;"):
            raise InputError(
                f"Cannot read the labels '{text}'. Write them as 'tissue=1,2 muscle=3 malignant=4'."
            )
        mapping: dict[str, list[int]] = {}
        for role, values in re.findall(entry, text):
            mapping.setdefault(role, []).extend(int(value) for value in values.split(","))
        return cls.from_mapping(mapping)


ROLES = tuple(field.name for field in fields(LabelRoles))
# The scheme of Pelicano and others (Sensors 2021). The detailed form's 4, between the two, counts as gland.
_SIMPLE = LabelRoles(tissue=(1,), skin=(-2,), muscle=(-1,), malignant=(-3,), benign=(-4,))
_DETAILED = replace(_SIMPLE, tissue=(5, 6, 7), gland=(1, 2, 3, 4))


def recognise_roles(volume: LabelVolume) -> LabelRoles | None:
    """The roles, if the labels are a known scheme or every segment's name tells its role; otherwise ask."""
    values = set(volume.values()) - {0}
    if {-2, -1} < values <= set(range(-4, 8)) and max(values) > 0:
        return _DETAILED if max(values) > 1 else _SIMPLE
    mapping: dict[str, list[int]] = {}
    for value in values:
        role = _role_named(volume.names.get(value, ""))
        if role is None:
            return None
        mapping.setdefault(role, []).append(value)
    return LabelRoles.from_mapping(mapping) if mapping.keys() & {"tissue", "gland"} else None


def _role_named(name: str) -> str | None:
    contents = contents_named(name)
    return contents if contents in ROLES else "tissue" if contents == "fat" else None
