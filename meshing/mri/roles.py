"""What the values of a label volume stand for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Self

from formats.errors import InputError
from formats.volumes import LabelVolume

# A name gives a role only if all of it matches, apart from its number and the words in _ASIDES.
_LESION = "(lesion|mass|nodule|tumou?r|tissue)"
_NAMES = {
    "tissue": "((whole|normal|healthy|soft|fatty|fat|adipose|dense|mammary|(fibro ?)?glandular) )*"
    "(tissue|fat|adipose|glands?|(fibro ?)?glandular|fgt|parenchyma|body|torso)",
    "skin": "skin",
    "muscle": "(chest ?wall|pectoral(is)?( major| minor)?|pec)( muscles?)?|(chest )?muscles?( tissue)?",
    "malignant": "((primary|index|main|malignant|invasive|ductal|lobular) )*(tumou?rs?|cancer|carcinoma)"
    f"( in situ| {_LESION})?|(malignant|cancerous|dcis|idc|ilc)( {_LESION})?|malignancy",
    "benign": f"benign( {_LESION})?|(benign |simple )?(cysts?|fibroadenomas?)",
}
_BREAST = {"breast", "breasts"}
_ASIDES = {"left", "right", "l", "r", "lt", "rt", "both", "mask", "label", "seg", "segment", "segmentation"}


@dataclass(frozen=True)
class LabelRoles:
    """The label values of each role. A value without a role counts as air."""

    tissue: tuple[int, ...]
    skin: tuple[int, ...] = ()
    muscle: tuple[int, ...] = ()
    malignant: tuple[int, ...] = ()
    benign: tuple[int, ...] = ()

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Iterable[int]]) -> Self:
        if unknown := sorted(set(mapping) - set(ROLES)):
            raise InputError(f"'{unknown[0]}' is not a role for a label. Use {', '.join(ROLES)}.")
        roles = {role: tuple(sorted(set(mapping.get(role, ())))) for role in ROLES}
        values = [value for role in ROLES for value in roles[role]]
        if twice := [value for value in values if values.count(value) > 1]:
            raise InputError(f"Label {twice[0]} has two roles. Give it one.")
        if not roles["tissue"]:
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
PELICANO = LabelRoles(tissue=(1, 2, 3, 4, 5, 6, 7), skin=(-2,), muscle=(-1,), malignant=(-3,), benign=(-4,))
"""The scheme of Pelicano and others (Sensors 2021), in its simple and its detailed form."""


def recognise_roles(volume: LabelVolume) -> LabelRoles | None:
    """The roles, if the labels are a known scheme or every segment's name tells its role; otherwise ask."""
    values = set(volume.values()) - {0}
    if {-2, -1} < values <= set(range(-4, 8)) and max(values) > 0:
        return PELICANO
    mapping: dict[str, list[int]] = {}
    for value in values:
        role = _role_named(volume.names.get(value, ""))
        if role is None:
            return None
        mapping.setdefault(role, []).append(value)
    return LabelRoles.from_mapping(mapping) if "tissue" in mapping else None


def _role_named(name: str) -> str | None:
    # A sign, as in "tumor?" or "tumor + 10", stays a word that nothing matches.
    words = re.findall(r"[^\W\d_]+|[^\w\s(),.-]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower())
    phrase = " ".join(word for word in words if word not in _ASIDES | _BREAST)
    if phrase in ("", "whole", "normal", "healthy"):
        return "tissue" if _BREAST.intersection(words) else None
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, phrase)), None)
