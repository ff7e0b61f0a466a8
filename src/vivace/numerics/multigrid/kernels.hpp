#pragma once

// The multigrid's work as one kernel for each half sweep and transfer: for flat grids and the smallest levels.

#include "vivace/numerics/multigrid/stencil.hpp"

namespace vivace::multigrid {

inline constexpr int sweeps = 2;  ///< before the coarse correction, and again after it

/// Half a Gauss-Seidel sweep.
template <class Real, int K> struct Relax {
    using Lane = Real;
    static constexpr bool hot = true;
    Equations<Real, K> equations;
    int color;

    template <int N> VIVACE_INLINE std::array<Batch<Real, N>, K> operator()(const Voxels<Real, N>& at) const {
        return equations.relaxed(equations.stencil(at));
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
        const auto mean = fine.voxels.template mean<K>(
            at, [&](const auto& child) { return fine.balance(fine.stencil(child)).residual; });
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            at.set(source[k], mean[k]);
            at.set(correction[k], 0);
        }
    }
};

template <class Real, int K> struct Clear {
    using Lane = Real;
    std::array<View<Real>, K> unknown;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) at.set(unknown[k], 0);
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
        const auto s = equations.stencil(at);
        return sizes(s, equations.balance(s));
    }
    template <class V, class Balance>
    VIVACE_INLINE static Terms<V, 0, 3> sizes(const Stencil<V, K>& s, const Balance& balance) {
        const auto& value = s.value;
        const auto& [residual, diagonal] = balance;
        if constexpr (K == 1) {
            return {{}, {abs(residual[0]), abs(s.source[0]), abs(diagonal[0] * value[0])}};
        } else {
            const auto terms = (1 + diagonal[0]) * abs(value[1]) + (1 + diagonal[1]) * abs(value[0]);
            return {{}, {abs(residual[0]) + abs(residual[1]), 0, terms}};
        }
    }
};

template <int N>
VIVACE_INLINE void set_single(const Voxels<double, N>& at, View<float> field, const Batch<double, N>& value) {
    const View<float> row(field.data() + at.index);
    if (N == 1 || at.all_active) return store(row, Lanes<N>{0}, convert<float>(value));
    store_where(at.active, row, Lanes<N>{0}, convert<float>(value));
}

/// Measures the residual, and stores a multiple of it in single precision.
template <int K> struct Defect {
    using Lane = double;
    static constexpr bool hot = true;
    MeasureResidual<double, K> measure;
    double scale;
    std::array<View<float>, K> defect;

    template <int N> VIVACE_INLINE Terms<Batch<double, N>, 0, 3> operator()(const Voxels<double, N>& at) const {
        const auto s = measure.equations.stencil(at);
        const auto balance = measure.equations.balance(s);
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            const auto scaled = scale * balance.residual[k];
            set_single(at, defect[k], select(abs(scaled) < 1e-18, Batch<double, N>(0), scaled));  // no denormals
        }
        return measure.sizes(s, balance);
    }
};

struct Narrow {
    using Lane = double;
    View<const double> wide;
    View<float> narrow;

    template <int N> VIVACE_INLINE void operator()(const Voxels<double, N>& at) const {
        set_single(at, narrow, select(abs(at(wide)) < 1e-24, Batch<double, N>(0), at(wide)));
    }
};

/// Adds a multiple of a correction in single precision.
template <int K> struct Widen {
    using Lane = double;
    std::array<View<float>, K> correction;
    double scale;
    std::array<View<double>, K> unknown;

    template <int N> VIVACE_INLINE void operator()(const Voxels<double, N>& at) const {
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            const auto change = convert<double>(load(View<const float>(correction[k].data() + at.index), Lanes<N>{0}));
            at.set(unknown[k], flushed(at(unknown[k]) + scale * change));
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
    bool from_zero;

    template <class Team> VIVACE_INLINE void operator()(const Team& team) const {
        const auto on = [&](int level, const auto& kernel) {
            const Layout& layout = levels[level].voxels.fine;
            team.for_each(layout, Box{{}, layout.cells}, kernel);
        };
        const auto smooth = [&](int level, int halves) {
            for (int half = 0; half < halves; ++half) on(level, Relax<Real, K>{levels[level], half % 2});
        };
        if (from_zero) on(0, Clear<Real, K>{levels[0].unknown});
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
