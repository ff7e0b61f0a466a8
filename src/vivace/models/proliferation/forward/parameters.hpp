#pragma once

#include "vivace/models/proliferation/experiment/keys.hpp"

namespace vivace::proliferation {

/// The keys of a task that states its population model, and asks what follows. They are all that `predict` has.
struct ForwardParameters : ExperimentKeys {
    std::vector<PopulationKeys<double>> populations;
    LabelKeys<double> label;

    void declare(Keys& keys);
    void check(Problems& problems) const;
    PopulationModel model() const {
        return {.populations = {populations.begin(), populations.end()}, .label = label, .start = start_mode};
    }
};

/// The keys that `simulate` adds.
struct ReplicaKeys {
    int replicas = 1;
    double max_divisions = 1e12;
    void declare(Keys& keys);
};

}  // namespace vivace::proliferation
