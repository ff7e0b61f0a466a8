"""A few steps of each model, stopped and resumed. CI also runs them under the sanitizers."""

import pytest

from clusters.cases import EXAMPLES

BALL = ["cells[0].ball.radius=30", "domain.min=[-60,-60,-60]", "domain.max=[60,60,60]", "time.end=12"]
SLAB = ["mesh={box=[2,1,1],spacing=0.5}", "probe=[{name='a',at=[2,1,1]}]", "time.end=3", "output.every=1"]
DISC = ["grid.cells=[32,28]", "time.end=0.02", "output.every=0.01"]
CASES = {
    "agents": ("agents/spheroid", *BALL),
    "agents, lod": ("agents/spheroid", *BALL, "substance.oxygen.solver=lod", "replicas=2"),
    "agents, contacts": ("agents/t_cells", "time.end=6", "output.every=3"),
    "cardiac, volumes": ("cardiac/niederer", *SLAB),
    "cardiac, elements": ("cardiac/niederer", *SLAB, "numerics.scheme=fem"),
    "cardiac, cell": ("cardiac/cell", "pacing={beats=1,period=20}"),
    "cardiac, ventricle": (
        "cardiac/ecg",
        "mesh.spacing=2",
        "region=[{layers=[0.3,0.7]}]",
        "numerics.growth_check=false",
        "time.end=1",
    ),
    "proliferation, peaks": ("proliferation/peaks",),
    "proliferation, lineages": ("proliferation/simulate", "replicas=2"),
    "proliferation, fit": ("proliferation/fit", "fit={candidates=['P'],swarms=1,iterations=1,bootstrap=2}"),
    "receptors": ("receptors/trail", "replicas=2", "membrane.size=[120,120]", "time.end=2", "output.every=1"),
    "tumor": ("tumor/therapy", *DISC),
    "tumor, blocks": (
        "tumor/adaptive",
        "grid={cells=[64,64],spacing=0.04}",
        "refinement={levels=2}",
        "initial=[{ball={center=[0.6,0.6],radius=0.2}}]",
        "time.end=0.02",
    ),
    "tumor, 3-D": ("tumor/spheroid", "grid.cells=[12,12,12]", "time.end=0.02", "output.every=0.01"),
}


@pytest.mark.parametrize("name", CASES)
def test_it_stops_resumes_and_finishes(vivace, name):
    example, *settings = CASES[name]
    arguments = [
        EXAMPLES / example / "case.toml",
        "--device=cpu",
        "--threads=2",
        *(f"--set={text}" for text in settings),
    ]
    vivace.run(*arguments, "--max-time=0", status=None)
    assert vivace.run(*arguments, "--resume")["status"] == "finished"
