"""The cell task's adaptive step, its biomarkers, and drugs from a table."""

import csv

import pytest
from pytest import approx

TABLE = """drug,Cmax (nM),hERG_IC50 (nM),hERG_h,ICaL_IC50 (nM),ICaL_h,INaL_IC50 (nM),INaL_h
alpha,20,30,0.9,NA,NA,NA,NA
beta,100,2500,1.25,150,1.5,800,
gamma,7,1,1,2,2,3,3
"""
BETA = '[[drug]]\nname = "beta"\nmultiple = 2\npotencies = "drugs.csv"\n'


@pytest.fixture
def cell(vivace, tmp_path):
    def cell(keys="", *arguments, **options):
        (tmp_path / "cell.toml").write_text('model = "cardiac"\ntask = "cell"\n' + keys)
        return vivace.run("cell.toml", "--threads=1", *(arguments or ["--force"]), **options)

    return cell


@pytest.fixture
def refusal(vivace, tmp_path):
    def refusal(keys):
        (tmp_path / "cell.toml").write_text('model = "cardiac"\ntask = "cell"\n' + keys)
        return vivace("check", "cell.toml", status=2).err

    return refusal


def series_of(folder):
    rows = list(csv.DictReader((folder / "series.csv").read_text().splitlines()))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


# Myokit's values, from the CellML files: APD90, APD50, the peak and the peak of calcium in uM.
@pytest.mark.parametrize(
    ("keys", "known"),
    [
        ("cell = 'epi'", (291.461, 262.854, 37.377, 0.9612)),
        ("cell = 'mid'", (354.057, 323.498, 34.934, 1.4542)),
        ("pacing.beats = 100", (303.005, 275.206, 37.962, 0.8661)),
        ("cell.scale = { gNa = 0.38, gCaL = 0.31, gKr = 0.3, gKs = 0.2 }", (330.034, 297.637, 17.297, 0.9227)),
        (
            "cell = { model = 'ord', type = 'endo' }\npacing = { amplitude = 80, duration = 0.5 }",
            (303.178, 238.473, 44.558, 0.1999),
        ),
        ("cell.model = 'courtemanche'\npacing = { amplitude = 20, duration = 2 }", (306.838, 185.085, 24.491, 0.8721)),
    ],
)
def test_the_adaptive_step_gives_myokits_beat(cell, keys, known):
    for accuracy, allowed in [("fast", 0.3), ("reference", 0.06)]:
        found = cell(f"accuracy = '{accuracy}'\n{keys}")["results"]
        assert [found[name] for name in ["apd90", "apd50", "peak"]] == approx(known[:3], abs=allowed)
        assert found["triangulation"] == approx(known[0] - known[1], abs=allowed)
        assert 1000 * found["calcium_peak"] == approx(known[3], rel=allowed / 20)
        assert not found["afterdepolarization"] and not found["repolarization_failure"]


@pytest.mark.parametrize("key", ["time.step = 0.02", "numerics.method = 'rl'", "numerics.lazy_steps = 1"])
def test_a_case_that_asks_for_the_fixed_step_keeps_it(vivace, cell, key):
    for keys, is_fixed in [(key, True), ("", False)]:
        summary = cell(keys + "\npacing.period = 400")
        assert (summary["performance"]["steps"] == 20000) == is_fixed
        assert summary["results"]["peak"] == approx(39.49 if is_fixed else 37.38, abs=0.05)
        assert vivace.run("out/case.toml", "--force", out="again")["state_hash"] == summary["state_hash"]


def test_qnet_and_the_calcium_duration_are_those_of_the_series(cell, tmp_path):
    currents = ["INaL", "ICaL", "Ito", "IKr", "IKs", "IK1"]
    keys = "cell.model = 'ord'\npacing.period = 800\n"
    found = cell(keys + f"output = {{ every = 0.05, currents = {[name.lower() for name in currents]} }}")["results"]
    series = series_of(tmp_path / "out")
    assert found["qnet"] == approx(sum(sum(series[name]) for name in currents) * 0.05 / 1000, abs=2e-4)
    calcium = series["calcium"]
    level = max(calcium) - 0.9 * (max(calcium) - calcium[0])
    end = max(time for time, value in zip(series["time"], calcium, strict=True) if value > level)
    assert found["calcium_duration"] == approx(end - 10 - found["latency"], abs=0.06)
    assert cell(keys + "output.every = 300")["results"] == found


