"""The questions about a source. Only those that the file cannot answer are shown."""

from dataclasses import replace
from itertools import permutations, product

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from formats.geometry import Geometry
from formats.landmarks import Landmarks
from formats.volumes import LabelVolume
from meshing import frames
from meshing.mri.roles import ROLES, LabelRoles, recognise_roles
from planner.source import Answers, Source, known_answers
from viewer.layouts import column, framed
from viewer.panels.details_form import Choice
from viewer.style import label
from viewer.window.controls import SIDE_CHOICES, Segments

_TOWARD = {"L": "left", "R": "right", "P": "back", "A": "front", "S": "head", "I": "feet"}
_ALL_AXES = ["".join(code) for pairs in permutations(("LR", "PA", "SI")) for code in product(*pairs)]
_AXES = list(
    dict.fromkeys(["LPS", "RAS", "LSA", *(code for code in _ALL_AXES if not frames.is_mirrored(code))])
)
MIRRORING = ("Not verified", "Verified: the cue is on its true side", "The scan is mirrored: reflect it")
_NO_ROLE = "nothing (air)"


class ImportForm(QWidget):
    edited = Signal()

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self._landmarks: Landmarks | None = None
        self._known = known = known_answers(source, Answers())
        self.side = Segments(SIDE_CHOICES, "Breast to be operated on")
        self.pose = Segments({"upright": "Standing", "prone": "Prone", "supine": "Supine"}, "Pose")
        self.axes = Choice(["{}: x {}, y {}, z {}".format(code, *map(_TOWARD.get, code)) for code in _AXES])
        self.axes.setPlaceholderText("Choose, or load landmarks")
        self.axes.setCurrentIndex(-1)
        self.units = Segments({unit: unit for unit in frames.MM_PER_UNIT}, "Units")
        self.units.show_value(known.units)
        self.mirroring = Choice(MIRRORING)
        self.roles: dict[int, Choice] = {}
        is_scan = isinstance(source, Geometry)
        cue = "A mirrored scan looks normal. Check a cue, such as a mole, a scar or the larger breast."
        questions: dict[str, tuple[bool, list[QWidget]]] = {
            "Breast to be operated on": (True, [self.side]),
            "How she was placed": (known.pose is None, [self.pose]),
            "Where the file's axes point": (known.axes is None, [self.axes]),
            "Units": (isinstance(source, Geometry) and source.units is None, [self.units]),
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
        for segments in (self.side, self.pose, self.units):
            segments.chosen.connect(self.edited)
        for choice in (self.axes, self.mirroring, *self.roles.values()):
            choice.setMinimumWidth(100)
            choice.activated.connect(self.edited)

    def answers(self) -> Answers:
        """Raises ``InputError`` for labels that contradict one another."""
        axes = self._known.axes or (
            _AXES[self.axes.currentIndex()] if self.axes.currentIndex() >= 0 else None
        )
        if axes and self.mirroring.currentText() == MIRRORING[2]:
            axes = axes.translate(str.maketrans("LR", "RL"))
        return Answers(
            self.side.value,
            self._known.pose or self.pose.value,
            axes,
            self.units.value,
            self._landmarks,
            roles=self._chosen_roles(),
            side_verified=self.mirroring.currentText() != MIRRORING[0],
        )

    def show_answers(self, given: Answers) -> None:
        """What the command line already said."""
        self.side.show_value(given.side)
        self.pose.show_value(given.pose)
        self.units.show_value(given.units or self.units.value)
        if given.axes:
            self._known = replace(
                self._known, axes=None if given.axes in _AXES and not self._known.axes else given.axes
            )
            self.axes.setCurrentIndex(_AXES.index(given.axes) if given.axes in _AXES else -1)
        if given.roles:
            self._show_roles(given.roles)
        self._landmarks = given.landmarks

    def use_landmarks(self, landmarks: Landmarks) -> None:
        """They set the axes where they can. Raises ``InputError`` if they do not fit the scan."""
        whole = {"sternal_notch", "left_nipple", "right_nipple"} <= set(landmarks.points)
        found = known_answers(self._source, Answers(landmarks=landmarks)).axes if whole else None
        self.show_answers(Answers(self.side.value, self.pose.value, found, landmarks=landmarks))
        self.edited.emit()

    def _role_table(self) -> QWidget:
        table = QFormLayout()
        table.setContentsMargins(0, 0, 0, 0)
        table.setVerticalSpacing(3)
        if isinstance(volume := self._source, LabelVolume):
            for value in filter(None, volume.values()):
                self.roles[value] = Choice([_NO_ROLE, *ROLES])
                table.addRow(
                    label(f"{value} {volume.names.get(value, '')[:20]}", wrap=False), self.roles[value]
                )
            if recognised := recognise_roles(volume):
                self._show_roles(recognised)
        return framed(table, "")

    def _show_roles(self, roles: LabelRoles) -> None:
        for value, choice in self.roles.items():
            choice.setCurrentText(next((role for role in ROLES if value in getattr(roles, role)), _NO_ROLE))

    def _chosen_roles(self) -> LabelRoles | None:
        if not self.roles:
            return None
        chosen = {
            role: [value for value, each in self.roles.items() if each.currentText() == role]
            for role in ROLES
        }
        return LabelRoles.from_mapping(chosen)
