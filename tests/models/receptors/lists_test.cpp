// The lists, the counts of clusters and the guards, each against a plain count.

#include "models/receptors/trial.hpp"
#include "vivace/device/team.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/models/receptors/dynamics/cell_list.hpp"
#include "vivace/models/receptors/output/configuration.hpp"

namespace vivace::receptors {
namespace {

using ReceptorLists = test::BackendTest;

TEST(ReceptorCells, FindExactlyThePairsThatAFullSearchFinds) {
    constexpr int count = 150;
    for (const auto& [columns, rows, walls] :
         {std::tuple{1, 1, false}, {3, 3, false}, {1, 7, false}, {9, 1, true}, {11, 4, true}, {12, 12, false}}) {
        RandomStream random(1, columns);
        std::vector<Particle<float>> particles(2 * count);
        for (auto& particle : particles)
            particle = {random() >> (walls ? 1 : 0), random() >> (walls ? 1 : 0), 0, 0, {}, 0};
        const float unit = walls ? 0x1p-31F : 0x1p-32F;
        const SimulationBox<float> box{{unit * columns, unit * rows}, {}, 0};  // cells are 1 wide
        const auto near = [&](int a, int b) { return box.distance_squared(particles[a], particles[b]) < 0.999F; };

        std::vector<std::int32_t> heads(2 * columns * rows);
        std::vector<std::int32_t> nexts(2 * count);
        const CellList<float> cells{columns, rows, walls, {2, count, 1, 1}, View(heads.data()), View(nexts.data())};
        std::vector<std::pair<int, int>> found;
        cells.each_pair(HostTeam(0), cells.groups[0], particles.data(), [&](int a, int b) {
            if (near(a, b)) found.emplace_back(a, b);
        });
        std::vector<std::pair<int, int>> expected;
        for (int a = 0; a < 2 * count; ++a) {
            for (int b = a + 1; b < (a / count + 1) * count; ++b) {
                if (near(a, b)) expected.emplace_back(a, b);
            }
        }
        std::sort(found.begin(), found.end());
        EXPECT_EQ(found, expected);
        EXPECT_GT(expected.size(), 100);
        EXPECT_THAT(heads, testing::Each(0));
    }
}

TEST_P(ReceptorLists, ConstructedClustersAreCounted) {
    VIVACE_NEEDS_SHARED();
    const TextTable table(test::shared_folder() / "data/receptors/handmade_clusters.csv");
    std::vector<Placed> given;
    std::array<int, 3> counts{};
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const auto species = static_cast<int>(std::string("MDL").find(table.text(row, 0)));
        given.push_back({{table.number(row, 1), table.number(row, 2)}, species, table.number(row, 3) * degree});
        ++counts[species];
    }
    for (const System& system : {gated_system(200, counts[0], counts[1], counts[2]),
                                 patchy_system(200, counts[0], counts[1], counts[2], 10)}) {
        const auto ensemble = Ensemble::make(system, automatic_method(system), {}, device());
        ensemble->place(0, starting_poses(system, given, 1, 0));
        const std::vector<std::int64_t> row = ensemble->count();
        const CountLayout layout = ensemble->layout();
        EXPECT_EQ(row[CountLayout::bonds], 30);
        EXPECT_THAT(std::vector(&row[layout.size(1)], &row[layout.size(13)] + 1),
                    testing::ElementsAre(8, 1, 3, 2, 0, 1, 0, 0, 0, 0, 0, 1, 0));
        EXPECT_EQ(row[CountLayout::largest], 12);
        EXPECT_EQ(row[layout.motif(0)], 10);
        EXPECT_EQ(row[layout.holding(0)], 4);

        const Configuration configuration(system, ensemble->poses(0));  // its smallest cluster lies across the corner
        const Vec2 center = system.membrane.inside(configuration.clusters.back().center);
        EXPECT_NEAR(center.x, 0.12132, 1e-4);
        EXPECT_NEAR(center.y, 0.12132, 1e-4);
    }
}

/// Dense, with wide sites, so that one cluster holds most particles.
System gel(int each, Boundary boundary) {
    System system = patchy_system(std::sqrt(each * 135.0), 0, each, each, 14);
    system.membrane.boundary = boundary;
    for (Rule& rule : system.rules) rule = {rule.name, rule.kinds, 8, 5, 59 * degree};
    return system;
}

TEST_P(ReceptorLists, TheClustersOfAGelEqualAWalkAlongItsBonds) {
    const System system = gel(600, Boundary::periodic);
    Trial trial(system, automatic_method(system), 1, context(), Ensemble::Teaming::together);
    trial.sample(10, 10, 1);
    const Configuration configuration(system, trial.poses());
    EXPECT_EQ(trial.bonds(), configuration.bonds.size());
    EXPECT_EQ(trial.mean(CountLayout::clusters), configuration.clusters.size());
    EXPECT_EQ(trial.mean(CountLayout::largest), configuration.clusters[0].members.size());
    EXPECT_GT(configuration.clusters[0].members.size(), 600);
}

std::vector<double> numbers_of(const Trial& trial) {
    std::vector<double> numbers{double(trial.tally.fine_steps), double(trial.tally.leaps), double(trial.tally.misses),
                                double(trial.tally.clamps)};
    for (const Pose& pose : trial.poses()) numbers.insert(numbers.end(), {pose.x, pose.y, pose.angle});
    for (const CountHistory::Column& column : trial.record.columns()) numbers.push_back(trial.mean(column.place));
    return numbers;
}

TEST_P(ReceptorLists, NoBitDependsOnTheDeviceTheThreadsOrTheRanks) {
    for (const auto& [system, scheme, precision, end] :
         {std::tuple{gated_system(2000, 30, 200, 200), Scheme::multirate, Precision::single, 20.5},
          {gated_system(500, 10, 40, 40), Scheme::plain, Precision::full, 2.0},
          {patchy_system(900, 20, 90, 90, 12), Scheme::multirate, Precision::full, 9.0},
          {gel(120, Boundary::reflecting), Scheme::multirate, Precision::single, 0.5}}) {
        Method method = automatic_method(system, 0, Integrator::leimkuhler_matthews, scheme);
        method.precision = precision;
        const std::vector<double> expected = numbers_of(Trial(system, method, 5, plain_context()).sample(end, end, 1));
        for (const auto teaming : {Ensemble::Teaming::apart, Ensemble::Teaming::together}) {
            Context parallel = context();
            if (!device().is_gpu() && parallel.ranks.size() == 1) parallel.device = Device::cpu(2);
            EXPECT_THAT(numbers_of(Trial(system, method, 5, parallel, teaming).sample(end, end, 1)),
                        testing::Pointwise(testing::NanSensitiveDoubleNear(0), expected));
        }
    }
}

TEST_P(ReceptorLists, SpeciesThatAreAbsentChangeNoBit) {
    const System few = patchy_system(120, 8, 20, 20, 12);
    System many = few;  // whose tables are too long to be looked up by a shuffle
    for (int i = 0; i < 20; ++i) {
        many.species.push_back({"absent", 0, 1, 5, 5, 1, {{4 + i, 0}}});
        many.site_kinds.emplace_back("unused");
    }
    const auto numbers = [&](const System& system) {
        return numbers_of(Trial(system, automatic_method(system), 3, context()).sample(20, 20, 1));
    };
    EXPECT_EQ(numbers(few), numbers(many));
}

TEST_P(ReceptorLists, ListsGrowWhenParticlesStartInOneCorner) {
    const System system = patchy_system(3000, 0, 200, 200, 10);
    const Method method = automatic_method(system);
    std::vector<Pose> packed(400);
    for (int i = 0; i < 400; ++i) packed[i] = {{6.5 * (i % 20), 6.5 * (i - i % 20) / 20}, 1.0 * i};
    const auto ensemble = Ensemble::make(system, method, {}, device());
    std::array<std::vector<std::int64_t>, 2> counts;
    for (auto& row : counts) {  // the second time, there is room from the start
        ensemble->place(0, packed);
        EXPECT_EQ(ensemble->advance(0, 100).fine_steps, 400 * 100);
        row = ensemble->count();
    }
    EXPECT_EQ(counts[0], counts[1]);
}

TEST_P(ReceptorLists, RandomNumbersDoNotRepeatAfterFourBillionSteps) {
    const System system = gated_system(24, 0, 1, 1);
    const auto after = [&](std::int64_t first) {
        const auto ensemble = Ensemble::make(system, automatic_method(system), {}, device());
        ensemble->place(0, starting_poses(system, {}, 1, 0));
        ensemble->advance(first, first + 100);
        return ensemble->poses(0)[0].x;
    };
    EXPECT_EQ(after(5), after(5));
    EXPECT_NE(after(5), after(5 + (std::int64_t{1} << 32)));
}

TEST_P(ReceptorLists, MissesAreCountedAtEveryLevelAndClampsToo) {
    const System system = gated_system(1000, 8, 112, 120);
    for (const int levels : {1, 3}) {
        Method method = automatic_method(system);
        method.levels = levels;
        Trial careful(system, method, 3, context());
        careful.run_to(200);
        EXPECT_EQ(careful.tally.misses + careful.tally.clamps, 0);
        method.safety = 1;
        Trial careless(system, method, 3, context());
        careless.run_to(200);
        EXPECT_GT(careless.tally.misses, 100);
    }
    const System pair = gated_system(100, 0, 1, 1);
    const auto ensemble = Ensemble::make(pair, automatic_method(pair), {}, device());
    ensemble->place(0, std::vector<Pose>{{{50, 50}, 0}, {{52, 50}, 0}});
    EXPECT_EQ(ensemble->advance(0, 1).clamps, 1);
    EXPECT_NEAR(ensemble->poses(0)[1].x, 52.6, 0.11);
}

VIVACE_ON_EVERY_BACKEND(ReceptorLists);

}  // namespace
}  // namespace vivace::receptors
