"""On random cases `fast` gives what `reference` does, and a result does not depend on what should not matter."""

import numpy as np
import pytest
from pytest import approx

SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 300))]


def run(vivace, case, *settings):
    (vivace.folder / "case.toml").write_text(case)
    options = [f"--set={setting}" for setting in settings]
    return vivace.run("case.toml", "--force", "--threads=1", "--device=cpu", *options)["results"]


def write_start(vivace, levels):
    (vivace.folder / "start.txt").write_text("".join(f"{level} 20\n" for level in levels))


def random_case(seed):
    random = np.random.default_rng(seed)

    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    def law(mean):
        shape = random.choice(["normal", "lognormal", "gamma"])
        return f"{{ law = '{shape}', mean = {mean}, sd = {mean * between(0.003, 0.8)} }}"

    def sometimes(*lines):
        return "\n".join(line for line in lines if random.uniform() < 0.3)

    mean, share = between(5, 200), random.uniform()
    time = mean * between(0.2, 5)
    ending = random.choice([f"death_rate = {between(0.01, 2) / time}", f"stop = {law(time * between(0.3, 2))}"])
    return f"""model = "proliferation"
    seed = {seed}
    start = "{random.choice(["growing", "birth", "uniform", "procell"])}"
    threshold = {between(10, 500)}
    bins = {{ count = {random.integers(10, 200)}, min = {between(5, 600)} }}
    initial.file = "start.txt"
    sample = [{{ time = {time}, scale = {between(0.7, 1.4)} }}]
    {sometimes(f"label.ratio = {random.uniform(0.4, 0.6)}", f"label.decay = {between(0.01, 1) / time}")}
    {sometimes(f"label.partition_noise = {between(0.01, 0.3)}", "autofluorescence = { mean = 40, sd = 15 }")}
    [[population]]
    name = "resting"
    share = {share}
    [[population]]
    name = "cycling"
    share = {1 - share}
    cycle = {law(mean)}
    {sometimes(ending, f"first_division = {law(mean * between(0.5, 3))}")}
    {sometimes(f"lifetime = {law(time * between(0.5, 3))}", "newborn_loss = 0.1")}
    """


@pytest.mark.parametrize("seed", SEEDS)
def test_fast_agrees_with_reference_on_a_random_case(vivace, seed, record_property):
    """A prediction within a thousandth of the cells, and a simulation's mean within 4 standard errors of that."""
    write_start(vivace, np.random.default_rng(seed).lognormal(8, 0.5, 50))
    case = random_case(seed)
    fast, reference = (run(vivace, case, f"accuracy={accuracy}")["samples"][0] for accuracy in ("fast", "reference"))
    generations = np.zeros((2, 64))
    for row, sample in zip(generations, (fast, reference), strict=True):
        row[: len(sample["generations"])] = sample["generations"]
    predicted = abs(generations[0] - generations[1]).max() / reference["cells"]
    simulated = run(vivace, case, "task=simulate", "replicas=225")["samples"][0]
    errors = abs(simulated["cells"] - reference["cells"]) / (simulated["cells_sd"] / 15 + 0.01)
    record_property("errors", (float(predicted), float(errors)))
    assert predicted < 1e-3 and errors < 4


def test_a_prediction_does_not_depend_on_units_order_or_bins(vivace):
    levels = np.random.default_rng(1).lognormal(8, 0.5, 50)

    def generations(start, *settings, cycle="mean=30, sd=8", time="120"):
        write_start(vivace, start)
        case = "model = 'proliferation'\ninitial.file = 'start.txt'\nthreshold = 200\nlabel.partition_noise = 0.1\n"
        case += f"sample = [{{ time = {time} }}]\npopulation = [{{ name = 'a', share = 1, cycle = {{ {cycle} }} }}]"
        return run(vivace, case, *settings)["samples"][0]["generations"][:6]

    usual = generations(levels)
    assert generations(levels[::-1]) == usual
    assert generations(levels, cycle="mean='1.25 days', sd='480 min'", time="'5 days'") == approx(usual)
    assert generations(levels * 1000, "threshold=2e5") == approx(usual, rel=1e-6)
    assert generations(levels / 4, "sample[0].scale=4") == approx(usual, rel=1e-3)
    assert generations(levels, "bins={count=20, min=900, max=1e6}") == approx(usual, rel=1e-3)
