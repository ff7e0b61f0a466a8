"""vivace.Simulation: steps, and the state where it lies."""

import ctypes
import gc
import os
import signal
import threading

import numpy as np
import pytest

import vivace as vv
from python.cases import ENDLESS, EXPLOSION, SLAB, TISSUE, wait_until


def test_steps_and_looks_do_not_change_the_run(tmp_path):
    result = vv.run(TISSUE, tmp_path)
    simulation = vv.Simulation(TISSUE, device="cpu")
    for until in (0.35, "200 s", 6, 2):
        simulation.advance(until)
        assert len(simulation.state["id"]) == simulation.observe()["cells"]
    assert (simulation.time, simulation.steps) == (pytest.approx(6), 60)
    assert simulation.observe() == pytest.approx({name: column[1] for name, column in result.series.items()})
    simulation.advance()
    assert simulation.state_hash == result.state_hash

    state, cells = simulation.state, result.to_pandas("final_cells")
    order = np.argsort(state["id"])
    assert state["x"][order] == pytest.approx(cells["x"], abs=1e-3)
    assert list(state["type"][order] == 0) == list(cells["type"] == "still")
    assert (state["substance.oxygen"].astype(np.float32) == result.field("oxygen")).all()


@pytest.mark.parametrize(
    ("example", "changes", "name"),
    [
        ("agents/division", {"time.end": 0.1}, "radius"),
        ("cardiac/cell", {"time.step": 0.02}, "voltage"),
        ("cardiac/niederer", SLAB, "voltage"),
        ("tumor/spheroid", {"time.end": 0.1}, "viable"),
    ],
)
def test_state_is_the_engines_own_memory(example, changes, name, tmp_path):
    simulation = vv.Simulation(vv.new(example, tmp_path), set=changes, device="cpu", threads=1)
    before = simulation.state[name].copy()
    simulation.advance(min(simulation.end, 100))
    array = simulation.state[name]
    assert np.shares_memory(array, simulation.state[name])
    assert not array.flags.writeable
    assert (array != before).any()


@pytest.mark.parametrize(
    ("example", "changes", "name"), [("tumor/spheroid", {}, "viable"), ("cardiac/niederer", SLAB, "voltage")]
)
def test_state_is_what_a_frame_holds(example, changes, name, tmp_path):
    case, changes = vv.new(example, tmp_path), changes | {"time.end": 0.2, "output.every": 0.2}
    simulation = vv.Simulation(case, set=changes, device="cpu", threads=1)
    simulation.advance()
    state, frame = simulation.state, vv.run(case, tmp_path / "out", set=changes, threads=1).field(name)
    assert (state[name] == (frame[state["id"]] if "id" in state else frame)).all()


def test_a_state_that_is_stored_as_an_offset_comes_with_its_base(tmp_path):
    case = vv.new("cardiac/cell", tmp_path)
    simulation = vv.Simulation(case, device="cpu")
    simulation.advance()
    state, expected = simulation.state, vv.run(case, tmp_path / "out").results["state"]
    assert "K_i" not in state and state["Ca_i"] == pytest.approx(expected["Ca_i"])
    assert state["K_i.base"] + state["K_i.offset"] == pytest.approx(expected["K_i"], rel=1e-9)


def test_receptors_have_a_row_for_each_replica(tmp_path):
    case, changes = (
        vv.new("receptors/tnf", tmp_path),
        {"time.end": "0.1 ms", "output": {"every": "0.1 ms"}, "replicas": 2},
    )
    simulation = vv.Simulation(case, set=changes, device="cpu", threads=1)
    simulation.advance()
    particles = vv.run(case, tmp_path / "out", set=changes, threads=1).to_pandas("particles")
    assert simulation.state["y"].shape == (2, len(particles))
    assert simulation.state["y"][0] == pytest.approx(particles["y_nm"], rel=1e-5)


def test_an_array_outlives_growth_and_its_simulation():
    dividing = TISSUE | {"type": TISSUE["type"] | {"busy": {"set": {"cycle entry": 1}}}}
    simulation = vv.Simulation(dividing, set={"time.phenotype_step": 6}, device="cpu")
    early = simulation.state["x"]
    simulation.advance(7)
    late = simulation.state["x"]
    assert len(late) > 2 * len(early)
    kept = early.copy(), late.copy()
    del simulation
    gc.collect()
    vv.Simulation(TISSUE, set={"seed": 2}, device="cpu").advance(1)  # would take the freed memory
    assert (early.tobytes(), late.tobytes()) == (kept[0].tobytes(), kept[1].tobytes())


def test_it_starts_from_a_run(tmp_path):
    result = vv.run(TISSUE, tmp_path)
    simulation = vv.Simulation(TISSUE | {"start_from": tmp_path, "cells": None}, device="cpu")
    assert len(simulation.state["id"]) == result.results["cells"]


def test_errors_are_exceptions(tmp_path):
    with pytest.raises(vv.InputError, match="no steps to take"):
        vv.Simulation(vv.new("proliferation/simulate", tmp_path))
    with pytest.raises(vv.InputError, match="ends at 12 min"):
        vv.Simulation(TISSUE).advance("1 h")
    with pytest.raises(vv.NumericalError, match="overflowed"):
        vv.Simulation(EXPLOSION).advance()


def test_ctrl_c_leaves_it_whole():
    simulation = vv.Simulation(ENDLESS, threads=1)

    def press():
        wait_until(lambda: simulation.steps > 0)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press).start()
        simulation.advance()
    signal.signal(signal.SIGINT, before)
    unbroken = vv.Simulation(ENDLESS, threads=1)
    unbroken.advance(simulation.time)
    assert simulation.state_hash == unbroken.state_hash


class Tensor(ctypes.Structure):
    """The head of DLPack's DLTensor."""

    _fields_ = (("data", ctypes.c_uint64), ("device", ctypes.c_int32 * 2))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_dlpack_points_at_the_state(device):
    try:
        simulation = vv.Simulation(TISSUE, device=device)
    except vv.InputError as error:
        assert os.environ.get("VIVACE_REQUIRE_GPU") != "1", error
        pytest.skip(str(error))
    simulation.advance(1)
    array = simulation._session.arrays()["x"]  # what `state` gives on a GPU
    capsule = array.__dlpack__()
    opened = ctypes.PYFUNCTYPE(ctypes.POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)
    tensor = opened(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor").contents
    assert tuple(tensor.device) == array.__dlpack_device__() == ({"cpu": 1, "cuda": 2}[device], 0)

    reference = vv.Simulation(TISSUE, device="cpu")
    reference.advance(1)
    found = np.empty_like(reference.state["x"])
    if device == "cuda":  # the driver alone, so that the test needs no array library
        copy = ctypes.CDLL("libcuda.so.1").cuMemcpyDtoH_v2
        copy.argtypes = ctypes.c_void_p, ctypes.c_uint64, ctypes.c_size_t
        assert copy(found.ctypes.data, tensor.data, found.nbytes) == 0
    else:
        ctypes.memmove(found.ctypes.data, tensor.data, found.nbytes)
    assert sorted(found) == sorted(reference.state["x"])
