#pragma once

#include "vivace/engine/run/job.hpp"
#include "vivace/models/cardiac/tasks/varp/scan.hpp"

namespace vivace::cardiac {

/// The scans of all sites on one state of the tissue. They are dealt to the ranks in turn, and each rank holds the
/// whole tissue.
class PacingRound {
public:
    /// The set-up must outlive this. It makes no collective call. A site whose S1 fails is an error in the first round;
    /// after a lesion, it is left without a trial.
    PacingRound(const VarpSetup& setup, bool is_first, const Context& context);
    PacingRound(const PacingRound&) = delete;

    /// The steps are left to the caller.
    Job::Progress progress() const;
    bool finished() const;
    /// For about a second. Returns the steps that all ranks took. Collective.
    std::int64_t work();
    void list(Archive& archive);

    const std::vector<IntervalScan>& scans() const { return scans_; }
    /// With the circuits on the root alone. Collective.
    std::vector<SiteFindings> findings() const;

    const Discretization& tissue() const { return setup_.tissue(); }
    const Safeguards& safeguards() const { return diffusion_.safeguards; }
    const std::optional<Ecg>& ecg() const { return observers_.ecg; }
    double bytes_per_step() const { return rest_.tissue().work().bytes_per_step; }

private:
    bool holds(std::size_t site) const { return static_cast<int>(site) % ranks_.size() == ranks_.rank(); }

    const VarpSetup& setup_;
    const Communicator& ranks_;
    bool is_first_;
    DiffusionOperator diffusion_;
    Branch rest_;
    Observers observers_;
    std::vector<IntervalScan> scans_;
};

}  // namespace vivace::cardiac
