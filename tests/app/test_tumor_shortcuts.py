"""Small random tumors, across the ranges of the keys: `fast` must give what `reference` gives."""

import math
import random

import pytest

# Each is drawn between a third of its default and three times it, in half of the cases.
DEFAULTS = {
    "growth.mitosis": 0.5,
    "growth.apoptosis": 0.02,
    "growth.necrosis": 0.5,
    "growth.lysis": 0.3,
    "matrix.deposition": 0.6,
    "matrix.elastic_weight": 0.05,
    "matrix.shear": 3,
    "interface.tumor_tension": 0.25,
    "interface.matrix_tension": 0.25,
    "interface.matrix_mobility": 0.1,
    "interface.flow_mobility": 1,
    "oxygen.diffusivity": 170,
    "oxygen.tumor_uptake": 15000,
    "oxygen.vessel_exchange": 4000,
    "oxygen.blood_level": 0.08,
    "glucose.blood_level": 8,
    "glucose.fermentation": 200,
    "bicarbonate.blood_level": 16,
    "blood.sprouting": 0.7,
    "blood.chemotaxis": 0.03,
    "blood.crushing": 1,
    "drug_delivery.diffusivity": 10,
    "drug_delivery.tumor_uptake": 50,
}


def random_case(seed):
    draw = random.Random(seed)

    def between(low, high):
        return round(math.exp(draw.uniform(math.log(low), math.log(high))), 4)

    dimensions = draw.choice([1, 2, 2, 2, 3])
    spacing = draw.choice([0.02, 0.03, 0.04, 0.04, 0.04, 0.06, 0.1, 1.5][dimensions // 3 :])
    levels = draw.choice([0, 0, 0, 1, 2]) if dimensions < 3 else 0
    low = [draw.choice(["mirror", "open"]) if dimensions < 3 else "mirror" for _ in range(dimensions)]
    radius = max(spacing, 0.04) * draw.uniform(5, 10 if dimensions < 3 else 7)
    reach = [round(radius / spacing * draw.uniform(2.5, 4 if dimensions < 3 else 3)) for _ in low]
    cells = [(n * (2 if wall == "open" else 1)) >> levels << levels for n, wall in zip(reach, low, strict=True)]
    center = [n * spacing * draw.uniform(0.45, 0.55) * (wall == "open") for n, wall in zip(cells, low, strict=True)]
    high = ["open", *(draw.choice(["open"] * 5 + [wall]) for wall in low[1:])]
    half = [radius * draw.uniform(0.7, 1) for _ in low]
    shape = draw.choice([f"ball={{center={center},radius={radius}}}", f"box={{center={center},half={half}}}"])
    end = between(1, 6)
    keys = {
        "grid": f"{{cells={cells},spacing={spacing},low={low},high={high}}}",
        "refinement.levels": levels,
        "time": f"{{end={end},step={draw.choice([0.05, between(0.02, 1)])}}}",
        "output": f"{{every={end},fields=[]}}",
        "medium": draw.choice(["true", "false", "false"]),
        "initial": f"{{{shape},dead={draw.choice([0, 0.3])},vessels={0.5 if spacing > 1 else draw.choice([0, 0.5])}}}",
        "growth.law": draw.choice(['"full"'] * 9 + ['"greenspan"']),
        "matrix.rest_fraction": draw.choice([0.2, between(0.05, 0.4)]),
    }
    keys |= {key: between(value / 3, value * 3) for key, value in DEFAULTS.items() if draw.random() < 0.5}
    if draw.random() < 0.4:
        dose = (
            f"time={between(0.1, 0.9)},concentration={between(0.1, 10)},duration={draw.choice([0, between(0.05, 1)])}"
        )
        keys["drug"] = f"[{{name='a',half_life={between(0.03, 2)},max_kill={between(0.3, 5)},doses=[{{{dose}}}]}}]"
    if draw.random() < 0.3:
        keys["radiation.fractions"] = f"[{{time={between(0.1, 0.9)},dose={between(1, 8)}}}]"
    if draw.random() < 0.3:
        keys["immune.recruitment"] = between(0.3, 3)
    return "model = 'tumor'\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(n, marks=pytest.mark.slow) for n in range(6, 300))])
def test_fast_keeps_the_volumes_within_two_percent(vivace, seed):
    (vivace.folder / "case.toml").write_text(random_case(seed))
    fast = vivace.run("case.toml", "--threads=1", out="fast")["results"]
    reference = vivace.run("case.toml", "--threads=1", "--set=accuracy=reference", out="reference")["results"]
    assert fast["volume"] == pytest.approx(reference["volume"], rel=0.02)
    assert fast["viable"] == pytest.approx(reference["viable"], rel=0.02)
    assert fast["ledger_error"] < 1e-3
    assert fast["fraction_min"] > -1e-4
