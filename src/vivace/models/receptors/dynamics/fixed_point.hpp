#pragma once

// Positions are unsigned fractions of a period, and angles are 32-bit fractions of a turn. Wrapping is then free, a
// signed difference is the exact nearest image, and a sum of moves does not depend on its order.

#include <array>
#include <numbers>

#include "vivace/device/lane_tools.hpp"
#include "vivace/device/view.hpp"

namespace vivace::receptors {

/// The coordinate that goes with a precision.
template <class Real> using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <int N> using Angles = Batch<std::uint32_t, N>;
template <int N> using Indices = Batch<std::int32_t, N>;

inline constexpr std::uint32_t half_turn = 1U << 31;
inline constexpr double units_per_radian = 0x1p31 / std::numbers::pi;

template <class Real, class Unsigned, int N> VIVACE_INLINE Batch<Real, N> signed_value(const Batch<Unsigned, N>& x) {
    return convert<Real>(reinterpret<std::make_signed_t<Unsigned>>(x));
}

/// The whole number nearest to x * scale, modulo the range of Unsigned.
template <class Unsigned, class Real, int N>
VIVACE_INLINE Batch<Unsigned, N> nearest(const Batch<Real, N>& x, std::type_identity_t<Real> scale) {
    return reinterpret<Unsigned>(round_to<std::make_signed_t<Unsigned>>(x * scale));
}

/// Any number of periods, as a fraction of one.
template <class Unsigned, class Real, int N> VIVACE_INLINE Batch<Unsigned, N> wrapped(const Batch<Real, N>& periods) {
    constexpr Real rounder = sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52;
    constexpr Real most = 0.49999997F;  // half a period is one too many for a signed number
    const auto fraction = periods - ((periods + rounder) - rounder);
    return nearest<Unsigned>(max(min(fraction, most), -most), sizeof(Unsigned) == 4 ? 0x1p32 : 0x1p64);
}

/// The first terms of a Taylor series in z that begins with `Series::first`, and whose term k is `Series::ratio(k)`
/// times z times the one before.
template <class Series, int Terms, class V> VIVACE_INLINE V taylor(const V& z) {
    constexpr auto coefficients = [] {
        std::array<double, Terms> list{Series::first};
        for (int k = 1; k < Terms; ++k) list[k] = list[k - 1] * Series::ratio(k);
        return list;
    }();
    V sum = coefficients[Terms - 1];
    VIVACE_UNROLL
    for (int k = Terms - 2; k >= 0; --k) sum = multiply_add(sum, z, coefficients[k]);
    return sum;
}

struct ArcsineSeries {  // asin(x) / x in x^2, in units of angle
    static constexpr double first = units_per_radian;
    static constexpr double ratio(int k) { return (2.0 * k - 1) * (2 * k - 1) / (2 * k * (2 * k + 1)); }
};
struct SineSeries {  // sin(x) / x in x^2
    static constexpr double first = 1;
    static constexpr double ratio(int k) { return -1.0 / (2 * k * (2 * k + 1)); }
};
struct CosineSeries {
    static constexpr double first = 1;
    static constexpr double ratio(int k) { return -1.0 / (2 * k * (2 * k - 1)); }
};

/// The direction of a unit vector, within 3e-7 rad in float and 3e-9 in double. It needs no division: folded into the
/// first octant and turned back by half of it, the vector's second component is the sine of a small angle.
template <class Real, int N> VIVACE_INLINE Angles<N> bearing(const Batch<Real, N>& x, const Batch<Real, N>& y) {
    const auto across = abs(x);
    const auto up = abs(y);
    const auto sine = multiply_add(min(across, up), 0.9238795325112867, max(across, up) * -0.3826834323650898);
    const auto rest = sine * taylor < ArcsineSeries, sizeof(Real) == 4 ? 6 : 10 > (sine * sine);
    Angles<N> angle = reinterpret<std::uint32_t>(convert<std::int32_t>(rest)) + half_turn / 8;
    angle = select(up > across, half_turn / 2 - angle, angle);
    angle = select(x < 0, half_turn - angle, angle);
    return select(y < 0, -angle, angle);
}

template <class V> struct Tilt { V sine, versine; };

/// sin and 1 - cos, through the half angle.
template <class Real, int N> VIVACE_INLINE Tilt<Batch<Real, N>> tilt_of(const Angles<N>& angle) {
    constexpr int terms = sizeof(Real) == 4 ? 6 : 8;
    const auto half = signed_value<Real>(angle) * (0.5 / units_per_radian);
    const auto sine = half * taylor<SineSeries, terms>(half * half);
    const auto twice = sine + sine;
    return {twice * taylor<CosineSeries, terms>(half * half), twice * sine};
}

}  // namespace vivace::receptors
