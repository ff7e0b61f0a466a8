"""An agent's behavior: what it reads and sets, and that its state goes wherever its cell does."""

import csv
import sys

import numpy as np
import pytest

PROBE = """
#include <vivace/plugin/v1.hpp>

struct Probe {
    VIVACE_PARAMETERS(speed = 0, divisor = 1);
    VIVACE_STATE(x = 0, age = 0, sum = 0, most = 0, least = 0, level = 0, lot = 0);
    VIVACE_SIGNALS(food = "food");
    VIVACE_BEHAVIORS(speed = {"migration speed", 0, 0.5});
    static constexpr bool reads_neighbors = true;

    VIVACE_INLINE static void step(auto& y, const auto& p, auto& cell) {
        const auto x = [](const auto& other) { return other.x; };
        y = {cell.position[0], y.age + cell.dt / p.divisor, cell.sum_neighbors(x), cell.max_neighbors(x, -99),
             cell.min_neighbors(x, 99), cell.signals.food, cell.uniform(7)};
        cell.behaviors.speed = p.speed;
    }
};
VIVACE_AGENT_BEHAVIOR(Probe);
"""
ROW = """
model = "agents"
domain = { min = [-60, -60], max = [60, 60], voxel = 20 }
time = { end = 2, step = 1 }
substance.food = { diffusion = 0, initial = 3 }
cells = [{ type = "probe", points = [[-10, 0], [1, 0], [12, 0], [40, 0]] }]

[type.probe]
plugin = "probe.hpp"
force = "none"
volume = "constant"
sensing_radius = 15
custom.age = 5
"""


