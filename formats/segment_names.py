"""What the name of a segment in a label volume says that it holds."""

import re

# A name tells its contents only if all of it matches, apart from its number and the words in _ASIDES.
_LESION = "(lesion|mass|nodule|tumou?r|tissue)"
_SOUND = "whole|normal|healthy|soft"
_FATTY = "fatty|fat|adipose"
_GLANDULAR = "dense|mammary|(fibro ?)?glandular"
_GLAND = "glands?|(fibro ?)?glandular|fgt|parenchyma"
_NAMES = {
    "tissue": f"(({_SOUND}|mammary) )*(tissue|body|torso)",
    "fat": f"(({_SOUND}|{_FATTY}|mammary) )*(tissue|fat|adipose)",
    "gland": f"(({_SOUND}|{_GLANDULAR}) )*(tissue|{_GLAND})",
    "skin": "skin",
    "muscle": "(chest ?wall|pectoral(is)?( major| minor)?|pec)( muscles?)?|(chest )?muscles?( tissue)?",
    "inside chest": "ribs?|rib ?cage|lungs?|heart",
    "malignant": "((primary|index|main|malignant|invasive|ductal|lobular) )*(tumou?rs?|cancer|carcinoma)"
    f"( in situ| {_LESION})?|(malignant|cancerous|dcis|idc|ilc)( {_LESION})?|malignancy",
    "benign": f"benign( {_LESION})?|(benign |simple )?(cysts?|fibroadenomas?)",
    "lesion": "lesions?",
}
_BREAST = {"breast", "breasts"}
_ASIDES = {"left", "right", "l", "r", "lt", "rt", "both", "mask", "label", "seg", "segment", "segmentation"}


def contents_named(name: str) -> str | None:
    """A key of ``_NAMES``, or None. "tissue" is fat and gland alike; a "lesion" may be benign or not."""
    # A sign, as in "tumor?" or "tumor + 10", stays a word that nothing matches.
    words = re.findall(r"[^\W\d_]+|[^\w\s(),.-]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower())
    phrase = " ".join(word for word in words if word not in _ASIDES | _BREAST)
    if phrase in ("", "whole", "normal", "healthy"):
        return "tissue" if _BREAST.intersection(words) else None
    return next((contents for contents, pattern in _NAMES.items() if re.fullmatch(pattern, phrase)), None)
