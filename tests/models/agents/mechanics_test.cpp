#include "models/agents/test_tissue.hpp"

namespace vivace::agents {
namespace {

std::string block_of(int side) {
    return cube_of(300) + inert +
           fmt::format("cells.lattice = {{ count = [{0}, {0}, {0}], spacing = 14, jitter = 2, disorder = 'residues' }}",
                       side);
}

using AgentMechanics = test::BackendTest;

TEST_P(AgentMechanics, PairRelaxesAsInPhysiCell) {
    TestTissue pair(context(), cube_of(100) + inert + "cells.points = [[-5, 0, 0], [5, 0, 0]]");
    for (const auto& [time, distance] : {std::pair{1, 12.176212}, {5, 14.624777}, {10, 15.395255}, {30, 15.956519}})
        EXPECT_NEAR(pair.at(time).distance(0, 1), distance, 1e-4);
}

TEST_P(AgentMechanics, CortexForceIsBioDynaMos) {
    const std::string cortex =
        cube_of(100) + "time.step = 0.01\ntype.a = { force = { law = 'cortex', mass = 1 }, volume = 'constant' }\n";
    TestTissue unequal(
        context(),
        cortex + "cells = [{ points = [[1.1, 1, 0.9]], diameter = 8 }, { points = [[0, 0, 0]], diameter = 5 }]");
    const Vec3 force = 100 * (unequal.at(0.01).positions()[0] - Vec3{{1.1, 1, 0.9}});
    EXPECT_THAT(force, testing::Pointwise(testing::DoubleNear(1e-3), {7.142918, 6.493562, 5.844206}));

    // From tests/oracles/agents_cortex.py.
    const std::string pair = cortex + "cells = { points = [[0, 0, 0], [5, 0, 0]], diameter = 10 }";
    TestTissue full(context(), pair);
    EXPECT_NEAR(full.at(0.1).distance(0, 1), 6.880472, 1e-3);
    EXPECT_NEAR(full.at(1).distance(0, 1), 11.666841, 1e-3);
    EXPECT_NEAR(TestTissue(context(), pair, {"type.a.force.cutoff=largest_diameter"}).at(1).distance(0, 1), 10.05,
                0.05);
}

/// The same equations in double precision, over all pairs.
TEST_P(AgentMechanics, UnlikeCellsFollowADirectSum) {
    TestTissue mixed(context(), cube_of(100) + R"(
        cells = [{ type = 'a', ball = { radius = 35, count = 60 } }, { type = 'b', ball = { radius = 35, count = 9 } }]
        type.a = { volume = 'constant', set = { 'adhesive affinity to b' = 0.25 } }
        type.b = { volume = { law = 'constant', diameter = 50 }, set = { 'cell-cell repulsion' = 3, 'cell-cell adhesion' = 2, 'relative maximum adhesion distance' = 1.5 } })");
    std::vector<Vec3> x = mixed.positions();
    std::vector<Vec3> before(x.size());
    const auto of = [](std::size_t i, double a, double b) { return i < 60 ? a : b; };
    for (int step = 0; step < 30; ++step) {
        std::vector<Vec3> velocity(x.size());
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (std::size_t j = 0; j < x.size(); ++j) {
                const Vec3 apart = x[i] - x[j];
                const auto fall = [&](double a, double b) {
                    return square(std::max(1 - norm(apart) / (of(i, a, b) + of(j, a, b)), 0.0));
                };
                const double radius = std::cbrt(2494 / ball_factor);
                const double affinity = (i < 60) == (j < 60) ? 1 : 0.25;
                const double push = std::sqrt(of(i, 10, 3) * of(j, 10, 3)) * fall(radius, 25) -
                                    std::sqrt(of(i, 0.4, 2) * of(j, 0.4, 2) * affinity) * fall(1.25 * radius, 37.5);
                velocity[i] = velocity[i] + push * direction_of(apart);
            }
        }
        for (std::size_t i = 0; i < x.size(); ++i) x[i] = x[i] + 0.15 * velocity[i] - 0.05 * before[i];
        before = velocity;
    }
    const std::vector<Vec3> found = mixed.at(3).positions();
    for (std::size_t i = 0; i < x.size(); ++i) EXPECT_LT(norm(found[i] - x[i]), 2e-4);
}

/// Cells of each size have bins of their own, and must still find all others. The first step is 1.5 dt v.
TEST_P(AgentMechanics, CellsOfVeryDifferentSizesMissNoNeighbor) {
    const std::array<std::pair<int, double>, 4> kinds{{{2500, 5}, {400, 13}, {30, 45}, {2, 160}}};  // count, diameter
    for (const int seed : {1, 2, 3}) {
        std::string keys =
            cube_of(400) + fmt::format("seed = {}\ntime.step = 0.01\ntype.a.volume = 'constant'\n", seed);
        std::vector<double> radii;
        for (const auto& [count, diameter] : kinds) {
            keys += fmt::format("[[cells]]\nball = {{ radius = {}, count = {} }}\ndiameter = {}\n", 100 + 40 * seed,
                                count, diameter);
            radii.insert(radii.end(), count, diameter / 2);
        }
        TestTissue mixed(context(), keys);
        const std::vector<Vec3> x = mixed.positions();
        const std::vector<Vec3> found = mixed.at(0.01).positions();
        for (std::size_t i = 0; i < x.size(); ++i) {
            Vec3 velocity{};
            for (std::size_t j = 0; j < x.size(); ++j) {
                const double distance = norm(x[i] - x[j]) / (radii[i] + radii[j]);
                const double push =
                    10 * square(std::max(1 - distance, 0.0)) - 0.4 * square(std::max(1 - distance / 1.25, 0.0));
                velocity = velocity + push * direction_of(x[i] - x[j]);
            }
            ASSERT_LT(norm(found[i] - x[i] - 0.015 * velocity), 5e-5) << i;
        }
    }
}

TEST_P(AgentMechanics, CellsAtOnePointPart) {
    TestTissue twins(context(), cube_of(100) + inert + "cells.points = [[0, 0, 0], [0, 0, 0]]");
    const std::vector<Vec3> x = twins.at(5).positions();
    EXPECT_GT(twins.distance(0, 1), 13);
    EXPECT_EQ(x[0] + x[1], Vec3{});
}

TEST_P(AgentMechanics, BoundsKeepWrapOrCountEveryCell) {
    const std::string pair = cube_of(50) + inert + "cells.points = [[49, 0, 0], [39, 0, 0]]";
    EXPECT_EQ(TestTissue(context(), pair).at(5).positions()[0][0], 50);
    EXPECT_NEAR(TestTissue(context(), pair, {"domain.bounds=open"}).at(5).distance(0, 1), 14.624777, 1e-4);
    TestTissue ring(context(), pair, {"domain.bounds=periodic"});
    EXPECT_NEAR(100 - ring.at(5).distance(0, 1), 14.624777, 1e-4);
    auto lost = TestTissue(context(), pair, {"domain.bounds=absorb"}).at(5).observables();
    EXPECT_EQ(lost["cells"], 1);
    EXPECT_EQ(lost["absorbed"], 1);
    EXPECT_LT(TestTissue(context(), pair, {"domain.soft_wall=true"}).at(5).positions()[0][0], 43);
}

TEST_P(AgentMechanics, FarClustersDoNotMeetInFoldedBins) {
    TestTissue far(
        context(),
        cube_of(1e5) + inert +
            "cells.points = [[-5, 0, 0], [5, 0, 0], [65536, 0, 0], [900, 30000, -20000], [910, 30000, -20000]]");
    EXPECT_NEAR(far.at(1).distance(0, 1), 12.176212, 1e-4);
    EXPECT_NEAR(far.distance(3, 4), 12.176212, 1e-4);
    EXPECT_EQ(far.positions()[2][0], 65536);
}

TEST_P(AgentMechanics, AnOverflowingSumStopsTheRun) {
    TestTissue heap(context(), cube_of(100) + inert + "cells.ball = { radius = 0.1, count = 300 }");
    EXPECT_THAT(test::message_of<Error>([&] { heap.at(1); }), testing::HasSubstr("velocity of cell"));
}

VIVACE_ON_EVERY_BACKEND(AgentMechanics);

TEST(AgentMotion, ASqueezedChainRelaxesOnTime) {
    const std::string chain =
        cube_of(100) + "cells = { lattice = { count = [11, 1, 1], spacing = 5 }, diameter = 10 }\n";
    TestTissue quadratic(alone(), chain + "type.a = { volume = 'constant', set.'cell-cell adhesion' = 0 }");
    EXPECT_LT(quadratic.at(88.5).distance(0, 10), 90);
    EXPECT_GT(quadratic.at(88.9).distance(0, 10), 90);
    TestTissue springs(
        alone(),
        chain +
            "time.step = 1e-3\ntype.a = { volume = 'constant', force = { law = 'spring', stiffness = 18.2816648 } }");
    EXPECT_NEAR(springs.at(0.9).distance(0, 10), 88.4036, 0.05);
    EXPECT_NEAR(springs.at(1).distance(0, 10), 90, 0.05);
}

TEST(AgentMotion, BlockRelaxesAsInPhysiCell) {
    TestTissue small(alone(), block_of(8));
    EXPECT_THAT(small.at(10).positions()[1],
                testing::Pointwise(testing::DoubleNear(1e-4), {-36.0091829, -50.5886754, -50.0559615}));
    EXPECT_THAT(small.at(60).positions()[2],
                testing::Pointwise(testing::DoubleNear(1e-4), {-22.8648439, -54.3844311, -49.6806407}));
    EXPECT_NEAR(small.observables()["radius_of_gyration"], 58.97668, 1e-4);
    TestTissue large(alone(), block_of(32));
    EXPECT_NEAR(large.observables()["radius_of_gyration"], 223.898331, 1e-4);
    EXPECT_NEAR(large.at(10).observables()["radius_of_gyration"], 224.276992, 1e-4);
    EXPECT_NEAR(large.observables()["mean_pressure"], 4.90983, 1e-4);
}

TEST(AgentMotion, MigrationIsAPersistentRandomWalk) {
    for (const int dimensions : {2, 3}) {
        TestTissue walkers(alone(), cube_of(1000) + R"(cells.ball = { radius = 0, count = 4000 }
            type.a = { force = 'none', volume = 'constant', set = { 'migration speed' = 2, 'migration persistence time' = 0.5 } })",
                           {fmt::format("domain.voxel={}", dimensions == 2 ? 2000 : 20)});
        // A heading is kept with probability 0.8 in each step, and the first comes after four steps on average.
        const double steps = 200 - 4;
        EXPECT_NEAR(square(walkers.at(20).observables()["radius_of_gyration"]) / (square(0.2) * (9 * steps - 40)), 1,
                    0.05);
        EXPECT_EQ(walkers.positions()[7][2] == 0, dimensions == 2);
    }
}

