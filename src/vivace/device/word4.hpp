#pragma once

// Records of four 32-bit words. One load fetches a whole record, and a few shuffles turn N of them into four
// batches: several times quicker than four gathers.

#include <array>
#include <utility>

#include "vivace/device/view.hpp"

namespace vivace {

struct alignas(16) Word4 {
    std::array<std::uint32_t, 4> words;
};

namespace detail {
#ifndef __CUDACC__

/// Every fourth record from `index` on, end to end.
template <int Count>
VIVACE_INLINE simd::Vector<std::uint32_t, 4 * Count> join_word4(const Word4* records, const std::int32_t* index) {
    if constexpr (Count == 1) {
        simd::Vector<std::uint32_t, 4> record;
        memcpy(&record, &records[*index], sizeof record);
        return record;
    } else {
        const auto low = join_word4<Count / 2>(records, index);
        const auto high = join_word4<Count / 2>(records, index + 2 * Count);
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

/// Within each group of four lanes.
template <class Raw>
VIVACE_INLINE std::array<Raw, 4> transposed(const Raw& a, const Raw& b, const Raw& c, const Raw& d) {
    constexpr auto lanes = std::make_integer_sequence<int, sizeof(Raw) / 4>();
    const Raw ab_low = interleave<1, 0>(a, b, lanes);
    const Raw ab_high = interleave<1, 1>(a, b, lanes);
    const Raw cd_low = interleave<1, 0>(c, d, lanes);
    const Raw cd_high = interleave<1, 1>(c, d, lanes);
    return {interleave<2, 0>(ab_low, cd_low, lanes), interleave<2, 1>(ab_low, cd_low, lanes),
            interleave<2, 0>(ab_high, cd_high, lanes), interleave<2, 1>(ab_high, cd_high, lanes)};
}

/// Adds the record in lanes 4 Group and on.
template <int Group, class Raw> VIVACE_INLINE void add_word4(Word4& record, const Raw& records) {
    simd::Vector<std::uint32_t, 4> sum;
    memcpy(&sum, &record, sizeof sum);
    sum += __builtin_shufflevector(records, records, 4 * Group, 4 * Group + 1, 4 * Group + 2, 4 * Group + 3);
    memcpy(&record, &sum, sizeof sum);
}

#endif
}  // namespace detail

/// The words of the records that N consecutive indices name.
template <int N>
VIVACE_INLINE std::array<Batch<std::uint32_t, N>, 4> gather_word4(View<const Word4> records,
                                                                  const std::int32_t* index) {
    if constexpr (N == 1) {
        const Word4 record = records[*index];
        return {record.words[0], record.words[1], record.words[2], record.words[3]};
    } else {
#ifndef __CUDACC__
        using Words = Batch<std::uint32_t, N>;
        const auto fourth = [&](int first) __attribute__((always_inline)) {
            return detail::join_word4<N / 4>(records.data(), index + first);
        };
        const auto [a, b, c, d] = detail::transposed(fourth(0), fourth(1), fourth(2), fourth(3));
        return {Words::from(a), Words::from(b), Words::from(c), Words::from(d)};
#endif
    }
}

/// Adds to the records that N consecutive indices name, which may repeat. For the CPU, and not atomic.
template <int N>
VIVACE_INLINE void add_to_word4(View<Word4> sums, const std::int32_t* index,
                                const std::array<Batch<std::uint32_t, N>, 4>& words) {
#ifndef __CUDACC__
    const auto records = detail::transposed(words[0].raw, words[1].raw, words[2].raw, words[3].raw);
    [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
        (detail::add_word4<I / 4>(sums[index[I]], records[I % 4]), ...);
    }
    (std::make_integer_sequence<int, N>());
#endif
}

}  // namespace vivace
