#pragma once

// How kernels reach memory.

#include <cassert>

#include "vivace/device/batch.hpp"

namespace vivace {

/// The elements that a view may reach. Only a debug build keeps them, and checks every access.
template <class T> class Reach {
public:
    Reach() = default;

#ifndef VIVACE_CHECK_BOUNDS
    VIVACE_INLINE Reach(const T* /*first*/, std::size_t /*count*/) {}
    VIVACE_INLINE bool holds(const T* /*first*/, std::size_t /*count*/) const { return true; }
#else
    VIVACE_INLINE Reach(const T* first, std::size_t count) : first_(first), end_(first + count) {}
    VIVACE_INLINE bool holds(const T* first, std::size_t count) const {
        return first_ == nullptr ? first != nullptr : first >= first_ && first + count <= end_;
    }

private:
    const T *first_ = nullptr, *end_ = nullptr;  // null where they are not known
#endif
};

/// A buffer's elements as a kernel sees them. Only code that runs on the buffer's device may touch them.
template <class T> class View {
public:
    using Element = std::remove_const_t<T>;

    View() = default;
    VIVACE_INLINE explicit View(T* data, Reach<Element> reach = {}) : data_(data), reach_(reach) {}
    template <std::same_as<Element> U>
    VIVACE_INLINE View(View<U> writable) : data_(writable.data()), reach_(writable.reach()) {}

    VIVACE_INLINE T& operator[](std::size_t i) const { return *run_at(i, 1); }
    VIVACE_INLINE View operator+(std::size_t offset) const {
        return View(data_ + static_cast<std::ptrdiff_t>(offset), reach_);
    }
    VIVACE_INLINE T* data() const { return data_; }
    VIVACE_INLINE Reach<Element> reach() const { return reach_; }

    /// The start of `count` elements from the i-th on.
    VIVACE_INLINE T* run_at(std::size_t i, [[maybe_unused]] std::size_t count) const {
        T* first = data_ + static_cast<std::ptrdiff_t>(i);  // which a stencil may have taken below zero
        assert(reach_.holds(first, count));
        return first;
    }

private:
    T* data_ = nullptr;
    [[no_unique_address]] Reach<Element> reach_;
};

template <class T> View(T*) -> View<T>;

/// The N consecutive elements that one call of a kernel works on.
template <int N> struct Lanes { std::size_t first; };

template <class T, int N> VIVACE_INLINE Batch<std::remove_const_t<T>, N> load(View<T> view, Lanes<N> at) {
    if constexpr (N == 1) {
        return view[at.first];
    } else {
        Batch<std::remove_const_t<T>, N> batch;
        memcpy(&batch.raw, view.run_at(at.first, N), sizeof batch.raw);
        return batch;
    }
}

template <class T, int N>
VIVACE_INLINE void store(View<T> view, Lanes<N> at, const std::type_identity_t<Batch<T, N>>& batch) {
    if constexpr (N == 1) {
        view[at.first] = batch.raw;
    } else {
        memcpy(view.run_at(at.first, N), &batch.raw, sizeof batch.raw);
    }
}

/// Starts fetching what a later load will want.
template <class T> VIVACE_INLINE void prefetch(const T& element) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" : : "l"(&element));
#else
    __builtin_prefetch(&element);
#endif
}

/// Changes only the lanes where `mask` holds.
template <class T, int N>
VIVACE_INLINE void store_where(const typename Batch<T, N>::Truth& mask, View<T> view, Lanes<N> at,
                               const std::type_identity_t<Batch<T, N>>& batch) {
    if constexpr (N == 1) {
        if (mask.raw) store(view, at, batch);
    } else {
        store(view, at, select(mask, batch, load(view, at)));
    }
}

/// Writes the lanes where `mask` holds side by side, and returns how many. There must be room for all N.
template <class T, int N, int Bytes>
VIVACE_INLINE int store_packed(const Mask<Bytes, N>& mask, View<T> view, const Batch<T, N>& batch) {
    return simd::store_packed(view.run_at(0, N), batch.raw, mask.raw);
}

template <class T, int N>
VIVACE_INLINE Batch<std::remove_const_t<T>, N> gather(View<T> view, const Batch<std::int32_t, N>& index) {
#ifdef VIVACE_CHECK_BOUNDS
    for (int lane = 0; lane < N; ++lane) view.run_at(index[lane], 1);
#endif
    return Batch<std::remove_const_t<T>, N>::from(simd::gather(view.data(), index.raw));
}

/// A gather from 16 values, at the price of a shuffle.
template <int N>
VIVACE_INLINE Batch<std::int32_t, N> look_up(const std::int32_t* table, const Batch<std::int32_t, N>& index) {
    return Batch<std::int32_t, N>::from(simd::look_up(table, index.raw));
}

/// Returns the value before the addition. Integers only: their sum does not depend on the order.
template <std::integral T> VIVACE_INLINE T atomic_add(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
    return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

/// For a number that other threads of the same kernel may be changing.
template <std::integral T> VIVACE_INLINE T atomic_load(const T& source) {
#ifdef __CUDA_ARCH__
    return *static_cast<const volatile T*>(&source);
#else
    return __atomic_load_n(&source, __ATOMIC_RELAXED);
#endif
}

VIVACE_INLINE void atomic_min(std::uint64_t& target, std::uint64_t value) {
#ifdef __CUDA_ARCH__
    atomicMin(reinterpret_cast<unsigned long long*>(&target), static_cast<unsigned long long>(value));
#else
    std::uint64_t seen = __atomic_load_n(&target, __ATOMIC_RELAXED);
    while (value < seen &&
           !__atomic_compare_exchange_n(&target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

}  // namespace vivace
