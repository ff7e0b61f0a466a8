#pragma once

#include "vivace/models/cardiac/observe/probes.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"
#include "vivace/models/cardiac/setup/sites.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

struct Stimulus : Pulses {
    Place place;
    Quantity strength;

    void declare(Keys& keys);
    void check(Problems& problems) const { place.check(problems); }
};

struct MapKeys : Thresholds {
    std::optional<int> beats;
    void declare(Keys& keys);
};

struct TissueOutput : TimedOutput {
    TissueOutput();
    double trace_every = 0.1;
    std::optional<bool> igb;
    void declare(Keys& keys);
};

/// A wave in tissue, as a case describes it.
struct TissueKeys : SubstrateKeys {
    struct Time : TimeStep {
        double end = 0;
        void declare(Keys& keys);
    };
    Time time;
    std::vector<Stimulus> stimuli;
    std::vector<Probe> probes;
    MapKeys maps;
    TissueOutput output;

    void declare(Keys& keys);
    void settle(Accuracy accuracy, Problems& problems);
};

}  // namespace vivace::cardiac
