#pragma once

#include "vivace/models/cardiac/ionic/cell_keys.hpp"
#include "vivace/models/cardiac/ionic/medication.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/setup/units.hpp"

namespace vivace::cardiac {

/// What the tasks on single cells share. They run through the tissue's own kernel, with an unknown for each cell.
struct SingleCellCase : Case {
    struct Time {
        double step = default_time_step;
        void declare(Keys& keys) { declare_time_step(keys, step); }
    };
    Time time;
    CellKeys cell;
    Medication medication;
    Thresholds thresholds;
    CellNumerics numerics;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    void migrate_stored(Json& stored) const override { migrate_numerics(stored); }
    bool gains_from_gpu() const override { return false; }

protected:
    /// Throws InputError unless the cell can run on the device, at the time step.
    void require_cell(const Context& context, Problems& problems) const;

    /// The table that says when the cells are paced.
    virtual void declare_pulses(Keys& keys) = 0;
};

/// One paced cell.
struct CellCase final : SingleCellCase {
    struct Pacing : Pulses {
        Pacing() : Pulses{52, 1, 10, 1000, 1} {}
        void declare(Keys& keys);
    };
    Pacing pacing;
    TimedOutput output{"ms", {}, {}};

    double end() const { return pacing.beats * pacing.period; }

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    void declare_pulses(Keys& keys) override;
};

}  // namespace vivace::cardiac
