#pragma once

// Records of four 32-bit words. One load fetches a whole record, and a few shuffles turn N of them into four
// batches: several times quicker than four gathers.

#include <array>
#include <utility>

#include "vivace/device/view.hpp"

namespace vivace {

struct alignas(16) Quad {
    std::array<std::uint32_t, 4> words;
};

namespace detail {
#ifndef __CUDACC__

/// Every fourth record from `index` on, end to end.
template <int Count>
VIVACE_INLINE simd::Vector<std::uint32_t, 4 * Count> join_quads(const Quad* quads, const std::int32_t* index) {
    if constexpr (Count == 1) {
        simd::Vector<std::uint32_t, 4> quad;
        memcpy(&quad, &quads[*index], sizeof quad);
        return quad;
    } else {
        const auto low = join_quads<Count / 2>(quads, index);
        const auto high = join_quads<Count / 2>(quads, index + 2 * Count);
        return [&]<int... I>(std::integer_sequence<int, I...>) { return __builtin_shufflevector(low, high, I...); }
        (std::make_integer_sequence<int, 4 * Count>());
    }
}

/// Within each group of four lanes, interleaves a half of `a` with that of `b`, `Run` lanes at a time.
template <int Run, int Half, class Raw, int... I>
VIVACE_INLINE Raw interleave(const Raw& a, const Raw& b, std::integer_sequence<int, I...> /*lanes*/) {
    constexpr int lanes = sizeof...(I);
    return __builtin_shufflevector(a, b, (I / Run % 2 * lanes + I / 4 * 4 + 2 * Half + (Run == 1 ? I / 2 : I) % 2)...);
}

#endif
}  // namespace detail

/// The words of the records that N consecutive indices name.
template <int N>
VIVACE_INLINE std::array<Batch<std::uint32_t, N>, 4> gather_quads(View<const Quad> quads, const std::int32_t* index) {
    if constexpr (N == 1) {
        const Quad quad = quads[*index];
        return {quad.words[0], quad.words[1], quad.words[2], quad.words[3]};
    } else {
#ifndef __CUDACC__
        using Words = Batch<std::uint32_t, N>;
        using detail::interleave;
        constexpr auto lanes = std::make_integer_sequence<int, N>();
        const auto a = detail::join_quads<N / 4>(quads.data(), index);
        const auto b = detail::join_quads<N / 4>(quads.data(), index + 1);
        const auto c = detail::join_quads<N / 4>(quads.data(), index + 2);
        const auto d = detail::join_quads<N / 4>(quads.data(), index + 3);
        const auto ab_low = interleave<1, 0>(a, b, lanes);
        const auto ab_high = interleave<1, 1>(a, b, lanes);
        const auto cd_low = interleave<1, 0>(c, d, lanes);
        const auto cd_high = interleave<1, 1>(c, d, lanes);
        return {Words::from(interleave<2, 0>(ab_low, cd_low, lanes)),
                Words::from(interleave<2, 1>(ab_low, cd_low, lanes)),
                Words::from(interleave<2, 0>(ab_high, cd_high, lanes)),
                Words::from(interleave<2, 1>(ab_high, cd_high, lanes))};
#endif
    }
}

}  // namespace vivace
