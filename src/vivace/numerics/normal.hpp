#pragma once

// The standard normal distribution, for scalars, SIMD batches and CUDA threads alike.
// The polynomials are Chebyshev fits.

#include "vivace/core/math.hpp"
#include "vivace/device/batch.hpp"

namespace vivace {

template <class V> struct NormalAt { V cdf, density; };

/// In double precision, within 1e-13 of the nearer tail's value out to |z| = 30.
template <int N> VIVACE_INLINE NormalAt<Batch<double, N>> normal_at(const Batch<double, N>& z) {
    const auto density = 0.3989422804014327 * math::exp(-0.5 * min(z * z, 1000));
    const auto t = 4 / (4 + abs(z));
    const auto tail = density * t *
                      math::detail::horner(2 * t - 1, 0.4733047658271209, 0.38094272770497445, 0.24260238871703638,
                                           0.11688524075095491, 0.03784794057281297, 0.0047251126875315855,
                                           -0.0021805737356758934, -0.0010219636556244823, 8.356048137988663e-05,
                                           0.00014481593584260395, -1.1926152065479038e-06, -2.2019531953382318e-05,
                                           4.3954504183510466e-07, 3.70210459516041e-06, -3.7619923776336063e-07,
                                           -6.313792604964309e-07, 1.4737881971354939e-07, 9.207517025626809e-08,
                                           -3.556781407800485e-08, -8.034481025637416e-09, 4.253473520150503e-09);
    return {select(z < 0, tail, 1 - tail), density};
}

inline double normal_cdf(double z) { return normal_at(Batch<double, 1>(z)).cdf[0]; }

/// The integral of the CDF up to z: the mean of max(z - Z, 0).
template <int N> VIVACE_INLINE Batch<double, N> normal_ramp(const Batch<double, N>& z) {
    const auto [cdf, density] = normal_at(z);
    return z * cdf + density;
}

/// The inverse of the CDF, without a branch, for p from 2^-24 to 1 - 2^-24: the span of uniform().
/// Its relative error is 2e-6 in float and 3e-12 in double.
template <class Real, int N> VIVACE_INLINE Batch<Real, N> normal_quantile(const Batch<Real, N>& p) {
    const auto x = multiply_add(sqrt(4 - math::log(4 * p * (1 - p))), 0.8, -2.6);
    if constexpr (std::is_same_v<Real, float>) {
        return (2 * p - 1) * math::detail::horner(x, 3.38946757, 2.2119214, -0.153138868, -0.0146695463, 0.112832644,
                                                  -0.129427896, 0.063106907, 0.0388442172, -0.071149134, 0.0104099786,
                                                  0.0266961643, -0.00637810642, -0.00379966041);
    } else {
        return (2 * p - 1) * math::detail::horner(x, 3.389467853072108, 2.2119411966457214, -0.15316853610637265,
                                                  -0.015235783514327722, 0.11335776417632568, -0.12478474219082954,
                                                  0.05951548218482177, 0.02251990127927329, -0.058925602297690775,
                                                  0.037871681077239906, 0.0038525649561099266, -0.026026235547303884,
                                                  0.019723228699120472, -0.0018545849252969118, -0.010972916507531594,
                                                  0.012304734628436328, -0.002113990026332323, -0.008509893982404515,
                                                  0.005970600714827743, 0.002951510091591541, -0.003658965581907987,
                                                  -0.0005023481329051972, 0.0011125582755887266, 2.5900418075753863e-05,
                                                  -0.000144568393196019);
    }
}

}  // namespace vivace
