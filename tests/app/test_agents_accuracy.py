"""The agents' defaults are right, and a result does not depend on what should not matter."""

import csv
import math
import re
import tomllib

import numpy as np
import pytest
from pytest import approx

SPARSE = """model = "agents"
domain = { min = [-2500, -2500], max = [2500, 2500] }
output.cells = "none"
cells = [{ type = "a", lattice = { count = [70, 70], spacing = 70 } }]
type.a = { force = "none", cycle = "none", set.apoptosis = 0 }
type.b = { force = "none", cycle = "none", set.apoptosis = 0 }
"""
DISH = """model = "agents"
domain = { min = [-100, -100], max = [100, 100] }
time.end = 30
type.a = { cycle = "none", set.apoptosis = 0 }
"""


def run(vivace, case, *settings, out="out"):
    (vivace.folder / "case.toml").write_text(case)
    options = [f"--set={setting}" for setting in settings]
    return vivace.run("case.toml", "--force", "--threads=1", "--device=cpu", *options, out=out)["results"]


def refusal(vivace, case, *settings):
    (vivace.folder / "case.toml").write_text(case)
    return vivace("check", "case.toml", *(f"--set={setting}" for setting in settings), status=2).err


def columns(vivace, *names, file="final_cells.csv"):
    with (vivace.folder / "out" / file).open() as lines:
        return np.array([[float(row[name]) for name in names] for row in csv.DictReader(lines)])


@pytest.mark.parametrize(("rate", "step"), [(0.01, 0.1), (0.08, 0.1), (0.4, 1), (4, 0.1)])
def test_the_default_step_suits_the_fastest_rate(vivace, rate, step):
    rule = f"{{signal='volume', increases='necrosis', to={0.75 * rate}, half_max=1, power=9}}"
    time = f"time={{end={2 / rate}, step={step}}}"
    dying = run(vivace, SPARSE, time, f"type.a.set.apoptosis={rate / 4}", f"type.a.rules=[{rule}]")
    changing = run(vivace, SPARSE, time, f"type.a.set.transform to b={rate}")
    left = 4900 * math.exp(-2)
    for count, expected in [
        (dying["live"], left),
        (changing["types"]["a"]["live"], left),
        (dying["necrotic"], 0.75 * (4900 - left)),
    ]:
        assert count == approx(expected, abs=4 * math.sqrt(expected * (1 - expected / 4900)))


def test_small_cells_settle_without_oscillating(vivace):
    def spread(*settings):
        cells = "cells=[{lattice={count=[6,6], spacing=1.2, jitter=0.1}}]"
        return run(vivace, DISH, cells, "type.a.volume.diameter=1.5", "time.end=2", *settings)["radius_of_gyration"]

    assert spread() == approx(spread("time.step=0.002"), rel=0.005)


def test_a_substance_decays_at_its_rate_whatever_the_step(vivace):
    found = run(vivace, DISH, "substance.s={diffusion=100, decay=0.1, initial=1}")
    assert found["substances"]["s"]["mean"] == approx(math.exp(-3), rel=1e-3)


def test_each_type_has_its_own_radii(vivace):
    ball = "{type='a', ball={radius=40, spacing=16, center=[30, 0]}}"
    alone = run(vivace, DISH, f"cells=[{ball}]")
    others = "type.b={cycle='none', force='none'}", "type.c={}"
    types = run(vivace, DISH, *others, f"cells=[{ball}, {{type='b', points=[[-90, 90], [-90, -90]]}}]")["types"]
    for radius in ("radius_of_gyration", "outer_radius", "arrested_radius", "necrotic_radius"):
        assert types["a"][radius] == approx(alone[radius], rel=1e-5) and types["c"][radius] == 0
    assert types["b"]["radius_of_gyration"] == approx(90)


@pytest.mark.parametrize(("unit", "level"), [("", 0.25), ("nM", 250), ("mmol/L", 2.5e-4), ("µM", 0.25)])
def test_a_drugs_level_is_converted_to_its_substances_unit(vivace, unit, level):
    bath = f"substance.x={{diffusion=1e4, unit='{unit}'}}", "drug=[{name='x', concentration='250 nM'}]"
    assert run(vivace, DISH, *bath)["substances"]["x"]["max"] == approx(level)
    assert "cannot be converted" in refusal(vivace, DISH, *bath, "substance.x.unit=ng/mL")


