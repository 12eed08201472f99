"""What a `Jagged` is made of: values in some place, and the layout of their rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _native
from ._array import AnyArray
from ._calls import call, compute, copy, move
from ._native import Layout
from ._places import Place, Shape
from ._streams import keep_if_captured


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    place: Place
    values: AnyArray
    layout: Layout
    #: For `per="column"` and `"file-column"`, why the columns would mix values that do not belong together.
    doubts: Mapping[str, str] | None = None

    @property
    def dtype(self) -> str:
        return self.place.dtype(self.values)

    def with_values(self, values: AnyArray) -> "Rows":
        return Rows(self.place, values, self.layout, self.doubts)

    def used_layout(self) -> Layout:
        """The layout, for work that is about to be queued."""
        if self.place.gpu is not None:
            keep_if_captured(self.place.stream(), self.layout)
        return self.layout

    def call(self, function: Callable[..., Any], more: Sequence[AnyArray], *options: object) -> Any:
        """Calls `function(stream, values, *more, layout, *options)`."""
        return call(self.place, function, [self.values, *more], self.used_layout(), *options)

    def compute(self, function: Callable[..., None], shape: Shape, dtype: str, *options: object) -> AnyArray:
        """Calls `function(stream, values, result, layout, *options)`, and returns the result."""
        return compute(self.place, function, [self.values], shape, dtype, self.used_layout(), *options)

    def map(self, function: Callable[..., None], dtype: str, *options: object) -> "Rows":
        """`compute`, with a result for each value."""
        return self.with_values(self.compute(function, (self.layout.values,), dtype, *options))

    def parts(self, per: str) -> Shape:
        """The shape of a result for each part."""
        if self.doubts and per in self.doubts:
            raise ValueError(self.doubts[per])
        match per, self.layout.files:
            case "row", _:
                return (self.layout.rows,)
            case "column", _:
                return (self.layout.columns,)
            case "all", _:
                return ()
            case "file", (files, _):
                return (files,)
            case "file-column", (_, columns):
                return (columns,)
        raise ValueError(
            f'per is {per!r}; give "row", "column" or "all", or for rows from files "file" or "file-column"'
        )

    def check_axis(self, per: str) -> None:
        """Fails unless `per` names the rows, or columns that are in no doubt."""
        if per not in ("row", "column"):
            raise ValueError(f'per is {per!r}; give "row" or "column"')
        self.parts(per)

    def offsets(self, per: str = "row") -> AnyArray:
        """A copy of the offsets of the rows, of the files, or of each file's columns."""
        (count,) = self.parts("row" if per == "row" else "file")
        return compute(self.place, self.used_layout().offsets, [], (count + 1,), "int64", per)

    def recut(self, place: Place, values: AnyArray, offsets: AnyArray) -> "Rows":
        """As many other rows, in the same files."""
        layout = call(place, Layout, [offsets, None], False)
        if self.layout.files:
            layout = call(place, layout.in_files, [move(self.offsets("file"), place)])
        return Rows(place, values, layout, self.doubts)

    def to(self, place: Place) -> "Rows":
        values = move(self.values, place)
        if place.gpu == self.place.gpu:
            return Rows(place, values, self.layout, self.doubts)
        return self.recut(place, values, move(self.offsets(), place))

    def check_same_rows(self, other: "Rows", what: str) -> None:
        if other.place.gpu != self.place.gpu:
            raise ValueError(
                f"{what} is on {other.place.device}, but the data is on {self.place.device}; move it there"
            )
        if other.layout is not self.layout and not self.layout.has_rows_of(self.place.stream(), other.layout):
            raise ValueError(
                f"the rows of {what} have other lengths than these; give rows of the same lengths"
            )

    def filter(self, mask: AnyArray) -> "Rows":
        place, layout = self.place, self.layout
        room, offsets = place.empty((layout.values,), self.dtype), place.empty((layout.rows + 1,), "int64")
        self.call(_native.filter, [mask, room, offsets])
        kept = self.recut(place, None, offsets)
        values = place.part(room, 0, kept.layout.values)
        if 2 * kept.layout.values >= layout.values:
            return kept.with_values(place.finish(values))
        # A small part must not keep all the room alive.
        return kept.with_values(copy(place, values))
