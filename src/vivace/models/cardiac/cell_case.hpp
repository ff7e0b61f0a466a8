#pragma once

#include "vivace/models/cardiac/cell.hpp"
#include "vivace/models/cardiac/medication.hpp"
#include "vivace/models/cardiac/numerics.hpp"

namespace vivace::cardiac {

/// One paced cell. It runs through the tissue's own kernel, as a tissue of one unknown.
struct CellCase final : Case {
    struct Time {
        double step = 0.02;
        void declare(Keys& keys) { declare_time_step(keys, step); }
    };
    struct Pacing : Pulses {
        Pacing() : Pulses{52, 1, 10, 1000, 1} {}
        void declare(Keys& keys);
    };
    Time time;
    Cell cell;
    Medication medication;
    Pacing pacing;
    Thresholds thresholds;
    CellNumerics numerics;
    TimedOutput output{"ms", {}, {}};

    double end() const { return pacing.beats * pacing.period; }

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    bool gains_from_gpu() const override { return false; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::cardiac
