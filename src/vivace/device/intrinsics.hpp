#pragma once

// The only file that names an instruction set. Each operation has a plain form, for one lane and for any other
// processor, and overloads for AVX2, AVX-512 or CUDA.

#include <cstddef>

#include "vivace/core/scalar.hpp"

#if defined(__AVX2__) && !defined(__CUDACC__)
#pragma GCC diagnostic push
#ifndef __clang__  // GCC 12 warns of its own intrinsics' placeholder operands
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

namespace vivace::simd {

#if defined(__AVX512F__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif

template <class T, int N> struct VectorOf {
    typedef T Type __attribute__((vector_size(sizeof(T) * N)));  // NOLINT(modernize-use-using): GCC needs a typedef
};
template <class T> struct VectorOf<T, 1> { using Type = T; };
template <class T, int N> using Vector = typename VectorOf<T, N>::Type;

template <int Bytes>
using Signed = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <class Raw> VIVACE_INLINE auto lane(const Raw& x, [[maybe_unused]] int i) {
    if constexpr (Scalar<Raw>) {
        return x;
    } else {
        return x[i];
    }
}

/// The vector whose lane i is f(i).
template <class Raw, class F> VIVACE_INLINE Raw generate(const F& f) {
    if constexpr (Scalar<Raw>) {
        return f(0);
    } else {
        Raw result{};
        VIVACE_UNROLL
        for (int i = 0; i < static_cast<int>(sizeof result / sizeof result[0]); ++i) result[i] = f(i);
        return result;
    }
}

template <class To, class From> VIVACE_INLINE To convert(const From& x) {
#ifndef __CUDACC__
    if constexpr (!Scalar<From>) {
        return __builtin_convertvector(x, To);
    } else
#endif
    {
        return static_cast<To>(x);
    }
}

template <class Raw> VIVACE_INLINE bool any(const Raw& mask) {
    bool found = false;
    constexpr int lane_bytes = sizeof lane(mask, 0), lanes = sizeof mask / lane_bytes;
    VIVACE_UNROLL
    for (int i = 0; i < lanes; ++i) found |= lane(mask, i) != 0;
    return found;
}
template <class Raw> VIVACE_INLINE Raw reciprocal(const Raw& x) { return 1 / x; }
template <class Raw> VIVACE_INLINE Raw sqrt(const Raw& x) {
    return generate<Raw>([&](int i) { return std::sqrt(lane(x, i)); });
}
template <class Raw> VIVACE_INLINE Raw multiply_add(const Raw& a, const Raw& b, const Raw& c) {
    return generate<Raw>([&](int i) { return std::fma(lane(a, i), lane(b, i), lane(c, i)); });
}
template <class Raw> VIVACE_INLINE Raw multiply_high(const Raw& a, const Raw& b) {
    return generate<Raw>([&](int i) { return vivace::multiply_high(lane(a, i), lane(b, i)); });
}
template <class T, class Index> VIVACE_INLINE auto gather(const T* data, const Index& index) {
    constexpr int bytes = sizeof(Index);
    return generate<Vector<T, bytes / 4>>([&](int i) { return data[lane(index, i)]; });
}
/// A gather from a table of 16, which fits in registers.
template <class Index> VIVACE_INLINE Index look_up(const std::int32_t* table, const Index& index) {
    return gather(table, index);
}
/// Writes the lanes where the mask holds side by side, and returns how many. It may write a whole vector's length.
template <class T, class Raw, class Truth> VIVACE_INLINE int store_packed(T* to, const Raw& x, const Truth& mask) {
    int count = 0;
    VIVACE_UNROLL
    for (int i = 0; i < static_cast<int>(sizeof mask / sizeof lane(mask, 0)); ++i) {
        to[count] = lane(x, i);
        count += lane(mask, i) != 0 ? 1 : 0;
    }
    return count;
}

#ifdef __CUDA_ARCH__
// The hardware's estimate, refined by Newton's method until it is correctly rounded. Without the branch that
// division has for extreme values, the compiler can interleave many of these.
VIVACE_INLINE float reciprocal(const float& x) {
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return fma(r, fma(-x, r, 1.0F), r);
}
VIVACE_INLINE double reciprocal(const double& x) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    r = __hiloint2double(__double2hiint(r), 1 << 30);  // off a power of two, or the last step could meet a tie
    const double error = fma(-x, r, 1.0);
    r = fma(r, fma(error, error, error), r);
    return fma(r, fma(-x, r, 1.0), r);
}
#endif

