"""An imported project behaves as in the release of PhysiCell that wrote it."""

import csv
import tomllib

import pytest
from pytest import approx

STILL = """<cycle code="5"><phase_transition_rates><rate start_index="0">0</rate></phase_transition_rates></cycle>
<death><model code="100"><death_rate>0</death_rate></model></death>"""
OLD = "<cell_interactions><damage_rate>2</damage_rate></cell_interactions>"
NEW = "<cell_integrity><damage_rate>0</damage_rate></cell_integrity>"
SLOPE = """<Dirichlet_boundary_condition enabled="true">0</Dirichlet_boundary_condition><Dirichlet_options>
<boundary_value ID="xmax" enabled="true">{}</boundary_value>
<boundary_value ID="ymin" enabled="false"/><boundary_value ID="ymax" enabled="false"/></Dirichlet_options>"""


def definition(name, number, phenotype="", after="", parent=""):
    return f"""<cell_definition name="{name}" ID="{number}" {parent}>
    <phenotype>{phenotype}</phenotype>{after}</cell_definition>"""


def cycle(minutes):
    return f"""<cycle code="5"><phase_durations><duration index="0" fixed_duration="true">{minutes}</duration>
    </phase_durations></cycle><death><model code="100"><death_rate>0</death_rate></model></death>"""


def motility(basic="false", advanced="false"):
    return f"""<motility><speed>1</speed><persistence_time>0</persistence_time><migration_bias>1</migration_bias>
    <options><enabled>true</enabled>
    <chemotaxis><enabled>{basic}</enabled><substrate>s</substrate><direction>-1</direction></chemotaxis>
    <advanced_chemotaxis><enabled>{advanced}</enabled><chemotactic_sensitivities>
    <chemotactic_sensitivity substrate="s">-1</chemotactic_sensitivity></chemotactic_sensitivities>
    </advanced_chemotaxis></options></motility>"""


class Project:
    """In 2-D, with the substance s."""

    def __init__(self, vivace):
        self.vivace = vivace

    def write(self, *types, cells="0,0,0,0", rules="", end=12, substance="", steps="", dz=20, more=""):
        config = self.vivace.folder / "project/config"
        config.mkdir(parents=True, exist_ok=True)
        (config / "cells.csv").write_text(cells)
        (config / "rules.csv").write_text(rules)
        (config / "settings.xml").write_text(f"""<PhysiCell_settings>
        <domain><x_min>-100</x_min><x_max>100</x_max><y_min>-100</y_min><y_max>100</y_max>
        <dx>20</dx><dy>20</dy><dz>{dz}</dz><use_2D>true</use_2D></domain><overall><max_time>{end}</max_time>{steps}</overall>
        <microenvironment_setup><variable name="s">{substance}<physical_parameter_set>
        <diffusion_coefficient>1e5</diffusion_coefficient></physical_parameter_set></variable></microenvironment_setup>
        <cell_definitions>{"".join(types)}</cell_definitions>
        <initial_conditions><cell_positions enabled="true"><folder>config</folder><filename>cells.csv</filename>
        </cell_positions></initial_conditions><cell_rules><rulesets><ruleset enabled="true">
        <folder>config</folder><filename>rules.csv</filename></ruleset></rulesets></cell_rules>{more}</PhysiCell_settings>""")
        text = self.vivace("import", "project/config/settings.xml").out
        (self.vivace.folder / "case.toml").write_text(text)
        self.notes = [line for line in text.splitlines() if line.startswith("# Note")]
        return tomllib.loads(text)

    def run(self, *types, **options):
        self.write(*types, **options)
        return self.vivace.run("case.toml", "--force", "--threads=1")["results"]

    def column(self, name):
        with (self.vivace.folder / "out/final_cells.csv").open() as file:
            return [float(cell[name]) for cell in csv.DictReader(file)]


@pytest.fixture
def project(vivace):
    return Project(vivace)


