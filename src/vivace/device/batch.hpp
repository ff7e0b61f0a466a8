#pragma once

// Batch<T, N> is N numbers that move in step: a SIMD register on the CPU, and one number in a CUDA thread.
// Physics written over it reads like the paper (`0.1 * v + 3`: a literal takes the batch's precision), and
// branches with select(). Every operation rounds as IEEE 754 says, so the width never changes a bit.
//
// It rests on the compiler's vector extensions, which pair any types at any width: eight doubles with eight
// 32-bit indices and one mask for both. The few operations that they lack are in intrinsics.hpp.

#include "vivace/core/scalar.hpp"
#include "vivace/device/intrinsics.hpp"

namespace vivace {

/// The result of comparing batches whose lanes have `Bytes` bytes. It converts to the mask of any other type.
template <int Bytes, int N> struct Mask {
    using Raw = std::conditional_t<N == 1, bool, simd::Vector<simd::Signed<Bytes>, N>>;
    Raw raw;

    VIVACE_INLINE explicit Mask(Raw lanes) : raw(lanes) {}
    template <int Other> VIVACE_INLINE Mask(const Mask<Other, N>& other) : raw(simd::convert<Raw>(other.raw)) {}

    VIVACE_INLINE friend Mask operator&(const Mask& a, const Mask& b) { return Mask(a.raw & b.raw); }
    VIVACE_INLINE friend Mask operator|(const Mask& a, const Mask& b) { return Mask(a.raw | b.raw); }
    VIVACE_INLINE friend Mask operator!(const Mask& a) { return Mask(a.raw == 0); }
    VIVACE_INLINE friend bool any(const Mask& a) { return simd::any(a.raw); }
    VIVACE_INLINE friend bool all(const Mask& a) { return !any(!a); }
    VIVACE_INLINE bool operator[](int lane) const { return simd::lane(raw, lane) != 0; }
};

template <class T, int N> struct Batch {
    using Raw = simd::Vector<T, N>;
    using Truth = Mask<sizeof(T), N>;
    Raw raw;

    Batch() = default;
    template <Scalar U> VIVACE_INLINE Batch(U each) : raw(static_cast<T>(each) - Raw{}) {}

    VIVACE_INLINE static Batch from(Raw lanes) {
        Batch batch;
        batch.raw = lanes;
        return batch;
    }
    VIVACE_INLINE T operator[](int lane) const { return simd::lane(raw, lane); }

#define VIVACE_ARITHMETIC(op)                                                                               \
    VIVACE_INLINE friend Batch operator op(const Batch& a, const Batch& b) { return from(a.raw op b.raw); } \
    VIVACE_INLINE Batch& operator op##=(const Batch& other) { return *this = *this op other; }
#define VIVACE_COMPARISON(op) \
    VIVACE_INLINE friend Truth operator op(const Batch& a, const Batch& b) { return Truth(a.raw op b.raw); }
    // clang-format off
    VIVACE_ARITHMETIC(+) VIVACE_ARITHMETIC(-) VIVACE_ARITHMETIC(*) VIVACE_ARITHMETIC(/)
    VIVACE_ARITHMETIC(&) VIVACE_ARITHMETIC(|) VIVACE_ARITHMETIC(^)
    VIVACE_COMPARISON(==) VIVACE_COMPARISON(!=) VIVACE_COMPARISON(<) VIVACE_COMPARISON(<=)
    VIVACE_COMPARISON(>) VIVACE_COMPARISON(>=)
#undef VIVACE_ARITHMETIC
#undef VIVACE_COMPARISON
    VIVACE_INLINE friend Batch operator-(const Batch& a) { return from(-a.raw); }
    // clang-format on
    VIVACE_INLINE friend Batch operator<<(const Batch& a, int bits) { return from(a.raw << bits); }
    VIVACE_INLINE friend Batch operator>>(const Batch& a, int bits) { return from(a.raw >> bits); }

    VIVACE_INLINE friend Batch select(const Truth& condition, const Batch& if_true, const Batch& if_false) {
        return from(condition.raw ? if_true.raw : if_false.raw);
    }
    VIVACE_INLINE friend Batch min(const Batch& a, const Batch& b) { return from(b.raw < a.raw ? b.raw : a.raw); }
    VIVACE_INLINE friend Batch max(const Batch& a, const Batch& b) { return from(a.raw < b.raw ? b.raw : a.raw); }
    VIVACE_INLINE friend Batch abs(const Batch& a) { return max(a, -a); }
    /// The same bits as 1 / a while both are normal numbers, and quicker on a GPU, which need not look for others.
    VIVACE_INLINE friend Batch reciprocal(const Batch& a) { return from(simd::reciprocal(a.raw)); }
    VIVACE_INLINE friend Batch sqrt(const Batch& a) { return from(simd::sqrt(a.raw)); }
    VIVACE_INLINE friend Batch multiply_add(const Batch& a, const Batch& b, const Batch& c) {
        return from(simd::multiply_add(a.raw, b.raw, c.raw));
    }
    VIVACE_INLINE friend Batch multiply_high(const Batch& a, const Batch& b) {
        return from(simd::multiply_high(a.raw, b.raw));
    }
};

template <class T, int N> struct Number<Batch<T, N>> {
    using Lane = T;
    template <class U> using With = Batch<U, N>;
};

template <class To, class From, int N> VIVACE_INLINE Batch<To, N> convert(const Batch<From, N>& x) {
    return Batch<To, N>::from(simd::convert<simd::Vector<To, N>>(x.raw));
}

template <class To, class From, int N> VIVACE_INLINE Batch<To, N> reinterpret(const Batch<From, N>& x) {
    static_assert(sizeof(To) == sizeof(From));
    Batch<To, N> result;
    memcpy(&result.raw, &x.raw, sizeof result.raw);
    return result;
}

/// How many T fill a SIMD register of this build.
template <class T> inline constexpr int simd_width = simd::register_bytes / sizeof(T);

}  // namespace vivace
