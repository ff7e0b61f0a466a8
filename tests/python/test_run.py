"""vivace.run and what it returns."""

import html
import os
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import vivace as vv
from python.cases import ENDLESS, EXPLOSION, SLAB, TISSUE, wait_until


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return vv.run(TISSUE, tmp_path_factory.mktemp("tissue"), threads=1)


def test_a_dict_a_file_and_the_program_give_one_hash(result, vivace, tmp_path):
    file = result.folder / "case.toml"
    assert result.finished
    assert vv.run(file, tmp_path / "file").state_hash == result.state_hash
    assert vv.run(result.case, tmp_path / "resolved").state_hash == result.state_hash
    assert vivace.run(file)["state_hash"] == result.state_hash


def test_settings_may_be_text_numbers_and_arrays(tmp_path):
    changes = {"time.end": "30 s", "seed": np.int64(7), "cells[1].points": np.ones((2, 3)), "lineage": False}
    case = vv.run(TISSUE, tmp_path, set=changes).case
    assert (case["time"]["end"], case["seed"], case["lineage"]) == (0.5, 7, False)
    assert case["cells"][1]["points"] == [[1, 1, 1], [1, 1, 1]]


def test_paths_in_a_dict_are_relative_to_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = 'my "cells" é.csv'
    Path(name).write_text("x,y,z,type\n0,0,0,still\n")
    result = vv.run(TISSUE | {"cells": [{"file": Path(name)}]})
    assert result.results["cells"] == 1 and [result.folder] == list(tmp_path.glob("case-*-results"))
    other = vv.run(result.case | {"seed": 2})
    assert other.results["cells"] == 1 and other.folder != result.folder


def test_results_as_arrays_tables_and_meshes(result):
    again = vv.open(result.folder)
    assert list(again.series["time"]) == list(again.times) == [0, 6, 12]
    assert again.series["cells"][-1] == again.results["cells"] == len(again.to_pandas("final_cells"))
    assert list(again.to_pandas()["births"]) == list(again.series["births"])
    assert again.fields == ["oxygen"]
    assert again.field("oxygen", 0).shape == (10, 10, 10)
    for frame in (0, 1, -1):
        level = again.field("oxygen", frame)
        assert level.mean() == pytest.approx(again.series["substances.oxygen.mean"][frame], rel=1e-5)
        assert (again.to_pyvista(frame=frame)["oxygen"] == level.ravel()).all()
    assert again.to_pyvista("cells").n_points == again.results["cells"]


def test_fields_on_a_mesh(tmp_path):
    case = vv.new("cardiac/niederer", tmp_path)
    result = vv.run(case, tmp_path / "out", set=SLAB | {"output.every": 1}, threads=1)
    assert result.field("voltage", 0).max() < -80 < 0 < result.field("voltage").max()
    assert (result.field("voltage", 1) == result.to_pyvista(frame=1)["voltage"]).all()


def test_a_notebook_shows_the_report(result):
    frame = result._repr_html_()
    assert frame.count("<") == 2
    assert html.unescape(frame.split('srcdoc="')[1].split('"')[0]) == (result.folder / "report.html").read_text()
    assert str(result.folder / "report.html") in str(result)


def test_bad_input_has_the_programs_message(result, vivace):
    file = result.folder / "case.toml"
    with pytest.raises(vv.InputError) as caught:
        vv.run(file, vivace.folder / "out", set={"time.ends": 1})
    assert vivace("run", file, "--set", "time.ends=1", status=2).err == f"error: {caught.value}\n"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: vv.run("absent.toml"), "absent.toml"),
        (lambda result: vv.run(TISSUE | {"seed": {1}}), "not {1}"),
        (lambda result: vv.run(TISSUE, threads=0), "threads=0"),
        (lambda result: vv.run(TISSUE, device="tpu"), "choose from auto"),
        (lambda result: vv.run(TISSUE, max_time="3 m"), "not a time"),
        (lambda result: vv.run(TISSUE, result.folder), "already holds results"),
        (lambda result: vv.run(TISSUE, resume=True, force=True), "Choose one"),
        (lambda result: vv.open(result.folder / "cells"), "no summary.json"),
        (lambda result: vv.new("agents/spheroids"), "agents/spheroid"),
        (lambda result: result.field("oxigen"), "choose from oxygen"),
        (lambda result: result.field("oxygen", 3), "has 3 frames"),
        (lambda result: result.to_pandas("cells"), "final_cells.csv"),
    ],
)
def test_mistakes_are_named(result, call, message):
    with pytest.raises(vv.InputError, match=message.replace("{", r"\{")):
        call(result)


def test_a_numerical_failure_is_an_exception_and_is_recorded(tmp_path):
    with pytest.raises(vv.NumericalError, match="overflowed"):
        vv.run(EXPLOSION, tmp_path)
    assert vv.open(tmp_path).summary["status"] == "failed"


