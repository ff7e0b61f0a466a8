"""Runs wait their turn, stop, resume, and fail alone."""

import os
import signal


def test_a_killed_run_takes_nothing_with_it(bench, cable):
    first, second, third = (bench.start(cable(end)) for end in (1e8, 10, 10))
    bench.under_way(first)
    assert bench.call("run", path=second)["status"] == "queued"
    assert bench.call("stop", path=third)["status"] == "stopped"
    os.kill(bench.worker()[0], signal.SIGKILL)
    assert "ended by a signal" in bench.ended(first)["error"]
    assert bench.ended(second)["status"] == "finished"
    assert not (bench.folder / third).exists()
    bench.call("resume", path=third)
    assert bench.ended(third)["status"] == "finished"
    statuses = {run["path"]: run["status"] for run in bench.call("runs")}
    assert statuses == {first: "failed", second: "finished", third: "finished"}


def test_ending_the_server_leaves_a_checkpoint_for_the_next(serve, cable):
    bench = serve()
    run, waiting = bench.start(cable(1e8)), bench.start(cable())
    bench.under_way(run)
    bench.close()
    assert bench.summary(run)["status"] == "stopped"
    steps = bench.summary(run)["performance"]["steps"]

    bench = serve()
    assert {line["path"]: line["status"] for line in bench.call("runs")} == {run: "stopped", waiting: "stopped"}
    bench.call("resume", path=run)
    bench.under_way(run)
    bench.call("stop", path=run)
    assert bench.ended(run)["status"] == "stopped"
    assert "resuming at" in (bench.folder / f"{run}.serve.log").read_text()
    assert bench.summary(run)["performance"]["steps"] > steps


def test_a_run_begun_in_a_terminal_ends_with_the_same_bits(bench, vivace, cable):
    (bench.folder / "cable.toml").write_text(cable(50))
    whole = vivace.run("bench/cable.toml")
    vivace("run", "bench/cable.toml", "--out", "bench/--half", "--max-time", 0, status=75)
    assert [(line["path"], line["status"]) for line in bench.call("runs")] == [("--half", "stopped")]
    bench.call("resume", path="--half")
    assert bench.ended("--half")["status"] == "finished"
    assert bench.summary("--half")["state_hash"] == whole["state_hash"]


def test_bad_input_is_told(bench, cable):
    assert "time.end" in bench.call("start", 400, path="case.toml", text=cable(-1))["error"]
    run = bench.start(cable().replace("min = [0, 0, 0], max = [1, 0, 0]", "min = [0, 5, 5], max = [1, 6, 6]"))
    assert "selects nothing" in bench.ended(run)["error"]
