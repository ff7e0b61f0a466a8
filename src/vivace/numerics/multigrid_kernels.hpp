#pragma once

#include "vivace/numerics/resample.hpp"

namespace vivace::multigrid {

inline constexpr int sweeps = 2;  ///< before the coarse correction, and again after it

/// The weights of a voxel's two neighbors along one axis: 1/(distance x width). The last voxel may be narrow.
template <class Real> struct Couplings { Real regular, first_low, before_last_high, last_low, last_high; };

/// One level's equations for K unknowns: a ScalarProblem, or a PhaseProblem.
template <class Real, int K> struct Equations {
    Children<Real> voxels;  ///< this level, as the next coarser one sees it
    std::array<Couplings<Real>, 3> couplings;
    std::array<View<Real>, K> unknown;
    std::array<View<const Real>, K> source;
    std::array<View<const Real>, 3> faces;
    View<const Real> absorption;
    Real wall_value, stabilizer, stiffness, overrelaxation;

    template <int N> struct Local { std::array<Batch<Real, N>, K> value, residual, diagonal; };

    /// Residuals are sums of differences, which keeps single precision useful on fine grids.
    template <int N> VIVACE_INLINE Local<N> local(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        Local<N> here;
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            here.value[k] = at(unknown[k]);
            here.residual[k] = source[k].data() != nullptr ? at(source[k]) : V(0);
            here.diagonal[k] = 0;
        }
        const auto couple = [&](int row, int column, int axis, int side, const V& weight) {
            const V difference = at.beside(unknown[column], axis, side, wall_value) - here.value[column];
            here.residual[row] = multiply_add(weight, difference, here.residual[row]);
            here.diagonal[row] += weight;
        };
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const Couplings<Real>& c = couplings[axis];
            const int last = at.last(axis);
            V low = at.where(axis, 0, c.first_low, at.where(axis, last, c.last_low, c.regular));
            V high = at.where(axis, last, c.last_high, at.where(axis, last - 1, c.before_last_high, c.regular));
            if constexpr (K == 2) {
                couple(1, 0, axis, -1, -stiffness * low);
                couple(1, 0, axis, +1, -stiffness * high);
            }
            if (faces[0].data() != nullptr) {
                low *= at(faces[axis]);
                high *= at.shifted(axis, 1)(faces[axis]);
            }
            couple(0, K - 1, axis, -1, low);
            couple(0, K - 1, axis, +1, high);
        }
        if constexpr (K == 2) {
            here.residual[0] -= here.value[0];
            here.residual[1] += stabilizer * here.value[0] - here.value[1];
            here.diagonal[1] = stabilizer - here.diagonal[1];
        } else if (absorption.data() != nullptr) {
            here.residual[0] -= at(absorption) * here.value[0];
            here.diagonal[0] += at(absorption);
        }
        return here;
    }
};

/// Half a Gauss-Seidel sweep.
template <class Real, int K> struct Relax {
    using Lane = Real;
    static constexpr bool hot = true;
    Equations<Real, K> equations;
    int color;

    template <int N> VIVACE_INLINE std::array<Batch<Real, N>, K> operator()(const Voxels<Real, N>& at) const {
        const auto [value, residual, diagonal] = equations.local(at);
        if constexpr (K == 1) {
            const auto step = select(diagonal[0] > 0, equations.overrelaxation / diagonal[0], Batch<Real, N>(0));
            return {flushed(multiply_add(step, residual[0], value[0]))};
        } else {
            // The determinant is at least 1, so zero mobility needs no floor.
            const auto change = (residual[0] - diagonal[0] * residual[1]) * (1 / (1 + diagonal[0] * diagonal[1]));
            return {flushed(value[0] + change), flushed(value[1] + (residual[1] + diagonal[1] * change))};
        }
    }
    template <int N>
    VIVACE_INLINE void commit(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, K>& values) const {
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) at.set(equations.unknown[k], values[k]);
    }
};

/// Makes the fine residual the coarse source. Runs on the coarse level.
template <class Real, int K> struct Restrict {
    using Lane = Real;
    static constexpr bool hot = true;
    Equations<Real, K> fine;
    std::array<View<Real>, K> source, correction;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        const auto mean =
            fine.voxels.template mean<K>(at, [&](const auto& child) { return fine.local(child).residual; });
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            at.set(source[k], mean[k]);
            at.set(correction[k], 0);
        }
    }
};

template <class Real, int K> struct Correct {
    using Lane = Real;
    Layout coarse;
    std::array<View<Real>, K> correction, unknown;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) at.set(unknown[k], at(unknown[k]) + of_parent<Real>(at, coarse, correction[k]));
    }
};

/// Runs on the coarse level's faces.
template <class Real> struct AverageFaces {
    using Lane = Real;
    Children<Real> children;
    std::array<View<const Real>, 3> fine;
    std::array<View<Real>, 3> coarse;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const auto face = [&](const auto& child) {  // along an odd length, the high wall comes one voxel early
                const int beyond = child.last(axis) + 2;
                return std::array{child.where(axis, beyond, child.shifted(axis, -1)(fine[axis]), child(fine[axis]))};
            };
            at.set(coarse[axis], children.template mean<1>(at, face, axis)[0]);
        }
    }
};

/// The largest residual, source, and term whose rounding is in the residual.
template <class Real, int K> struct MeasureResidual {
    using Lane = Real;
    static constexpr bool hot = true;
    Equations<Real, K> equations;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 0, 3> operator()(const Voxels<Real, N>& at) const {
        const auto [value, residual, diagonal] = equations.local(at);
        if constexpr (K == 1) {
            const auto source = equations.source[0].data() != nullptr ? at(equations.source[0]) : Batch<Real, N>(0);
            return {{}, {abs(residual[0]), abs(source), abs(diagonal[0] * value[0])}};
        } else {
            const auto terms = (1 + diagonal[0]) * abs(value[1]) + (1 + diagonal[1]) * abs(value[0]);
            return {{}, {abs(residual[0]) + abs(residual[1]), 0, terms}};
        }
    }
};

/// A whole V-cycle over the smallest levels, where a GPU would spend its time on launching.
template <class Real, int K> struct SmallCycle {
    static constexpr int most_levels = 7;
    static constexpr std::size_t most_voxels = 4096;
    std::array<Equations<Real, K>, most_levels> levels;
    std::array<std::array<View<Real>, K>, most_levels> sources;
    int count;

    template <class Team> VIVACE_INLINE void operator()(const Team& team) const {
        const auto on = [&](int level, const auto& kernel) {
            const Layout& layout = levels[level].voxels.fine;
            team.for_each(layout, Box{{}, layout.cells}, kernel);
        };
        const auto smooth = [&](int level, int halves) {
            for (int half = 0; half < halves; ++half) on(level, Relax<Real, K>{levels[level], half % 2});
        };
        for (int level = 0; level + 1 < count; ++level) {
            smooth(level, 2 * sweeps);
            on(level + 1, Restrict<Real, K>{levels[level], sources[level + 1], levels[level + 1].unknown});
        }
        smooth(count - 1, 1);
        for (int level = count - 2; level >= 0; --level) {
            on(level,
               Correct<Real, K>{levels[level + 1].voxels.fine, levels[level + 1].unknown, levels[level].unknown});
            smooth(level, 2 * sweeps);
        }
    }
};

}  // namespace vivace::multigrid
