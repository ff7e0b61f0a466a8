#pragma once

#include "vivace/models/cardiac/observe/thresholds.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// What is done at each site.
struct Protocol {
    static constexpr double least_interval = 50;  // ms

    struct Pulse {
        Quantity amplitude{100, "pA/pF"};
        double duration = 5;
        std::optional<double> radius;
        void declare(Keys& keys);
    };
    struct Train {
        int beats = 6;
        double period = 600;
        void declare(Keys& keys);
    };
    struct Premature {
        int beats = 3;
        double longest = 400, step = 10;
        std::optional<double> shortest;

        /// From the longest to the shortest, once that is settled.
        std::vector<double> intervals() const { return coupling_intervals(longest, shortest.value(), step); }
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    struct Reentry {
        double voltage = -60;
        int activations = 3;
        void declare(Keys& keys);
    };
    Pulse stimulus;
    Train train;
    Premature premature;
    double watch = 2000;
    double capture_distance = 5;
    Reentry reentry;
    bool exhaustive = false;
    std::optional<int> together;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct SiteKeys {
    std::optional<std::string> name, standard;
    std::optional<Vec3> at;
    std::optional<double> radius;
    std::optional<std::filesystem::path> nodes;

    void declare(Keys& keys);
    void check(Problems& problems);
};

struct AblationKeys {
    double radius = 2.5, block = 40;
    int rounds = 5;
    void declare(Keys& keys);
};

/// The virtual pacing study, as a case describes it.
struct VarpKeys : SubstrateKeys {
    TimeStep time;
    Protocol protocol;
    std::vector<SiteKeys> sites;
    std::optional<AblationKeys> ablation;
    Thresholds thresholds;
    Output output;

    void declare(Keys& keys);
    void settle(Accuracy accuracy, Problems& problems);

    /// How many branches advance on one read of the matrix.
    int together(Device device) const;
    Pulses pulses(double start, int beats) const;
};

}  // namespace vivace::cardiac
