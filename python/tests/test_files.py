"""Reading tables."""

import gzip
import pickle

import numpy as np
import pytest

import warpline as wl


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text("1 2\n3 4 5\n")
    (tmp_path / "b.txt").write_text("")
    (tmp_path / "c é.csv.gz").write_bytes(gzip.compress("\ufeff6;7\r\n".encode()))
    return tmp_path


def test_files_are_reduced_by_every_part(place, folder):
    files = wl.read_files(folder, place.device, library=place.library)
    assert files.names == [str(path) for path in sorted(folder.iterdir())]
    place.check_rows(files, [[1, 2], [3, 4, 5], [6, 7]], "float64")
    place.check(files.file_offsets, [0, 2, 2, 3])
    place.check(files.sum("file"), [15.0, 0, 13])
    place.check(files.median("file"), [3, np.nan, 6.5])
    place.check_rows(files.mean("file-column"), [[2, 3, 5], [], [6, 7]], "float64")
    place.check_rows(files.quantile(1, "file-column"), [[3, 4, 5], [], [6, 7]], "float64")
    place.check(files.cumsum("file").values, [1.0, 3, 6, 10, 15, 6, 13])
    kept = (files * 2).filter(files > 2)
    assert kept.names == files.names
    place.check(kept.sum("file"), [24.0, 0, 26])
    assert kept.to("cpu").count("file").tolist() == [3, 0, 2]


def test_options_reach_the_reader(tmp_path):
    (path := tmp_path / "a.csv").write_text("junk\nday;low;high\nMonday;1,5;-\n\nTuesday;3;9\n")
    (tmp_path / "other.txt").write_text("words")
    options = {
        "skip": 1,
        "header": True,
        "separator": ";",
        "decimal": ",",
        "missing_as": "-",
        "include": "*.csv",
    }
    files = wl.read_files(
        [tmp_path], dtype=np.float32, use_columns=["high", 1], missing="skip", keep_blank=True, **options
    )
    assert (files.tolist(), files.headers, files.dtype) == (
        [[1.5], [], [9, 3]],
        [["high", "low"]],
        np.float32,
    )
    assert np.isnan(wl.read_files(path, use_columns="high", missing="nan", **options).values).tolist() == [
        True,
        False,
    ]
    assert wl.read_files([]).tolist() == []


def test_columns_that_would_mix_values_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n,2\n3,4\n")
    (tmp_path / "b.csv").write_text("y,x\n6,5\n")
    options = {"header": True, "missing": "nan"}
    for files, words in [
        (wl.read_files(tmp_path, **options), r"b\.csv: found `y`"),
        (wl.read_files(tmp_path / "a.csv", **options | {"missing": "skip"}), 'missing="nan"'),
    ]:
        copy = pickle.loads(pickle.dumps(files))
        for method in (files * 2).mean, files.standardize, copy.cumsum, files[:].mean, files.take([1]).max:
            with pytest.raises(ValueError, match=words):
                method("column")
    assert wl.read_files(tmp_path, use_columns="x,y", **options).mean("column", skip_nan=True).tolist() == [
        4,
        4,
    ]


def test_files_are_pickled_whole(folder):
    files = pickle.loads(pickle.dumps(wl.read_files(folder)))
    assert (type(files), len(files.names), files.sum("file").tolist()) == (wl.Files, 3, [15, 0, 13])


def test_what_is_left_out_is_a_warning(tmp_path):
    (path := tmp_path / "a.csv").write_text("low,high\n1,2\n")
    with pytest.warns(wl.ReadWarning, match=r"a\.csv") as caught:
        assert wl.read_files(path).tolist() == [[1, 2]]
    assert caught[0].filename == __file__


def test_a_folder_without_files_is_a_warning(folder):
    (empty := folder / "a").mkdir()
    with pytest.warns(wl.ReadWarning, match="a: the folder holds no files$"):
        assert len(wl.read_files([folder, empty, folder / "a.txt"])) == 5
    with pytest.warns(wl.ReadWarning, match="no files that match include"):
        assert len(wl.read_files(folder, include="*.dat")) == 0


@pytest.mark.filterwarnings("error")
def test_a_folder_with_files_is_no_warning(folder, monkeypatch):
    monkeypatch.chdir(folder)
    for path in ".", "./", folder, f"{folder}//", f"../{folder.name}":
        assert len(wl.read_files(path)) == 3


def test_a_bad_file_names_its_place(place, folder):
    (path := folder / "d.txt").write_text("1 2\n3 x4\n")
    with pytest.raises(wl.FormatError) as caught:
        wl.read_files(folder, place.device, library=place.library)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert (error.path, error.line, error.column) == (str(path), 2, 3)
        assert str(error).startswith(f"{path}:2:3: ")


def test_other_failures_are_fitting_exceptions(folder):
    with pytest.raises(FileNotFoundError) as caught:
        wl.read_files(folder / "none")
    assert caught.value.filename == str(folder / "none")
    for options, error, words in [
        ({"seperator": ","}, TypeError, "no option 'seperator'"),
        ({"separator": "x"}, ValueError, "separator is"),
        ({"dtype": int}, TypeError, "float32"),
        ({"header": 0}, TypeError, "True or False"),
        ({"skip": -1}, ValueError, "skip is -1"),
        ({"library": "cupy"}, ValueError, "no arrays on cpu"),
        ({"library": "tensorflow"}, ValueError, "library is"),
    ]:
        with pytest.raises(error, match=words):
            wl.read_files(folder, **options)
