#include <numbers>

#include "support.hpp"
#include "vivace/numerics/fitting/least_squares.hpp"
#include "vivace/numerics/fitting/swarm.hpp"
#include "vivace/numerics/normal.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// `term(x, next)` is summed over ten dimensions from -reach to reach; the last has no next.
double median_best(double reach, double (*term)(double, const double*)) {
    const auto objective = [&](const std::vector<CubePoint>& swarm) {
        std::vector<double> scores;
        for (CubePoint x : swarm) {
            for (double& side : x) side = Range{-reach, reach}.at(side);
            double& score = scores.emplace_back();
            for (std::size_t d = 0; d < x.size(); ++d) score += term(x[d], d + 1 < x.size() ? &x[d + 1] : nullptr);
        }
        return scores;
    };
    std::vector<double> bests;
    for (std::uint32_t run = 0; run < 101; ++run)
        bests.push_back(search_by_swarm(10, objective, {}, {1, run}).best.value);
    return quantile_of(bests, 0.5);
}

TEST(Swarm, DoesAsWellAsTheOriginalOnStandardFunctions) {
    EXPECT_NEAR(median_best(100, [](double x, const double*) { return x * x; }), 0.021, 0.003);
    EXPECT_NEAR(
        median_best(5.12, [](double x, const double*) { return 10 + x * x - 10 * std::cos(2 * std::numbers::pi * x); }),
        13.95, 3.05);
    const auto rosenbrock = [](double x, const double* next) {
        return next ? 100 * square(*next - x * x) + square(1 - x) : 0;
    };
    EXPECT_NEAR(median_best(2.048, rosenbrock), 7.05, 0.35);
}

TEST(Swarm, RulesGiveTheOriginalSettings) {
    const auto settings = [](const PsoCoefficients& t) {
        return std::vector{t.inertia, t.social, t.cognitive, t.slowest, t.fastest};
    };
    EXPECT_THAT(settings(coefficients_for(-0.5, 0.3)),
                Pointwise(DoubleNear(1e-12), {0.575, 1.5, 1.875, 0.0005, 0.1375}));
    EXPECT_THAT(settings(coefficients_for(0.25, 0.5)),
                Pointwise(DoubleNear(1e-12), {0.425, 1.875, 1.5, 0.00175, 0.14375}));
}

TEST(Swarm, StaysInTheCubeAndAvoidsWhatIsNotANumber) {
    const auto objective = [](const std::vector<CubePoint>& swarm) {
        std::vector<double> scores;
        for (const CubePoint& x : swarm) {
            EXPECT_THAT(x, testing::Each(DoubleNear(0.5, 0.5)));
            scores.push_back(x[0] < 0.5 ? NAN : square(x[0] - 0.7) - x[1]);
        }
        return scores;
    };
    EXPECT_THAT(search_by_swarm(2, objective, {}, {1, 0}).best.point, Pointwise(DoubleNear(0.02), {0.7, 1.0}));
}

TEST(LevenbergMarquardt, FindsAMinimumOnABoundAndOneOnALogScale) {
    const Range rate{1e-6, 1e3, true};
    const Residuals residuals = [&](const CubePoint& x, const CubePoint& /*anchor*/) {
        return std::vector{10 * (x[1] - x[0] * x[0] / 2), 2 - x[0], rate.at(x[2]) / 1e-3 - 1};
    };
    const Minimum found = levenberg_marquardt(residuals, {0.1, 0.9, 0.5});
    EXPECT_EQ(found.point[0], 1);
    EXPECT_NEAR(found.point[1], 0.5, 1e-5);
    EXPECT_NEAR(rate.at(found.point[2]), 1e-3, 1e-7);
}

TEST(Statistics, AProfileEndsAtItsRiseOrAtTheBound) {
    const auto profile = [](double x) { return std::pow(x - 1, 4); };
    EXPECT_NEAR(profile_limit(profile, 1, 10, 0.1, 16), 3, 0.005);
    EXPECT_EQ(profile_limit(profile, 1, 0, 0.1, 16), 0);
}

TEST(Statistics, AMultinomialDrawKeepsItsTotal) {
    RandomStream random(1, 0);
    const std::vector<double> counts = draw_multinomial(1e6, std::vector<double>{0, 1, 0, 3}, random);
    EXPECT_EQ(counts[1] + counts[3], 1e6);
    EXPECT_NEAR(counts[1], 2.5e5, 5 * 433);
}

TEST(Normal, TheCdfAndItsInverseHoldTheirErrors) {
    for (int i = -3000; i <= 800; ++i) {
        const double z = i / 100.0;
        const double p = std::erfc(-z / std::numbers::sqrt2) / 2;
        EXPECT_NEAR(normal_cdf(z), p, 3e-13 * p);
        if (std::abs(z) > 5.29) continue;
        EXPECT_NEAR(normal_quantile(Batch<double, 1>(p))[0], z, 1e-9);
        if (z < 1) {
            EXPECT_NEAR(normal_quantile(Batch<float, 1>(p))[0], z, 1e-5);
        }
    }
}

}  // namespace
}  // namespace vivace
