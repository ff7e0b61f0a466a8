#pragma once

#include "vivace/models/proliferation/branching/model_keys.hpp"
#include "vivace/models/proliferation/experiment/experiment.hpp"

namespace vivace {
struct Outcome;
}

namespace vivace::proliferation {

/// A case that states its population model, and asks what follows: by prediction or by simulation.
class ForwardCase : public ExperimentCase {
public:
    std::vector<PopulationKeys<double>> populations;
    LabelKeys<double> label;
    PopulationModel model;  ///< from those, after check()

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    Plan prepare(const Context& context, Problems& problems) override;

    /// Whether a sample has an unbinned histogram, which it lacks if its levels are blurred.
    bool has_levels(std::size_t sample) const { return samples[sample].dilution.is_sharp(label); }

    /// Writes each population's unbinned histogram, in cuProCell's format.
    static void write_levels(std::size_t sample, const std::vector<Histogram>& levels, Outcome& outcome);
};

}  // namespace vivace::proliferation
