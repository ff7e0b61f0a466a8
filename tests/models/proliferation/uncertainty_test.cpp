#include "vivace/models/proliferation/fit/uncertainty.hpp"

#include "models/proliferation/marrow.hpp"

namespace vivace::proliferation {
namespace {

TEST(Uncertainty, IntervalsCoverTheTruthAsOftenAsTheyClaim) {
    VIVACE_NEEDS_SHARED();
    const Candidate candidate("PQ", {named_populations("PQ", Shape::normal), {}, Start::procell});
    const CubePoint truth{0.14, (46.0 - 30) / 220, (26.4 - 0.01) / 39.99};
    const Dilution dilution = chased(leukemia("t10d_UT1_BM"), 240);
    const std::vector<double> expected =
        expected_observables(candidate.model_at(truth), dilution, fast_resolution).histogram();
    const std::array<std::size_t, 3> shown{0, 2, 3};  // the quiescent share, the mean and the sd, among the free ones
    std::array<std::vector<double>, 3> estimates;
    Columns covariance;
    int covered = 0;
    for (std::uint32_t i = 0; i < 300; ++i) {
        RandomStream random(1, 0, i);
        const std::vector<Sample> samples{
            {"", dilution, Observation(draw_multinomial(50000, expected, random), dilution.cytometer())}};
        Misfit misfit(samples, Measure::deviance, fast_resolution);
        const Minimum best = levenberg_marquardt(misfit.residuals_of(candidate), {0.3, 0.1, 0.5});
        for (std::size_t p = 0; p < 3; ++p)
            estimates[p].push_back(candidate.values_at(best.point)[candidate.free()[shown[p]]]);
        const auto [low, high] = profile_interval(candidate, misfit, best, 0, 1);
        covered += low < 0.14 && 0.14 < high ? 1 : 0;
        covariance = parameter_covariance(candidate, misfit, truth, 1);
    }
    const std::array scatter{0.0072, 0.062, 0.28};
    const std::array fisher{0.0073, 0.063, 0.26};
    for (std::size_t p = 0; p < 3; ++p) {
        EXPECT_NEAR(moments_of(estimates[p]).sd, scatter[p], 0.15 * scatter[p]);
        EXPECT_NEAR(std::sqrt(covariance[shown[p]][shown[p]]), fisher[p], 0.03 * fisher[p]);
    }
    EXPECT_THAT(covered / 3.0, testing::AllOf(testing::Ge(91), testing::Le(98)));
    RecordProperty("covered_of_300", covered);
}

TEST(Uncertainty, CountingAloneGivesANarrowIntervalForTheMarrow) {
    VIVACE_NEEDS_SHARED();
    const Candidate candidate("SFQ", {named_populations("SFQ", Shape::normal), {}, Start::procell});
    const Dilution dilution = chased(leukemia("t10d_UT1_BM"), 240);
    const Cytometer& cytometer = dilution.cytometer();
    const std::vector<Sample> samples{
        {"", dilution, Observation(cytometer.bins().count(leukemia("t10d_DOX3_BM"), 11), cytometer)}};
    Misfit misfit(samples, Measure::deviance, fast_resolution);
    const Minimum best = levenberg_marquardt(misfit.residuals_of(candidate), {0.1, 0.5, 0.1, 0.5, 0.5, 0.5});
    const auto [low, high] = profile_interval(candidate, misfit, best, 0, 1);
    EXPECT_NEAR(low, 0.0405, 0.001);
    EXPECT_NEAR(high, 0.069, 0.001);
}

TEST(Candidates, SharesKeepTheirBoundsAndSumToOne) {
    const Candidate candidate("", {{{"a", {0.1, 0.5}}, {"b", 0.2}, {"c", {0, 1}}, {"d", {0.3, 0.4}}}, {}});
    ASSERT_EQ(candidate.dimensions(), 2);
    for (const CubePoint& point : {CubePoint{0, 0}, CubePoint{1, 1}, CubePoint{0.3, 0.8}, CubePoint{0.9, 0.1}}) {
        const std::vector<Population> found = candidate.model_at(point).populations;
        EXPECT_NEAR(found[0].share + found[1].share + found[2].share + found[3].share, 1, 1e-15);
        EXPECT_EQ(found[1].share, 0.2);
        EXPECT_NEAR(found[3].share, 0.35, 0.05 + 1e-15);
        EXPECT_THAT(candidate.values_at(candidate.point_of(candidate.values_at(point))),
                    testing::Pointwise(testing::DoubleNear(1e-14), candidate.values_at(point)));
    }
    EXPECT_EQ(candidate.holding(0, 0.25).dimensions(), 1);
}

TEST(Candidates, NamesFollowTheOrderOfTheCycles) {
    Candidate candidate("SIFQ", {named_populations("SIFQ", Shape::normal), {}});
    const CubePoint point{0.1, 0.3, 0.1, 0.5, 0.5, 0.9, 0.5, 0.5, 0.5};  // the third population is the slowest
    candidate.order_names(point);
    std::vector<std::string> names;
    for (const Population& population : candidate.model_at(point).populations) names.push_back(population.name);
    EXPECT_THAT(names, testing::ElementsAre("quiescent", "intermediate", "slow", "fast"));
}

}  // namespace
}  // namespace vivace::proliferation
