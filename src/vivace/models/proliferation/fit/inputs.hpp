#pragma once

#include "vivace/models/proliferation/experiment/experiment.hpp"
#include "vivace/models/proliferation/fit/misfit.hpp"
#include "vivace/models/proliferation/fit/parameters.hpp"

namespace vivace::proliferation {

/// What has been read and worked out for a fit before it starts.
class FitInputs {
public:
    /// One start and one end, among replicates.
    struct Pair {
        std::optional<std::size_t> initial;  ///< none if the sample has its own
        std::size_t sample;
    };

    /// Candidates, and the samples that they are fitted to: those with cells that are not held out.
    struct Problem {
        std::vector<Candidate> candidates;
        std::vector<Sample> samples;
    };

    /// It fills in the parameters' defaults, and they must outlive it. Throws InputError. Collective.
    FitInputs(FitParameters& parameters, Accuracy accuracy, const Context& context, Problems& problems);

    const FitParameters& keys;
    Experiment experiment;
    Resolution resolution;
    std::vector<Sample> samples;  ///< all of them, as the estimates see them
    /// The swarms hold the tubes' drift at none, which keeps their columns fixed. ProCell's distance is defined without
    /// it too, so only its intervals allow for it.
    Problem for_swarms, for_estimates, for_intervals;
    std::vector<Pair> pairs;

    Misfit misfit(const std::vector<Sample>& fitted, double dispersion) const;
    int degrees_of_freedom() const;
    Plan plan() const;

private:
    std::vector<Candidate::Scale> scale_ranges(FitParameters& parameters) const;
    void pose_problems(const std::vector<Candidate::Scale>& scales, const Context& context);
    void find_pairs();
    void check_simulated(Problems& problems) const;
    double counter_bytes() const;
    void warn_of_confounding(Log& log) const;

    std::vector<Candidate> candidates_;  ///< without scales
};

}  // namespace vivace::proliferation