#if defined(__AVX2__) && !defined(__CUDACC__)
VIVACE_INLINE bool any(const Vector<std::int32_t, 8>& m) { return _mm256_movemask_epi8(__m256i(m)) != 0; }
VIVACE_INLINE bool any(const Vector<std::int64_t, 4>& m) { return _mm256_movemask_epi8(__m256i(m)) != 0; }
VIVACE_INLINE __m256 sqrt(const __m256& x) { return _mm256_sqrt_ps(x); }
VIVACE_INLINE __m256d sqrt(const __m256d& x) { return _mm256_sqrt_pd(x); }
VIVACE_INLINE __m256 multiply_add(const __m256& a, const __m256& b, const __m256& c) {
    return _mm256_fmadd_ps(a, b, c);
}
VIVACE_INLINE __m256d multiply_add(const __m256d& a, const __m256d& b, const __m256d& c) {
    return _mm256_fmadd_pd(a, b, c);
}
VIVACE_INLINE Vector<std::uint32_t, 8> multiply_high(const Vector<std::uint32_t, 8>& a,
                                                     const Vector<std::uint32_t, 8>& b) {
    const __m256i even = _mm256_mul_epu32(__m256i(a), __m256i(b));
    const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(__m256i(a), 32), _mm256_srli_epi64(__m256i(b), 32));
    return Vector<std::uint32_t, 8>(_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
}
VIVACE_INLINE __m256 gather(const float* data, const Vector<std::int32_t, 8>& index) {
    return _mm256_i32gather_ps(data, __m256i(index), sizeof(float));
}
VIVACE_INLINE Vector<std::int32_t, 8> look_up(const std::int32_t* table, const Vector<std::int32_t, 8>& index) {
    const auto half = [&](int first) {
        const __m256i entries = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(table + first));
        return Vector<std::int32_t, 8>(_mm256_permutevar8x32_epi32(entries, __m256i(index)));
    };
    return index < 8 ? half(0) : half(8);
}
#endif

#if defined(__AVX512F__) && !defined(__CUDACC__)
VIVACE_INLINE bool any(const Vector<std::int32_t, 16>& m) {
    return _mm512_test_epi32_mask(__m512i(m), __m512i(m)) != 0;
}
VIVACE_INLINE bool any(const Vector<std::int64_t, 8>& m) { return _mm512_test_epi64_mask(__m512i(m), __m512i(m)) != 0; }
VIVACE_INLINE __m512 sqrt(const __m512& x) { return _mm512_sqrt_ps(x); }
VIVACE_INLINE __m512d sqrt(const __m512d& x) { return _mm512_sqrt_pd(x); }
VIVACE_INLINE __m512 multiply_add(const __m512& a, const __m512& b, const __m512& c) {
    return _mm512_fmadd_ps(a, b, c);
}
VIVACE_INLINE __m512d multiply_add(const __m512d& a, const __m512d& b, const __m512d& c) {
    return _mm512_fmadd_pd(a, b, c);
}
VIVACE_INLINE Vector<std::uint32_t, 16> multiply_high(const Vector<std::uint32_t, 16>& a,
                                                      const Vector<std::uint32_t, 16>& b) {
    const __m512i even = _mm512_mul_epu32(__m512i(a), __m512i(b));
    const __m512i odd = _mm512_mul_epu32(_mm512_srli_epi64(__m512i(a), 32), _mm512_srli_epi64(__m512i(b), 32));
    return Vector<std::uint32_t, 16>(_mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 32), odd));
}
VIVACE_INLINE __m512 gather(const float* data, const Vector<std::int32_t, 16>& index) {
    return _mm512_i32gather_ps(__m512i(index), data, sizeof(float));
}
VIVACE_INLINE Vector<std::int32_t, 16> look_up(const std::int32_t* table, const Vector<std::int32_t, 16>& index) {
    return Vector<std::int32_t, 16>(_mm512_permutexvar_epi32(__m512i(index), _mm512_loadu_si512(table)));
}
template <class T, class Raw>
requires(sizeof(T) == 4) VIVACE_INLINE int store_packed(T* to, const Raw& x, const Vector<std::int32_t, 16>& mask) {
    const __mmask16 bits = _mm512_test_epi32_mask(__m512i(mask), __m512i(mask));
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(bits, __m512i(x)));  // compressing to memory is slow on AMD
    return __builtin_popcount(bits);
}
#endif

/// For a loop that waits on the spot: lets the core's other thread go ahead.
inline void relax() {
#if defined(__x86_64__) && !defined(__CUDACC__)
    __builtin_ia32_pause();
#endif
}

}  // namespace vivace::simd
