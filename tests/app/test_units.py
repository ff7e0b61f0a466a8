"""Every number that a task reports has its unit in summary.json."""

from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
POPULATION = (
    "{name='time', share=1, cycle={mean={min=20,max=90}, sd=9}, first_division={mean=30, sd=5}, death_rate=0.001}"
)

# A short case of each task: an example or None, settings, and some of the units that it must give.
CASES = {
    "tumor": (
        "tumor/therapy",
        ["grid.cells=[32,28]", "time.end=0.05"],
        {"results": {"viable": "mm^2", "step": "day", "energy": ""}, "series": {"plasma_cytotoxic": "uM"}},
    ),
    "agents": (
        "agents/spheroid",
        ["cells[0].ball.radius=30", "time.end=12", "replicas=2"],
        {"results": {"volume": "um^3", "sd.live": "count"}, "series": {"substances.oxygen.mean": "mmHg"}},
    ),
    "tumor in space": ("tumor/segmentation", ["time.end=0.01"], {"results": {"volume": "mm^3"}}),
    "receptors": (
        "receptors/trail",
        ["replicas=2", "membrane.size=[150,150]", "time.end=5", "motif[0].name=bond_length"],
        {
            "results": {
                "rules.receptor-ligand.kd": "um^-2",
                "mean.bond_length": "nm",
                "mean.motifs.bond_length": "count",
                "stepping.step": "us",
            },
            "series": {"rules.receptor-ligand": "count", "time": "us"},
            "particles": {"angle_deg": "deg"},
        },
    ),
    "receptors from a table": (
        "receptors/tnf",
        ["time.end=1", "output.average_from=0", "start={file='{folder}/points.csv', fractions={dimer=1}}"],
        {"results": {"start.placed": "count"}},
    ),
    "receptors analyze": (
        None,
        ["model=receptors", "task=analyze", "points.file=points.csv"],
        {"results": {"area": "um^2", "density": "um^-2", "spatial.k": "nm^2"}, "spatial": {"h": "nm"}},
    ),
    "proliferation predict": (
        "proliferation/fit",
        ["task=predict", "population=[{name='mean', share=1, cycle={mean=50, sd=9}}]"],
        {"results": {"samples.time": "h", "samples.hellinger": "1"}, "histograms": {"model.mean": "count"}},
    ),
    "proliferation simulate": (
        "proliferation/simulate",
        ["replicas=2", "founders=200", "sample[0].file=day0.txt"],
        {"results": {"samples.cells_sd": "count"}, "replicas": {"time": "h"}},
    ),
    "proliferation fit": (
        "proliferation/fit",
        ["fit={swarms=1, iterations=3, bootstrap=3}", "candidate=[{name='own', population=[" + POPULATION + "]}]"],
        {
            "results": {
                "candidates.own.populations.time.first_division.mean": "h",
                "candidates.own.populations.time.death_rate": "1/h",
                "candidates.own.estimates.value": "",
            }
        },
    ),
    "proliferation peaks": (
        "proliferation/peaks",
        ["starts=2"],
        {"results": {"percent_divided": "%", "undivided": ""}, "indices": {"division_index_low": "1"}},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_every_number_has_its_unit(vivace, tmp_path, name):
    example, settings, expected = CASES[name]
    points = np.random.default_rng(1).uniform(0, 2000, (200, 2))
    np.savetxt(tmp_path / "points.csv", points, delimiter=",", header="x [nm],y [nm]", comments="")
    case = tmp_path / "case.toml"
    case.touch()
    if example:
        vivace("new", example, "example")
        case = tmp_path / "example/case.toml"
    if "task=predict" in settings:
        case.write_text(case.read_text().partition("[fit]")[0])
    arguments = [f"--set={setting.replace('{folder}', str(tmp_path))}" for setting in settings]
    units = vivace.run(case, "--threads=1", *arguments)["units"]
    assert [(table, key) for table in units for key, unit in units[table].items() if unit is None] == []
    assert {table: {key: units[table][key] for key in keys} for table, keys in expected.items()} == expected
