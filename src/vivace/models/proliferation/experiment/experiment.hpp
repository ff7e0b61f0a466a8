#pragma once

#include "vivace/models/proliferation/experiment/sample.hpp"
#include "vivace/models/proliferation/experiment/tubes.hpp"

namespace vivace::proliferation {

/// What was measured, read and binned. Runs share its tubes, its cytometer and its samples.
class Experiment {
public:
    /// It fills in the bins' defaults, and the keys must outlive it. Throws InputError. Collective.
    Experiment(ExperimentKeys& keys, const Context& context, Problems& problems);

    /// With sharp levels. One without cells is kept, as if it had no file.
    const std::vector<Sample>& samples() const { return samples_; }
    /// The same for a fit of the label's parameters or of the scales. Collective.
    std::vector<Sample> smooth_samples(const Context& context) const;

    const ExperimentTubes& tubes() const { return *tubes_; }
    /// What any task on it will take.
    Plan plan() const;

private:
    std::vector<Sample> shared_samples(bool smooth, const Context& context) const;
    void check_samples(Log& log, Problems& problems);

    const ExperimentKeys* keys_;
    std::shared_ptr<const ExperimentTubes> tubes_;
    std::shared_ptr<const Cytometer> cytometer_;
    std::vector<Sample> samples_;
};

}  // namespace vivace::proliferation
