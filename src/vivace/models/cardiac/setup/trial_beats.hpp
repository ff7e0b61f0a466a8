#pragma once

#include <map>

#include "vivace/models/cardiac/ionic/cell_kind.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/observe/thresholds.hpp"

namespace vivace::cardiac {

struct TrialBeat {
    double peak = 0;      ///< mV
    double duration = 0;  ///< ms, until the voltage has fallen 90% of the way back to rest; at most a second
    double lowest = 0;    ///< mV, in the 300 ms after that: the maximum diastolic potential
};

/// One beat of each of a case's kinds of cell, started above its threshold, to learn what the case may ask of them. A
/// time step is tried once, however often it is asked for.
class TrialBeats {
public:
    TrialBeats(std::vector<CellKind> cells, const CellNumerics& numerics, const Context& context)
        : cells_(std::move(cells)),
          method_(numerics.method),
          checks_step_(numerics.step_check),
          context_(context.alone_on(Device::cpu())) {}

    /// Throws NumericalError if a cell runs away.
    const std::vector<TrialBeat>& at(double dt);

    /// Notes a problem if `dt` distorts the action potential of one of the cells.
    void check_time_step(double dt, Problems& problems);

    /// Raises the level of repolarization if one of the cells rests too near it. Paced quickly, that cell would not
    /// fall through it, and its beats would run into one.
    void fit_repolarization(Thresholds& thresholds, double dt);

private:
    struct Attempt {
        std::vector<TrialBeat> beats = {};
        std::string failure = {};  ///< in their place, if a cell ran away
    };

    const Attempt& attempt(double dt);
    std::string distortion(double dt);

    std::vector<CellKind> cells_;
    Method method_;
    bool checks_step_;
    Context context_;
    std::map<double, std::shared_ptr<const Attempt>> attempts_;
};

}  // namespace vivace::cardiac
