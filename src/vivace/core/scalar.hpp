#pragma once

// The vocabulary of a SIMD batch (device/batch.hpp) for plain numbers, so that one template serves both.

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define VIVACE_INLINE __host__ __device__ __forceinline__
#define VIVACE_UNROLL _Pragma("unroll")
#elif defined(VIVACE_CHECK_BOUNDS)  // inlined whole and with their checks, kernels would take minutes to compile
#define VIVACE_INLINE inline
#define VIVACE_UNROLL
#else
/// Marks a function that kernels may call, on any device.
#define VIVACE_INLINE inline __attribute__((always_inline))
#define VIVACE_UNROLL _Pragma("GCC unroll 32")
#endif

namespace vivace {

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

/// `Number<V>::Lane` is the type of one lane of V, and `With<U>` is V with lanes of U.
template <class V> struct Number {
    using Lane = V;
    template <class U> using With = U;
};
template <class V> using LaneOf = typename Number<V>::Lane;
template <class V, class U> using Rebind = typename Number<V>::template With<U>;

template <Scalar T> VIVACE_INLINE T select(bool condition, T if_true, std::type_identity_t<T> if_false) {
    return condition ? if_true : if_false;
}

/// a * b + c with one rounding. Nothing else is ever contracted, so every device rounds alike.
template <std::floating_point T>
VIVACE_INLINE T multiply_add(T a, std::type_identity_t<T> b, std::type_identity_t<T> c) {
    return std::fma(a, b, c);
}

template <Scalar To, Scalar From> VIVACE_INLINE To convert(From x) { return static_cast<To>(x); }

/// The same bits as another type of the same size.
template <Scalar To, Scalar From> VIVACE_INLINE To reinterpret(From x) {
    static_assert(sizeof(To) == sizeof(From));
    To result;
    memcpy(&result, &x, sizeof result);
    return result;
}

/// The upper half of the 64-bit product.
VIVACE_INLINE std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
    return static_cast<std::uint32_t>((std::uint64_t{a} * b) >> 32);
}

template <class V> VIVACE_INLINE V square(const V& x) { return x * x; }
template <class V> VIVACE_INLINE V cube(const V& x) { return x * x * x; }

}  // namespace vivace
