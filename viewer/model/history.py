"""Undo and redo over frozen values."""

from typing import Generic, TypeVar

State = TypeVar("State")
_MOST_STEPS = 200


class History(Generic[State]):
    def __init__(self, now: State) -> None:
        self.now = now
        self.past: list[State] = []
        self.future: list[State] = []
        self._gesture = ""

    def record(self, state: State, gesture: str = "") -> None:
        """States in a row with the same ``gesture``, such as the keys of one number, make one step."""
        if state == self.now:
            return
        if not gesture or gesture != self._gesture:
            self.past = [*self.past, self.now][-_MOST_STEPS:]
        self.now, self.future, self._gesture = state, [], gesture

    def end_gesture(self) -> None:
        self._gesture = ""

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: list[State], target: list[State]) -> None:
        if source:
            target.append(self.now)
            self.now = source.pop()
        self.end_gesture()
