"""A generic body as a file, and the example that ``demo`` shows."""

import json
from pathlib import Path

from formats.atomic import atomic_file
from formats.errors import InputError
from formats.surfaces import write_surface
from meshing.body import Body, body_of_volume
from planner.plan import Plan
from planner.source import BODY_FIELD, Answers, Draft, draft_from

DEMO_PLAN = Plan("B", quadrant="UOQ", percent=10.0)


def demo_draft() -> Draft:
    return draft_from(body_of_volume(550), Answers(side="left"))


def save_body(body: Body, path: Path) -> None:
    """A VTP file that any viewer shows, and that breastplan opens again as a generic body."""
    if path.suffix.lower() != ".vtp":
        raise InputError(f"A body is saved as VTP, which keeps its 'generic' mark. Name it {path.stem}.vtp.")
    surface = body.surface()
    with atomic_file(path) as scratch:
        write_surface(
            scratch, surface.points_mm, surface.triangles, fields={BODY_FIELD: json.dumps(body.to_dict())}
        )
