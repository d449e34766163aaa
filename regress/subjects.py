"""A researcher's own breasts for a cohort, listed in an index table."""

import hashlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from formats.errors import InputError
from formats.geometry import read_geometry
from formats.index_table import POSE_WORDS, SIDE_WORDS, Row, choice, file_in, name_in, read_index
from meshing.frames import to_lps_mm
from regress.design import Subject


def read_subjects(index: Path) -> list[Subject]:
    """Each row names a closed cloud, from the index's folder. It is LPS mm unless its header differs."""
    files: dict[bytes, str] = {}

    def subject(row: Row) -> Subject:
        side, pose = choice(row, "side", SIDE_WORDS), choice(row, "pose", POSE_WORDS)
        path = index.parent / file_in(row, "file")
        cloud = read_geometry(path)
        points_mm = to_lps_mm(cloud.points, cloud.axes or "LPS", cloud.units or "mm")
        digest = hashlib.sha256(points_mm.tobytes()).digest()
        if digest in files:  # It could be scored by a model that was trained on it.
            raise InputError(f"Its cloud is the same as {files[digest]}, further up. List each breast once.")
        files[digest] = row["file"]
        return Subject(path.stem, name_in(row, "patient"), side, pose, points_mm=points_mm)

    subjects = read_index(index, ("file", "patient", "side", "pose"), (), subject)
    # A folder for each patient often holds files of the same names.
    counts = Counter(each.name.casefold() for each in subjects)
    return [
        replace(each, name=f"{each.patient}-{each.name}") if counts[each.name.casefold()] > 1 else each
        for each in subjects
    ]