def test_before_1_14_an_attack_is_one_blow_at_the_damage_rate(project):
    attack = OLD.replace("<damage", '<attack_rates><attack_rate name="b">5</attack_rate></attack_rates><damage')
    types = definition("a", 0, STILL + attack), definition("b", 1)
    project.run(*types, cells="0,0,0,0\n16,0,0,1", end=60)
    assert project.column("damage") == [0, approx(0.5 * 2 * 60, abs=4 * 0.2 * 150**0.5)]
    blows = project.column("damage")[1] / 2
    project.run(*types, cells="0,0,0,0\n16,0,0,1", end=60, rules="a,volume,increases,damage rate,7,1,9,0")
    assert project.column("damage") == [0, approx(7 * blows, rel=1e-6)]


@pytest.mark.parametrize(("release", "volume", "cells", "level"), [(OLD, 1000, 1, 3), (NEW, 2494, 2, 5)])
def test_changes_of_type_phases_and_rules_follow_the_release(project, release, volume, cells, level):
    frozen = "".join(
        f"<{part}_change_rate>0</{part}_change_rate>" for part in ("fluid", "nuclear_biomass", "cytoplasmic_biomass")
    )
    change = '<cell_transformations><transformation_rates><transformation_rate name="b">1</transformation_rate>'
    first = definition("a", 0, STILL + release + change + "</transformation_rates></cell_transformations>")
    assert project.run(first, definition("b", 1, f"<volume><total>1000</total>{frozen}</volume>"))["volume"] == approx(
        volume
    )
    assert project.run(definition("a", 0, cycle(14) + release))["cells"] == cells  # after two steps of 6 min
    rules = "a,volume,increases,custom:c,5,1,9,0\na,volume,increases,custom:c,3,1,9,0"
    project.run(definition("a", 0, STILL + release, "<custom_data><c>0</c></custom_data>"), rules=rules)
    assert project.column("custom:c") == [approx(level)]


@pytest.mark.parametrize(
    ("kinds", "level", "x"),
    [({"basic": "true"}, 1, -12), ({"advanced": "true"}, 1, 12), ({}, 1, 0), ({"basic": "true"}, 1e-40, 0)],
)
def test_only_advanced_chemotaxis_follows_rules_and_none_a_faint_gradient(project, kinds, level, x):
    rule = "a,volume,increases,chemotactic sensitivity to s,1,1,9,0"
    project.run(definition("a", 0, STILL + motility(**kinds)), rules=rule, substance=SLOPE.format(level))
    assert project.column("x") == [approx(x, abs=0.1)]


@pytest.mark.parametrize(("order", "read"), [(1, 0), (-1, 1)])
def test_rules_apply_in_the_order_of_their_rows(project, order, read):
    rules = ["a,custom:late,increases,custom:early,1,0.5,50,0", "a,volume,increases,custom:late,1,1,9,0"][::order]
    custom = "<custom_data><early>0</early><late>0</late></custom_data>"
    project.run(definition("a", 0, STILL, custom), rules="\n".join(rules), end=6)
    assert project.column("custom:early") == [approx(read)]


def test_what_a_definition_inherits(project):
    dies = '<death><model name="apoptosis"><phase_durations><duration>77</duration></phase_durations></model></death>'
    types = project.write(
        definition("first", 3),
        definition("usual", 0, cycle(50) + motility(basic="true")),
        definition("named", 1, '<cycle name="Ki67 (basic)"/>' + dies),
        definition("heir", 2, motility(), parent='parent_type="usual"'),
    )["type"]
    assert types["first"]["cycle"]["model"] == "ki67_advanced" and types["first"]["set"]["s secretion target"] == 0
    assert (types["named"]["cycle"], types["named"]["set"]["cycle entry"]) == ({"model": "live", "fixed": [0]}, 0.02)
    assert types["heir"]["set"]["chemotactic response to s"] == -1
    assert [keys["death"]["apoptosis_duration"] for keys in types.values()] == approx([77] * 4)