def test_a_missing_extra_says_what_to_install(result, monkeypatch):
    calls = {"pandas": result.to_pandas, "pyvista": result.to_pyvista, "ray": lambda: vv.run(TISSUE, ray=True)}
    for name, call in calls.items():
        monkeypatch.setitem(sys.modules, name, None)
        with pytest.raises(ModuleNotFoundError, match=f"pip install {name}"):
            call()


def test_a_stopped_run_resumes_to_the_same_hash(result, tmp_path):
    assert not vv.run(TISSUE, tmp_path, max_time="0 s").finished
    assert vv.run(TISSUE, tmp_path, resume=True).state_hash == result.state_hash


def test_a_resume_may_cut_space_into_other_boxes(result, tmp_path):
    for boxes in ([2, 1, 1], [1, 3, 2]):
        assert not vv.run(TISSUE, tmp_path, resume=True, max_time=0, set={"domain.boxes": boxes}).finished
    assert vv.run(TISSUE, tmp_path, resume=True).state_hash == result.state_hash


def test_a_resume_without_its_frames_says_what_to_do(tmp_path):
    vv.run(TISSUE, tmp_path, max_time=0)
    (tmp_path / "fields.vtkhdf").unlink()
    with pytest.raises(vv.InputError, match="Put it back"):
        vv.run(TISSUE, tmp_path, resume=True)


def test_a_folder_that_has_no_summary_yet_says_why(vivace, tmp_path):
    vv.run(TISSUE, tmp_path, max_time=0)
    (tmp_path / "summary.json").unlink()  # as after SIGKILL
    with pytest.raises(vv.InputError, match="can be resumed"):
        vv.open(tmp_path)
    assert "can be resumed" in vivace("report", ".", status=2).err


def test_ctrl_c_writes_a_checkpoint_and_then_interrupts(tmp_path):
    def press():  # which can only happen if the run has released the GIL
        wait_until((tmp_path / "case.toml").exists)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        vv.run(ENDLESS, tmp_path)
    signal.signal(signal.SIGINT, before)
    assert vv.open(tmp_path).summary["status"] == "stopped"
    assert (tmp_path / "checkpoint/manifest.json").exists()


def test_runs_on_several_threads_give_back_the_signal_handlers(result, tmp_path):
    heard = []
    before = signal.signal(signal.SIGUSR1, lambda number, _: heard.append(number))
    with ThreadPoolExecutor() as pool:
        hashes = set(pool.map(lambda name: vv.run(TISSUE, tmp_path / name, threads=1).state_hash, "abc"))
    signal.raise_signal(signal.SIGUSR1)
    signal.signal(signal.SIGUSR1, before)
    assert (hashes, heard) == ({result.state_hash}, [signal.SIGUSR1])


def test_one_signal_stops_runs_on_several_threads_and_is_heard_once(tmp_path):
    heard = []
    before = signal.signal(signal.SIGUSR1, lambda number, _: heard.append(number))
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(vv.run, ENDLESS, tmp_path / name, threads=1) for name in "abcd"]
        wait_until(lambda: len(list(tmp_path.glob("*/case.toml"))) == len(runs))
        with pytest.raises(vv.InputError, match="still going"):
            vv.open(tmp_path / "a")
        signal.raise_signal(signal.SIGUSR1)
    wait_until(lambda: heard)
    signal.signal(signal.SIGUSR1, before)
    assert ([run.result().finished for run in runs], heard) == ([False] * 4, [signal.SIGUSR1])


def test_a_result_never_shows_a_later_run_in_its_folder(tmp_path):
    first, second = (vv.run(TISSUE, tmp_path, force=True, set={"seed": seed}) for seed in (1, 2))
    assert (first.case["seed"], second.case["seed"]) == (1, 2)
    assert first.series["cells"][-1] == first.results["cells"] != second.results["cells"]
    with pytest.raises(vv.InputError, match="no longer holds this run"):
        first.field("oxygen")


def test_a_home_folder_a_table_and_numpys_numbers_are_understood(result, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    points = result.to_pandas("final_cells")[["x", "y", "z"]][:5]
    case = TISSUE | {"cells": [{"type": "still", "points": points}]}
    assert vv.run(case, "~/out", threads=np.int64(1)).folder == tmp_path / "out"
    assert vv.open("~/out").results["cells"] == 5


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    first, in_memory, second, steered = re.findall(r"```python\n(.*?)```", page, re.S)
    exec(first, {})
    assert "report.html" in capsys.readouterr().out
    exec(second, {})
    assert len(capsys.readouterr().out.splitlines()) == 2
    exec(in_memory, {})
    assert capsys.readouterr().out.count(" ms\n") == 2
    exec(steered, {})
    control, treated, repeats = capsys.readouterr().out.split()
    assert float(treated) > float(control) + 10 and repeats == "True"
