#include <numbers>

#include "models/agents/test_tissue.hpp"

namespace vivace::agents {
namespace {

const std::string fixed_ball = cube_of(180) + R"(
    substance.oxygen = { diffusion = 1e5, decay = 0.1, initial = 38, dirichlet = 38 }
    type.a = { force = 'none', cycle = 'none', set = { apoptosis = 0, 'oxygen uptake' = 10 } }
    cells.ball = { radius = 105, spacing = 15 })";

using AgentSubstances = test::BackendTest;

TEST_P(AgentSubstances, OxygenInABallMatchesEachSolversKnownAnswer) {
    const auto lowest = [&](double time, const std::vector<std::string>& settings) {
        return TestTissue(context(), fixed_ball, settings).at(time).observables()["substances.oxygen.min"];
    };
    EXPECT_NEAR(lowest(18, {"time.step=6"}), 29.156, 0.01);
    EXPECT_NEAR(lowest(3, {"substance.oxygen.solver=lod", "time.step=1"}), 22.820022, 1e-5);
    EXPECT_NEAR(lowest(2, {"substance.oxygen.solver=lod", "time.step=1", "time.diffusion_step=0.001"}), 28.454162,
                1e-5);
}

TEST_P(AgentSubstances, EachHasItsOwnFixedFaces) {
    for (const char* solver : {"implicit", "lod", "explicit"}) {
        TestTissue slab(context(), cube_of(60) + inert +
                                       fmt::format(R"(time = {{ step = 1, diffusion_step = 0.05 }}
            substance.a = {{ diffusion = 1000, dirichlet = {{ xmin = 10, xmax = 0 }}, solver = '{0}' }}
            substance.b = {{ diffusion = 1000, dirichlet.zmax = 3, solver = '{0}' }})",
                                                   solver));
        slab.at(78);
        EXPECT_EQ(slab.level(0, {0, 2, 5}), 10);
        EXPECT_NEAR(slab.level(0, {2, 0, 5}) + slab.level(0, {3, 0, 5}), 10, 1e-3) << solver;
        EXPECT_NEAR(slab.level(0, {2, 0, 5}), 6, solver == std::string("lod") ? 0.05 : 1e-3) << solver;
        EXPECT_NEAR(slab.level(1, {0, 0, 0}), 3, 1e-3) << solver;
    }
}

TEST_P(AgentSubstances, ExportIsConservedAndWraps) {
    for (const char* solver : {"implicit", "lod", "explicit"}) {
        TestTissue torus(context(),
                         cube_of(70) + fmt::format(R"(substance.a = {{ diffusion = 300, solver = '{}' }}
            type.t = {{ force = 'none', volume = 'constant', set.'a export' = 8000 }}
            cells.points = [[-65, 65, 65]])",
                                                   solver),
                         {"domain.bounds=periodic", "accuracy=reference"});
        EXPECT_NEAR(torus.at(1).observables()["substances.a.total"], 8000, 0.01) << solver;
        const double beside = torus.level(0, {1, 6, 6});
        EXPECT_GT(beside, 0.01);
        for (const Int3& across : {Int3{6, 6, 6}, {0, 0, 6}, {0, 6, 0}})
            EXPECT_NEAR(torus.level(0, across), beside, 1e-7) << solver;
    }
}

/// A grid large enough for the multigrid, against the exact solution of the same equations.
TEST_P(AgentSubstances, MultigridHoldsTheOutermostVoxels) {
    TestTissue slab(context(), inert + R"(domain = { min = [0, 0, 0], max = [900, 820, 740] }
        time = { step = 1000, phenotype_step = 1000 }
        substance.a = { diffusion = 1e5, decay = 0.1, dirichlet = { ymin = 38, ymax = 2 } })");
    const double rate = std::acosh(1 + 0.1 * 400 / 1e5 / 2);
    slab.at(3000);
    for (const int y : {0, 1, 20, 39}) {
        const double found = slab.level(0, {44, y, 3});
        if (context().ranks.is_root()) {
            EXPECT_NEAR(found, (38 * std::sinh(rate * (40 - y)) + 2 * std::sinh(rate * y)) / std::sinh(rate * 40),
                        1e-3);
        }
    }
}

VIVACE_ON_EVERY_BACKEND(AgentSubstances);

TEST(AgentExchange, AVoxelsCellsTakeTurnsByTheirIds) {
    TestTissue voxel(alone(), cube_of(100) + R"(time.step = 0.01
        substance.s = { diffusion = 0, initial = 1, solver = 'lod' }
        type.giver = { force = 'none', volume = { law = 'constant', total = 4000 }, set = { 's secretion' = 200, 's secretion target' = 5 } }
        type.taker = { force = 'none', volume = { law = 'constant', total = 4000 }, set = { 's uptake' = 600, 's export' = 8e5 } }
        cells = [{ type = 'giver', points = [[9, 9, 9]] }, { type = 'taker', points = [[1, 1, 1]] }])");
    EXPECT_NEAR(voxel.at(0.01).level(0, {5, 5, 5}), (1 + 5) / 2.0 / 4 + 1, 1e-6);
}

TEST(AgentExchange, FacesFollowADose) {
    TestTissue bath(alone(), cube_of(60) + inert + R"(time.step = 6
        substance.cisplatin.diffusion = 1e6
        drug = [{ name = 'cisplatin', half_life = '2 h', doses = [{ time = '1 h', concentration = 8 }] }])");
    EXPECT_EQ(bath.at(60).observables()["substances.cisplatin.max"], 0);
    EXPECT_NEAR(bath.at(186).observables()["substances.cisplatin.mean"], 8 * std::exp(-std::numbers::ln2 * 123 / 120),
                1e-3);
}

TEST(AgentExchange, ASlowDecayIsNotLostInTheTolerance) {
    TestTissue jar(alone(),
                   cube_of(60) + inert + "time.step = 6\nsubstance.a = { diffusion = 1e3, decay = 1e-6, initial = 1 }");
    EXPECT_NEAR(1 - jar.at(600).observables()["substances.a.mean"], 6e-4, 2e-6);
}

}  // namespace
}  // namespace vivace::agents
