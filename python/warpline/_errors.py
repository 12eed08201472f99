"""The package's own exceptions and warning."""

import warnings
from collections.abc import Callable, Sequence

_MOST_NOTES = 10


class DeviceError(RuntimeError):
    """A GPU is missing, or its driver or a kernel failed."""


class FormatError(ValueError):
    """A file cannot be read as it is. The message starts with FILE:LINE:COLUMN, as far as those are known."""

    def __init__(self, message: str, path: str, line: int | None = None, column: int | None = None) -> None:
        # With all of them among the arguments, the exception survives pickling.
        super().__init__(message, path, line, column)
        self.path, self.line, self.column = path, line, column

    def __str__(self) -> str:
        return str(self.args[0])


class ReadWarning(UserWarning):
    """A reader left something out, such as a title, or had to guess."""


def warn_of(notes: Sequence[str], warn: Callable[..., None] = warnings.warn) -> None:
    """Turns a reader's notes into one warning, which points at the caller's caller."""
    if notes:
        rest = [f"and {len(notes) - _MOST_NOTES} more"] if len(notes) > _MOST_NOTES else []
        warn("\n".join([*notes[:_MOST_NOTES], *rest]), ReadWarning, stacklevel=3)
