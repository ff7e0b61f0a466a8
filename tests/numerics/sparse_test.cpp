#include <numbers>

#include "support.hpp"
#include "vivace/numerics/sparse/groups.hpp"
#include "vivace/numerics/sparse/sparse_solver.hpp"

namespace vivace {
namespace {

/// The five-point Laplacian on a square of n x n points, with zero around it.
SparseMatrix five_point_laplacian(int n, Device device) {
    const auto assemble = [n](std::size_t row, SparseMatrix::Builder& builder) {
        const auto i = static_cast<int>(row);
        builder.add(i, 4);
        if (i % n > 0) builder.add(i - 1, -1);
        if (i % n < n - 1) builder.add(i + 1, -1);
        if (i >= n) builder.add(i - n, -1);
        if (i < n * (n - 1)) builder.add(i + n, -1);
    };
    return {device, static_cast<std::size_t>(n * n), assemble};
}

TEST(SparseGroups, HoldTheirValuesInTheOrderOfTheItemsOnAnyThreads) {
    constexpr std::size_t items = 100'003;
    constexpr std::size_t keys = 5000;
    const auto pairs_of = [](std::size_t item, const auto& add) {
        add(item / 30, item);
        if (item > items / 2 && item % 3 == 0) add(item * 7919 % (keys - 1), item + 1);
    };
    std::vector<std::vector<std::size_t>> expected(keys);
    for (std::size_t item = 0; item < items; ++item)
        pairs_of(item, [&](std::size_t key, std::size_t value) { expected[key].push_back(value); });
    for (const int threads : {1, 3}) {
        const Groups<std::size_t> groups(Device::cpu(threads), items, keys, pairs_of);
        for (std::size_t key = 0; key < keys; ++key) ASSERT_TRUE(std::ranges::equal(groups[key], expected[key]));
    }
}

using SparseSolves = test::BackendTest;

TEST_P(SparseSolves, FindAnEigenvectorInIterationsThatHardlyGrow) {
    for (const int n : {1, 20, 160}) {
        const double angle = std::numbers::pi / (n + 1);
        std::vector<double> mode;
        for (int y = 1; y <= n; ++y) {
            for (int x = 1; x <= n; ++x) mode.push_back(std::sin(angle * x) * std::sin(angle * y));
        }
        const auto [x, outcome] = SparseSolver(five_point_laplacian(n, device()), device()).solve(mode, 1e-10);
        EXPECT_TRUE(outcome.converged);
        EXPECT_LT(outcome.iterations, 30) << n;
        for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR((4 - 4 * std::cos(angle)) * x[i], mode[i], 1e-9);
    }
}

TEST_P(SparseSolves, GiveTheSameBitsOnAnyDeviceAndThreads) {
    const auto solve_on = [](Device device) {
        return SparseSolver(five_point_laplacian(100, device), device).solve(std::vector<double>(10'000, 1), 1e-8).x;
    };
    const std::vector<double> plain = solve_on(Device::cpu());
    EXPECT_TRUE(solve_on(device()) == plain);
    EXPECT_TRUE(solve_on(Device::cpu(3)) == plain);
}

TEST_P(SparseSolves, SayWhenThereIsNoAnswer) {
    SparseSolver solver(five_point_laplacian(2, device()), device());
    EXPECT_FALSE(solver.solve({1, NAN, 0, 0}, 1e-8).outcome.converged);
    EXPECT_EQ(solver.solve({0, 0, 0, 0}, 1e-8).x, std::vector<double>(4));
}

VIVACE_ON_EVERY_BACKEND(SparseSolves);

}  // namespace
}  // namespace vivace
