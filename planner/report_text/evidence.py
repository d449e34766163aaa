"""What the text says of each field. Two answers become a question, never a guess."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from planner.report_text.plain import Span


class Evidence:
    def __init__(self) -> None:
        self.found: dict[str, dict[Any, list[Span]]] = defaultdict(lambda: defaultdict(list))
        self.questions: dict[str, None] = {}
        self._in_doubt: set[str] = set()
        self._tied: set[str] = set()

    def add(self, field: str, value: Any, span: Span, is_tied: bool = True) -> None:
        """A value that may be another thing's fills no field, but still contradicts one that differs."""
        self.found[field][value].append(span)
        if is_tied:
            self._tied.add(field)

    def imply(self, field: str, value: Any) -> None:
        """A value that follows from others, and so has no words of its own."""
        self.found[field].setdefault(value, [])
        self._tied.add(field)

    def ask(self, question: str, *fields: str) -> None:
        """The fields stay empty. Each is asked about once."""
        if not fields or not self._in_doubt.issuperset(fields):
            self.questions[question] = None
        self._in_doubt.update(fields)

    def ask_if_several(self, field: str, question: Callable[[str], str]) -> None:
        if len(values := list(self.found[field])) > 1:
            listed = (value if isinstance(value, str) else f"{value:g}" for value in values[:4])
            self.ask(question(" and ".join(listed)), field)

    def value(self, field: str) -> Any:
        values = list(self.found[field])
        return values[0] if len(values) == 1 and field in self._tied - self._in_doubt else None

    def spans(self, field: str) -> list[Span]:
        value = self.value(field)
        return [] if value is None else self.found[field][value]