TEST(AgentMotion, ChemotaxisClimbsAGradient) {
    TestTissue climber(alone(),
                       cube_of(100) + R"(substance.lure = { diffusion = 1e5, dirichlet = { ymin = 0, ymax = 1 } }
        cells.points = [[0, 0, 0]]
        [type.a]
        force = 'none'
        volume = 'constant'
        set = { 'chemotactic response to lure' = 1, 'migration bias' = 1, 'migration persistence time' = 0, 'migration speed' = 3 })");
    EXPECT_THAT(climber.at(10).positions()[0], testing::Pointwise(testing::DoubleNear(1e-4), {0, 30, 0}));
}

TEST(AgentMotion, SomataSortThemselves) {
    TestTissue somata(alone(), example("soma_clustering"));
    const auto mixed_share = [](const std::vector<Vec3>& x) {
        double pairs = 0;
        double mixed = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                if (norm(x[i] - x[j]) < 15) {
                    pairs += 1;
                    mixed += (i < 1000) != (j < 1000) ? 1 : 0;
                }
            }
        }
        return mixed / pairs;
    };
    EXPECT_NEAR(mixed_share(somata.positions()), 0.5, 0.02);
    EXPECT_LT(mixed_share(somata.at(10).positions()), 0.15);
}

}  // namespace
}  // namespace vivace::agents
