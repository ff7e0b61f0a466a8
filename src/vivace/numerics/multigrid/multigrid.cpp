#include "vivace/numerics/multigrid/multigrid.hpp"

#include "vivace/numerics/multigrid/cycles.hpp"

namespace vivace {
namespace multigrid {
namespace {

/// The largest residual, source, and term whose rounding is in the residual.
using Sizes = Totals<0, 3>;

/// Cycles on the unknown itself.
template <int K> class Direct {
public:
    Direct(Levels& levels, Grid<float>& grid, const Equations<float, K>& equations, const Medium& medium)
        : grid_(grid), equations_(equations), cycles_(levels, equations, medium) {}

    Sizes measure() {
        grid_.exchange({{equations_.unknown.begin(), equations_.unknown.end()}});
        return grid_.reduce(MeasureResidual<float, K>{equations_});
    }

    /// A cycle gains two digits at the very most, so there is no use in measuring after each.
    static int cycles_for(double digits, bool /*is_first*/) {
        return static_cast<int>(std::clamp(digits / 2, 1.0, 4.0));
    }

    void improve(int cycles, bool full_start, bool light) { cycles_.run(cycles, full_start, light); }

private:
    Grid<float>& grid_;
    Equations<float, K> equations_;
    Cycles<K> cycles_;
};

/// Cycles in single precision on the residual of an unknown in double precision.
template <int K> class Refinement {
public:
    Refinement(Levels& levels, Grid<double>& grid, const Equations<double, K>& equations, const Medium& medium)
        : grid_(grid), equations_(equations), cycles_(levels, narrowed(levels.grid(0)), medium) {}

    /// Also stores the residual, times a power of two that brings it well within the range of a float.
    Sizes measure() {
        constexpr int best_exponent = 20;
        grid_.exchange({{equations_.unknown.begin(), equations_.unknown.end()}});
        const auto store_residual = [&] { return grid_.reduce(Defect<K>{{equations_}, scale_, defect_}); };
        const Sizes sizes = store_residual();
        if (std::isnormal(sizes.high(0))) {
            const int exponent = std::ilogb(sizes.high(0));
            if (std::abs(exponent + std::ilogb(scale_) - best_exponent) > 36) {
                scale_ = std::ldexp(1.0, std::min(best_exponent - exponent, 1000));
                store_residual();
            }
        }
        is_measured_ = true;
        return sizes;
    }

    /// A round costs as much as a cycle, and rounding errors end its gains after four or five digits; sooner in the
    /// first, whose correction is large and smooth.
    static int cycles_for(double digits, bool is_first) {
        constexpr double digits_a_cycle = 1.3;
        return static_cast<int>(std::clamp(std::ceil(digits / digits_a_cycle), 1.0, is_first ? 3.0 : 4.0));
    }

    void improve(int cycles, bool full_start, bool light) {
        for (int done = 0; done < cycles; done += 4) {
            if (!is_measured_) measure();
            is_measured_ = false;
            cycles_.restart();
            cycles_.run(std::min(cycles - done, 4), full_start && done == 0, light);
            grid_.for_each(Widen<K>{correction_, 1 / scale_, equations_.unknown});
        }
    }

private:
    Equations<float, K> narrowed(Grid<float>& single) {
        const auto new_field = [&]() -> View<float> { return fields_.emplace_back(single.scratch()); };
        const auto copy_of = [&](View<const double> field) {
            const View<float> copy = field.data() != nullptr ? new_field() : View<float>();
            if (copy.data() != nullptr) grid_.for_each_face(Narrow{field, copy});
            return copy;
        };
        Equations<float, K> narrow{};
        for (int k = 0; k < K; ++k) {
            narrow.unknown[k] = correction_[k] = new_field();
            narrow.source[k] = defect_[k] = new_field();
        }
        for (int axis = 0; axis < 3; ++axis) narrow.faces[axis] = copy_of(equations_.faces[axis]);
        narrow.absorption = copy_of(equations_.absorption);
        narrow.stabilizer = static_cast<float>(equations_.stabilizer);
        narrow.stiffness = static_cast<float>(equations_.stiffness);
        return narrow;
    }

    Grid<double>& grid_;
    Equations<double, K> equations_;
    std::vector<GridField<float>> fields_;
    std::array<View<float>, K> defect_, correction_;
    double scale_ = 0x1p20;
    bool is_measured_ = false;
    Cycles<K> cycles_;  // last, since making it fills the members above
};

template <class Real, int K>
Convergence converge(Levels& levels, Grid<Real>& grid, Equations<Real, K> equations, const Medium& medium,
                     const Stopping& stopping) {
    constexpr bool is_single = std::is_same_v<Real, float>;
    constexpr double rounding = 4 * std::numeric_limits<Real>::epsilon();
    constexpr double nothing = is_single ? 1e-12 : 1e-30;
    medium.place(equations, grid);
    std::conditional_t<is_single, Direct<K>, Refinement<K>> solver(levels, grid, equations, medium);
    if (!stopping.tolerance) {
        solver.improve(stopping.cycles, stopping.full_start, stopping.light);
        return {stopping.cycles};
    }
    Sizes now = solver.measure();
    const double scale = std::max({nothing, now.high(0), now.high(1)});
    const auto excess = [&] {
        return now.high(0) / std::max({*stopping.tolerance * scale, rounding * now.high(2), nothing});
    };
    Convergence result;
    do {
        const bool is_first = result.cycles == 0;
        const double digits = excess() > 1 ? std::log10(excess()) : 0;
        const int cycles = std::min(solver.cycles_for(digits, is_first), stopping.cycles - result.cycles);
        solver.improve(cycles, is_first && stopping.full_start, stopping.light);
        result.cycles += cycles;
        now = solver.measure();
        result.residual = now.high(0) / scale;
        result.failed = !std::isfinite(result.residual) || excess() > 1;
    } while (result.failed && std::isfinite(result.residual) && result.cycles < stopping.cycles);
    return result;
}

}  // namespace
}  // namespace multigrid

template <class Real>
Multigrid<Real>::Multigrid(Grid<Real>& grid) : grid_(&grid), levels_(std::make_shared<multigrid::Levels>(grid)) {}

template <class Real> Convergence Multigrid<Real>::solve(const ScalarProblem<Real>& problem, const Stopping& stopping) {
    multigrid::Equations<Real, 1> equations{};
    equations.unknown = {problem.unknown};
    equations.source = {problem.source};
    equations.faces = problem.faces;
    equations.absorption = problem.absorption;
    equations.wall_value = Real(problem.wall_value);
    return multigrid::converge(*levels_, *grid_, equations, {problem.conductivity, problem.fixed}, stopping);
}

template <class Real> Convergence Multigrid<Real>::solve(const PhaseProblem<Real>& problem, const Stopping& stopping) {
    multigrid::Equations<Real, 2> equations{};
    equations.unknown = {problem.change, problem.potential};
    equations.source[1] = problem.source;
    equations.faces = problem.mobility;
    equations.stabilizer = Real(problem.stabilizer);
    equations.stiffness = Real(problem.stiffness);
    return multigrid::converge(*levels_, *grid_, equations, {}, stopping);
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace vivace
