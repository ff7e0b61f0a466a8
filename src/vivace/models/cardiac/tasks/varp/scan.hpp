#pragma once

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/branch.hpp"
#include "vivace/models/cardiac/tasks/varp/record.hpp"
#include "vivace/models/cardiac/tasks/varp/setup.hpp"

namespace vivace::cardiac {

/// A pulse of the S1 train has started no wave.
struct LostCapture : InputError {
    using InputError::InputError;
};

/// The protocol at one site. A trunk gets the S1 train, and is kept at the shortest interval after it. Groups of
/// branches start from there, each getting one premature beat and ending when its tissue is at rest. The trunk then
/// takes the shortest of these beats that captured, and the next premature beat is tried in the same way.
class IntervalScan : public SiteFindings {
public:
    /// `rest` is the tissue before any pulse, with a silent stimulus for each site.
    IntervalScan(const VarpSetup& setup, std::size_t site, const Branch& rest, const Observers& observers,
                 int together);

    /// Throws LostCapture unless one pulse starts a wave.
    void try_first_pulse() const;

    /// Moves on by a few milliseconds. Returns the steps taken, over all branches. Throws LostCapture.
    std::int64_t advance();
    /// Ends the scan with the trials that it has.
    void finish();

    /// The cells, in tables that only the rank that `holds` the site has rows of. When restoring, `record` must be
    /// in place.
    void list(Archive& archive, bool holds);

private:
    std::int64_t step_of(double time) const { return step_at(time, keys_.time.step); }
    double last_pulse() const;
    int beats_since_count() const { return record.chosen.empty() ? keys_.protocol.train.beats : 1; }
    Branch pulsed(const Branch& from, double start, int beats) const;
    std::int32_t far_activations(const Monodomain& tissue) const;
    double highest_voltage(const Monodomain& tissue) const { return observers_.moments.of(tissue).extent.high; }
    double next_pause(std::int64_t step, double event) const;
    void note_progress(const Monodomain& tissue, ScanRecord::Branch& branch) const;

    std::int64_t advance_trunk();
    void launch_group();
    std::int64_t advance_branches();
    void keep_head_start();
    void judge(std::size_t branch, bool at_rest);
    void close_group();

    const VarpSetup& setup_;
    const VarpKeys& keys_;
    std::size_t site_;
    const Branch& rest_;
    const Observers& observers_;
    int together_;
    std::vector<double> intervals_;
    std::optional<Branch> trunk_;
    std::vector<Branch> branches_;
    /// The trunk's future, shortly before the intervals that come next. It only saves steps, and so is no part of the
    /// state.
    struct HeadStart {
        Branch tissue;
        ScanRecord::Branch record;
    };
    std::optional<HeadStart> head_start_;
};

}  // namespace vivace::cardiac
