#pragma once

// How kernels reach memory.

#include <cassert>

#include "vivace/device/batch.hpp"

namespace vivace {

/// A buffer's elements as a kernel sees them. Only code that runs on the buffer's device may touch them.
/// It is one pointer, except in a debug build, where it also knows its buffer's bounds and checks every access.
template <class T> class View {
public:
    View() = default;
    VIVACE_INLINE explicit View(T* data) : data_(data) {}
    VIVACE_INLINE View(T* data, [[maybe_unused]] std::size_t count) : data_(data) {
#ifdef VIVACE_CHECK_BOUNDS
        first_ = data;
        end_ = data + count;
#endif
    }
    template <std::same_as<std::remove_const_t<T>> U> VIVACE_INLINE View(View<U> writable) : data_(writable.data()) {
#ifdef VIVACE_CHECK_BOUNDS
        first_ = writable.first_;
        end_ = writable.end_;
#endif
    }

    VIVACE_INLINE T& operator[](std::size_t i) const { return *run_at(i, 1); }
    VIVACE_INLINE T* data() const { return data_; }

    VIVACE_INLINE View operator+(std::size_t offset) const {
        View moved = *this;
        moved.data_ += static_cast<std::ptrdiff_t>(offset);
        return moved;
    }

    /// The start of `count` elements from the i-th on.
    VIVACE_INLINE T* run_at(std::size_t i, [[maybe_unused]] std::size_t count) const {
        T* run = data_ + static_cast<std::ptrdiff_t>(i);  // which a stencil may have taken below zero
#ifdef VIVACE_CHECK_BOUNDS
        const bool is_in_bounds = first_ == nullptr ? data_ != nullptr : run >= first_ && run + count <= end_;
        assert(is_in_bounds);
#endif
        return run;
    }

private:
    template <class> friend class View;

    T* data_ = nullptr;
#ifdef VIVACE_CHECK_BOUNDS
    const T *first_ = nullptr, *end_ = nullptr;  // null where they are not known
#endif
};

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
