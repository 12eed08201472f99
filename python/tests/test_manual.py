"""The examples of the docstrings and of the manual run."""

import doctest
import re
from pathlib import Path

import pytest

import warpline as wl

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["warpline", "warpline._jagged", "warpline._tree", "warpline.torch"])
def test_docstrings(name):
    failed, attempted = doctest.testmod(pytest.importorskip(name))
    assert attempted and not failed


@pytest.mark.parametrize("page", ["README.md", "python/README.md", "docs/python.md"])
def test_pages(page, tmp_path, monkeypatch):
    if page.startswith("docs"):
        [pytest.importorskip(name) for name in ("torch", "dask", "pyarrow")]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/a.csv").write_text("low,high\n1,5\n3,9\n")
    blocks, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL), {}
    for block in blocks:
        exec(block, names)
    assert names["wl"] is wl
