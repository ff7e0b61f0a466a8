#pragma once

#include <numbers>

#include "vivace/numerics/multigrid/multigrid.hpp"

namespace vivace {

/// A problem with a known answer, for tests and benchmarks: -div((1 + x + y + z) grad u) = f on the unit cube,
/// where u = sin(pi x) sin(pi y) sin(pi z).
class Manufactured {
public:
    explicit Manufactured(Grid<double>& grid) : grid_(grid), unknown_(grid.zeros()), faces_(grid.scratch_vector()) {
        const double h = grid.spacing();
        source_ = grid.field_of([&](const Int3& p) {
            double slopes = 0;
            for (int axis = 0; axis < 3; ++axis) slopes += exact(p) * pi / std::tan(pi * h * (p[axis] + 0.5));
            return 3 * pi * pi * (1 + h * (p[0] + p[1] + p[2] + 1.5)) * exact(p) - slopes;
        });
        std::vector<double> conductivity(source_.buffer().size());
        grid.with_high_faces(grid.own()).each([&](const Int3& p) {
            conductivity[grid.layout().index(p)] = 1 + h * (p[0] + p[1] + p[2] + 1);
        });
        for (GridField<double>& face : faces_) face.buffer().upload(conductivity);
    }

    /// With a first guess of zero.
    ScalarProblem<double> problem() {
        unknown_.buffer().zero();
        return {unknown_, source_, {}, {1, 1, 1}, faces_, {{{true, true}, {true, true}, {true, true}}}};
    }

    double largest_error() const {
        const std::vector<double> values = grid_.download(unknown_);
        Extent error;
        for (std::size_t i = 0; i < values.size(); ++i) error += std::abs(values[i] - exact(grid_.own().voxel(i)));
        return all_sum(grid_.ranks(), error).high;
    }

private:
    static constexpr double pi = std::numbers::pi;

    double exact(const Int3& p) const {
        const auto wave = [&](int axis) { return std::sin(pi * grid_.spacing() * (p[axis] + 0.5)); };
        return wave(0) * wave(1) * wave(2);
    }

    Grid<double>& grid_;
    GridField<double> unknown_, source_;
    GridVector<double> faces_;
};

}  // namespace vivace
