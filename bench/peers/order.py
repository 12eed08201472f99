"""The peers of sorting and selecting."""

from .case import Case

CASES: dict[str, Case] = {}
