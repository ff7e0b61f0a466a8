#pragma once

#include "vivace/core/math.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"

namespace vivace::cardiac {

/// The cell of Mitchell and Schaeffer (2003), as an example of a built-in one. With u = (V + 80 mV) / 100 mV,
///
///     du/dt = g_in h u^2 (1 - u) - g_out u      dh/dt = (1 - h) / 120 ms if u < 0.13, and else -h / 150 ms
struct TwoCurrents {
    enum Constant { g_in, g_out };  // 1/ms
    static constexpr int state_count = 1;
    static constexpr int constant_count = 2;
    static constexpr unsigned resident_threads = 1024;

    static CellDescription describe() {
        return {.name = "two_currents",
                .title = "the two-current cell",
                .states = {{.name = "h"}},
                .conductances = {{"gIn", "The inward current."}, {"gOut", "The outward current."}},
                .variants = {{.initial = {.voltage = -80, .states = {1}}}}};
    }

    static std::array<double, constant_count> constants(std::span<const double> factors, CellType /*type*/) {
        return {factors[g_in] / 0.3, factors[g_out] / 6};
    }

    template <class Real, int N, class Constants>
    VIVACE_INLINE static Batch<Real, N> evaluate(const DueCells<Real, N>& cells, const Constants& constant) {
        using V = Batch<Real, N>;
        const V u = (cells.voltage + 80) / 100;
        const V steady = select(u < 0.13, V(1), 0);
        const V time = select(u < 0.13, V(120), 150);
        const V h = steady + (cells.state(0) - steady) * math::exp(-cells.skipped * cells.step.dt / time);
        cells.set_state(0, h);
        return 100 * (constant(g_in) * h * u * u * (1 - u) - constant(g_out) * u) + cells.stimulus;
    }
};

}  // namespace vivace::cardiac
