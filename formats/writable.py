"""What a save may replace, found out before the slow work and not after it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from formats.atomic import atomic_folder, check_is_no_folder, explained, made, settled
from formats.errors import InputError
from formats.locks import locked

_SLACK_S = 2  # FAT keeps times no finer, and a plain copy of a folder takes its files in any order.
_HEAD_BYTES = 1_000_000
_REMEDY = "Move it, or write to another folder."


@dataclass(frozen=True)
class ResultFolder:
    """A folder for files that the product names. They replace an earlier result, and nothing else."""

    path: Path
    earlier: Callable[[Path], Iterable[str]]  # names the files there that a result of this kind wrote
    inputs: Sequence[Path] = ()

    def check(self, names: Collection[str]) -> None:
        """Raises ``InputError`` as a save of these files would."""
        check_writable(self.path)
        if self.path.is_dir():
            with explained(self.path), settled(self.path):
                self._replaced(names)

    def writing(self) -> AbstractContextManager[Path]:
        """Yield a scratch folder, whose files take the place of all the earlier result's."""
        return atomic_folder(self.path, self._replaced)

    def _replaced(self, names: Collection[str]) -> set[str]:
        # Only what lies in the folder itself, whatever a list of files may claim.
        earlier = {path.name for path in self.path.iterdir()}.intersection(self.earlier(self.path))
        for name in sorted({*names, *earlier}):
            path = self.path / name
            if _is_among(path, self.inputs):
                raise InputError(f"{path} is one of the files being read, and would be lost. {_REMEDY}")
            if os.path.lexists(path) and name not in earlier:
                raise InputError(
                    f"{path} is in the way, and no earlier result of this kind wrote it. {_REMEDY}"
                )
        return earlier


def holds(path: Path, mark: str) -> bool:
    """Whether ``mark``, by which a result knows its own files, stands near the start of this one."""
    with suppress(OSError), path.open("rb") as file:
        return mark.encode() in file.read(_HEAD_BYTES)
    return False


def written_with(last: Path, names: Iterable[str]) -> list[str]:
    """The files of the result that wrote ``last`` last. Refuses if the user has saved one of them since."""
    names, finished = set(names), last.stat().st_mtime
    for path in sorted(last.parent.iterdir()):
        if path.name in names and path.is_file() and path.stat().st_mtime > finished + _SLACK_S:
            raise InputError(f"{path} was saved after the earlier result, and would be lost. {_REMEDY}")
    return [*names, last.name]


def check_writable(folder: Path) -> None:
    """Raises ``InputError`` as a save into ``folder`` would. Nothing is left behind, not even the folder."""
    nearest = next(filter(os.path.lexists, (folder, *folder.absolute().parents)), folder)
    with atomic_folder(nearest):
        pass


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """The same for one file that the user names, which must not be one of the ``inputs`` either."""
    check_writable(path.parent)
    check_is_no_folder(path)
    if _is_among(path, inputs):
        raise InputError(f"{path} is one of the files being read. Give another name to write to.")


@contextmanager
def only_run_in(folder: Path) -> Iterator[None]:
    """For a run that fills a folder file by file, and so cannot share it."""
    check_writable(folder)
    with ExitStack() as stack:
        with explained(folder):
            stack.enter_context(made(folder))
            try:
                stack.enter_context(locked(folder / ".breastplan-run.lock", 0))
            except TimeoutError as error:
                raise InputError(
                    f"Another run is filling {folder}. Wait until it ends, or write to another folder."
                ) from error
        yield


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    for other in others:
        with suppress(OSError):  # One of them is not there.
            if path.samefile(other):
                return True
    return False
