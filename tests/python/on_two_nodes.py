"""Agents on a Ray of two nodes. test_ray.py runs this file in a network namespace."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import vivace as vv
from python.cases import ENDLESS, EXPLOSION, TISSUE, wait_until
from vivace._ray.cluster import connected

ON_RAY = {"ray": True, "threads": 1}
TWO = {"domain.boxes": [2, 1, 1]}


@pytest.fixture(scope="module")
def ray():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run test_ray.py instead"
    with connected() as ray:
        yield ray


@pytest.fixture(scope="module", autouse=True)
def second_node(ray):
    settings = ray._private.parameter.RayParams(
        gcs_address=ray.get_runtime_context().gcs_address,
        node_ip_address="127.0.0.1",
        num_cpus=len(os.sched_getaffinity(0)),
        num_gpus=0,
        resources={"TPU": 0},
        object_store_memory=2**28,
        include_log_monitor=False,
    )
    node = ray._private.node.Node(settings, head=False)
    wait_until(lambda: len(ray.nodes()) == 2)
    yield node
    node.kill_all_processes(check_alive=False)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return vv.run(TISSUE, tmp_path_factory.mktemp("alone"), threads=1)


@pytest.fixture
def before_each_letter(monkeypatch):
    """Has the actors call a function of theirs before they send."""
    from vivace._ray import placement

    def install(action):
        class Watched(placement.Box):
            letters = 0

            def send(self, *letter):
                self.letters += 1
                action(self)
                super().send(*letter)

        monkeypatch.setattr(placement, "Box", Watched)

    return install


def test_each_box_has_an_actor_and_old_letters_are_freed(alone, monkeypatch, tmp_path):
    from vivace._ray.box import Box

    class Counting(Box):
        def poll(self, stop):
            import ray

            if (ending := super().poll(stop)) and self.rank == 0:
                objects = ray._private.worker.global_worker.core_worker.get_all_reference_counts()
                (tmp_path / "held").write_text(str(len(objects) + len(self._inbox)))
            return ending

    monkeypatch.setattr("vivace._ray.placement.Box", Counting)
    result = vv.run(TISSUE, tmp_path / "out", set={"domain.boxes": [2, 1, 2]}, **ON_RAY)
    assert (result.state_hash, result.summary["performance"]["ranks"]) == (alone.state_hash, 4)
    assert (result.folder / "final_cells.csv").read_text() == (alone.folder / "final_cells.csv").read_text()
    assert int((tmp_path / "held").read_text()) < 100 < 500 < result.summary["performance"]["sent_messages"]


def test_a_letter_of_any_length_arrives_whole(ray):
    from vivace._ray.box import LONGEST_PAGE, MOST_PAGES, Box

    sender, receiver = Box(0), ray.remote(Box).remote(1)
    sender._boxes = [None, receiver]
    for length in (1, LONGEST_PAGE, 2 * LONGEST_PAGE + 1, MOST_PAGES * LONGEST_PAGE + 1):
        letter = os.urandom(length)
        sender.send(1, "label", letter, "trouble")
        ray.get(sender._receipts.pop())
        assert ray.get(receiver.receive.remote("label")) == (letter, "trouble")
    ray.kill(receiver)


def test_the_program_joins_by_address_and_stops_on_a_signal(ray, alone, vivace, tmp_path):
    file = vv.run(ENDLESS, tmp_path / "brief", max_time=0).folder / "case.toml"
    process = vivace.start("run", file, "--out=out", "--threads=1", "--ray", ray.get_runtime_context().gcs_address)
    wait_until(lambda: (tmp_path / "out/case.toml").exists() or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=600)
    assert process.returncode == 75, err
    assert "--resume" in out

    result = vv.open(tmp_path / "out")
    assert result.summary["performance"]["ranks"] == 2  # one for each node
    unbroken = vv.Simulation(ENDLESS, threads=1)
    unbroken.advance(0.1 * result.summary["performance"]["steps"])
    assert result.state_hash == unbroken.state_hash


def test_the_engines_error_reaches_the_caller(tmp_path):
    with pytest.raises(vv.NumericalError, match="overflowed"):
        vv.run(EXPLOSION, tmp_path, set=TWO, **ON_RAY)
    assert vv.open(tmp_path).summary["status"] == "failed"


def test_an_error_on_one_actor_ends_all(ray, before_each_letter, tmp_path):
    def fail(box):
        if box.rank == 1 and box.letters == 100:
            raise OSError("a fault of this actor")

    before_each_letter(fail)
    with pytest.raises(vv.Error, match="box 1 failed with OSError: a fault of this actor"):
        vv.run(ENDLESS, tmp_path, set=TWO, **ON_RAY)
    wait_until(lambda: ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"])


def test_restarts_are_bounded_and_do_not_take_up_an_earlier_run(before_each_letter, monkeypatch, tmp_path):
    monkeypatch.setattr("vivace._ray.driver.MOST_RESTARTS", 1)
    vv.run(TISSUE, tmp_path, max_time=0)

    def die(box):  # in set-up, before the folder is replaced; a resumed run would refuse the other seed
        if box.rank == 1 and box.letters == 2:
            os._exit(1)

    before_each_letter(die)
    with pytest.raises(vv.Error, match="lost an actor 2 times"):
        vv.run(TISSUE, tmp_path, set=TWO | {"seed": 2}, force=True, **ON_RAY)


@pytest.mark.parametrize("victim", ["actor", "node"])  # the last tests, since the node stays dead
def test_the_run_survives_a_death(victim, second_node, alone, before_each_letter, tmp_path):
    out, held, node = tmp_path / "out", tmp_path / "held", second_node.node_id

    def hold(box):  # once, some way into the run, the second node's actor waits to be killed
        if box.node() == node and box.letters == 400 and not held.is_symlink():
            held.symlink_to(str(os.getpid()))
            time.sleep(600)

    before_each_letter(hold)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(vv.run, TISSUE, out, set=TWO | {"output.checkpoint_every": 0}, **ON_RAY)
        wait_until(lambda: held.is_symlink() or running.done())
        time_of_death = time.time()
        if victim == "node":
            second_node.kill_all_processes(check_alive=False, allow_graceful=False)
        else:
            os.kill(int(held.readlink().name), signal.SIGKILL)
        result = running.result(timeout=600)
    assert (result.state_hash, result.summary["performance"]["ranks"]) == (alone.state_hash, 2)
    assert (out / "series.csv").read_text() == (alone.folder / "series.csv").read_text()
    assert (out / "cells/000000.csv").stat().st_mtime < time_of_death  # it did not begin anew
