#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/proliferation/branching/observables.hpp"
#include "vivace/models/proliferation/experiment/sample.hpp"
#include "vivace/models/proliferation/fit/candidate.hpp"
#include "vivace/numerics/fitting/swarm.hpp"

namespace vivace::proliferation {

/// How far population models are from some samples: the deviance, or 8 times the square of ProCell's distance. Either
/// is about chi-square if a population model is right. To that it adds the squares of the drifts of the tubes' scales,
/// each in its standard deviations. It keeps the last label's columns, so each thread needs its own.
class Misfit {
public:
    /// The samples must outlive it.
    Misfit(const std::vector<Sample>& samples, Measure measure, Resolution resolution);

    /// Data that scatter `dispersion` times more than counts say that much less, so the drifts weigh that much more.
    void weigh_drifts(double dispersion) { drift_weight_ = std::sqrt(dispersion); }

    std::vector<double> residuals(const PopulationModel& model, const PopulationModel& anchor);
    Residuals residuals_of(const Candidate& candidate);
    SwarmObjective objective_of(const Candidate& candidate);

    /// 2 sqrt(expected counts), whose Jacobian gives the Fisher information.
    Residuals root_counts_of(const Candidate& candidate);

private:
    struct Term {
        const Sample* sample;
        std::optional<Label> label = {};
        double scale = 1;
        int last_visible = 0;
        Columns columns = {};
    };
    std::vector<double> expected(Term& term, const PopulationModel& model, const PopulationModel& anchor) const;
    void add_drifts(const PopulationModel& model, std::vector<double>& residuals) const;

    std::vector<Term> terms_;
    Measure measure_;
    Resolution resolution_;
    double drift_weight_ = 1;
};

/// The same misfit from one stochastic simulation of each particle. A whole swarm is one launch for each sample.
/// The samples and the candidate must outlive it, and the label must be fixed.
SwarmObjective simulated_objective(const Candidate& candidate, const std::vector<Sample>& samples, Measure measure,
                                   std::uint64_t seed, Accuracy accuracy, Device device, std::uint32_t first_replica);

}  // namespace vivace::proliferation
