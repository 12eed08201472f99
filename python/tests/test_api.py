"""The public API equals its listing, and keeps every line of each release's.

Running this file rewrites the listing.
"""

import importlib
import inspect
from pathlib import Path

import pytest

LISTING = Path(__file__).with_name("api.txt")
RELEASES = Path(__file__).parents[2] / "tests/releases"
MODULES = ["warpline", "warpline.genetic", "warpline.torch", "warpline.dask"]


def members(owner):
    """The public names that a class has from this package."""
    for base in owner.__mro__:
        if base.__module__.startswith("warpline"):
            yield from (
                name
                for name, value in vars(base).items()
                if not name.startswith("_") or (name.endswith("__") and inspect.isfunction(value))
            )
            yield from (name for name in inspect.get_annotations(base) if not name.startswith("_"))


def describe(path, item):
    """A line for each item and each parameter, so that a new optional parameter only adds one."""
    yield path
    if inspect.isclass(item):
        yield from (
            f"{path} is a {base.__name__}"
            for base in item.__mro__[1:-1]
            if "._" not in base.__module__ or base.__name__ == "Jagged"
        )
        for name in members(item):
            yield from describe(f"{path}.{name}", getattr(item, name, None))
    elif inspect.isfunction(item):
        assert item.__doc__ or path.endswith("__"), f"{path} has no docstring"
        for place, each in enumerate(inspect.signature(item).parameters.values()):
            how = place if each.kind == each.POSITIONAL_OR_KEYWORD else each.kind.description
            if each.name != "self" and not each.name.startswith("_"):
                default = "" if each.default is each.empty else f" = {each.default!r}"
                yield f"{path}({how}: {each.name}{default})"


def listing():
    modules = map(importlib.import_module, MODULES)
    items = [
        (f"{module.__name__}.{name}", getattr(module, name)) for module in modules for name in module.__all__
    ]
    return sorted({line for item in items for line in describe(*item)})


def test_the_api_is_listed_and_keeps_its_promises():
    [pytest.importorskip(name) for name in MODULES]
    assert listing() == LISTING.read_text().splitlines(), f"read the difference, and run {__file__}"
    for release in RELEASES.glob("*/python-api.txt"):
        assert set(release.read_text().splitlines()) <= set(listing())


if __name__ == "__main__":
    LISTING.write_text("".join(f"{line}\n" for line in listing()))
