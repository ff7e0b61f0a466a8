"""A cardiac cell model written by hand, in every task."""

import math

import pytest

STUDY = """
model = "cardiac"
task = "varp"
mesh = { box = [10], spacing = 0.2 }
region = [{ diffusivity = 0.1, cell.plugin = "mine.hpp" }]
site = [{ name = "end", at = [0, 0, 0] }]

[protocol]
stimulus = { amplitude = 40, duration = 2, radius = 1.5 }
train = { beats = 1, period = 600 }
premature = { beats = 1, longest = 500, shortest = 100, step = 400 }
watch = 600
exhaustive = true
"""


@pytest.fixture
def run(vivace, examples, write):
    """Runs the text of a case, beside the example's cell as mine.hpp."""
    vivace("compile", write("mine.hpp", (examples / "two_currents.hpp").read_text()), "--device", "cpu")

    def run(case, *arguments, **options):
        return vivace.run(write("case.toml", case), "--plugins", "--device", "cpu", *arguments, **options)

    return run


@pytest.fixture
def cable(examples):
    return (examples / "two_currents.toml").read_text().replace("two_currents.hpp", "mine.hpp")


def one_cell(task, more=""):
    return f'model = "cardiac"\ntask = "{task}"\ncell.plugin = "mine.hpp"\n{more}\n'


@pytest.mark.parametrize(("accuracy", "tolerance"), [("reference", 1e-9), ("fast", 1e-3)])
def test_one_cell_follows_its_equations(run, accuracy, tolerance):
    case = one_cell("cell", f'accuracy = "{accuracy}"\ncell.parameters.tau_close = 90\npacing.period = 120')
    u, h, dt = 0, 1, 0.02
    for step in range(6000):
        rate = h * u * u * (1 - u) / 0.3 - u / 6 + (0.52 if 500 <= step < 550 else 0)
        u, h = u + dt * rate, h + dt * ((1 - h) / 120 if u < 0.13 else -h / 90)
    assert run(case)["results"]["state"] == pytest.approx({"V": 100 * u - 80, "h": h}, rel=tolerance)


def test_a_model_may_have_no_parameters_and_branch_between_plain_numbers(vivace, write):
    source = """
        #include <vivace/plugin/v1.hpp>
        struct Ramp {
            VIVACE_STATE(V = -80, clock = 0, slow = 0);
            VIVACE_INLINE static void rates(const auto& y, const auto&, auto& dy, const auto&) {
                dy.clock = 1;
                dy.slow = select(y.clock < 10, 1, 0.5);
            }
        };
        VIVACE_CELL_MODEL(Ramp);
        """
    vivace("compile", write("mine.hpp", source), "--device", "cpu")
    case = write("case.toml", one_cell("cell", "pacing.period = 30"))
    assert vivace.run(case, "--plugins")["results"]["state"]["slow"] == pytest.approx(20, abs=0.02)


def test_a_drug_blocks_a_parameter(run):
    drug = 'drug = [{ name = "x", concentration = 3, block.GOUT = { ic50 = 1 } }]'
    blocked = run(one_cell("cell", drug), out="blocked")
    assert blocked["state_hash"] == run(one_cell("cell", f"cell.parameters.g_out = {1 / 24}"), out="set")["state_hash"]
    # The plateau lasts until h has fallen to 4 g_out / g_in.
    longer = blocked["results"]["apd50"] - run(one_cell("cell"))["results"]["apd50"]
    assert longer == pytest.approx(150 * math.log(4), rel=0.2)


def test_restitution_follows_the_gate(run):
    protocol = "protocol = { beats = 1, longest = 700, shortest = 400, step = 100 }"
    results = run(one_cell("restitution", protocol))["results"]
    rests, durations = results["diastolic_interval"], results["apd90"]
    # Mitchell and Schaeffer's map: the duration is tau_close ln(h) and a constant, and h recovers from about 0.15.
    expected = [150 * math.log(1 - 0.85 * math.exp(-rest / 120)) for rest in rests]
    assert len(rests) == 4
    assert [d - durations[-1] for d in durations] == pytest.approx([e - expected[-1] for e in expected], abs=4)


def test_the_pacing_study_finds_the_refractory_period(run):
    assert run(STUDY)["results"]["sites"]["end"]["no_capture"] == [100]


def test_a_wave_has_the_speed_of_a_cubic_front(run, cable):
    near = '[[probe]]\nname = "near"\nat = [10, 0, 0]'
    probes = run(cable + near, "--set", "region[0].cell.parameters.tau_close=1e6", "--set", "time.end=50")
    times = [probes["results"]["probes"][name]["activation"][0] for name in ["near", "far"]]
    root = math.sqrt(1 - 4 * 0.3 / 12)
    expected = math.sqrt(0.1 / (2 * 0.3)) * ((1 + root) / 2 - (1 - root))
    assert 5 / (times[1] - times[0]) == pytest.approx(expected, rel=0.02)


def test_mixed_regions_have_one_hash_on_any_threads_and_ranks(vivace, run, shared):
    vivace.require_mpi()
    case = f"""
        model = "cardiac"
        mesh.file = "{shared}/data/cardiac/carp/lv.pts"
        numerics.growth_check = false
        time.end = 20
        output = {{ every = 10, fields = [] }}
        prepacing.beats = 1
        maps.weak_activation = 0
        region = [{{ tag = 1, diffusivity = 0.001, cell.plugin = "mine.hpp" }}, {{ tag = 3, conducts = false }},
                  {{ tag = 2, diffusivity = 0.001, cell = {{ plugin = "mine.hpp", parameters.tau_close = 2 }} }}]
        stimulus = [{{ ball = {{ center = [0, 0, 0], radius = 100 }}, amplitude = 40, duration = 1 }}]
        """
    whole = run(case, "--threads", "1", out="whole")
    assert run(case, "--threads", "2", out="threads")["state_hash"] == whole["state_hash"]
    run(case, "--set", "time.end=10", ranks=3)
    assert run(case, "--resume", ranks=2)["state_hash"] == whole["state_hash"]
    # In tag 2, which has 446 of the 7620 live elements, the gate closes too soon for an upstroke to 0 mV.
    assert 1 - whole["results"]["activation"]["share"] == pytest.approx(446 / 7620, rel=0.1)


def test_a_case_starts_from_the_same_model_only(vivace, run, write):
    first = run(one_cell("cell", "pacing.period = 100"), out="first")["results"]["state"]
    assert run(one_cell("cell", 'start_from = "first"'))["results"]["rest"] == first["V"]
    built_in = write("tp06.toml", 'model = "cardiac"\ntask = "cell"\nstart_from = "first"')
    assert "unknowns/m" in vivace("run", built_in, status=2).err


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("region[0].cell.parameters.tau_clos=1", 'did you mean "tau_close"?'),
        ("drug[0].block.gKr.ic50=1", "is not a parameter of mine.hpp"),
        ("region[0].cell.scale.gKr=0.5", "Set such a name under `parameters`"),
        ("region[0].cell.type=endo", "is for cells that have layers"),
        ("region[0].layers=[0.3, 0.6]", "mine.hpp does not have"),
        ("numerics.method=grl1", 'must be "rl" for mine.hpp'),
        ("region[0].cell.initial.n=1", "is not a state of mine.hpp"),
    ],
)
def test_keys_that_do_not_fit_are_explained(vivace, run, write, cable, setting, message):
    assert message in vivace("check", write("case.toml", cable), "--plugins", "--set", setting, status=2).err
