#include "models/proliferation/marrow.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/models/proliferation/branching/observation.hpp"
#include "vivace/models/proliferation/peaks/peak_fit.hpp"

namespace vivace::proliferation {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// Cells for each founder in generations 0 to `last`.
std::vector<double> cells_of(const Population& population, Start start, double time, int last,
                             Resolution resolution = fast_resolution) {
    const PopulationModel model{{population}, {}, start};
    std::vector<double> cells = descendants(model, model, time, last, resolution)[0];
    cells.resize(last + 1);
    return cells;
}

std::vector<double> chances_of(const Law& cycle, Start start, double time, Resolution resolution = fast_resolution) {
    std::vector<double> chances = cells_of({"", 1, cycle}, start, time, 12, resolution);
    for (int g = 0; g <= 12; ++g) chances[g] = std::ldexp(chances[g], -g);
    return chances;
}

TEST(Generations, ExponentialCyclesGivePoisson) {
    std::vector<double> poisson{std::exp(-5)};
    for (int g = 1; g <= 12; ++g) poisson.push_back(poisson.back() * 5 / g);
    EXPECT_THAT(chances_of({Shape::gamma, 48, 48}, Start::birth, 240), Pointwise(DoubleNear(1e-6), poisson));
}

TEST(Generations, AGrowingPopulationGrowsExponentiallyFromTheStart) {
    for (const double time : {0.0, 1.0, 240.0}) {
        EXPECT_NEAR(sum_of(cells_of({"", 1, Law{Shape::gamma, 48, 24}}, Start::growing, time, 40)),
                    std::exp(time * (std::pow(2, 0.25) - 1) / 12), 1e-3);
    }
}

TEST(Generations, AFixedCycleDoublesOnTime) {
    EXPECT_NEAR(sum_of(cells_of({"", 1, Law{Shape::normal, 24, 0}}, Start::birth, 100, 10)), 16, 1e-6);
    EXPECT_NEAR(sum_of(cells_of({"", 1, Law{Shape::normal, 24, 0}}, Start::growing, 100, 10)), std::exp2(100 / 24.0),
                1e-3);
}

TEST(Generations, MatchTheReferenceTable) {
    VIVACE_NEEDS_SHARED();
    const TextTable table(test::shared_folder() / "data/proliferation/reference/generation_probabilities.csv");
    const std::map<std::string, Shape> shapes{
        {"normal", Shape::normal}, {"lognormal", Shape::lognormal}, {"gamma", Shape::gamma}};
    const std::map<std::string, Start> starts{
        {"birth", Start::birth}, {"procell", Start::procell}, {"uniform", Start::uniform}, {"growing", Start::growing}};
    ASSERT_GE(table.rows(), 40);
    for (const auto& [resolution, tolerance] :
         {std::pair{search_resolution, 1e-2}, {fast_resolution, 5e-5}, {reference_resolution, 1e-6}}) {
        double worst = 0;
        for (std::size_t row = 0; row < table.rows(); ++row) {
            const Law law{shapes.at(table.text(row, 0)), table.number(row, 1), table.number(row, 2)};
            const auto chances = chances_of(law, starts.at(table.text(row, 4)), table.number(row, 3), resolution);
            for (int g = 0; g <= 12; ++g) worst = std::max(worst, std::abs(chances[g] - table.number(row, 5 + g)));
        }
        EXPECT_LT(worst, tolerance);
        RecordProperty(fmt::format("worst_{}", resolution.least), fmt::format("{:.2g}", worst));
    }
}

TEST(Generations, TheClosedFormJoinsTheGrid) {
    for (const Start start : {Start::birth, Start::uniform, Start::procell}) {
        for (const double time : {55.0, 240.0}) {
            EXPECT_THAT(chances_of({Shape::normal, 60, 10}, start, time),
                        Pointwise(DoubleNear(1e-6),
                                  chances_of({Shape::normal, 60, 10 + 1e-9}, start, time, reference_resolution)));
        }
    }
}

TEST(Generations, TheGammaSeriesJoinsTheAsymptoticForm) {
    const double sd = 50 / std::sqrt(200);
    EXPECT_THAT(chances_of({Shape::gamma, 50, sd + 1e-10}, Start::birth, 245),
                Pointwise(DoubleNear(1e-9), chances_of({Shape::gamma, 50, sd - 1e-10}, Start::birth, 245)));
}

TEST(Generations, Cyton2) {
    const Population cyton{"",
                           1,
                           Law{Shape::normal, 10, 0},
                           Law{Shape::lognormal, 40, 8},
                           Law{Shape::lognormal, 70, 15},
                           Law{Shape::lognormal, 110, 40}};
    EXPECT_THAT(cells_of(cyton, Start::birth, 96, 5),
                Pointwise(DoubleNear(1e-3), {0.0160, 0.0946, 0.4127, 1.1186, 2.0218, 2.7273}));
}

TEST(ExpectedObservables, WithDeathDecayUnevenPartitionAndAutofluorescence) {
    const Population cells{"", 1, Law{Shape::lognormal, 14, 4}, Law{Shape::lognormal, 45, 15}, {}, {}, 0.004, 0.1};
    EXPECT_THAT(cells_of(cells, Start::birth, 96, 7),
                Pointwise(DoubleNear(1e-3), {0.00427, 0.02144, 0.13474, 0.68664, 2.29201, 3.84737, 2.53662, 0.53938}));

    std::vector<Histogram::Row> rows;  // as measured, so with the background's mean
    for (int i = -600; i <= 600; ++i)
        rows.push_back({200 + 5e4 * std::exp(0.12 * i / 100), std::exp(-square(i / 100.0) / 2)});
    for (const auto& [level, share] : {std::pair{1000, 0.2759}, {2000, 0.6834}, {5000, 0.9381}}) {
        const auto cytometer =
            std::make_shared<Cytometer>(Bins(2, level, 1e6), 0, Autofluorescence{Histogram({{200, 1}}), 80});
        const Observables observables =
            expected_observables({{cells}, {0.5, 0.002, 0.05}}, {Histogram(rows), cytometer, 96}, fast_resolution);
        EXPECT_NEAR(observables.histogram()[0] / observables.cells(), share, 1e-3);
    }
}

TEST(ExpectedObservables, AnUnstainedControlActsLikeItsDistribution) {
    std::vector<Histogram::Row> control;
    for (int i = -500; i <= 500; ++i) control.push_back({200 + 0.8 * i, std::exp(-square(i / 100.0) / 2)});
    const auto histogram = [](const Autofluorescence& background) {
        const auto cytometer = std::make_shared<Cytometer>(Bins(30, 50, 1e4), 100, background);
        return expected_observables(published_marrow(), {Histogram({{5000, 1}}), cytometer, 240}, fast_resolution)
            .histogram();
    };
    EXPECT_THAT(histogram({Histogram(control)}), Pointwise(DoubleNear(0.005), histogram({Histogram({{200, 1}}), 80})));
}

TEST(ExpectedObservables, DaughtersAtTheThresholdVanishButDimFoundersAreCounted) {
    const PopulationModel once{{{"", 1, Law{Shape::normal, 10, 0.1}}}, {}, Start::birth};
    const Histogram founders({{5, 1}, {22, 10}, {22.1, 100}});
    EXPECT_NEAR(expected_observables(once, chased(founders, 5), fast_resolution).cells(), 111, 1e-9);
    EXPECT_NEAR(expected_observables(once, chased(founders, 15), fast_resolution).cells(), 200, 1e-9);
    EXPECT_NEAR(expected_living(once, chased(founders, 15), fast_resolution), 222, 1e-9);
}

TEST(ExpectedObservables, MatchesTheMarrowHistograms) {
    VIVACE_NEEDS_SHARED();
    const TextTable table(test::shared_folder() / "data/proliferation/reference/bm_sfq_histogram.csv");
    for (const auto& [column, start, time, cells] : {std::tuple{"expected_240h_procell", Start::procell, 240, 1120070},
                                                     {"expected_240h_birth", Start::birth, 240, 1529361},
                                                     {"expected_504h_procell", Start::procell, 504, 2412367}}) {
        const Observables observables =
            expected_observables(published_marrow(start), chased(leukemia("t10d_UT1_BM"), time), fast_resolution);
        EXPECT_NEAR(observables.cells(), cells, 1e-4 * cells);
        for (std::size_t b = 0; b < table.rows(); ++b) {
            const double expected = table.number(b, table.column(column));
            EXPECT_NEAR(observables.histogram()[b], expected, 0.1 + 2e-4 * expected) << column << " " << b;
        }
    }
}

TEST(ExpectedObservables, ScoresThePublishedMarrowModels) {
    VIVACE_NEEDS_SHARED();
    const Dilution dilution = chased(leukemia("t10d_UT1_BM"), 240);
    const Observation observed(dilution.cytometer().bins().count(leukemia("t10d_DOX3_BM"), 11), dilution.cytometer());
    const auto distance = [&](const std::vector<Population>& populations) {
        return observed.procell_distance(
            expected_observables({populations, {}, Start::procell}, dilution, fast_resolution).histogram());
    };
    const auto dividing = [](double share, double mean, double sd) {
        return Population{"", share, Law{Shape::normal, mean, sd}};
    };
    EXPECT_NEAR(distance({dividing(1, 46.1, 28.9)}), 18.247, 0.005);
    EXPECT_NEAR(distance({{"", 0.14}, dividing(0.86, 46.0, 26.4)}), 16.187, 0.005);
    EXPECT_NEAR(distance({dividing(0.28, 83.9, 26.6), dividing(0.72, 44.2, 19.5)}), 12.820, 0.005);
    EXPECT_NEAR(distance(published_marrow().populations), 11.774, 0.005);
}

TEST(ProliferationIndices, FollowTheirFormulas) {
    std::vector<double> values;
    for (const auto& index : proliferation_indices({1000, 1000, 2000, 4000})) values.push_back(index.value);
    EXPECT_THAT(values, Pointwise(DoubleNear(1e-12), {60.0, 1.2, 2.0, 3.2, 14.0 / 3}));
}

}  // namespace
}  // namespace vivace::proliferation