def test_faces_need_a_main_switch_and_a_layer_has_its_own_thickness(project):
    export = '<secretion><substrate name="s"><net_export_rate>4e5</net_export_rate></substrate></secretion>'
    switched_off = SLOPE.format(9).replace('condition enabled="true"', 'condition enabled="false"')
    found = project.run(definition("a", 0, STILL + export), substance=switched_off, dz=5)["substances"]["s"]
    assert (found["mean"], found["total"]) == approx((4e5 * 12 / (200 * 200 * 5), 4e5 * 12))


@pytest.mark.parametrize(("total", "nucleus", "settled"), [(300, 540, 540), (300, 0, 0)])
def test_a_cell_whose_nucleus_does_not_fit(project, total, nucleus, settled):
    volume = f"<volume><total>{total}</total><nuclear>{nucleus}</nuclear></volume>"
    steps = "<dt_diffusion>6</dt_diffusion>"
    assert project.run(definition("a", 0, STILL + volume), end=3000, steps=steps)["volume"] == approx(settled, abs=0.01)


@pytest.mark.parametrize(
    ("given", "taken"),
    [((0.02, 0.25, 6), (0.02, 0.24, 6)), ((0.03, 0.1, 1), (0.03, 0.09, 0.99)), ((1, 0.1, 6), (1, 1, 6))],
)
def test_steps_that_do_not_nest(project, given, taken):
    steps = "".join(
        f"<dt_{name}>{dt}</dt_{name}>" for name, dt in zip(["diffusion", "mechanics", "phenotype"], given, strict=True)
    )
    time = project.write(definition("a", 0, STILL), steps=steps)["time"]
    assert (time["diffusion_step"], time["step"], time["phenotype_step"]) == taken
    project.vivace("check", "case.toml")


def test_notes_name_only_what_changes_the_result(project):
    harmless = """<volume><calcification_rate>0.1</calcification_rate></volume>
    <mechanics><attachment_rate>1</attachment_rate><attachment_elastic_constant>0.5</attachment_elastic_constant></mechanics>"""
    first = definition("a", 0, STILL + harmless, "<custom_data><axis>1,0,0</axis></custom_data>")
    options = "<options><random_seed>system_clock</random_seed><disable_automated_spring_adhesions>{}"
    options += "</disable_automated_spring_adhesions></options>"
    project.write(first, more=options.format("true"))
    assert len(project.notes) == 1 and "C++" in project.notes[0]
    project.write(first, more=options.format("false"))
    assert len(project.notes) == 2 and "springs" in project.notes[0]


def test_a_project_can_be_moved_with_its_case(project, vivace, tmp_path):
    project.write(definition("a", 0, STILL), cells="0 0 0 0\n50  0 0 0\n")
    vivace("import", tmp_path / "project/config/settings.xml", "--out", "project/cases/case.toml")
    (tmp_path / "project").rename(tmp_path / "elsewhere")
    assert vivace.run("elsewhere/cases/case.toml")["results"]["cells"] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "end", "expected"),
    [
        ("grammar_hypoxia", 360, {"tumor": (1653, 66), "motile tumor": (243, 39)}),
        ("grammar_tumor_immune_base", 360, {"tumor": (1800, 66)}),
        ("ws2023_hypoxia_final", 720, {"non_hypoxic": (668, 45), "post-hypoxic": (0, 0)}),
    ],
)
def test_published_projects_give_physicells_counts(vivace, shared, name, end, expected, record_property):
    vivace("import", shared / "data/agents/projects" / name / "config/PhysiCell_settings.xml", "--out", "case.toml")
    types = vivace.run("case.toml", f"--set=time.end={end}", "--threads=1")["results"]["types"]
    record_property("live", {kind: types[kind]["live"] for kind in expected})
    for kind, (count, margin) in expected.items():
        assert types[kind]["live"] == approx(count, abs=margin)
