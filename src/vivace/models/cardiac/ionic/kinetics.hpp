#pragma once

// The shapes that the built-in cells' formulas are made of. V is a Batch.

#include "vivace/core/math.hpp"

namespace vivace::cardiac::kinetics {

/// exp of a constant, in plain arithmetic, which every compiler works out in advance. Good to 1e-14 for |x| < 16.
VIVACE_INLINE double constant_exp(double x) {
    double sum = 1;
    VIVACE_UNROLL
    for (int term = 16; term > 0; --term) sum = 1 + sum * (x / 32) / term;
    return square(square(square(square(square(sum)))));
}

/// exp(v / width). Every sigmoid of that width follows from it, and products give other widths, so that most of the
/// model's exponentials cost a multiplication.
template <class V> struct Exponential {
    V value;
    double width;

    VIVACE_INLINE static Exponential of(const V& v, double width) { return {math::exp(v * (1 / width)), width}; }
    VIVACE_INLINE Exponential operator*(const Exponential& other) const {
        return {value * other.value, 1 / (1 / width + 1 / other.width)};
    }
    /// exp((v - half) / width)
    VIVACE_INLINE V from(double half) const { return value * constant_exp(-half / width); }
    VIVACE_INLINE V falling(double half) const {
        return reciprocal(multiply_add(value, constant_exp(-half / width), 1));
    }
    VIVACE_INLINE V rising(double half) const { return value * reciprocal(value + constant_exp(half / width)); }
};

/// exp((v - from) / width)
template <class V> VIVACE_INLINE V growth(const V& v, double from, double width) {
    return math::exp(multiply_add(v, 1 / width, -from / width));
}
template <class V> VIVACE_INLINE V decay(const V& v, double from, double width) { return growth(v, from, -width); }

template <class V> VIVACE_INLINE V falling(const V& v, double half, double width) {
    return reciprocal(1 + math::exp((v - half) * (1 / width)));
}
template <class V> VIVACE_INLINE V rising(const V& v, double half, double width) { return falling(v, half, -width); }
template <class V> VIVACE_INLINE V bell(const V& v, double center, double spread) {
    return math::exp(square(v - center) * (-1 / spread));
}

/// z / (exp(z) - 1), which is 0/0 at zero.
template <class V> VIVACE_INLINE V bernoulli(const V& z) {
    return select(abs(z) < 1e-30, 1, z * reciprocal(math::expm1(z)));
}

/// part / (part + rest)
template <class V> VIVACE_INLINE V fraction(const V& part, const std::type_identity_t<V>& rest) {
    return part * reciprocal(part + rest);
}

/// The share of a change in total calcium that stays free, beside a buffer.
template <class V> VIVACE_INLINE V free_share(const V& calcium, double buffer, double half) {
    return fraction(square(calcium + half), buffer * half);
}

/// The same beside two buffers.
template <class V>
VIVACE_INLINE V free_share(const V& calcium, const std::type_identity_t<V>& buffer, double half, double other_buffer,
                           double other_half) {
    const V first = square(calcium + half);
    const V second = square(calcium + other_half);
    return fraction(first * second, buffer * half * second + other_buffer * other_half * first);
}

/// The rate of a gate whose time constant is shortest + 1 / speed.
template <class V> VIVACE_INLINE V limited(double shortest, const V& speed) {
    return speed * reciprocal(multiply_add(speed, shortest, 1));
}

}  // namespace vivace::cardiac::kinetics