def test_a_run_stops_and_resumes_to_the_same_bits(cell, tmp_path):
    keys = "pacing.beats = 3000\nchange = [{ at = 1000123.4, set = 'cell.scale.gKr=0.5' }]"
    unbroken = cell(keys, out="unbroken")
    assert cell(keys, "--max-time=0.2s", status=75)["status"] == "stopped"
    resumed = cell(keys, "--resume")
    assert (resumed["state_hash"], resumed["results"]) == (unbroken["state_hash"], unbroken["results"])
    assert series_of(tmp_path / "out") == series_of(tmp_path / "unbroken")


def test_a_change_in_mid_beat_acts_from_its_own_time(cell):
    keys = "change = [{ at = 150.7, set = 'cell.scale.gKs=3' }]\n"
    assert cell(keys)["results"]["apd90"] == approx(cell(keys + "time.step = 0.002")["results"]["apd90"], abs=0.1)


@pytest.mark.parametrize(("first", "second"), [("", ""), ("time.step = 0.005", ""), ("", "time.step = 0.005")])
def test_either_step_starts_from_the_other(cell, first, second):
    whole = cell("pacing = { beats = 3, period = 400 }")["results"]
    cell(first + "\npacing = { beats = 2, period = 400 }", out="first")
    third = cell(second + "\nstart_from = 'first'\npacing.period = 400")["results"]
    assert third["apd90"] == approx(whole["apd90"], abs=0.15) != whole["apd90_by_beat"][0]


def test_strong_block_gives_afterdepolarizations_and_then_no_repolarization(cell):
    keys = "pacing = { period = 4000, beats = 3 }\n[cell]\nmodel = 'ord'\ntype = 'endo'\n"
    keys += "parameters = { Ca_o = 2, Na_o = 137 }\n"
    mild, strong = (cell(keys + f"scale = {{ gKr = {left}, gCaL = 1.5 }}")["results"] for left in [0.25, 0.15])
    assert not mild["afterdepolarization"] and mild["abnormal_beats"] == 0
    assert strong["afterdepolarization"] and not strong["repolarization_failure"] and strong["abnormal_beats"] >= 1
    exact = cell("accuracy = 'reference'\n" + keys + "scale = { gKr = 0.15, gCaL = 1.5 }")["results"]
    assert exact["apd90"] == approx(1148.3, abs=1.5) and strong["apd90"] == approx(1148.3, rel=0.005)  # by CVODES
    stuck = cell("pacing.beats = 2\ncell.scale = { gKr = 0, gKs = 0, gpK = 0 }")["results"]
    assert stuck["repolarization_failure"] and stuck["abnormal_beats"] == 2


def test_restitution_and_prepacing_agree_with_a_short_fixed_step(vivace, tmp_path):
    def both(keys, step):
        (tmp_path / "case.toml").write_text('model = "cardiac"\n' + keys)
        return [vivace.run("case.toml", "--force", "--threads=1", *more)["results"] for more in [[], ["--set", step]]]

    for kind in ["s1s2", "dynamic"]:
        protocol = f"{{ kind = '{kind}', beats = 2, period = 500, longest = 500, shortest = 290, step = 70 }}"
        adaptive, fixed = both(f"task = 'restitution'\nprotocol = {protocol}", "time.step=0.004")
        assert adaptive["interval"] == fixed["interval"] and adaptive != fixed
        assert adaptive["apd90"] == approx(fixed["apd90"], abs=0.3)
    tissue = "mesh = { box = [1], spacing = 0.5 }\ntime.end = 400\nprepacing = { beats = 8, period = 400 }\n"
    tissue += "stimulus = [{ box = { min = [0, 0, 0], max = [1, 0, 0] }, amplitude = 52, duration = 1 }]"
    adaptive, fixed = (results["duration"]["mean"] for results in both(tissue, "time.step=0.02"))
    assert adaptive == approx(fixed, abs=0.3) and adaptive != fixed and adaptive < 280


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "Patch clamp, March\n\n" + TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n\r\n"),
        TABLE.upper().replace(",", "\t").replace("NA\t", "\t"),
        "Compound,Cmax_uM,IC50 IKr [uM],IKr Hill,Cav1.2 IC50 (µM),Cav1.2 hill,INaL_IC50_nM\n"
        "Beta,0.1,2.5,1.25,0.15,1.5,800",
    ],
    ids=["clean", "german", "capitals", "other names"],
)
def test_a_drug_from_a_table_blocks_as_its_own_keys_would(vivace, cell, tmp_path, text):
    (tmp_path / "drugs.csv").write_text(text)
    found = cell("cell.model = 'ord'\n" + BETA)
    assert vivace.run("out/case.toml", out="again")["state_hash"] == found["state_hash"]
    left = f"gKr = {1 / (1 + 0.08**1.25)}, gCaL = {1 / (1 + (200 / 150) ** 1.5)}, gNaL = 0.8"
    assert found["results"]["apd90"] == approx(
        cell(f"cell = {{ model = 'ord', scale = {{ {left} }} }}")["results"]["apd90"]
    )