@pytest.mark.parametrize(
    ("keys", "bare"),
    [
        ("doses = [{ time = TIME, concentration = 1 }]", "doses[0].time"),
        ("doses = [{ time = 0, duration = TIME, concentration = 1 }]", "doses[0].duration"),
        ("table = [{ time = 0, concentration = 1 }, { time = TIME, concentration = 2 }]", "table[1].time"),
    ],
)
def test_a_drugs_times_need_units(vivace, keys, bare):
    case = DISH + "substance.x.diffusion = 1e4\ndrug = [{ file = 'x.toml' }]\n"
    for time in ("12", "'12'"):
        (vivace.folder / "x.toml").write_text("name = 'x'\n" + keys.replace("TIME", time))
        assert f"drug[0].{bare} needs a unit" in refusal(vivace, case)
    (vivace.folder / "x.toml").write_text("name = 'x'\n" + keys.replace("TIME", "'12 min'"))
    results = run(vivace, case)
    assert vivace.run("out/case.toml", out="again")["results"] == results
    assert "needs a unit" in vivace("check", "out/case.toml", f"--set=drug[0].{bare}=12", status=2).err


@pytest.mark.parametrize(
    "table",
    [
        "x_mm,y_mm,type,volume (pL),migration speed [um/h]\n0.02,-0.03,a,1.5,120\n",
        "X (MM),Y (MM),TYPE,VOLUME_UM3,MIGRATION SPEED\n0.02,-0.03,a,1500,2\n",
        "x,y,type,volume,migration speed\nnm,cm,,µm³,mm/min\n20000,-0.003,a,1500,0.002\n",
        "x_pos_mm,y in microns,type,volume/fL,migration speed\n0.02,-30,a,1500,2\n",
    ],
)
def test_a_table_of_cells_in_other_units(vivace, table):
    def start(text):
        (vivace.folder / "cells.csv").write_text(text, encoding="utf-8")
        run(vivace, DISH, "cells=[{file='cells.csv'}]", "type.a.motility=true", "time.end=3")
        return columns(vivace, "x", "y", "volume")

    assert start(table) == approx(start("x,y,type,volume,migration speed\n20,-30,a,1500,2\n"))


def test_the_order_of_rules_does_not_matter(vivace):
    chain = [
        "{signal='custom:second', increases='transform to b', to=1, half_max=0.5, power=50}",
        "{signal='custom:first', increases='custom:second', to=1, half_max=0.5, power=50}",
        "{signal='volume', decreases='custom:first', to=0, half_max=1, power=9}",
    ]
    for rules in (chain, chain[::-1]):
        keys = "type.b={}", "type.a.custom={second=0, first=1}", f"type.a.rules=[{','.join(rules)}]"
        assert run(vivace, DISH, *keys, "cells=[{type='a', points=[[0, 0]]}]")["types"]["a"]["live"] == 1


def test_mechanics_do_not_depend_on_rotation_order_box_or_step(vivace):
    points = np.random.default_rng(1).uniform(-35, 35, (30, 2))

    def settled(start, *settings):
        run(vivace, DISH, f"cells=[{{points={start.tolist()}}}]", *settings)
        return columns(vivace, "x", "y")

    usual = settled(points)
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    assert settled(points @ turn) @ turn.T == approx(usual, abs=2e-3)
    assert settled(points[::-1])[::-1] == approx(usual, abs=1e-9)
    assert settled(points, "domain={min=[-900, -700], max=[500, 800]}") == approx(usual, abs=1e-9)
    assert settled(points, "time.step=0.01") == approx(usual, abs=0.5)


def test_a_substance_does_not_depend_on_its_unit_or_the_voxels(vivace):
    def found(level=1.0, voxel=10):
        cells = "cells=[{type='a', ball={radius=40, spacing=4}}, {type='b', points=[[75, 0]]}]"
        source = f"type.a={{force='none', volume='constant', set={{'s export'={level}}}}}"
        seeker = (
            "type.b={cycle='none', force='none', set={'chemotactic response to s'=1, 'migration bias'=1, apoptosis=0}}"
        )
        grid = f"domain.voxel={voxel}", "domain.thickness=20", "substance.s={diffusion=1000, decay=0.2}"
        highest = run(vivace, DISH, cells, source, seeker, *grid, "time.phenotype_step=1")["substances"]["s"]["max"]
        return highest / level, columns(vivace, "x")[-1, 0]

    assert found()[1] == approx(46, abs=2)  # 30 min toward the source
    assert found(level=1e-40) == approx(found(), rel=1e-6)
    assert found(voxel=5) == approx(found(), rel=0.02)


