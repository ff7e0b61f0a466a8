#include "models/agents/test_tissue.hpp"

namespace vivace::agents {
namespace {

const std::string one_cell = cube_of(100) + "cells.points = [[0, 0, 0]]\n";
/// The mechanics then cost one step in each phenotype step.
const std::string unmoved = cube_of(100) + "time = { step = 6, phenotype_step = 6 }\n";

TEST(AgentBiology, VolumesFollowPhysiCell) {
    const auto volume = [](TestTissue& tested, double time) { return tested.at(time).cells().volume(0); };
    TestTissue cycling(
        alone(), one_cell + "type.a = { cycle.fixed = 0, set = { apoptosis = 0, 'cycle entry' = 0.0016666666667 } }");
    EXPECT_EQ(cycling.at(594).cells().size(), 1);
    EXPECT_NEAR(volume(cycling, 600), 1247, 1e-6);
    EXPECT_NEAR(volume(cycling, 900), 2071.932, 2e-3);
    EXPECT_EQ(cycling.observables()["cells"], 2);

    TestTissue apoptosis(alone(), one_cell + "type.a.set.apoptosis = 1", {"time.phenotype_step=6"});
    EXPECT_NEAR(volume(apoptosis, 60), 362.7029, 3e-3);
    EXPECT_EQ(apoptosis.at(510).observables()["apoptotic"], 1);
    EXPECT_EQ(apoptosis.at(516).observables()["removed"], 1);

    TestTissue necrosis(alone(), one_cell + "type.a.set = { apoptosis = 0, necrosis = 1 }", {"time.phenotype_step=6"});
    EXPECT_NEAR(volume(necrosis, 360), 4699.750, 0.04);
    EXPECT_EQ(necrosis.at(408).cells().get<Status>(0, Records::status).phase(), swelling);
    EXPECT_EQ(necrosis.at(414).cells().get<Status>(0, Records::status).phase(), lysed);
    EXPECT_NEAR(volume(necrosis, 1440), 2360.655, 0.02);
}

TEST(AgentBiology, PhasesFollowInTurn) {
    TestTissue cell(alone(), unmoved + R"(cells.points = [[0, 0, 0]]
        type.a = { cycle = 'ki67_advanced', force = 'none', set = { apoptosis = 0, 'cycle entry' = 1 } })");
    EXPECT_EQ(cell.at(780).observables()["types.a.phase_1"], 1);  // entered in the first step, and 13 h long
    EXPECT_GT(cell.cells().volume(0), 1.9 * 2494);
    EXPECT_EQ(cell.at(786).observables()["types.a.phase_2"], 2);
    EXPECT_EQ(cell.at(936).observables()["types.a.phase_0"], 2);
}

TEST(AgentBiology, RandomEventsHaveTheirRates) {
    auto counts = TestTissue(alone(), unmoved + R"(cells = { type = 'a', random_box.count = 40000 }
        type.a = { force = 'none', set = { 'transform to b' = 0.02, apoptosis = 0.01, necrosis = 0.03, 'cycle entry' = 0.05 } }
        type.b = { force = 'none', volume = 'constant' })")
                      .at(6)
                      .observables();
    const auto expect_share = [&](const char* name, double share) {
        EXPECT_NEAR(counts[name], 40000 * share, 4 * std::sqrt(40000 * share)) << name;
    };
    expect_share("types.b.live", 0.12);
    expect_share("apoptotic", 0.88 * 0.06);
    expect_share("necrotic", 0.88 * 0.94 * 0.18);
    expect_share("births", 0.88 * 0.94 * 0.82 * 0.3);
}

TEST(AgentBiology, DeathMayLastARandomTime) {
    TestTissue dying(alone(), unmoved + R"(cells.random_box.count = 10000
        type.a = { force = 'none', set.apoptosis = 1, death = { apoptosis_duration = 60, apoptosis_fixed = false } })");
    EXPECT_NEAR(dying.at(30).observables()["cells"], 10000 * std::pow(0.9, 5), 200);
}

TEST(AgentBiology, RulesCombineInEitherOrder) {
    const std::string up = "{ signal = 'oxygen', increases = 'cycle entry', to = 0.002, half_max = 10, power = 4 }";
    const std::string down =
        "{ signal = 'Volume', decreases = 'exit from cycle phase 0', to = 0, half_max = 3000, power = 2 }";
    const auto rate = [](const std::string& rules, double oxygen = 15) {
        const std::string keys = fmt::format(
            "substance.oxygen = {{ diffusion = 0, initial = {} }}\n"
            "type.a = {{ set = {{ 'cycle entry' = 1e-4, apoptosis = 0 }}, rules = [{}] }}",
            oxygen, rules);
        return TestTissue(alone(), one_cell + keys).at(0.1).value(0, "cycle entry");
    };
    EXPECT_NEAR(rate(up + "," + down), 9.97328879e-4, 1e-12);
    EXPECT_EQ(rate(up + "," + down), rate(down + "," + up));
    EXPECT_NEAR(
        rate("{ signal = 'oxygen', increases = 'cycle entry', to = 0.0032, shape = 'ramp', from = 5, until = 160 }"),
        3e-4, 1e-15);
    const std::string step = "{ signal = 'oxygen', decreases = 'cycle entry', to = 0, shape = 'step', half_max = 5 }";
    EXPECT_EQ(rate(step, 5.1), 0);
    EXPECT_EQ(rate(step, 4.9), 1e-4);
    EXPECT_EQ(rate("{ signal = 'oxygen', increases = 'cycle entry', to = 9e9, half_max = 1e-3, power = 100 }"), 9e9);
}

TEST(AgentBiology, EverySignalIsRead) {
    const auto signal = [](const std::string& name) {
        TestTissue tested(alone(),
                          cube_of(100) + R"(substance.s = { diffusion = 1e9, dirichlet = { xmin = 0, xmax = 18 } }
            numerics.tolerance = 1e-10
            cells = [{ type = 'a', points = [[5, 0, 0]] }, { type = 'b', points = [[15, 0, 0], [60, 0, 0]] }, { type = 'doomed', points = [[5, 18, 0]] }]
            type.b = { volume = 'constant', set = { is_movable = 0, 'attack a' = 100, 'attack duration' = 1e9 } }
            type.doomed = { set = { is_movable = 0, apoptosis = 1 } }
            [type.a]
            volume = 'constant'
            custom = { seen = 0, own = 7 }
            set = { is_movable = 0, 'attack b' = 100, 'attack duration' = 1e9, 'attack damage rate' = 2 }
            rules = [{ signal = ')" +
                              name + "', increases = 'custom:seen', to = 1e4, shape = 'ramp', from = 0, until = 1e4 }]",
                          {"time.phenotype_step=1"});
        return tested.at(1.1).value(0, "custom:seen");
    };
    const std::map<std::string, double> expected{
        {"s", 10},
        {"s gradient", 0.1},
        {"volume", 2494},
        {"time", 1},
        {"damage", 1},
        {"damage delivered", 2},
        {"attacking", 1},
        {"dead", 0},
        {"contact with b", 1},
        {"contact with doomed", 1},
        {"contact with live cell", 1},
        {"contact with dead cell", 1},
        {"contact with necrotic cell", 0},
        {"custom:own", 7},
        {"pressure", square(1 - 10 / (2 * radius_of(2494))) / 0.027288820670331}};
    for (const auto& [name, value] : expected) EXPECT_NEAR(signal(name), value, 1e-4) << name;
}

TEST(AgentBiology, DeathStopsSecretionUnlessARuleSaysOtherwise) {
    TestTissue dying(alone(), one_cell + R"(substance = { a.diffusion = 0, b.diffusion = 0 }
        [type.t]
        set = { apoptosis = 1, 'a export' = 10, 'a uptake' = 5 }
        rules = [{ signal = 'time', increases = 'a uptake', to = 9, half_max = 1, power = 4 },
                 { signal = 'apoptotic', increases = 'b export', to = 3, shape = 'step', half_max = 0.5, dead = true }])",
                     {"time.phenotype_step=6"});
    EXPECT_DOUBLE_EQ(dying.at(12).value(0, "a uptake"), 0.5);
    const double left = dying.observables()["substances.a.total"];
    EXPECT_LT(dying.at(24).observables()["substances.a.total"], left);
    EXPECT_NEAR(dying.observables()["substances.b.total"], 3 * 12, 1e-3);
}

TEST(AgentBiology, LinearGrowthIsBioDynaMos) {
    TestTissue demo(alone(), example("division"));
    EXPECT_NEAR(2 * std::cbrt(demo.at(1.11).cells().volume(63) / ball_factor), 6.135768, 1e-6);
    const double volume = demo.at(9.17).observables()["volume"];
    EXPECT_EQ(demo.observables()["cells"], 64);
    EXPECT_EQ(demo.at(9.18).observables()["cells"], 128);
    EXPECT_NEAR(demo.observables()["volume"], volume, 1e-6);
}

/// The means and standard deviations are from tests/oracles/agents_epidemic.py.
TEST(AgentBiology, AnEpidemicFollowsItsOracle) {
    const PreparedCase prepared(alone(), example("sir"), {"replicas=20"});
    const auto simulation = prepared.simulation(alone());
    for (const auto& [step, mean, sd] :
         {std::array{50, 277, 52}, {100, 1387, 49}, {150, 1365, 32}, {250, 821, 25}, {400, 382, 19}}) {
        advance_to(*simulation, step);
        const Simulation::Row row = simulation->observe();
        EXPECT_NEAR((std::map(row.begin(), row.end())["types.infected.live"]), mean, sd) << "at step " << step;
    }
}

void expect_spheroid(const char* solver, int replicas, double live, double radius, double oxygen) {
    const PreparedCase prepared(
        alone(), spheroid, {fmt::format("replicas={}", replicas), fmt::format("substance.oxygen.solver={}", solver)});
    const auto simulation = prepared.simulation(alone());
    advance_to(*simulation, 1440);
    const Simulation::Row row = simulation->observe();
    std::map found(row.begin(), row.end());
    EXPECT_NEAR(found["live"] / live, 1, 0.04);
    EXPECT_NEAR(found["radius_of_gyration"] / radius, 1, 0.015);
    EXPECT_NEAR(found["substances.oxygen.min"] / oxygen, 1, 0.03);
}

/// From tests/oracles/agents_spheroid.py.
TEST(AgentBiology, SpheroidGrowsAsItsOracleDoes) { expect_spheroid("implicit", 8, 2179, 86.59, 8.83); }
/// From one run of PhysiCell 1.14.2.
TEST(AgentBiology, SlowSpheroidGrowsAsInPhysiCell) { expect_spheroid("lod", 8, 1765, 82.63, 7.23); }

/// On three ranks, each of these cells is in another box.
using AgentContacts = test::BackendTest;
const std::string diners = cube_of(100) + R"(
    type.eater = { volume = 'constant', custom.fat = 1, conserved = 'fat', set = { 'phagocytose prey' = 100, is_movable = 0 } }
    type.prey = { volume = 'constant', custom.fat = 2, set.is_movable = 0 }
)";

TEST_P(AgentContacts, OneOfTwoEatersGetsThePrey) {
    std::array<int, 2> wins{};
    for (int seed = 0; seed < 12; ++seed) {
        const std::string keys =
            diners +
            "cells = [{ type = 'eater', points = [[-11, 0, 0], [21, 0, 0]] }, { type = 'prey', points = [[5, 0, 0]] }]";
        const std::vector<std::string> settings{fmt::format("seed={}", seed), "domain.boxes=[3, 1, 1]"};
        TestTissue meal(context(), keys, settings);
        const Records after = meal.at(0.1).cells();
        ASSERT_EQ(after.size(), 2);
        const std::size_t winner = after.volume(0) > after.volume(1) ? 0 : 1;
        EXPECT_DOUBLE_EQ(after.volume(winner), 2 * 2494);
        EXPECT_DOUBLE_EQ(after.volume(1 - winner), 2494);
        EXPECT_EQ(meal.value(winner, "custom:fat"), 3);
        EXPECT_EQ(after.words, TestTissue(plain_context(), keys, settings).at(0.1).cells().words);
        ++wins[winner];
    }
    EXPECT_THAT(wins, testing::Each(testing::Gt(0)));
}

TEST_P(AgentContacts, TheEatenDoNotEat) {
    TestTissue chain(context(), diners + R"(type.crumb = { volume = 'constant', set.is_movable = 0 }
        cells = [{ type = 'eater', points = [[-11, 0, 0]] }, { type = 'prey', points = [[5, 0, 0]] }, { type = 'crumb', points = [[21, 0, 0]] }])",
                     {"type.prey.set={ 'phagocytose crumb' = 100 }"});
    auto counts = chain.at(0.1).observables();
    EXPECT_EQ(counts["types.prey.live"], 0);
    EXPECT_EQ(counts["types.crumb.live"], 1);
    TestTissue cannibals(context(), diners + "cells = { type = 'prey', points = [[-5, 0, 0], [5, 0, 0]] }",
                         {"type.prey.set={ 'phagocytose prey' = 100 }"});
    EXPECT_EQ(cannibals.at(0.1).observables()["cells"], 1);
    EXPECT_NEAR(cannibals.observables()["volume"], 2 * 2494, 1e-9);
}

TEST_P(AgentContacts, AttacksAddUpAndPull) {
    TestTissue fight(context(), cube_of(100) + R"(
        type.killer = { volume = 'constant', set = { 'attack target' = 100, 'attack duration' = 1e9, 'attack damage rate' = 3, 'cell-cell adhesion' = 0 } }
        type.target = { volume = 'constant', set.is_movable = 0 }
        cells = [{ type = 'target', points = [[5, 0, 0]] }, { type = 'killer', points = [[-15, 0, 0], [25, 0, 0]] }])");
    EXPECT_NEAR(fight.at(2).value(0, "damage"), 2 * 3 * 2, 1e-6);
    EXPECT_NEAR(fight.value(1, "damage delivered"), 3 * 2, 1e-6);
    EXPECT_NEAR(fight.distance(0, 1), 20 * std::exp(-0.01 * 2.05), 1e-3);  // the first step counts one and a half
}

TEST_P(AgentContacts, DivisionInACornerLosesNothing) {
    for (const char* bounds : {"wall", "periodic", "open", "absorb"}) {
        const std::string keys =
            cube_of(60) + "type.a.set = { 'cycle entry' = 1, apoptosis = 0 }\ncells.points = [[60, 60, 60], [0, 0, 0]]";
        const std::vector<std::string> settings{fmt::format("domain.bounds={}", bounds), "domain.boxes=[2, 2, 2]",
                                                "time.phenotype_step=1"};
        TestTissue corner(context(), keys, settings);
        auto counts = corner.at(4).observables();
        EXPECT_EQ(counts["cells"] + counts["absorbed"], 2 + counts["births"]);
        EXPECT_EQ(counts["cells"] == 32, bounds != std::string("absorb"));
        EXPECT_EQ(corner.cells().words, TestTissue(plain_context(), keys, settings).at(4).cells().words);
        const auto is_inside = [&](const Vec3& x) { return corner.tissue.model().space.holds(x); };
        EXPECT_EQ(std::ranges::all_of(corner.positions(), is_inside), bounds != std::string("open"));
    }
}

VIVACE_ON_EVERY_BACKEND(AgentContacts);

}  // namespace
}  // namespace vivace::agents
