"""Parameters that vary from place to place, from files."""

import h5py
import numpy as np
import pytest

CASE = """
model = "cardiac"
mesh = { box = [10], spacing = 0.25 }
time.end = 450
output.fields = []
region = [{ diffusivity = 0.1 }]
parameter_map = [{ name = "K_o", file = "map.csv" }]
stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 0, 0] }, amplitude = 50, start = 100 }]
"""
POTASSIUM = np.linspace(5.4, 11, 41)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "case.toml").write_text(CASE)

    def table(rows, header=None):
        (tmp_path / "map.csv").write_text("\n".join(map(str, [*([header] if header else []), *rows])))

    return table


def durations(vivace):
    vivace.run("case.toml", "--force")
    with h5py.File(vivace.folder / "out/maps.vtkhdf") as file:
        return file["VTKHDF/PointData/duration"][:]


def test_nodes_elements_and_named_columns_give_the_same_map(vivace, table):
    table(POTASSIUM)
    by_node = durations(vivace)
    # At 11 mM a cell rests above -70 mV, so the level of repolarization must have followed the map.
    assert by_node.min() > 150 and by_node[0] > by_node[-1] + 10
    table([f"{node};{str(level).replace('.', ',')}" for node, level in enumerate(POTASSIUM)], "node;k_o")
    assert list(durations(vivace)) == list(by_node)
    table((POTASSIUM[1:] + POTASSIUM[:-1]) / 2)
    assert durations(vivace) == pytest.approx(by_node, abs=1)


def test_uncoupled_cells_rest_at_their_own_nernst_potential(vivace, table):
    table(POTASSIUM)
    probes = 'probe=[{ name = "low", at = [5, 0, 0] }, { name = "high", at = [10, 0, 0] }]'
    vivace.run("case.toml", "--set=region[0].coupling=0", f"--set={probes}")
    rest = np.genfromtxt(vivace.folder / "out/probes.csv", delimiter=",", names=True)[-1]
    assert rest["high"] - rest["low"] == pytest.approx(26.7 * np.log(POTASSIUM[40] / POTASSIUM[20]), abs=0.5)


@pytest.mark.parametrize(
    ("rows", "setting", "message"),
    [
        (POTASSIUM[:30], "time.end=1", "has 30 numbers, but the mesh has 41 nodes and 40 elements"),
        (POTASSIUM - 5.4, "time.end=1", "has 0 at index 0, but K_o must be above 0"),
        ([f"{level},{level}" for level in POTASSIUM], "time.end=1", "has 2 columns and no header"),
        (POTASSIUM, "parameter_map[0].name=Ko2", "is not a parameter of TP06"),
        (POTASSIUM, "parameter_map[0].values=[1, 2]", "needs either a `file` or `values`"),
    ],
)
def test_a_map_that_does_not_fit_is_explained(vivace, table, rows, setting, message):
    table(rows)
    assert message in vivace("check", "case.toml", "--set", setting, status=2).err