def random_case(seed):
    """A tumor that takes up a nutrient, and seekers that follow its signal."""
    random = np.random.default_rng(seed)

    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    axes, level = int(random.choice([2, 2, 3])), between(1e-3, 1e3)
    half = 20 * int(random.integers(5, 9 if axes == 3 else 30))
    bounds = random.choice(["wall", "periodic", "absorb", "open"])
    faces = "" if bounds == "periodic" else random.choice(["", f"dirichlet = {level}", f"dirichlet.xmin = {level}"])
    voxel = random.choice([20, 40] + [8] * (axes == 2))
    return f"""model = "agents"
    seed = {seed}
    replicas = 6
    output = {{ cells = "none", every = 1000, fields = [] }}
    time = {{ end = {6 * random.integers(3, 12)}, step = {random.choice([0.1, 0.2])} }}
    domain = {{ min = {[-half] * axes}, max = {[half] * axes}, voxel = {voxel}, bounds = "{bounds}" }}
    cells = [{{ type = "tumor", ball = {{ radius = {between(15, 45)}, spacing = 16 }} }},
             {{ type = "seeker", random_box.count = 20 }}]
    [substance.signal]
    diffusion = {between(10, 1e5)}
    decay = {between(1e-3, 1)}
    [substance.food]
    diffusion = {between(10, 1e5)}
    decay = {between(1e-5, 0.1)}
    initial = {level}
    {faces}
    [type.tumor.set]
    "food uptake" = {between(0.01, 100)}
    "signal secretion" = {between(0.01, 10)}
    "cycle entry" = 0
    necrosis = {between(1e-3, 0.01)}
    [[type.tumor.rules]]
    signal = "food"
    increases = "cycle entry"
    to = {between(1e-3, 0.01)}
    half_max = {level * between(0.01, 1)}
    power = 4
    [[type.tumor.rules]]
    signal = "food"
    decreases = "necrosis"
    to = 0
    half_max = {level * between(1e-3, 1)}
    power = 8
    [type.seeker]
    cycle = "none"
    set."chemotactic response to signal" = 1
    set."migration speed" = {between(0.3, 3)}
    set."migration bias" = {random.uniform(0.2, 1)}
    """


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 200))])
def test_fast_agrees_with_reference_on_a_random_case(vivace, seed, record_property):
    """Within 4 standard errors, plus half a percent for where replicas hardly differ."""
    names = ["live", "necrotic", "volume", "types.tumor.radius_of_gyration", "types.seeker.radius_of_gyration"]
    names += [f"substances.{name}.{key}" for name in ("food", "signal") for key in ("mean", "max")]
    runs = []
    for accuracy in ("fast", "reference"):
        run(vivace, random_case(seed), f"accuracy={accuracy}")
        runs.append(columns(vivace, *names, file="replicas.csv"))
    fast, reference = runs
    error = np.sqrt((fast.var(axis=0, ddof=1) + reference.var(axis=0, ddof=1)) / len(fast))
    bound = 4 * error + 5e-3 * abs(reference.mean(axis=0)) + 1e-300
    shares = abs(fast.mean(axis=0) - reference.mean(axis=0)) / bound
    record_property("share_of_bound", (round(float(shares.max()), 3), str(names[shares.argmax()])))
    assert shares.max() <= 1, names[shares.argmax()]


def test_a_late_dose_and_a_bare_half_life_get_warnings(vivace):
    drug = "drug = [{ name = 'x', half_life = 2, doses = [{ time = '30 days', concentration = 1 }] }]\n"
    (vivace.folder / "case.toml").write_text(DISH + "substance.x.diffusion = 1e4\n" + drug)
    warnings = " ".join(vivace.run("case.toml")["warnings"])
    assert "on day 30 is not given" in warnings and "is read as days" in warnings


def test_start_from_refuses_a_box_that_leaves_cells_outside(vivace):
    (vivace.folder / "case.toml").write_text(
        "model = 'agents'\ntime.end = 1\ndomain = { min = [-200, -200], max = [200, 200] }\n"
        "type.a = {}\ncells = [{ type = 'a', file = 'cells.csv' }]"
    )
    (vivace.folder / "cells.csv").write_text("x,y,z\n0,0,0\n90,0,0\n")
    vivace.run("case.toml", out="first")
    onward = "--force", "--set=start_from=first", "--set=cells=[]"
    assert vivace.run("case.toml", *onward, "--set=domain.max=[100,100]")["results"]["cells"] == 2
    assert "outside" in vivace("run", "case.toml", *onward, "--set=domain.max=[40,40]", status=2).err


def within_counting(count, share, of=4900):
    return count == approx(of * share, abs=4 * math.sqrt(of * share * (1 - share)))


