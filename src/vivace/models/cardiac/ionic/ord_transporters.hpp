#pragma once

// The exchanger and the pump of ord.hpp. Each is a cycle of four states at its steady state, whose shares follow from
// the rates between them (in 1/s) by King and Altman's method.

#include "vivace/models/cardiac/ionic/kinetics.hpp"

namespace vivace::cardiac::ord {

inline constexpr double faraday = 96485;
inline constexpr double rt_f = 8314 * 310 / faraday;  // mV

/// The sodium-calcium exchanger. What depends on the outside alone serves both the myoplasm and the subspace.
template <class V> class Exchanger {
public:
    VIVACE_INLINE Exchanger(const V& v, const V& na_o, const V& ca_o)
        : sodium_field_(math::exp(v * (0.5224 / rt_f))), calcium_field_(math::exp(v * (-0.167 / rt_f))) {
        const V third = na_o * (1 / 88.12) * reciprocal(sodium_field_);
        const V without_third = reciprocal(1 + na_o * (1 / 88.12) + third);
        const V empty = reciprocal(13.5 + na_o * (1 / 15.0) + square(na_o) * (1 / 75.0));
        k1_ = 1.5e6 * ca_o * empty;
        k3_sodium_ = 5000 * third * without_third;
        k3_ = 60000 * without_third + k3_sodium_;
        k8_ = (60000 / 75.0) * third * without_third * square(na_o) * empty;
    }

    /// Of charge, outward.
    VIVACE_INLINE V flux(const V& sodium, const V& calcium) const {
        constexpr double unbinding = 5000;  // the paper's k2 and k5
        const V third = sodium * (1 / 88.12) * sodium_field_;
        const V without_third = reciprocal(1 + sodium * (1 / 88.12) + third);
        const V empty = reciprocal(1 + sodium * (1 / 15.0) + square(sodium) * (1 / 75.0));
        const V k4_sodium = 5000 * third * without_third;
        const V k4 = 60000 * without_third * calcium_field_ + k4_sodium;
        const V k6 = 1.5e6 * calcium * empty;
        const V k7 = (60000 / 75.0) * third * without_third * square(sodium) * empty;

        const V x1 = unbinding * (k4 * (k7 + k6) + k7 * (unbinding + k3_));
        const V x2 = k1_ * k7 * (k4 + unbinding) + k4 * k6 * (k1_ + k8_);
        const V x3 = k1_ * k3_ * (k7 + k6) + k8_ * k6 * (unbinding + k3_);
        const V x4 = unbinding * (k8_ * (k4 + unbinding) + k3_ * (k1_ + k8_));
        const V of_sodium = 3 * (x4 * k7 - x1 * k8_) + x3 * k4_sodium - x2 * k3_sodium_;
        const V of_calcium = x2 * unbinding - x1 * k1_;
        return kinetics::fraction(square(calcium), square(1.5e-4)) * (of_sodium + 2 * of_calcium) *
               reciprocal(x1 + x2 + x3 + x4);
    }

private:
    V sodium_field_, calcium_field_;
    V k1_, k3_, k3_sodium_, k8_;
};

/// The sodium-potassium pump's flux of charge, outward.
template <class V>
VIVACE_INLINE V pump_flux(const V& v, const V& sodium, const V& potassium, const V& na_o, const V& k_o) {
    constexpr double atp = 9.8 / 1.698e-7;  // over its dissociation constant
    constexpr double protons = 1e-7;        // mM
    const V na_in = sodium * (1 / 9.073) * math::exp(v * (0.155 / 3 / rt_f));
    const V na_out = na_o * (1 / 27.78) * math::exp(v * (-1.155 / 3 / rt_f));
    const V k_in = potassium * (1 / 0.5);
    const V k_out = k_o * (1 / 0.3582);
    const V inside = reciprocal(cube(1 + na_in) + square(1 + k_in) - 1);
    const V outside = reciprocal(cube(1 + na_out) + square(1 + k_out) - 1);
    const V phosphate = 4.2 * reciprocal((1 + protons / 1.698e-7) + sodium * (1 / 224.0) + potassium * (1 / 292.0));

    const V a1 = 949.5 * cube(na_in) * inside;
    constexpr double a2 = 687.2;
    const V a3 = 1899 * square(k_out) * outside;
    constexpr double a4 = 639 * atp / (1 + atp);
    constexpr double b1 = 182.4 * 0.05;
    const V b2 = 39.4 * cube(na_out) * outside;
    const V b3 = (79300 * protons / (1 + atp)) * phosphate;
    const V b4 = 40 * square(k_in) * inside;

    const V x1 = a1 * a2 * (a4 + b3) + b4 * b3 * (b2 + a2);
    const V x2 = b1 * b4 * (b2 + a3) + a2 * a3 * (a1 + b4);
    const V x3 = a3 * a4 * (a2 + b1) + b2 * b1 * (b3 + a4);
    const V x4 = b3 * b2 * (b4 + a1) + a4 * a1 * (a3 + b2);
    return (3 * (x1 * a3 - x2 * b3) + 2 * (x4 * b1 - x3 * a1)) * reciprocal(x1 + x2 + x3 + x4);
}

}  // namespace vivace::cardiac::ord
