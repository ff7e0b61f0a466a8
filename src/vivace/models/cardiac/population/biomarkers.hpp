#pragma once

#include <array>
#include <vector>

#include "vivace/models/cardiac/adaptive/beat_record.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"
#include "vivace/models/cardiac/observe/thresholds.hpp"

namespace vivace::cardiac {

/// One number, as the kernels' templates take it.
using OneLane = Batch<double, 1>;

template <class Real> BeatLevels<Real> levels_of(const Thresholds& thresholds) {
    return {static_cast<Real>(thresholds.activation), static_cast<Real>(thresholds.weak()),
            static_cast<Real>(thresholds.repolarization)};
}

/// The points of one cell's beat; its calcium is in mM, or NaN.
using BeatTrace = std::vector<BeatPoint<double>>;

/// What describes a beat, in ms, mV, mM and uC/uF. A number is NaN where the beat has none.
struct Biomarkers {
    double apd90, apd50, duration, peak, rest, latency;
    double triangulation, upstroke_velocity, calcium_peak, calcium_duration, qnet;
    bool afterdepolarization, repolarization_failure;

    bool is_abnormal() const { return afterdepolarization || repolarization_failure; }
};

/// What a record does not know of its beat.
struct BeatSetting {
    double pulse_start, pulse_end;
    Thresholds thresholds;
    double calcium_base;                ///< that the record's calcium is less; NaN if it has none
    std::optional<double> end_voltage;  ///< if the period is over
};

Biomarkers biomarkers_of(const BeatRecord<OneLane>& beat, const BeatSetting& setting);

/// For a trace of the voltage alone, with a point at each step.
BeatRecord<OneLane> record_of(const BeatTrace& trace, double pulse_start, const Thresholds& thresholds);

/// That of the cell's free calcium; NaN if its model has none.
double calcium_base(const CellKind& cell);

}  // namespace vivace::cardiac
