#pragma once

// A row of voxels as two batches, its even voxels and its odd ones, so that work on one color of a checkerboard fills
// every lane.

#include "vivace/device/voxels.hpp"

namespace vivace::multigrid {

template <class Real, int N> using Pairs = std::array<Batch<Real, N>, 2>;

namespace detail {

/// Lane i is number `First + i / Run * Step + i % Run * N` of the 2N lanes of `a` and `b`.
template <int First, int Step, int Run, class Real, int N, int... I>
VIVACE_INLINE Batch<Real, N> shuffled(const Batch<Real, N>& a, const Batch<Real, N>& b,
                                      std::integer_sequence<int, I...> /*lanes*/) {
    if constexpr (N == 1) {
        return First == 0 ? a : b;
    } else {
#ifndef __CUDACC__
        return Batch<Real, N>::from(__builtin_shufflevector(a.raw, b.raw, (First + I / Run * Step + I % Run * N)...));
#endif
    }
}
template <int First, int Step, int Run, class Real, int N>
VIVACE_INLINE Batch<Real, N> shuffled(const Batch<Real, N>& a, const Batch<Real, N>& b) {
    return shuffled<First, Step, Run>(a, b, std::make_integer_sequence<int, N>());
}

template <class Real> struct alignas(2 * sizeof(Real)) Pair { Real even, odd; };

}  // namespace detail

/// N lanes from number `First` on, of two batches laid end to end.
template <int First, class Real, int N>
VIVACE_INLINE Batch<Real, N> lanes_from(const Batch<Real, N>& low, const Batch<Real, N>& high) {
    return detail::shuffled<First, 1, 1>(low, high);
}

template <class Real, int N>
VIVACE_INLINE Pairs<Real, N> pairs_of(const Batch<Real, N>& low, const Batch<Real, N>& high) {
#ifndef __CUDACC__
    if constexpr (N == 8 && simd::register_bytes == 32) {  // AVX2 is quick only within halves, or with whole ones
        const auto a = __builtin_shufflevector(low.raw, high.raw, 0, 1, 2, 3, 8, 9, 10, 11);
        const auto b = __builtin_shufflevector(low.raw, high.raw, 4, 5, 6, 7, 12, 13, 14, 15);
        return {Batch<Real, N>::from(__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14)),
                Batch<Real, N>::from(__builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15))};
    }
#endif
    return {detail::shuffled<0, 2, 1>(low, high), detail::shuffled<1, 2, 1>(low, high)};
}

/// 2N voxels, from an even one on.
template <int N, class Real> VIVACE_INLINE Pairs<Real, N> load_pairs(View<const Real> row) {
    if constexpr (N == 1) {
        const auto pair = *reinterpret_cast<const detail::Pair<Real>*>(row.data());
        return {pair.even, pair.odd};
    } else {
        return pairs_of(load(row, Lanes<N>{0}), load(row, Lanes<N>{N}));
    }
}

/// Stores the lanes from `first` up to `end`, and touches nothing beside them: that may be another thread's.
template <class Real, int N>
VIVACE_INLINE void store_lanes(int first, int end, View<Real> row, const Batch<Real, N>& batch) {
    if (N == 1 || (first <= 0 && end >= N)) return store(row, Lanes<N>{0}, batch);
    const Batch<Real, N> lanes = batch;
    int lane = std::max(first, 0);
    const int count = std::max(std::min(end, N) - lane, 0);
    VIVACE_UNROLL
    for (int part = N / 2; part > 0; part /= 2) {
        if ((count & part) == 0) continue;
        memcpy(&row[lane], reinterpret_cast<const Real*>(&lanes.raw) + lane, part * sizeof(Real));
        lane += part;
    }
}

/// Likewise for pairs.
template <class Real, int N>
VIVACE_INLINE void store_pairs(int first, int end, View<Real> row, const Pairs<Real, N>& pairs) {
    if constexpr (N == 1) {
        *reinterpret_cast<detail::Pair<Real>*>(row.data()) = {pairs[0].raw, pairs[1].raw};
    } else {
        store_lanes(2 * first, 2 * end, row, detail::shuffled<0, 1, 2>(pairs[0], pairs[1]));
        store_lanes(2 * first - N, 2 * end - N, row + N, detail::shuffled<N / 2, 1, 2>(pairs[0], pairs[1]));
    }
}

}  // namespace vivace::multigrid