@pytest.mark.parametrize("volume", ["compartments", "constant"])
@pytest.mark.parametrize("rate", [0.1, 1, 5, 50])
def test_a_change_of_type_competes_fairly_with_death(vivace, rate, volume):
    rule = f"{{signal='volume', increases='transform to b', to={rate}, half_max=1, power=9}}"
    kinds = [f"type.{name}.volume={volume}" for name in "ab"]
    rates = f"type.a.set.necrosis={rate}", f"type.a.rules=[{rule}]"
    found = run(vivace, SPARSE, f"time.end={max(6 / rate, 0.2)}", *rates, *kinds)
    assert within_counting(found["types"]["b"]["live"], 0.5)


def test_a_new_type_has_only_the_rest_of_the_step(vivace):
    found = run(vivace, SPARSE, "time.end=0.2", "type.a.set.transform to b=5", "type.b.set.necrosis=10")
    assert within_counting(found["types"]["b"]["live"], math.exp(-1) - math.exp(-2))


@pytest.mark.parametrize(
    ("settings", "end", "growth"),
    [
        (["type.a.cycle=live", "type.a.set.cycle entry=0.5"], 4, math.exp(2)),
        (["type.a.cycle=live", "type.a.set.cycle entry=0.5", "time.step=0.1"], 4, math.exp(2)),
        (["type.a.cycle=live", "type.a.set.cycle entry=0.03"], 60, math.exp(1.8)),
        (
            [
                "type.a.cycle={model='ki67_basic', fixed=[]}",
                "type.a.set.cycle entry=0.1",
                "type.a.set.exit from cycle phase 1=0.1",
            ],
            60,
            math.exp(-6) * (math.cosh(6 * 2**0.5) + math.sinh(6 * 2**0.5) / 2**0.5),
        ),
    ],
)
def test_fast_cycles_grow_exponentially(vivace, settings, end, growth):
    many = "cells=[{type='a', random_box.count=30000}]", "time.step=1" if end > 10 else "seed=1", "lineage=false"
    grown = run(vivace, SPARSE, f"time.end={end}", f"output.every={end}", *many, *settings)
    assert grown["live"] == approx(30000 * growth, rel=3.5 / math.sqrt(30000))


def test_behaviors_and_signals_take_units(vivace):
    def outcome(apoptosis, to, time, level):
        rules = f"{{signal='time', increases='necrosis', to={to}, shape='ramp', from=0, until={time}}}"
        rules += f", {{signal='x', decreases='necrosis', to=0, half_max={level}, power=1}}"
        bath = "substance.x={diffusion=1, initial=300, unit='nM'}", "domain.voxel=500"
        found = run(
            vivace, SPARSE, "time.end=30", *bath, f"type.a.set.apoptosis={apoptosis}", f"type.a.rules=[{rules}]"
        )
        return found, (vivace.folder / "out/case.toml").read_text()

    assert outcome("'0.6 1/h'", "'3 1/h'", "'0.5 h'", "'0.2 uM'") == outcome(0.01, 0.05, 30, 200)
    assert "apoptosis is a rate, not a time" in refusal(vivace, SPARSE, "time.end=1", "type.a.set.apoptosis='2 h'")


def test_a_run_of_the_first_release_keeps_its_drugs_level(vivace):
    bath = "substance.x={diffusion=1e4, unit='nM'}", "drug=[{name='x', concentration='250 nM'}]"
    assert run(vivace, DISH, *bath, "substance.x.dirichlet.per_micromolar=1")["substances"]["x"]["max"] == approx(0.25)
    stored = vivace.folder / "out/case.toml"  # as that release wrote it
    stored.write_text(re.sub(r"attack_spring = .*\n|, per_micromolar = 1.0", "", stored.read_text()))
    for end in (60, 90):
        options = [f"--set={setting}" for setting in (*bath, f"time.end={end}")]
        resumed = vivace("run", "case.toml", "--out=out", "--resume", *options)
        assert "where its unit would make it 1000 nM" in resumed.err + resumed.out
        assert columns(vivace, "substances.x.max", file="series.csv")[-1] == approx(0.25)


def test_an_earlier_releases_folder_keeps_its_drugs_days(vivace):
    drug = "drug=[{name='x', doses=[{time='12 min', concentration=1}]}]"
    results = run(vivace, DISH, "substance.x.diffusion=1e4", drug)
    stored = vivace.folder / "out/case.toml"
    stored.write_text(re.sub(r"(attack_spring|drug_time_unit) = .*\n", "", stored.read_text()))
    assert vivace.run("out/case.toml", out="again")["results"] == results
    bare = drug.replace("'12 min'", str(tomllib.loads(stored.read_text())["drug"][0]["doses"][0]["time"]))
    vivace.run("case.toml", "--resume", "--set=time.end=60", "--set=substance.x.diffusion=1e4", f"--set={bare}")
    assert columns(vivace, "time", file="series.csv")[-1] == 60
