#pragma once

#include "vivace/models/cardiac/ionic/cell_keys.hpp"
#include "vivace/models/cardiac/ionic/medication.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/monodomain/pulses.hpp"
#include "vivace/models/cardiac/observe/thresholds.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"
#include "vivace/models/cardiac/population/population.hpp"

namespace vivace::cardiac {

/// The tissue's keys, but for a method that may be left open, and with the adaptive step's.
struct SingleCellNumerics : CellNumerics {
    std::optional<Method> fixed_method;
    std::optional<double> tolerance;

    void declare(Keys& keys);
};

/// What the tasks on single cells share. They take the adaptive step, or else run through the tissue's own kernel.
struct SingleCellKeys {
    struct Time {
        std::optional<double> step;  ///< none for the adaptive step, once the keys are settled
        void declare(Keys& keys);
    };
    Time time;
    CellKeys cell;
    Medication medication;
    Thresholds thresholds;
    SingleCellNumerics numerics;

    bool is_adaptive() const { return !time.step; }
    AdaptiveStepping stepping() const { return {numerics.precision.value(), numerics.tolerance.value(), thresholds}; }
    double shortest_step() const { return time.step.value_or(PacedBeats<double>::shortest); }

    /// The cell as the drugs leave it.
    CellKind treated_cell() const { return medication.treated(cell.kind()); }

protected:
    // A task's own table of pulses comes between these two.
    void declare_cell(Keys& keys);
    void declare_solver(Keys& keys);
    void settle(Accuracy accuracy, Problems& problems);
};

/// One paced cell.
struct PacedCellKeys : SingleCellKeys {
    struct Pacing : Pulses {
        Pacing() : Pulses{.amplitude = 52, .duration = 1, .start = 10} {}
        void declare(Keys& keys);
    };
    struct Output : TimedOutput {
        Output() : TimedOutput("ms", {}, {}) {}
        std::vector<std::string> currents;
        void declare(Keys& keys);
    };
    Pacing pacing;
    Output output;

    double end() const { return pacing.beats * pacing.period; }

    void declare(Keys& keys);
    void settle(Accuracy accuracy, Problems& problems);
};

/// One cell's duration against its rest, with a cell for each interval.
struct RestitutionKeys : SingleCellKeys {
    enum class Kind { s1s2, dynamic };
    struct Protocol : Pulses {
        Protocol() : Pulses{.amplitude = 52, .duration = 1, .beats = 20} {}
        Kind kind = Kind::s1s2;
        double longest = 1000, shortest = 200, step = 10;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    Protocol protocol;
    Output output;

    void declare(Keys& keys);
    void settle(Accuracy accuracy, Problems& problems);
};

}  // namespace vivace::cardiac