def final_cells(folder):
    with (folder / "final_cells.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([row[name] for row in rows], dtype=None if name == "type" else float) for name in rows[0]}


@pytest.fixture
def row(vivace, write):
    vivace("compile", write("probe.hpp", PROBE), "--device", "cpu")
    return [write("row.toml", ROW), "--plugins", "--device", "cpu"]


@pytest.fixture
def sheet(vivace, examples):
    vivace("compile", examples / "delta_notch.hpp", "--device", "cpu")
    return [examples / "delta_notch.toml", "--plugins", "--device", "cpu"]


def test_a_cell_reads_its_signals_and_its_neighbors_earlier_state(vivace, row, tmp_path):
    vivace.run(*row)
    cells = final_cells(tmp_path / "out")
    assert list(cells["custom:age"]) == [7] * 4 and list(cells["custom:level"]) == [3] * 4
    assert list(cells["custom:sum"]) == [1, 2, 1, 0]
    assert list(cells["custom:most"]) == [1, 12, 1, -99] and list(cells["custom:least"]) == [1, -10, 1, 99]
    assert len(set(cells["custom:lot"])) == 4 and all((cells["custom:lot"] >= 0) & (cells["custom:lot"] < 1))
    vivace.run(*row, "--set", "time.end=1", out="first")
    assert not final_cells(tmp_path / "first")["custom:sum"].any()


def test_a_behavior_is_set_within_its_bounds(vivace, row, tmp_path):
    vivace.run(*row, "--set", "type.probe.parameters.speed=100", "--set", "time.end=1")
    cells = final_cells(tmp_path / "out")
    assert list(cells["migration speed"]) == [0.5] * 4
    assert all(np.hypot(cells["x"] - [-10, 1, 12, 40], cells["y"]) > 0.1)


def test_rules_read_the_state(vivace, row):
    rule = '[{ signal = "custom:age", increases = "apoptosis", to = 9, shape = "step", half_max = 6.5 }]'
    assert vivace.run(*row, "--set", f"type.probe.rules={rule}")["results"]["deaths"] == 4


def test_lateral_inhibition_leaves_lone_senders(vivace, sheet, tmp_path):
    assert vivace.run(*sheet)["results"]["births"] > 0
    cells = final_cells(tmp_path / "out")
    sends = cells["custom:delta"] > 0.5
    x, y = cells["x"][sends], cells["y"][sends]
    touching = np.hypot(x - x[:, None], y - y[:, None]) < 18
    assert 0.15 < sends.mean() < 0.4 and touching.sum() == sends.sum()


def test_the_state_migrates_and_resumes_to_the_same_bits(vivace, sheet):
    vivace.require_mpi()
    arguments = [
        *sheet,
        "--set",
        "cells[0].ball.radius=280",
        "--set",
        "cells[0].ball.spacing=10",
        "--set",
        "domain.bounds=periodic",
        "--set",
        "output.every=30",
    ]
    arguments += ["--set", "type.epithelium.parameters.division_rate=0.05", "--set", "time.end=120"]
    whole = vivace.run(*arguments, "--threads", "1", out="whole")
    assert whole["results"]["births"] > 0
    assert vivace.run(*arguments, "--threads", "2", out="threads")["state_hash"] == whole["state_hash"]
    vivace.run(*arguments, "--set", "time.end=60", ranks=3)
    assert vivace.run(*arguments, "--resume", ranks=2)["state_hash"] == whole["state_hash"]


@pytest.mark.parametrize(
    ("setting", "status", "message"),
    [
        ("type.probe.parameters.divisor=0", 3, "the plug-in of type probe gave NaN or infinity for cell 0"),
        ("type.probe.parameters.sped=1", 2, 'did you mean "speed"?'),
        ("substance={ foot = { diffusion = 0 } }", 2, '"food" is not a known signal'),
        (
            'type.probe.rules=[{ signal = "time", increases = "migration speed", to = 1, half_max = 1, power = 1 }]',
            2,
            "both it and a rule set",
        ),
    ],
)
def test_mistakes_are_explained(vivace, row, setting, status, message):
    assert message in vivace("run", *row, "--set", setting, status=status).err


def test_a_behavior_is_no_cell_model(vivace, row, write):
    case = write("cell.toml", 'model = "cardiac"\ntask = "cell"\ncell.plugin = "probe.hpp"')
    assert "not a cardiac cell model" in vivace("check", case, "--plugins", status=2).err


def test_a_behavior_of_state_alone_is_shared_out_at_division(vivace, write, tmp_path):
    source = """
        #include <vivace/plugin/v1.hpp>
        struct Lineage {
            VIVACE_STATE(age = 0, dye = 1);
            VIVACE_INLINE static void step(auto&, const auto&, auto&) {}
            VIVACE_INLINE static void divide(auto& mother, auto& daughter, const auto&, const auto& random) {
                const double share = vivace::select(random.uniform() >= 1, 0, 0.25);
                daughter.dye *= share;
                mother.dye *= 1 - share;
            }
        };
        VIVACE_AGENT_BEHAVIOR(Lineage);
        """
    vivace("compile", write("probe.hpp", source), "--device", "cpu")
    case = write("case.toml", ROW + 'cycle = "live"\nset."cycle entry" = 1')
    vivace.run(case, "--plugins", "--device", "cpu")
    assert sorted(16 * final_cells(tmp_path / "out")["custom:dye"]) == [1] * 4 + [3] * 8 + [9] * 4


def test_python_and_ray_load_it_only_when_asked(vivace, row, offline, write):
    offline.environment["VIVACE_CACHE"] = vivace.environment["VIVACE_CACHE"]
    expected = vivace.run(*row)["state_hash"]
    script = """import vivace
print(vivace.run("row.toml", "ray", set={"domain.boxes": [2, 1, 1]}, device="cpu", plugins=True, ray=True).state_hash)
print(vivace.run("row.toml", "here", device="cpu", plugins=True).state_hash)
vivace.run("row.toml", "unasked")"""
    done = offline(write("script.py", script), program=sys.executable, status=1)
    assert done.out.split() == [expected] * 2 and "only if you ask" in done.err
