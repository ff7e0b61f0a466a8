#pragma once

#include "vivace/engine/run/job.hpp"
#include "vivace/models/cardiac/tasks/varp/scan.hpp"

namespace vivace::cardiac {

/// The scans of all sites, which are dealt to the ranks in turn. Each rank holds the whole tissue. A site can take
/// hours, so this is a job of its own and not a Task: it stops and resumes in the middle of a beat.
class PacingStudy final : public Job {
public:
    /// The set-up must outlive this. Collective.
    PacingStudy(const VarpSetup& setup, const Context& context);

    Progress progress() const override;
    bool finished() const override;
    void work() override;
    void state(Archive& archive) override;
    void conclude(Outcome& outcome, const Destination& destination) override;

    const std::vector<IntervalScan>& scans() const { return scans_; }
    double bytes_per_step() const { return rest_.value().tissue().work().bytes_per_step; }

private:
    bool holds(std::size_t site) const { return static_cast<int>(site) % ranks_.size() == ranks_.rank(); }

    const VarpSetup& setup_;
    const Communicator& ranks_;
    std::optional<Branch> rest_;
    std::optional<Observers> observers_;
    Safeguards safeguards_;
    std::vector<IntervalScan> scans_;
    std::int64_t steps_ = 0;
};

}  // namespace vivace::cardiac
