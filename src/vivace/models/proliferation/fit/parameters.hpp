#pragma once

#include "vivace/models/proliferation/branching/observation.hpp"
#include "vivace/models/proliferation/experiment/keys.hpp"
#include "vivace/models/proliferation/fit/candidate.hpp"
#include "vivace/numerics/fitting/swarm.hpp"

namespace vivace::proliferation {

/// The keys of the task `fit`.
struct FitParameters : ExperimentKeys {
    enum class Source { exact, simulation };
    struct Options {
        std::optional<std::vector<std::string>> candidates;
        Shape law = Shape::normal;
        Measure objective = Measure::deviance;
        Source method = Source::exact;
        int swarms = 8;
        SwarmSize swarm{50, 100};
        bool polish = true;
        bool profile = true;
        int bootstrap = 200;
        double scale_sd = 0.03;
        double max_divisions = 1e13;
        void declare(Keys& keys);
    };
    struct OwnCandidate {
        std::string name;
        std::vector<PopulationKeys<Adjustable>> populations;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };

    Options options;
    LabelKeys<Adjustable> label;
    std::vector<OwnCandidate> own_candidates;

    void declare(Keys& keys);
    void check(Problems& problems);

    /// The named ones and the user's own, without scales. Call it after check().
    std::vector<Candidate> candidates() const;
};

}  // namespace vivace::proliferation
