#pragma once

// Lists of particles and of pairs, which are taken a batch at a time.

#include <cstddef>

#include "vivace/device/word4.hpp"
#include "vivace/models/receptors/dynamics/fixed_point.hpp"

namespace vivace::receptors {

/// A batch with `value(lane)` in each lane.
template <class T, int N, class Value> VIVACE_INLINE Batch<T, N> by_lane(const Value& value) {
    return Batch<T, N>::from(simd::generate<typename Batch<T, N>::Raw>(value));
}

template <int N> VIVACE_INLINE Indices<N> lane_numbers() {
    return by_lane<std::int32_t, N>([](int lane) { return lane; });
}

template <int N> VIVACE_INLINE std::array<std::int32_t, N> lanes_of(const Indices<N>& batch) {
    std::array<std::int32_t, N> lanes;
    store(View(lanes.data()), Lanes<N>{0}, batch);
    return lanes;
}

/// Calls `visit(value)` for the lanes where the mask holds. Those are too random for a CPU to predict one by one.
template <int N, class Visit>
VIVACE_INLINE void each_where(const Mask<4, N>& mask, const Indices<N>& values, const Visit& visit) {
    if constexpr (N == 1) {
        if (mask.raw) visit(values.raw);
    } else {
        std::array<std::int32_t, N> kept;
        const int count = store_packed(mask, View(kept.data()), values);
        for (int i = 0; i < count; ++i) visit(kept[i]);
    }
}

template <int N> VIVACE_INLINE int count_of(const Mask<4, N>& mask) {
    std::array<std::int32_t, N> unused;
    return store_packed(mask, View(unused.data()), Indices<N>(0));
}

/// The member at this offset, of some records. A CPU loads the 16 bytes around it at once, and since the compiler
/// merges equal loads, the other members there cost a shuffle each.
template <class T, std::size_t Offset, class CountHistory, int N>
VIVACE_INLINE Batch<T, N> member_of(const CountHistory* records, const Indices<N>& numbers) {
    static_assert(alignof(CountHistory) % sizeof(Word4) == 0);
    if constexpr (N > 1 && sizeof(T) == 4) {
        const View words(reinterpret_cast<const Word4*>(records) + Offset / sizeof(Word4));
        const auto rows = lanes_of(numbers * (sizeof(CountHistory) / sizeof(Word4)));
        return reinterpret<T>(gather_word4<N>(words, rows.data())[Offset / 4 % 4]);
    } else {
        return by_lane<T, N>(
            [&](int lane) { return reinterpret_cast<const T*>(records + numbers[lane])[Offset / sizeof(T)]; });
    }
}

struct Pair {
    std::int32_t first, second;
};

template <class T> struct List {
    T* items;
    int size;

    template <int N> VIVACE_INLINE int batches() const { return (size + N - 1) / N; }
    template <int N> VIVACE_INLINE int lanes(int batch) const { return N == 1 ? 1 : std::min(N, size - batch * N); }
    /// The lanes of a batch that are not spare.
    template <int N> VIVACE_INLINE Mask<4, N> filled(int batch) const { return lane_numbers<N>() < lanes<N>(batch); }
    /// The places of a batch's items in the list. Spare lanes repeat the last.
    template <int N> VIVACE_INLINE Indices<N> places(int batch) const {
        return N == 1 ? batch : min(lane_numbers<N>() + batch * N, size - 1);
    }
};

template <int N> VIVACE_INLINE Indices<N> ids_of(List<std::int32_t> list, int batch) {
    if (list.lanes<N>(batch) == N) return load(View(list.items + batch * N), Lanes<N>{0});
    return gather(View(list.items), list.places<N>(batch));
}

template <int N> VIVACE_INLINE std::array<Indices<N>, 2> ends_of(List<Pair> pairs, int batch) {
    const auto places = lanes_of(pairs.places<N>(batch));
    return {by_lane<std::int32_t, N>([&](int lane) { return pairs.items[places[lane]].first; }),
            by_lane<std::int32_t, N>([&](int lane) { return pairs.items[places[lane]].second; })};
}

}  // namespace vivace::receptors
