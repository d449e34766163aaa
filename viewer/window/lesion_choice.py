"""Which of an MRI's labelled tumors a plan is for: all of them, unless one is chosen."""

from meshing.mri import Lesion
from viewer.widgets.choice import Choice


class LesionChoice(Choice):
    @property
    def number(self) -> int | None:
        """The plan's ``lesion``."""
        return int(self.key) if self.key else None

    def show_tumors(self, tumors: tuple[Lesion, ...], number: int | None) -> None:
        titles = {
            str(n): f"Tumor {n + 1}: {each.diameter_mm:.0f} mm, {each.volume_ml:.1f} mL"
            for n, each in enumerate(tumors)
        }
        options = {"": "All labelled tumors"} | titles if len(tumors) > 1 else {"": titles.get("0", "")}
        self.offer(options, "" if number is None else str(number))
