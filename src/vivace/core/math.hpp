#pragma once

// exp, log and pow from + - * / and fused multiply-add alone, so that they give the same bits for scalars,
// SIMD batches and CUDA threads. The polynomials are Chebyshev fits. exp, expm1 and log are within 2 ulp.

#include <limits>

#include "vivace/core/scalar.hpp"

namespace vivace::math {
namespace detail {

template <class T> struct Format;

template <> struct Format<float> {
    using Bits = std::uint32_t;
    static constexpr int mantissa = 23;
    static constexpr Bits bias = 127;
    static constexpr float largest_exponent = 87.0F;
    static constexpr float ln2_high = 0.6931471824645996F;
    static constexpr float ln2_low = -1.904654299957768e-09F;
};

template <> struct Format<double> {
    using Bits = std::uint64_t;
    static constexpr int mantissa = 52;
    static constexpr Bits bias = 1023;
    static constexpr double largest_exponent = 708.0;
    static constexpr double ln2_high = 0.6931471805599453;
    static constexpr double ln2_low = 2.3190468138462996e-17;
};

/// c0 + c1 x + c2 x^2 + ...
template <class V, class... Higher> VIVACE_INLINE V horner(const V& x, double c0, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
        return V(LaneOf<V>(c0));
    } else {
        return multiply_add(horner(x, higher...), x, V(LaneOf<V>(c0)));
    }
}

template <class V> struct Exponential {  // exp(x) = scale (1 + excess)
    V scale, excess;
};

template <class V> VIVACE_INLINE Exponential<V> split_exponential(V x) {
    using T = LaneOf<V>;
    using F = Format<T>;
    using Bits = typename F::Bits;
    x = select(x < -F::largest_exponent, V(-F::largest_exponent), x);
    x = select(x > F::largest_exponent, V(F::largest_exponent), x);
    // Adding 1.5 * 2^mantissa rounds to an integer, and leaves it, with the bias, in the low bits.
    constexpr T rounder = T(Bits{3} << (F::mantissa - 1)) + T(F::bias);
    const V rounded = multiply_add(x, V(T(1.4426950408889634)), V(rounder));
    const V k = rounded - rounder;
    const V r = multiply_add(k, V(-F::ln2_low), multiply_add(k, V(-F::ln2_high), x));
    V tail;
    if constexpr (std::is_same_v<T, float>) {
        tail = horner(r, 0.5, 0.16666576989698775, 0.041666554617204574, 0.008363179052722578, 0.0013926183587713494);
    } else {
        tail = horner(r, 0.5000000000000001, 0.16666666666666669, 0.04166666666662413, 0.008333333333330062,
                      0.0013888888917213717, 0.00019841269863053618, 2.4801521295954376e-05, 2.7557268459997064e-06,
                      2.7620088445409746e-07, 2.510038549551032e-08);
    }
    return {reinterpret<T>(reinterpret<Bits>(rounded) << F::mantissa), multiply_add(r * r, tail, r)};
}

}  // namespace detail

/// Saturates beyond |x| = 87 (float) or 708 (double), so it never gives zero, a denormal or infinity.
template <class V> VIVACE_INLINE V exp(const V& x) {
    const auto [scale, excess] = detail::split_exponential(x);
    return multiply_add(excess, scale, scale);
}

/// exp(x) - 1, accurate near zero.
template <class V> VIVACE_INLINE V expm1(const V& x) {
    const auto [scale, excess] = detail::split_exponential(x);
    return multiply_add(excess, scale, scale - LaneOf<V>(1));
}

/// For finite x. Zero and denormals count as about the smallest normal number; a negative x gives NaN.
template <class V> VIVACE_INLINE V log(const V& x) {
    using T = LaneOf<V>;
    using F = detail::Format<T>;
    using Bits = typename F::Bits;
    constexpr Bits unit = Bits{1} << F::mantissa;
    // x = 2^k m with m between sqrt(1/2) and sqrt(2); log m = 2 atanh((m - 1)/(m + 1)).
    const Bits root_half = reinterpret<Bits>(T(0.7071067811865476));
    const auto bits = reinterpret<Bits>(x) + (F::bias * unit - root_half);
    const V k = reinterpret<T>((bits >> F::mantissa) | reinterpret<Bits>(T(unit))) - T(unit + F::bias);
    const V f = reinterpret<T>((bits & (unit - 1)) + root_half) - T(1);
    const V s = f / (f + T(2));
    const V z = s * s;
    V tail;
    if constexpr (std::is_same_v<T, float>) {
        tail = detail::horner(z, 0.6666668504478588, 0.3998877843365144, 0.29580046168312196);
    } else {
        tail = detail::horner(z, 0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726,
                              0.18182889433757515, 0.15331711346672997, 0.14616576421644387);
    }
    const V log_m = multiply_add(s, multiply_add(z, tail, -f), f);
    const V result = multiply_add(k, V(F::ln2_high), multiply_add(k, V(F::ln2_low), log_m));
    return select(x >= T(0), result, V(std::numeric_limits<T>::quiet_NaN()));
}

/// x^y for x > 0, and 0 for x = 0. The error grows with the result's exponent: about 2 + 2 |y log x| ulp.
template <class V> VIVACE_INLINE V pow(const V& x, const std::type_identity_t<V>& y) {
    return select(x == LaneOf<V>(0), x, math::exp(y * math::log(x)));
}

}  // namespace vivace::math
