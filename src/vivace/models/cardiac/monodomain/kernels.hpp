#pragma once

// The kernels beside the main one in lazy_step.hpp.

#include "vivace/core/exact_sum.hpp"
#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

/// A step of diffusion alone; or, with `keep` = 0, only the change that it would make.
template <class Real> struct Diffuse {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 1024 : 512;
    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<Real> to;
    Real keep = 1;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> listed) const {
        const Lanes<N> i = matrix.active.rows_at(listed);
        const auto own = load(from, i);
        finish(i, own, matrix.change(from, i, own));
    }
    template <int N, class V> VIVACE_INLINE void finish(Lanes<N> i, const V& own, const V& change) const {
        store(to, i, keep * own + change);
    }
};

/// Several kernels like Diffuse, over all rows, on one read of the matrix. Each gets the bits that it would alone.
template <class Kernel> struct SharedMatrixPass {
    using Lane = typename Kernel::Lane;
    static constexpr unsigned resident_threads = Kernel::resident_threads;
    static constexpr int most = 4;
    std::array<Kernel, most> kernels;
    int count = 0;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        const auto for_kernels = [&](const auto& visit) {
            VIVACE_UNROLL
            for (int k = 0; k < most; ++k) {
                if (k < count) visit(k);
            }
        };
        std::array<Batch<Lane, N>, most> own{}, total{};
        for_kernels([&](int k) { own[k] = load(kernels[k].from, i); });
        kernels[0].matrix.for_entries(i, [&](const auto& weight, const auto& column) {
            for_kernels(
                [&](int k) { total[k] = multiply_add(weight, gather(kernels[k].from, column) - own[k], total[k]); });
        });
        for_kernels([&](int k) { kernels[k].finish(i, own[k], total[k]); });
    }
};

/// Where a row lies, and what turns its change in a step of diffusion back into its current (A V)_i.
struct alignas(16) CurrentSource {
    float x, y, z, current_per_change;
};

/// The sum of (A V)_i / r_i, at a few electrodes.
template <class Real> struct FarField {
    static constexpr int electrodes = 9;
    struct Sums {
        std::array<ExactSum, electrodes> at{};
        VIVACE_INLINE Sums& operator+=(const Sums& other) {
            for (int e = 0; e < electrodes; ++e) at[e] += other.at[e];
            return *this;
        }
    };
    View<const Real> change;
    View<const CurrentSource> sources;
    std::array<std::array<Real, 3>, electrodes> places;
    int count;

    VIVACE_INLINE Sums operator()(std::size_t i) const {
        Sums sums;
        const CurrentSource source = sources[i];
        const Real current = change[i] * source.current_per_change;
        VIVACE_UNROLL
        for (int e = 0; e < electrodes; ++e) {
            if (e >= count) continue;
            const Real squared =
                square(source.x - places[e][0]) + square(source.y - places[e][1]) + square(source.z - places[e][2]);
            sums.at[e] = ExactSum(current / std::sqrt(squared));
        }
        return sums;
    }
};

/// The voltage at a few rows. The fused step never stores the voltage after diffusion, so this works it out again.
template <class Real> struct Sample {
    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<const std::int32_t> rows;
    View<Real> samples;
    bool diffusing;
    View<const Real> slope;  ///< of the rows that coast, in a step
    Real steps_ahead;

    VIVACE_INLINE void operator()(std::size_t probe) const {
        const Lanes<1> row{static_cast<std::size_t>(rows[probe])};
        const auto own = load(from, row);
        if (any(matrix.active.among(row))) {
            store(samples, Lanes<1>{probe}, diffusing ? own + matrix.change(from, row, own) : own);
        } else {
            store(samples, Lanes<1>{probe}, own - steps_ahead * load(slope, row));
        }
    }
};

template <class Real> struct Standardize {
    using Lane = Real;
    View<Real> x;
    Real mean, scale;
    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const { store(x, i, (load(x, i) - mean) * scale); }
};

/// Sums over a field, weighted by each row's share of the tissue.
struct Moments {
    ExactSum mean, mean_square, flagged;
    Extent extent;

    VIVACE_INLINE Moments& operator+=(const Moments& other) {
        mean += other.mean;
        mean_square += other.mean_square;
        flagged += other.flagged;
        extent += other.extent;
        return *this;
    }
};

template <class Real> struct MomentsOf {
    View<const Real> x;
    View<const double> share;
    View<const std::uint8_t> flags;  ///< or none

    VIVACE_INLINE Moments operator()(std::size_t i) const {
        const double value = x[i];
        const bool flagged = flags.data() != nullptr && flags[i] != 0;
        return {ExactSum(share[i] * value),
                ExactSum(share[i] * value * value),
                ExactSum(flagged ? share[i] : 0),
                {value, value}};
    }
};

}  // namespace vivace::cardiac
