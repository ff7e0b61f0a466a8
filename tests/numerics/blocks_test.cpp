#include <numbers>

#include "support.hpp"
#include "vivace/numerics/blocks/fas.hpp"
#include "vivace/numerics/blocks/regrid.hpp"

namespace vivace::test {
namespace {

using Blocks = BackendTest;

/// The least tree whose finest level holds a box.
BlockTree tree_around(int dimensions, const Int3& cells, int finest, const Box& box) {
    const BlockTree bare(dimensions, cells, finest);
    std::vector<BlockTree::Id> wanted;
    bare.cover(finest, box, wanted);
    return bare.with(wanted);
}

/// Calls `visit(center, volume, value)` on this rank's leaves.
template <class Visit> void each_value(BlockGrid<double>& grid, const GridField<double>& field, const Visit& visit) {
    const std::vector<double> values = grid.download(field);
    const std::vector<std::uint64_t> ids = grid.ids();
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const auto level = static_cast<int>(ids[i] / grid.whole().size());
        const Int3 voxel = grid.tree().whole(level).voxel(ids[i] % grid.whole().size());
        visit(grid.center_of(level, voxel), std::pow(grid.spacing(level), grid.dimensions()), values[i]);
    }
}

TEST(BlockTrees, BlocksThatTouchAreAtMostOneLevelApart) {
    const BlockTree tree = tree_around(3, {256, 208, 144}, 4, {{127, 100, 0}, {129, 101, 1}});
    EXPECT_EQ(tree.size() - tree.first_of(4), 2);
    for (int block = tree.first_of(1); block < tree.size(); ++block) {
        std::vector<BlockTree::Id> around;
        tree.cover(tree.level(block) - 1, halved(tree.box(block).grown(1)), around);
        for (const BlockTree::Id id : around) EXPECT_GE(tree.find(id), 0);
    }
}

TEST_P(Blocks, ASolveAcrossLevelsIsOfSecondOrder) {
    using std::numbers::pi;
    for (const int dimensions : {2, 3}) {
        const auto exact = [&](const Vec3& p) {
            return std::sin(pi * p[0]) * std::sin(pi * p[1]) * (dimensions == 3 ? std::sin(pi * p[2]) : 1);
        };
        const auto error_on = [&](int n) {
            const Box fine{{n / 4, 0, 0}, {n / 2, n / 4, n / 4}};
            BlockGrid<double> grid(device(), world(), tree_around(dimensions, {n, n, dimensions == 3 ? n : 1}, 2, fine),
                                   1.0 / n);
            const auto [source] =
                grid.fields_of<1>([&](const Vec3& p) { return std::array{dimensions * square(pi) * exact(p)}; });
            GridField<double> unknown = grid.zeros();
            ScalarProblem<double> problem{unknown, source};
            for (int axis = 0; axis < dimensions; ++axis) problem.fixed[axis] = {true, true};
            const Convergence convergence = Fas<double>(grid).solve(problem, {.tolerance = 1e-8});
            EXPECT_FALSE(convergence.failed);
            EXPECT_LE(convergence.cycles, 14);
            Extent errors;
            each_value(grid, unknown, [&](const Vec3& p, double, double value) { errors += value - exact(p); });
            errors = all_sum(world(), errors);
            return std::max(errors.high, -errors.low);
        };
        const double coarse = error_on(64);
        EXPECT_LT(coarse, 6e-3);
        EXPECT_GT(coarse / error_on(128), 3.2);  // the largest error nears the full 4 slowly in 2-D: 3.6 at 1024
    }
}

TEST_P(Blocks, RegriddingKeepsIntegralsAndBounds) {
    const Int3 cells{104, 72, 1};
    BlockGrid<double> from(device(), world(), tree_around(2, cells, 3, {{0, 0, 0}, {20, 20, 1}}), 0.1);
    BlockGrid<double> to(device(), world(), tree_around(2, cells, 3, {{70, 40, 0}, {104, 60, 1}}), 0.1);
    auto shares = from.fields_of<2>([](const Vec3& p) {
        const double both = std::clamp(0.5 + std::sin(p[0]) * std::cos(2 * p[1]), 0.0, 1.0);
        return p[0] + p[1] < 12 ? std::array{both, 0.0} : std::array{0.3 * both, 0.7 * both};
    });
    const auto integral = [](BlockGrid<double>& grid, const GridField<double>& field) {
        ExactSum sum;
        each_value(grid, field, [&](const Vec3&, double volume, double value) { sum += ExactSum(volume * value); });
        return all_sum(world(), sum).value();
    };
    const std::array before{integral(from, shares[0]), integral(from, shares[1])};
    Regridding<double>(from, to).move({shares.data(), shares.data() + 1});
    EXPECT_NEAR(integral(to, shares[0]), before[0], 1e-12);
    EXPECT_NEAR(integral(to, shares[1]), before[1], 1e-12);
    const std::vector<double> first = to.download(shares[0]);
    const std::vector<double> second = to.download(shares[1]);
    Extent extent;
    for (std::size_t i = 0; i < first.size(); ++i) ((extent += first[i]) += second[i]) += first[i] + second[i];
    EXPECT_GT(extent.low, -1e-15);
    EXPECT_LT(extent.high, 1 + 1e-15);
}

VIVACE_ON_EVERY_BACKEND(Blocks);

}  // namespace
}  // namespace vivace::test
