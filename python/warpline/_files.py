"""Reading tables of numbers."""

import bisect
import functools
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from ._array import AnyArray
from ._calls import FLOATS, adopt, count, type_name
from ._errors import FormatError, warn_of
from ._jagged import Jagged
from ._places import Library, place_named
from ._rows import Rows

Path = str | os.PathLike[str]
#: A file, and the names of its columns.
Header = tuple[str, list[str]]


class ReadOptions(TypedDict, total=False):
    """How tables are read. Each option is the command line's flag of that name."""

    #: Between cells: ",", ";", "\\t", "|" or " ". Without it, it is found for each file.
    separator: str | None
    #: The decimal mark, "." or ",".
    decimal: str | None
    #: What becomes of a missing cell. The default is "refuse".
    missing: Literal["refuse", "skip", "nan"]
    #: Further texts that stand for a missing cell.
    missing_as: str | float | Sequence[str | float] | None
    #: The columns to read: titles, numbers from 0, or ranges such as "2-5". A string is cut at commas.
    #: Digits in a string are a number too, so choose a column with the title "3" by its place.
    use_columns: str | int | Sequence[str | int] | None
    #: Whether the first row holds the columns' names.
    header: bool
    #: The number of lines to skip at the start of each file, in place of looking for titles.
    skip: int | None
    #: Whether a blank line is an empty row.
    keep_blank: bool
    #: Patterns, such as "*.csv", for the files of a folder that are read.
    include: str | Sequence[str] | None


def native_options(options: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := sorted(options.keys() - ReadOptions.__annotations__.keys()):
        raise TypeError(
            f"there is no option {unknown[0]!r}; the options are {', '.join(ReadOptions.__annotations__)}"
        )
    given = {name: value for name, value in options.items() if value is not None}
    full = {"separator": None, "decimal": None, "missing": "refuse", "skip": None, **given}
    for name in "header", "keep_blank":
        if not isinstance(full.setdefault(name, False), bool):
            raise TypeError(f"{name} is {full[name]!r}; give True or False")
    if isinstance(columns := given.get("use_columns"), str):
        given["use_columns"] = columns.split(",")
    for name in "missing_as", "use_columns", "include":
        items = given.get(name, ())
        full[name] = [str(item) for item in ([items] if isinstance(items, str | int | float) else items)]
    if full["skip"] is not None:
        count(full["skip"], "skip")
    return full


def common_header(first: Header, second: Header) -> Header:
    """The longer of two files' headers.

    Fails if they call a column differently, as its values would be mixed.
    """
    for column, (expected, found) in enumerate(zip(first[1], second[1], strict=False)):
        if expected.lower() != found.lower():
            cause = f"found `{found}` as the name of column {column}, expected `{expected}` as in {first[0]}"
            remedy = 'match the columns by name with use_columns, or give per="file-column"'
            raise FormatError(f"{second[0]}: {cause}; {remedy}", second[0])
    return second if len(second[1]) > len(first[1]) else first


def _doubts(headers: list[Header], missing: str) -> dict[str, str]:
    if missing == "skip":
        doubt = 'missing="skip" moves values into other columns; use missing="nan" and skip_nan=True'
        return {"column": doubt, "file-column": doubt}
    try:
        functools.reduce(common_header, headers or [("", [])])
    except FormatError as error:
        return {"column": str(error)}
    return {}


def path_list(paths: Path | Iterable[Path]) -> list[str]:
    if isinstance(paths, io.IOBase):
        raise TypeError("found an open file; give its path")
    return [
        os.fsdecode(path) for path in ([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)
    ]


def notes_on_folders(paths: Iterable[str], names: Iterable[str], options: Mapping[str, Any]) -> list[str]:
    """A note for each folder among `paths` that holds none of the files with these names."""
    found, which = sorted(names), "files that match include" if options["include"] else "files"

    def is_empty(start: str) -> bool:
        at = bisect.bisect(found, start)
        return at == len(found) or not found[at].startswith(start)

    folders = filter(os.path.isdir, paths)
    return [f"{path}: the folder holds no {which}" for path in folders if is_empty(os.path.join(path, ""))]


class Files(Jagged):
    """The rows of some files, from `read_files`.

    Its reductions also take `per="file"` and `"file-column"`.
    """

    #: The name of each file.
    names: list[str]
    #: The names of each file's columns, with `header=True`.
    headers: list[list[str]]

    def __init__(self) -> None:
        raise TypeError("Files come from warpline.read_files")

    @property
    def file_offsets(self) -> AnyArray:
        """A new array of each file's first row, and then the number of rows."""
        return self._rows.offsets("file")


def read_files(
    paths: Path | Iterable[Path],
    device: object = "cpu",
    *,
    library: Library | None = None,
    dtype: object = "float64",
    **options: Unpack[ReadOptions],
) -> Files:
    """Reads text tables, `.npy` and `.npz` files, and folders of them, with a row for each line.

    `device` is "cpu", "gpu", "gpu:N" or "auto". A GPU parses the text itself. The values are an array of
    `library`, which by default is numpy on the CPU and `Array` on a GPU. `dtype` is float32 or float64.

    Raises `FormatError` for a bad file, and warns with `ReadWarning` of what was left out.
    """
    place, name, reading = place_named(device, library), type_name(dtype, FLOATS), native_options(options)
    paths = path_list(paths)
    values, layout, labels, notes = _native.read_files(place.stream(), paths, reading, name)
    files = Files.__new__(Files)
    files._rows = Rows(place, adopt(place, values), layout, _doubts(labels, reading["missing"]))
    files.names, files.headers = [name for name, _ in labels], [header for _, header in labels]
    warn_of(notes_on_folders(paths, files.names, reading) + notes)
    return files
