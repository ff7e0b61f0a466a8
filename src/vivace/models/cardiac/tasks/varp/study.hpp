#pragma once

#include "vivace/models/cardiac/tasks/varp/ablation.hpp"
#include "vivace/models/cardiac/tasks/varp/round.hpp"

namespace vivace::cardiac {

/// A round of pacing; and with `ablation`, lesions and further rounds while re-entry is induced. A site can take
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

    /// The one under way, or the last.
    const PacingRound& round() const { return *round_; }

private:
    bool wants_lesions() const;
    void ablate();
    void begin_round_after_lesions();
    std::vector<SiteFindings> renumbered(std::vector<SiteFindings> sites) const;
    void list_past_rounds(Archive& archive);

    const VarpSetup& setup_;
    Context context_;
    std::vector<RoundFindings> past_;  // the last has no lesions if no circuit could be cut, and is then round_ too
    std::optional<VarpSetup> ablated_;
    std::unique_ptr<PacingRound> round_;
    Safeguards safeguards_;  // of the first round
    std::int64_t steps_ = 0;
};

}  // namespace vivace::cardiac
