#pragma once

// Operations on batches that are one or two instructions on AVX2 and AVX-512, and several in any portable form.

#include <array>

#include "vivace/device/view.hpp"

namespace vivace {

/// The nearest whole number, and the even one at a tie.
template <class Integer, class Real, int N> VIVACE_INLINE Batch<Integer, N> round_to(const Batch<Real, N>& x) {
    using Result = Batch<Integer, N>;
    [[maybe_unused]] constexpr bool narrow = sizeof(Real) == 4 && sizeof(Integer) == 4;
#if defined(__CUDA_ARCH__)
    if constexpr (narrow) return __float2int_rn(x.raw);
#elif defined(__AVX2__) && !defined(__CUDACC__)
    if constexpr (narrow && N == 8) return Result::from(typename Result::Raw(_mm256_cvtps_epi32(x.raw)));
#ifdef __AVX512F__
    if constexpr (narrow && N == 16) return Result::from(typename Result::Raw(_mm512_cvtps_epi32(x.raw)));
#endif
#endif
    // A sum this large has no bits for a fraction. A number that is larger has none to begin with.
    constexpr Real whole = sizeof(Real) == 4 ? 0x1p23 : 0x1p52;
    const auto shift = select(x < 0, Batch<Real, N>(-whole), whole);
    return convert<Integer>(select(abs(x) < whole, (x + shift) - shift, x));
}

/// `value(i)` for the lowest three bits i of each lane. `value` takes and gives batches of float. Where it is
/// constant, the compiler works out its eight values, and a shuffle picks among them.
template <int N, class Value>
VIVACE_INLINE Batch<float, N> one_of_eight(const Batch<std::uint32_t, N>& bits, const Value& value) {
    using Floats = Batch<float, N>;
#if defined(__AVX2__) && !defined(__CUDACC__)
    [[maybe_unused]] const Floats all =
        value(Floats::from(simd::generate<typename Floats::Raw>([](int lane) { return lane % 8; })));
    if constexpr (N == 8) return Floats::from(_mm256_permutevar8x32_ps(all.raw, __m256i(bits.raw)));
#ifdef __AVX512F__
    if constexpr (N == 16) return Floats::from(_mm512_permutexvar_ps(__m512i(bits.raw), all.raw));
#endif
#endif
    return value(Floats(convert<float>(reinterpret<std::int32_t>(bits & 7))));
}

#if defined(__AVX2__) && !defined(__CUDACC__)
/// For each mask of eight bits, the numbers of the lanes that it holds for, a byte each.
inline constexpr auto packing_orders = [] {
    std::array<std::uint64_t, 256> orders{};
    for (unsigned mask = 0; mask < 256; ++mask) {
        for (int lane = 7; lane >= 0; --lane)
            orders[mask] = (mask >> lane & 1) != 0 ? orders[mask] << 8 | lane : orders[mask];
    }
    return orders;
}();

/// That of view.hpp, by one shuffle.
template <class T>
requires(sizeof(T) == 4) VIVACE_INLINE
    int store_packed(const Mask<4, 8>& mask, View<T> view, const Batch<T, 8>& batch) {
    const auto bits = static_cast<unsigned>(_mm256_movemask_ps(__m256(mask.raw)));
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&packing_orders[bits]));
    const __m256i packed = _mm256_permutevar8x32_epi32(__m256i(batch.raw), order);
    memcpy(view.data(), &packed, sizeof packed);
    return __builtin_popcount(bits);
}
#endif

}  // namespace vivace
