#pragma once

#include "vivace/core/precision.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/adaptive/paced_beats.hpp"
#include "vivace/models/cardiac/monodomain/pulses.hpp"
#include "vivace/models/cardiac/population/biomarkers.hpp"

namespace vivace::cardiac {

/// How cells take the adaptive step.
struct AdaptiveStepping {
    Precision precision = Precision::full;
    double tolerance = 0;
    Thresholds thresholds = {};
    /// Of each state's error, the voltage first. By default error_weights().
    std::vector<double> weights = {};
};

/// Whether the model's cells take the adaptive step unless a case says otherwise.
inline bool takes_adaptive_step(const IonicModel& model) {
    return model.description().is_adaptive && model.description().limits.tolerance > 0;
}

inline double default_tolerance(const IonicModel& model, Accuracy accuracy) {
    return model.description().limits.tolerance / (accuracy == Accuracy::fast ? 1 : 10);
}

/// All that a member of a population has come to.
struct MemberState {
    PacedLane<OneLane> lane;
    std::vector<double> values;  ///< the voltage, and then the states as they are stored
    std::vector<double> rates;   ///< their means in the last step

    bool has_failed() const { return lane.failed_beat[0] != 0; }
    /// At a time within the last step.
    CellState at(double time) const;
    CellState now() const { return at(lane.time[0]); }
    /// Takes back what the last step has gone beyond that time.
    void rewind(double time);
};

/// Lone cells of one model, each with its own parameters and pulses, which take the adaptive step side by side (see
/// PacedBeats). Beats count from 0, and times from the beginning of a beat's period.
class Population {
public:
    struct Member {
        CellKind cell;
        Pulses pulses;  ///< which go on for as many beats as it is advanced
        CellState initial = cell.initial_state();
    };
    static constexpr double whole_beat = std::numeric_limits<double>::infinity();

    /// Throws InputError unless the model can run on the device.
    Population(std::vector<Member> members, AdaptiveStepping stepping, Device device);
    Population(Population&&) noexcept;
    Population& operator=(Population&&) noexcept;
    ~Population();

    const std::vector<Member>& members() const { return members_; }
    int beat() const { return beat_; }

    /// Until each cell has reached or passed that time of that beat, or has failed. Returns false if it was stopped.
    bool advance(int beat, double until, const StopToken& stop = {});
    /// The same within the present beat, adding each step's point to its cell's trace.
    void trace(double until, std::vector<BeatTrace>& traces);

    const std::vector<MemberState>& states();
    /// Puts the cells in these states, in that beat. They keep their own pulses.
    void restore(int beat, std::vector<MemberState> states);
    /// From the present beat on.
    void set_periods(std::span<const double> periods);

    /// The APD90 of each beat that this has left behind, or NaN.
    std::vector<double> earlier_durations(std::size_t member) const;
    /// How many pulses have excited a cell.
    int activations(std::size_t member);
    /// Of the present beat.
    Biomarkers biomarkers(std::size_t member);
    /// Where and why a cell has failed.
    std::string failure(std::size_t member);
    /// Throws NumericalError if any has.
    void require_sound();

private:
    class Lanes;
    template <class Real> class LanesOf;

    void launch(int last_beat, double until, bool one_step);

    std::vector<Member> members_;
    AdaptiveStepping stepping_;
    std::unique_ptr<Lanes> lanes_;
    int beats_a_launch_;
    int beat_ = 0;
    std::vector<double> durations_;  // beat after beat
    std::vector<MemberState> states_;
    bool states_are_current_ = true;
};

}  // namespace vivace::cardiac
