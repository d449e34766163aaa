"""The questions about a source. The side and the pose are never answered for the user."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from formats.geometry import Geometry
from formats.landmarks import Landmarks
from formats.volumes import LabelVolume
from meshing import frames
from meshing.mri.roles import ROLES, LabelRoles, recognise_roles
from planner.frame_proposal import BestFrame
from planner.source import Answers, Source, known_answers
from viewer.widgets.choice import Choice
from viewer.widgets.controls import SIDE_CHOICES, Segments
from viewer.widgets.layouts import column, form, framed
from viewer.widgets.style import label
from viewer.window.turning import Turning

_MIRRORING = {
    "": "Not verified",
    "verified": "Verified: the cue is on its true side",
    "mirrored": "The scan is mirrored: reflect it",
}
_ROLES = {"": "nothing (air)"} | {role: role for role in ROLES}


class ImportForm(QWidget):
    edited = Signal()

    def __init__(self, source: Source, given: Answers, best: BestFrame) -> None:
        """``given`` is what the command line already said."""
        super().__init__()
        self._source = source
        self._landmarks = given.landmarks
        self._known = known = known_answers(source, Answers())
        self.side = Segments(SIDE_CHOICES, "Breast to be operated on")
        self.pose = Segments({"upright": "Standing", "prone": "Prone", "supine": "Supine"}, "Pose")
        self.turning = Turning(given.axes or known.axes, best.fitting_axes)
        self.units = Segments({unit: unit for unit in frames.MM_PER_UNIT}, "Units")
        self.side.show_value(given.side)
        self.pose.show_value(given.pose)
        self.units.show_value(given.units or known.units or best.units)
        self.mirroring = Choice(
            "Left and right", _MIRRORING, lambda: self.turning.reflect(self.mirroring.key == "mirrored")
        )
        self.roles: dict[int, Choice] = {}
        is_scan = isinstance(source, Geometry)
        cue = "A mirrored scan looks normal. Check a cue, such as a mole, a scar or the larger breast."
        questions: dict[str, tuple[bool, list[QWidget]]] = {
            "Breast to be operated on": (True, [self.side]),
            "How she was placed": (known.pose is None, [self.pose]),
            "She should face you, head up": (is_scan, [self.turning]),
            "Units": (is_scan, [self.units]),
            "Left and right": (is_scan, [label(cue, "quiet"), self.mirroring]),
            "What each label stands for": (isinstance(source, LabelVolume), [self._role_table()]),
        }
        layout = column(spacing=10)
        self.setLayout(layout)
        for title, (is_asked, widgets) in questions.items():
            widgets[-1].setAccessibleName(title)
            section = framed(column(label(title, "heading"), *widgets, spacing=4), "")
            layout.addWidget(section)
            section.setVisible(is_asked)
        if given.roles:
            self._show_roles(given.roles)
        self.turning.turned.connect(self.edited)
        for segments in (self.side, self.pose, self.units):
            segments.chosen.connect(self.edited)
        for choice in (self.mirroring, *self.roles.values()):
            choice.setMinimumWidth(100)
            choice.activated.connect(self.edited)

    def answers(self) -> Answers:
        """Raises ``InputError`` for labels that contradict one another."""
        return Answers(
            self.side.value,
            self._known.pose or self.pose.value,
            self.turning.axes,
            self.units.value,
            self._landmarks,
            roles=self._chosen_roles(),
            side_verified=bool(self.mirroring.key),
        )

    def use_landmarks(self, landmarks: Landmarks) -> None:
        """They set the axes where they can. Raises ``InputError`` if they do not fit the scan."""
        whole = {"sternal_notch", "left_nipple", "right_nipple"} <= set(landmarks.points)
        if whole and (found := known_answers(self._source, Answers(landmarks=landmarks)).axes):
            if self.mirroring.key == "mirrored":  # Landmarks allow no reflection.
                self.mirroring.show_key("")
            self.turning.show_axes(found)
        self._landmarks = landmarks
        self.edited.emit()

    def _role_table(self) -> QWidget:
        fields = []
        if isinstance(volume := self._source, LabelVolume):
            for value in filter(None, volume.values()):
                self.roles[value] = Choice(f"Label {value}", _ROLES)
                fields.append((f"{value} {volume.names.get(value, '')[:20]}", self.roles[value]))
            if recognised := recognise_roles(volume):
                self._show_roles(recognised)
        return framed(form(*fields), "")

    def _show_roles(self, roles: LabelRoles) -> None:
        for value, choice in self.roles.items():
            choice.show_key(next((role for role in ROLES if value in getattr(roles, role)), ""))

    def _chosen_roles(self) -> LabelRoles | None:
        if not self.roles:
            return None
        chosen = {role: [value for value, each in self.roles.items() if each.key == role] for role in ROLES}
        return LabelRoles.from_mapping(chosen)