def test_a_drugs_own_keys_stand_in_place_of_its_tables(cell, tmp_path):
    (tmp_path / "drugs.csv").write_text(TABLE)
    found = cell(BETA + "concentration = 1\nblock.gCaL.ic50 = 2")
    assert "the block of INaL is left out" in found["warnings"][0]
    expected = cell(f"cell.scale = {{ gKr = {1 / (1 + 0.8**1.25)}, gCaL = 0.5 }}")
    assert found["results"]["apd90"] == approx(expected["results"]["apd90"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("beta", "betta", 'there is no drug "beta"; did you mean "betta"?'),
        ("gamma", "Beta", 'drugs.csv:4: "beta" has a row already'),
        (" (nM)", "", '"Cmax" states no unit'),
        ("(nM)", "(ng/mL)", "cannot be converted"),
        ("2500", ">30000", 'drugs.csv:3: ">30000" is not a number'),
        ("2500", "0", "must be above 0"),
        ("Cmax", "dose", "is never given"),
        ("ICaL_IC50", "ICaL_IC20", '"ICaL_h" has no column of IC50s'),
        ("ICaL", "IKr", "has both hERG and IKr"),
        ("ICaL", "herg", "mean the same"),
    ],
)
def test_a_bad_table_of_drugs_is_refused_with_its_cause(refusal, tmp_path, old, new, message):
    (tmp_path / "drugs.csv").write_text(TABLE.replace(old, new))
    assert message in refusal(BETA)


def test_an_unknown_current_is_refused(refusal):
    assert "is not a current of TP06" in refusal("output.currents = 'INaL'")


def test_a_beat_that_begins_depolarized_has_no_duration(cell):
    """The second pulse comes on the first beat's plateau."""
    results = cell("pacing = { period = 200, beats = 2 }")["results"]
    assert results["rest"] > -30 and results["apd90"] is None and results["repolarization_failure"]


@pytest.mark.parametrize("heading", ["_n", " nH", " slope", "_Hill_coef"])
def test_hill_coefficients_are_found_under_other_headings(cell, vivace, tmp_path, heading):
    (tmp_path / "drugs.csv").write_text(TABLE)
    clean = cell(BETA)["state_hash"]
    (tmp_path / "drugs.csv").write_text(TABLE.replace("_h", heading))
    assert cell(BETA)["state_hash"] == clean
    (tmp_path / "drugs.csv").write_text(TABLE.replace("hERG_h", "hERG steepness"))
    assert '"hERG steepness" is not understood' in vivace("check", "cell.toml", status=2).err


def test_tissue_in_high_potassium_starts_at_rest(vivace, tmp_path):
    (tmp_path / "cable.toml").write_text("""model = "cardiac"
        mesh = { box = 2, spacing = 0.25 }
        time.end = 50
        region = [{ cell.parameters.K_o = 12 }]""")
    vivace.run("cable.toml", "--threads=1")
    voltages = [float(row["voltage_max"]) for row in csv.DictReader((tmp_path / "out/series.csv").open())]
    assert voltages == approx([-65] * len(voltages), abs=2.5) and max(voltages) - min(voltages) < 0.1
