#pragma once

#include "vivace/core/read_keys.hpp"

namespace vivace::cardiac {

inline constexpr double weak_activation_voltage = -30;  // mV; every upstroke that propagates passes it

/// The voltages at which a cell counts as activated and as repolarized.
struct Thresholds {
    double activation = 0;
    double repolarization = -70;
    std::optional<double> weak_activation = {};

    void declare(Keys& keys);
    void check(Problems& problems);

    /// The level for a beat that stays below `activation`.
    double weak() const { return weak_activation.value_or(activation); }
    /// The level for a lone cell's beat. One whose peak comes with the pulse may be no more than the pulse itself.
    double for_beat(double peak, bool peaks_after_pulse) const {
        return peak < activation && peaks_after_pulse ? weak() : activation;
    }
};

/// How far through a step from `before` to `after` the voltage passed `level`.
inline double crossing(double before, double after, double level) { return (level - before) / (after - before); }

}  // namespace vivace::cardiac
