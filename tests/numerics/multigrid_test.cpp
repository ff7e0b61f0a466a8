#include "vivace/numerics/multigrid/multigrid.hpp"

#include "support.hpp"
#include "vivace/numerics/multigrid/manufactured.hpp"

namespace vivace::test {
namespace {

using Multigrids = BackendTest;

struct Shape {
    int dimensions;
    Int3 cells;
};

struct Solved {
    Convergence convergence;
    std::vector<double> values;  // at a few hundred voxels, to the last bit
};

double bumpy(const Int3& p) { return std::sin(0.31 * p[0]) * std::cos(0.23 * p[1] + 0.17 * p[2]); }

template <class Real> std::vector<double> samples(const Grid<Real>& grid, const GridField<Real>& field) {
    std::vector<Int3> voxels;
    for (std::size_t i = 0; i < grid.whole().size(); i += grid.whole().size() / 301 + 1)
        voxels.push_back(grid.whole().voxel(i));
    return grid.probe(field, voxels);
}

Solved solve_scalar(const Context& context, const Shape& shape) {
    Grid<double> grid(context.device, context.ranks, shape.dimensions, shape.cells, 0.1);
    GridField<double> unknown = grid.zeros();
    const GridField<double> source = grid.field_of(bumpy);
    const GridField<double> absorption = grid.field_of([](const Int3& p) { return p[0] < 9 ? 5.0 : 0.0; });
    const ScalarProblem<double> problem{
        unknown, source, absorption, {1, 1, 1}, {}, {{{false, true}, {true, false}, {}}}, 0.5};
    const Convergence convergence = Multigrid<double>(grid).solve(problem, {.tolerance = 1e-9, .full_start = true});
    return {convergence, samples(grid, unknown)};
}

/// Blobs with no mobility at all between them.
Solved solve_phase(const Context& context, const Shape& shape) {
    Grid<float> grid(context.device, context.ranks, shape.dimensions, shape.cells, 0.04);
    GridField<float> change = grid.zeros();
    GridField<float> potential = grid.field_of(bumpy);
    const GridField<float> source = grid.copy_of(potential);
    GridField<float> mobility = grid.field_of([](const Int3& p) { return 0.05 * std::max(bumpy(p), 0.0); });
    grid.exchange({{mobility}});
    const PhaseProblem<float> problem{change, potential, source, {mobility, mobility, mobility}, 0.5, 4e-4};
    const Convergence convergence = Multigrid<float>(grid).solve(problem, {.tolerance = 1e-5});
    return {convergence, samples(grid, potential)};
}

TEST_P(Multigrids, AnySizeConvergesToTheSameBitsOnEveryBackend) {
    for (const Shape& shape : {Shape{1, {77, 1, 1}}, {2, {65, 33, 1}}, {2, {130, 3, 1}}, {3, {50, 37, 61}}}) {
        for (const auto solve : {solve_scalar, solve_phase}) {
            SCOPED_TRACE(shape.cells[0]);
            const Solved solved = solve(context(), shape);
            EXPECT_FALSE(solved.convergence.failed);
            EXPECT_LE(solved.convergence.cycles, shape.dimensions == 1 ? 22 : 14);
            EXPECT_EQ(solved.values, solve(plain_context(), shape).values);
        }
    }
}

TEST_P(Multigrids, SlowSharedCoarseLevelsKeepTheBits) {
    const Shape shape{3, {70, 67, 131}};
    EXPECT_EQ(solve_scalar(context(), shape).values, solve_scalar(plain_context(), shape).values);
    EXPECT_EQ(solve_phase(context(), shape).values, solve_phase(plain_context(), shape).values);
}

TEST_P(Multigrids, AManufacturedSolutionConvergesAtSecondOrder) {
    for (const auto& [cells, error] : {std::pair{16, 3.191e-3}, {32, 8.019e-4}, {64, 2.005e-4}}) {
        Grid<double> grid(device(), world(), 3, {cells, cells, cells}, 1.0 / cells);
        Manufactured manufactured(grid);
        EXPECT_LE(Multigrid<double>(grid).solve(manufactured.problem(), {.tolerance = 1e-8}).cycles, 11);
        EXPECT_NEAR(manufactured.largest_error(), error, 0.01 * error);
    }
}

TEST_P(Multigrids, ANutrientInASphereMatchesTheExactProfile) {
    constexpr double radius = 0.6;
    const double inner = std::sqrt(8000.0 / 170);
    const double outer = std::sqrt(4000.0 / 170);
    const double on_surface = (outer + 1 / radius) / (inner / std::tanh(inner * radius) + outer);
    for (const auto& [cells, allowed] : {std::pair{16, 1.65e-2}, {32, 6.75e-3}, {64, 2.7e-3}}) {
        const double h = 1.92 / cells;
        const auto distance = [&](const Int3& p, double step) {
            return step * std::hypot(p[0] + 0.5, p[1] + 0.5, p[2] + 0.5);
        };
        const auto inside = [&](const Int3& p) {
            if (distance(p, h) > radius + h) return 0.0;
            double share = 0;
            Box{{4 * p[0], 4 * p[1], 4 * p[2]}, {4 * p[0] + 4, 4 * p[1] + 4, 4 * p[2] + 4}}.each(
                [&](const Int3& part) { share += distance(part, h / 4) < radius ? 1.0 / 64 : 0; });
            return share;
        };
        Grid<double> grid(device(), world(), 3, {cells, cells, cells}, h);
        GridField<double> level = grid.zeros();
        const GridField<double> uptake = grid.field_of([&](const Int3& p) { return 4000 * (1 + inside(p)); });
        const GridField<double> supply = grid.field_of([&](const Int3& p) { return 4000 * (1 - inside(p)); });
        Multigrid<double>(grid).solve(ScalarProblem<double>{level, supply, uptake, {170, 170, 170}},
                                      {.tolerance = 1e-7});
        const std::vector<double> levels = grid.download(level);
        double error = 0;
        for (std::size_t i = 0; i < levels.size(); ++i) {
            const double r = distance(grid.own().voxel(i), h);
            const double exact = r < radius
                                     ? on_surface * radius * std::sinh(inner * r) / (r * std::sinh(inner * radius))
                                     : 1 - (1 - on_surface) * radius / r * std::exp(-outer * (r - radius));
            error = std::max(error, std::abs(levels[i] - exact));
        }
        EXPECT_LT(error, allowed);
    }
}

TEST_P(Multigrids, ASingularProblemIsReportedAsFailed) {
    Grid<double> grid(device(), world(), 2, {16, 16, 1}, 1);
    GridField<double> unknown = grid.zeros();
    const GridField<double> source = grid.field_of([](const Int3&) { return 1.0; });
    EXPECT_TRUE(Multigrid<double>(grid).solve(ScalarProblem<double>{unknown, source}, {20, 1e-6}).failed);
}

VIVACE_ON_EVERY_BACKEND(Multigrids);

}  // namespace
}  // namespace vivace::test
