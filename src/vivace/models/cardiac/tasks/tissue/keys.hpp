#pragma once

#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

struct Stimulus : Pulses {
    struct Box {
        Vec3 min{}, max{};
        void declare(Keys& keys);
    };
    struct Ball {
        Vec3 center{};
        double radius = 0;
        void declare(Keys& keys);
    };
    std::optional<Box> box;
    std::optional<Ball> ball;
    std::optional<std::filesystem::path> nodes;
    std::optional<int> tag, surface;
    Quantity strength;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct Probe {
    std::string name;
    Vec3 at{};
    void declare(Keys& keys);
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
    struct Time {
        double end = 0, step = default_time_step;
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
