"""One model's results as another's input."""

import csv
import json
import math
import tomllib

import numpy as np
import pytest


def read_json(file):
    return json.loads(file.read_text())


def columns(file, *names):
    rows = list(csv.DictReader(file.read_text().splitlines()))
    return [np.array([float(row[name]) for row in rows]) for name in names]


def test_the_example_leads_from_receptors_to_a_tumor(vivace, tmp_path):
    vivace("new", "studies/scales", ".")
    for line in (tmp_path / "study.toml").read_text().splitlines():
        if line.startswith("#   vivace"):
            vivace(*line.split()[2:])
    fit, doses, cells, tumor = (
        read_json(tmp_path / name / "summary.json") for name in ["fit/results", "doses", "cells", "tumor"]
    )
    assert cells["provenance"]["inputs"] == {
        str(tmp_path / "fit/results"): fit["state_hash"],
        str(tmp_path / "doses"): doses["state_hash"],
    }
    assert tumor["provenance"]["inputs"][str(tmp_path / "cells")] == cells["state_hash"]

    # The types have the fit's shares, and the moments of its cycles.
    populations = fit["results"]["candidates"][fit["results"]["best"]]["populations"]
    case = tomllib.loads((tmp_path / "cells/case.toml").read_text())
    assert {group["type"]: group["ball"]["count"] for group in case["cells"]} == {
        name: round(2000 * found["share"]) for name, found in populations.items()
    }
    assert case["type"]["quiescent"]["cycle"]["model"] == "none"
    wait, rest = (1 / 60 / rate for rate in case["type"]["slow"]["set"].values())
    assert (wait + rest, wait) == pytest.approx((populations["slow"]["true_mean"], populations["slow"]["true_sd"]))

    # The rule's curve runs through the receptors' responses.
    (rule,) = case["type"]["fast"]["rules"]
    dose, response = columns(tmp_path / "doses/sweep.csv", "species[1].density", "mean.motifs.signal_competent")
    curve = 1 / (1 + (rule["half_max"] / 0.1 / dose) ** rule["power"])
    assert np.corrcoef(curve, response)[0, 1] > 0.97 and rule["to"] == pytest.approx(0.5 / 1440)
    spared = vivace.run("cells.toml", "--set=substance.TRAIL={diffusion=3000}", "--set=time.end=720", out="spared")
    (times, alive) = columns(tmp_path / "cells/series.csv", "time", "types.fast.live")
    assert alive[times == 720] < 0.97 * spared["results"]["types"]["fast"]["live"]

    # The tumor starts with the cells' volume.
    volume, phase = columns(tmp_path / "cells/final_cells.csv", "volume", "phase")
    viable, dead = (column[0] for column in columns(tmp_path / "tumor/series.csv", "viable", "dead"))
    assert viable + dead == pytest.approx(volume.sum() * 1e-9, rel=1e-4)
    assert dead / (viable + dead) == pytest.approx(volume[phase >= 100].sum() / volume.sum(), abs=0.02)

    # Its rate solves the Euler-Lotka equation for the fitted cycle.
    only_fast = "--set=from.proliferation={results='fit/results',population='fast'}"
    rate = tomllib.loads(vivace("check", "tumor.toml", only_fast).out)["growth"]["mitosis"] / 24
    mean, sd = populations["fast"]["true_mean"], populations["fast"]["true_sd"]
    assert 2 * math.exp(-rate * mean + (rate * sd) ** 2 / 2) == pytest.approx(1, abs=1e-3)

    # A resolved case says the same again, and what a case states itself stands.
    assert tomllib.loads(vivace("check", "cells/case.toml").out) == case
    assert tomllib.loads(vivace("check", "tumor.toml", "--set=growth.mitosis=0.123").out)["growth"]["mitosis"] == 0.123

    for file, setting, message in [
        ("tumor.toml", "from.agents=doses", "does not hold the results of agents"),
        ("tumor.toml", "from.agents=fit", "holds no results"),
        ("tumor.toml", "from.receptors=doses", "from.receptors is not a known key"),
        ("cells.toml", "from.proliferation.candidate=SFX", 'did you mean "SF'),
        ("cells.toml", "from.receptors.type=fats", 'there is no type "fats"'),
        ("cells.toml", "from.receptors.response=mean.motifs.signal", "the runs have no result"),
    ]:
        assert message in vivace("check", file, f"--set={setting}", status=2).err
